-- The coordinator of two shards, "east" and "west", each set up by examples/recipes/shards_member.sql.
-- The psql variables east_host, east_port and east_dbname, and the same for west, say where they
-- are. examples/demos/shards.sql fills them, and has the queries.
--
-- An expression "ships" if postgres_fdw runs it on the shards, and EXPLAIN VERBOSE then shows it in
-- Remote SQL. A filter travels as hex, at twice its size, each time a foreign scan starts. These give
-- right answers, but do not ship, and so fetch every row:
--
--     does not ship                                   write instead
--     f @> ROW(store, customer)                       one key, packed with key_part
--     f @> customer::text                             a filter of the column's own type
--     FROM saved, orders WHERE saved.f @> customer    WHERE (SELECT f FROM saved) @> customer
--     bloom_agg(customer) over all shards             customers_filter
--     bloom_agg(customer, 0.01, 5000, 'parquet')      a view of that aggregate on each shard
--     f @> 'abc', where f is stored on the shard      a typed key, or f @> ('abc' || left(region, 0))
--
-- The last two stay because postgres_fdw sends a call that takes text only if its collation comes from
-- a foreign column. left(region, 0) is an empty string with the collation of such a column.

CREATE EXTENSION IF NOT EXISTS bloomtype;
CREATE EXTENSION IF NOT EXISTS postgres_fdw;

-- Without "extensions", every row is fetched and probed here.
CREATE SERVER east FOREIGN DATA WRAPPER postgres_fdw OPTIONS (
	host :'east_host', port :'east_port', dbname :'east_dbname',
	extensions 'bloomtype', async_capable 'true', fetch_size '10000');
CREATE SERVER west FOREIGN DATA WRAPPER postgres_fdw OPTIONS (
	host :'west_host', port :'west_port', dbname :'west_dbname',
	extensions 'bloomtype', async_capable 'true', fetch_size '10000');

-- Add OPTIONS (user '...', password '...') where the shards ask for them.
CREATE USER MAPPING FOR CURRENT_USER SERVER east;
CREATE USER MAPPING FOR CURRENT_USER SERVER west;

CREATE TABLE orders (
	region   text NOT NULL,
	store    integer NOT NULL,
	customer bigint NOT NULL,
	amount   numeric NOT NULL
) PARTITION BY LIST (region);
CREATE FOREIGN TABLE orders_east PARTITION OF orders FOR VALUES IN ('east')
	SERVER east OPTIONS (table_name 'orders');
CREATE FOREIGN TABLE orders_west PARTITION OF orders FOR VALUES IN ('west')
	SERVER west OPTIONS (table_name 'orders');

-- Without statistics the planner expects few rows, and aggregates them here. Autovacuum does not
-- analyze foreign tables, so repeat this when the shards have grown.
ANALYZE orders;

-- A filter of the customers of all shards. Each shard builds its own, because the aggregate is
-- grouped by the shard key. With the capacity of the whole, they merge into one layer. Each group
-- sends a whole filter, so if a shard has many values of the key, read a view of bloom_agg on each.
CREATE FUNCTION customers_filter(fpr float8, capacity bigint) RETURNS bloom
LANGUAGE sql STABLE SET enable_partitionwise_aggregate = on AS $$
	SELECT bloom_union_agg(f)
	FROM (SELECT bloom_agg(customer, fpr, capacity) AS f FROM orders GROUP BY region) AS shards
$$;

-- One column's part of a key of several, to be joined with ||, since postgres_fdw sends no ROW(...).
-- Equal values such as 5 and 5.0 give the same bytes, where a cast to text would lose rows. Pack alike
-- where the filter is built and where it is probed. A NULL part makes the key NULL, which matches nothing.
-- The function ships only by being inlined, so give it no SET clause and keep it in SQL.
CREATE FUNCTION key_part(value anycompatible, key_type regtype) RETURNS bytea
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
	SELECT int4send(bloom_shard(value, 2147483647, key_type))
$$;
