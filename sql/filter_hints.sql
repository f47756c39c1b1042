-- A refusal's hint, followed to the letter, finds every key that "=" finds.
\i test/sql/filter_helpers.sql
\i test/sql/hint_helpers.sql

-- Keys that are equal across types, and that a careless cast parts. In New York 02:30 was skipped on
-- 2024-03-10, and in Samoa all of 2011-12-30.
CREATE TABLE spellings (type text, literals text[]);
INSERT INTO spellings VALUES
	('integer', '{0, 5, -1, 16777216, 16777217, 1234567}'),
	('bigint', '{5, 9007199254740992, 9007199254740993}'),
	('numeric', '{5.0, 0.5, 0.1, 0.10000000000000000001, 1234567, 9007199254740993, NaN}'),
	('real', '{-0, 5, 0.5, 0.1, 1234567, 16777216, 9007199254740992, NaN}'),
	('float8', '{-0, 5, 0.5, 0.1, 16777217, 9007199254740992, NaN}'),
	('oid', '{5, 4294967295}'),
	('text', '{ab, "cd "}'),
	('varchar', '{"ab ", cd}'),
	('name', '{ab, "cd "}'),
	('char(5)', '{ab, cd}'),
	('date', '{2024-03-10, 2011-12-30, infinity}'),
	('timestamp', '{2024-03-10, 2024-03-10 02:30, 2011-12-30, infinity}'),
	('timestamptz', '{2024-03-10 00:00-05, 2024-03-10 03:30-04, 2011-12-31 00:00+14, infinity}'),
	('time', '{01:00, 24:00}'),
	('interval', '{1 hour, 1 day}');
DO $$
DECLARE
	s spellings;
BEGIN
	FOR s IN TABLE spellings LOOP
		EXECUTE format('CREATE TABLE %I AS SELECT k::%s AS x FROM unnest($1) k', s.type || ' keys', s.type)
		USING s.literals;
	END LOOP;
END $$;

-- Does a filter of "added", an expression of a.x, have "probed", one of b.x, wherever a.x = b.x?
CREATE FUNCTION finds(a text, b text, added text, probed text) RETURNS text
	RETURN outcome(format('bool_and(bloom_build(ARRAY[%s], 1e-9) @> %s) FROM %I a, %I b WHERE a.x = b.x',
	                      added, probed, a || ' keys', b || ' keys'));

-- Every pair of types that "=" takes and a filter refuses. The last column shows what the hint avoids.
CREATE VIEW followed AS
SELECT a.type AS filter, b.type AS key, built_as, probed_as,
       finds(a.type, b.type, concat('a.x', '::' || built_as), concat('b.x', '::' || probed_as)) AS hint_finds,
       finds(a.type, b.type, 'a.x', 'b.x::' || a.type) AS cast_finds
FROM spellings a, spellings b,
     hint_of(format('bloom_build(ARRAY[a.x]) @> b.x FROM %I a, %I b', a.type || ' keys', b.type || ' keys')) hint,
     substring(hint, '^Build the filter from keys cast to ([a-z ]+)') built_as,
     coalesce(substring(hint, '^Cast the key to ([a-z ]+)'), CASE WHEN hint ~ 'likewise' THEN built_as END) probed_as
WHERE hint IS NOT NULL
  AND outcome(format('count(*) > 0 FROM %I a, %I b WHERE a.x = b.x', a.type || ' keys', b.type || ' keys')) = 't';

SET TimeZone = 'America/New_York';
TABLE followed ORDER BY 1, 2;
SET TimeZone = 'Pacific/Apia';
SELECT * FROM followed WHERE 'timestamptz' IN (filter, key) ORDER BY 1, 2;
SET TimeZone = 'UTC';

-- An import of 32-bit keys cannot be built again. They are exact as floats, so there a cast is safe.
CREATE TABLE imported AS
SELECT bloom_add_all(bloom_from_parquet(bloom_to_parquet(bloom_empty(1e-6, 10, NULL, 'parquet')), 'int32'),
                     ARRAY[1234567, 4294967040]) AS f;
