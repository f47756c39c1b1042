-- Once a filter's keys are known, they choose how a scan reads its table.
\i test/sql/runtime_helpers.sql
SET bloomtype.debug_force_runtime_filters = off;
SET join_collapse_limit = 1;
RESET cpu_tuple_cost;
-- ANALYZE reads every row, so that no plan depends on a random sample.
SET default_statistics_target = 300;

-- Each k has six orders, and half of the orders share 20 values of "skewed".
CREATE TABLE orders AS
SELECT i AS id, i % 10000 AS k, i % 97 AS shop, CASE WHEN i % 2 = 0 THEN i % 40 ELSE i END AS skewed,
       md5((i % 10000)::text) AS name, md5((i % 10000)::text)::uuid AS token, (i % 10000)::numeric AS amount
FROM generate_series(1, 60000) i;
CREATE TABLE wanted AS
SELECT i AS n, i::bigint AS k, i + ((i % 2)::bigint << 32) AS far,
       i % 97 AS shop, md5(i::text) AS name, md5(i::text)::uuid AS token, i * 1.0 AS amount
FROM generate_series(0, 9999) i;
VACUUM ANALYZE orders, wanted;

CREATE FUNCTION access(query text, OUT rows text, OUT same boolean, OUT access text, OUT indexes jsonb)
LANGUAGE sql AS $$
    SELECT rows, same, node->>'Access', node->'Indexes'
    FROM compare(query), nodes(plan_of(digest(query))) AS node WHERE node->>'Relation Name' = 'orders'
$$;

-- The planner cannot tell how many keys there are.
CREATE FUNCTION joined(keys integer, condition text DEFAULT 'o.k = w.k') RETURNS text LANGUAGE sql
RETURN format('SELECT o.id FROM orders o JOIN wanted w ON %s WHERE w.n + 0 < %s', condition, keys);

-- Joins in one way, with an index that lasts only for the call.
CREATE FUNCTION with_index(definition text, condition text, OUT rows text, OUT same boolean, OUT access text)
LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE 'CREATE INDEX tried ON orders ' || definition;
    SELECT a.rows, a.same, a.access INTO rows, same, access FROM access(joined(3, condition)) a;
    DROP INDEX tried;
END $$;
SET enable_indexscan = off;
SELECT definition, tried.* FROM (VALUES
    ('(k)', 'o.k = w.k'), ('USING hash (k)', 'o.k = w.k'), ('USING bloomtype (k)', 'o.k = w.k'),
    ('USING brin (id) WITH (pages_per_range = 4)', 'o.id = w.k'),
    ('(name)', 'o.name = w.name'), ('(token)', 'o.token = w.token'), ('(amount)', 'o.amount = w.amount'),
    ('(k, id)', 'o.k = w.k'), ('(shop, k)', 'o.k = w.k AND o.shop = w.shop'),
    ('(shop, k)', 'o.k = w.k'),
    ('(k) WHERE id > 30000', 'o.k = w.k'), ('(k) WHERE k IS NOT NULL', 'o.k = w.k'),
    ('(k) WHERE id > 30000', 'o.k = w.k AND o.id > 40000'),
    ('(k) WHERE shop IS NOT NULL', 'o.k = w.k JOIN mid m ON m.k = o.shop'),
    ('(name COLLATE "POSIX")', 'o.name = w.name'),
    ('(k)', 'o.k = w.far')
) AS cases (definition, condition), with_index(definition, condition) AS tried;

CREATE INDEX by_k ON orders (k);
SELECT keys, access.* FROM unnest('{1, 20, 5000}'::integer[]) AS keys, access(joined(keys));

-- The same number of keys may have too many rows.
CREATE INDEX by_skewed ON orders (skewed);
SELECT condition, access.* FROM unnest(ARRAY['o.k = w.k', 'o.skewed = w.k']) AS condition,
     access(joined(40, condition || ' AND w.n % 2 = 0'));
DROP INDEX by_skewed;

-- So may a single key.
CREATE TABLE flags AS SELECT i AS id, (i % 10 = 0)::integer AS flag FROM generate_series(1, 60000) i;
CREATE INDEX ON flags (flag);
ANALYZE flags;
SELECT flag, jsonb_path_query_first(plan_of(query), 'strict $.**.Access', silent => true) AS access
FROM unnest('{0, 1}'::integer[]) AS flag,
     format('SELECT sum(id) FROM flags f JOIN wanted w ON w.k = f.flag WHERE w.n + 0 = %s', flag) AS query;

