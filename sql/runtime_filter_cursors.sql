-- A scan decides how to read its table when it runs. For a cursor or a cached plan, the role, the
-- settings, the partitions and the indexes may have changed by then.
SELECT bloomtype_version() IS NOT NULL AS is_loaded;
SET bloomtype.enable_runtime_filters = on;
SET max_parallel_workers_per_gather = 0;
SET enable_nestloop = off;
SET enable_mergejoin = off;
CREATE SCHEMA cursors;
SET search_path = cursors, public;

CREATE FUNCTION shows(query text, words text) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    line text;
BEGIN
    FOR line IN EXECUTE 'EXPLAIN (ANALYZE) ' || query LOOP
        IF strpos(line, words) > 0 THEN
            RETURN true;
        END IF;
    END LOOP;
    RETURN false;
END $$;

CREATE TABLE wanted AS SELECT 15000 AS id UNION ALL SELECT 15001;
CREATE TABLE events (id int) PARTITION BY RANGE (id);
CREATE TABLE early_events PARTITION OF events FOR VALUES FROM (0) TO (10000);
CREATE TABLE other_events PARTITION OF events DEFAULT;
INSERT INTO events SELECT generate_series(0, 19999);
ANALYZE wanted, events;
CREATE VIEW wanted_events AS SELECT count(*) FROM events JOIN wanted USING (id);
SELECT shows('TABLE wanted_events', 'partition skipped');

-- The cursor still sees both rows in the default partition, from which they have been moved.
BEGIN;
DECLARE reader CURSOR FOR TABLE wanted_events;
CREATE TABLE late_events (id int);
WITH moved AS (DELETE FROM other_events RETURNING id) INSERT INTO late_events TABLE moved;
ALTER TABLE events ATTACH PARTITION late_events FOR VALUES FROM (10000) TO (20000);
FETCH reader;
-- A later statement may rely on the new bounds.
SELECT shows('TABLE wanted_events', 'partition skipped');
ROLLBACK;

-- It also sees them in a partition that has since been given other bounds.
BEGIN;
DECLARE reader CURSOR FOR TABLE wanted_events;
ALTER TABLE events DETACH PARTITION other_events;
DELETE FROM other_events;
ALTER TABLE events ATTACH PARTITION other_events FOR VALUES FROM (20000) TO (30000);
FETCH reader;
ROLLBACK;

-- The partitioned table itself may be gone.
BEGIN;
DECLARE reader CURSOR FOR TABLE wanted_events;
ALTER TABLE events DETACH PARTITION early_events;
ALTER TABLE events DETACH PARTITION other_events;
DROP VIEW wanted_events;
DROP TABLE events;
FETCH reader;
ROLLBACK;

CREATE TABLE items AS SELECT 1 AS tenant, i AS id, repeat('x', 100) AS name FROM generate_series(1, 30000) i;
CREATE INDEX items_index ON items (tenant, id);
ANALYZE items;
CREATE VIEW wanted_items AS SELECT id, length(name) FROM items JOIN wanted USING (id) WHERE tenant = 1;
SELECT shows('TABLE wanted_items', 'Access: bitmap');

-- The right to call a function is that of the role that opens the cursor.
CREATE FUNCTION decoded(int) RETURNS int IMMUTABLE LEAKPROOF COST 1 LANGUAGE plpgsql
AS 'BEGIN RETURN $1; END';
REVOKE EXECUTE ON FUNCTION decoded FROM PUBLIC;
CREATE FUNCTION open_items(code int, reader refcursor) RETURNS refcursor LANGUAGE plpgsql AS $$
BEGIN
    OPEN reader FOR SELECT id, length(name) FROM items JOIN wanted USING (id) WHERE tenant = decoded(code);
    RETURN reader;
END $$;
CREATE ROLE regress_cursor_reader;
SET plan_cache_mode = force_generic_plan;
PREPARE by_code (int) AS SELECT name FROM items JOIN wanted USING (id) WHERE tenant = decoded($1);
SELECT shows('EXECUTE by_code (1)', 'Access: bitmap');
EXECUTE by_code (NULL);
BEGIN;
SELECT open_items(1, 'reader');
SET LOCAL ROLE regress_cursor_reader;
FETCH ALL reader;
ROLLBACK;

