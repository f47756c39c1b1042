-- An aggregate over no rows keeps each parameter that does not depend on a row.
\i test/sql/filter_helpers.sql

CREATE TABLE facts AS SELECT k, k % 4 AS g FROM generate_series(1, 1000) k;
CREATE TABLE settings AS SELECT 1e-4::float8 AS rate, 77::bigint AS room;
SET test.rate = '0.002';

SELECT * FROM per_type(
	$$T_agg(k, 1e-6) = T_empty(1e-6), T_agg(k, 0.1, 5) = T_empty(0.1, 5) FROM facts WHERE false$$,
	$$T_agg(DISTINCT k, 1e-6, 9 ORDER BY k) = T_empty(1e-6, 9) FROM facts WHERE k < 0$$,
	$$T_agg(k, 1e-6 ORDER BY g::bigint) = T_empty(1e-6) FROM facts WHERE k < 0$$,
	$$T_agg(k, (SELECT rate FROM settings), (SELECT room FROM settings) + 1) = T_empty(1e-4, 78) FROM facts WHERE k < 0$$,
	$$T_agg(k, current_setting('test.rate')::float8) = T_empty(0.002) FROM facts WHERE k < 0$$,
	$$bool_and((SELECT T_agg(k, 0.1 / n, n) FROM facts WHERE k < 0) = T_empty(0.1 / n, n)) FROM generate_series(1, 5) n$$,
	$$bool_and(f = T_empty(1e-6)) FROM (SELECT T_agg(k, 1e-6) FILTER (WHERE k < 0) FROM facts GROUP BY ROLLUP (g)) s (f)$$);
SELECT layout, (SELECT bloom_agg(k, 0.02, 500, layout) FROM facts WHERE false) = bloom_empty(0.02, 500, NULL, layout) AS kept
FROM unnest('{blocked, classic, parquet}'::text[]) layout;

-- The others get their defaults, and so do bad ones. A volatile one is not evaluated.
CREATE SEQUENCE calls;
SELECT * FROM per_type(
	$$T_agg(k, 0.001, k) = T_empty(0.001), T_agg(k, 0.1 / k, 5) = T_empty(0.01, 5) FROM facts WHERE k < 0$$,
	$$T_agg(k, 0.001, (SELECT room FROM settings WHERE room > k)) = T_empty(0.001) FROM facts WHERE k < 0$$,
	$$T_agg(k, 0.001, nextval('calls')) = T_empty(0.001) FROM facts WHERE k < 0$$,
	$$T_agg(k, 0.001, (SELECT count(*) FROM facts WHERE k < 0)) = T_empty(0.001) FROM facts WHERE k < 0$$,
	$$T_agg(k, NULL, 5) = T_empty(0.01, 5), T_agg(k, 7, 1e18::bigint) = T_empty() FROM facts WHERE k < 0$$);
SELECT is_called FROM calls;

-- It holds its rate as it grows, and is the identity of union.
SELECT bloom_fpr(bloom_add_all(bloom_agg(k, 1e-6), ints(1, 5000))) < 2e-6 AS bloom,
       cuckoo_fpr(cuckoo_add_all(cuckoo_agg(k, 1e-6), ints(1, 5000))) < 2e-6 AS cuckoo,
       bloom_agg(k, 1e-6, 9) | bloom_build(ARRAY['a']) = bloom_build(ARRAY['a']) AS bloom_identity,
       counting_bloom_build(ARRAY['a']) | counting_bloom_agg(k, 1e-6, 9) = counting_bloom_build(ARRAY['a']) AS counting_identity
FROM facts WHERE false;

SET plan_cache_mode = force_generic_plan;
PREPARE none (float8, bigint) AS SELECT bloom_agg(k, $1, $2) = bloom_empty($1, $2) AS kept FROM facts WHERE k < 0;
EXECUTE none(0.001, 10);
EXECUTE none(0.2, 20);
DEALLOCATE none;
RESET plan_cache_mode;

-- Each call over a window's empty frame gets its own parameters.
SELECT * FROM per_type($$
	array_agg(DISTINCT rates) FROM (
		SELECT concat_ws(' ', (T_info(T_agg(k, 0.1) FILTER (WHERE k < 3) OVER w)).target_fpr, count(*) OVER w * 0,
		                 (T_info(T_agg(k, 0.2) OVER w)).target_fpr, (bloom_info(bloom_agg(k, 0.3) OVER w)).target_fpr,
		                 (T_info(T_agg(k, 0.2) OVER w)).target_fpr, (T_info(T_agg(k, 0.4, 9) OVER w)).target_fpr,
		                 (T_info(T_agg(k, 0.5) FILTER (WHERE k < 0) OVER ())).target_fpr)
		FROM facts WHERE k < 9 WINDOW w AS (ORDER BY k ROWS BETWEEN 1 FOLLOWING AND 1 FOLLOWING)) s (rates)$$);

-- So does a call that is split between workers or partitions.
CREATE TABLE parted (k int, g int) PARTITION BY HASH (k);
CREATE TABLE parted_0 PARTITION OF parted FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE parted_1 PARTITION OF parted FOR VALUES WITH (MODULUS 2, REMAINDER 1);
INSERT INTO parted TABLE facts;
ANALYZE facts, parted;
CREATE VIEW split AS
SELECT p.bloom, p.cuckoo, p.counting_bloom, plan_has('Finalize', for_type('bloom', q)) AS is_split
FROM unnest(ARRAY['facts', 'parted']) source, unnest(ARRAY['', 'GROUP BY g']) grouped,
     format($$bool_and(a = T_empty(1e-6) AND b = T_empty(1e-4, 5)) FROM (
		SELECT T_agg(k, 1e-6) FILTER (WHERE k < 0), T_agg(k, (SELECT rate FROM settings), 5) FILTER (WHERE k < 0)
		FROM %s %s) s (a, b)$$, source, grouped) q,
     per_type(q) p;
SET enable_partitionwise_aggregate = on;
TABLE split;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
TABLE split;
