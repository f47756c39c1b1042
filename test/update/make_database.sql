-- Makes a database with the catalog of :release, and with the values and recipes of 0.1.0. The library
-- at hand is the new one, so whatever it might do differently is kept from it: values go in as the
-- bytes that 0.1.0 stored, and the server's own functions stand in for the order and the hash of 0.1.0
-- while the indexes are built.

SET client_min_messages = warning;
CREATE EXTENSION bloomtype VERSION :'release';

\cd test/frozen/0.1.0
\i recipes.sql

CREATE SCHEMA stored;
SET search_path = stored, public;
\i ../tables.sql
\copy key_sets FROM 'key_sets.tsv'
\copy frozen FROM 'values.tsv'
CREATE TABLE frozen_recipe_values (relation text, key text, value bytea);
\copy frozen_recipe_values FROM 'recipe_values.tsv'

CREATE VIEW types AS SELECT DISTINCT type FROM frozen;

-- A table held a value without its checksum. byteasend copies the bytes of any such type.
CREATE FUNCTION without_checksum(value bytea) RETURNS bytea RETURN substr(value, 1, length(value) - 8);
SELECT format($$CREATE FUNCTION as_%1$s(bytea) RETURNS %1$s LANGUAGE internal STRICT AS 'byteasend'$$, type),
       format($$CREATE FUNCTION on_disk(%s) RETURNS bytea LANGUAGE internal STRICT AS 'byteasend'$$, type)
FROM types \gexec

SELECT format('UPDATE %s t SET %I = as_%s(without_checksum(v.value)) FROM frozen_recipe_values v
               WHERE v.relation = %1$L AND v.key = t.%4$I::text', relation, name, type, key)
FROM recipe_columns \gexec

CREATE TEMP TABLE definitions AS
SELECT pg_get_functiondef((type || suffix)::regproc)
FROM types, unnest('{_cmp, _hash, _hash_extended}'::text[]) suffix;

SELECT replace($$
	CREATE OR REPLACE FUNCTION public.<T>_cmp(<T>, <T>) RETURNS integer LANGUAGE sql AS
		'SELECT coalesce(nullif(btint4cmp(length(a), length(b)), 0), byteacmp(a, b))
		 FROM stored.on_disk($1) a, stored.on_disk($2) b';
	CREATE OR REPLACE FUNCTION public.<T>_hash(<T>) RETURNS integer LANGUAGE internal AS 'hashvarlena';
	CREATE OR REPLACE FUNCTION public.<T>_hash_extended(<T>, bigint) RETURNS bigint
		LANGUAGE internal AS 'hashvarlenaextended';

	-- A B-tree takes only small values. The large ones lie out of line.
	CREATE TABLE of_<T> AS
	SELECT row_number() OVER () AS id, key_set, value, length(value::bytea) < 2000 AS small,
	       as_<T>(without_checksum(value::bytea)) AS x
	FROM frozen WHERE type = '<T>';
	CREATE TABLE ordered_<T> AS SELECT id, x FROM of_<T> WHERE small;
	CREATE INDEX ordered_<T>_index ON ordered_<T> (x);
	CREATE INDEX ON of_<T> USING hash (x);

	CREATE TABLE parted_<T> (id bigint, x <T>) PARTITION BY HASH (x);
	CREATE TABLE even_<T> PARTITION OF parted_<T> FOR VALUES WITH (MODULUS 2, REMAINDER 0);
	CREATE TABLE odd_<T> PARTITION OF parted_<T> FOR VALUES WITH (MODULUS 2, REMAINDER 1);
	INSERT INTO parted_<T> SELECT id, x FROM of_<T>;
$$, '<T>', type) FROM types \gexec

TABLE definitions \gexec

CREATE EXTENSION amcheck SCHEMA stored;
