-- A nested loop whose lookups often find nothing scans its inner table once for a runtime filter.
-- And the planner may choose a filtered hash join over such lookups.
\i test/sql/runtime_helpers.sql
RESET cpu_tuple_cost;
SET enable_hashjoin = off;
SET enable_nestloop = on;
SET join_collapse_limit = 1;

-- One customer in ten is of class 0.
CREATE TABLE customers AS
SELECT i AS k, i % 10 AS class, 'c' || i AS name
FROM generate_series(0, 19999) i;
ALTER TABLE customers ADD PRIMARY KEY (k);
CREATE INDEX ON customers (name, class);
VACUUM ANALYZE customers;

CREATE FUNCTION looked_up(query text, OUT rows text, OUT same boolean, OUT filtered text, OUT by_scan boolean)
LANGUAGE sql AS $$
    SELECT *, plan_of(digest(query)) @? 'strict $.** ? (@."Custom Plan Provider" == "BloomtypeLoopFilter")'
    FROM compare(query)
$$;

SELECT label, looked_up.* FROM (VALUES
    ('inner', 'SELECT f.id, c.name FROM fact f JOIN customers c ON c.k = f.k WHERE c.class < 8'),
    ('semi', 'SELECT id FROM fact f WHERE EXISTS (SELECT FROM customers c WHERE c.k = f.k AND c.class < 8)'),
    ('text, in the index alone',
     $$SELECT f.id FROM (SELECT id, 'c' || k AS name FROM fact OFFSET 0) f
       JOIN customers c ON c.name = f.name WHERE c.class < 8$$),
    ('two keys', 'SELECT f.id FROM fact f JOIN customers c ON c.k = f.k AND c.class = f.j'),
    ('left', 'SELECT f.id, c.name FROM fact f LEFT JOIN customers c ON c.k = f.k AND c.class < 8'),
    ('anti', 'SELECT id FROM fact f WHERE NOT EXISTS (SELECT FROM customers c WHERE c.k = f.k AND c.class < 8)')
) AS cases (label, query), looked_up(query);

-- The scan must not apply a condition that can fail, or that changes from round to round.
SELECT label, rows, same FROM compare_each(
    'a condition that fails on other rows',
    'SELECT f.id FROM fact f JOIN customers c ON c.k = f.k WHERE 1 / (c.k - 5000) = 0 AND c.class < 8',
    'a condition with a parameter',
    'SELECT n, (SELECT sum(f.id) FROM fact f JOIN customers c ON c.k = f.k WHERE c.class <> n)
     FROM generate_series(0, 3) n',
    'an inequality to the outer row',
    'SELECT f.id FROM fact f JOIN customers c ON c.k = f.k AND c.class < f.j',
    'groups that are under way when the filter comes',
    'SELECT g.* FROM (SELECT k, sum(id) FROM fact GROUP BY k) g JOIN customers c ON c.k = g.k AND c.class < 8',
    'changing the inner table',
    'UPDATE customers c SET class = 9 FROM mid m WHERE c.k = m.k AND c.class < 8 RETURNING c.k');

-- Unforced, it scans only once enough lookups have failed.
SET bloomtype.debug_force_runtime_filters = off;
CREATE TABLE orders AS
SELECT i AS id, i * 7919 % 20000 AS k FROM generate_series(1, 120000) i;
ANALYZE orders;
SET enable_memoize = off;
SELECT label, looked_up.* FROM (VALUES
    ('most lookups fail', 'SELECT o.id FROM orders o JOIN customers c ON c.k = o.k WHERE c.class = 0'),
    ('none fails', 'SELECT o.id FROM orders o JOIN customers c ON c.k = o.k WHERE c.class >= 0')
) AS cases (label, query), looked_up(query);

-- With an index on the large table, the planner looks its rows up, unless it counts on a filter.
RESET enable_hashjoin;
RESET join_collapse_limit;
SET random_page_cost = 1.1;
CREATE INDEX ON orders (k);
CREATE TABLE chosen AS SELECT k FROM customers WHERE k % 100 = 1;
ANALYZE chosen;
CREATE FUNCTION join_method(query text, filters boolean) RETURNS text LANGUAGE sql AS $$
    SELECT node->>'Node Type'
    FROM nodes(outcome('EXPLAIN (FORMAT JSON) ' || digest(query), filters)::jsonb) AS node
    WHERE node ? 'Join Type'
$$;
SELECT label, join_method(query, false) AS off, join_method(query, true) AS "on", compare.* FROM (VALUES
    ('inner', 'SELECT o.id FROM orders o JOIN chosen c ON c.k = o.k'),
    ('semi', 'SELECT o.id FROM orders o WHERE k IN (SELECT k FROM chosen)')
) AS cases (label, query), compare(query);

-- The lookups never meet the first order, which fails.
SELECT rows, same FROM compare('SELECT o.id FROM orders o JOIN chosen c ON c.k = o.k WHERE 1 / (o.id - 1) IS NOT NULL');

-- A dear condition is still put off until the other join has removed most rows.
CREATE TABLE days AS SELECT i AS id FROM generate_series(1, 120000, 7) i;
ALTER TABLE days ADD PRIMARY KEY (id);
ANALYZE days;
CREATE FUNCTION dear(a integer, b integer) RETURNS boolean STABLE LANGUAGE plpgsql COST 2000 AS $$
BEGIN
    RETURN set_config('test.calls', (current_setting('test.calls')::int + 1)::text, true) <> '';
END $$;
SELECT filters, outcome($$
    SELECT count(*) || ' rows, ' || current_setting('test.calls') || ' calls'
    FROM orders o JOIN chosen c ON c.k = o.k AND dear(o.id, c.k) JOIN days d ON d.id = o.id$$, filters)
FROM set_config('test.calls', '0', false), unnest(ARRAY[false, true]) AS filters;

-- Serial lookups give way only to a serial join, since workers take long to start.
SET max_parallel_workers_per_gather = 2;
SET min_parallel_table_scan_size = '1MB';
SET parallel_setup_cost = 100;
SELECT filters, join_method(query, filters),
       outcome('EXPLAIN (FORMAT JSON) ' || query, filters) ~ 'Gather' AS is_parallel
FROM unnest(ARRAY[false, true]) AS filters, concat('SELECT count(id) FROM orders JOIN chosen USING (k)') AS query;

-- A join that would have workers keeps them.
SET max_parallel_workers_per_gather = 2;
SET min_parallel_table_scan_size = 0;
SET parallel_setup_cost = 500;
SET cpu_tuple_cost = 0.01;
SET enable_nestloop = off;
SELECT filters, outcome('EXPLAIN (FORMAT JSON) SELECT count(*) FROM orders JOIN chosen USING (k)', filters)::jsonb
                @? 'strict $.** ? (@."Node Type" == "Gather")' AS is_parallel
FROM unnest(ARRAY[false, true]) AS filters;
