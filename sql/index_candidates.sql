-- bloomtype_index_candidates: which indexes it lists, and that its statements run and give the size that it said.
LOAD 'bloomtype';
SET bloomtype.enable_runtime_filters = on;
\pset format unaligned

-- Runs a statement, gives the size of what it made, and undoes it.
CREATE FUNCTION built(statement text) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    before oid[] := ARRAY(SELECT indexrelid FROM pg_index);
    bytes bigint;
BEGIN
    EXECUTE replace(statement, ' CONCURRENTLY ', ' ');
    SELECT sum(pg_relation_size(indexrelid)) INTO bytes FROM pg_index WHERE indexrelid <> ALL (before);
    RAISE SQLSTATE 'UNDO1';
EXCEPTION WHEN SQLSTATE 'UNDO1' THEN
    RETURN bytes;
END $$;
CREATE FUNCTION listed(of_table regclass) RETURNS TABLE (index regclass, statement text, gives_up text, is_near boolean)
LANGUAGE sql AS $$
    SELECT index, create_statement, gives_up, 1.0 * estimated_bytes / built(create_statement) BETWEEN 0.8 AND 1.2
    FROM bloomtype_index_candidates(of_table) ORDER BY index::text COLLATE "C"
$$;

-- No table has more rows than ANALYZE samples. Indexes with a low fill factor are large for few rows.
CREATE SCHEMA "Odd ""schema""";
CREATE TABLE "Odd ""schema"""."order" AS
SELECT i AS id, i % 5000 AS "Tenant; --", md5(i::text)::uuid AS token, md5(i::text) AS email, ARRAY[i, -i, 0] AS tags,
       jsonb_build_object('a', i, 'b', -i) AS payload, timestamptz '2020-01-01' + i * interval '1 s' AS at, i::money AS price
FROM generate_series(1, 20000) i;
\set orders '"Odd ""schema"""."order"'
CREATE INDEX by_token ON :orders (token DESC);
CREATE INDEX by_hash ON :orders USING hash (email);
CREATE INDEX by_pattern ON :orders (email COLLATE "C" text_pattern_ops) INCLUDE (id);
CREATE INDEX by_expression ON :orders (lower(email), (id + 1)) WHERE id % 2 = 0 AND email <> 'it''s';
CREATE INDEX by_pair ON :orders ("Tenant; --", email);
CREATE INDEX by_covered_pair ON :orders (token, id);
CREATE INDEX by_tags ON :orders (tags);
CREATE INDEX by_payload ON :orders (payload);
CREATE INDEX by_time ON :orders (at) WITH (fillfactor = 50);
CREATE INDEX saves_little ON :orders ("Tenant; --") WHERE id < 5000;
CREATE INDEX has_no_class ON :orders (price) WITH (fillfactor = 50);
CREATE INDEX has_no_hash ON :orders ((ARRAY[price]));
CREATE INDEX is_gin ON :orders USING gin (tags);
ANALYZE :orders;
SELECT * FROM listed(:'orders');

-- The greatest saving comes first, and the bytes are the file's.
SELECT bool_and(bytes - estimated_bytes <= before) AS in_order, bool_and(bytes = pg_relation_size(index)) AS sized,
       bool_and(on_table = :'orders'::regclass) AS placed
FROM (SELECT *, lag(bytes - estimated_bytes) OVER () AS before FROM bloomtype_index_candidates) c;

-- A statement runs as it stands, and its index is then no longer listed.
SELECT create_statement FROM bloomtype_index_candidates WHERE index::text ~ 'by_token' \gexec
SELECT count(*) FROM bloomtype_index_candidates WHERE index::text ~ 'by_token';

-- It reads no table, keeps no lock, and shows a role only the tables that it may read.
BEGIN;
SELECT pg_stat_get_xact_blocks_fetched(:'orders'::regclass) AS fetched \gset
SELECT count(*) FROM bloomtype_index_candidates;
SELECT pg_stat_get_xact_blocks_fetched(:'orders'::regclass) - :fetched AS pages_read,
       (SELECT count(*) FROM pg_locks WHERE relation = :'orders'::regclass AND pid = pg_backend_pid()) AS locks;
CREATE ROLE regress_bloomtype_guest;
SET LOCAL ROLE regress_bloomtype_guest;
SELECT count(*) FROM bloomtype_index_candidates;
RESET ROLE;

