-- Aggregates give the bytes that T_build gives, in any order and under every kind of grouping.
\i test/sql/filter_helpers.sql

CREATE TABLE facts AS
SELECT n, CASE WHEN n % 11 <> 0 THEN n * 7919 % 1500 END AS k, n % 3 AS a, n % 40 AS b FROM generate_series(1, 4000) n;

SELECT * FROM per_type(
	$$T_agg(k) = T_build(array_agg(k)), T_agg(k) = T_agg(k, 0.01), T_agg(k) = T_agg(k, 0.01, NULL) FROM facts$$,
	$$T_agg(k, 0.001, 2000) = T_build(array_agg(k), 0.001, 2000) FROM facts$$,
	$$T_agg(k ORDER BY k) = T_agg(k ORDER BY md5(n::text)) FROM facts$$,
	$$T_agg(k, 0.01, 2000 ORDER BY k) = T_agg(k, 0.01, 2000 ORDER BY n DESC) FROM facts$$,
	$$T_agg(DISTINCT k) = T_build(array_agg(DISTINCT k)) FROM facts$$,
	$$T_agg(k) FILTER (WHERE a = 1) = T_build(array_agg(k) FILTER (WHERE a = 1)) FROM facts$$,
	$$(T_info(T_agg(k))).capacity = count(DISTINCT k) FROM facts$$,
	$$bool_and((SELECT T_agg(k) FROM facts) @> k) FROM facts$$,
	$$bool_and((SELECT T_agg(k) FROM facts WHERE b = g) = (SELECT T_build(array_agg(k)) FROM facts WHERE b = g))
	  FROM generate_series(0, 41) g$$);
SELECT layout, bloom_agg(k, 0.02, 2000, layout) = bloom_build(array_agg(k), 0.02, 2000, layout) AS fixed,
       bloom_agg(k, 0.02, NULL, layout) = bloom_build(array_agg(k), 0.02, NULL, layout) AS self_sized
FROM facts, unnest(ARRAY['blocked', 'classic', 'parquet', NULL]) layout GROUP BY 1 ORDER BY 1;

CREATE VIEW groupings AS SELECT p.bloom, p.cuckoo, p.counting_bloom, grouped_by
FROM unnest(ARRAY['b', 'n', 'CUBE (a, b)']) grouped_by, per_type($$
	bool_and(same), count(*) FROM (
		SELECT T_agg(k) = T_build(array_agg(k)) AND T_agg(k, 0.1, 1500) = T_build(array_agg(k), 0.1, 1500)
		FROM facts GROUP BY $$ || grouped_by || ') g (same)') p;
SET enable_hashagg = off;
TABLE groupings;
RESET enable_hashagg;
SET enable_sort = off;
SET work_mem = '64kB';
TABLE groupings;
RESET enable_sort;
RESET work_mem;

-- A window asks for the result again and again while keys still arrive.
SELECT p.bloom, p.cuckoo, p.counting_bloom, frame
FROM unnest(ARRAY['PARTITION BY a', 'ORDER BY n', 'ORDER BY n ROWS BETWEEN 30 PRECEDING AND 1 PRECEDING']) frame,
     per_type($$
	bool_and(same) FROM (
		SELECT T_agg(k % 90) OVER w = T_build(array_agg(k % 90) OVER w)
		       AND (n = 1 OR T_agg(k, 0.01, 400) OVER w = T_build(array_agg(k) OVER w, 0.01, 400))
		FROM facts WHERE n <= 300 WINDOW w AS ($$ || frame || ')) g (same)') p;

-- No rows, and only NULL keys, give an empty filter of the asked shape.
SELECT * FROM per_type(
	$$T_agg(k) = T_empty(), T_agg(k, 0.001, 5) = T_empty(0.001, 5) FROM facts WHERE false$$,
	$$T_agg(k) FILTER (WHERE false) = T_empty() FROM facts$$,
	$$T_agg(k) = T_empty(), T_agg(k, 0.001, 5) = T_empty(0.001, 5) FROM facts WHERE k IS NULL$$);

-- Parameters may differ between groups, but not within one.
SELECT * FROM per_type(
	$$array_agg(target_fpr ORDER BY a) FROM (SELECT a, (T_info(T_agg(k, 0.1 / 2 ^ a))).* FROM facts GROUP BY a) g$$,
	$$T_agg(k, 0.1 / 2 ^ a) FROM facts$$,
	$$T_agg(k, 0.1 / 2 ^ a) OVER () FROM facts LIMIT 1$$,
	$$T_agg(k, 0.01, 2000 + a) FROM facts$$,
	$$T_agg(k, 0.01, nullif(a, 0) / nullif(a, 0) * 2000) FROM facts$$,
	$$T_agg(NULL::int, 0.01, 2000 + a) FROM facts$$);
SELECT bloom_agg(k, 0.01, 2000, CASE a WHEN 0 THEN 'classic' ELSE 'blocked' END) FROM facts;

-- Past 65,536 distinct keys the set is kept in parts. A quarter of these rows repeat ten keys.
CREATE TABLE many AS
SELECT CASE WHEN n % 4 = 0 THEN -(n / 4 % 10) - 1 ELSE n % 100001 END AS k FROM generate_series(1, 240000) n;
CREATE TABLE many_counted AS SELECT k, count(*) AS copies FROM many GROUP BY k;
CALL run_per_type('CREATE TABLE T_many AS SELECT T_agg(k, 1e-6) AS f FROM many');
SELECT * FROM per_type(
	$$(T_info(f)).capacity, (SELECT count(*) FROM many_counted) FROM T_many$$,
	$$count(*) FROM T_many, many_counted WHERE NOT f @> k$$,
	$$f = (SELECT T_agg(k, 1e-6 ORDER BY k) FROM many) FROM T_many$$);
SELECT count(*) FILTER (WHERE cuckoo_count(f, k) < copies) AS undercounted,
       count(*) FILTER (WHERE cuckoo_count(f, k) > copies) < 5 AS nearly_all_exact
FROM cuckoo_many, many_counted;
