-- The tables that a release's folder fills, and what both its writer and its test need.

CREATE TYPE pair AS (n integer, t text);
CREATE TYPE every_family AS (
	a numeric, b text, c char(3), d real, e float8, f bytea, g uuid, h inet, i macaddr, j boolean,
	k date, l timestamp, m timestamptz);

-- Keys are literals of key_type. "shards" has the shard of each, out of 2,147,483,647.
CREATE TABLE key_sets (key_set text PRIMARY KEY, key_type text, keys text[], shards integer[]);

-- "recipe" made the value from the keys, $1. If "canonical", it must always give the same bytes.
-- "strangers" are the numbers from -1 to -2000 that a value of the set "numbers" reports.
CREATE TABLE frozen (
	type text, key_set text REFERENCES key_sets, recipe text, canonical boolean,
	family text, layers integer, strangers integer[], value text);

-- "cells" are bits, counters or slots; "width" is hashes or fingerprint bits.
CREATE TABLE shapes (
	type text, layout text, fpr float8, capacity bigint, bytes bigint, cells bigint, width integer);

-- Works out an expression of the keys, $1, and of a value, $2.
CREATE FUNCTION evaluate(expression text, key_set text, type text = 'text', value text = NULL)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	chosen key_sets := (SELECT s FROM key_sets s WHERE s.key_set = evaluate.key_set);
	answer text;
BEGIN
	expression := replace(expression, 'T_', type || '_');
	expression := replace(replace(expression, '$1', 'keys'), '$2', 'value');
	EXECUTE format('SELECT (%s)::text FROM (SELECT $1::%s[] AS keys, $2::%s AS value OFFSET 0) s',
	               expression, chosen.key_type, type)
	INTO answer USING chosen.keys, value;
	RETURN answer;
END
$$;

CREATE FUNCTION shards_of(key_set text, key_type text) RETURNS integer[] LANGUAGE sql AS $$
	SELECT evaluate(format('ARRAY(SELECT bloom_shard($1[i], 2147483647, %L)
	                              FROM generate_subscripts($1, 1) i)', key_type), key_set)::integer[]
$$;

CREATE FUNCTION strangers_of(type text, value text) RETURNS integer[] LANGUAGE sql AS $$
	SELECT evaluate('ARRAY(SELECT -n FROM generate_series(1, 2000) n WHERE $2 @> -n)',
	                'numbers', type, value)::integer[]
$$;

-- A large bloom is only sized, not made.
CREATE FUNCTION shape_of(type text, layout text, fpr float8, capacity bigint) RETURNS shapes
LANGUAGE plpgsql AS $$
DECLARE
	shape shapes := ROW(type, layout, fpr, capacity, NULL, NULL, NULL);
BEGIN
	IF type = 'bloom' AND bloom_size(fpr, capacity, layout) > 2e6 THEN
		shape.bytes := bloom_size(fpr, capacity, layout);
	ELSIF type = 'bloom' THEN
		SELECT i.bytes, bits, hashes INTO shape.bytes, shape.cells, shape.width
		FROM bloom_info(bloom_empty(fpr, capacity, NULL, layout)) i;
	ELSIF type = 'cuckoo' THEN
		SELECT i.bytes, slots, fingerprint_bits INTO shape.bytes, shape.cells, shape.width
		FROM cuckoo_info(cuckoo_empty(fpr, capacity)) i;
	ELSE
		SELECT i.bytes, counters, hashes INTO shape.bytes, shape.cells, shape.width
		FROM counting_bloom_info(counting_bloom_empty(fpr, capacity)) i;
	END IF;
	RETURN shape;
END
$$;
