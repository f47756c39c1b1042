-- Parameters as JDBC types them, with and without the casts of docs/exchange.md.
\i test/sql/filter_helpers.sql
CREATE TABLE kept (f bloom);

-- Runs a statement with one parameter of a given type.
CREATE FUNCTION bound(statement text, type text, value text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	answer text;
BEGIN
	DEALLOCATE ALL;
	EXECUTE format('PREPARE typed (%s) AS %s', type, statement);
	EXECUTE format('EXECUTE typed (%L)', value) INTO answer;
	RETURN answer;
EXCEPTION WHEN OTHERS THEN
	RETURN 'error ' || SQLSTATE;
END $$;

SELECT type, bound(replace(statement, '?', '$1'), type, value) AS bare, cast_to,
       bound(replace(statement, '?', '$1::' || cast_to), type, value) AS with_cast
FROM (VALUES
	('SELECT bloom_build(ARRAY[5]) @> ?', 'varchar', '5.0', 'numeric'),
	('SELECT bloom_empty(?, 100) = bloom_empty(0.001, 100)', 'numeric', '0.001', 'float8'),
	('SELECT bloom_agg(5, ?) = bloom_agg(5, 0.001)', 'numeric', '0.001', 'float8'),
	('SELECT bloom_contains(?, 5)', 'varchar', bloom_build(ARRAY[5])::text, 'bloom'),
	('INSERT INTO kept VALUES (?) RETURNING f @> 5', 'varchar', bloom_build(ARRAY[5])::text, 'bloom'),
	($$SELECT bloom_empty(key_type => ?) = bloom_empty(key_type => 'uuid')$$, 'varchar', 'uuid', 'regtype'),
	('SELECT bloom_empty(0.01, ?) = bloom_empty(0.01, 100)', 'numeric', '100', 'bigint'),
	($$SELECT bloom_shard(5, ?, 'bigint') = bloom_shard(5, 16, 'bigint')$$, 'bigint', '16', 'integer'),
	($$SELECT bloom_shard(5, ?, 'bigint') = bloom_shard(5, 16, 'bigint')$$, 'numeric', '16', 'integer'),
	('SELECT bitset_range(1, 9) @> ?', 'numeric', '5', 'bigint'),
	('SELECT bitset_range(1, 9) @> ?', 'varchar', '5', 'bigint'),
	($$SELECT bloom_contains_each(bloom_build(ARRAY[5]), ?) = '{t}'$$, 'varchar', '{5}', 'bigint[]')
) v (statement, type, value, cast_to);
