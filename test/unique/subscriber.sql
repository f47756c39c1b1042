-- A subscriber finds its rows through the index: as its replica identity, where it takes the first row
-- that it gets, and under REPLICA IDENTITY FULL. With 16 bits, most lookups meet other rows first.

\set tables 'CREATE TYPE mood AS ENUM (\'sad\', \'glad\');'
\set tables :tables 'CREATE TABLE by_key AS SELECT i AS k, 0 AS v FROM generate_series(1, 100000) i;'
\set tables :tables 'ALTER TABLE by_key ALTER k SET NOT NULL;'
\set tables :tables 'CREATE UNIQUE INDEX by_key_index ON by_key USING bloomtype (k) WITH (bits = 16);'
\set tables :tables 'ALTER TABLE by_key REPLICA IDENTITY USING INDEX by_key_index;'
\set tables :tables 'CREATE TABLE by_row AS SELECT nullif(i / 2, 7) AS k, \'sad\'::mood AS m, to_jsonb(i % 3) AS doc'
\set tables :tables ' FROM generate_series(1, 20000) i;'
\set tables :tables 'CREATE INDEX by_row_index ON by_row USING bloomtype (k, m, doc) WITH (bits = 16);'
\set tables :tables 'ALTER TABLE by_row REPLICA IDENTITY FULL;'
\set digest 'SELECT md5(ARRAY(SELECT t FROM by_key t WHERE v > 0 OR k > 99000 ORDER BY t)::text ||'
\set digest :digest ' ARRAY(SELECT t FROM by_row t ORDER BY t)::text)'

\c publisher
CREATE EXTENSION bloomtype;
:tables
CREATE PUBLICATION changes FOR ALL TABLES;
SELECT FROM pg_create_logical_replication_slot('changes', 'pgoutput');
UPDATE by_key SET v = k WHERE k > 99900;
DELETE FROM by_key WHERE k BETWEEN 99001 AND 99100;
UPDATE by_row SET m = 'glad' WHERE k IS NULL OR k % 100 = 0;
DELETE FROM by_row WHERE k % 100 = 1;
INSERT INTO by_key VALUES (0, 0);
:digest AS wanted \gset

\c bloomtype
:tables
CREATE SUBSCRIPTION changes CONNECTION :'source' PUBLICATION changes WITH (create_slot = false, copy_data = false);
SET statement_timeout = '60s';
DO $$ BEGIN WHILE NOT EXISTS (SELECT FROM by_key WHERE k = 0) LOOP PERFORM pg_sleep(0.01); END LOOP; END $$;
:digest = :'wanted' AS same_rows \gset
\if :same_rows
\else
DO $$ BEGIN RAISE 'the subscriber has changed other rows'; END $$;
\endif

-- A worker reports its scans at the latest when it ends. There were 402 changes to by_row.
ALTER SUBSCRIPTION changes DISABLE;
DO $$
BEGIN
	WHILE pg_stat_get_numscans('by_row_index'::regclass) < 402 LOOP
		PERFORM pg_sleep(0.01), pg_stat_clear_snapshot();
	END LOOP;
END $$;
