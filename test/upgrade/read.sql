-- For each value of store.sql: its bytes, the keys that it finds, whether a new build is the same,
-- and whether the indexes find it.

SET enable_seqscan = off;
SET jit = off;

SELECT format($$
	SELECT %1$L, held, md5(x::bytea),
	       (SELECT count(*) FROM generate_series(1::bigint, held) n WHERE x @> n * n),
	       x = (SELECT %1$s_agg(n * n) FROM generate_series(1::bigint, held) n),
	       (SELECT count(*) FROM of_%1$s WHERE x = v.x),
	       (SELECT count(*) FROM of_%1$s WHERE x <= v.x AND held <= 100)
	FROM of_%1$s v ORDER BY held
$$, type)
FROM unnest(ARRAY['bloom', 'cuckoo', 'counting_bloom', 'binary_fuse', 'bitset']) type
WHERE to_regclass('of_' || type) IS NOT NULL
\gexec

SELECT to_regclass('frozen') IS NOT NULL AS has_index, to_regclass('files') IS NOT NULL AS has_sliced_index \gset

\if :has_sliced_index
SELECT array_agg(n ORDER BY n), bloomtype_index_check('files_by_key') FROM files WHERE f @> -7;
\endif

\if :has_index
-- The bloomtype indexes find their rows, take new ones, and still refuse a repeated key.
SET enable_hashjoin = off;
SET enable_mergejoin = off;
BEGIN;
CALL add_frozen_rows(566, 700);
INSERT INTO moods VALUES ('sad'), ('fine') ON CONFLICT DO NOTHING RETURNING m;
SELECT count(*) FROM generate_series(1, 800) i JOIN frozen ON u = md5(i::text)::uuid;
SELECT 'checked', bloomtype_index_check('frozen_index'), bloomtype_index_check('one_mood');
ROLLBACK;
\endif
