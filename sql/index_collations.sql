-- Equalities that ignore some bytes: citext and nondeterministic collations. See the _1.out file too.
\i test/sql/index_helpers.sql
SELECT NOT EXISTS (SELECT FROM pg_collation WHERE collname = 'und-x-icu')
       OR NOT EXISTS (SELECT FROM pg_available_extensions WHERE name = 'citext') AS cannot_run \gset
\if :cannot_run
\echo skipped: the server lacks ICU or citext
\quit
\endif

SET client_min_messages = warning;
CREATE EXTENSION citext SCHEMA filter_test;
CREATE COLLATION any_case (provider = icu, locale = '@colStrength=secondary', deterministic = false);
CREATE COLLATION german (provider = icu, locale = 'de');
CREATE TABLE words (folded citext, all_folded citext[], loose text COLLATE any_case,
                    all_loose text[] COLLATE any_case, padded char(5) COLLATE any_case,
                    short name COLLATE any_case, strict text COLLATE german);
CREATE PROCEDURE add_words() LANGUAGE sql AS $$
	INSERT INTO words SELECT w, ARRAY[w], w, ARRAY[w], w, w, w
	FROM unnest(ARRAY['a', 'A', 'b', U&'\00E9', U&'e\0301', NULL]) w
$$;
CALL add_words();

-- Without its class, citext would be taken for text. Later servers spell the type with its schema.
CREATE FUNCTION refusal(columns text, OUT code text, OUT hint text) LANGUAGE plpgsql AS $$
BEGIN
	EXECUTE format('CREATE INDEX ON words USING bloomtype (%s)', columns);
EXCEPTION WHEN OTHERS THEN
	GET STACKED DIAGNOSTICS code = RETURNED_SQLSTATE, hint = PG_EXCEPTION_HINT;
END $$;
\pset format unaligned
SELECT * FROM refusal('folded');
CREATE EXTENSION bloomtype_citext SCHEMA public;
SELECT code FROM refusal('folded text_ops');
\pset format aligned
SELECT amvalidate(c.oid) FROM pg_opclass c JOIN pg_am a ON a.oid = opcmethod
WHERE amname = 'bloomtype' AND opcname = 'citext_ops';

CREATE INDEX words_index ON words USING bloomtype (folded, all_folded, loose, all_loose, padded, short, strict);
CALL add_words();
SELECT checked('words_index');
SELECT * FROM agreed('words',
	$$folded = 'A'$$, $$folded IN ('a', 'B')$$, $$all_folded @> '{B}'$$, $$all_folded = '{a}'$$,
	$$loose = 'A'$$, $$loose = U&'\00C9'$$, $$loose = 'B'::name COLLATE any_case$$, $$loose = ANY ('{B, c}')$$,
	$$all_loose && '{B, c}'$$, $$padded = 'A  '$$, $$short = 'A' COLLATE any_case$$,
	$$short = 'B'::text$$, $$strict = 'a'$$);

-- A query with another collation than the index's goes without it.
SET enable_seqscan = off;
SELECT count(*) FROM words WHERE strict COLLATE any_case = 'a';
RESET enable_seqscan;

DROP INDEX words_index;
CREATE INDEX ON words USING bloomtype (folded, loose, all_loose) WITH (each_column = off);
SELECT agreed($$words WHERE folded = 'A' AND loose = 'a' AND all_loose = '{A}'$$);

-- A long list finds the strings that are equal to its own, though the server may hash them apart.
CREATE TABLE codes AS
SELECT code::name COLLATE any_case AS short, code::char(8) COLLATE any_case AS padded, code COLLATE any_case AS loose
FROM generate_series(1, 200) n, concat('K', n) code;
CREATE INDEX ON codes USING bloomtype (short, padded, loose);
SELECT * FROM agreed('codes',
	$$short = ANY (ARRAY(SELECT ('k' || generate_series(1, 100))::name COLLATE any_case))$$,
	$$padded = ANY (ARRAY(SELECT ('k' || generate_series(1, 100))::bpchar))$$,
	$$loose = ANY (ARRAY(SELECT 'k' || generate_series(1, 100)))$$);
DROP TABLE codes;

CREATE TABLE users (email citext, EXCLUDE USING bloomtype (email WITH =));
INSERT INTO users VALUES ('ann@example.com'), ('Ann@Example.com') ON CONFLICT DO NOTHING RETURNING *;
DROP TABLE words, users;
DROP EXTENSION bloomtype_citext;
