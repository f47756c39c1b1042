@set T binary_fuse
@include filter.sql.in

-- binary_fuse: what is its own.

COMMENT ON TYPE binary_fuse IS 'a binary fuse filter: the smallest, built once from all its keys';

CREATE FUNCTION binary_fuse_build(keys anycompatiblearray, fpr float8 DEFAULT 0.01) RETURNS binary_fuse
	AS 'MODULE_PATHNAME', 'blt_binary_fuse_build' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION binary_fuse_build(anycompatiblearray, float8) IS 'a filter of the keys of an array';

CREATE FUNCTION binary_fuse_info(
	f binary_fuse, OUT key_family text, OUT target_fpr float8, OUT capacity bigint,
	OUT cardinality bigint, OUT fpr float8, OUT bytes bigint, OUT layers integer,
	OUT fingerprint_bits integer, OUT slots bigint, OUT load float8, OUT segment_length integer
) RETURNS record
	AS 'MODULE_PATHNAME', 'blt_binary_fuse_info' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION binary_fuse_info(binary_fuse) IS 'the family, shape and state of a filter';

