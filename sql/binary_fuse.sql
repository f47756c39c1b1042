-- binary_fuse: building, keys, NULLs, empty input, I/O and comparison.
\i test/sql/filter_helpers.sql

SELECT * FROM binary_fuse_info(binary_fuse_build(ints(1, 1000)));
SELECT i.* FROM (SELECT binary_fuse_agg('key ' || n, 0.001) AS f FROM generate_series(1, 100000) n) s, binary_fuse_info(f) i;

-- Every size holds its keys, whatever their order and however often each comes.
SELECT count(*) AS sizes, bool_and(all_true(binary_fuse_contains_each(f, keys)) AND f @> ALL (keys)) AS holds,
       bool_and(binary_fuse_cardinality(f) = n) AS counted,
       bool_and(f = (SELECT binary_fuse_agg(k ORDER BY hashint4(k + pass)) FROM unnest(keys) k, generate_series(1, 2) pass)) AS same_bytes
FROM unnest(ints(1, 300) || '{14000, 15000, 65535, 65536, 65537, 140000}') n, ints(n, 2 * n - 1) keys, binary_fuse_build(keys) f;
SELECT binary_fuse_agg(7) = binary_fuse_build(ARRAY[7]) AS one_key_repeated FROM generate_series(1, 100000);

-- The rate is the greatest power of two within the target. What is measured is within four deviations of it.
SELECT target, fingerprint_bits, fpr = 2 ^ -fingerprint_bits AS as_stated, fpr <= target AND 2 * fpr > target AS least,
       abs(share_true(binary_fuse_contains_each(f, ints(-200000, -1))) - fpr) <= 4 * sqrt(fpr / 200000) AS as_measured
FROM unnest('{0.5, 0.25, 0.1, 0.01, 0.001, 1e-6, 1e-9}'::float8[]) target,
     binary_fuse_build(ints(1, 20000), target) f, binary_fuse_info(f);

-- Each query gives what it gives for a bloom: a result, or an error's SQLSTATE.
CREATE FUNCTION like_bloom(VARIADIC queries text[]) RETURNS TABLE (binary_fuse text, as_bloom boolean, query text)
LANGUAGE sql AS $$
	SELECT own, own IS NOT DISTINCT FROM outcome(for_type('bloom', q)), rtrim(abridged(q))
	FROM unnest(queries) q, outcome(for_type('binary_fuse', q)) own
$$;

-- NULLs and no keys.
SELECT * FROM like_bloom(
	$$T_build(ARRAY[1, NULL]) = T_build(ARRAY[1])$$,
	$$T_agg(k) = T_build(ARRAY[1]) FROM (VALUES (NULL), (1)) v (k)$$,
	$$T_build(ARRAY[1]) @> NULL::int, NULL::T @> 1, NULL::int <@ T_build(ARRAY[1])$$,
	$$T_contains_each(T_build(ARRAY[1], 1e-9), '{{1, NULL}, {2, 1}}'::int[])$$,
	$$T_contains_each(T_build(ARRAY[1]), '{}'::int[])$$,
	$$T_cardinality(T_agg(1)), T_fpr(T_agg(1)), T_agg(1) @> 1, T_agg(1) @> 'a'::bytea WHERE false$$,
	$$(T_info(T_agg(1, 1e-6))).target_fpr, (T_info(T_agg(1))).key_family WHERE false$$,
	$$T_cardinality(T_agg(NULL::int)), (T_info(T_agg(NULL::int))).key_family$$,
	$$T_build(NULL::int[]) = T_agg(1), T_build('{}'::int[]) @> 1 WHERE false$$,
	$$true = ANY (T_contains_each(T_build(NULL::int[], 0.5), ints(1, 1000)))$$,
	$$T_build(NULL::int[])::text::T = T_build(NULL::int[])$$);
SELECT * FROM binary_fuse_info(binary_fuse_build(NULL::int[]));

