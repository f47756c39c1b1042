-- Runtime filters in parallel plans, and in joins that spill into batches.
\i test/sql/runtime_helpers.sql

-- A tenth of the keys of big are in some. Both have enough pages for every process to get a few.
CREATE TABLE big AS SELECT i AS k, i::bigint * 1000003 AS sparse, md5(i::text) AS t
FROM generate_series(1, 40000) i;
CREATE TABLE some_keys AS SELECT * FROM big WHERE k % 10 = 0;
CREATE TABLE parted (LIKE big) PARTITION BY RANGE (k);
CREATE TABLE parted_1 PARTITION OF parted FOR VALUES FROM (0) TO (20000);
CREATE TABLE parted_2 PARTITION OF parted DEFAULT;
INSERT INTO parted TABLE big;
ANALYZE big, some_keys, parted;

-- Joins on a dense key, a sparse one and text. The plan's traits are those of all three.
CREATE FUNCTION join_each(OUT rows text, OUT same boolean, OUT filtered boolean, OUT workers integer,
                          OUT parallel_hash boolean, OUT batches boolean) LANGUAGE sql AS $$
    SELECT string_agg(DISTINCT rows, ', '), bool_and(same),
           bool_and((SELECT sum((probe->'Rows Removed')::bigint) > 30000 FROM probes(plan) probe)),
           max(jsonb_path_query_first(plan, 'strict $.**."Workers Planned"', silent => true)::integer),
           bool_and(plan @? 'strict $.** ? (@."Node Type" == "Hash" && @."Parallel Aware" == true)'),
           bool_and(plan @? 'strict $.** ? (@."Hash Batches" > 1)')
    FROM unnest('{k, sparse, t}'::text[]) AS key,
         format('SELECT b.k, s.t FROM big b JOIN some_keys s USING (%s)', key) AS query,
         compare(query), plan_of(digest(query)) AS plan
$$;

SET hash_mem_multiplier = 1;
SET work_mem = '64kB';
SELECT * FROM join_each();
RESET work_mem;

SET max_parallel_workers_per_gather = 2;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
CREATE FUNCTION join_each_way() RETURNS TABLE (way text, rows text, same boolean, filtered boolean,
                                               workers integer, parallel_hash boolean, batches boolean)
LANGUAGE plpgsql AS $$
DECLARE
    setting text;
BEGIN
    FOR way, setting IN VALUES
        ('leader and workers', 'SELECT'), ('workers alone', 'SET parallel_leader_participation = off'),
        ('fewer workers than planned', 'SET max_parallel_workers = 1'),
        ('no workers', 'SET max_parallel_workers = 0'), ('in batches', $s$SET work_mem = '64kB'$s$)
    LOOP
        EXECUTE setting;
        RETURN QUERY SELECT way, * FROM join_each();
        RESET parallel_leader_participation;
        RESET max_parallel_workers;
        RESET work_mem;
    END LOOP;
END $$;
SELECT * FROM join_each_way();
SET enable_parallel_hash = off;
SELECT * FROM join_each_way();
RESET enable_parallel_hash;

SET join_collapse_limit = 1;
SELECT label, rows, same FROM compare_each(
    'stopped early', 'SELECT 1 FROM big b JOIN some_keys s USING (t) LIMIT 3',
    'no keys', 'SELECT b.k FROM big b JOIN some_keys s USING (k) WHERE s.t = ''none''',
    'one process has the only key', 'SELECT b.k FROM big b JOIN some_keys s USING (t) WHERE s.k = 39990',
    'a lower Parallel Hash',
    'SELECT b.k FROM big b JOIN some_keys s USING (t) JOIN mid m ON m.k = s.k',
    'partitions', 'SELECT p.k FROM parted p JOIN some_keys s USING (k) WHERE s.sparse < 9000000000',
    'partitions as the build side', 'SELECT b.k FROM big b JOIN parted p USING (t) WHERE p.k % 50 = 0',
    'joins under Parallel Append',
    'SELECT b.k FROM big b JOIN some_keys s USING (t) UNION ALL SELECT b.k FROM big b JOIN mid USING (k)',
    'Gather below the join',
    'SELECT g.* FROM (SELECT k, count(*) FROM big GROUP BY k) g JOIN dim d USING (k)',
    'right', 'SELECT b.k, s.k FROM big b RIGHT JOIN some_keys s ON s.k * 2 = b.k');

-- Gather is started again, with the same keys and with others.
SET enable_material = off;
SELECT label, rows, same FROM compare_each(
    'the same keys',
    'SELECT * FROM (SELECT count(*) FROM big b JOIN some_keys s USING (t)) c
     RIGHT JOIN (VALUES (1), (2), (3)) v ON true',
    'other keys, above Gather',
    'SELECT n, (SELECT count(*) FROM (SELECT k FROM big WHERE t > ''1'' OFFSET 0) b
                JOIN dim d USING (k) WHERE d.j = n) FROM generate_series(0, 4) n');
RESET enable_material;

-- The build side is far larger than the planner believes, so batches and filters grow as it runs.
SET work_mem = '64kB';
SELECT label, rows, same FROM compare_each(
    'dense', 'SELECT b.k FROM big b JOIN big s USING (k) WHERE s.k % 2 = 0',
    'text', 'SELECT b.k FROM big b JOIN big s USING (t) WHERE s.k % 2 = 0');

-- A hash join with an empty table stops at its first outer row, and so does each worker. One that
-- removed rows would read on, to a row that may fail.
RESET ALL;
SET jit = off;
SET bloomtype.debug_force_runtime_filters = on;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SET enable_nestloop = off;
SET enable_mergejoin = off;
CREATE TABLE long_fact AS SELECT i AS id, i % 100 AS k FROM generate_series(1, 50000) i;
CREATE TEMP TABLE own_dim AS SELECT i AS k FROM generate_series(1, 10) i;
ANALYZE long_fact, own_dim;
SET cpu_tuple_cost = 10;
SELECT lowest, plan @? '$.**."Node Type" ? (@ == "Gather")' AS has_gather,
       (node->'Actual Rows')::numeric * (node->'Actual Loops')::numeric < 25000 AS stops_early
FROM unnest('{1, 11}'::integer[]) AS lowest,
     plan_of(format('SELECT f.id FROM long_fact f JOIN own_dim d ON d.k = coalesce(f.k, 0)
                     WHERE 1 / f.id >= 0 AND d.k + 0 >= %s', lowest)) AS plan,
     nodes(plan) AS node
WHERE node->>'Relation Name' = 'long_fact';