-- Like pg_stats, it hides a table from a role that may see only some of its rows.
GRANT SELECT ON :orders TO regress_bloomtype_guest;
SET LOCAL ROLE regress_bloomtype_guest;
SELECT count(*) > 0 AS is_listed FROM bloomtype_index_candidates;
RESET ROLE;
ALTER TABLE :orders ENABLE ROW LEVEL SECURITY;
SET LOCAL ROLE regress_bloomtype_guest;
SELECT count(*) > 0 AS is_listed FROM bloomtype_index_candidates;
RESET ROLE;
GRANT pg_monitor TO regress_bloomtype_guest;
SET LOCAL ROLE regress_bloomtype_guest;
SELECT count(*) FROM bloomtype_index_candidates;
ROLLBACK;

-- It runs none of the functions that an index names, since they would have the caller's rights. A new
-- session has not cached their results.
CREATE FUNCTION one() RETURNS integer IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN 1; END';
CREATE INDEX by_function ON :orders ((email || one()::text)) WHERE id > one();
CREATE INDEX ON :orders USING bloomtype ((email || one()::text)) WHERE id < one();
CREATE OR REPLACE FUNCTION one() RETURNS integer IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RAISE ''called''; END';
\connect
LOAD 'bloomtype';
SET bloomtype.enable_runtime_filters = on;
SELECT create_statement FROM bloomtype_index_candidates WHERE index::text ~ 'by_function';
DROP TABLE :orders;
DROP SCHEMA "Odd ""schema""";

-- Keys with many rows, scattered or side by side, and a table that was never analyzed.
SET default_statistics_target = 500;
CREATE TABLE lines WITH (autovacuum_enabled = off) AS
SELECT i AS id, i % 3 AS few, i % 25 AS scattered, i / 15000 AS ordered, (150000 / i) AS skewed,
       CASE WHEN i % 10 = 0 THEN i END AS mostly_null
FROM generate_series(1, 150000) i;
CREATE INDEX ON lines (id);
SELECT index, is_near FROM listed('lines');
SELECT format('CREATE INDEX ON lines (%s)', key) FROM unnest('{few, scattered, ordered, skewed, mostly_null}'::text[]) key \gexec
ANALYZE lines;
SELECT index, is_near FROM listed('lines');
DROP TABLE lines;

-- A partitioned index is one row. It is left out if anything needs the index of one partition.
CREATE TABLE events (part int, token text) PARTITION BY LIST (part);
CREATE TABLE events_0 PARTITION OF events FOR VALUES IN (0);
CREATE TABLE events_1 PARTITION OF events FOR VALUES IN (1);
INSERT INTO events SELECT i % 2, md5(i::text) FROM generate_series(1, 20000) i;
CREATE INDEX ON events (token);
ANALYZE events;
SELECT * FROM listed(NULL);
ALTER TABLE events_1 CLUSTER ON events_1_token_idx;
SELECT * FROM listed(NULL);
DROP TABLE events;

-- Unique indexes are listed where the access method can keep them unique, unless something needs them.
CREATE TABLE users (id text PRIMARY KEY, referenced text UNIQUE, identity text NOT NULL UNIQUE, constrained text UNIQUE,
                    deferred text UNIQUE DEFERRABLE, excluded text, plain text, EXCLUDE (excluded WITH =));
CREATE UNIQUE INDEX ON users (plain);
CREATE TABLE logins (referenced text REFERENCES users (referenced));
INSERT INTO users SELECT k, k, k, k, k, k, k FROM generate_series(1, 8000) i, md5(i::text) k;
ANALYZE users;
CREATE FUNCTION are_unique(VARIADIC expected text[]) RETURNS boolean LANGUAGE sql AS $$
    SELECT ARRAY(SELECT concat_ws(' ', index, substring(gives_up FROM 'PRIMARY KEY|UNIQUE'))
                 FROM listed('users') WHERE is_near AND statement ~ '^CREATE UNIQUE' AND gives_up ~ 'removal')
           = CASE WHEN can THEN expected ELSE '{}' END
           AND (SELECT count(*) FROM bloomtype_index_candidates) = cardinality(expected) * can::integer
    FROM pg_am, pg_indexam_has_property(oid, 'can_unique') AS can WHERE amname = 'bloomtype'
$$;
SELECT are_unique('users_constrained_key UNIQUE', 'users_identity_key UNIQUE', 'users_plain_idx');
ALTER TABLE users REPLICA IDENTITY USING INDEX users_identity_key;
SELECT are_unique('users_constrained_key UNIQUE', 'users_pkey PRIMARY KEY', 'users_plain_idx');

SET bloomtype.enable_runtime_filters = off;
SELECT count(*) FROM bloomtype_index_candidates('logins');
