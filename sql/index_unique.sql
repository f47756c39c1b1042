-- UNIQUE in one session. Needs PostgreSQL 18; see the _1.out file.
\i test/sql/index_helpers.sql
SELECT current_setting('server_version_num')::integer < 180000 AS cannot_run \gset
\if :cannot_run
\echo skipped: a unique index needs PostgreSQL 18
\quit
\endif

-- Inserts and updates are checked row by row, and NULLs are distinct.
CREATE TABLE t (k integer, note text);
CREATE UNIQUE INDEX t_key ON t USING bloomtype (k);
INSERT INTO t VALUES (1, 'one'), (2, 'two'), (NULL, 'a'), (NULL, 'b');
DO $$
DECLARE
	one text;
	other text;
BEGIN
	INSERT INTO t VALUES (1);
	ASSERT false;
EXCEPTION WHEN unique_violation THEN
	GET STACKED DIAGNOSTICS one = TABLE_NAME, other = CONSTRAINT_NAME;
	ASSERT one = 't' AND other = 't_key';
END $$;
INSERT INTO t VALUES (1, 'again');
INSERT INTO t VALUES (3, 'twice'), (3, 'twice');
UPDATE t SET k = k + 1;
UPDATE t SET k = k - 1;
COPY t FROM stdin;
5	five
0	again
\.

-- A key is free once its row is deleted, rolled back or truncated, and not before.
BEGIN;
DELETE FROM t WHERE k = 0;
INSERT INTO t VALUES (0, 'new');
SAVEPOINT a;
INSERT INTO t VALUES (7, 'undone');
DELETE FROM t WHERE k = 1;
ROLLBACK TO a;
INSERT INTO t VALUES (7, 'seven');
SAVEPOINT b;
INSERT INTO t VALUES (1, 'not deleted after all');
ROLLBACK TO b;
TRUNCATE t;
INSERT INTO t VALUES (7, 'truncated');
ROLLBACK TO b;
COMMIT;
UPDATE t SET note = note || '!';
INSERT INTO t VALUES (7, 'after a HOT update');
SELECT * FROM t ORDER BY k, note;

-- Upserts, also beside a second unique index that is or is not their arbiter.
CREATE UNIQUE INDEX t_note ON t USING bloomtype (lower(note)) WHERE k > 0;
INSERT INTO t VALUES (7, 'x'), (8, 'eight'), (8, 'y') ON CONFLICT (k) DO NOTHING RETURNING *;
INSERT INTO t VALUES (8, 'Eight'), (9, 'nine') ON CONFLICT (k) DO UPDATE SET note = excluded.note RETURNING *;
INSERT INTO t VALUES (9, 'z') ON CONFLICT (k) DO UPDATE SET note = 'no' WHERE t.note = 'z' RETURNING *;
INSERT INTO t VALUES (10, 'p'), (10, 'q') ON CONFLICT (k) DO UPDATE SET note = excluded.note;
INSERT INTO t VALUES (9, 'z') ON CONFLICT (k) DO UPDATE SET k = 8;
INSERT INTO t VALUES (10, 'NINE') ON CONFLICT (k) DO NOTHING;
INSERT INTO t VALUES (10, 'NINE'), (9, 'z'), (-1, 'nine') ON CONFLICT DO NOTHING RETURNING *;
INSERT INTO t VALUES (10, 'NINE') ON CONFLICT (lower(note)) WHERE k > 0 DO UPDATE SET k = excluded.k RETURNING *;
INSERT INTO t VALUES (11, 'NINE') ON CONFLICT (lower(note)) DO NOTHING;
UPDATE t SET k = 12 WHERE k = -1;
MERGE INTO t USING (VALUES (20), (20)) s (k) ON t.k = s.k WHEN NOT MATCHED THEN INSERT VALUES (s.k);
SELECT bloomtype_index_check('t_key'), bloomtype_index_check('t_note');

