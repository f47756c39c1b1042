-- A set of billions of IP addresses, as a table of filters. docs/stored-filters.md explains.
--
--     psql -v count=10000000000 -f examples/demos/sharded_addresses.sql
--
--     count        the number of distinct addresses
--     fpr          the false-positive rate
--     shard_keys   about how many addresses a shard holds
--     memory_mb    the memory for filters under construction; less of it means more passes
--
-- Separate sessions can run the passes at once.

\if :{?count} \else \set count 1000000 \endif
\if :{?fpr} \else \set fpr 0.01 \endif
\if :{?shard_keys} \else \set shard_keys 10000000 \endif
\if :{?memory_mb} \else \set memory_mb 2048 \endif

-- Sample data, in IPv6 since IPv4 has too few addresses. Replace the view with your own source. In
-- a select list generate_series streams its rows; in FROM it would store them all first.
CREATE FUNCTION sample_address(n bigint) RETURNS inet IMMUTABLE PARALLEL SAFE
RETURN inet '2001:db8::' + n * 1000003;
CREATE VIEW addresses AS SELECT sample_address(generate_series(1, :'count'::bigint)) AS ip;

-- A shard's count varies by chance, by about its square root, so the capacity leaves four times that.
SELECT shards, capacity,
       greatest(1, :'memory_mb'::bigint * 1048576 / bloom_size(:'fpr', capacity)) AS shards_per_pass,
       2 * :'memory_mb'::bigint || 'MB' AS pass_work_mem
FROM ceil(:'count'::numeric / :'shard_keys') AS shards,
     CAST(:'count' / shards + 4 * sqrt(:'count' / shards) AS bigint) AS capacity \gset

CREATE FUNCTION address_shard(ip inet) RETURNS integer IMMUTABLE PARALLEL SAFE
RETURN bloom_shard(ip, :shards, 'inet');

CREATE TABLE address_filters (shard integer PRIMARY KEY, f bloom NOT NULL);

-- Reads the source once, and builds the filters of a range of shards. The plan must be one hash
-- aggregation that fits in work_mem: a sort or a spill would write the addresses to disk, and each
-- parallel worker would hold its own copy of every filter. OFFSET 0 has the shard computed once.
CREATE PROCEDURE build_address_filters(first_shard bigint, last_shard bigint)
SET work_mem = :'pass_work_mem' SET enable_hashagg = on SET enable_sort = off
SET max_parallel_workers_per_gather = 0
BEGIN ATOMIC
    INSERT INTO address_filters
    SELECT shard, bloom_agg(ip, :'fpr'::float8, :capacity)
    FROM (SELECT address_shard(ip) AS shard, ip FROM addresses OFFSET 0) AS sharded
    WHERE shard BETWEEN first_shard AND last_shard GROUP BY shard;
END;

SELECT format('CALL build_address_filters(%s, %s)', shard, shard + :shards_per_pass - 1)
FROM generate_series(0, :shards - 1, :shards_per_pass) AS shard \gexec

-- A shard that got no address would otherwise answer NULL.
INSERT INTO address_filters
SELECT shard, bloom_empty(:'fpr', :capacity, 'inet') FROM generate_series(0, :shards - 1) AS shard
WHERE shard NOT IN (SELECT shard FROM address_filters);
ANALYZE address_filters;

-- Reads a few bytes of one filter.
CREATE FUNCTION may_have_address(ip inet) RETURNS boolean STABLE STRICT PARALLEL SAFE
RETURN (SELECT f @> ip FROM address_filters WHERE shard = address_shard(ip));

-- Gives those of many addresses that may be in the set, and visits each shard once.
CREATE FUNCTION possible_addresses(ips inet[]) RETURNS SETOF inet STABLE STRICT PARALLEL SAFE
BEGIN ATOMIC
    SELECT answer.ip
    FROM (SELECT address_shard(ip) AS shard, array_agg(ip) AS batch FROM unnest(ips) AS ip GROUP BY 1) AS batches
    JOIN address_filters USING (shard),
    unnest(batch, bloom_contains_each(f, batch)) AS answer (ip, found)
    WHERE found;
END;
