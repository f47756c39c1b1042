-- Foreign scans send filters in each kind of plan where that is legal. "fetched" is rounded to tens.
\i test/sql/foreign_helpers.sql

CREATE TABLE orders AS SELECT n, n % 1000 AS k, n % 20 AS j FROM generate_series(1, 5000) n;
CREATE FOREIGN TABLE far (n integer, k integer, j integer) SERVER managed OPTIONS (table_name 'orders');
CREATE FOREIGN TABLE estimated (n integer, k integer, j integer)
SERVER extended OPTIONS (table_name 'orders', use_remote_estimate 'on');

-- To scan this costs more than to start a foreign scan, so a hash join would read an outer row first.
CREATE TABLE costly WITH (fillfactor = 10) AS SELECT n, n AS k FROM generate_series(1, 4000) n;
ANALYZE orders, far, estimated, costly;

SELECT * FROM sent_each(
    'inner join', 'SELECT n FROM far JOIN dim USING (k)',
    'remote estimates', 'SELECT n FROM estimated JOIN dim USING (k)',
    'semi join', 'SELECT n FROM far WHERE k IN (SELECT k FROM dim)',
    'the side that an outer join drops', 'SELECT n FROM dim LEFT JOIN far USING (k)',
    'the side that it keeps', 'SELECT n FROM far LEFT JOIN dim USING (k)',
    'anti join', 'SELECT n FROM far WHERE NOT EXISTS (SELECT FROM dim WHERE dim.k = far.k)',
    'two joins', 'SELECT n FROM far JOIN dim USING (k) JOIN (VALUES (2), (3)) v (j) ON far.j = v.j',
    'beside a parameter', 'SELECT n FROM far JOIN dim USING (k) WHERE n > (SELECT max(id) FROM fact)',
    'beside a condition that stays', $$SELECT n FROM far JOIN dim USING (k) WHERE concat(n) <> '3'$$,
    'below groups', 'SELECT * FROM (SELECT k, sum(length(concat(n))) FROM far GROUP BY k) g JOIN dim USING (k)',
    'sorted, then limited', 'SELECT n FROM far JOIN dim USING (k) ORDER BY n + 0 LIMIT 3');

-- What the other server does whole, it still does.
SELECT * FROM sent_each(
    'a limit there', 'SELECT n FROM (SELECT * FROM far ORDER BY n LIMIT 50) f JOIN dim USING (k)',
    'groups there', 'SELECT * FROM (SELECT j, count(*) FROM estimated GROUP BY j) g JOIN dim USING (j)',
    'a join there', 'SELECT * FROM (SELECT a.k FROM estimated a JOIN estimated b USING (n) OFFSET 0) f JOIN dim USING (k)');
SELECT node->>'Operation' AS operation, node ? 'Sends Runtime Filters' AS sends
FROM nodes(plan_of('UPDATE estimated a SET j = 0 FROM estimated b WHERE a.n = b.k AND b.n = 7')) node
WHERE node->>'Node Type' = 'Foreign Scan';

SET enable_hashjoin = off;
SET enable_mergejoin = on;
SELECT * FROM sent_each('merge join', 'SELECT n FROM dim LEFT JOIN far USING (k)');
RESET enable_hashjoin;
SET enable_mergejoin = off;

-- A join builds first if that cannot fail. Otherwise it reads a row, builds, and starts again.
CREATE VIEW failing AS SELECT n, k, 1 / (n - 4500) AS trap FROM orders;
CREATE FOREIGN TABLE far_failing (n integer, k integer, trap integer) SERVER managed OPTIONS (table_name 'failing');
UPDATE pg_class SET reltuples = 5000, relpages = 30 WHERE relname = 'far_failing';
SET bloomtype.debug_force_runtime_filters = on;
SET join_collapse_limit = 1;
SET cpu_tuple_cost = 0.1;
\set builds_first 'SELECT far.n FROM far JOIN costly USING (k) WHERE costly.n <= 4'
\set restarts 'SELECT far.n FROM far JOIN costly USING (k) WHERE costly.n * 2 = 2'
SELECT * FROM sent_each(
    'builds first', :'builds_first',
    'starts again, though its first row matches', :'restarts',
    'starts another join again', 'SELECT far.n FROM far JOIN costly a USING (k) JOIN costly b ON far.j = b.k
                                  WHERE a.n <= 600 AND b.n * 2 = 2',
    'never builds', 'SELECT far.n FROM far JOIN costly USING (k) WHERE far.n + 0 < 0 IS TRUE AND 1 / (costly.n - 9) = 1');
