-- The coordinator of two shards, "east" and "west", each set up by examples/recipes/shards_member.sql.
-- The psql variables east_host, east_port and east_dbname, and the same for west, say where they
-- are. docs/other-servers.md has the queries.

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
-- grouped by the shard key. With the capacity of the whole, they merge into one layer.
CREATE FUNCTION customers_filter(fpr float8, capacity bigint) RETURNS bloom
LANGUAGE sql STABLE SET enable_partitionwise_aggregate = on AS $$
	SELECT bloom_union_agg(f)
	FROM (SELECT bloom_agg(customer, fpr, capacity) AS f FROM orders GROUP BY region) AS shards
$$;

-- One column's part of a key of several, to be joined with ||, since postgres_fdw sends no ROW(...).
-- It ships only by being inlined, so give it no SET clause and keep it in SQL.
CREATE FUNCTION key_part(value anycompatible, key_type regtype) RETURNS bytea
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
	SELECT int4send(bloom_shard(value, 2147483647, key_type))
$$;
