-- The entry for the whole key of an index of several columns, and the option each_column.
\i test/sql/index_helpers.sql
\i test/sql/pages_read.sql

-- Each tenant and each number is in 200 rows, and each pair in one.
CREATE TEMP TABLE t (tenant integer, number bigint, tags text[]);
CREATE PROCEDURE add_rows(first integer, last integer) LANGUAGE sql AS $$
	INSERT INTO t SELECT nullif(i % 200, 199), nullif(i / 200, 7), CASE WHEN i % 3 > 0 THEN ARRAY[i % 2, NULL] END
	FROM generate_series(first, last) i
$$;
CREATE VIEW answers AS SELECT * FROM agreed('t',
	'tenant = 3 AND number = 4', 'tenant = 4::bigint AND number = 199::smallint', 'tenant = 3 AND number = 200',
	'tenant IS NULL AND number = 4', 'tenant IS NULL AND number IS NULL', 'tenant = 3 AND number IS NOT NULL',
	'tenant IN (1, 2, NULL) AND number IN (1, 2, 3, 3)', 'tenant IN (1, 2) AND tenant IN (2, 3) AND number = 1',
	'tenant = 1 AND number = (SELECT NULL::bigint)', 'tenant = 3', 'number = 4', 'number IS NULL',
	'tenant = ANY (ints(1, 100)) AND number = ANY (ints(101, 200))');

CALL add_rows(0, 38999);
CREATE INDEX t_index ON t USING bloomtype (tenant, number);
CALL add_rows(39000, 39999);
ANALYZE t;
SELECT checked('t_index');
TABLE answers;
CREATE TEMP TABLE wanted AS TABLE answers;

-- The option changes nothing until the next build.
ALTER INDEX t_index SET (each_column = off);
INSERT INTO t VALUES (-1, -1);
SELECT checked('t_index'), plan_has('t_index', '* FROM t WHERE tenant = -1') AS picked_for_a_part;
REINDEX INDEX t_index;
INSERT INTO t VALUES (-2, -2);
SELECT checked('t_index'), pg_relation_size('t_index') < 6 * 40000 AS small;

-- With so little memory, the longest lists have too many combinations, and all rows are read.
SET work_mem = 64;
TABLE answers EXCEPT TABLE wanted;
RESET work_mem;
SELECT plan_has('t_index', '* FROM t WHERE ' || condition) AS picked, condition
FROM unnest(ARRAY['tenant = 3 AND number = 4', 'tenant = 3 AND number IN (4, 5)', 'tenant IS NULL AND number = 4',
                  'tenant = -1', 'number = -1', 'tenant = -1 AND number IS NOT NULL']) condition;

-- A rollback brings back the file, and with it the layout.
BEGIN;
ALTER INDEX t_index RESET (each_column);
REINDEX INDEX t_index;
INSERT INTO t VALUES (-3, -3);
SELECT checked('t_index');
ROLLBACK;
VACUUM t;
INSERT INTO t VALUES (-4, -4);
SELECT checked('t_index'), agreed('t WHERE tenant = -4 AND number = -4');

-- A lookup reads the metapage, a directory, a leaf and its row. Column by column it would read more.
DROP INDEX t_index;
CREATE INDEX t_index ON t USING bloomtype (tenant, number);
SELECT pages_read('t WHERE tenant = 3 AND number = 4');

-- An array counts as one value of the whole key.
DROP INDEX t_index;
CREATE DOMAIN list AS text[];
CREATE VIEW with_tags AS SELECT * FROM agreed('t',
	$$number = 4 AND tags = '{1, NULL}'$$, $$number = 4 AND tags = '{NULL, 1}'$$, 'number = 4 AND tags IS NULL',
	$$number = 4 AND tags @> '{1}'$$, $$number = 4 AND tags = '{1, NULL}' AND tags && '{0, 1}'$$,
	$$number IN (4, 5) AND tags = ANY ('{"{0, NULL}", "{}", NULL}'::list[])$$);
CREATE INDEX t_index ON t USING bloomtype (number, tags);
TABLE with_tags;
ALTER INDEX t_index SET (each_column = off);
REINDEX INDEX t_index;
SELECT checked('t_index'), sum(rows) FROM with_tags GROUP BY 1;

-- A single scalar is its own whole key, whatever the option says. A single array is not.
DROP INDEX t_index;
CREATE INDEX t_scalar ON t USING bloomtype (number) WITH (each_column = off);
CREATE INDEX t_array ON t USING bloomtype ((ARRAY[tenant, number])) WITH (each_column = off);
SELECT checked('t_scalar'), checked('t_array');
SELECT * FROM agreed('t', 'number = 4', $$ARRAY[tenant, number] = '{3, 4}'$$, $$ARRAY[tenant, number] @> '{3, 4}'$$);

-- This table is emptied in place at each commit, by a build that reads the option anew.
CREATE TEMP TABLE scratch (a integer, b integer) ON COMMIT DELETE ROWS;
CREATE INDEX scratch_index ON scratch USING bloomtype (a, b);
ALTER INDEX scratch_index SET (each_column = off);
INSERT INTO scratch VALUES (1, 1);
BEGIN;
INSERT INTO scratch VALUES (1, 2);
SELECT checked('scratch_index'), agreed('scratch WHERE a = 1 AND b = 2');
COMMIT;

-- An exclusion constraint looks up the whole key.
CREATE TEMP TABLE once (a integer, b integer, EXCLUDE USING bloomtype (a WITH =, b WITH =) WITH (each_column = off));
INSERT INTO once SELECT i % 50, i / 50 FROM generate_series(1, 2500) i;
INSERT INTO once VALUES (3, 4);

-- VACUUM counts an index's rows, however many entries each has.
CREATE TABLE counted AS SELECT i AS a, i AS b FROM generate_series(1, 600) i;
CREATE INDEX counted_both ON counted USING bloomtype (a, b) WHERE a <= 300;
CREATE INDEX counted_key ON counted USING bloomtype (a, b) WITH (each_column = off) WHERE a <= 300;
VACUUM (DISABLE_PAGE_SKIPPING) counted;
SELECT relname, reltuples FROM pg_class WHERE relname IN ('counted_both', 'counted_key') ORDER BY 1;
