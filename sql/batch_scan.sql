-- Where the batch scan is used, and what it shows. Filters here are exact or nearly so, so that
-- row counts can be checked by hand.
\i test/sql/batch_helpers.sql

CREATE TABLE t AS
SELECT i AS id, i::int8 AS k, md5(i::text)::uuid AS u, 'key ' || i AS s FROM generate_series(1, 20000) i;
CREATE TABLE d AS SELECT * FROM t WHERE id % 100 = 0;
ANALYZE t, d;

-- From a connection's first query on, before the library is loaded.
\connect
SET search_path = batch_test, public;
SET max_parallel_workers_per_gather = 0;
SET jit = off;
EXPLAIN (COSTS OFF) SELECT id FROM t WHERE bitset_contains(bitset_range(1, pg_backend_pid()), k) AND id > 1;

-- Each type, spelling and column type: 200 rows.
SELECT type, col, spelling, c.*
FROM unnest('{bloom,cuckoo,counting_bloom}'::text[]) type, unnest('{id,k,u,s}'::text[]) col,
     unnest(ARRAY['%2$s @> %3$s', '%3$s <@ %2$s', '%s_contains(%s, %s)']) spelling,
     compare('SELECT * FROM t WHERE ' ||
             format(spelling, type, format('(SELECT %s_agg(%s, 1e-9) FROM d)', type, col), col)) c
WHERE c IS DISTINCT FROM (1::bigint, true, '200'::text);
SELECT * FROM compare('SELECT * FROM t WHERE (SELECT bitset_agg(k) FROM d) @> k');
SELECT * FROM compare('SELECT * FROM t WHERE (SELECT bitset_agg(k) FROM d) @> id');

-- Two probes and a plain condition. Of the 200 rows of d, 100 are in the range; 50 of those stay.
SELECT scan->'Actual Rows' = '50' AS fifty_rows, scan->'Rows Removed by Filter' < '60' AS few_by_filter,
       (scan->>'Rows Removed by Probe')::int + (scan->>'Rows Removed by Filter')::int AS removed
FROM batch_scans($$SELECT * FROM t WHERE (SELECT bloom_agg(u, 1e-9) FROM d) @> u
                   AND bitset_range(1, 10000) @> k AND id % 200 + 0 + 0 = 0$$, 'ANALYZE,') scan;

-- The rows that it skips still count as read.
BEGIN;
SELECT pg_stat_get_xact_tuples_returned('t'::regclass) AS before \gset
SELECT count(*) FROM t WHERE '{5}'::bitset @> k;
SELECT pg_stat_get_xact_tuples_returned('t'::regclass) - :before AS rows_read;
COMMIT;

SET bloomtype.enable_batch_scan = off;
SELECT count(*) FROM batch_scans($$SELECT * FROM t WHERE '{5}'::bitset @> k$$);
RESET bloomtype.enable_batch_scan;

-- What it declines.
SELECT why, c.* FROM (VALUES
    ('sample', $$t TABLESAMPLE BERNOULLI (100) WHERE bitset_range(1, 9) @> k$$),
    ('volatile', $$t WHERE bitset_range(1, 9) @> k AND random() < 2$$),
    ('volatile filter', $$t WHERE bitset_range(1, 9 + (random() > 2)::int) @> k$$),
    ('filter of the row', $$t WHERE bitset_range(id, 9) @> k$$),
    ('expression', $$t WHERE bitset_range(1, 9) @> (k + 0)$$),
    ('negated', $$t WHERE NOT bitset_range(10, 20000) @> k$$),
    ('or', $$t WHERE bitset_range(1, 8) @> k OR id = 9$$),
    ('row', $$t WHERE (SELECT bloom_agg((id, s), 1e-9) FROM t WHERE id < 10) @> (id, s)$$)
) v (why, rest), compare('SELECT * FROM ' || rest) c;

-- It raises an error only where a plain scan does.
CREATE TABLE spelled AS
SELECT i AS id, CASE WHEN i % 50 = 0 THEN 'many' ELSE i::text END AS s, NULL::uuid AS nothing
FROM generate_series(1, 1000) i;
SELECT why, c.* FROM (VALUES
    ('guarded bad key', $$id % 50 <> 0 AND bloom_build(ARRAY[1, 2, 3], 1e-9) @> s$$),
    ('bad key past the limit', $$bloom_build(ARRAY[1, 2, 3], 1e-9) @> s LIMIT 3$$),
    ('bad key', $$bloom_build(ARRAY[1, 2, 3], 1e-9) @> s$$),
    ('guarded wrong family', $$id < 0 AND bloom_build(ARRAY['a']) @> id$$),
    ('wrong family, NULL keys', $$bloom_build(ARRAY[1]) @> nothing$$),
    ('wrong family', $$bloom_build(ARRAY['a']) @> id$$),
    ('guarded failing filter', $$id < 0 AND (SELECT bloom_agg(1 / (id - 100)) FROM d) @> id$$),
    ('failing filter', $$(SELECT bloom_agg(1 / (id - 100)) FROM d) @> id$$),
    ('condition behind a probe', $$'{1..49}'::bitset @> id AND s::int + 0 + 0 + 0 > 0$$)
) v (why, rest), compare('SELECT * FROM spelled WHERE ' || rest) c;

