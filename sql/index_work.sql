-- How much a scan reads: for keys that no row meets, for several conditions, and among dead rows.
-- The tables are temporary, so that no other session's snapshot can keep a dead row from pruning.
\i test/sql/index_helpers.sql
\i test/sql/pages_read.sql

CREATE DOMAIN list AS integer[];
CREATE TEMP TABLE t AS
SELECT nullif(i % 5, 0) AS k,
       CASE i % 5 WHEN 0 THEN NULL WHEN 1 THEN '{}' WHEN 2 THEN '{1, NULL}' ELSE ARRAY[1, i] END AS tags
FROM generate_series(1, 5000) i;
CREATE INDEX ON t USING bloomtype (k, tags);

-- No row can meet these, so nothing is read. A subquery hides its value from the planner.
SELECT agreed('t WHERE ' || condition) AS rows, pages_read('t WHERE ' || condition) AS pages, condition
FROM unnest(ARRAY[
	'tags @> ARRAY[NULL::integer]', $$tags @> '{1, NULL}'$$, $$'{{1}, {NULL}}' <@ tags$$,
	$$k = 1 AND tags @> '{NULL}'$$, $$tags && '{NULL}'$$, $$tags && '{}'$$, 'tags @> (SELECT NULL::integer[])',
	$$k = ANY ('{NULL}')$$, $$tags = ANY ((SELECT '{}'::list[])::list[])$$, $$tags = ANY ('{NULL}'::list[])$$,
	$$tags @> ANY ('{"{NULL}", "{1, NULL}"}'::list[])$$, $$tags && ANY ('{"{}", "{NULL}"}'::list[])$$,
	'k IN (1, 2) AND k IN (3, 4)', 'k IN (1, 2) AND k IN (2, 3) AND k IN (1, 3)', 'k IN (1, 2) AND k = 3::bigint',
	'k IS NULL AND k IS NOT NULL', 'k IS NULL AND k = 1', $$tags IS NULL AND tags @> '{}'$$,
	$$tags = '{}' AND tags @> '{1}'$$, $$tags = '{1, NULL}' AND tags && '{3, 4}'$$]) condition;

-- These look much the same, and do have rows.
SELECT * FROM agreed('t',
	$$tags = '{1, NULL}'$$, $$tags = '{1, NULL}' AND tags @> '{1}'$$, $$tags = '{1, 3}' AND tags && '{3, 4}'$$,
	$$tags = '{}' AND tags @> '{}'$$, $$tags @> '{1}' AND tags @> '{3}'$$, $$tags && '{1}' AND tags && '{3}'$$,
	'k IN (1, 2) AND k IN (2::bigint, 3)', 'k IS NULL AND k IS NULL AND tags IS NULL', 'k IS NOT NULL AND k = 1',
	$$k = 3 AND tags IS NOT NULL$$, $$tags = ANY ('{"{}", "{1, NULL}", "{1, 3}", NULL}'::list[])$$,
	$$tags @> ANY ('{"{NULL}", "{3, 1}", "{4}"}'::list[])$$, $$tags @> ANY ('{"{3}", "{}"}'::list[])$$,
	$$tags && ANY ('{"{3, 4}", "{NULL, 8}"}'::list[])$$);
DROP TABLE t;

-- Each key is in 2,048 rows or more. The B-tree finds two rows at once, and is picked while it is there.
CREATE TEMP TABLE t AS
SELECT i % 32 AS a, i / 32 % 32 AS b, i / 1024 % 32 AS c, i / 32768 AS d, 0 AS e
FROM generate_series(0, 65535) i;
CREATE INDEX t_btree ON t (a, b, c);
CREATE INDEX t_index ON t USING bloomtype (a, b, c, d, e);
ANALYZE t;
SELECT plan_has('t_btree', '* FROM t WHERE a = 1 AND b = 2 AND c = 3 AND d = 1') AS btree_picked;
DROP INDEX t_btree;
SELECT plan_has('t_index', '* FROM t WHERE a = 1 AND b = 2 AND c = 3 AND d = 1') AS picked_without_it;
DROP TABLE t;

