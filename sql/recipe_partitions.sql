-- Partition skipping: the same rows as a plain scan, from fewer partitions.
\set ECHO none
\i examples/partition_skipping.sql
\set ECHO all
\set VERBOSITY terse
\pset format unaligned
SET DateStyle = ISO;

-- The partitions that a query scans, by the server's own counters.
CREATE FUNCTION scanned(parent regclass, query text) RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    before jsonb := (SELECT jsonb_object_agg(relid, pg_stat_get_xact_numscans(relid))
                     FROM pg_partition_tree(parent));
BEGIN
    EXECUTE query;
    RETURN ARRAY(SELECT relid::text FROM pg_partition_tree(parent)
                 WHERE pg_stat_get_xact_numscans(relid) > (before ->> relid::text)::bigint ORDER BY 1);
END $$;

-- Looks up every key of a table. That must give each row that has a key, once.
CREATE FUNCTION audit(parent regclass, key_column text, schema_name text, OUT rows bigint, OUT wrong bigint)
LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('WITH exact AS (SELECT * FROM %1$s WHERE num_nonnulls(%2$I) = 1),
                         found AS (SELECT f.* FROM (SELECT DISTINCT %2$I FROM exact) AS k (key), %3$I.find(key) AS f)
                    SELECT (SELECT count(*) FROM exact), count(*)
                    FROM ((TABLE exact EXCEPT ALL TABLE found) UNION ALL (TABLE found EXCEPT ALL TABLE exact)) AS d',
                   parent, key_column, schema_name) INTO rows, wrong;
END $$;

CREATE FUNCTION id(n integer) RETURNS uuid IMMUTABLE RETURN md5(n::text)::uuid;
CREATE TABLE events (day date, trace_id uuid, n integer) PARTITION BY RANGE (day);
CREATE TABLE jan PARTITION OF events FOR VALUES FROM (MINVALUE) TO ('2025-02-01');
CREATE TABLE feb PARTITION OF events FOR VALUES FROM ('2025-02-01') TO ('2025-03-01');
CREATE TABLE mar PARTITION OF events FOR VALUES FROM ('2025-03-01') TO ('2025-04-01');
CREATE TABLE other PARTITION OF events DEFAULT;
INSERT INTO events SELECT date '2024-12-31' + n, id(n), n FROM generate_series(1, 100) AS n;
INSERT INTO events VALUES ('2025-03-15', id(1), 101), ('2025-03-15', id(1), 101), (NULL, id(102), 102),
                          ('2025-01-15', NULL, 103);
CREATE VIEW audited_events AS SELECT * FROM audit('events', 'trace_id', 'events_by_trace_id');
CREATE FUNCTION reads(n integer) RETURNS text[]
RETURN scanned('events', format('SELECT * FROM events_by_trace_id.find(%L)', id(n)));

-- Until the first refresh, every partition is read.
CALL skip_partitions('events', 'trace_id', fpr => 1e-6);
TABLE audited_events;
SELECT reads(40);
CALL events_by_trace_id.refresh();
TABLE audited_events;
SELECT n, reads(n) FROM unnest('{1, 40, 95, 102, 999}'::int[]) AS n;
SELECT scanned('events', 'SELECT * FROM events WHERE trace_id = id(40)') AS plain;
SELECT * FROM events_by_trace_id.find(NULL);
SELECT DISTINCT target_fpr FROM events_by_trace_id.summary, bloom_info(f);

PREPARE lookup AS SELECT * FROM events_by_trace_id.find($1);
SET plan_cache_mode = force_custom_plan;
SELECT scanned('events', 'EXECUTE lookup(id(40))'), scanned('events', 'EXECUTE lookup(id(1))');
SET plan_cache_mode = force_generic_plan;
SELECT scanned('events', 'EXECUTE lookup(id(40))'), scanned('events', 'EXECUTE lookup(id(1))');
EXECUTE lookup(id(40));
RESET plan_cache_mode;

-- Every way of writing a key is seen before the next refresh.
INSERT INTO events VALUES ('2025-01-05', id(201), 201);
INSERT INTO feb VALUES ('2025-02-05', id(202), 202);
COPY events FROM STDIN;
2025-03-05	00000000-0000-0000-0000-000000000203	203
\.
UPDATE events SET trace_id = id(204) WHERE n = 103;
UPDATE events SET day = '2025-03-20' WHERE n = 2;
UPDATE events SET trace_id = NULL WHERE n = 4;
SET session_replication_role = replica;
INSERT INTO events VALUES ('2025-01-05', id(205), 205);
RESET session_replication_role;
CREATE FUNCTION rekey() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.trace_id := id(NEW.n); RETURN NEW; END $$;
CREATE TRIGGER rekey BEFORE UPDATE ON events FOR EACH ROW EXECUTE FUNCTION rekey();
UPDATE events SET n = 206 WHERE n = 3;
DROP TRIGGER rekey ON events;
-- An update that keeps the key and the partition adds nothing.
UPDATE events SET n = n;
SELECT partition, count(*) FROM events_by_trace_id.pending GROUP BY 1 ORDER BY 1;
TABLE audited_events;
SELECT reads(201), reads(2);

