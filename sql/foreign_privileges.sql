-- A user of the other server who may read a table, but not all that we would ask or send.
\i test/sql/foreign_helpers.sql

CREATE ROLE regress_far_reader;
ALTER SERVER managed OPTIONS (ADD options '-c role=regress_far_reader');
ALTER SERVER extended OPTIONS (ADD options '-c role=regress_far_reader');
CREATE TABLE orders AS SELECT n, n % 1000 AS k FROM generate_series(1, 5000) n;
CREATE VIEW shown AS SELECT * FROM orders;
CREATE TABLE secret (LIKE orders);
GRANT SELECT ON orders, shown TO regress_far_reader;
CREATE FOREIGN TABLE far (n integer, k integer) SERVER managed OPTIONS (table_name 'orders');
CREATE FOREIGN TABLE far_view (n integer, k integer) SERVER managed OPTIONS (table_name 'shown');
CREATE FOREIGN TABLE unanalyzed (n integer, k integer) SERVER extended OPTIONS (table_name 'orders');
CREATE FOREIGN TABLE unreadable (n integer, k integer) SERVER managed OPTIONS (table_name 'secret');
CREATE TABLE shards (n integer, k integer) PARTITION BY RANGE (n);
CREATE FOREIGN TABLE low PARTITION OF shards FOR VALUES FROM (0) TO (9000)
SERVER managed OPTIONS (table_name 'orders', async_capable 'on');
CREATE FOREIGN TABLE high PARTITION OF shards DEFAULT SERVER managed OPTIONS (table_name 'shown', async_capable 'on');
CREATE TABLE many AS SELECT 7 * n AS k FROM generate_series(1, 2500) n;
ANALYZE orders, far, far_view, shards, many;
UPDATE pg_class SET reltuples = 1e6, relpages = 5000 WHERE relname = 'unanalyzed';

-- Each case runs in a subtransaction of its own, on a connection that those before it have used.
CREATE VIEW cases AS SELECT * FROM sent_each(
    'table', 'SELECT n FROM far JOIN dim USING (k)',
    'view', 'SELECT n FROM far_view JOIN dim USING (k)',
    'asynchronous', 'SELECT n FROM shards JOIN dim USING (k)',
    'statistics and Bloom', 'SELECT unanalyzed.n FROM unanalyzed JOIN many ON unanalyzed.n = many.k');

-- A parallel query cannot recover from an error, whether or not it gets workers.
CREATE FUNCTION in_parallel() RETURNS TABLE (has_gather boolean, sent text, rows numeric) LANGUAGE plpgsql
SET parallel_setup_cost = 0 SET parallel_tuple_cost = 0 SET min_parallel_table_scan_size = 0
SET max_parallel_workers_per_gather = 1 SET bloomtype.enable_runtime_filters = on AS $$
DECLARE
    plan jsonb;
BEGIN
    EXECUTE 'EXPLAIN (ANALYZE, FORMAT JSON) CREATE TEMP TABLE copied AS
             SELECT n, (SELECT count(*) FROM orders) FROM far_view JOIN dim USING (k)' INTO plan;
    RETURN QUERY SELECT plan @? '$.**."Node Type" ? (@ == "Gather")', jsonb_path_query_first(plan, '$.**.Sent') #>> '{}',
                        count(*)::numeric FROM copied;
    DROP TABLE copied;
END $$;

TABLE cases;
SELECT * FROM in_parallel();

REVOKE SELECT ON pg_class FROM PUBLIC;
TABLE cases;
SELECT * FROM in_parallel();

-- The transaction over there goes on, with its cursor and its changes.
GRANT INSERT ON orders TO regress_far_reader;
BEGIN;
SET LOCAL bloomtype.enable_runtime_filters = on;
INSERT INTO far VALUES (0, -1);
DECLARE rows CURSOR FOR SELECT n FROM far ORDER BY n;
MOVE 1 IN rows;
SELECT count(*) FROM far JOIN dim USING (k);
MOVE 2999 IN rows;
FETCH rows;
COMMIT;
DELETE FROM orders WHERE n = 0 RETURNING *;
GRANT SELECT ON pg_class TO PUBLIC;

