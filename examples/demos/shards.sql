-- Filters through postgres_fdw. Makes the databases "east" and "west" on this server, which stand in
-- for two other servers, and runs examples/recipes/shards.sql on them with sample data.

\set coordinator :DBNAME
CREATE DATABASE east;
CREATE DATABASE west;
\connect east
\ir ../recipes/shards_member.sql
\connect west
\ir ../recipes/shards_member.sql
\connect :coordinator

\set east_host :HOST \set east_port :PORT \set east_dbname east
\set west_host :HOST \set west_port :PORT \set west_dbname west
\ir ../recipes/shards.sql

INSERT INTO orders
SELECT region, n % 7, n, n % 100 FROM unnest(ARRAY['east', 'west']) region, generate_series(1, 5000) n;
CREATE TABLE flagged AS SELECT n % 7 AS store, n * 100::bigint AS customer FROM generate_series(1, 50) n;
ANALYZE orders, flagged;

-- A runtime filter sends each column of a key apart, which removes little if only their combination
-- is rare. This sends the combinations.
SELECT count(*) FROM orders JOIN flagged USING (store, customer)
WHERE (SELECT bloom_agg(key_part(store, 'bigint') || key_part(customer, 'bigint')) FROM flagged)
      @> (key_part(orders.store, 'bigint') || key_part(orders.customer, 'bigint'));

-- The shards build the same filter that fetching every row gives.
SELECT customers_filter(0.01, 5000) = (SELECT bloom_agg(customer, 0.01, 5000) FROM orders) AS same_bytes;
