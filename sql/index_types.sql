-- Every operator class of the index against a sequential scan, and the types that it refuses.
\i test/sql/index_helpers.sql

SELECT count(*) AS classes, bool_and(amvalidate(c.oid)) AS valid
FROM pg_opclass c JOIN pg_am a ON a.oid = opcmethod WHERE amname = 'bloomtype';

CREATE TYPE mood AS ENUM ('sad', 'fine', 'glad');
CREATE DOMAIN positive AS integer CHECK (VALUE > 0);
CREATE DOMAIN label AS varchar(20);

-- Many of these are equal, but spelled or stored differently.
CREATE TABLE samples (type text, spellings text[]);
INSERT INTO samples VALUES
	('smallint', '{0, -1, 1, -32768, 32767}'),
	('integer', '{0, -1, 1, -2147483648, 2147483647}'),
	('bigint', '{0, -1, 4294967295, -9223372036854775808, 9223372036854775807}'),
	('numeric', '{0, 0.000, 1, 1.00, -.25, -0.250, 1e30, 1000000000000000000000000000000.0, NaN, Infinity, -Infinity}'),
	('real', '{0, -0, 0.1, NaN, -NaN, Infinity, -Infinity}'),
	('double precision', '{0, -0, 0.1, NaN, -NaN, Infinity, 1e-310}'),
	('text', ARRAY['', 'a', 'a ', 'A', U&'\00E9', U&'e\0301', repeat('long', 3000)]),
	('varchar', '{"", a, "a ", A}'),
	('name', '{"", a, "a ", A}'),
	('char(4)', '{"", " ", a, "a  ", " a"}'),
	('bytea', ARRAY['', '\x00', '\x0000', 'a', repeat('long', 3000)]),
	('uuid', '{00000000-0000-0000-0000-000000000000, a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11, A0EEBC999C0B4EF8BB6D6BB9BD380A11}'),
	('inet', '{10.0.0.1, 10.0.0.1/32, 10.0.0.1/8, ::1, ::ffff:10.0.0.1}'),
	('cidr', '{10.0.0.0/8, 10/8, 10.0.0.0/16, ::/0}'),
	('macaddr', '{08:00:2b:01:02:03, 0800.2b01.0203, 08:00:2b:01:02:04}'),
	('boolean', '{t, yes, f}'),
	('date', '{2000-01-01, 1999-12-31, infinity, -infinity}'),
	('time', '{00:00, 24:00, 12:30:00.5}'),
	('timestamp', '{2000-01-01, 2000-01-01 00:00:00.000001, infinity}'),
	('timestamptz', '{2000-01-01 00:00+00, 2000-01-01 05:00+05, 2000-01-01 00:00+05, -infinity}'),
	('interval', '{1 month, 30 days, 720 hours, 31 days -24 hours, -1 hour, -1 day 23 hours, 0, 1 year, 360 days}'),
	('oid', '{0, 1, 4294967295}'),
	('regclass', '{pg_class, pg_proc}'),
	('macaddr8', '{08:00:2b:01:02:03, 08:00:2b:ff:fe:01:02:03, 08:00:2b:01:02:03:04:05}'),
	('pg_lsn', '{0/0, 0/00, 1/0}'),
	('timetz', '{12:00+00, 12:00Z, 13:00+01}'),
	('int4range', '{"[1,3]", "[1,4)", "(0,4)", empty, "[2,2)", "(,)"}'),
	('numrange', '{"[1,2]", "[1.0,2.00]", "[1,2)"}'),
	('int4multirange', ARRAY['{[1,3), [3,5)}', '{[1,4]}', '{}']),
	('jsonb', ARRAY['1', '1.0', '"1"', '[1]', '{"a": 1, "b": []}', '{"b": [], "a": 1.00}', '{}', 'null']),
	('mood', '{sad, fine, glad}'),
	('positive', '{1, 2}'),
	('label', '{a, b}');

CREATE FUNCTION try_type(type text, spellings text[], OUT equal bigint, OUT listed integer, OUT nulls integer,
                         OUT contained bigint, OUT overlapping integer, OUT entries bigint)
LANGUAGE plpgsql AS $$
DECLARE
	fill text := format('INSERT INTO t SELECT s::%1$s, ARRAY[s::%1$s] FROM unnest($1 || NULL::text) s', type);
