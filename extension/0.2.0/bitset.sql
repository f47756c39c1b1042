-- bitset: Roaring's formats, positions, ranges, counts, one more aggregate, and a GIN class.

-- Other forms

CREATE FUNCTION bitset_to_roaring(s bitset) RETURNS bytea
	AS 'MODULE_PATHNAME', 'blt_bitset_write_roaring' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION bitset_to_roaring(bitset) IS 'the portable 32-bit Roaring format';

CREATE FUNCTION bitset_from_roaring(bytes bytea) RETURNS bitset
	AS 'MODULE_PATHNAME', 'blt_bitset_read_roaring' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION bitset_from_roaring(bytea) IS 'reads the portable 32-bit Roaring format';

CREATE FUNCTION bitset_to_roaring64(s bitset) RETURNS bytea
	AS 'MODULE_PATHNAME', 'blt_bitset_write_roaring64' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION bitset_to_roaring64(bitset) IS 'the portable 64-bit Roaring format';

CREATE FUNCTION bitset_from_roaring64(bytes bytea) RETURNS bitset
	AS 'MODULE_PATHNAME', 'blt_bitset_read_roaring64' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION bitset_from_roaring64(bytea) IS 'reads the portable 64-bit Roaring format';

CREATE FUNCTION bitset_to_list(s bitset) RETURNS text
	AS 'MODULE_PATHNAME', 'blt_bitset_to_list' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION bitset_to_list(bitset) IS 'the members as a list that input takes';

CREATE FUNCTION bitset_to_int4_array(bitset) RETURNS integer[]
	AS 'MODULE_PATHNAME', 'blt_bitset_to_int4_array' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitset_to_int4_array(bitset) IS 'the cast to integer[]';
CREATE CAST (bitset AS integer[]) WITH FUNCTION bitset_to_int4_array(bitset) AS ASSIGNMENT;
COMMENT ON CAST (bitset AS integer[]) IS 'the members, ascending';

-- Tests against an array. The planner inlines them, so a constant array becomes a set once, and
-- a GIN index serves them. Their arguments have the exact types of this extension's own objects.

CREATE FUNCTION bitset_contains_all(s bitset, ns bigint[]) RETURNS boolean
	LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE RETURN s @> ns::bitset;
COMMENT ON FUNCTION bitset_contains_all(bitset, bigint[]) IS 'is every element that is not NULL a member?';

CREATE FUNCTION bitset_contains_any(s bitset, ns bigint[]) RETURNS boolean
	LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE RETURN s && ns::bitset;
COMMENT ON FUNCTION bitset_contains_any(bitset, bigint[]) IS 'is some element a member?';

-- Positions

CREATE FUNCTION bitset_rank(s bitset, n bigint) RETURNS bigint
	AS 'MODULE_PATHNAME', 'blt_bitset_rank' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION bitset_rank(bitset, bigint) IS 'how many members are at most n';

CREATE FUNCTION bitset_nth(s bitset, i bigint) RETURNS bigint
	AS 'MODULE_PATHNAME', 'blt_bitset_nth' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION bitset_nth(bitset, bigint) IS 'the member at a position from 1, or from the end if negative';

CREATE FUNCTION bitset_page(
	s bitset, count bigint, skip bigint DEFAULT 0, after bigint DEFAULT NULL,
	descending boolean DEFAULT false
) RETURNS SETOF bigint
	AS 'MODULE_PATHNAME', 'blt_bitset_page' LANGUAGE C IMMUTABLE PARALLEL SAFE
	ROWS 100 SUPPORT bitset_members_support;
COMMENT ON FUNCTION bitset_page(bitset, bigint, bigint, bigint, boolean) IS 'so many members, in order';

-- Ranges

CREATE FUNCTION bitset_slice(s bitset, lo bigint, hi bigint) RETURNS bitset
	AS 'MODULE_PATHNAME', 'blt_bitset_slice' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION bitset_slice(bitset, bigint, bigint) IS 'the members from lo to hi, both included';

CREATE FUNCTION bitset_flip(s bitset, lo bigint, hi bigint) RETURNS bitset
	AS 'MODULE_PATHNAME', 'blt_bitset_flip' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION bitset_flip(bitset, bigint, bigint) IS 'the set with the ids from lo to hi inverted';

CREATE FUNCTION bitset_shift(s bitset, by bigint) RETURNS bitset
	AS 'MODULE_PATHNAME', 'blt_bitset_shift_members' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION bitset_shift(bitset, bigint) IS 'the set with every member moved';

-- Counts