-- Rescans with a new filter, NULL and empty ones among them.
CREATE TABLE filters AS
SELECT n, (SELECT bloom_agg(k, 1e-9) FROM t WHERE id % 1000 < n) AS f FROM generate_series(0, 3) n
UNION ALL SELECT 4, NULL UNION ALL SELECT 5, (SELECT bloom_agg(k, 1e-9) FROM t);
ANALYZE filters;
SELECT n, (SELECT count(*) FROM t WHERE f @> k) FROM filters ORDER BY n;
SELECT * FROM compare('SELECT n, (SELECT count(*) FROM t WHERE f @> k) FROM filters');
SELECT * FROM compare('SELECT n, (SELECT sum(k) FROM t WHERE (SELECT bitset_range(1, n)) @> k) FROM filters');

-- A filter that is joined in.
SELECT * FROM compare($$WITH one AS (SELECT bloom_agg(k, 1e-9) AS f FROM d)
                        SELECT t.* FROM t, one WHERE f @> k$$);
SELECT * FROM compare('SELECT n, id FROM filters LEFT JOIN t ON f @> k WHERE n = 4');

-- Prepared statements, with custom and generic plans.
PREPARE matches(bitset) AS SELECT count(*), sum(id) FROM t WHERE $1 @> k;
EXECUTE matches('{1..100}');
SET plan_cache_mode = force_generic_plan;
EXPLAIN (COSTS OFF) EXECUTE matches('{}');
EXECUTE matches('{19999..30000}');
EXECUTE matches(NULL);
RESET plan_cache_mode;

-- Cursors, in both directions and over both ends.
BEGIN;
DECLARE scroller SCROLL CURSOR FOR SELECT id FROM t WHERE '{1,2,700,701,15000,20000}'::bitset @> k;
FETCH 4 FROM scroller;
FETCH BACKWARD ALL FROM scroller;
FETCH ALL FROM scroller;
FETCH BACKWARD 3 FROM scroller;
FETCH ABSOLUTE 2 FROM scroller;
DECLARE changer CURSOR FOR SELECT id FROM t WHERE '{700,15000}'::bitset @> k;
MOVE 2 FROM changer;
UPDATE t SET s = 'changed' WHERE CURRENT OF changer RETURNING id, s;
ROLLBACK;

-- Partitions, one of them with its columns in another order; then in parallel.
CREATE TABLE parted (id int, k int8) PARTITION BY RANGE (id);
CREATE TABLE parted_low PARTITION OF parted FOR VALUES FROM (0) TO (10000);
CREATE TABLE parted_high (k int8, gone text, id int);
ALTER TABLE parted_high DROP gone;
ALTER TABLE parted ATTACH PARTITION parted_high FOR VALUES FROM (10000) TO (30000);
INSERT INTO parted SELECT id, k FROM t;
ANALYZE parted;
SELECT * FROM compare('SELECT * FROM parted WHERE (SELECT bloom_agg(k, 1e-9) FROM d) @> k');

SET max_parallel_workers_per_gather = 2;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SET parallel_leader_participation = off;
SELECT scan->'Parallel Aware' AS parallel
FROM batch_scans('SELECT count(*) FROM t WHERE (SELECT bloom_agg(s) FROM d) @> s') scan;
SELECT count(*), sum(id) FROM t WHERE (SELECT bloom_agg(s, 1e-9) FROM d) @> s;
SELECT count(*), sum(id) FROM parted WHERE (SELECT f FROM filters WHERE n = 5) @> k;
RESET parallel_leader_participation;

-- A parallel scan that is run again for each outer row.
SET enable_material = off;
\set rescanned 'SELECT n, total FROM (SELECT count(*) AS total FROM t WHERE bitset_range(1, 5000) @> k) c RIGHT JOIN (VALUES (1), (2), (3)) v (n) ON true'
SELECT scan->'Parallel Aware' AS parallel FROM batch_scans(:'rescanned') scan;
:rescanned;
