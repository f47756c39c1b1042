-- binary_fuse in plans: partial aggregates, spilling, the batch scan and estimates.
\i test/sql/batch_helpers.sql

-- The partitions are large, small, all NULL and empty. Some keys repeat, within them and across them.
CREATE TABLE facts (part int, k int, g int) PARTITION BY LIST (part);
SELECT format('CREATE TABLE facts_%s PARTITION OF facts FOR VALUES IN (%1$s)', part) FROM generate_series(1, 4) part \gexec
INSERT INTO facts SELECT part, CASE WHEN n % 10 = 0 THEN n % 3 ELSE first + n END, n % 100
FROM (VALUES (1, 0, 85000), (2, 84000, 3000)) v (part, first, size), generate_series(1, size) n;
INSERT INTO facts VALUES (3, NULL, 0);
ANALYZE facts;

CREATE TABLE built AS
SELECT name, 'SELECT ' || query AS query, outcome('SELECT ' || from_arrays, true) AS wanted FROM (VALUES
	('all', 'binary_fuse_agg(k, 0.001) FROM facts', 'binary_fuse_build(array_agg(DISTINCT k), 0.001) FROM facts'),
	('rows', 'binary_fuse_agg(ROW(k, g)) FROM facts WHERE part > 1', 'binary_fuse_build(array_agg(ROW(k, g))) FROM facts WHERE part > 1'),
	('no rows', 'binary_fuse_agg(k, 1e-6) FROM facts WHERE k % 2 = 2', 'binary_fuse_build(NULL::int[], 1e-6)'),
	('groups', 'binary_fuse_agg(k) FROM facts GROUP BY g', 'binary_fuse_build(array_agg(k)) FROM facts GROUP BY g')
) v (name, query, from_arrays);
CREATE VIEW compared AS
SELECT name, plan ~ '"Partial"' AS partial, plan ~ 'Gather' AS parallel, wanted !~ 'error' AND outcome(query, true) = wanted AS same_bytes
FROM built, CAST(plan_of(query) AS text) plan ORDER BY name;

TABLE compared;
SET enable_partitionwise_aggregate = on;
TABLE compared;
RESET enable_partitionwise_aggregate;

BEGIN;
SET LOCAL max_parallel_workers_per_gather = 2;
SET LOCAL parallel_setup_cost = 0;
SET LOCAL parallel_tuple_cost = 0;
SET LOCAL min_parallel_table_scan_size = 0;
TABLE compared;
ROLLBACK;

-- The groups' 630 kB of hashes do not fit.
BEGIN;
SET LOCAL enable_sort = off;
SET LOCAL hash_mem_multiplier = 1;
SET LOCAL work_mem = '128kB';
SELECT outcome(query, true) = wanted AS same_bytes,
       (plan_of(query, 'ANALYZE,')#>>'{0,Plan,Peak Memory Usage}')::int < 512 AS bounded
FROM built WHERE name = 'groups';
ROLLBACK;

-- The batch scan gives the rows of a plain one. At this rate they are those of IN.
CREATE TABLE probed AS SELECT n AS k, n::text AS t, nullif(n % 1000, 7) AS sparse FROM generate_series(1, 30000) n;
CREATE TABLE wanted AS SELECT n * 10 AS k FROM generate_series(1, 2000) n;
CREATE TABLE stored AS SELECT binary_fuse_agg(k, 1e-9) AS f FROM wanted;
ANALYZE probed, wanted, stored;
CREATE TABLE probes (what text, probe text);
INSERT INTO probes VALUES
	('subquery', '(SELECT binary_fuse_agg(k, 1e-9) FROM wanted) @> k'),
	('reversed', 'k <@ (SELECT binary_fuse_agg(k, 1e-9) FROM wanted)'),
	('function', 'binary_fuse_contains((SELECT binary_fuse_agg(k, 1e-9) FROM wanted), k)'),
	('text', '(SELECT binary_fuse_agg(k::text, 1e-9) FROM wanted) @> t'),
	('constant', format('%L::binary_fuse @> k', (TABLE stored))),
	('NULL keys', 'binary_fuse_build(ARRAY[0, 6], 1e-9) @> sparse'),
	('empty', 'binary_fuse_build(NULL::int[]) @> k');
SELECT what, c.* FROM (TABLE probes UNION ALL VALUES ('stored', '(TABLE stored) @> k')) p,
     compare('SELECT k FROM probed WHERE ' || probe) c;
SET bloomtype.enable_simd = off;
SELECT * FROM compare('SELECT k FROM probed WHERE (TABLE stored) @> k');
RESET bloomtype.enable_simd;

-- Estimates are within 1.5 times the rows, false positives included.
SELECT what, greatest(estimate / actual, actual / estimate) <= 1.5 AS close
FROM (TABLE probes UNION ALL VALUES ('a high rate', '(SELECT binary_fuse_agg(k, 0.25) FROM wanted) @> k')) p,
     plan_of('SELECT k FROM probed WHERE ' || probe, 'ANALYZE,') plan,
     LATERAL (SELECT (plan#>>'{0,Plan,Plan Rows}')::float8, greatest((plan#>>'{0,Plan,Actual Rows}')::float8, 1)) r (estimate, actual)
ORDER BY what;