-- The user's settings are obeyed.
SET enable_bitmapscan = off;
SELECT * FROM access(joined(3));
RESET enable_bitmapscan;
SET bloomtype.enable_plan_changes = off;
SELECT * FROM access(joined(3));
RESET bloomtype.enable_plan_changes;

-- Each scan chooses anew.
SELECT * FROM access('SELECT (SELECT sum(o.id) FROM orders o JOIN wanted w ON o.k = w.k WHERE w.n + 0 < keys)
                      FROM unnest(ARRAY[2, 5000, 3, 0]) keys');

-- A row is found once, at its newest version, also in a bitmap that has kept only pages.
ALTER TABLE orders SET (fillfactor = 50);
DELETE FROM orders WHERE id % 7 = 0;
VACUUM orders;
UPDATE orders SET shop = shop + 0 WHERE k < 20;
UPDATE orders SET k = k + 1 WHERE k < 20 AND id % 2 = 0;
SELECT * FROM access(joined(20));
SET bloomtype.debug_force_runtime_filters = on;
SET work_mem = '64kB';
SELECT * FROM access(joined(3000));
RESET work_mem;

-- Lookups in a BRIN index leave no memory behind.
CREATE INDEX by_range ON orders USING brin (id);
CREATE FUNCTION workspaces(after bigint) RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN
    RETURN (SELECT count(*) FROM pg_backend_memory_contexts WHERE name = 'brin dtuple');
END $$;
SELECT max(workspaces) - min(workspaces) AS growth
FROM (SELECT workspaces(rows)
      FROM (SELECT (SELECT count(*) FROM orders o JOIN mid m ON m.k = o.id WHERE m.j = n) AS rows
            FROM generate_series(1, 5) n OFFSET 0) AS rounds) AS counted;
DROP INDEX by_range;

-- The bitmaps of two filters are ANDed.
CREATE INDEX by_shop ON orders (shop);
SELECT * FROM access('SELECT o.id FROM orders o JOIN wanted w ON o.k = w.k AND w.n + 0 < 300
                      JOIN (VALUES (3), (4)) s (shop) ON s.shop = o.shop');
DROP INDEX by_shop;

-- A scan that has a bitmap of its own ANDs it with that of the keys, unless that would lock more.
CREATE INDEX by_shop ON orders (shop);
SET enable_seqscan = off;
SET bloomtype.debug_force_runtime_filters = off;
\set by_shop 'o.k = w.k AND o.shop < 20'
SELECT keys, access.* FROM unnest('{0, 3, 5000}'::integer[]) AS keys, access(joined(keys, :'by_shop'));
BEGIN ISOLATION LEVEL SERIALIZABLE;
SELECT * FROM access(joined(3, :'by_shop'));
COMMIT;
SELECT * FROM access('SELECT (SELECT sum(o.id) FROM orders o JOIN wanted w ON o.k = w.k WHERE w.n + 0 < 9 AND o.shop < shops)
                      FROM unnest(ARRAY[20, 3, 30]) shops');

-- Its pages may be lossy, and all visible with rows that were updated in place. Workers share them.
VACUUM orders;
SET work_mem = '64kB';
SELECT rows, same FROM access(joined(5000, :'by_shop'));
RESET work_mem;
SELECT rows, same FROM access(joined(5000, :'by_shop'));
BEGIN;
SET LOCAL max_parallel_workers_per_gather = 2;
SET LOCAL parallel_setup_cost = 0;
SET LOCAL parallel_tuple_cost = 0;
SET LOCAL min_parallel_table_scan_size = 0;
SET LOCAL min_parallel_index_scan_size = 0;
SELECT keys, rows, same FROM unnest('{3, 5000}'::integer[]) AS keys, access(joined(keys, :'by_shop'));
ROLLBACK;
RESET enable_seqscan;
SET bloomtype.debug_force_runtime_filters = on;
DROP INDEX by_shop;

-- The processes of a parallel scan share what is left of it.
SET max_parallel_workers_per_gather = 2;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SELECT parallel_hash, rows, same, indexes
FROM unnest('{on, off}'::text[]) AS parallel_hash, set_config('enable_parallel_hash', parallel_hash, true) AS setting,
          access(joined(2000 + 0 * length(setting)));

-- They share its lookups too, so together they use hardly more buffers than one process does.
CREATE FUNCTION buffers(query text, workers integer) RETURNS numeric LANGUAGE plpgsql AS $$
DECLARE
    plan jsonb;
BEGIN
    PERFORM set_config('max_parallel_workers_per_gather', workers::text, true);
    EXECUTE 'EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) ' || query INTO plan;
    RETURN (SELECT (node->'Shared Hit Blocks')::numeric + (node->'Shared Read Blocks')::numeric
            FROM jsonb_path_query(plan, 'strict $.**') AS node WHERE node->>'Relation Name' = 'orders');
END $$;
SET bloomtype.enable_runtime_filters = on;
SET parallel_leader_participation = off;
SET enable_parallel_hash = off;
SELECT buffers(joined(5000), 2) / buffers(joined(5000), 0) BETWEEN 0.9 AND 1.3 AS is_shared;

-- A worker that comes when another has read all of the keys' rows reads no more by a wider bitmap.
CREATE INDEX by_shop ON orders (shop);
CREATE INDEX by_id ON orders (id);
CLUSTER orders USING by_id;
CREATE TABLE earliest WITH (parallel_workers = 0) AS SELECT k FROM wanted WHERE n < 40;
ANALYZE earliest;
SET min_parallel_index_scan_size = 0;
SET enable_seqscan = off;
SELECT max(buffers(query, 2)) < pg_relation_size('orders') / current_setting('block_size')::integer / 2 AS reads_little
FROM format('SELECT o.id FROM orders o JOIN earliest e ON o.id = e.k WHERE o.shop < 30') AS query, generate_series(1, 5);
RESET enable_seqscan;
RESET min_parallel_index_scan_size;
DROP INDEX by_shop, by_id;

-- A batch of lookups with more TIDs than its share of work_mem is made by each process.
SET work_mem = '64kB';
SELECT keys, rows, same FROM unnest('{17, 900, 5000}'::integer[]) AS keys, access(joined(keys));
RESET work_mem;
RESET enable_parallel_hash;
RESET parallel_leader_participation;

SET max_parallel_workers_per_gather = 0;

-- The table's own condition fixes an index's first column, also in a generic plan.
DROP INDEX by_k;
CREATE INDEX by_shop_and_k ON orders (shop, k);
SET bloomtype.debug_force_runtime_filters = off;
SET random_page_cost = 1000;
SELECT * FROM access(joined(3) || ' AND o.shop = 0');
SET plan_cache_mode = force_generic_plan;
PREPARE of_shop (integer) AS SELECT count(*) FROM orders o JOIN wanted w ON o.k = w.k WHERE w.n + 0 < 3 AND o.shop = $1;
SELECT shop, outcome(statement, true) = outcome(statement, false) AS same,
       jsonb_path_query_first(plan_of(statement), 'strict $.**.Indexes', silent => true) AS indexes
FROM unnest('{0, 21}'::integer[]) AS shop, format('EXECUTE of_shop (%s)', shop) AS statement;
RESET plan_cache_mode;

-- A scan that is kept for its order jumps from key to key, in whichever direction it goes.
RESET enable_indexscan;
RESET random_page_cost;
SET enable_sort = off;
SET enable_hashagg = off;
SET enable_bitmapscan = off;
SET enable_seqscan = off;
SET cpu_tuple_cost = 10;
SET bloomtype.debug_force_runtime_filters = on;
DROP INDEX by_shop_and_k;
UPDATE orders SET k = NULL, name = NULL WHERE id % 500 = 0;
VACUUM ANALYZE orders;
CREATE FUNCTION in_order(definition text, subquery text, OUT rows text, OUT same boolean, OUT access text,
                         OUT reads_few boolean) LANGUAGE plpgsql AS $$
DECLARE
    query text := format('SELECT s.* FROM (%s) s JOIN wanted w ON w.%s = s.key WHERE (w.n + 1) %% 1000 = 0', subquery,
                         CASE WHEN definition ~ 'name' THEN 'name' ELSE 'k' END);
BEGIN
    EXECUTE 'CREATE INDEX tried ON orders ' || definition;
    SELECT c.rows, c.same, jsonb_path_query_first(plan, 'strict $.**.Access', silent => true) #>> '{}',
           node->'Actual Rows' < '400'
    INTO rows, same, access, reads_few
    FROM compare(query) c, plan_of(digest(query)) AS plan, nodes(plan) AS node WHERE node->>'Relation Name' = 'orders';
    DROP INDEX tried;
END $$;
SELECT definition, ordered.* FROM (VALUES
    ('(k, id)', 'SELECT DISTINCT ON (k) k AS key, id, shop FROM orders ORDER BY k, id'),
    ('(k, id)', 'SELECT DISTINCT ON (k) k AS key, id FROM orders ORDER BY k DESC, id DESC'),
    ('(k DESC NULLS LAST)', 'SELECT k AS key, count(*) FROM orders WHERE k > 2500 GROUP BY k'),
    ('(k)', 'SELECT * FROM (SELECT k AS key, row_number() OVER (PARTITION BY k) FROM orders) r WHERE row_number = 1'),
    ('(name)', 'SELECT name AS key, count(*) FROM orders GROUP BY name'),
    ('(shop, k, id)', 'SELECT DISTINCT ON (k) k AS key, id FROM orders WHERE shop = 29 AND id > 9 ORDER BY k, id'),
    ('(shop, k)', 'SELECT DISTINCT shop, k AS key FROM orders'),
    ('(k, id)', 'SELECT DISTINCT ON (k) k AS key, id FROM orders WHERE (k, id) > (3, 0) ORDER BY k, id')
) AS cases (definition, subquery), in_order(definition, subquery) AS ordered;

-- A list of values for a later column has the index start again for each of them.
CREATE TABLE lines AS SELECT i / 20 AS k, i % 20 AS line, repeat('x', 200) AS pad FROM generate_series(0, 59999) i;
CREATE INDEX ON lines (k, line);
VACUUM ANALYZE lines;
SELECT rows, same FROM compare('SELECT k, line FROM lines JOIN wanted w USING (k) WHERE line IN (1, 2) AND w.n % 1000 = 100');

-- A scan that jumps starts from the beginning again when it is rescanned.
CREATE INDEX by_k ON orders (k);
SELECT * FROM compare('SELECT (SELECT sum(n) FROM (SELECT k, count(*) FROM orders WHERE k > low GROUP BY k) s
                               JOIN wanted w USING (k) WHERE (w.n + low) % 1000 = 0)
                       FROM unnest(ARRAY[5001, 1, 7002]) low');

-- A merge join's filter reaches such a scan too, and stops it past the last key, where the join would.
SET enable_hashjoin = off;
SET enable_mergejoin = on;
RESET enable_sort;
\set merged 'SELECT s.* FROM wanted w LEFT JOIN (SELECT k, sum(id / (k - 9000)) FROM orders GROUP BY k) s USING (k) WHERE w.n IN (7, 4007, 8007)'
SELECT compared.*, node->'Actual Rows' < '200' AS reads_few
FROM compare(:'merged') AS compared, nodes(plan_of(digest(:'merged'))) AS node WHERE node->>'Relation Name' = 'orders';

-- A guard that is a Bloom filter passes some absent keys, whose partners an index must not remove.
CREATE TABLE parents AS SELECT i * 100003::bigint AS k FROM generate_series(1, 20000) i;
CREATE TABLE children AS SELECT k, 1 AS x FROM parents;
CREATE TABLE sparse AS SELECT k FROM parents WHERE k % 13 = 0;
CREATE INDEX ON children (k);
ANALYZE parents, children, sparse;
SET enable_indexscan = off;
SET enable_mergejoin = off;
SET bloomtype.debug_force_runtime_filters = on;
RESET enable_hashjoin;
SELECT * FROM compare('SELECT x FROM (SELECT k, 1 / coalesce(x, 0) AS x FROM parents LEFT JOIN children USING (k) OFFSET 0) j
                       JOIN sparse USING (k)');

-- Nor may it take some of such a key's rows from a group.
SET enable_sort = off;
SELECT * FROM compare('SELECT x FROM (SELECT k, 1 / (count(*) - 1) AS x
                                      FROM (SELECT k FROM parents UNION ALL SELECT k FROM children) u GROUP BY k) g
                       JOIN (SELECT k FROM sparse WHERE k + 0 = k) s USING (k)');
