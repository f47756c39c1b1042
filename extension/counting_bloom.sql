@set T counting_bloom
@set LAYOUT
@set LAYOUT_TYPE
@include filter.sql.in
@include capacity.sql.in
@include copies.sql.in
@include union.sql.in

-- counting_bloom: what is its own.

COMMENT ON TYPE counting_bloom IS 'a Bloom filter of counters, from which keys can be removed';

CREATE FUNCTION counting_bloom_info(
	f counting_bloom, OUT key_family text, OUT target_fpr float8, OUT capacity bigint,
	OUT cardinality bigint, OUT fpr float8, OUT bytes bigint, OUT layers integer,
	OUT layout text, OUT hashes integer, OUT counters bigint, OUT fill float8
) RETURNS record
	AS 'MODULE_PATHNAME', 'blt_counting_bloom_info' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION counting_bloom_info(counting_bloom) IS 'the family, shape and state of a filter';

CREATE FUNCTION counting_bloom_to_bloom(counting_bloom) RETURNS bloom
	AS 'MODULE_PATHNAME', 'blt_counting_bloom_to_bloom' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION counting_bloom_to_bloom(counting_bloom) IS 'the cast to bloom';

CREATE CAST (counting_bloom AS bloom) WITH FUNCTION counting_bloom_to_bloom(counting_bloom)
	AS ASSIGNMENT;
COMMENT ON CAST (counting_bloom AS bloom) IS 'the plain filter of the same keys';