CREATE FUNCTION bitset_union_cardinality(a bitset, b bitset) RETURNS bigint
	AS 'MODULE_PATHNAME', 'blt_bitset_union_cardinality' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION bitset_union_cardinality(bitset, bitset) IS 'how many members either has';

CREATE FUNCTION bitset_intersection_cardinality(a bitset, b bitset) RETURNS bigint
	AS 'MODULE_PATHNAME', 'blt_bitset_intersection_cardinality' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION bitset_intersection_cardinality(bitset, bitset) IS 'how many members both have';

CREATE FUNCTION bitset_difference_cardinality(a bitset, b bitset) RETURNS bigint
	AS 'MODULE_PATHNAME', 'blt_bitset_difference_cardinality' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION bitset_difference_cardinality(bitset, bitset) IS 'how many members the first alone has';

CREATE FUNCTION bitset_xor_cardinality(a bitset, b bitset) RETURNS bigint
	AS 'MODULE_PATHNAME', 'blt_bitset_xor_cardinality' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION bitset_xor_cardinality(bitset, bitset) IS 'how many members just one has';

CREATE FUNCTION bitset_jaccard(a bitset, b bitset) RETURNS double precision
	AS 'MODULE_PATHNAME', 'blt_bitset_jaccard' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION bitset_jaccard(bitset, bitset) IS 'the members of both, as a share of those of either';

-- The aggregate

CREATE FUNCTION bitset_xor_step(internal, bitset) RETURNS internal
	AS 'MODULE_PATHNAME', 'blt_bitset_xor_step' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bitset_xor_step(internal, bitset) IS 'aggregate transition function';

CREATE FUNCTION bitset_xor_combine(internal, internal) RETURNS internal
	AS 'MODULE_PATHNAME', 'blt_bitset_xor_combine' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bitset_xor_combine(internal, internal) IS 'aggregate combine function';

CREATE AGGREGATE bitset_xor_agg(s bitset) (
	SFUNC = bitset_xor_step, STYPE = internal, SSPACE = 1024,
	FINALFUNC = bitset_agg_final, COMBINEFUNC = bitset_xor_combine,
	SERIALFUNC = bitset_agg_serialize, DESERIALFUNC = bitset_agg_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE bitset_xor_agg(bitset) IS 'the members of an odd number of the sets';

-- GIN

CREATE FUNCTION bitset_gin_extract_value(bitset, internal, internal) RETURNS internal
	AS 'MODULE_PATHNAME', 'blt_bitset_gin_extract_value' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitset_gin_extract_value(bitset, internal, internal) IS 'GIN support';

CREATE FUNCTION bitset_gin_extract_query(bitset, internal, smallint, internal, internal, internal, internal) RETURNS internal
	AS 'MODULE_PATHNAME', 'blt_bitset_gin_extract_query' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitset_gin_extract_query(bitset, internal, smallint, internal, internal, internal, internal) IS 'GIN support';

CREATE FUNCTION bitset_gin_compare_partial(bigint, bigint, smallint, internal) RETURNS integer
	AS 'MODULE_PATHNAME', 'blt_bitset_gin_compare_partial' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitset_gin_compare_partial(bigint, bigint, smallint, internal) IS 'GIN support';

CREATE FUNCTION bitset_gin_triconsistent(internal, smallint, bitset, integer, internal, internal, internal) RETURNS "char"
	AS 'MODULE_PATHNAME', 'blt_bitset_gin_triconsistent' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitset_gin_triconsistent(internal, smallint, bitset, integer, internal, internal, internal) IS 'GIN support';

CREATE OPERATOR FAMILY bitset_ops USING gin;
CREATE OPERATOR CLASS bitset_ops DEFAULT FOR TYPE bitset USING gin FAMILY bitset_ops AS
	OPERATOR 3 && (bitset, bitset), OPERATOR 7 @> (bitset, bitset), OPERATOR 16 @> (bitset, bigint),
	FUNCTION 1 pg_catalog.btint8cmp(bigint, bigint),
	FUNCTION 2 bitset_gin_extract_value(bitset, internal, internal),
	FUNCTION 3 bitset_gin_extract_query(bitset, internal, smallint, internal, internal, internal, internal),
	FUNCTION 5 bitset_gin_compare_partial(bigint, bigint, smallint, internal),
	FUNCTION 6 bitset_gin_triconsistent(internal, smallint, bitset, integer, internal, internal, internal),
	STORAGE bigint;
COMMENT ON OPERATOR CLASS bitset_ops USING gin IS 'finds sets by their members';
COMMENT ON OPERATOR FAMILY bitset_ops USING gin IS 'finds sets by their members';
