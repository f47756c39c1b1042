-- The outside form of all four types: text, binary and bytea, behind one validator.
\i test/sql/filter_helpers.sql
\i test/sql/format_model.sql

CREATE TABLE samples (type text, outside bytea);
INSERT INTO samples VALUES
	('bloom', bloom_empty(0.01, 1)),
	('bloom', bloom_add_all(bloom_build(ARRAY[1], 0.1), ints(1, 80))),
	('bloom', bloom_build(ARRAY[ROW(1, true)], layout => 'parquet')),
	('cuckoo', cuckoo_add_all(cuckoo_build(ARRAY[1, 1]), ints(1, 20))),
	('counting_bloom', counting_bloom_build(ARRAY['a', 'a', 'b'])),
	('bitset', bitset_build('{-5, 1, 2, 3, 1000000}'::int8[]));

CREATE FUNCTION read_as(type text, input anyelement) RETURNS text
	LANGUAGE sql AS $$ SELECT outcome(format('%L::%s::%s::bytea', input, pg_typeof(input), type)) $$;
CREATE FUNCTION read_text(type text, input text, wanted bytea) RETURNS text
	RETURN outcome(format('%L::%s::bytea = %L', input, type, wanted));

SELECT type, outcome(format('%L::bytea::%s::text = %1$L', outside, type)) AS output,
       read_text(type, hex, outside) AS input, read_text(type, upper(hex), outside) AS upper_case,
       read_text(type, E' \n' || hex || E'\t\r\n', outside) AS padded,
       read_text(type, regexp_replace(hex, '(.{7})', E'\\1\n ', 'g'), outside) AS wrapped
FROM samples, CAST(outside AS text) hex;

SELECT type, read_text(type, substr(hex, 3), outside) AS no_prefix, read_text(type, hex || '0', outside) AS odd,
       read_text(type, hex || 'é', outside) AS not_hex, read_text(type, hex || '00', outside) AS longer,
       read_text(type, '', outside) AS empty
FROM samples, CAST(outside AS text) hex;

-- Every truncation and every changed byte is refused. A higher version may be a later release's.
CREATE VIEW damaged AS
SELECT type, 'truncated' AS damage, substr(outside, 1, size) AS bytes
FROM samples, generate_series(0, length(outside) - 1) size
UNION ALL
SELECT type, CASE at WHEN 1 THEN 'version raised' ELSE 'byte changed' END, set_byte(outside, at, get_byte(outside, at) # flip)
FROM samples, generate_series(0, length(outside) - 1) at, LATERAL (VALUES (2 << at % 7), (255)) v (flip);
SELECT damage, type, read_as(type, bytes::text) AS as_text, read_as(type, bytes) AS as_bytea
FROM damaged GROUP BY 1, 2, 3, 4 ORDER BY 1, 2, 3, 4;

-- With a right checksum: what a later release may write, and what none does.
SELECT change, string_agg(DISTINCT read_as(type, with_checksum(set_byte(without_checksum(outside), at, byte))), ', ')
FROM samples, (VALUES ('version 2', 1, 2), ('version 0', 1, 0), ('hash scheme', 2, 9), ('family', 3, 99), ('flag', 6, 1),
                      ('65 fields', 4, 65)) v (change, at, byte)
GROUP BY 1 ORDER BY 1;
SELECT type, read_as(type, with_checksum(without_checksum(outside) || '\x00'::bytea)) AS longer,
       read_as(type, with_checksum(substr(outside, 1, length(outside) - 9))) AS shorter
FROM samples;
SELECT * FROM per_type(
	$$with_checksum(set_byte(without_checksum(T_build(ARRAY[1])::bytea), 3, 0))::T$$,
	$$with_checksum(overlay(without_checksum(f) PLACING substr(T_empty(0.01, 1)::bytea, 49, length(f) - 56) FROM 49))::T
	  FROM CAST(T_build(ARRAY[1], 0.01, 1) AS bytea) f$$);
SELECT DISTINCT read_as(b.type, a.outside) AS as_another_type FROM samples a, samples b WHERE a.type <> b.type;

\set VERBOSITY terse
SELECT 'abc'::text::bloom;
SELECT '\x01zz'::text::bloom;
SELECT cuckoo_empty()::bytea::bloom;
SELECT set_byte(bloom_empty()::bytea, 100, 1)::bloom;
SELECT set_byte(bloom_empty()::bytea, 1, 2)::bloom;
\set VERBOSITY default

-- COPY, in both forms. The binary form is also read into, and from, columns of bytea.
CREATE TABLE typed AS SELECT bloom_build(ints(1, 5000)) AS a, cuckoo_build(ints(1, 5000)) AS b,
                             counting_bloom_build(ints(1, 5000)) AS c, bitset_build(ints(1, 5000)) AS d;
CREATE TABLE copied (LIKE typed);
CREATE TABLE raw (a bytea, b bytea, c bytea, d bytea);
SELECT current_setting('data_directory') || '/filter_test.copy' AS file \gset
COPY typed TO :'file';
COPY copied FROM :'file';
COPY typed TO :'file' (FORMAT binary);
COPY copied FROM :'file' (FORMAT binary);
COPY raw FROM :'file' (FORMAT binary);
INSERT INTO copied TABLE raw;
SELECT count(*) FROM copied, typed WHERE copied = typed;
COPY (SELECT a, set_byte(b, 100, get_byte(b, 100) # 1), c, d FROM raw) TO :'file' (FORMAT binary);
\set VERBOSITY sqlstate
COPY copied FROM :'file' (FORMAT binary);
COPY (SELECT WHERE false) TO PROGRAM 'rm filter_test.copy';
