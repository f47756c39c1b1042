-- bloom: to and from the filters of Parquet files.

CREATE FUNCTION bloom_to_parquet(f bloom) RETURNS bytea
	AS 'MODULE_PATHNAME', 'blt_bloom_to_parquet' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION bloom_to_parquet(bloom) IS 'the filter as it would lie in a Parquet file';

CREATE FUNCTION bloom_from_parquet(bytes bytea, key_type text) RETURNS bloom
	AS 'MODULE_PATHNAME', 'blt_bloom_from_parquet' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION bloom_from_parquet(bytea, text) IS
	'reads a Parquet file''s filter of int32, int64, string, binary or uuid keys';