-- Day 2 came after the build. It has none of the old rows, and all of the new.
CREATE TEMP TABLE t AS SELECT 1 AS day, i % 1000 AS k, 0 AS other FROM generate_series(1, 100000) i;
CREATE INDEX ON t USING bloomtype (day, k, other);
INSERT INTO t SELECT 2, CASE i % 50000 WHEN 0 THEN 7 END FROM generate_series(1, 100000) i;
SELECT agreed('t WHERE day = 2 AND k = 7'), pages_read('t WHERE day = 2 AND k = 7') < 100 AS few_pages;
DROP TABLE t;

-- Updates that are not HOT. Each way to scan keeps the row's dead entries from piling up.
CREATE PROCEDURE bump(scan text, condition text) LANGUAGE plpgsql AS $$
BEGIN
	FOR i IN 1..2000 LOOP
		PERFORM set_config(format('enable_%sscan', kind), (kind = scan)::text, true)
		FROM unnest('{seq, index, bitmap}'::text[]) kind;
		EXECUTE 'UPDATE t SET n = n + 1 WHERE ' || condition;
		COMMIT;
	END LOOP;
END $$;

CREATE TEMP TABLE t AS SELECT i AS k, 0 AS n FROM generate_series(1, 10000) i;
CREATE INDEX ON t (n);
CREATE INDEX t_index ON t USING bloomtype (k);
CALL bump('index', 'k = 1');
SELECT checked('t_index') < 10300 AS few_dead, n FROM t WHERE k = 1;
VACUUM t;
CALL bump('bitmap', 'k IN (2, -2)');
SELECT checked('t_index') < 10600 AS few_dead, n FROM t WHERE k = 2;
DROP INDEX t_index;
CREATE INDEX t_index ON t USING bloomtype (k) WHERE k < 0;
INSERT INTO t VALUES (-1, 0);
CALL bump('index', 'k < 0');
SELECT checked('t_index') < 300 AS few_dead, n FROM t WHERE k < 0;
DROP TABLE t;

-- Dead entries in a run, where they fill whole leaves. The file does not grow for their removal.
CREATE TEMP TABLE t AS SELECT i % 2 AS k, i AS n FROM generate_series(1, 120000) i;
CREATE INDEX t_index ON t USING bloomtype (k);
SELECT bytes AS before FROM bloomtype_index_info('t_index') \gset
DELETE FROM t WHERE k = 1 AND n < 119990;
SET enable_seqscan = off;
SET enable_bitmapscan = off;
SELECT n FROM t WHERE k = 1 LIMIT 1;
SELECT checked('t_index'), bytes = :before AS no_larger FROM bloomtype_index_info('t_index');
SELECT * FROM agreed('t', 'k = 0', 'k = 1');
DELETE FROM t;
SELECT count(n) FROM t WHERE k IN (0, 1);
SELECT checked('t_index') < 1000 AS few_dead;
INSERT INTO t SELECT i % 2, i FROM generate_series(1, 5000) i;
SELECT bloomtype_index_check('t_index'), agreed('t WHERE k = 1');
DROP TABLE t;

-- A queue. Its pages soon have too much room for the heap to prune them by itself.
CREATE TEMP TABLE t AS SELECT 1 AS k, generate_series(1, 3000) AS n;
CREATE INDEX t_index ON t USING bloomtype (k);
DO $$
BEGIN
	FOR i IN 1..2900 LOOP
		DELETE FROM t WHERE ctid = (SELECT ctid FROM t WHERE k = 1 LIMIT 1);
		COMMIT;
	END LOOP;
END $$;
SELECT checked('t_index') < 800 AS few_dead, agreed('t WHERE k = 1');
DROP TABLE t;

-- One dead row on each page, which nothing prunes. A scan does not read those pages a second time.
CREATE TEMP TABLE t WITH (fillfactor = 50) AS SELECT i % 200 AS k FROM generate_series(1, 40000) i;
CREATE INDEX ON t USING bloomtype (k);
DELETE FROM t WHERE k = 1;
SELECT pages_read('t WHERE k = 1') < 1.1 * pages_read('t WHERE k = 2') AS read_once;
DROP TABLE t;
