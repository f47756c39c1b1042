-- Values that release 0.1.0 wrote. Every later release must pass this test, unchanged.
\set ECHO none
SET client_min_messages = error;
CREATE SCHEMA frozen;
SET search_path = frozen, public;
\i test/frozen/tables.sql
\set ECHO all
\copy key_sets FROM 'test/frozen/0.1.0/key_sets.tsv'
\copy frozen FROM 'test/frozen/0.1.0/values.tsv'
\copy shapes FROM 'test/frozen/0.1.0/shapes.tsv'

SELECT type, count(*) AS "values", count(DISTINCT family) AS families, max(layers) AS most_layers
FROM frozen GROUP BY type ORDER BY type;

-- A value's bytes as they lie in a table, and the server's own hash of such bytes.
SELECT format('CREATE FUNCTION on_disk(%s) RETURNS bytea LANGUAGE internal STRICT AS %L', type, 'byteasend'),
       format('CREATE FUNCTION hash_on_disk(%s) RETURNS integer LANGUAGE internal STRICT AS %L', type, 'hashvarlena')
FROM frozen GROUP BY type ORDER BY type \gexec

-- In a claim, $2 is the value and $1 its keys.
CREATE TABLE claims (label text, types text[], claim text);
INSERT INTO claims VALUES
	('finds its keys', NULL, '$2 @> ALL ($1)'),
	('finds them in a batch', '{bloom, cuckoo, counting_bloom}', 'true = ALL (T_contains_each($2, $1))'),
	('is stored without its checksum', NULL,
	 'on_disk($2) = substr($2::bytea, 1, length($2::bytea) - 8)'),
	('keeps its place in a hash index', NULL, 'T_hash($2) = hash_on_disk($2)'),
	('takes its keys again', NULL, 'T_add_all($2, $1) @> ALL ($1)'),
	('merges with itself', '{bloom, counting_bloom, bitset}', '($2 | $2) @> ALL ($1)'),
	('gives up some keys and keeps the rest', '{cuckoo, counting_bloom}',
	 'T_remove_all($2, $1[:cardinality($1) / 2]) @> ALL ($1[cardinality($1) / 2 + 1:])'),
	('gives up all its keys', '{cuckoo, bitset}', 'T_cardinality(T_remove_all($2, $1)) = 0'),
	('has just its keys', '{bitset}',
	 '$2::bigint[] = ARRAY(SELECT k::bigint FROM unnest($1) k ORDER BY 1)');

SELECT label, count(*) AS "values",
       array_agg(type || ' ' || key_set || ' ' || recipe)
           FILTER (WHERE evaluate(claim, key_set, type, value) IS DISTINCT FROM 'true') AS failed
FROM claims JOIN frozen ON types IS NULL OR type = ANY (types)
GROUP BY label ORDER BY label;

-- It reads back as it was written, with the same family, layers and false positives.
SELECT type, key_set, recipe FROM frozen
WHERE evaluate('$2', key_set, type, value) <> value
   OR CASE WHEN type <> 'bitset' THEN
          evaluate('(T_info($2)).key_family', key_set, type, value) IS DISTINCT FROM family OR
          evaluate('(T_info($2)).layers', key_set, type, value)::integer <> layers END
   OR CASE WHEN key_set = 'numbers' THEN strangers_of(type, value) <> strangers END;

-- Filled far past its capacity, it keeps old keys and new.
SELECT type, count(*) AS "values", bool_and(evaluate(
	'(SELECT f @> ALL ($1 || more)
	  FROM (SELECT array_agg(n) AS more FROM generate_series(1001::bigint, 4000) n) m,
	       T_add_all($2, more) f)', key_set, type, value)::boolean) AS kept
FROM frozen WHERE key_set IN ('numbers', 'repeats', 'none') GROUP BY type ORDER BY type;

-- A new build of the same shape has the same bytes, so old and new merge into one layer.
SELECT type, count(*) AS "values", bool_and(evaluate(recipe, key_set, type) = value) AS same
FROM frozen WHERE canonical GROUP BY type ORDER BY type;

SELECT sum(cardinality(shards)) AS keys, bool_and(shards_of(key_set, key_type) = shards) AS same_shards
FROM key_sets WHERE shards IS NOT NULL;

SELECT type, count(*) AS shapes, bool_and(shape_of(type, layout, fpr, capacity) = shapes) AS same
FROM shapes GROUP BY type ORDER BY type;

DROP SCHEMA frozen CASCADE;