SELECT hint_of('f @> 1234567::real FROM imported'), f @> 1234567::real::bigint AS signed,
       f @> 4294967040::real::bigint AS unsigned FROM imported;

-- A row's hint is that of the field that differs. Other mismatches have no cast to offer.
SELECT hint_of(query) FROM unnest(ARRAY[
	$$bloom_build(ARRAY[ROW(1, 2)]) @> ROW('1'::text, 2::real)$$,
	$$bloom_build(ARRAY[ROW(1, 2)]) @> ROW(1)$$,
	$$bloom_build(ARRAY[ROW(1, 2)]) @> 1$$,
	$$bloom_build(ARRAY[1]) @> ROW(1)$$,
	$$bloom_build(ARRAY[1]) @> true$$,
	$$bloom_build(ARRAY['\x61'::bytea]) @> '\x61'$$,
	$$bloom_build(ARRAY['5.0']) @> 5$$]) query;
SELECT bloom_build(ARRAY['\x61'::bytea]) @> '\x61'::bytea AS bytes,
       bloom_add(bloom_empty(key_type => 'numeric'), '5.0') @> 5 AS with_key_type;

-- Types that have no family: two equal values, spelled apart where the type allows it.
CREATE TYPE mood AS ENUM ('calm');
CREATE DOMAIN period AS tstzrange;
CREATE TABLE refused (type, a, b) AS VALUES
	('mood', 'calm', 'calm'), ('numrange', '[1, 2)', '[1.0, 2.0)'), ('int4range', '[1, 2]', '(0, 3)'),
	('daterange', 'empty', '[2024-01-01, 2024-01-01)'), ('period', '[2024-01-01 00:00+00,)', '[2024-01-01 01:00+01,]'),
	('nummultirange', '{[1, 2)}', '{[1.0, 1.5), [1.5, 2)}'), ('timetz', '12:00+01', '12:00:00+01:00'),
	('money', '1', '1.00'), ('"char"', 'a', 'a'), ('bit(4)', '1010', 'xa'), ('varbit', '1010', 'xa'),
	('macaddr8', '08:00:2b:01:02:03', '08002bfffe010203'), ('pg_lsn', '0/a', '00/0A');
SELECT type, f.* FROM refused, follow_rewrite(format('%L::%s', a, type), format('%L::%s', b, type)) f;

-- Each rewrite gives this key on every version and platform, and so after any restore.
SELECT type, outcome(format('%s FROM (SELECT %L::%s) a (x)', rewrite, a, type)) AS key
FROM refused, follow_rewrite(format('%L::%s', a, type), format('%L::%s', b, type));

-- These have no such rewrite. A hash of an enum or of a regclass is that of an OID, which a restore changes.
CREATE DOMAIN document AS jsonb;
CREATE TYPE moods AS RANGE (subtype = mood);
SELECT key, hint_of(format('bloom_agg(%s)', key))
FROM unnest(ARRAY[$$'1'::jsonb$$, $$'1'::document$$, $$'pg_class'::regclass$$, $$'int'::regtype$$,
                  $$'[calm,calm]'::moods$$, $$'(0,1)'::tid$$, $$box '(0,0),(1,1)'$$, $$'1'::json$$]) key;
SELECT hint_of($$bloom_agg('calm'::mood)$$);
SELECT bloom_agg(ROW(x->>'name', (x->>'number')::numeric)) @> ROW('a'::text, 1) AS fields_find
FROM (VALUES ('{"number": 1.0, "name": "a"}'::jsonb)) v (x);

-- No hint for any built-in type recommends a hash.
SELECT count(hint) > 50 AS many, count(*) FILTER (WHERE hint ~* 'hash') AS hashes
FROM pg_type, hint_of(format('bloom_agg(NULL::%s)', oid::regtype)) hint
WHERE typnamespace = 'pg_catalog'::regnamespace AND typtype IN ('b', 'r', 'm');