-- The key is not shown to a user who may not read it.
CREATE ROLE regress_bloomtype_writer;
GRANT USAGE ON SCHEMA filter_test TO regress_bloomtype_writer;
GRANT INSERT ON t TO regress_bloomtype_writer;
SET ROLE regress_bloomtype_writer;
INSERT INTO t VALUES (7);
RESET ROLE;
DROP OWNED BY regress_bloomtype_writer;
DROP ROLE regress_bloomtype_writer;
DROP TABLE t;

-- With 16 bits, nearly every key shares them with another, and so does NULL.
CREATE TABLE t AS SELECT i AS k, 0 AS hits FROM generate_series(1, 250000) i;
CREATE UNIQUE INDEX t_key ON t USING bloomtype (k) NULLS NOT DISTINCT WITH (bits = 16);
SET enable_seqscan = off;
SET enable_bitmapscan = off;
EXPLAIN (ANALYZE, COSTS OFF, TIMING OFF, SUMMARY OFF, BUFFERS OFF) SELECT * FROM t WHERE k IS NULL;
RESET enable_seqscan;
RESET enable_bitmapscan;
INSERT INTO t SELECT i, 0 FROM generate_series(250001, 252000) i;
INSERT INTO t SELECT i, 0 FROM generate_series(251001, 253000) i ON CONFLICT (k) DO UPDATE SET hits = t.hits + 1;
INSERT INTO t VALUES (NULL, 0) ON CONFLICT (k) DO UPDATE SET hits = t.hits + 1 RETURNING *;
INSERT INTO t VALUES (NULL, 0) ON CONFLICT (k) DO UPDATE SET hits = t.hits + 1 RETURNING *;
INSERT INTO t VALUES (NULL, 0) ON CONFLICT DO NOTHING RETURNING *;
INSERT INTO t VALUES (NULL, 0);
SELECT hits, count(*), min(k), max(k) FROM t GROUP BY hits ORDER BY hits;

-- A parallel build with little memory finds the one duplicate, but not once it is deleted.
DROP INDEX t_key;
INSERT INTO t VALUES (123456, 0);
SET maintenance_work_mem = '64MB';
ALTER TABLE t SET (parallel_workers = 1);
CREATE UNIQUE INDEX t_key ON t USING bloomtype (k, hits);
SET maintenance_work_mem = '1MB';
CREATE UNIQUE INDEX t_key ON t USING bloomtype (k);
BEGIN;
DELETE FROM t WHERE ctid = (SELECT max(ctid) FROM t WHERE k = 123456);
CREATE UNIQUE INDEX t_key ON t USING bloomtype (k);
COMMIT;
RESET maintenance_work_mem;
DROP TABLE t;

-- Keys of several columns and kinds, with and without entries for each column.
CREATE TYPE mood AS ENUM ('sad', 'glad');
CREATE TABLE t (m mood, n numeric, tags text[], doc jsonb, span int4range);
CREATE UNIQUE INDEX t_pair ON t USING bloomtype (m, n) NULLS NOT DISTINCT WITH (each_column = off);
CREATE UNIQUE INDEX t_tags ON t USING bloomtype (tags);
CREATE UNIQUE INDEX t_doc ON t USING bloomtype (doc, span);
INSERT INTO t VALUES ('sad', 1, '{a, b}', '{"a": 1}', '[1,2]'), ('sad', NULL, '{b, a}', '{"a": 1}', NULL),
                     (NULL, NULL, '{a, b, NULL}', '{"a": 1}', NULL), ('glad', 1, '{{a, b}}', '{"a": 1, "b": {}}', '[1,2]');
INSERT INTO t (m, n) VALUES ('sad', 1.00);
INSERT INTO t (m, n) VALUES ('sad', NULL);
INSERT INTO t (n, tags) VALUES (2, '{a, b, NULL}');
INSERT INTO t (n, doc, span) VALUES (2, '{"a": 1.0}', '[1,3)');
INSERT INTO t (m, n) VALUES ('sad', NULL), ('glad', NULL) ON CONFLICT (n, m) DO UPDATE SET span = 'empty' RETURNING m, tags, span;
INSERT INTO t (n, tags) VALUES (2, '{b, a}'), (3, '{a}') ON CONFLICT (tags) DO NOTHING RETURNING n;
SELECT agreed($$t WHERE tags @> '{a}'$$), bloomtype_index_check('t_pair'), bloomtype_index_check('t_tags'),
       bloomtype_index_check('t_doc');

