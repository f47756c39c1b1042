-- bloomtype on distributed tables. Run this on the coordinator of a Citus cluster, in an empty database,
-- whose settings it changes. docs/citus.md goes on from here.

-- Sample data.
CREATE EXTENSION bloomtype;

CREATE TABLE orders (id bigint, product integer, trace uuid);
CREATE TABLE products (product integer, recalled boolean);
CREATE TABLE complaints (id bigint, product integer, urgent boolean);
SELECT create_distributed_table('orders', 'id'), create_distributed_table('complaints', 'id'),
       create_reference_table('products');

INSERT INTO orders SELECT n, n % 20000, md5(n::text)::uuid FROM generate_series(1, 400000) n;
INSERT INTO products SELECT n, n % 100 = 0 FROM generate_series(0, 19999) n;
INSERT INTO complaints SELECT n, n * 10, n % 10 = 0 FROM generate_series(1, 1000) n;
ANALYZE orders, products, complaints;

-- The workers run the joins, so they need the library and the setting. The plan shows Runtime Filter
-- under Task. bloomtype.runtime_filter_memory bounds each task by itself. A join of a foreign table
-- with a reference table takes bloomtype.runtime_filter_servers from such a command too, and not from SET.
ALTER DATABASE :"DBNAME" SET session_preload_libraries = 'bloomtype';
ALTER DATABASE :"DBNAME" SET bloomtype.enable_runtime_filters = on;
\connect

EXPLAIN (ANALYZE, COSTS OFF) SELECT count(*) FROM orders JOIN products USING (product) WHERE recalled;

-- This changes a setting on the workers for one transaction.
BEGIN;
SET LOCAL citus.propagate_set_commands = 'local';
SET LOCAL bloomtype.enable_runtime_filters = off;
EXPLAIN (COSTS OFF) SELECT count(*) FROM orders JOIN products USING (product) WHERE recalled;
COMMIT;

-- A variable carries a filter into a repartition join, at twice its size in the query of every shard. Do
-- not call a function that builds the filter in the WHERE clause: the workers would call it for each row.
SET citus.enable_repartition_joins = on;
CREATE FUNCTION orders_at_risk() RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    wanted bloom := (SELECT bloom_agg(product) FROM complaints WHERE urgent);
BEGIN
    RETURN (SELECT count(*) FROM orders o JOIN complaints c USING (product)
            WHERE c.urgent AND wanted @> o.product);
END $$;

SELECT orders_at_risk();    -- 2000

-- A lookup that does not name the distribution column asks every shard, as it does with a B-tree.
CREATE INDEX ON orders USING bloomtype (trace);
SELECT id FROM orders WHERE trace = md5('12345')::uuid;    -- 12345

-- This checks each shard's index. Read the column "success", because Citus reports a failure as a row.
SELECT * FROM run_command_on_shards('orders', $$
    SELECT sum((bloomtype_index_info(indexrelid)).entries) || ' entries in '
           || count(bloomtype_index_check(indexrelid)) || ' sound indexes'
    FROM pg_index JOIN pg_class c ON c.oid = indexrelid JOIN pg_am am ON am.oid = c.relam
    WHERE indrelid = %L::regclass AND amname = 'bloomtype' $$);
