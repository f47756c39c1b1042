-- The conditions that the index serves, against a sequential scan; and when the planner picks it.
\i test/sql/index_helpers.sql

CREATE FUNCTION rows_between(first integer, last integer)
RETURNS TABLE (id integer, hundred integer, one integer, word text, tags integer[]) LANGUAGE sql AS $$
	SELECT i, i % 100, 1, nullif('w' || i % 1000, 'w0'),
	       CASE i % 50 WHEN 0 THEN NULL WHEN 1 THEN '{}' WHEN 2 THEN '{NULL}'
	                   ELSE ARRAY[i % 7, i % 11, i % 7, 100 + i % 5000] END
	FROM generate_series(first, last) i
$$;

-- With 16 bits, most lookups also meet other keys' rows. The entries are in runs and the pending list.
CREATE TABLE t WITH (autovacuum_enabled = off) AS SELECT * FROM rows_between(1, 20000);
CREATE INDEX t_index ON t USING bloomtype (id, hundred, one, word, tags) WITH (bits = 16);
INSERT INTO t SELECT * FROM rows_between(20001, 20200);
INSERT INTO t SELECT * FROM rows_between(20201, 20220);
ANALYZE t;
SELECT runs > 1 AS several_runs, pending > 0 AS some_pending, false_rows > 2 AS many_false_rows, bits
FROM bloomtype_index_info('t_index');

SELECT bloomtype_index_check('t_index');

-- So little memory that scans of many rows take several windows.
SET work_mem = 64;
SELECT * FROM agreed('t',
	'id = 1', 'id = 20100', 'id = 20220', 'id = 0', 'hundred = 7', 'one = 1',
	'id IN (5, 5, 20219, -1, NULL)', $$id = ANY ('{{1, 2}, {3, 4}}')$$, 'id = ANY (ARRAY(SELECT generate_series(1, 30000, 30)))',
	$$id = ANY ((SELECT '{}'::integer[])::integer[])$$, 'id = ANY ((SELECT NULL)::integer[])', 'id = (SELECT NULL::integer)',
	'word IS NULL', 'id IS NULL', 'word IS NOT NULL AND hundred = 0',
	$$hundred = 7 AND word = 'w107'$$, $$hundred = 8 AND word = 'w107'$$, 'one = 1 AND id = 20210',
	'one = 1 AND hundred IN (1, 2, 3)', 'id IN (1, 2, 3) AND id IN (3, 4)',
	$$tags @> '{3}'$$, $$tags @> '{3, 10, 3}'$$, $$tags @> '{3, NULL}'$$, $$tags @> '{}'$$, $$'{153}' <@ tags$$,
	$$tags && '{103, 104, 10}'$$, $$tags && '{}'$$, $$tags && '{NULL}'$$, 'tags IS NULL',
	$$tags = '{}'$$, $$tags = '{NULL}'$$, $$tags = '{3, 3, 3, 103}'$$, $$tags @> '{1}' AND hundred = 15$$);
RESET work_mem;

-- The inner side of a nested loop, and a cursor that goes back.
SET enable_hashjoin = off;
SET enable_mergejoin = off;
SELECT plan_has('Index Cond: \(id = i', 'id FROM generate_series(-9, 300) i JOIN t ON id = i');
SELECT count(*), sum(id) FROM generate_series(-9, 300) i JOIN t ON id = i;
RESET enable_hashjoin;
RESET enable_mergejoin;
BEGIN;
DECLARE c SCROLL CURSOR FOR SELECT id FROM t WHERE id IN (1, 2, 3);
FETCH ALL c;
FETCH BACKWARD 2 c;
COMMIT;

-- A partial index is scanned with no key, and has the rows with NULLs and empty arrays too.
DROP INDEX t_index;
CREATE INDEX t_partial ON t USING bloomtype (tags) WHERE hundred < 4;
INSERT INTO t SELECT * FROM rows_between(21001, 21100);
SELECT * FROM agreed('t', 'hundred < 4', $$hundred = 3 AND tags @> '{3}'$$);
VACUUM t;
SET enable_seqscan = off;
SELECT plan_has('t_partial', 'count(*) FROM t WHERE hundred < 4'), count(*) FROM t WHERE hundred < 4;
RESET enable_seqscan;
DROP INDEX t_partial;

-- With default settings, it is picked for a few rows, and left for keys that are on most pages.
CREATE INDEX t_index ON t USING bloomtype (id, hundred, one, tags, lower(word));
ANALYZE t;
SELECT plan_has('t_index', '* FROM t WHERE ' || condition) AS picked, condition
FROM unnest(ARRAY['id = 5', 'id IN (1, 2, 3)', 'id = 5 OR id = 9000', $$lower(word) = 'w5'$$, $$tags @> '{153}'$$,
                  'id IS NULL', 'one = 1', 'id IS NOT NULL', $$tags @> '{}'$$, $$tags && '{0, 1, 2, 3, 4, 5}'$$,
                  'id > 5']) condition;
SELECT plan_has('t_index', 'count(*) FROM t') AS picked_to_count;

-- The estimate counts the rows read in vain: here, one lookup in three meets one.
DROP INDEX t_index;
CREATE INDEX t_index ON t USING bloomtype (id) WITH (bits = 16);
SET enable_indexscan = off;
SELECT plan_has('t_index .* rows=13 ', '* FROM t WHERE id IN (1, 2, 3, 4, 5, 6, 7, 8, 9, 10)');
RESET enable_indexscan;
