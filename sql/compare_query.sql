-- bloomtype_compare: what it reports, what it refuses, and that it leaves nothing behind.
SET max_parallel_workers_per_gather = 0;
SET jit = off;

-- No table has more rows than ANALYZE samples.
SET default_statistics_target = 400;
CREATE TABLE customers AS SELECT i AS id, i % 100 AS region FROM generate_series(1, 1000) i;
CREATE TABLE orders AS SELECT i AS id, i % 1000 + 1 AS customer FROM generate_series(1, 20000) i;
ANALYZE customers, orders;
\set join 'SELECT o.id FROM orders o JOIN customers c ON c.id = o.customer WHERE c.region = 7'

CREATE FUNCTION compared(query text, OUT same_rows boolean, OUT filters integer, OUT plan_changed boolean)
LANGUAGE sql AS 'SELECT same_rows, filters, plan_changed FROM bloomtype_compare(query, 1)';

-- It needs no LOAD, says that filters are off, and leaves them so.
SELECT off_ms > 0 AND on_ms > 0 AND abs(speed_up * on_ms / off_ms - 1) < 0.05 AS timed, same_rows, filters, plan_changed
FROM bloomtype_compare(:'join');
SHOW bloomtype.enable_runtime_filters;
SET bloomtype.enable_runtime_filters = on;

-- The trace tells of each join once.
SET bloomtype.trace_runtime_filters = on;
SELECT filters FROM bloomtype_compare(:'join');
RESET bloomtype.trace_runtime_filters;

-- Queries as people type them, of types that have no equality, and with no row or no column.
SELECT compared(query)
FROM unnest(ARRAY[E'-- A comment.\n' || :'join' || E';\n', 'TABLE customers', 'VALUES (1)', 'SELECT WHERE false',
                  'SELECT FROM customers', $$SELECT '{}'::json, point(1, 2), ROW(1, NULL), NULL$$]) AS query;