-- An index-only scan reads a function's results without that right, so its loop's scan must too.
CREATE TABLE codes AS SELECT i * 50 AS id, i AS code FROM generate_series(1, 600) i;
CREATE INDEX ON codes (id, decoded(code), code);
ANALYZE codes;
GRANT USAGE ON SCHEMA cursors TO regress_cursor_reader;
GRANT SELECT ON items, codes TO regress_cursor_reader;
BEGIN;
SET LOCAL ROLE regress_cursor_reader;
SET LOCAL enable_nestloop = on;
SET LOCAL enable_hashjoin = off;
SET LOCAL enable_bitmapscan = off;
SET LOCAL enable_hashagg = off;
SET LOCAL enable_sort = off;
SET LOCAL enable_material = off;
SET LOCAL bloomtype.debug_force_runtime_filters = on;
\set coded 'SELECT count(*) FROM items WHERE EXISTS (SELECT FROM codes WHERE id = items.id AND decoded(code) > 3) AND name <> '''''
SELECT shows(:'coded', 'BloomtypeLoopFilter'), shows(:'coded', 'Index Only Scan');
:coded;
ROLLBACK;
DROP OWNED BY regress_cursor_reader;
DROP ROLE regress_cursor_reader;

-- A plain scan would not keep the index in use.
BEGIN;
DECLARE reader CURSOR FOR TABLE wanted_items;
FETCH reader;
REINDEX INDEX items_index;
FETCH reader;
ROLLBACK;

-- The same goes for a scan that is repeated.
BEGIN;
DECLARE reader CURSOR FOR
SELECT (SELECT sum(length(name)) FROM items JOIN wanted USING (id) WHERE tenant = 1 AND wanted.id + n > 0)
FROM generate_series(1, 4) n;
FETCH 2 reader;
REINDEX INDEX items_index;
FETCH ALL reader;
REINDEX INDEX items_index;
ROLLBACK;

-- Nor would a cached plan leave a lock on it.
PREPARE count_items AS SELECT sum(length) FROM wanted_items;
SELECT shows('EXECUTE count_items', 'Access: bitmap');
BEGIN;
EXECUTE count_items;
SELECT count(*) AS locks FROM pg_locks WHERE relation = 'items_index'::regclass AND pid = pg_backend_pid();
ROLLBACK;

-- A stable function may fail for want of a setting, leakproof or not. No row comes to this one.
CREATE FUNCTION own_tenant() RETURNS int STABLE LEAKPROOF COST 2 LANGUAGE plpgsql
AS $$BEGIN RETURN current_setting('cursors.tenant'); END$$;
SET cursors.tenant = 1;
PREPARE count_own AS
SELECT count(*) FROM items JOIN wanted USING (id) WHERE length(name) = 0 AND tenant = own_tenant();
EXECUTE count_own;
RESET cursors.tenant;
EXECUTE count_own;

-- A scan that is repeated keeps no memory for each time.
CREATE FUNCTION used_memory(int) RETURNS numeric STABLE LANGUAGE sql
AS $$SELECT sum(used_bytes) FROM pg_backend_memory_contexts WHERE name = 'ExecutorState'$$;
TRUNCATE events;
INSERT INTO events VALUES (1), (15000);
SET bloomtype.debug_force_runtime_filters = on;
SET jit = off;
SELECT sum(found) AS found, max(used) - min(used) < 8000 AS is_steady
FROM (SELECT (SELECT count(*) FROM events JOIN wanted USING (id) JOIN items USING (id)
              WHERE tenant = 1 AND wanted.id + n > 0) AS found,
             CASE WHEN n % 1000 = 0 THEN used_memory(n) END AS used
      FROM generate_series(1, 2000) n OFFSET 0) rounds;

SET client_min_messages = warning;
DROP SCHEMA cursors CASCADE;
