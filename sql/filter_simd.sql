-- bloomtype.enable_simd changes no byte and no answer.
\set lacks_vectors `test -r /proc/cpuinfo && ! grep -qwE 'avx2|asimd' /proc/cpuinfo && echo true || echo false`
\if :lacks_vectors
\echo skipped: this CPU has neither AVX2 nor NEON
\quit
\endif
\i test/sql/filter_helpers.sql

CREATE FUNCTION digests() RETURNS TABLE (type text, rate float8, size int, digest text) LANGUAGE sql AS $$
	SELECT type, rate, size, outcome(for_type(type, format($query$
		md5(ROW(f, T_add_all(f, ints(-50, 0)), (SELECT T_agg(k, %1$s, 9000) FROM unnest(keys) k), T_info(f),
		        T_contains_each(f, ints(-3000, 3000)), ARRAY(SELECT f @> generate_series(-3000, 3000)), %3$s)::text)
		FROM ints(1, %2$s) keys, T_build(keys, %1$s) f
	$query$, rate, size, own_verbs)))
	FROM (VALUES ('bloom', 'f & T_build(ints(2, cardinality(keys) + 1), (T_info(f)).target_fpr), f | T_add(f, 0)'),
	             ('cuckoo', 'T_remove_all(f, keys[:9])'),
	             ('counting_bloom', 'T_remove_all(f, keys[:9]), f | f, f::bloom')) v (type, own_verbs),
	     unnest('{0.2, 0.01, 1e-6}'::float8[]) rate, unnest('{1, 7, 513, 9000}'::int[]) size
$$;

SET client_min_messages = error;
SET bloomtype.enable_simd = on;
CREATE TABLE vector AS SELECT * FROM digests();
SET bloomtype.enable_simd = off;
CREATE TABLE scalar AS SELECT * FROM digests();
SELECT type, count(DISTINCT vector.digest) AS cases, bool_and(vector.digest = scalar.digest) AS same
FROM vector JOIN scalar USING (type, rate, size) GROUP BY type ORDER BY type;