SELECT node->'Actual Loops' AS loops FROM unnest(ARRAY[:'builds_first', :'restarts']) query, nodes(plan_of(query)) node
WHERE node->>'Node Type' = 'Foreign Scan';
SET bloomtype.enable_plan_changes = off;
SELECT * FROM sent_each('not ready', :'builds_first', 'not ready', :'restarts');
RESET bloomtype.enable_plan_changes;
RESET cpu_tuple_cost;

-- The other server would read on to fill its batch, and meet a row that fails.
CREATE TABLE some_keys AS SELECT generate_series(1, 1000, 499) AS k UNION ALL SELECT 500;
ANALYZE some_keys;
SELECT * FROM sent_each('stopped early', 'SELECT trap FROM far_failing JOIN some_keys USING (k) LIMIT 2');
BEGIN;
DECLARE rows CURSOR FOR SELECT n, trap FROM far_failing JOIN some_keys USING (k);
FETCH 2 FROM rows;
ROLLBACK;
SET bloomtype.debug_force_runtime_filters = off;

-- With keys the other server would leave the index that keeps rows from a division.
CREATE TABLE kinds AS SELECT i AS k, i % 10 AS x, 'n' || i % 10 AS kind FROM generate_series(1, 5000) i;
CREATE INDEX ON kinds (k);
CREATE INDEX ON kinds (lower(upper(lower(kind))));
CREATE VIEW sevens AS SELECT k FROM kinds WHERE lower(upper(lower(kind))) = 'n7' AND 10 / x > 0;
CREATE FOREIGN TABLE far_kinds (k integer, x integer, kind text) SERVER managed OPTIONS (table_name 'kinds');
CREATE FOREIGN TABLE far_sevens (k integer) SERVER managed OPTIONS (table_name 'sevens');
CREATE TABLE two_keys AS SELECT unnest(ARRAY[7, 10]) AS k;
ANALYZE kinds, far_kinds, far_sevens, two_keys;
SELECT * FROM sent_each(
    'guarded in a view', 'SELECT k FROM far_sevens JOIN two_keys USING (k)',
    'guarded in the query', $$SELECT k FROM far_kinds JOIN two_keys USING (k)
                              WHERE lower(upper(lower(kind))) = 'n7' AND 10 / x > 0$$,
    'one condition', 'SELECT k FROM far_kinds JOIN two_keys USING (k) WHERE x + 1 > 1',
    'a table that is stopped early', 'SELECT k FROM far_kinds JOIN two_keys USING (k) LIMIT 2');

-- An operator that gives a boolean can fail too, as on a pattern that comes from a column.
CREATE TABLE rules AS
SELECT i AS k, i % 10 AS kind, 'a' AS word, CASE i % 10 WHEN 7 THEN 'a' ELSE '(' END AS pattern
FROM generate_series(1, 5000) i ORDER BY kind;
CREATE UNIQUE INDEX ON rules (k);
CREATE INDEX ON rules (kind);
CREATE VIEW matched AS SELECT k FROM rules WHERE kind = 7 AND word ~ pattern;
CREATE FOREIGN TABLE far_matched (k integer) SERVER managed OPTIONS (table_name 'matched');
ANALYZE rules;
SELECT label, rows, same, sent FROM sent_each('patterns in a column', 'SELECT k FROM far_matched JOIN two_keys USING (k)');
CREATE OR REPLACE VIEW matched AS SELECT k FROM rules WHERE kind = 7 AND word LIKE 'a%' AND word <= pattern;
SELECT label, rows, same, sent FROM sent_each('a constant pattern', 'SELECT k FROM far_matched JOIN two_keys USING (k)');

