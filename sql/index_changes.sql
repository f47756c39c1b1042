-- The index follows its table: merges, VACUUM, savepoints, triggers, EXCLUDE and DDL.
\i test/sql/index_helpers.sql

CREATE TABLE t (k integer, note text) WITH (autovacuum_enabled = off, fillfactor = 80);
CREATE INDEX t_index ON t USING bloomtype (k);
SELECT * FROM bloomtype_index_info('t_index');
SELECT agreed('t WHERE k = 1');

-- Batches of every size, each in a transaction of its own.
DO $$
DECLARE
	done integer := 0;
	size integer;
BEGIN
	FOREACH size IN ARRAY array_fill(1, '{700}') || array_fill(150, '{100}') || '{700, 5000, 30000, 1}'::integer[] LOOP
		INSERT INTO t SELECT generate_series(done + 1, done + size);
		done := done + size;
		COMMIT;
	END LOOP;
END $$;
SELECT checked('t_index'), count(*) FROM t;

-- A HOT update adds no entry, and another kind does.
UPDATE t SET note = 'hot' WHERE k % 1000 = 0;
SELECT checked('t_index');
UPDATE t SET k = -k WHERE k % 1000 = 1;
SELECT checked('t_index');
SELECT * FROM agreed('t', 'k = 1000', 'k = 1001', 'k = -1001');

-- VACUUM frees slots and cuts the table short. The same keys then land in the same slots.
DELETE FROM t WHERE k > 20000 OR k % 2 = 0;
VACUUM (INDEX_CLEANUP on) t;
SELECT checked('t_index') = count(*) AS no_dead_entries FROM t;
SELECT runs, pending FROM bloomtype_index_info('t_index');
INSERT INTO t SELECT generate_series(2, 30000, 2);
SELECT agreed('t WHERE k = ANY (ints(1, 60000))');
DELETE FROM t;
VACUUM t;
SELECT checked('t_index'), runs FROM bloomtype_index_info('t_index');

-- Freed pages are used again.
SELECT bytes AS before FROM bloomtype_index_info('t_index') \gset
INSERT INTO t SELECT generate_series(1, 10000);
SELECT bytes = :before AS no_larger FROM bloomtype_index_info('t_index');
TRUNCATE t;

-- A transaction finds its own rows, and a savepoint takes back only its own.
BEGIN;
INSERT INTO t VALUES (1);
SAVEPOINT a;
INSERT INTO t VALUES (2);
ROLLBACK TO a;
INSERT INTO t VALUES (3);
SAVEPOINT b;
INSERT INTO t VALUES (4);
RELEASE b;
SAVEPOINT c;
SELECT 1 / 0;
ROLLBACK TO c;
SELECT agreed('t WHERE k IN (1, 2, 3, 4)');
INSERT INTO t VALUES (5);
SAVEPOINT d;
TRUNCATE t;
INSERT INTO t VALUES (6);
ROLLBACK TO d;
INSERT INTO t VALUES (7);
SAVEPOINT e;
DROP INDEX t_index;
ROLLBACK TO e;
INSERT INTO t VALUES (8);
REINDEX INDEX t_index;
INSERT INTO t VALUES (9);
COMMIT;
SELECT k FROM t WHERE ctid = ANY (rows_by('index', 't WHERE k IN (1, 2, 3, 4, 5, 6, 7, 8, 9)'));
SELECT checked('t_index');

-- So do its triggers, and its parallel workers.
CREATE FUNCTION count_earlier() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
	NEW.note := cardinality(rows_by('index', 't WHERE k = ' || NEW.k));
	RETURN NEW;
END $$;
CREATE TRIGGER count_earlier BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION count_earlier();
INSERT INTO t VALUES (10), (10), (10) RETURNING *;
DROP TRIGGER count_earlier ON t;

BEGIN;
SELECT count(set_config(name, 'on', true)) FROM pg_settings WHERE name IN ('force_parallel_mode', 'debug_parallel_query');
SET LOCAL enable_seqscan = off;
SELECT plan_has('Single Copy', 'k FROM t WHERE k = 11');
INSERT INTO t VALUES (11);
SELECT k FROM t WHERE k = 11;
COMMIT;

-- A deferred trigger inserts while the transaction commits.
CREATE TABLE source (k integer);
CREATE FUNCTION copy_row() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN INSERT INTO t VALUES (NEW.k); RETURN NULL; END $$;
CREATE CONSTRAINT TRIGGER copy_row AFTER INSERT ON source INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION copy_row();
INSERT INTO source VALUES (12);
SELECT agreed('t WHERE k = 12');

-- Commands that rebuild or move it.
CREATE INDEX t_order ON t (note);
CLUSTER t USING t_order;
SELECT checked('t_index');
CLUSTER t USING t_index;
VACUUM FULL t;
REINDEX INDEX CONCURRENTLY t_index;
ALTER TABLE t ALTER k TYPE bigint;
ALTER TABLE t SET UNLOGGED;
ALTER INDEX t_index SET (bits = 40);
SELECT bits FROM bloomtype_index_info('t_index');
REINDEX INDEX t_index;
SELECT bits, checked('t_index'), agreed('t WHERE k = 10') FROM bloomtype_index_info('t_index');

