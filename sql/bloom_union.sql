-- Union and intersection of blooms.
\i test/sql/filter_helpers.sql

-- Filters of one explicit shape merge into what one build gives.
SELECT layout, a | b = whole AS operator, bloom_union(b, a) = whole AS function, whole | a = whole AS absorbs
FROM unnest('{blocked, classic, parquet}'::text[]) layout, bloom_build(ints(1, 600), 0.01, 1000, layout) a,
     bloom_build(ints(400, 1000), 0.01, 1000, layout) b, bloom_build(ints(1, 1000), 0.01, 1000, layout) whole;
SELECT bloom_union_agg(bloom_build(ints(n, n + 9), 0.01, 2000)) = bloom_build(ints(1, 2000), 0.01, 2000) AS aggregate
FROM generate_series(1, 2000, 10) n;

-- Any filters of one family merge, in any order and grouping, and can be added to afterwards.
SET client_min_messages = error;
CREATE TABLE parts (n int, keys int[], f bloom);
INSERT INTO parts SELECT n, keys, CASE n % 7
	WHEN 0 THEN bloom_build(keys)
	WHEN 1 THEN bloom_build(keys, 0.001, 300)
	WHEN 2 THEN bloom_build(keys, 0.001, 300, 'parquet')
	WHEN 3 THEN bloom_build(keys::numeric[], 1e-6)
	WHEN 4 THEN bloom_add_all(bloom_empty(0.001, 10), keys)
	WHEN 5 THEN bloom_add_all(bloom_build(keys[1:1], 0.001, 300), keys)
	ELSE counting_bloom_build(keys, 0.001, 300)::bloom END
FROM generate_series(0, 13) n, ints(100 * n + 1, 100 * n + 100) keys;
INSERT INTO parts VALUES (14, '{}', bloom_empty()), (15, '{}', bloom_empty(0.1, 5, 'int')), (16, '{}', bloom_empty(0.2, 5));

SELECT bool_and(a.f | b.f = b.f | a.f) AS commutes, bool_and(a.f | b.f @> ALL (a.keys || b.keys)) AS has_all,
       bool_and((a.f | b.f)::text::bloom = a.f | b.f) AS valid,
       bool_and(bloom_add_all(a.f | b.f, ints(-500, -1)) @> ALL (a.keys || b.keys || ints(-500, -1))) AS grows,
       bool_and(a.f | a.f = a.f) AS idempotent
FROM parts a, parts b;
SELECT bool_and((a.f | b.f) | c.f = a.f | (b.f | c.f)) AS associates FROM parts a, parts b, parts c;
SELECT count(DISTINCT f) AS results, bool_and(f @> ALL (ints(1, 1400))) AS has_all
FROM (SELECT bloom_union_agg(f ORDER BY md5(seed || ' ' || n)) AS f
      FROM parts, generate_series(1, 20) seed GROUP BY seed) shuffled;
SELECT bool_and(so_far = (SELECT bloom_union_agg(f) FROM parts WHERE n <= w.n)) AS in_a_window
FROM (SELECT n, bloom_union_agg(f) OVER (ORDER BY n) AS so_far FROM parts) w;

-- Empty filters are left out, and NULLs are skipped by the aggregate alone.
SELECT bool_and(f | bloom_empty() = f) AS default_shape,
       bool_and(f | bloom_empty(0.3, 7, 'int', 'parquet') = f) FILTER (WHERE n < 14) AS other_shape
FROM parts;
SELECT * FROM outcomes(
	$$bloom_union_agg(f) = bloom_empty() FROM parts WHERE false$$,
	$$bloom_union_agg(NULL::bloom) = bloom_empty()$$,
	$$bloom_union_agg(f) @> 1 FROM (VALUES (NULL), (bloom_build(ARRAY[1])), (NULL)) v (f)$$,
	$$num_nonnulls(bloom_empty() | NULL, NULL & bloom_empty())$$,
	$$(bloom_empty(0.1, 5) | bloom_build(ARRAY[ROW(1, 2)]))::text::bloom @> ROW(1, 2)$$,
	$$key_family, capacity FROM bloom_info(bloom_empty(0.1, 5) | bloom_empty(key_type => 'uuid'))$$);

-- Layers stand side by side, up to 1,024, and their rates add up.
CREATE TABLE days AS SELECT n, bloom_build(ints(1000 * n, 1000 * n + CASE WHEN n <= 30 THEN 999 ELSE 0 END)) AS f
FROM generate_series(1, 1100) n;
SELECT layers, round(fpr::numeric, 1) AS fpr FROM bloom_info((SELECT bloom_union_agg(f) FROM days WHERE n <= 30));
SELECT * FROM outcomes(
	$$(bloom_info(bloom_union_agg(f))).layers FROM days WHERE n <= 1024$$,
	$$(bloom_info(bloom_union_agg(f))).layers FROM days WHERE n <= 1025$$,
	$$bloom_add_all(bloom_union_agg(f), ints(-9999, 0)) @> 0 FROM days WHERE n <= 1024$$);
RESET client_min_messages;
SELECT bloom_union_agg(f) @> 1000 FROM days WHERE n <= 30;
SELECT bloom_union_agg(f) FROM days;

SELECT layout, all_true(bloom_contains_each(a & b, ints(400, 600))) AS has_common_keys,
       share_true(bloom_contains_each(a & b, ints(1, 399) || ints(601, 1000))) < 0.02 AS drops_others,
       a & b = bloom_intersection(b, a) AS commutes, a & a = a AS idempotent, (a & b)::text::bloom = a & b AS valid,
       bloom_cardinality(a & bloom_empty()) + bloom_cardinality(bloom_empty(0.1, 5, 'int') & a) AS with_empty
FROM unnest('{blocked, classic, parquet}'::text[]) layout, bloom_build(ints(1, 600), 0.01, 1000, layout) a,
     bloom_build(ints(400, 1000), 0.01, 1000, layout) b;

-- Filters that cannot be combined are both shown.
SELECT * FROM outcomes(
	$$bloom_build(ARRAY[1]) | bloom_build(ARRAY['1'])$$,
	$$bloom_build(ARRAY[1]) | bloom_empty(key_type => 'text')$$,
	$$bloom_build(ARRAY[ROW(1, 2)]) | bloom_build(ARRAY[ROW(1, true)])$$,
	$$bloom_union_agg(f) FROM (VALUES (bloom_empty()), (bloom_build(ARRAY[1])), (bloom_build(ARRAY['1']))) v (f)$$,
	$$bloom_build(ARRAY[1]) & bloom_build(ARRAY['1'])$$,
	$$bloom_build(ARRAY[1], layout => 'classic') & bloom_build(ARRAY[1])$$,
	$$f & f FROM parts WHERE n = 4$$);
SELECT bloom_build(ARRAY[1]) | bloom_build(ARRAY['1']);
SELECT bloom_build(ARRAY[1], 0.01, 100) & bloom_build(ARRAY[1], 0.001, 200);