-- A refresh adds a few keys without a scan, and builds anew where the keys have doubled.
INSERT INTO events SELECT '2025-06-01', id(n), n FROM generate_series(301, 330) AS n;
SELECT scanned('events', 'CALL events_by_trace_id.refresh()');
SELECT count(*) FROM events_by_trace_id.pending;
TABLE audited_events;
SELECT reads(201), reads(330);

-- Deleting a filter has it built anew, without the keys that have left.
DELETE FROM events_by_trace_id.summary WHERE partition = 'jan'::regclass;
CALL events_by_trace_id.refresh();
SELECT reads(2);

-- A partition that changes while the trigger is not watching loses its filter.
ALTER TABLE events DETACH PARTITION feb;
INSERT INTO feb VALUES ('2025-02-06', id(401), 401);
ALTER TABLE events ATTACH PARTITION feb FOR VALUES FROM ('2025-02-01') TO ('2025-03-01');
ALTER TABLE mar DISABLE TRIGGER events_by_trace_id;
INSERT INTO mar VALUES ('2025-03-06', id(402), 402);
ALTER TABLE mar ENABLE ALWAYS TRIGGER events_by_trace_id;
SELECT reads(999);
TABLE audited_events;
CALL events_by_trace_id.refresh();
SELECT reads(999), reads(401), reads(402);

-- Likewise within one transaction.
BEGIN;
ALTER TABLE mar ENABLE ALWAYS TRIGGER events_by_trace_id;
ALTER TABLE mar DISABLE TRIGGER events_by_trace_id;
ALTER TABLE mar ENABLE ALWAYS TRIGGER events_by_trace_id;
CALL events_by_trace_id.refresh();
ALTER TABLE mar DISABLE TRIGGER events_by_trace_id;
INSERT INTO mar VALUES ('2025-03-06', id(403), 403);
ALTER TABLE mar ENABLE ALWAYS TRIGGER events_by_trace_id;
COMMIT;
SELECT n FROM events_by_trace_id.find(id(403));

-- A trigger that replication would not fire does not count as watching.
ALTER TABLE mar ENABLE TRIGGER events_by_trace_id;
CALL events_by_trace_id.refresh();
SELECT reads(999);
ALTER TABLE mar ENABLE ALWAYS TRIGGER events_by_trace_id;

-- Partitions come and go. One that starts empty still gets the rate that was asked for.
INSERT INTO events VALUES ('2025-06-01', id(501), 501);
DROP TABLE other;
CREATE TABLE apr PARTITION OF events FOR VALUES FROM ('2025-04-01') TO ('2025-05-01');
TRUNCATE feb;
CALL events_by_trace_id.refresh();
INSERT INTO events VALUES ('2025-04-01', id(502), 502);
CALL events_by_trace_id.refresh();
SELECT reads(40), reads(502), (SELECT count(*) FROM events_by_trace_id.pending) AS pending;
SELECT partition, key_family, target_fpr FROM events_by_trace_id.summary, bloom_info(f) ORDER BY 1;
TABLE audited_events;

-- The key's type cannot change under the filters.
ALTER TABLE events ALTER trace_id TYPE uuid USING id(n + 1);

-- Writers need no new rights. Readers need the recipe's, and are held to the parent's row security.
CREATE ROLE regress_recipe_user;
GRANT INSERT, SELECT ON events TO regress_recipe_user;
ALTER TABLE events ENABLE ROW LEVEL SECURITY;
CREATE POLICY odd ON events USING (n % 2 = 1);
SET ROLE regress_recipe_user;
INSERT INTO events VALUES ('2025-01-01', id(6), 601);
SELECT n FROM events_by_trace_id.find(id(6));
RESET ROLE;
GRANT USAGE ON SCHEMA events_by_trace_id TO regress_recipe_user;
GRANT SELECT ON ALL TABLES IN SCHEMA events_by_trace_id TO regress_recipe_user;
SET ROLE regress_recipe_user;
SELECT n FROM events_by_trace_id.find(id(6));
RESET ROLE;
DROP OWNED BY regress_recipe_user;
DROP ROLE regress_recipe_user;

