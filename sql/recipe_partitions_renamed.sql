-- Partition skipping hides no row when a name that it relies on passes to another object.
\set ECHO none
\i examples/partition_skipping.sql
\set ECHO all
\set VERBOSITY sqlstate
\pset format unaligned
SET client_min_messages = warning;

CREATE TABLE t (part integer, a integer, b integer) PARTITION BY LIST (part);
CREATE TABLE t0 PARTITION OF t FOR VALUES IN (0);
CREATE TABLE t1 PARTITION OF t FOR VALUES IN (1);
INSERT INTO t SELECT n % 2, n, n + 1 FROM generate_series(1, 20) AS n;
CALL skip_partitions('t', 'a', 1e-6);
CALL t_by_a.refresh();

-- The rows of WHERE a = key that find lacks, and how many partitions it reads for an absent key.
CREATE FUNCTION audit(OUT hidden bigint, OUT read_in_vain bigint) LANGUAGE sql AS $$
    SELECT (SELECT count(*) FROM t WHERE a IS NOT NULL AND NOT EXISTS (SELECT FROM t_by_a.find(t.a) AS f WHERE f.part = t.part)),
           (SELECT count(*) FROM t_by_a.candidates(-1))
$$;
CREATE PROCEDURE swap(command text, one text, other text) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format(command, one, 'spare');
    EXECUTE format(command, other, one);
    EXECUTE format(command, 'spare', other);
END $$;
SELECT * FROM audit();

-- Two columns swap names. Lookups read every partition, and a refresh is refused.
CALL swap('ALTER TABLE t RENAME %I TO %I', 'a', 'b');
INSERT INTO t (part, a, b) VALUES (0, 101, NULL), (0, 102, 103), (1, NULL, 104);
SELECT * FROM audit();
CALL t_by_a.refresh();

-- Swapped back, the old filters lack the keys that came meanwhile, and do not count.
CALL swap('ALTER TABLE t RENAME %I TO %I', 'a', 'b');
SELECT * FROM audit();
CALL t_by_a.refresh();
SELECT * FROM audit();

-- Likewise within the transaction that built the filters.
BEGIN;
CALL swap('ALTER TABLE t RENAME %I TO %I', 'a', 'b');
CALL swap('ALTER TABLE t RENAME %I TO %I', 'a', 'b');
CALL t_by_a.refresh();
CALL swap('ALTER TABLE t RENAME %I TO %I', 'a', 'b');
INSERT INTO t (part, a, b) VALUES (0, 201, 202);
CALL swap('ALTER TABLE t RENAME %I TO %I', 'a', 'b');
SELECT * FROM audit();
ROLLBACK;

-- A new column takes the name, and the old one is dropped with the trigger.
BEGIN;
ALTER TABLE t RENAME a TO old_a;
ALTER TABLE t ADD a integer DEFAULT 300;
SELECT * FROM audit();
ALTER TABLE t DROP old_a CASCADE;
SELECT * FROM audit();
CALL t_by_a.refresh();
ROLLBACK;

-- Partitions may swap names, and other columns may be renamed.
CALL swap('ALTER TABLE %I RENAME TO %I', 't0', 't1');
ALTER TABLE t RENAME b TO c;
INSERT INTO t VALUES (0, 401, 402);
CALL t_by_a.refresh();
SELECT * FROM audit();

-- Two schemas swap names, so that each trigger writes to the other's table.
CALL skip_partitions('t', 'c', 1e-6);
CALL t_by_c.refresh();
CALL swap('ALTER SCHEMA %I RENAME TO %I', 't_by_a', 't_by_c');
INSERT INTO t VALUES (0, 501, 502);
SELECT * FROM audit();
CALL t_by_a.refresh();
CALL swap('ALTER SCHEMA %I RENAME TO %I', 't_by_a', 't_by_c');
SELECT * FROM audit();
CALL t_by_a.refresh();
SELECT * FROM audit();

-- A table and its schema make way for new ones. The old function does not answer from the new table.
ALTER TABLE t RENAME TO old_t;
ALTER SCHEMA t_by_a RENAME TO old_t_by_a;
CREATE TABLE t (LIKE old_t) PARTITION BY LIST (part);
CALL skip_partitions('t', 'a');
SELECT * FROM old_t_by_a.find(1);

-- Over the recipe of 0.1.0, the file replaces the procedure, and a new schema is safe.
CREATE SCHEMA earlier;
SET search_path = earlier, public;
DROP SCHEMA t_by_a CASCADE;
CREATE TABLE t (part integer, a integer, b integer) PARTITION BY LIST (part);
CREATE TABLE t0 PARTITION OF t DEFAULT;
INSERT INTO t VALUES (0, 1, 2);
\set ECHO none
\i test/frozen/0.1.0/examples/partition_skipping.sql
\set ECHO all
CALL skip_partitions('t', 'a', 1e-6);
CALL t_by_a.refresh();
CALL swap('ALTER TABLE t RENAME %I TO %I', 'a', 'b');
SELECT hidden AS hidden_by_the_old_recipe FROM audit();
DROP SCHEMA t_by_a CASCADE;
\set ECHO none
\i examples/partition_skipping.sql
\set ECHO all
CALL skip_partitions('t', 'a', 1e-6);
CALL t_by_a.refresh();
CALL swap('ALTER TABLE t RENAME %I TO %I', 'a', 'b');
SELECT hidden FROM audit();
