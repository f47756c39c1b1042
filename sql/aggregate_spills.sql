-- Hash aggregation stays near work_mem although its states grow, and gives what sorting gives.
\i test/sql/filter_helpers.sql

-- All groups arrive at once, while their states are still small. A quarter of the keys repeat.
CREATE TABLE facts AS
SELECT n % 100 AS g, hashint8extended(n % 75000, 0) AS k, n FROM generate_series(1, 100000) n;
CREATE TABLE parts AS
SELECT g, bloom_agg(k, 1e-6) AS layered, bloom_agg(k, 0.01, 1000) AS shaped,
       counting_bloom_agg(k, 0.01, 1000) AS counted
FROM facts GROUP BY n / 10000, g ORDER BY n / 10000;
ANALYZE facts, parts;

CREATE TABLE calls (call text, source text);
INSERT INTO calls VALUES
	('bloom_agg(k, 0.01, 50000)', 'facts'), ('bloom_agg(k)', 'facts'),
	('counting_bloom_agg(k, 0.01, 20000)', 'facts'), ('counting_bloom_agg(k)', 'facts'),
	('cuckoo_agg(k, 0.01, 2000)', 'facts'), ('cuckoo_agg(k)', 'facts'),
	('bloom_union_agg(layered)', 'parts'), ('bloom_union_agg(shaped)', 'parts'),
	('counting_bloom_union_agg(counted)', 'parts');
CREATE VIEW queries AS
SELECT call, format($$sum(hashtextextended(g || md5(f::bytea), 0))
                      FROM (SELECT g, %s AS f FROM %s GROUP BY g OFFSET 0) s$$, call, source) AS query
FROM calls;

-- The most that a hash aggregation of the query took, in any process.
CREATE FUNCTION peak_kb(query text) RETURNS int LANGUAGE plpgsql AS $$
DECLARE
	plan jsonb;
BEGIN
	EXECUTE 'EXPLAIN (ANALYZE, TIMING OFF, FORMAT JSON) SELECT ' || query INTO plan;
	RETURN max(kb::int) FROM jsonb_path_query(plan, 'strict $.**."Peak Memory Usage"') kb;
END $$;

SET max_parallel_workers_per_gather = 0;
SET enable_hashagg = off;
CREATE TABLE sorted AS SELECT call, query, outcome(query) AS digest FROM queries;
RESET enable_hashagg;
SET enable_sort = off;
SET hash_mem_multiplier = 1;
CREATE TABLE roomy AS SELECT call, peak_kb(query) AS kb FROM queries;

SET work_mem = '128kB';
SELECT call, digest !~ 'error' AND outcome(query) = digest AS same, kb > 512 AS needs_more, peak_kb(query) < 512 AS bounded
FROM sorted JOIN roomy USING (call) ORDER BY call;

-- A node that is scanned again, and one that fills several hash tables.
SELECT * FROM per_type(
	$$bool_and(f = T_build(keys)) FROM generate_series(1, 2) pass,
	  LATERAL (SELECT T_agg(k + pass) FROM facts WHERE n < 30000 GROUP BY g HAVING g = 7 OR count(*) < 0) s (f),
	  LATERAL (SELECT array_agg(k + pass) FROM facts WHERE n < 30000 AND g = 7) e (keys)$$,
	$$bool_and(same) FROM (SELECT T_agg(k) = T_build(array_agg(k)) FROM facts WHERE n < 30000
	                       GROUP BY GROUPING SETS (g, n % 7, ())) s (same)$$);

-- Partial states spill in the workers, and again where they are combined.
ALTER TABLE facts SET (parallel_workers = 2);
ALTER TABLE parts SET (parallel_workers = 2);
SET max_parallel_workers_per_gather = 2;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET cpu_tuple_cost = 1;
SELECT call, plan_has('Finalize HashAggregate', query) AS is_split, outcome(query) = digest AS same
FROM sorted ORDER BY call;
