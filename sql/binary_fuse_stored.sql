-- A stored binary_fuse: how much of it a query reads, and what damage to it gives.
\i test/sql/filter_helpers.sql

CREATE TABLE large AS SELECT binary_fuse_agg(n, 1e-9) AS f FROM generate_series(1, 300000) n;

-- A query's answer, and how many times it fetched a page of the value, for each page that it has.
CREATE FUNCTION measured(query text, OUT answer text, OUT share float8) LANGUAGE plpgsql AS $$
DECLARE
	chunks oid := reltoastrelid FROM pg_class WHERE oid = 'large'::regclass;
	before int8 := pg_stat_get_xact_blocks_fetched(chunks);
BEGIN
	answer := outcome(query || ' FROM large');
	share := (pg_stat_get_xact_blocks_fetched(chunks) - before) * current_setting('block_size')::float8 / pg_relation_size(chunks);
END $$;
SELECT answer, share > 0.9 AS whole FROM measured('length(f::bytea) > 1000000');
SELECT answer, share < 0.04 AS slices FROM measured('f @> 2999');
SELECT answer, share < 0.04 AS slices FROM measured('f @> -1');
SELECT answer, share < 0.08 AS slices FROM measured('binary_fuse_contains_each(f, ARRAY[1, -1])');
SELECT answer, share < 0.03 AS metadata FROM measured('binary_fuse_cardinality(f), (binary_fuse_info(f)).fingerprint_bits');
SELECT answer, share BETWEEN 0.9 AND 2 AS once FROM measured('(SELECT count(*) FROM generate_series(1, 3000) k WHERE f @> k)');

-- Slices answer as the whole value does, for slots that span two chunks too. Each probe has a
-- transaction to itself, so that none switches to the whole value.
CREATE TABLE loose AS SELECT binary_fuse_build(ints(1, 50000), 0.2) AS f;
DO $$
DECLARE
	keys int[] := ints(48000, 52000);
	sliced boolean[];
BEGIN
	FOR i IN 1..cardinality(keys) LOOP
		sliced[i] := (SELECT f @> keys[i] FROM loose);
		COMMIT;
	END LOOP;
	RAISE NOTICE 'keys found: %, as in memory: %', all_true(sliced[:2001]),
		sliced = (SELECT binary_fuse_contains_each(f::bytea::binary_fuse, keys) FROM loose);
END $$;

-- The damage comes through a function that checks nothing. Values lie in line and out of line.
BEGIN;
CREATE FUNCTION unchecked(bytea) RETURNS binary_fuse LANGUAGE internal IMMUTABLE STRICT AS 'byteasend';
CREATE TABLE damaged AS
SELECT row_number() OVER () AS id, damage, unchecked(bytes) AS f
FROM unnest('{10, 20000}'::int[]) size, CAST(binary_fuse_build(ints(1, size)) AS bytea) outside,
     substr(outside, 1, length(outside) - 8) sound,
     LATERAL (VALUES ('none', sound), ('only a header', substr(sound, 1, 8)), ('inside its metadata', substr(sound, 1, 30)),
                     ('cut short', substr(sound, 1, length(sound) - 1)), ('too long', sound || '\x00'::bytea),
                     ('no segments', set_byte(sound, 8, 0)), ('more segments', set_byte(sound, 11, 255)),
                     ('longer segments', set_byte(sound, 13, 255)), ('no width', set_byte(sound, 28, 0))) v (damage, bytes);
SELECT damage, string_agg(DISTINCT CASE WHEN result ~ 'error' THEN result ELSE 'works' END, ', ') AS outcomes
FROM damaged, unnest(ARRAY['f @> 1', 'binary_fuse_contains_each(f, ARRAY[1])', 'binary_fuse_info(f)']) verb,
     outcome(verb || ' FROM damaged WHERE id = ' || id) result
GROUP BY damage ORDER BY damage;
ROLLBACK;
