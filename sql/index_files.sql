-- Entries that wait in memory follow their file, whatever becomes of it before they are written.
\i test/sql/index_helpers.sql

-- What pg_repack and pg_squeeze do: no command announces it.
CREATE FUNCTION swap_files(a regclass, b regclass) RETURNS void LANGUAGE sql AS $$
	UPDATE pg_class c SET relfilenode = other.relfilenode, reltablespace = other.reltablespace
	FROM pg_class other WHERE (c.oid, other.oid) IN ((a, b), (b, a))
$$;
CREATE FUNCTION swap_tables() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
	PERFORM swap_files('t', 'twin'), swap_files('t_index', 'twin_index');
END $$;

-- The keys that the index finds, and its number of entries. It raises an error if it lacks a row.
CREATE FUNCTION contents(name text, OUT keys integer[], OUT entries bigint) LANGUAGE plpgsql AS $$
BEGIN
	EXECUTE format('SELECT array_agg(k ORDER BY k) FROM %s WHERE ctid = ANY ($1)', name) INTO keys
	USING rows_by('index', name || ' WHERE k = ANY (ints(1, 99))');
	entries := checked((name || '_index')::regclass);
END $$;

CREATE TABLE t (k integer, note varchar(10)) WITH (autovacuum_enabled = off);
CREATE TABLE twin (LIKE t) WITH (autovacuum_enabled = off);
CREATE INDEX t_index ON t USING bloomtype (k);
CREATE INDEX twin_index ON twin USING bloomtype (k);
CREATE VIEW both_tables AS SELECT name, (contents(name)).* FROM unnest('{t, twin}'::text[]) name;

-- RETURNING calls these while the entry of its row waits.
CREATE FUNCTION run(commands text) RETURNS boolean LANGUAGE plpgsql SET enable_seqscan = off AS $$
BEGIN
	EXECUTE commands;
	RETURN true;
END $$;
CREATE FUNCTION run_and_roll_back(commands text) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
	PERFORM run(commands);
	RAISE query_canceled;
EXCEPTION WHEN query_canceled THEN
	RETURN true;
END $$;
CREATE FUNCTION require_key(name regclass, key integer) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
	EXECUTE format('SELECT k FROM %s WHERE k = $1', name) INTO STRICT key USING key;
END $$;

-- A swap between statements, and one before the statement ends.
BEGIN;
INSERT INTO t VALUES (1);
SELECT swap_tables();
INSERT INTO t VALUES (2) RETURNING run('INSERT INTO twin VALUES (3) RETURNING swap_tables()');
COMMIT;
TABLE both_tables;

-- A swap, and then a scan, or inserts into both tables.
INSERT INTO twin VALUES (4) RETURNING run($$SELECT swap_tables(); SELECT require_key('t', 4)$$);
INSERT INTO twin VALUES (5)
RETURNING run('SELECT swap_tables(); INSERT INTO twin VALUES (6); INSERT INTO t VALUES (7)');
TABLE both_tables;

-- A swap that is rolled back, after the entries were written and before.
TRUNCATE t, twin;
INSERT INTO t VALUES (1) RETURNING run_and_roll_back($$SELECT swap_tables(); SELECT require_key('twin', 1)$$);
INSERT INTO twin VALUES (2) RETURNING run_and_roll_back('SELECT swap_tables(); INSERT INTO twin VALUES (3)');
TABLE both_tables;

-- A swap, after which the old table is emptied.
INSERT INTO t VALUES (3) RETURNING run('SELECT swap_tables(); TRUNCATE twin');
TABLE both_tables;

-- A file that goes to no index of ours cannot take the entries, so the insert fails.
CREATE INDEX twin_btree ON twin (k);
INSERT INTO t VALUES (4) RETURNING run($$SELECT swap_files('t_index', 'twin_btree'); SELECT 1$$);
DROP INDEX twin_btree;
TRUNCATE t, twin;
INSERT INTO t VALUES (3);

-- An event trigger adds a row when a command has begun, and is about to change the file.
CREATE SEQUENCE next_key START 10;
CREATE FUNCTION add_row() RETURNS event_trigger LANGUAGE plpgsql AS $$
BEGIN
	INSERT INTO t VALUES (nextval('next_key'));
END $$;
SET allow_in_place_tablespaces = on;
CREATE TABLESPACE regress_bloomtype_space LOCATION '';
DROP INDEX t_index;
CREATE INDEX t_index ON t USING bloomtype (k, note);
CREATE EVENT TRIGGER add_row ON ddl_command_start WHEN TAG IN ('ALTER TABLE', 'ALTER INDEX')
	EXECUTE FUNCTION add_row();

-- The file is copied.
ALTER INDEX t_index SET TABLESPACE regress_bloomtype_space;
BEGIN;
SET LOCAL enable_seqscan = off;
ALTER INDEX t_index SET TABLESPACE pg_default;
SELECT k FROM t WHERE k = 11;
COMMIT;
SELECT * FROM contents('t');

-- The table's file is copied, and the index's stays.
ALTER TABLE t SET TABLESPACE regress_bloomtype_space;
ALTER TABLE t SET TABLESPACE pg_default;
SELECT * FROM contents('t');

-- The index is dropped, and a new one gets its file.
SELECT pg_relation_filenode('t_index') AS file, 't_index'::regclass::oid AS index \gset
ALTER TABLE t ALTER note TYPE varchar(20);
SELECT pg_relation_filenode('t_index') = :file AS same_file, 't_index'::regclass <> :index AS new_index;
SELECT * FROM contents('t');

-- The table is rewritten without its dead row, so the new entry gets another TID.
DELETE FROM t WHERE k = 10;
ALTER TABLE t SET UNLOGGED;
SELECT * FROM contents('t');

-- A command is rolled back, with the row that its trigger made but not the earlier one.
BEGIN;
INSERT INTO t VALUES (1);
SAVEPOINT a;
ALTER INDEX t_index SET TABLESPACE regress_bloomtype_space;
ROLLBACK TO a;
COMMIT;
SELECT * FROM contents('t');

-- A temporary table's index hands its file on too.
CREATE TEMP TABLE t (k integer, note varchar(10));
CREATE INDEX t_index ON t USING bloomtype (k, note);
ALTER TABLE t ALTER note TYPE varchar(20);
SELECT * FROM contents('t');

-- The index is dropped for good.
ALTER TABLE t DROP note;
SELECT k FROM t ORDER BY k;

DROP EVENT TRIGGER add_row;
DROP TABLESPACE regress_bloomtype_space;
