-- Arrays of keys, NULLs and empty input.
\i test/sql/filter_helpers.sql

SELECT * FROM per_type(
	$$T_build('{{1, 2}, {NULL, 3}}'::int[]) = T_build(ARRAY[3, 2, 1])$$,
	$$T_build('{}'::int[], 0.001, 50) = T_empty(0.001, 50)$$,
	$$T_build(NULL::int[], 0.001, 50) = T_empty(0.001, 50)$$,
	$$T_build('{NULL}'::int[]) = T_empty()$$,
	$$T_add_all(T_empty(), '[0:1][5:5]={{1}, {NULL}}'::int[]) = T_add(T_empty(), 1)$$,
	$$T_empty() @> 1, T_empty() @> 'a', T_empty() @> ROW(1), T_cardinality(T_empty()), T_fpr(T_empty())$$,
	$$(T_info(T_empty())).key_family$$);

CALL run_per_type('CREATE TABLE T_of AS SELECT T_build(ARRAY[1, 2, 3], 1e-9) AS f, NULL::T AS unknown');
CREATE DOMAIN int_list AS int[];
SELECT * FROM per_type(
	$$T_contains_each(f, ARRAY[1, 9, NULL, 3]) FROM T_of$$,
	$$T_contains_each(f, '[0:1][-1:0]={{1, NULL}, {9, 2}}'::int[]) FROM T_of$$,
	$$T_contains_each(f, '{}'::int[]) FROM T_of$$,
	$$T_contains_each(f, '{NULL}'::int[]) FROM T_of$$,
	$$T_contains_each(f, '{1, 9}'::int_list) FROM T_of$$,
	$$T_contains_each(f, '1 9'::int2vector) FROM T_of$$,
	$$f @> ANY (ARRAY[9, 1]), f @> ANY (ARRAY[8, 9]), f @> ANY ('{}'::int[]) FROM T_of$$,
	$$f @> ALL (ARRAY[1, 2]), f @> ALL (ARRAY[1, 9]), f @> ALL ('{}'::int[]) FROM T_of$$,
	$$f @> ALL (ARRAY[1, NULL]) FROM T_of$$,
	$$f @> ALL (SELECT generate_series(1, 3)) FROM T_of$$,
	$$1 <@ ANY (ARRAY[T_empty(), f]), 1 <@ ALL (ARRAY[T_empty(), f]) FROM T_of$$);

-- A NULL key changes nothing, and a NULL filter is unknown.
SELECT * FROM per_type(
	$$T_add(f, NULL::int) = f, T_add(f, NULL) = f, T_add_all(f, NULL::int[]) = f FROM T_of$$,
	$$T_add_all(f, '{}'::int[]) = f, T_add_all(T_empty(), '{NULL}'::int[]) = T_empty() FROM T_of$$,
	$$T_add_all(f, '{}'::uuid[]) = f, T_contains_each(f, '{NULL}'::uuid[]) FROM T_of$$,
	$$num_nonnulls(f @> NULL::int, NULL::int <@ f, T_contains_each(f, NULL::int[])) FROM T_of$$,
	$$num_nonnulls(unknown @> 1, T_add(unknown, 1), T_add_all(unknown, ARRAY[1]), T_add(unknown, NULL),
	               T_contains_each(unknown, ARRAY[1]), T_fpr(unknown), T_cardinality(unknown), T_info(unknown))
	  FROM T_of$$);

-- Arrays of several batches, with scattered NULLs and a whole batch of them, answer key by key.
CREATE TABLE lists AS
SELECT array_agg(CASE WHEN n % 7 <> 0 AND n NOT BETWEEN 1000 AND 1600 THEN n END ORDER BY n) AS keys
FROM unnest(ARRAY[1, 596, 597, 598, 3000]) size, generate_series(1, size) n GROUP BY size;
CALL run_per_type('CREATE TABLE T_odd AS SELECT T_agg(n, 0.1) AS f FROM generate_series(1, 3000, 2) n');
SELECT * FROM per_type(
	$$bool_and(T_contains_each(f, keys) = ARRAY(SELECT f @> unnest(keys))) FROM T_odd, lists$$,
	$$bool_and(T_contains_each(f, keys::text[]) = T_contains_each(f, keys)) FROM T_odd, lists$$,
	$$bool_and(T_build(keys) = (SELECT T_agg(k) FROM unnest(keys) k)) FROM lists$$,
	$$bool_and(T_add_all(T_empty(0.01, 3000), keys) @> ALL (array_remove(keys, NULL))) FROM lists$$);

-- PL/pgSQL passes arrays in its expanded form.
DO $$
DECLARE
	keys text[] := '{a, NULL}';
BEGIN
	keys[4] := 'd';
	RAISE NOTICE '%', bloom_contains_each(bloom_build(keys), keys);
	keys[2] := 'b';
	keys[3] := 'c';
	RAISE NOTICE '%', cuckoo_contains_each(cuckoo_add_all(cuckoo_empty(), keys), keys);
END $$;
