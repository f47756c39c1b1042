@set T cuckoo
@set LAYOUT
@set LAYOUT_TYPE
@include filter.sql.in
@include capacity.sql.in
@include copies.sql.in

-- cuckoo: what is its own.

COMMENT ON TYPE cuckoo IS 'a cuckoo filter, which grows and from which keys can be removed';

CREATE FUNCTION cuckoo_info(
	f cuckoo, OUT key_family text, OUT target_fpr float8, OUT capacity bigint,
	OUT cardinality bigint, OUT fpr float8, OUT bytes bigint, OUT layers integer,
	OUT fingerprint_bits integer, OUT slots bigint, OUT load float8, OUT repeats bigint
) RETURNS record
	AS 'MODULE_PATHNAME', 'blt_cuckoo_info' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION cuckoo_info(cuckoo) IS 'the family, shape and state of a filter';

