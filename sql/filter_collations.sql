-- Text whose equality ignores some bytes is refused. Needs ICU and citext; see the _1.out file.
\i test/sql/filter_helpers.sql
SELECT NOT EXISTS (SELECT FROM pg_collation WHERE collname = 'und-x-icu')
       OR NOT EXISTS (SELECT FROM pg_available_extensions WHERE name = 'citext') AS cannot_run \gset
\if :cannot_run
\echo skipped: the server lacks ICU or citext
\quit
\endif

CREATE EXTENSION citext SCHEMA filter_test;
SELECT * FROM per_type(
	$$T_agg('a'::citext)$$,
	$$T_build(ARRAY['a']) @> 'A'::citext$$,
	$$T_build(ARRAY[ROW('a'::citext)])$$,
	$$T_agg(lower('a'::citext::text)) @> lower('A'::citext::text)$$);
SELECT bloom_agg('a'::citext);

SET client_min_messages = warning;
CREATE COLLATION any_case (provider = icu, locale = '@colStrength=secondary', deterministic = false);
CREATE COLLATION german (provider = icu, locale = 'de');
CREATE DOMAIN login AS text COLLATE any_case;
CREATE TABLE words (loose text COLLATE any_case, padded char(3) COLLATE any_case, login login,
                    strict text COLLATE german, layout text COLLATE "C");
INSERT INTO words VALUES ('a', 'a', 'a', 'a', 'classic');
CREATE FUNCTION may_have(f bloom, key text) RETURNS boolean LANGUAGE plpgsql AS $$ BEGIN RETURN f @> key; END $$;

SELECT * FROM per_type(
	$$T_agg(loose) FROM words$$,
	$$T_agg(loose) OVER () FROM words$$,
	$$T_agg(padded) FROM words$$,
	$$T_agg(login) FROM words$$,
	$$T_build(ARRAY[loose]) FROM words$$,
	$$T_add(T_empty(), loose) FROM words$$,
	$$T_build(ARRAY['A']) @> loose FROM words$$,
	$$T_build(ARRAY['A']) @> ANY (ARRAY[loose]) FROM words$$,
	$$T_build(ARRAY['A']) @> ('a' COLLATE any_case)$$,
	$$T_build(ARRAY[ROW('A'::text)]) @> ROW(loose) FROM words$$,
	$$T_agg(words) FROM words$$,
	$$T_empty(key_type => 'login')$$,
	$$T_agg(lower(loose::text) COLLATE "C") @> 'a' FROM words$$,
	$$T_agg(strict) = T_build(ARRAY['a' COLLATE "C"]) FROM words$$);

-- The collation of the layout does not hide that of the key.
SELECT * FROM outcomes(
	$$bloom_build(ARRAY[loose], 0.01, NULL, layout) FROM words$$,
	$$bloom_agg(loose, 0.01, NULL, layout) FROM words$$,
	$$bloom_agg(loose, 0.01, NULL, 'classic' COLLATE "C") FROM words$$,
	$$bloom_agg(loose, 0.01, NULL, layout) OVER () FROM words$$,
	$$bloom_agg(strict, 0.01, NULL, layout) @> 'a' FROM words$$,
	$$bloom_agg(strict, 0.01, NULL, layout) OVER () @> 'a', max(loose) OVER (), rank() OVER () FROM words$$,
	$$bloom_build(ARRAY['a'], layout => layout::text COLLATE any_case) @> 'a' FROM words$$,
	$$bloom_shard(loose, 2, 'text') FROM words$$,
	$$may_have(bloom_build(ARRAY['A']), loose) FROM words$$);
SELECT bloom_agg(loose) FROM words;

-- The rewrite for citext follows no locale, and finds equal keys in ASCII.
\i test/sql/hint_helpers.sql
SELECT f.* FROM (VALUES
	($$'Ab'::citext$$, $$'aB'::citext$$),
	($$'Ab'::citext COLLATE "C"$$, $$'aB'::citext$$),
	($$'I'::citext COLLATE "tr-x-icu"$$, $$'i'::citext COLLATE "tr-x-icu"$$)) v (a, b), follow_rewrite(a, b) f;
DROP EXTENSION citext;