-- A condition computes a virtual generated column. Before PostgreSQL 18, a view takes the table's place.
SELECT current_setting('server_version_num')::integer >= 180000 AS has_virtual \gset
CREATE TABLE parts AS SELECT i AS n, i % 50 AS x FROM generate_series(1, 3000) i ORDER BY x;
CREATE INDEX ON parts (n);
CREATE INDEX ON parts (x);
\if :has_virtual
ALTER TABLE parts RENAME TO shares;
ALTER TABLE shares ADD share integer GENERATED ALWAYS AS (100 / x) VIRTUAL;
ANALYZE shares;
\else
CREATE VIEW shares AS SELECT *, 100 / x AS share FROM parts;
ANALYZE parts;
\endif
CREATE VIEW tens AS SELECT n FROM shares WHERE share > 0 AND x IN (10, 60, 61, 62, 63, 64);
CREATE FOREIGN TABLE far_tens (n integer) SERVER managed OPTIONS (table_name 'tens');
CREATE FOREIGN TABLE far_shares (n integer, x integer, k integer OPTIONS (column_name 'share'))
SERVER managed OPTIONS (table_name 'shares');
CREATE TABLE round_keys (k) AS VALUES (10), (50);
ANALYZE round_keys;
SELECT label, rows, same, sent FROM sent_each(
    'the key', 'SELECT n FROM far_shares JOIN round_keys USING (k) WHERE x NOT IN (0, 1, 3, 4, 5, 6, 7)',
    'in a condition', 'SELECT n FROM far_shares f JOIN round_keys r ON n = r.k WHERE f.k > 0 AND x IN (10, 60, 61, 62, 63, 64)',
    'in a view', 'SELECT n FROM far_tens JOIN round_keys ON n = k');
SELECT label, rows, same, (sent = 'keys') = :'has_virtual' AS only_table_is_sent_keys
FROM sent_each('an output', 'SELECT f.k FROM far_shares f JOIN round_keys r ON n = r.k WHERE x > 0');

-- Each scan of a join sends its own keys. The same keys need no new cursor.
SELECT * FROM sent_each(
    'other keys each time', 'SELECT i, (SELECT sum(n) FROM far JOIN dim USING (k) WHERE dim.j = i) FROM generate_series(0, 4) i',
    'the same keys', 'SELECT i, (SELECT sum(n + i) FROM far JOIN dim USING (k)) FROM generate_series(0, 4) i');
SELECT node->'Bytes Sent' AS bytes
FROM nodes(plan_of('SELECT (SELECT sum(n + i) FROM far JOIN dim USING (k)) FROM generate_series(0, 4) i')) node
WHERE node ? 'Sent';

-- A table that proves to fit one batch is replayed, in place of a new cursor for each scan.
CREATE FOREIGN TABLE far_mid (k integer, j integer) SERVER managed OPTIONS (table_name 'mid');
\set rescans 'SELECT (SELECT count(*) FROM far_mid JOIN dim USING (k) WHERE dim.k <= i) FROM generate_series(100, 299) i'
SELECT same, (node->'Bytes Sent')::int BETWEEN 1 AND 200 AS sent_seldom
FROM compare(:'rescans'), nodes(plan_of(:'rescans')) node WHERE node->>'Node Type' = 'Foreign Scan';

-- A new cursor would see what has been written since the first, or be closed with a savepoint.
CREATE FUNCTION empty_mid() RETURNS void LANGUAGE sql AS 'DELETE FROM far_mid';
\set count '(SELECT count(*) FROM far_mid JOIN dim USING (k) WHERE dim.k <= 20 * i)'
\set counts :count ' FROM generate_series(1, 3) i'
SET bloomtype.debug_force_runtime_filters = on;
SELECT label, rows, same, sent FROM sent_each('no writes', 'SELECT ' || :'counts',
                                              'a function writes', 'SELECT ' || :'count' || ', empty_mid() FROM generate_series(1, 3) i');
