-- The recipe examples/recipes/parquet_catalog.sql uses its indexes, and follows changes made by hand.
\i test/sql/sliced_helpers.sql
\set ECHO none
\i examples/recipes/parquet_catalog.sql
\set ECHO all
INSERT INTO parquet_catalog
SELECT 'file ' || n / 4, n % 4, name,
       CASE name WHEN 'id' THEN bloom_build(ARRAY[n], 0.001, 200) ELSE bloom_build(ARRAY['t' || n], 0.001, 200) END
FROM generate_series(0, 1999) n, unnest('{id, trace}'::text[]) name;
ANALYZE parquet_catalog, parquet_columns;

-- The row groups that no filter rules out, by reading all of the catalog.
CREATE FUNCTION is_right(name text, key anycompatible) RETURNS boolean LANGUAGE sql AS $$
	SELECT ARRAY(SELECT (file, row_group) FROM parquet_row_groups(name, key) ORDER BY 1) =
	       ARRAY(SELECT (file, row_group) FROM parquet_catalog GROUP BY file, row_group
	             HAVING bool_and(filter @> key) FILTER (WHERE column_name = name) IS NOT FALSE ORDER BY 1)
$$;
CREATE VIEW answers AS
SELECT is_right('id', 77) AND is_right('trace', 't77') AND is_right('other', 77) AS is_right,
       (SELECT count(*) FROM parquet_row_groups('id', 77)) AS row_groups;
TABLE answers;

CREATE FUNCTION rows_read() RETURNS numeric
	RETURN (SELECT sum(seq_tup_read + idx_tup_fetch) FROM pg_stat_xact_user_tables WHERE schemaname = 'sliced_test');
BEGIN;
SELECT rows_read() AS before \gset
SELECT count(*) FROM generate_series(1, 10) key, parquet_row_groups('id', key);
SELECT count(*) FROM generate_series(1, 10) key, parquet_row_groups('trace', 't' || key);
SELECT rows_read() - :before BETWEEN 20 AND 300 AS reads_few_rows;
COMMIT;

DELETE FROM parquet_catalog WHERE file = 'file 3' AND column_name = 'id';
TABLE answers;
UPDATE parquet_catalog SET column_name = 'other' WHERE file = 'file 4' AND column_name = 'id';
TABLE answers;
DELETE FROM parquet_catalog WHERE file IN ('file 3', 'file 19');
TABLE answers;
INSERT INTO parquet_catalog VALUES ('new', 0, 'other', bloom_empty()), ('file 4', 0, 'id', bloom_empty()), ('file 4', 1, 'id', NULL);
TABLE answers;

-- One statement may delete a row and insert it again. The limit makes the insert end first.
WITH old AS (DELETE FROM parquet_catalog WHERE file = 'file 5' RETURNING *)
INSERT INTO parquet_catalog SELECT file, row_group, column_name, filter FROM old LIMIT 8;
TABLE answers;

-- A subscriber gets changes to the catalog, and perhaps those to its list of columns too.
SET session_replication_role = replica;
INSERT INTO parquet_catalog VALUES ('copied', 0, 'trace', NULL), ('copied', 1, 'trace', NULL), ('copied', 1, 'id', NULL);
TABLE answers;
INSERT INTO parquet_columns VALUES ('copied', 0, '{trace}');
DELETE FROM parquet_catalog WHERE file = 'file 7' AND column_name = 'id' OR file = 'file 8';
UPDATE parquet_catalog SET column_name = 'other' WHERE file = 'file 9' AND column_name = 'id';
TABLE answers;
TRUNCATE parquet_catalog;
TABLE answers;
RESET session_replication_role;

INSERT INTO parquet_catalog VALUES ('new', 0, 'other', NULL);
TRUNCATE parquet_catalog, parquet_columns;
TABLE answers;
