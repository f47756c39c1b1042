-- A filter only takes work away: no node starts or gives a row where it otherwise would not, no other
-- table is locked, and no new error arises. The plan without filters is the oracle.
\i test/sql/runtime_helpers.sql
SET join_collapse_limit = 1;
SET work_mem = '64MB';

-- The rows that each of PostgreSQL's own nodes gives, or its filters remove, in the order of the plan.
CREATE FUNCTION node_rows(query text, filters boolean) RETURNS TABLE (place bigint, rows numeric)
LANGUAGE sql AS $$
    SELECT row_number() OVER (), (node->'Actual Rows')::numeric * (node->'Actual Loops')::numeric +
           coalesce((SELECT sum((p->'Rows Removed')::numeric) FROM jsonb_array_elements(node->'Runtime Filters') p), 0)
    FROM nodes(outcome('EXPLAIN (ANALYZE, TIMING OFF, FORMAT JSON) ' || query, filters)::jsonb) AS node
    WHERE node->>'Node Type' <> 'Custom Scan' OR node ? 'Relation Name'
$$;
CREATE FUNCTION work(query text, OUT nodes_with_more bigint)
LANGUAGE sql AS $$
    SELECT count(*) FILTER (WHERE forced.rows > plain.rows)
    FROM node_rows(query, false) plain JOIN node_rows(query, true) forced USING (place)
$$;

CREATE TABLE big AS SELECT i AS k, i % 1000 AS v FROM generate_series(1, 30000) i;
CREATE TABLE pick AS SELECT i AS k, i % 100 AS g FROM generate_series(1, 2000) i;
CREATE TABLE tiny AS SELECT 29990 + i AS k FROM generate_series(1, 5) i;
ANALYZE big, pick, tiny;