-- These queries can tell whether filters are on. The order of rows does not count, and all else does.
CREATE FUNCTION is_on() RETURNS boolean STABLE RETURN current_setting('bloomtype.enable_runtime_filters')::boolean;
SELECT compared('SELECT id FROM customers ORDER BY CASE WHEN is_on() THEN id ELSE -id END');
SELECT compared('SELECT is_on()');
SET client_min_messages = warning;
SELECT label, (compared(format('SELECT * FROM (VALUES %s) a WHERE is_on() UNION ALL
                                SELECT * FROM (VALUES %s) b WHERE NOT is_on()', a, b))).same_rows
FROM (VALUES ('the same', '(1), (2)', '(2), (1)'),
             ('a row twice', '(1), (1), (3)', '(2), (2), (3)'),
             ('other counts', '(1), (1), (2)', '(1), (2), (2)'),
             ('columns swapped', '(1, 2)', '(2, 1)'),
             ('values in other rows', '(1, 3), (2, 4)', '(1, 4), (2, 3)'),
             ('a moved boundary', $$('ab', 'c')$$, $$('a', 'bc')$$),
             ('NULL and empty', '(NULL::text)', $$('')$$),
             ('a moved NULL', '(NULL::int, 1)', '(1, NULL::int)')) AS cases (label, a, b);
RESET client_min_messages;

-- Rows that change by themselves are not judged. A view may hide the cause, and a function may lie.
CREATE VIEW dice AS SELECT random() < 2 AS certain;
SELECT compared('TABLE dice');
CREATE TEMP SEQUENCE runs;
CREATE FUNCTION next_run() RETURNS bigint STABLE LANGUAGE plpgsql AS $$ BEGIN RETURN nextval('runs'); END $$;
SELECT compared('SELECT next_run()');

-- There is a warm-up each way, and then the rounds.
SELECT setval('runs', 1, false);
SELECT same_rows FROM bloomtype_compare('SELECT next_run() > 0', rounds => 4);
SELECT currval('runs');

-- A filtered join takes the place of lookups, unless that is forbidden.
CREATE TABLE lines AS SELECT i AS id, i * 7919 % 20000 + 1 AS order_id FROM generate_series(1, 100000) i;
CREATE INDEX ON lines (order_id);
ANALYZE lines;
SET enable_mergejoin = off;
\set lookups 'SELECT l.id FROM lines l JOIN orders o ON o.id = l.order_id WHERE o.customer < 5'
SELECT same_rows, plan_changed FROM compared(:'lookups');
SET bloomtype.enable_plan_changes = off;
SELECT same_rows, plan_changed FROM compared(:'lookups');
RESET bloomtype.enable_plan_changes;

-- These filters keep PostgreSQL's joins, but read what its plan does not, or in another order.
CREATE FUNCTION changes(query text, OUT allowed text, OUT forbidden text) LANGUAGE plpgsql AS $$
BEGIN
    allowed = compared(query);
    SET LOCAL bloomtype.enable_plan_changes = off;
    forbidden = compared(query);
    SET LOCAL bloomtype.enable_plan_changes = on;
END $$;
BEGIN;
SET LOCAL enable_nestloop = off;
SELECT * FROM changes('WITH w AS (SELECT customer, id FROM orders)
                       SELECT w.id FROM w JOIN customers c ON c.id = customer WHERE region = 7 UNION ALL
                       SELECT w.id FROM w JOIN customers c ON c.id = customer WHERE region = 8') AS of_cte;
SELECT * FROM changes(:'lookups') AS of_index;
SET LOCAL enable_nestloop = on;
SET LOCAL enable_hashjoin = off;
SELECT * FROM changes('SELECT n FROM customers c
                       LEFT JOIN (SELECT customer, count(*) AS n FROM orders GROUP BY 1) o ON customer = c.id
                       WHERE c.id < 4') AS of_outer_rows;
CREATE INDEX ON customers (id);
SET LOCAL enable_memoize = off;
SELECT * FROM changes('SELECT region FROM orders o JOIN customers c ON c.id = o.id') AS of_loop;
ROLLBACK;

-- To test the pages of a sequential scan or of a bitmap is no change of plan.
BEGIN;
SET LOCAL enable_nestloop = off;
SELECT compared(:'join' || ' AND o.id > 5');
SET LOCAL enable_seqscan = off;
SET LOCAL enable_indexscan = off;
CREATE INDEX ON orders (id);
CREATE INDEX ON customers (region);
SELECT compared(:'join' || ' AND o.id > 5');
ROLLBACK;

-- The query gets parallel workers. Here the leader takes no part, so any row is a worker's.
BEGIN;
SET LOCAL max_parallel_workers_per_gather = 2;
SET LOCAL parallel_setup_cost = 0;
SET LOCAL parallel_tuple_cost = 0;
SET LOCAL min_parallel_table_scan_size = 0;
SET LOCAL parallel_leader_participation = off;
CREATE FUNCTION outside(leader integer, id integer) RETURNS boolean STABLE PARALLEL SAFE LANGUAGE plpgsql AS $$
BEGIN
    ASSERT pg_backend_pid() <> leader;
    RETURN true;
END $$;
SELECT compared(format('%s AND outside(%s, o.id)', :'join', pg_backend_pid()));
ROLLBACK;

-- It sees what the transaction has written, and the transaction can go on writing.
BEGIN;
INSERT INTO customers VALUES (0, 0);
SELECT compared('SELECT 1 / count(*) FROM customers WHERE id = 0');
INSERT INTO customers VALUES (-1, 0);
ROLLBACK;

-- What a run changes in a temporary table or a setting is undone before the next.
CREATE TEMP TABLE scratch (id integer PRIMARY KEY);
CREATE FUNCTION scribble() RETURNS text LANGUAGE sql AS $$
    INSERT INTO scratch VALUES (1);
    SELECT set_config('work_mem', '77MB', false);
$$;
SELECT compared('SELECT scribble()');
SELECT count(*), current_setting('work_mem') = '77MB' AS is_set FROM scratch;

-- Errors leave no setting changed, also where they are caught.
CREATE FUNCTION refusal(query text, rounds integer DEFAULT 1) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    RETURN bloomtype_compare(query, rounds);
EXCEPTION WHEN OTHERS OR query_canceled THEN
    ASSERT is_on() AND NOT current_setting('transaction_read_only')::boolean;
    RETURN SQLSTATE || ' ' || SQLERRM;
END $$;
CREATE FUNCTION wipe() RETURNS void LANGUAGE sql AS 'DELETE FROM orders';
CREATE SEQUENCE numbers;
\pset format unaligned
SELECT query, refusal(query)
FROM unnest(ARRAY['DELETE FROM orders', 'UPDATE orders SET id = 0', 'INSERT INTO scratch VALUES (1)', 'DROP TABLE orders',
                  'WITH gone AS (DELETE FROM scratch RETURNING id) TABLE gone', 'SELECT * INTO copied FROM orders',
                  'SELECT 1 INTO copied UNION SELECT 2', 'SELECT FROM orders FOR UPDATE', 'SELECT wipe()',
                  $$SELECT nextval('numbers')$$, $$SELECT set_config('transaction_read_only', 'off', true), wipe()$$,
                  'EXPLAIN SELECT 1', 'COMMIT', 'SELECT 1; SELECT 2', ' ', 'SELECT $1', 'SELECT 1 / 0',
                  'SELECT pg_cancel_backend(pg_backend_pid()), pg_sleep(60)']) AS query;
SELECT refusal('SELECT 1', rounds) FROM unnest('{0, 1001}'::integer[]) AS rounds;
\pset format aligned
SELECT count(*) FROM orders;
SELECT bloomtype_compare(NULL) IS NULL AS of_null;
SELECT bloomtype_compare('SELECT id, nonesuch FROM orders');

-- It has the caller's rights.
BEGIN;
CREATE ROLE regress_bloomtype_guest;
GRANT SELECT ON customers TO regress_bloomtype_guest;
ALTER TABLE customers ENABLE ROW LEVEL SECURITY;
CREATE POLICY first_region ON customers USING (region = 1);
SET LOCAL ROLE regress_bloomtype_guest;
SELECT compared('SELECT 1 / (count(*) = 10)::integer FROM customers');
SELECT refusal(:'join');
ROLLBACK;

-- The statistics need the library in shared_preload_libraries, which this server may have.
CREATE FUNCTION is_refused(statement text) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE statement;
    RETURN false;
EXCEPTION WHEN SQLSTATE '55000' THEN
    RETURN SQLERRM ~ 'shared_preload_libraries';
END $$;
SELECT is_refused('TABLE bloomtype_stat_runtime_filters') = (current_setting('shared_preload_libraries') !~ 'bloomtype')
       AS as_preloaded;
