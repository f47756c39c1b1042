-- Input in a form that is not read is named, and its hint, followed to the letter, gives the set.
\i test/sql/filter_helpers.sql
\pset format unaligned
\pset tuples_only on

CREATE FUNCTION refusal(call text, input anyelement, OUT message text, OUT hint text) LANGUAGE plpgsql AS $$
BEGIN
	EXECUTE 'SELECT ' || call USING input;
	message := 'no error';
EXCEPTION WHEN OTHERS THEN
	GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
	message := SQLSTATE || ' ' || SQLERRM;
END $$;

-- Each form holds {1, 10, 100}, but where its name says otherwise. The deletion vectors are laid out
-- by Delta Lake's protocol and by Iceberg's Puffin specification, and Java's library wrote its own
-- forms. "start" and "size" are what a table's log or a file's footer says.
CREATE TABLE forms (name text, bytes bytea, start integer, size integer);
INSERT INTO forms
SELECT name, decode(hex, 'hex'), start, size
FROM concat('3a300000 01000000 0000 0200 10000000 0100 0a00 6400') bitmap,
     concat('d1d33964 0100000000000000 00000000', bitmap) vector,
     concat('00000026', vector, '5b704855') stored,
LATERAL (VALUES
	('32 bits', bitmap, NULL, NULL),
	('64 bits', '0100000000000000 00000000' || bitmap, NULL, NULL),
	('bitset', encode('{1, 10, 100}'::bitset::bytea, 'hex'), NULL, NULL),
	('deletion vector', vector, NULL::integer, NULL::integer),
	('deletion vector of no rows', 'd1d33964 0000000000000000', NULL, NULL),
	('stored vector', stored, NULL, NULL),
	('stored vector without its checksum', '00000026' || vector, NULL, 38),
	('Delta file', '01' || stored || stored, 47, 38),
	('Puffin file', '50464131' || stored || '50464131 7b7d 02000000 00000000 50464131', 4, 46),
	('native vector', 'd0d33964 01000000 16000000' || bitmap, NULL, NULL),
	('native vector, big-endian', '6439d3d0 00000001 00000016' || bitmap, NULL, NULL),
	('Java map', '00 00000001 00000000' || bitmap, NULL, NULL),
	('Java map, signed', '01 00000001 00000000' || bitmap, NULL, NULL),
	('Java map of 2^32 + 5', '00 00000001 00000001 3a3000000100000000000000100000000500', NULL, NULL),
	('Java map of 5 and -1', '00 00000002 00000000 3a3000000100000000000000100000000500'
	                         'ffffffff 3a30000001000000ffff000010000000ffff', NULL, NULL),
	('Java map of nothing', '00 00000000', NULL, NULL),
	('Java tree', '01 0100000000000000 04000000000000000000000000000000000001000000fe01000000'
	              '01020300000001000a006400 0100000000000000 0000000000000000', NULL, NULL),
	('Java tree of nothing', '00', NULL, NULL)) v (name, hex, start, size);

-- Runs the expression in a hint, if it has one.
CREATE FUNCTION followed(hint text, form text) RETURNS text
RETURN (SELECT outcome(format('bitset_to_list(%s) FROM forms WHERE name = %L', call, form))
        FROM substring(hint, 'Read (?:it|each) with (bytes::bitset|bitset_.*\))') call WHERE call IS NOT NULL);

SELECT format(E'%s: %s\n    %s\n    gives %s', name, message, hint, coalesce(followed(hint, name), 'no SQL'))
FROM forms, refusal('bitset_from_roaring64($1)', bytes) WHERE name <> '64 bits';

-- The other ways in say the same.
SELECT call, array_agg(name) FILTER (WHERE other.hint IS DISTINCT FROM wide.hint) AS differ
FROM forms, refusal('bitset_from_roaring64($1)', bytes) wide,
     unnest('{bitset_from_roaring($1), $1::bitset, $1::text::bitset}'::text[]) call, refusal(call, bytes) other
GROUP BY call ORDER BY call;
SELECT message, followed(hint, name) FROM forms, refusal('bitset_from_roaring($1)', bytes) WHERE name = '64 bits';

-- Text where bytes belong. The last is the first vector, padded to 40 bytes, in Z85.
SELECT format(E'%s\n    %s', message, hint)
FROM (SELECT bitset_to_roaring('5'), bitset_to_roaring64('5')) b (narrow, wide),
     unnest(ARRAY[encode(narrow, 'hex'), encode(wide, 'hex'), wide::text, '0x' || encode(wide, 'hex'),
                  encode(narrow, 'base64'), encode(wide, 'base64'),
                  '^Bg9^0rr910000000000iXQKl0rr91000625c8Xg0rrDbwb(Pf']) text,
     refusal('bitset_from_roaring64($1)', convert_to(text, 'UTF8'));

-- A damaged bitmap is not taken for another form.
SELECT r.* FROM forms, refusal('bitset_from_roaring64($1)', substr(bytes, 1, 30)) r WHERE name = '64 bits';

-- Hex that lost its "\x", or had it mangled, in every type.
SELECT format(E'%s: %s\n    %s', way, regexp_replace(message, 'type \w+', 'type T'), hint), string_agg(type, ', ' ORDER BY type)
FROM (VALUES ('bitset', '{1}'::bitset::bytea), ('bloom', bloom_build('{1}'::int[])::bytea),
             ('cuckoo', cuckoo_build('{1}'::int[])::bytea), ('binary_fuse', binary_fuse_build('{1}'::int[])::bytea),
             ('counting_bloom', counting_bloom_build('{1}'::int[])::bytea)) t (type, bytes), encode(bytes, 'hex') hex,
     LATERAL (VALUES ('bare', hex), ('padded', E' \t' || upper(hex) || E'\r\n'),
                     ('wrapped', regexp_replace(hex, '.{32}', E'\\&\n', 'g')), ('0x', '0x' || hex), ('x', 'x' || hex),
                     ('doubled', '\\x' || hex), ('escape', chr(get_byte(bytes, 0)) || substr(hex, 3))) v (way, text),
     refusal('$1::' || type, text)
GROUP BY 1 ORDER BY 1;

-- As a bytea, hex without "\x" is the bytes of its digits.
SELECT r.* FROM unnest('{bitset, bloom}'::text[]) type,
	refusal('$1::bytea::' || type, encode(CASE type WHEN 'bitset' THEN '1'::bitset::bytea ELSE bloom_empty()::bytea END, 'hex')) r;

-- A Roaring bitmap's hex is hex too. These others are not.
SELECT text, r.* FROM unnest(ARRAY[
	'3a30000000000000', '99999999999999999999999999', '10 20 30 40 50 60 70 80 90', '0x10', 'face']) text,
	refusal('$1::bitset', text) r;
SELECT r.* FROM refusal('$1::bloom', md5('a key')) r;
