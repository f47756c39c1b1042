-- The index where PostgreSQL takes an unusual way: no build, or locks that go early.
\i test/sql/index_helpers.sql

-- Like citext, this type has the bytes of text and an equality of its own.
SET client_min_messages = warning;
CREATE TYPE label;
CREATE FUNCTION label_in(cstring) RETURNS label IMMUTABLE STRICT LANGUAGE internal AS 'textin';
CREATE FUNCTION label_out(label) RETURNS cstring IMMUTABLE STRICT LANGUAGE internal AS 'textout';
CREATE TYPE label (INPUT = label_in, OUTPUT = label_out, LIKE = text, CATEGORY = 'S', COLLATABLE = true);
RESET client_min_messages;
CREATE CAST (label AS text) WITHOUT FUNCTION AS IMPLICIT;
CREATE CAST (text AS label) WITHOUT FUNCTION AS ASSIGNMENT;
CREATE FUNCTION label_eq(a label, b label) RETURNS boolean RETURN lower(a) = lower(b);
CREATE FUNCTION label_cmp(a label, b label) RETURNS integer RETURN bttextcmp(lower(a), lower(b));
CREATE OPERATOR = (LEFTARG = label, RIGHTARG = label, FUNCTION = label_eq);
CREATE OPERATOR CLASS label_ops DEFAULT FOR TYPE label USING btree AS
	OPERATOR 3 =, FUNCTION 1 label_cmp(label, label);

-- A key type is refused even where nothing is built: the old file is kept, or there is no partition.
CREATE TABLE names (name text, short varchar(10));
CREATE INDEX names_index ON names USING bloomtype (name, short);
INSERT INTO names VALUES ('Ann', 'a');
\set VERBOSITY sqlstate
ALTER TABLE names ALTER name TYPE label;
\set VERBOSITY default
ALTER TABLE names ALTER short TYPE text;
INSERT INTO names VALUES ('Bob', 'b');
SELECT checked('names_index'), agreed($$names WHERE short IN ('a', 'b')$$);

CREATE TABLE parted (day integer, body json[]) PARTITION BY LIST (day);
CREATE INDEX ON parted USING bloomtype (body);
CREATE TABLE day_1 PARTITION OF parted FOR VALUES IN (1);

-- A cursor that fails gives up its locks, but the row of its earlier fetch stays.
CREATE TABLE t (k integer);
CREATE INDEX t_index ON t USING bloomtype (k);
CREATE FUNCTION put(i integer) RETURNS integer LANGUAGE plpgsql AS $$
BEGIN
	PERFORM 1 / (i - 2);
	INSERT INTO t VALUES (i);
	RETURN i;
END $$;

BEGIN ISOLATION LEVEL SERIALIZABLE;
DO $$
DECLARE
	puts CURSOR FOR SELECT put(i) FROM generate_series(1, 2) i;
	done integer;
BEGIN
	OPEN puts;
	FETCH puts INTO done;
	BEGIN
		FETCH puts INTO done;
	EXCEPTION WHEN division_by_zero THEN
		NULL;
	END;
END $$;
COMMIT;
SELECT checked('t_index'), agreed('t WHERE k = 1');