BEGIN
	-- One copy of the rows goes through the build, and one through inserts.
	EXECUTE format('CREATE TABLE t (k %1$s, ks %1$s[])', type);
	EXECUTE fill USING spellings;
	CREATE INDEX t_index ON t USING bloomtype (k, ks);
	EXECUTE fill USING spellings;

	SELECT sum(agreed(format('t WHERE k = (SELECT %L::%s)', s, type))),
	       sum(agreed(format('t WHERE ks @> ARRAY[%L::%s]', s, type)))
	INTO equal, contained FROM unnest(spellings) s;
	listed := agreed(format('t WHERE k = ANY (%L::%s[])', spellings, type));
	overlapping := agreed(format('t WHERE ks && %L::%s[]', spellings, type));
	nulls := agreed('t WHERE k IS NULL');
	ASSERT equal = (SELECT sum(agreed(format('t WHERE k = (SELECT %1$L::%2$s) AND ks = ARRAY[%1$L::%2$s]', s, type)))
	                FROM unnest(spellings) s), 'the whole key';
	entries := checked('t_index');
	DROP TABLE t;
END $$;

SELECT type, cardinality(spellings), tried.* FROM samples, try_type(type, spellings) tried;

-- Operators between two types.
CREATE TABLE mixed (i2 smallint, i4 integer, i8 bigint, f4 real, f8 float8, t text COLLATE "C", n name);
INSERT INTO mixed SELECT i, i, i, i / 10.0, i / 10.0, i, i::text FROM generate_series(-20, 20) i;
CREATE INDEX ON mixed USING bloomtype (i2, i4, i8, f4, f8, t, n);
SELECT * FROM agreed('mixed',
	'i2 = -3', 'i2 = -3::bigint', 'i2 = 65533', 'i4 = (-3)::smallint', 'i4 = -3::bigint', 'i4 = 4294967293',
	'i8 = (-3)::smallint', '-3 = i8', $$i2 = ANY ('{-1, 2, 65535}'::bigint[])$$, 'i8 IN (-1, 2, NULL)',
	'f4 = 0.5::float8', 'f4 = 0.1::float8', 'f4 = 0.1::real', 'f8 = 0.5::real', 'f8 = 0.1::real',
	$$t = '7'::name$$, $$n = '7'::text$$, $$t = '7'::varchar$$);

-- A value that is compressed or out of line is the same key.
CREATE TABLE toasted (plain text, apart text);
ALTER TABLE toasted ALTER apart SET STORAGE EXTERNAL;
CREATE INDEX ON toasted USING bloomtype (plain, apart);
INSERT INTO toasted SELECT repeat(i::text, 100000), repeat(i::text, 100000) FROM generate_series(1, 3) i;
SELECT * FROM agreed('toasted', $$plain = repeat('2', 100000)$$, $$apart = repeat('2', 100000)$$);

-- A renamed label is the same key, and a new one can be indexed.
CREATE TABLE moods AS SELECT unnest(enum_range(NULL::mood)) AS m;
CREATE INDEX ON moods USING bloomtype (m);
ALTER TYPE mood RENAME VALUE 'fine' TO 'well';
ALTER TYPE mood ADD VALUE 'calm' BEFORE 'sad';
INSERT INTO moods VALUES ('calm');
SELECT * FROM agreed('moods', $$m = 'well'$$, $$m = 'calm'$$);
ALTER TABLE moods ADD EXCLUDE USING bloomtype (m WITH =);
INSERT INTO moods VALUES ('well');
CREATE DOMAIN known_mood AS mood;
CREATE TABLE known_moods AS SELECT m::known_mood FROM moods;
CREATE INDEX ON known_moods USING bloomtype (m);
SELECT * FROM agreed('known_moods', $$m::mood = 'well'$$);

-- Refusals, and expressions that work instead.
CREATE TYPE money_range AS RANGE (SUBTYPE = money);
CREATE TABLE others (j json, r money_range, p pg_am, ps pg_am[], js json[], i integer);
CREATE INDEX ON others USING bloomtype (j);
\set VERBOSITY sqlstate
CREATE INDEX ON others USING bloomtype (i, r);
\set VERBOSITY default
CREATE INDEX ON others USING bloomtype (ps);
CREATE INDEX ON others USING bloomtype (js);
CREATE INDEX ON others USING bloomtype (i oid_ops);
CREATE INDEX ON others USING bloomtype ((j::text), ((p).amname));
CREATE INDEX ON others USING bloomtype (i) WITH (bits = 15);
CREATE INDEX ON others USING bloomtype (i) WITH (bits = 49);
