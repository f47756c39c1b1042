-- A damaged stored value raises XX001. The damage comes through a function that checks nothing.
\i test/sql/filter_helpers.sql

BEGIN;
CALL run_per_type($$
	CREATE FUNCTION T_unchecked(bytea) RETURNS T LANGUAGE internal IMMUTABLE STRICT AS 'byteasend';
	CREATE TABLE T_damaged AS
	SELECT damage, T_unchecked(bytes) AS f
	FROM unnest('{10, 20000}'::int[]) capacity, CAST(T_build(ARRAY[1], 0.01, capacity) AS bytea) outside,
	     substr(outside, 1, length(outside) - 8) sound,
	     LATERAL (VALUES ('none', sound), ('no bytes', ''), ('only a header', substr(sound, 1, 8)),
	                     ('cut short', substr(sound, 1, length(sound) - 1)), ('too long', sound || '\x00'::bytea),
	                     ('another type', set_byte(sound, 0, 4)), ('newer version', set_byte(sound, 1, 2)),
	                     ('no layers', set_byte(sound, 8, 0)), ('too many layers', set_byte(sound, 11, 127)),
	                     ('layer count', set_byte(sound, 8, 2)),
	                     ('directory', overlay(sound PLACING '\xffffffffffffffffffffffffffffffffffffffffffffffff' FROM 17)))
	             v (damage, bytes);
	ALTER TABLE T_damaged ADD id serial, ADD packed T, ALTER packed SET STORAGE extended;
	UPDATE T_damaged SET packed = T_unchecked(substr(f::bytea, 1, length(f::bytea) - 8))$$);

-- In line, out of line and compressed, through every verb that opens a value.
SELECT damage, string_agg(DISTINCT CASE WHEN result ~ 'error' THEN result ELSE 'works' END, ', ') AS outcomes
FROM (SELECT id, damage FROM bloom_damaged) d, unnest('{f, packed}'::text[]) stored,
     (SELECT type, verb FROM filter_types, unnest(ARRAY[
		'%s @> 1', 'T_contains_each(%s, ARRAY[1])', 'T_add(%s, 2)', 'T_add_all(%s, ARRAY[2])', 'T_info(%s)', 'T_fpr(%s)']) verb
      UNION ALL VALUES
		('bloom', '%s | T_empty()'), ('bloom', 'T_empty() & %s'), ('bloom', 'T_union_agg(%s)'),
		('bloom', 'T_add_each(%s, ARRAY[1])'), ('cuckoo', 'T_remove(%s, 1)'), ('cuckoo', 'T_count(%s, 1)'),
		('counting_bloom', 'T_remove(%s, 1)'), ('counting_bloom', '%s::bloom'), ('counting_bloom', 'T_union_agg(%s)')) verbs,
     outcome(for_type(type, format(verb, stored) || ' FROM T_damaged WHERE id = ' || id)) result
GROUP BY damage ORDER BY damage;

-- A sound value before it, at the same call site, does not vouch for it.
SELECT * FROM per_type(
	$$bool_and(f @> 1) FROM (SELECT f FROM T_damaged WHERE damage IN ('none', 'directory') ORDER BY id LIMIT 2) d$$);

-- Output shows what is there, so that a dump goes on, and input refuses it.
SELECT * FROM per_type(
	$$count(f::text) FROM T_damaged$$,
	$$count(f::text::T) FROM T_damaged WHERE damage = 'directory'$$);
SELECT f @> 1 FROM bloom_damaged WHERE damage = 'cut short';
ROLLBACK;
