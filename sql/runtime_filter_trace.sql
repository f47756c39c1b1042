-- What bloomtype.trace_runtime_filters says of each join. Each query is only planned.
LOAD 'bloomtype';
SET max_parallel_workers_per_gather = 0;

-- No table has more rows than ANALYZE samples.
SET default_statistics_target = 400;
CREATE TABLE customers AS SELECT i AS id, i % 100 AS region, 'c' || i AS code FROM generate_series(1, 1000) i;
CREATE TABLE orders AS
SELECT i AS id, i % 1000 + 1 AS customer, 'c' || i % 1000 + 1 AS code FROM generate_series(1, 20000) i;
CREATE TABLE "Regions" AS SELECT i AS id FROM generate_series(0, 99) i;
CREATE TABLE events (customer int, day int) PARTITION BY RANGE (day);
CREATE TABLE early PARTITION OF events FOR VALUES FROM (0) TO (5);
CREATE TABLE late PARTITION OF events FOR VALUES FROM (5) TO (10);
INSERT INTO events SELECT i % 1000, i % 10 FROM generate_series(1, 20000) i;
ANALYZE customers, orders, "Regions", events;

-- Plans a query, and counts the filters that EXPLAIN shows, which must be those of the trace.
CREATE FUNCTION traced(query text) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    plan jsonb;
BEGIN
    SET LOCAL bloomtype.trace_runtime_filters = on;
    EXECUTE 'EXPLAIN (FORMAT JSON) ' || query INTO plan;
    SET LOCAL bloomtype.trace_runtime_filters = off;
    RETURN jsonb_array_length(jsonb_path_query_array(plan, 'strict $.**."Builds Runtime Filters"[*]', '{}', true));
END $$;
\pset tuples_only on
\pset format unaligned
\set join 'SELECT o.id FROM orders o JOIN customers c ON c.id = o.customer WHERE c.region = 7'

SELECT traced(:'join');
SET bloomtype.enable_runtime_filters = on;
SELECT traced(:'join');
SELECT traced('SELECT * FROM orders');

