-- Operator classes with a support function, amvalidate, and the progress of a build.
\i test/sql/index_helpers.sql
\i test/sql/pages_read.sql

-- A class for a type that has none.
CREATE OPERATOR CLASS tid_ops DEFAULT FOR TYPE tid USING bloomtype AS
	OPERATOR 1 =, FUNCTION 1 hashtidextended(tid, bigint);

-- A class with an equality of its own, across two types. Its hash has only its lowest bits.
CREATE FUNCTION same_digit(integer, integer) RETURNS boolean IMMUTABLE STRICT LANGUAGE plpgsql
	AS 'BEGIN RETURN $1 % 10 = $2 % 10; END';
CREATE FUNCTION same_digit(integer, text) RETURNS boolean IMMUTABLE STRICT LANGUAGE plpgsql
	AS 'BEGIN RETURN $1 % 10 = right($2, 1)::integer; END';
CREATE FUNCTION digit(integer, bigint) RETURNS bigint IMMUTABLE STRICT RETURN $1 % 10;
CREATE FUNCTION digit(text, bigint) RETURNS bigint IMMUTABLE STRICT RETURN right($1, 1)::bigint;
CREATE OPERATOR ~= (LEFTARG = integer, RIGHTARG = integer, FUNCTION = same_digit);
CREATE OPERATOR ~= (LEFTARG = integer, RIGHTARG = text, FUNCTION = same_digit);
CREATE OPERATOR CLASS digit_ops FOR TYPE integer USING bloomtype AS
	OPERATOR 1 ~=, FUNCTION 1 digit(integer, bigint);
ALTER OPERATOR FAMILY digit_ops USING bloomtype ADD OPERATOR 1 ~= (integer, text);

CREATE TEMP TABLE t AS SELECT i, format('(%s,1)', i)::tid AS place FROM generate_series(1, 500) i;
CREATE INDEX t_index ON t USING bloomtype (i digit_ops, place);
INSERT INTO t SELECT i, format('(%s,1)', i)::tid FROM generate_series(501, 1000) i;

-- The second type has no function yet, and must not get the built-in hash of text.
CREATE FUNCTION valid(class name) RETURNS boolean RETURN (
	SELECT amvalidate(c.oid) FROM pg_opclass c JOIN pg_am a ON a.oid = opcmethod
	WHERE amname = 'bloomtype' AND opcname = class);
SELECT valid('tid_ops'), valid('digit_ops');
SELECT outcome($$agreed('t WHERE i ~= ''x7''::text')$$);
ALTER OPERATOR FAMILY digit_ops USING bloomtype ADD FUNCTION 1 (text, text) digit(text, bigint);
SELECT valid('digit_ops'), checked('t_index');
SELECT * FROM agreed('t',
	$$place = '(7,1)'$$, $$place IN ('(7,1)', '(707,1)', '(7,2)')$$, 'i ~= 17', $$i ~= 'x7'::text$$,
	$$i ~= ANY ('{x7, 18}'::text[])$$, $$i ~= 'x7'::text AND place = '(707,1)'$$);
SELECT pages_read($$t WHERE i ~= 7 AND place = '(708,1)'$$) < 5 AS few_pages;

-- A function that could crash the server, or lose an index's rows, is refused at once.
CREATE FUNCTION restless(integer, bigint) RETURNS bigint RETURN random() * 100;
CREATE OPERATOR CLASS wrong FOR TYPE integer USING bloomtype AS OPERATOR 1 =, FUNCTION 1 hashint4(integer);
CREATE OPERATOR CLASS wrong FOR TYPE integer USING bloomtype AS OPERATOR 1 =, FUNCTION 1 hashtextextended(text, bigint);
CREATE OPERATOR CLASS wrong FOR TYPE integer USING bloomtype AS OPERATOR 1 =, FUNCTION 1 restless(integer, bigint);
ALTER OPERATOR FAMILY integer_ops USING bloomtype ADD FUNCTION 1 (integer, integer) hashint4extended(integer, bigint);

-- The faults that amvalidate finds.
CREATE OPERATOR CLASS no_hash FOR TYPE point USING bloomtype AS OPERATOR 1 ~=;
CREATE OPERATOR CLASS not_equality FOR TYPE integer USING bloomtype AS OPERATOR 1 <;
CREATE OPERATOR CLASS no_equality FOR TYPE integer USING bloomtype AS
	OPERATOR 2 =, FUNCTION 1 hashint4extended(integer, bigint);
CREATE OPERATOR CLASS no_overlap FOR TYPE jsonb USING bloomtype AS OPERATOR 1 =, OPERATOR 2 <@;
SELECT class, valid(class) FROM unnest('{no_hash, not_equality, no_equality, no_overlap}'::name[]) class;
ALTER FUNCTION digit(text, bigint) VOLATILE;
SELECT valid('digit_ops');

-- An index's expression can watch its own build.
CREATE FUNCTION watch(i integer) RETURNS integer IMMUTABLE LANGUAGE plpgsql AS $$
BEGIN
	IF i = 1000 THEN
		RAISE NOTICE '%', (SELECT (phase, blocks_total > 0, blocks_done > 0) FROM pg_stat_progress_create_index
		                   WHERE pid = pg_backend_pid());
	END IF;
	RETURN i;
END $$;
CREATE INDEX ON t USING bloomtype (watch(i));
SELECT phase, pg_indexam_progress_phasename(oid, phase) FROM pg_am, generate_series(1, 5) phase WHERE amname = 'bloomtype';

-- Before PostgreSQL 18 a unique index is refused. The hint gives a command that works.
CREATE TABLE "Odd table" (a integer, "B" text);
DO $$
DECLARE
	hint text;
BEGIN
	CREATE UNIQUE INDEX ON "Odd table" USING bloomtype (a, "B");
	ASSERT current_setting('server_version_num')::integer >= 180000;
EXCEPTION WHEN feature_not_supported THEN
	GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
	ASSERT replace(hint, 'filter_test.', '') = 'Use ALTER TABLE "Odd table" ADD EXCLUDE USING bloomtype (a WITH =, "B" WITH =).', hint;
	EXECUTE substring(hint FROM 'Use (.*)\.');
END $$;
INSERT INTO "Odd table" VALUES (1, 'x'), (1, 'x') ON CONFLICT DO NOTHING RETURNING *;
SELECT pg_indexam_has_property(oid, 'can_unique') = (current_setting('server_version_num')::integer >= 180000) AS truthful
FROM pg_am WHERE amname = 'bloomtype';