-- Keys and parameters.
SELECT * FROM like_bloom(
	$$f @> 5::int2, f @> 5.00, f @> '5', 5::int8 <@ f, T_contains(f, 6) FROM T_build(ARRAY[5], 1e-9) f$$,
	$$T_build(ARRAY['a '::char(4)]) @> 'a'::char, T_build(ARRAY[0::float8]) @> '-0'::float8$$,
	$$T_build(ARRAY[interval '1 day']) @> interval '24 hours', T_build(ARRAY[date '2024-03-01']) @> '20240301'$$,
	$$f @> ROW(1.0, NULL), f @> ROW(1, '') FROM (SELECT T_agg(ROW(1, NULL::text), 1e-9)::text::T) s (f)$$,
	$$T_build(ARRAY[5]) @> 5::float8$$,
	$$T_build(ARRAY[5]) @> 'five'$$,
	$$T_agg('{}'::jsonb)$$,
	$$T_build(ARRAY[1], 0)$$,
	$$T_build(ARRAY[1], 0.6)$$,
	$$T_build(ARRAY[1], 'NaN')$$,
	$$T_agg(1, NULL)$$,
	$$T_agg(k, 0.1 / k) FROM generate_series(1, 2) k$$,
	$$array_agg(c) FROM (SELECT T_cardinality(T_agg(k / 2) OVER (ORDER BY k ROWS 2 PRECEDING)) FROM generate_series(1, 4) k) s (c)$$);

-- It has no capacity, and cannot change.
SELECT * FROM outcomes(
	'binary_fuse_agg(1, 0.01, 1000)', 'binary_fuse_build(ARRAY[1], 0.01, 1000)', 'binary_fuse_empty()',
	'binary_fuse_add(binary_fuse_build(ARRAY[1]), 2)', 'binary_fuse_agg(1) | binary_fuse_agg(2)');

-- Text and bytea, and every truncation and changed byte.
CREATE TABLE sample AS SELECT f, f::bytea AS outside FROM binary_fuse_build(ints(1, 20)) f;
SELECT f::text::binary_fuse = f AS as_text, outside::binary_fuse = f AS as_bytea, f::text = outside::text AS in_hex,
       length(outside) = (binary_fuse_info(f)).bytes AS as_stated
FROM sample;
SELECT damage, outcome(format('%L::binary_fuse', bytes)), count(*)
FROM sample, generate_series(0, length(outside) - 1) at,
     LATERAL (VALUES ('truncated', substr(outside, 1, at)),
                     (CASE at WHEN 1 THEN 'version raised' ELSE 'byte changed' END,
                      set_byte(outside, at, get_byte(outside, at) # 2))) v (damage, bytes)
GROUP BY 1, 2 ORDER BY 1, 2;
SELECT outside::bloom FROM sample;
SELECT bloom_empty()::bytea::binary_fuse;

CREATE TABLE copied (f binary_fuse);
SELECT current_setting('data_directory') || '/binary_fuse.copy' AS file \gset
COPY (SELECT f FROM sample) TO :'file' (FORMAT binary);
COPY copied FROM :'file' (FORMAT binary);
COPY (SELECT WHERE false) TO PROGRAM 'rm binary_fuse.copy';
SELECT count(*) FROM copied JOIN sample USING (f);

-- Values compare by size and then by bytes, in valid operator classes.
CREATE TABLE filters AS
SELECT binary_fuse_build(ints(low, low + size)) AS f FROM generate_series(1, 5) low, unnest('{0, 30, 30, 9000}'::int[]) size;
SELECT count(*) FILTER (WHERE a.f = b.f) AS equal_pairs,
       bool_and((a.f < b.f) = ((length(a.f::bytea), a.f::bytea) < (length(b.f::bytea), b.f::bytea))) AS ordered,
       bool_and((binary_fuse_hash(a.f) = binary_fuse_hash(b.f)) = (a.f = b.f)) AS hashed
FROM filters a, filters b;
SELECT amname, amvalidate(c.oid) FROM pg_opclass c JOIN pg_am a ON a.oid = opcmethod
WHERE opcintype = 'binary_fuse'::regtype AND opcdefault ORDER BY 1;