REVOKE SELECT ON pg_depend, pg_stats FROM PUBLIC;
TABLE cases;
SELECT * FROM in_parallel();
GRANT SELECT ON pg_depend, pg_stats TO PUBLIC;

REVOKE EXECUTE ON FUNCTION regexp_matches(text, text, text) FROM PUBLIC;
SELECT oprcode::regprocedure AS probe FROM pg_operator
WHERE oid = '@>(bloom, anycompatible)'::regoperator \gset
REVOKE EXECUTE ON FUNCTION :probe FROM PUBLIC;
TABLE cases;
SELECT * FROM in_parallel();
GRANT EXECUTE ON FUNCTION regexp_matches(text, text, text), :probe TO PUBLIC;

-- The SQL for a user who may not look into the extension's schema must not name it, whatever is sent.
CREATE SCHEMA private;
ALTER EXTENSION bloomtype SET SCHEMA private;
CREATE VIEW extended_cases AS SELECT * FROM sent_each(
    'few keys', 'SELECT n FROM unanalyzed JOIN dim USING (k)',
    'many keys', 'SELECT unanalyzed.n FROM unanalyzed JOIN many ON unanalyzed.n = many.k');
TABLE extended_cases;
GRANT USAGE ON SCHEMA private TO regress_far_reader;
TABLE extended_cases;

-- A cursor's scan may first run for a role that has no user mapping, or under a savepoint that it outlives.
SET bloomtype.enable_runtime_filters = on;
SELECT sent FROM sent_each('sorted', 'SELECT n FROM far JOIN dim USING (k) ORDER BY n + 1');
BEGIN;
DECLARE for_other_role CURSOR FOR SELECT n FROM far JOIN dim USING (k) ORDER BY n + 1;
DECLARE under_savepoint CURSOR FOR SELECT n FROM far JOIN dim USING (k) ORDER BY n + 1;
DECLARE held CURSOR WITH HOLD FOR SELECT n FROM far JOIN dim USING (k) ORDER BY n + 1;
SET ROLE regress_far_reader;
FETCH for_other_role;
RESET ROLE;
SAVEPOINT s;
FETCH under_savepoint;
ROLLBACK TO s;
CLOSE under_savepoint;
COMMIT;
FETCH held;
CLOSE held;
RESET bloomtype.enable_runtime_filters;

-- With keys the other server would leave the index that guards a policy's division.
CREATE TABLE guarded AS SELECT n AS k, (n % 97 = 0)::int AS x, 'n' || n % 97 AS kind FROM generate_series(1, 20000) n;
CREATE UNIQUE INDEX ON guarded (k);
CREATE INDEX ON guarded (x) WHERE lower(upper(lower(kind))) = 'n0';
ALTER TABLE guarded ENABLE ROW LEVEL SECURITY;
CREATE POLICY rows ON guarded USING (lower(upper(lower(kind))) = 'n0' AND 10 / x > 0);
CREATE VIEW over_guarded AS SELECT k FROM guarded;
ALTER VIEW over_guarded OWNER TO regress_far_reader;
GRANT SELECT ON guarded TO regress_far_reader;
CREATE FOREIGN TABLE far_guarded (k integer) SERVER managed OPTIONS (table_name 'guarded');
CREATE FOREIGN TABLE far_over_guarded (k integer) SERVER managed OPTIONS (table_name 'over_guarded');
CREATE TABLE two_keys (k) AS VALUES (3), (97);
ANALYZE guarded, two_keys;
UPDATE pg_class SET reltuples = 20000, relpages = 100 WHERE relname IN ('far_guarded', 'far_over_guarded');
CREATE VIEW policy_cases AS SELECT * FROM sent_each(
    'table', 'SELECT k FROM far_guarded JOIN two_keys USING (k)',
    'view', 'SELECT k FROM far_over_guarded JOIN two_keys USING (k)');
TABLE policy_cases;
ALTER POLICY rows ON guarded USING (x = 1);
TABLE policy_cases;

-- What the scan itself may not read is still an error.
SELECT * FROM sent_each('no right', 'SELECT n FROM unreadable JOIN dim USING (k)');

DROP OWNED BY regress_far_reader;
DROP ROLE regress_far_reader;