-- A failed CREATE INDEX CONCURRENTLY leaves an invalid index, which REINDEX checks again.
CREATE UNIQUE INDEX CONCURRENTLY t_n ON t USING bloomtype (n);
REINDEX INDEX t_n;
DELETE FROM t WHERE m = 'glad';
REINDEX INDEX t_n;
REINDEX TABLE CONCURRENTLY t;
VACUUM FULL t;
INSERT INTO t (m, n) VALUES ('glad', 3);
UPDATE t SET n = 3.4 WHERE n = 1;
ALTER TABLE t ALTER n TYPE integer;
DROP TABLE t;

-- A partitioned table, as the target of a foreign key.
CREATE TABLE parted (m mood NOT NULL, k bigint NOT NULL, note text) PARTITION BY LIST (m);
CREATE TABLE sad PARTITION OF parted FOR VALUES IN ('sad');
CREATE UNIQUE INDEX ON parted USING bloomtype (k);
CREATE UNIQUE INDEX parted_key ON parted USING bloomtype (m, k);
CREATE TABLE glad (note text, k bigint NOT NULL, m mood NOT NULL);
INSERT INTO glad VALUES ('a', 1, 'glad'), ('b', 1, 'glad');
ALTER TABLE parted ATTACH PARTITION glad FOR VALUES IN ('glad');
DELETE FROM glad WHERE note = 'b';
ALTER TABLE parted ATTACH PARTITION glad FOR VALUES IN ('glad');
INSERT INTO parted VALUES ('sad', 1, 'c'), ('glad', 1, 'd') ON CONFLICT (m, k) DO UPDATE SET note = parted.note || '+' RETURNING *;
UPDATE parted SET m = 'glad' WHERE m = 'sad';
CREATE TABLE child (m mood, k integer, FOREIGN KEY (m, k) REFERENCES parted (m, k) ON UPDATE CASCADE);
INSERT INTO child VALUES ('sad', 1);
INSERT INTO child VALUES ('sad', 2);
UPDATE parted SET k = 2 WHERE m = 'sad';
DELETE FROM parted;
TABLE child;

-- Checks of a row that is updated all the time remove its dead entries, with no scan of this index.
CREATE TEMP TABLE busy (k integer, n integer);
CREATE INDEX ON busy (n);
CREATE UNIQUE INDEX busy_key ON busy USING bloomtype (k);
INSERT INTO busy VALUES (1, 0);
DO $$ BEGIN FOR i IN 1..1500 LOOP UPDATE busy SET n = n + 1; COMMIT; END LOOP; END $$;
SELECT checked('busy_key') < 600 AS few_entries;

-- The check finds two rows with one key. Only a change to the catalog can bring that about.
CREATE TABLE t AS SELECT i % 1000 AS k FROM generate_series(1, 1001) i;
CREATE INDEX t_key ON t USING bloomtype (k);
UPDATE pg_index SET indisunique = true WHERE indexrelid = 't_key'::regclass;
SELECT bloomtype_index_check('t_key');
DROP INDEX t_key;

-- The build reads the two rows again, so the expression can see how far that phase has come.
CREATE FUNCTION watch(k integer) RETURNS integer IMMUTABLE LANGUAGE plpgsql AS $$
BEGIN
	IF k = 1 THEN
		PERFORM pg_stat_clear_snapshot();
		RAISE NOTICE '%', (SELECT (phase, tuples_total) FROM pg_stat_progress_create_index WHERE pid = pg_backend_pid());
	END IF;
	RETURN k;
END $$;
CREATE UNIQUE INDEX ON t USING bloomtype (watch(k));