-- Names: several joins, a key of two columns, partitions, quotes, and what is no table.
SET enable_nestloop = off;
SET enable_mergejoin = off;
SET join_collapse_limit = 1;
SELECT traced('SELECT FROM orders o JOIN customers c ON c.id = o.customer JOIN "Regions" r ON r.id = o.id');
SELECT traced('SELECT FROM orders o JOIN customers c ON (c.id, c.region) = (o.customer, o.id)');
SELECT traced('SELECT FROM events JOIN "Regions" ON id = customer');
SELECT traced('SELECT FROM orders JOIN (VALUES (1), (2)) v (k) ON k + 1 = customer');
SELECT traced('WITH w AS MATERIALIZED (SELECT * FROM orders)
               SELECT FROM w JOIN generate_series(1, 5) g ON g = customer');

-- Joins that get no filter.
SELECT traced('SELECT FROM customers c JOIN "Regions" r ON r.id = c.region');
SELECT traced('SELECT FROM orders o LEFT JOIN customers c ON c.id = o.customer');
SELECT traced('SELECT FROM orders a JOIN orders b USING (id)');
SELECT traced('SELECT FROM orders o JOIN customers c ON c.id = o.customer + random()::int');
SELECT traced('SELECT FROM orders o JOIN customers c ON c.id = 100000 / o.customer');

-- Filters that stop short of the scan.
SELECT traced('SELECT FROM (SELECT * FROM orders LIMIT 19000) o JOIN customers c ON c.id = o.customer');
SELECT traced('SELECT FROM (SELECT *, random() FROM orders) o JOIN customers c ON c.id = o.customer');
SELECT traced('SELECT n FROM (SELECT *, count(*) OVER (PARTITION BY code) AS n FROM orders) o
               JOIN customers c ON c.id = o.customer');

-- A filter for a CTE, and why one has none.
\set reader 'SELECT w.id FROM w JOIN customers c ON c.id = customer WHERE region = '
\set cte 'WITH w AS (SELECT customer, id FROM orders) ' :reader '7 UNION ALL '
SELECT traced(:'cte' || :'reader' || 8);
SELECT traced(:'cte' || 'SELECT id FROM w');
SET bloomtype.enable_plan_changes = off;
SELECT traced(:'cte' || :'reader' || 8);
RESET bloomtype.enable_plan_changes;

-- Four filters take all of this memory.
SET bloomtype.runtime_filter_memory = '64kB';
SELECT traced(string_agg(:'join', ' UNION ALL ')) FROM generate_series(1, 5);
RESET bloomtype.runtime_filter_memory;

-- Loops.
RESET enable_nestloop;
SET enable_hashjoin = off;
SELECT traced('SELECT FROM orders o JOIN "Regions" r ON r.id > o.customer');
SELECT traced('SELECT n FROM customers c
               LEFT JOIN (SELECT customer, count(*) AS n FROM orders GROUP BY 1) o ON customer = c.id
               WHERE c.id < 4');
CREATE INDEX ON orders (id);
\set loop 'SELECT o.* FROM events e JOIN orders o ON o.id = e.customer * 20 + e.day'
SELECT traced(:'loop');
SET bloomtype.enable_plan_changes = off;
SELECT traced(:'loop');
RESET bloomtype.enable_plan_changes;

-- A merge join.
RESET enable_mergejoin;
SET enable_nestloop = off;
SELECT traced('SELECT FROM orders a JOIN orders b USING (id)');
RESET enable_hashjoin;

-- Lookups in a large table, and why no filtered join displaces them.
SET enable_mergejoin = off;
RESET enable_nestloop;
CREATE TABLE lines AS SELECT i AS id, 1 AS amount FROM generate_series(1, 100000) i;
CREATE INDEX ON lines (id);
ANALYZE lines;
\set lookups 'SELECT amount FROM "Regions" r JOIN lines l ON l.id = r.id WHERE r.id < 3'
SELECT traced(:'lookups');
SELECT traced(:'lookups' || ' LIMIT 1');
SELECT traced(:'lookups' || ' AND l.amount / r.id > 0');
BEGIN ISOLATION LEVEL SERIALIZABLE;
SELECT traced(:'lookups');
COMMIT;

-- The same is told of a partitioned table, whether the reason lies in it or in a partition.
CREATE TABLE parts (id int, amount int, day int) PARTITION BY RANGE (day);
CREATE TABLE old_parts PARTITION OF parts FOR VALUES FROM (0) TO (50000);
CREATE TABLE new_parts PARTITION OF parts DEFAULT;
INSERT INTO parts SELECT id, amount, id FROM lines;
CREATE INDEX ON parts (id);
CREATE INDEX ON parts (day);
ANALYZE parts;
SELECT traced(replace(:'lookups', 'lines', 'parts') || ' LIMIT 1');
SELECT traced('SELECT amount FROM "Regions" r JOIN parts p ON p.day = r.id WHERE r.id < 3');
SELECT traced('SELECT p.id FROM "Regions" r JOIN parts p ON p.id = r.id WHERE r.id < 3');
CREATE TABLE spread (LIKE parts) PARTITION BY HASH (day);
DO $$
BEGIN
    FOR i IN 0..64 LOOP
        EXECUTE format('CREATE TABLE spread_%s PARTITION OF spread FOR VALUES WITH (MODULUS 65, REMAINDER %1$s)', i);
    END LOOP;
END $$;
INSERT INTO spread TABLE parts;
CREATE INDEX ON spread (id);
ANALYZE spread;
SELECT traced(replace(:'lookups', 'lines', 'spread'));

-- A query that is planned in the midst of planning another has its own trace, also if it fails.
CREATE FUNCTION folded() RETURNS int LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    PERFORM FROM customers c JOIN "Regions" r ON r.id = c.region;
    PERFORM FROM customers c JOIN "Regions" r ON r.id = 1 / 0;
EXCEPTION WHEN division_by_zero THEN
    RETURN 7;
END $$;
SELECT traced('SELECT FROM orders o LEFT JOIN customers c ON c.id = o.customer AND c.region = folded()');