CREATE FUNCTION add_and_empty(bigint, bigint) RETURNS bigint LANGUAGE sql AS 'DELETE FROM far_mid; SELECT $1 + $2';
CREATE AGGREGATE emptying_sum(bigint) (sfunc = add_and_empty, stype = bigint, initcond = 0);
SELECT label, rows, same, sent FROM sent_each(
    'an aggregate writes', format('SELECT emptying_sum(%s) FROM generate_series(1, 3) i', :'count'),
    'a window writes', format('SELECT emptying_sum(%s) OVER () FROM generate_series(1, 3) i', :'count'),
    'an aggregate does not', format('SELECT sum(%s) FROM generate_series(1, 3) i', :'count'));
BEGIN;
DECLARE across_delete CURSOR FOR SELECT :counts;
FETCH across_delete;
DELETE FROM far_mid;
FETCH ALL across_delete;
ROLLBACK;
BEGIN;
DECLARE rewound SCROLL CURSOR FOR SELECT :counts;
MOVE ALL rewound;
DELETE FROM far_mid;
MOVE BACKWARD ALL rewound;
FETCH ALL rewound;
ROLLBACK;
BEGIN;
DECLARE across_savepoint NO SCROLL CURSOR FOR SELECT :counts;
FETCH across_savepoint;
SAVEPOINT s;
SELECT count(*) FROM far_mid;
FETCH ALL across_savepoint;
ROLLBACK TO s;
COMMIT;

-- A local filter must not put off the start of a foreign scan until after a write. The first pass has no match.
\set late_keys 'JOIN (SELECT k + 1000 * (2 - i) AS k FROM dim OFFSET 0) d ON d.k = fact.k'
\set in_loop '(SELECT count(c.k) FROM (fact LEFT JOIN far_mid c ON c.k < fact.j) ' :late_keys ')'
\set in_subplan '(SELECT count(*) FROM fact ' :late_keys ' WHERE id < 3 OR fact.j IN (SELECT k FROM far_mid))'
CREATE TABLE halves (k integer, j integer) PARTITION BY RANGE (k);
CREATE TABLE low_half PARTITION OF halves FOR VALUES FROM (MINVALUE) TO (50);
INSERT INTO low_half SELECT k % 50, 0 FROM generate_series(1, 500) k;
CREATE TABLE high_rows AS SELECT k, 0 AS j FROM generate_series(50, 99) k;
CREATE FOREIGN TABLE high_half PARTITION OF halves DEFAULT SERVER managed OPTIONS (table_name 'high_rows');
CREATE FUNCTION empty_half() RETURNS void LANGUAGE sql AS 'DELETE FROM high_half';
\set in_partition '(SELECT count(*) FROM halves JOIN dim USING (k) WHERE dim.k <= 45 * i)'
BEGIN;
SET LOCAL join_collapse_limit = 1;
SET LOCAL enable_nestloop = on;
SELECT label, rows, same FROM sent_each(
    'in a loop', 'SELECT ' || :'in_loop' || ', empty_mid() FROM generate_series(1, 2) i',
    'in a subplan', 'SELECT ' || :'in_subplan' || ', empty_mid() FROM generate_series(1, 2) i');
SET LOCAL enable_nestloop = off;
SELECT label, rows, same FROM sent_each(
    'in a partition', 'SELECT ' || :'in_partition' || ', empty_half() FROM generate_series(1, 2) i');
DECLARE filtered NO SCROLL CURSOR FOR SELECT :in_subplan, :in_partition FROM generate_series(1, 2) i;
SET LOCAL bloomtype.enable_runtime_filters = off;
DECLARE plain NO SCROLL CURSOR FOR SELECT :in_subplan, :in_partition FROM generate_series(1, 2) i;
MOVE filtered;
MOVE plain;
SELECT empty_mid(), empty_half();
FETCH filtered;
FETCH plain;
ROLLBACK;
SET bloomtype.debug_force_runtime_filters = off;

