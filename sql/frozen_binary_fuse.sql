-- Values of binary_fuse that release 0.2.0 wrote. Every later release must pass this test, unchanged.
\set ECHO none
SET client_min_messages = error;
CREATE SCHEMA frozen;
SET search_path = frozen, public;
\i test/frozen/tables.sql
\copy key_sets FROM 'test/frozen/0.1.0/key_sets.tsv'
\i test/frozen/0.2.0/binary_fuse_keys.sql
\i test/sql/format_model.sql
\copy frozen FROM 'test/frozen/0.2.0/binary_fuse.tsv'

SELECT count(*) AS "values", count(DISTINCT family) AS families,
       count(*) FILTER (WHERE read_number(value::bytea, 32, 8) <> 0 AND key_set = 'numbers') AS seeded,
       max(read_number(value::bytea, 8, 4)) FILTER (WHERE family = 'number') AS most_segments
FROM frozen;

-- A value's bytes as they lie in a table, and the server's own hash of such bytes.
CREATE FUNCTION on_disk(binary_fuse) RETURNS bytea LANGUAGE internal STRICT AS 'byteasend';
CREATE FUNCTION hash_on_disk(binary_fuse) RETURNS integer LANGUAGE internal STRICT AS 'hashvarlena';

-- In a claim, $2 is the value and $1 its keys.
SELECT label, array_agg(key_set || ' ' || recipe) FILTER (WHERE evaluate(claim, key_set, type, value) IS DISTINCT FROM 'true') AS failed
FROM frozen, (VALUES
	('finds its keys', '$2 @> ALL ($1)'),
	('finds them in a batch', 'true = ALL (T_contains_each($2, $1))'),
	('is stored without its checksum', 'on_disk($2) = without_checksum($2::bytea)'),
	('keeps its place in a hash index', 'T_hash($2) = hash_on_disk($2)')) claims (label, claim)
GROUP BY label ORDER BY label;

-- It reads back as it was written, with the same family and false positives.
SELECT key_set, recipe FROM frozen
WHERE evaluate('$2', key_set, type, value) <> value
   OR evaluate('(T_info($2)).key_family', key_set, type, value) IS DISTINCT FROM family
   OR CASE WHEN strangers IS NOT NULL THEN strangers_of(type, value) <> strangers END;

-- A probe as docs/formats.md gives it, in SQL alone, has the same answers.
CREATE FUNCTION model_probe(value bytea, h numeric) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
	segments numeric := read_number(value, 8, 4);
	length numeric := read_number(value, 12, 4);
	width int := get_byte(value, 28);
	seed numeric := read_number(value, 32, 8);
	x numeric := CASE seed WHEN 0 THEN h ELSE xxh64(eight_bytes(wrap(h + seed))) END;
	first numeric := div(div(x, two_to(32)) * segments * length, two_to(32));
	pair numeric := div(mod(x, two_to(32)) * length * length, two_to(32));
	difference int8 := div(wrap(x * 11400714819323198485), two_to(64 - width));
	slot int;
BEGIN
	FOREACH slot IN ARRAY ARRAY[first, (div(first, length) + 1) * length + div(pair, length),
	                            (div(first, length) + 2) * length + mod(pair, length)] LOOP
		FOR i IN 0..width - 1 LOOP
			difference := difference # (get_bit(value, 40 * 8 + slot * width + i)::int8 << i);
		END LOOP;
	END LOOP;
	RETURN difference = 0;
END $$;
CREATE TABLE hashes AS SELECT n, xxh64(eight_bytes(wrap(two_to(64) + n))) AS h FROM generate_series(-40, 20) n WHERE n <> 0;
SELECT count(*) AS probes, bool_and(model_probe(value::bytea, h) = (n > 0 OR n = ANY (strangers))) AS as_modelled
FROM frozen, hashes WHERE strangers IS NOT NULL;

DROP SCHEMA frozen CASCADE;