-- A build that does not fit in memory, with one key in most rows.
CREATE TABLE large AS SELECT CASE WHEN i % 3 = 0 THEN i ELSE 0 END AS k FROM generate_series(1, 120000) i;
SET maintenance_work_mem = '1MB';
CREATE INDEX CONCURRENTLY large_index ON large USING bloomtype (k);
RESET maintenance_work_mem;
SELECT checked('large_index'), agreed('large WHERE k = 0'), agreed('large WHERE k = 300');

-- Workers give the entries of a serial build. Their errors, and a broken HOT chain, reach the leader.
DROP INDEX large_index;
ALTER TABLE large SET (parallel_workers = 2, fillfactor = 50), ADD note integer;
CREATE INDEX large_index ON large USING bloomtype (k);
CREATE INDEX CONCURRENTLY large_partial ON large USING bloomtype ((ARRAY[k, -k])) WHERE k > 0;
SELECT relname, reltuples, checked(oid) FROM pg_class WHERE relname IN ('large_index', 'large_partial') ORDER BY 1;
SET max_parallel_workers = 0;
REINDEX INDEX large_index;
RESET max_parallel_workers;
SELECT checked('large_index');
\set VERBOSITY terse
CREATE INDEX ON large USING bloomtype ((1 / (k - 60000)));
\set VERBOSITY default
BEGIN;
UPDATE large SET note = 1 WHERE k = 120000;
CREATE INDEX large_notes ON large USING bloomtype (note);
SELECT indcheckxmin FROM pg_index WHERE indexrelid = 'large_notes'::regclass;
COMMIT;
SELECT checked('large_notes'), agreed('large WHERE note = 1');

-- A scan with many lookups works from its own copies of pages, as far as its memory goes.
INSERT INTO large SELECT -i FROM generate_series(1, 2000) i;
INSERT INTO large SELECT -i FROM generate_series(2001, 2200) i;
SET work_mem = 64;
SELECT runs, pending, agreed('large WHERE k = ANY (ints(-3000, -1) || ints(1, 30000))')
FROM bloomtype_index_info('large_index');
RESET work_mem;

CREATE TEMP TABLE scratch (k text) ON COMMIT DELETE ROWS;
CREATE INDEX scratch_index ON scratch USING bloomtype (k);
INSERT INTO scratch VALUES ('gone');
BEGIN;
INSERT INTO scratch VALUES ('here');
SELECT checked('scratch_index'), agreed($$scratch WHERE k IN ('gone', 'here')$$);
COMMIT;
DROP TABLE scratch;

CREATE TABLE parted (day integer, k integer) PARTITION BY LIST (day);
CREATE TABLE day_1 PARTITION OF parted FOR VALUES IN (1);
CREATE INDEX parted_index ON parted USING bloomtype (k);
CREATE TABLE day_2 PARTITION OF parted FOR VALUES IN (2);
INSERT INTO parted SELECT 1 + i % 2, i / 2 FROM generate_series(0, 1999) i;
UPDATE parted SET day = 2 WHERE k = 7;
SELECT agreed('parted WHERE k = 7');
SELECT relid, checked(relid) FROM pg_partition_tree('parted_index') WHERE isleaf;

-- EXCLUDE is exact, although at 16 bits many of these keys share a prefix.
CREATE TABLE seen (url text, CONSTRAINT seen_once EXCLUDE USING bloomtype (url WITH =) WITH (bits = 16));
INSERT INTO seen SELECT 'page ' || i % 3000 FROM generate_series(1, 5000) i ON CONFLICT DO NOTHING;
SELECT count(*), count(DISTINCT url), checked('seen_once') FROM seen;
INSERT INTO seen VALUES ('page 7');
INSERT INTO seen VALUES ('new'), ('new');
UPDATE seen SET url = 'page 8' WHERE url = 'page 9';
INSERT INTO seen VALUES (NULL), (NULL), ('new');
DELETE FROM seen WHERE url = 'page 7';
INSERT INTO seen VALUES ('page 7');
ALTER TABLE parted DETACH PARTITION day_2;
ALTER TABLE day_2 ADD EXCLUDE USING bloomtype (k WITH =);

CREATE TABLE bookings (room integer, days integer[], EXCLUDE USING bloomtype (room WITH =, days WITH &&) DEFERRABLE);
INSERT INTO bookings VALUES (1, '{1, 2}'), (2, '{1, 2}'), (1, '{3}'), (1, '{}'), (1, '{}');
INSERT INTO bookings VALUES (1, '{4, 2}');
UPDATE bookings SET room = 3 - room;

-- What the two functions refuse.
SELECT bloomtype_index_info('t_order');
SELECT bloomtype_index_check('t');
SELECT bloomtype_index_check('parted_index');
SELECT bloomtype_index_info(0);
BEGIN;
CREATE ROLE regress_bloomtype_reader;
GRANT USAGE ON SCHEMA filter_test TO regress_bloomtype_reader;
GRANT SELECT ON seen TO regress_bloomtype_reader;
SET LOCAL ROLE regress_bloomtype_reader;
SELECT bloomtype_index_check('seen_once');
SELECT bloomtype_index_check('t_index');
ROLLBACK;

-- The check notices a row that cannot be found: this function is not as immutable as it claims.
CREATE FUNCTION shifted(k bigint) RETURNS bigint IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN k; END';
CREATE INDEX t_shifted ON t USING bloomtype (shifted(k));
CREATE OR REPLACE FUNCTION shifted(k bigint) RETURNS bigint IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN k + 1; END';
SELECT outcome($$bloomtype_index_check('t_shifted')$$);
