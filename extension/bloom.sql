@set T bloom
@set LAYOUT , layout text DEFAULT NULL
@set LAYOUT_TYPE , text
@include filter.sql.in
@include capacity.sql.in
@include union.sql.in

-- bloom: what is its own.

COMMENT ON TYPE bloom IS 'a Bloom filter, which grows and merges';

CREATE FUNCTION bloom_agg_step(internal, anycompatible, float8, bigint, text) RETURNS internal
	AS 'MODULE_PATHNAME', 'blt_bloom_agg_step' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bloom_agg_step(internal, anycompatible, float8, bigint, text) IS 'aggregate transition function';

CREATE AGGREGATE bloom_agg(key anycompatible, fpr float8, capacity bigint, layout text) (
	SFUNC = bloom_agg_step, STYPE = internal, SSPACE = 1024,
	FINALFUNC = bloom_agg_final, COMBINEFUNC = bloom_agg_combine,
	SERIALFUNC = bloomtype_agg_serialize, DESERIALFUNC = bloomtype_agg_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE bloom_agg(anycompatible, float8, bigint, text) IS 'a filter of the keys';

CREATE FUNCTION bloom_info(
	f bloom, OUT key_family text, OUT target_fpr float8, OUT capacity bigint,
	OUT cardinality bigint, OUT fpr float8, OUT bytes bigint, OUT layers integer,
	OUT layout text, OUT hashes integer, OUT bits bigint, OUT fill float8
) RETURNS record
	AS 'MODULE_PATHNAME', 'blt_bloom_info' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION bloom_info(bloom) IS 'the family, shape and state of a filter';

CREATE FUNCTION bloom_size(fpr float8, capacity bigint, layout text DEFAULT NULL) RETURNS bigint
	AS 'MODULE_PATHNAME', 'blt_bloom_size' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bloom_size(float8, bigint, text) IS 'the bytes that a filter of this shape takes';

CREATE FUNCTION bloom_add_each(
	f bloom, keys anycompatiblearray, OUT filter bloom, OUT added boolean[]
) RETURNS record
	AS 'MODULE_PATHNAME', 'blt_bloom_add_each' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION bloom_add_each(bloom, anycompatiblearray) IS 'the filter with the keys, and which of them were new to it';

CREATE FUNCTION bloom_intersection(a bloom, b bloom) RETURNS bloom
	AS 'MODULE_PATHNAME', 'blt_bloom_intersection' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION bloom_intersection(bloom, bloom) IS 'a filter of the keys that both may have';

CREATE OPERATOR & (LEFTARG = bloom, RIGHTARG = bloom, FUNCTION = bloom_intersection, COMMUTATOR = &);
COMMENT ON OPERATOR & (bloom, bloom) IS 'a filter of the keys that both may have';

CREATE FUNCTION bloom_shard(key anycompatible, shards integer, key_type regtype) RETURNS integer
	AS 'MODULE_PATHNAME', 'blt_bloom_shard' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_shard(anycompatible, integer, regtype) IS 'the shard, from 0, of a key that is read as key_type';

