-- Changes of plan obey hints. Needs pg_hint_plan; see the _1.out file.
SELECT NOT EXISTS (SELECT FROM pg_available_extensions WHERE name = 'pg_hint_plan') AS cannot_run \gset
\if :cannot_run
\echo skipped: the server lacks pg_hint_plan
\quit
\endif
LOAD 'pg_hint_plan';
LOAD 'bloomtype';
SET bloomtype.enable_runtime_filters = on;
SET max_parallel_workers_per_gather = 0;
SET random_page_cost = 1.1;
SET default_statistics_target = 400;
CREATE TABLE orders AS SELECT i AS id, i * 7919 % 20000 AS k FROM generate_series(1, 120000) i;
CREATE INDEX ON orders (k);
CREATE TABLE chosen AS SELECT k FROM generate_series(1, 20000, 100) k;
ANALYZE orders, chosen;

-- With no hint, a filtered hash join displaces the lookups.
EXPLAIN (COSTS OFF) SELECT id FROM orders o JOIN chosen c USING (k);
/*+ NestLoop(o c) */ EXPLAIN (COSTS OFF) SELECT id FROM orders o JOIN chosen c USING (k);
/*+ IndexScan(o) */ EXPLAIN (COSTS OFF) SELECT id FROM orders o JOIN chosen c USING (k);
/*+ NoSeqScan(o) */ EXPLAIN (COSTS OFF) SELECT id FROM orders o JOIN chosen c USING (k);

-- A scan that is told to be sequential looks no key up.
DELETE FROM chosen WHERE k > 1;
CREATE FUNCTION access(hint text) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    plan jsonb;
BEGIN
    EXECUTE hint || ' EXPLAIN (ANALYZE, FORMAT JSON) SELECT id FROM orders o JOIN chosen c USING (k)' INTO plan;
    RETURN jsonb_path_query_first(plan, 'strict $.**.Access', silent => true);
END $$;
SELECT hint, access(hint) FROM unnest(ARRAY['', '/*+ SeqScan(o) */']) AS hint;

-- A loop scans no table that it is told to look up.
SET bloomtype.debug_force_runtime_filters = on;
/*+ NestLoop(o c) */ EXPLAIN (COSTS OFF) SELECT id FROM orders o JOIN chosen c USING (k);
/*+ NestLoop(o c) IndexScan(o) */ EXPLAIN (COSTS OFF) SELECT id FROM orders o JOIN chosen c USING (k);

-- A hint sets bloomtype's own settings only if bloomtype was loaded first, and so plans within the hint.
\c
LOAD 'bloomtype';
LOAD 'pg_hint_plan';
SET bloomtype.enable_runtime_filters = on;
SELECT hint, access(hint)
FROM unnest(ARRAY['', '/*+ SeqScan(o) */', '/*+ Set(bloomtype.enable_runtime_filters off) */']) AS hint;
\c
LOAD 'pg_hint_plan';
LOAD 'bloomtype';
SET bloomtype.enable_runtime_filters = on;
SELECT hint, access(hint)
FROM unnest(ARRAY['', '/*+ SeqScan(o) */', '/*+ Set(bloomtype.enable_runtime_filters off) */']) AS hint;