-- A batch scan's probe keeps the first of tiny's keys from a condition that would fail for it.
CREATE FUNCTION inverse(integer) RETURNS boolean LANGUAGE plpgsql IMMUTABLE COST 0.01 AS 'BEGIN RETURN 1 / ($1 - 29991) < 2; END';
SELECT rows, same FROM compare('SELECT big.k FROM big RIGHT JOIN tiny ON tiny.k = big.k AND inverse(big.k)
                                AND (SELECT bitset_agg(i) FROM generate_series(1, 29990) i) @> big.k');

-- When the upper join's filter becomes ready, the lower join's does not test the page again. Of
-- its 100 rows, dim has 5. The first of those has left by then, and mid has two of the other 4.
CREATE TABLE one_page AS SELECT i AS k FROM generate_series(1, 100) i;
ANALYZE one_page;
SELECT (probe->'Rows Tested')::integer AS tested, (probe->'Rows Removed')::integer AS removed
FROM nodes(plan_of('SELECT FROM (TABLE tiny UNION ALL TABLE one_page) p JOIN dim USING (k)
                    JOIN (SELECT k FROM mid WHERE k + 0 < 200 AND k + 0 >= 0 AND j + 0 < 11) m USING (k)')) AS node,
     jsonb_array_elements(node->'Runtime Filters') AS probe
WHERE node->>'Relation Name' = 'one_page' ORDER BY 1 DESC;

-- pick gives no row, so the lower join stops after one row of its outer side.
\set joins 'JOIN pick ON pick.k = w.v AND pick.g > (SELECT 100) JOIN tiny ON tiny.k = w.k'
SELECT * FROM work('SELECT count(*) FROM big w ' || :'joins');
SELECT rows, same FROM compare(
    'WITH w AS MATERIALIZED (SELECT k, v, 1 / (k - 20000) AS x FROM big) SELECT x FROM w ' || :'joins');
SELECT rows, same FROM compare(
    'WITH RECURSIVE w (k, v) AS (SELECT k, 0 FROM mid UNION ALL SELECT k, v + 1 + 0 / (v - 99) FROM w)
     SELECT w.k FROM w ' || :'joins');

-- Workers run ahead only until their queues are full, so they never come to the row that fails. A join
-- with a temporary table stays above the Gather.
CREATE TABLE wide AS SELECT k, v, repeat('x', 200) AS pad FROM big;
CREATE TEMP TABLE ends (k) AS VALUES (2), (20000);
CREATE TEMP TABLE local_pick AS TABLE pick;
ANALYZE wide, ends, local_pick;
BEGIN;
SET LOCAL max_parallel_workers_per_gather = 2;
SET LOCAL parallel_leader_participation = off;
SET LOCAL min_parallel_table_scan_size = '1MB';
SET LOCAL parallel_setup_cost = 0;
SET LOCAL parallel_tuple_cost = 0;
SELECT label, outcome(query, false) AS off, outcome(query, true) AS forced,
       outcome('EXPLAIN (FORMAT JSON) ' || query, true) ~ 'Gather' AS parallel
FROM (VALUES ('an empty join', 'JOIN local_pick p ON p.k = w.v AND p.g + 0 > 100 JOIN ends e ON e.k = w.k'),
             ('LIMIT', 'JOIN ends USING (k) LIMIT 1')) AS cases (label, joins),
     format('SELECT length(max(pad) || pg_sleep(0.1)) FROM (SELECT pad FROM (SELECT * FROM wide
             WHERE 1 / (k - 20000) IS NOT NULL OFFSET 0) w %s) s', joins) AS query;
COMMIT;

-- The first rows of kept all have a key of dim, so its filter would be abandoned there and not on big.
CREATE TABLE kept AS
SELECT CASE WHEN i <= 2000 THEN 10 ELSE i % 20000 + 1 END AS k FROM generate_series(1, 62000) i;
ANALYZE kept;
SET bloomtype.debug_force_runtime_filters = off;
SET enable_sort = off;
SELECT label, nodes_with_more FROM (VALUES
    ('anti', 'SELECT * FROM kept WHERE NOT EXISTS (SELECT FROM big WHERE big.k = kept.k)'),
    ('left', 'SELECT kept.k FROM kept LEFT JOIN big ON big.k = kept.k WHERE big.v IS NULL'),
    ('HAVING', 'SELECT k FROM kept GROUP BY k HAVING count(*) < 3')
) AS cases (label, subquery),
  work(format('SELECT count(*) FROM (%s OFFSET 0) s JOIN (VALUES (10), (11)) d (k) USING (k)', subquery));

-- Group 1000 sums to zero, but overflows without its second row. A filter would be abandoned over the
-- rows of key 10, and so would remove only that one.
CREATE TABLE swings AS
SELECT CASE WHEN i IN (2500, 15000, 23000, 23001) THEN 1000 WHEN i % 20000 < 2400 THEN 10
            ELSE 2000 + i % 50 END AS k,
       CASE WHEN i IN (2500, 23000) THEN 1 WHEN i IN (15000, 23001) THEN -1 ELSE 0 END AS sign
FROM generate_series(1, 30000) i;
CREATE TABLE amounts AS
SELECT k, sign * '92233720368547758'::money AS m, sign * 1.7e308::float8 AS f,
       sign * interval '2147483647 days' AS i FROM swings;
ANALYZE amounts;
SELECT name, outcome(query, false) !~ 'error' AND outcome(query, true) = outcome(query, false) AS same
FROM unnest('{m, f, i}'::text[]) AS name,
     format('SELECT s.sum FROM (SELECT k, sum(%s) FROM amounts GROUP BY k) s JOIN (VALUES (10), (11)) d (k) USING (k)', name) AS query;
SET bloomtype.debug_force_runtime_filters = on;

-- Guards still let a filter remove rows on both sides of an outer join, and below groups.
SELECT label, filtered, nodes_with_more FROM (VALUES
    ('anti', 'SELECT * FROM kept WHERE NOT EXISTS (SELECT FROM big WHERE big.k = kept.k)'),
    ('groups', 'SELECT kept.k, count(*) FROM kept JOIN big USING (k) GROUP BY 1')
) AS cases (label, subquery), format('SELECT * FROM (%s OFFSET 0) s JOIN dim USING (k)', subquery) AS query,
  compare(query), work(query);

-- Below a window over an index scan, the filter comes after the first group, and is used from the next.
CREATE INDEX ON kept (k);
VACUUM ANALYZE kept;
\set ranked 'SELECT s.* FROM (SELECT k, rank() OVER (PARTITION BY k), 1 / k FROM kept) s JOIN pick p ON p.k = s.k AND p.g = 0'
SELECT compared.*, probe->'Abandoned' AS abandoned, probe->'Rows Removed' > '0' AS removed
FROM compare(:'ranked') AS compared, probes(plan_of(:'ranked')) AS probe;

-- A caller that asks for one row stops the window at the next group, and so must the filter.
CREATE FUNCTION first_rank() RETURNS integer LANGUAGE plpgsql AS $$
DECLARE
    first integer;
BEGIN
    SELECT s.k INTO first
    FROM (SELECT k, rank() OVER (PARTITION BY k) FROM kept WHERE 1 / (k - 150) IS NOT NULL) s
    JOIN pick p ON p.k = s.k AND p.g = 0 AND s.rank > 0;
    RETURN first;
END $$;
SELECT outcome('SELECT first_rank()', filters) FROM unnest('{f, t}'::bool[]) filters;
RESET enable_sort;

-- A nested loop never compares its keys here, so their conflicting collations do no harm.
SET enable_hashjoin = off;
SET enable_nestloop = on;
CREATE TABLE in_c AS SELECT k, k::text COLLATE "C" AS t FROM dim;
CREATE TABLE in_posix AS SELECT id + 1000 AS k, k::text COLLATE "POSIX" AS t FROM fact;
SELECT rows, same FROM compare('SELECT a.k FROM in_c a JOIN in_posix b ON a.k > b.k AND a.t = b.t');

-- A loop's own scan leaves out a comparison that can fail, as that of circles does.
CREATE TABLE shapes AS
SELECT i AS k, circle(point(0, 0), CASE WHEN i < 1000 THEN 1 ELSE 1e200 END) AS c FROM generate_series(0, 9999) i;
CREATE INDEX ON shapes (k);
ANALYZE shapes;
RESET cpu_tuple_cost;
SELECT rows, same FROM compare($$SELECT d.k FROM dim d JOIN shapes s ON s.k = d.k AND s.c = '<(0,0),1>'$$);

-- A semi join tests a row only until its first match, so no filter takes that match away or moves it.
RESET enable_hashjoin;
CREATE TABLE twice AS
SELECT CASE WHEN i IN (500, 5000) THEN 2000 ELSE 1 + i % 1000 END AS k, (i <> 5000)::integer AS d
FROM generate_series(1, 40000) i;
ANALYZE twice;
SET bloomtype.debug_force_runtime_filters = off;
SET enable_nestloop = off;
SELECT same FROM compare(
    'SELECT s.k FROM (SELECT * FROM pick p WHERE EXISTS (SELECT FROM twice t WHERE t.k = p.k AND p.g / t.d >= 0) OFFSET 0) s
     JOIN (SELECT k FROM pick WHERE k <= 1900) d USING (k)');

-- Every row of halves has its partner. The upper filter thins out the rows from which the lower one
-- is built, and is then abandoned, so the lower one must not be kept for the next round.
CREATE TABLE halves AS SELECT k, CASE WHEN k % 20 = 0 THEN -1 ELSE k % 50 END AS g FROM big WHERE k <= 6000;
ANALYZE halves;
SET work_mem = '64kB';
SELECT rows, same FROM compare(
    'SELECT (SELECT sum(x + n) FROM (SELECT g, 1 / coalesce(big.k, 0) AS x FROM halves LEFT JOIN big USING (k) OFFSET 0) s
             JOIN (SELECT k AS g FROM pick WHERE k < 50) d USING (g))
     FROM generate_series(1, 3) n');

-- A hash table of several batches is built again in each round, here of other rows.
SET test.half = 0;
SELECT rows, same FROM compare(
    $$SELECT (SELECT count(t || k) FROM big JOIN halves USING (k) WHERE (g % 2)::text = current_setting('test.half'))
      FROM (SELECT set_config('test.half', i::text, true) AS t FROM generate_series(0, 1) i) s$$);
RESET work_mem;
SET enable_nestloop = on;

-- Another join order could bring a row to a condition that fails, so none is offered.
RESET join_collapse_limit;
SET random_page_cost = 1.1;
CREATE TABLE orders AS SELECT i AS id, i * 7919 % 20000 AS k FROM generate_series(1, 120000) i;
CREATE INDEX ON orders (k);
CREATE TABLE chosen AS SELECT k FROM generate_series(1, 20000, 100) k;
ANALYZE orders, chosen;
SELECT condition, plan_of('SELECT o.id FROM orders o JOIN chosen c ON c.k = o.k WHERE ' || condition)
                  @? 'strict $.** ? (@."Node Type" == "Hash Join")' AS offered
FROM unnest(ARRAY['c.k > 0', '1 / (c.k + 1) = 0', 'c.k > (SELECT min(k) - 1 FROM dim)']) AS condition;

-- Nor is it where it would lock more rows, or read on past a LIMIT.
SELECT query, plan_of(query) @? 'strict $.** ? (@."Node Type" == "Hash Join")' AS offered FROM (VALUES
    ('SELECT id FROM orders JOIN (TABLE chosen FOR UPDATE) c USING (k)'),
    ('SELECT id FROM orders JOIN chosen USING (k) LIMIT 1150')
) AS cases (query);

-- Under SERIALIZABLE the lookups stay, also in a plan that was cached under another level.
PREPARE ordered AS SELECT count(id) FROM orders o JOIN chosen c ON c.k = o.k;
EXECUTE ordered;
BEGIN ISOLATION LEVEL SERIALIZABLE;
EXPLAIN (COSTS OFF) EXECUTE ordered;
COMMIT;
SET bloomtype.enable_plan_changes = off;
EXPLAIN (COSTS OFF) EXECUTE ordered;
RESET bloomtype.enable_plan_changes;
EXPLAIN (COSTS OFF) EXECUTE ordered;
SELECT set_config('default_transaction_isolation', 'serializable', false);
EXPLAIN (COSTS OFF) EXECUTE ordered;
RESET default_transaction_isolation;

-- A join on a partition locks no parent.
SET bloomtype.debug_force_runtime_filters = on;
SET enable_nestloop = off;
CREATE TABLE parent (k integer) PARTITION BY RANGE (k);
CREATE TABLE part PARTITION OF parent FOR VALUES FROM (0) TO (100000);
INSERT INTO part SELECT k FROM big;
ANALYZE part;
\connect
LOAD 'bloomtype';
SET bloomtype.enable_runtime_filters = on;
BEGIN;
SELECT count(*) FROM part JOIN tiny USING (k);
SELECT count(*) AS locks_on_parent FROM pg_locks WHERE relation = 'parent'::regclass;
COMMIT;

-- The least memory takes 2,000 keys.
SET bloomtype.runtime_filter_memory = '64kB';
SELECT count(*) FROM big JOIN pick USING (k);
