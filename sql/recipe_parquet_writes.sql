-- The Parquet catalog's lists of columns follow any write, with work in proportion to its rows.
\set ECHO none
\i examples/recipes/parquet_catalog.sql
\set ECHO all
CREATE VIEW wrong_lists AS
SELECT * FROM (SELECT file, row_group, names FROM parquet_columns) AS kept
FULL JOIN (SELECT file, row_group, array_agg(column_name ORDER BY column_name) AS exact
           FROM parquet_catalog GROUP BY 1, 2) AS catalog USING (file, row_group)
WHERE names IS DISTINCT FROM exact;

-- Two foreign keys update a row in turn, and the statement trigger gets both changes together.
BEGIN;
CREATE TABLE files (file text PRIMARY KEY);
CREATE TABLE fields (name text PRIMARY KEY);
INSERT INTO files VALUES ('f');
INSERT INTO fields VALUES ('a');
INSERT INTO parquet_catalog VALUES ('f', 0, 'a');
ALTER TABLE parquet_catalog ADD FOREIGN KEY (file) REFERENCES files ON UPDATE CASCADE,
    ADD FOREIGN KEY (column_name) REFERENCES fields ON UPDATE CASCADE;
WITH renamed AS (UPDATE fields SET name = 'b') UPDATE files SET file = 'g';
TABLE wrong_lists;
SELECT * FROM parquet_row_groups('a', 1);
ROLLBACK;

-- A function deletes a row before the triggers of its insertion fire, be they for the statement or the row.
CREATE FUNCTION purge() RETURNS void LANGUAGE sql AS $$ DELETE FROM parquet_catalog WHERE column_name = 'a' $$;
WITH added AS (INSERT INTO parquet_catalog VALUES ('f', 0, 'a'), ('f', 0, 'b') RETURNING file)
SELECT count(*), purge() FROM added;
SET session_replication_role = replica;
WITH added AS (INSERT INTO parquet_catalog VALUES ('g', 0, 'a'), ('g', 0, 'b') RETURNING file)
SELECT count(*), purge() FROM added;
RESET session_replication_role;
TABLE wrong_lists;
SELECT * FROM parquet_row_groups('a', 1) ORDER BY file;

-- The rows and index entries that a statement reads in a table.
CREATE FUNCTION reads(statement text, of_table regclass) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    relations oid[] := ARRAY(SELECT indexrelid FROM pg_index WHERE indrelid = of_table) || of_table::oid;
    before bigint := sum(pg_stat_get_xact_tuples_returned(r)) FROM unnest(relations) AS r;
BEGIN
    EXECUTE statement;
    RETURN sum(pg_stat_get_xact_tuples_returned(r)) - before FROM unnest(relations) AS r;
END $$;

-- Plans and statistics from when the catalog was small do not slow a large write.
TRUNCATE parquet_catalog;
INSERT INTO parquet_catalog VALUES ('f', 0, 'a'), ('f', 0, 'b');
ANALYZE parquet_catalog, parquet_columns;
UPDATE parquet_catalog SET filter = NULL;
BEGIN;
SELECT reads($$ INSERT INTO parquet_catalog SELECT n, 0, 'a' FROM generate_series(1, 1000) AS n $$,
             'parquet_catalog') < 10000 AS is_linear;
SELECT reads('UPDATE parquet_catalog SET filter = NULL', 'parquet_catalog') < 10000 AS is_linear;

-- Nor does a deletion read the lists that earlier ones emptied.
ANALYZE parquet_catalog, parquet_columns;
SELECT sum(reads(format($$ DELETE FROM parquet_catalog WHERE (column_name, file) = ('a', '%s') $$, n),
                 'parquet_columns')) < 10000 AS is_linear
FROM generate_series(1, 300) AS n;
TABLE wrong_lists;
ROLLBACK;