-- Shards are skipped by their bounds, and the others are sent the keys.
CREATE TABLE sharded (n integer, k integer, j integer) PARTITION BY RANGE (k);
CREATE VIEW low AS SELECT * FROM orders WHERE k < 50;
CREATE VIEW middle AS SELECT * FROM orders WHERE k >= 50 AND k < 600;
CREATE VIEW high AS SELECT * FROM orders WHERE k >= 600 AND k < 900;
CREATE FOREIGN TABLE sharded_low PARTITION OF sharded FOR VALUES FROM (0) TO (50) SERVER managed OPTIONS (table_name 'low');
CREATE FOREIGN TABLE sharded_middle PARTITION OF sharded FOR VALUES FROM (50) TO (600)
SERVER managed OPTIONS (table_name 'middle');
CREATE FOREIGN TABLE sharded_high PARTITION OF sharded FOR VALUES FROM (600) TO (900)
SERVER extended OPTIONS (table_name 'high');
CREATE TABLE sharded_here PARTITION OF sharded DEFAULT;
INSERT INTO sharded_here SELECT * FROM orders WHERE k >= 900;
ANALYZE sharded;
\set shards '''by the shard key'', ''SELECT n FROM sharded JOIN dim USING (k)'', '
\set shards :shards '''by another'', ''SELECT n FROM sharded s JOIN dim ON s.n = dim.k'', '
\set shards :shards '''started again'', ''SELECT s.n FROM sharded s JOIN costly c USING (k) WHERE c.n * 2 = 1400'', '
\set shards :shards '''scanned again'', ''SELECT (SELECT sum(n) FROM sharded JOIN dim USING (k) WHERE dim.j = i) FROM generate_series(0, 2) i'''
SET bloomtype.debug_force_runtime_filters = on;
SELECT * FROM sent_each(:shards);
ALTER SERVER managed OPTIONS (async_capable 'on');
ALTER SERVER extended OPTIONS (async_capable 'on');
SELECT label, rows, same FROM sent_each(:shards);
SELECT node->>'Relation Name' AS shard, node->'Async Capable' AS is_async, node->>'Sent' AS sent, node->>'Access' AS access,
       (node->'Actual Rows')::numeric::int AS rows
FROM nodes(plan_of('SELECT n FROM sharded JOIN dim USING (k)')) node WHERE node->>'Node Type' = 'Foreign Scan';
SET bloomtype.debug_force_runtime_filters = off;

-- A change of a foreign table fetches, and locks, only the rows that it may change.
SELECT node->>'Sent' AS sent, (node->'Actual Rows')::numeric::int AS rows
FROM nodes(plan_of('DELETE FROM far USING dim WHERE far.k = dim.k')) node WHERE node->>'Node Type' = 'Foreign Scan';
UPDATE far SET j = -1 FROM dim WHERE far.k = dim.k;
SELECT count(*), bool_and(k IN (SELECT k FROM dim)) FROM orders WHERE j = -1;

-- EXPLAIN's text.
CREATE FUNCTION explained(options text, query text) RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN
    RETURN QUERY EXECUTE format('EXPLAIN (%s) %s', options, query);
END $$;
SELECT options, trim(line) AS line
FROM unnest(ARRAY['COSTS OFF', 'ANALYZE']) options, explained(options, 'SELECT n FROM far JOIN dim USING (k)') line
WHERE line LIKE '%Sen%';

-- A join that built an empty table first would never start its foreign scan, nor call this function.
CREATE SEQUENCE calls;
SET bloomtype.enable_runtime_filters = on;
SET bloomtype.debug_force_runtime_filters = on;
SELECT count(*) FROM far JOIN costly USING (k) WHERE nextval('calls') + far.n > 0 AND costly.n = 0;
SELECT is_called FROM calls;