-- A renamed table is followed, whatever the search path.
ALTER TABLE events RENAME TO old_events;
CREATE TABLE events (LIKE old_events);
SET search_path = '';
INSERT INTO public.old_events VALUES ('2025-01-01', public.id(6), 602);
CALL events_by_trace_id.refresh();
SELECT n FROM events_by_trace_id.find(public.id(6)) ORDER BY n;
RESET search_path;

BEGIN ISOLATION LEVEL REPEATABLE READ;
CALL events_by_trace_id.refresh();
ROLLBACK;

SET client_min_messages = warning;
DROP SCHEMA events_by_trace_id CASCADE;
SELECT count(*) AS triggers FROM pg_trigger WHERE tgname = 'events_by_trace_id';

-- Awkward names and keys; lists, two levels, an expression, and columns in another order.
CREATE SCHEMA "Their %s";
CREATE TABLE "Their %s"."it's $$ a ""log""" (region text, n integer, "K %I $$'" varchar) PARTITION BY LIST (region);
\set log '"Their %s"."it''s $$ a ""log"""'
CREATE TABLE north PARTITION OF :log FOR VALUES IN ('o''er', '%s', '$1', NULL);
CREATE TABLE south PARTITION OF :log FOR VALUES IN ('s') PARTITION BY RANGE ((n % 10));
CREATE TABLE "south %s" PARTITION OF south FOR VALUES FROM (0) TO (5);
CREATE TABLE south_high (gone integer, "K %I $$'" varchar, n integer, region text);
ALTER TABLE south_high DROP gone;
ALTER TABLE south ATTACH PARTITION south_high FOR VALUES FROM (5) TO (10);
CALL skip_partitions(:'log', 'K %I $$''', 1e-6, schema_name => '%s "find" $$');
INSERT INTO :log VALUES ('o''er', 1, 'it''s'), ('%s', 2, ''), (NULL, 3, '007'), ('s', 4, '7'), ('s', 5, '{a,"b"}'),
                        ('$1', 6, (SELECT string_agg(md5(i::text), '') FROM generate_series(1, 500) AS i));
CALL "%s ""find"" $$".refresh();
INSERT INTO :log VALUES ('s', 7, 'NULL');
SELECT * FROM audit(:'log', 'K %I $$''', '%s "find" $$');
SELECT key, scanned(:'log', format('SELECT * FROM %I.find(%L)', '%s "find" $$', key))
FROM unnest(ARRAY['007', '7', 'NULL', '07']) AS key;

-- Two lookups on one table, whose bounds only ISO style and full precision print exactly.
CREATE TYPE pair AS (a integer, b text);
CREATE TABLE readings (at timestamptz, gone integer, x float8, code char(4), pair pair) PARTITION BY RANGE (at, x);
CREATE TABLE low PARTITION OF readings
FOR VALUES FROM (MINVALUE, MINVALUE) TO ('2025-01-01 00:00Z', 0.30000000000000004);
CREATE TABLE high PARTITION OF readings
FOR VALUES FROM ('2025-01-01 00:00Z', 0.30000000000000004) TO (MAXVALUE, MAXVALUE);
CALL skip_partitions('readings', 'code');
CALL skip_partitions('readings', 'pair');
ALTER TABLE readings DROP gone, ADD later text;
INSERT INTO readings VALUES ('2025-01-01 00:00Z', 0.3, 'ab', (1, NULL)), ('2025-01-01 01:00Z', 0, 'abcd', (NULL, NULL));
CALL readings_by_code.refresh();
CALL readings_by_pair.refresh();
INSERT INTO readings VALUES ('2024-01-01 00:00Z', 0, 'c', (2, 'x'));
CALL readings_by_pair.refresh();
SET DateStyle = SQL;
SET TimeZone = 'Asia/Kolkata';
SET extra_float_digits = 0;
SELECT * FROM audit('readings', 'code', 'readings_by_code');
SELECT * FROM audit('readings', 'pair', 'readings_by_pair');

-- What cannot work is refused at once.
CREATE TABLE hashed (n integer, k uuid) PARTITION BY HASH (n);
CREATE TABLE documents (n integer, body jsonb) PARTITION BY LIST (n);
\set VERBOSITY sqlstate
CALL skip_partitions('low', 'code');
CALL skip_partitions('hashed', 'k');
CALL skip_partitions('readings', 'CODE');
CALL skip_partitions('readings', 'code');
CALL skip_partitions('readings', 'x', fpr => 2);
CALL skip_partitions('readings', 'x', schema_name => repeat('x', 64));
CALL skip_partitions('documents', 'body');
