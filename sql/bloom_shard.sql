-- bloom_shard: fixed for all releases, even, and independent of the bits that filters use.
\i test/sql/filter_helpers.sql
\i test/sql/format_model.sql

SELECT key, bloom_shard(key, 1000, 'int') AS shard, model_shard(eight_bytes(key), 1000) AS modelled
FROM generate_series(1, 3) key;

SELECT * FROM outcomes(
	$$bloom_shard('1', 1000, 'bigint'), bloom_shard(1.0, 1000, 'smallint')$$,
	$$bloom_shard('1', 1000, 'text') = model_shard('1', 1000)$$,
	$$bloom_shard('10.0.0.1', 1000, 'inet') = bloom_shard('10.0.0.1/32'::cidr, 1000, 'cidr')$$,
	$$count(DISTINCT bloom_shard('1', 1000000, t)) FROM unnest('{int, text, real, int8}'::regtype[]) t$$,
	$$bloom_shard(1, 1, 'int')$$,
	$$num_nonnulls(bloom_shard(NULL::int, 2, 'int'), bloom_shard(1, NULL, 'int'), bloom_shard(1, 2, NULL))$$,
	$$bloom_shard(1, 0, 'int')$$,
	$$bloom_shard(1, -1, 'int')$$,
	$$bloom_shard(1, 2, 'text')$$,
	$$bloom_shard('1', 2, 'jsonb')$$,
	$$bloom_shard('1', 2, 0)$$,
	$$bloom_shard(ROW(1), 2, 'record')$$,
	$$bloom_shard('one', 2, 'int')$$);
CREATE TYPE pair AS (id int, day date);
SELECT bloom_shard(ROW('1', '2024-03-01'), 1000, 'pair') = bloom_shard(ROW(1, date '2024-03-01'), 1000, 'pair') AS of_rows;

-- Were a shard's keys crowded into part of its filter, their rate would be far above the target.
CREATE TABLE sharded AS SELECT k, bloom_shard(k, 16, 'int') AS shard FROM generate_series(-80000, 79999) k;
CREATE TABLE sizes AS SELECT shard, count(*) FROM sharded GROUP BY shard;
SELECT min(shard), max(shard), bool_and(count BETWEEN 9600 AND 10400) AS even FROM sizes;
CALL run_per_type('CREATE TABLE T_shards AS SELECT shard, T_agg(k) AS f FROM sharded WHERE k < 0 GROUP BY shard');
SELECT * FROM per_type($$
	bool_and(f @> k) FILTER (WHERE k < 0), avg((f @> k)::int) FILTER (WHERE k >= 0) < 0.012
	FROM sharded JOIN T_shards USING (shard)$$);
