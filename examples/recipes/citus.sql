-- Builds a bloom of a distributed table on Citus's workers, so that each shard sends a filter in place
-- of its rows. Run this on the coordinator, as a superuser. docs/citus.md has the queries.
--
-- Citus cannot split an aggregate whose state is internal, unless it knows the aggregate's name. It
-- runs any "bit_or" on each shard, and gives the results to the bit_or that takes their type. So these
-- are bloom_agg and bloom_union_agg under that name. Without Citus they give the same results.
--
-- Give the capacity for the distinct keys of all shards together. With a NULL capacity each part becomes
-- a layer, and the layers' rates add up. Every shard sends a filter of the full size for each group, so
-- the gain shrinks as shards and groups multiply.
--
-- WHERE, joins, GROUP BY, FILTER and keys of several columns work as usual, but ORDER BY inside the call
-- does not. With DISTINCT inside the call, or beside an aggregate that Citus cannot split, the rows go
-- to the coordinator again.

CREATE AGGREGATE bit_or(key anycompatible, fpr float8, capacity bigint) (
	SFUNC = bloom_agg_step, STYPE = internal, SSPACE = 1024,
	FINALFUNC = bloom_agg_final, COMBINEFUNC = bloom_agg_combine,
	SERIALFUNC = bloomtype_agg_serialize, DESERIALFUNC = bloomtype_agg_deserialize, PARALLEL = SAFE
);

CREATE AGGREGATE bit_or(f bloom) (
	SFUNC = bloom_union_step, STYPE = internal,
	FINALFUNC = bloom_union_final, COMBINEFUNC = bloom_union_combine,
	SERIALFUNC = bloomtype_union_serialize, DESERIALFUNC = bloomtype_agg_deserialize, PARALLEL = SAFE
);
