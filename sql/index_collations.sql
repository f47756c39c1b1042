-- The index never serves an equality that ignores some bytes. Needs ICU and citext; see the _1.out file.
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
                    all_loose text[] COLLATE any_case, strict text COLLATE german);
INSERT INTO words SELECT w, ARRAY[w], w, ARRAY[w], w FROM unnest('{a, A, b}'::text[]) w;

-- Later servers spell the type with its schema.
CREATE FUNCTION refusal(columns text, OUT code text, OUT hint text) LANGUAGE plpgsql AS $$
BEGIN
	EXECUTE format('CREATE INDEX ON words USING bloomtype (%s)', columns);
EXCEPTION WHEN OTHERS THEN
	GET STACKED DIAGNOSTICS code = RETURNED_SQLSTATE, hint = PG_EXCEPTION_HINT;
END $$;
\pset format unaligned
SELECT columns, (refusal(columns)).*
FROM unnest(ARRAY['folded', 'folded text_ops', 'all_folded', 'loose', 'strict, all_loose']) columns;
\pset format aligned

-- The hints' expressions work. A query with another collation than the index's goes without it.
CREATE INDEX words_index ON words USING bloomtype (lower(folded::text), (lower(loose) COLLATE "C"), strict);
SELECT * FROM agreed('words', $$lower(folded::text) = 'a'$$, $$lower(loose) COLLATE "C" = 'a'$$, $$strict = 'a'$$);
SET enable_seqscan = off;
SELECT count(*) FROM words WHERE strict COLLATE any_case = 'a';
