@set T bitset
@set KEY bigint
@set F s
@set K n
@include value.sql.in

-- bitset: what is its own.

COMMENT ON TYPE bitset IS 'an exact set of bigint';

COMMENT ON FUNCTION bitset_contains(bitset, bigint) IS 'is the id a member?';
COMMENT ON FUNCTION bitset_contained(bigint, bitset) IS 'is the id a member?';
COMMENT ON OPERATOR @> (bitset, bigint) IS 'is the id a member?';
COMMENT ON OPERATOR <@ (bigint, bitset) IS 'is the id a member?';

-- Making and changing sets

CREATE FUNCTION bitset_build(ns bigint[]) RETURNS bitset
	AS 'MODULE_PATHNAME', 'blt_bitset_build' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bitset_build(bigint[]) IS 'the set of the elements that are not NULL';

CREATE FUNCTION bitset_range(lo bigint, hi bigint) RETURNS bitset
	AS 'MODULE_PATHNAME', 'blt_bitset_range' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitset_range(bigint, bigint) IS 'the ids from lo to hi, both included';

CREATE FUNCTION bitset_add(s bitset, n bigint) RETURNS bitset
	AS 'MODULE_PATHNAME', 'blt_bitset_add' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bitset_add(bitset, bigint) IS 'the set with the id';
CREATE OPERATOR | (
	LEFTARG = bitset, RIGHTARG = bigint, FUNCTION = bitset_add
);
COMMENT ON OPERATOR | (bitset, bigint) IS 'the set with the id';

CREATE FUNCTION bitset_remove(s bitset, n bigint) RETURNS bitset
	AS 'MODULE_PATHNAME', 'blt_bitset_remove' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bitset_remove(bitset, bigint) IS 'the set without the id';
CREATE OPERATOR - (
	LEFTARG = bitset, RIGHTARG = bigint, FUNCTION = bitset_remove
);
COMMENT ON OPERATOR - (bitset, bigint) IS 'the set without the id';

CREATE FUNCTION bitset_add_all(s bitset, ns bigint[]) RETURNS bitset
	AS 'MODULE_PATHNAME', 'blt_bitset_add_all' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bitset_add_all(bitset, bigint[]) IS 'the set with the ids';

CREATE FUNCTION bitset_remove_all(s bitset, ns bigint[]) RETURNS bitset
	AS 'MODULE_PATHNAME', 'blt_bitset_remove_all' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bitset_remove_all(bitset, bigint[]) IS 'the set without the ids';

-- Two sets

CREATE FUNCTION bitset_union(a bitset, b bitset) RETURNS bitset
	AS 'MODULE_PATHNAME', 'blt_bitset_union' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION bitset_union(bitset, bitset) IS 'the members of either';
CREATE OPERATOR | (
	LEFTARG = bitset, RIGHTARG = bitset, FUNCTION = bitset_union, COMMUTATOR = |
);
COMMENT ON OPERATOR | (bitset, bitset) IS 'the members of either';

CREATE FUNCTION bitset_intersection(a bitset, b bitset) RETURNS bitset
	AS 'MODULE_PATHNAME', 'blt_bitset_intersection' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION bitset_intersection(bitset, bitset) IS 'the members of both';
CREATE OPERATOR & (
	LEFTARG = bitset, RIGHTARG = bitset, FUNCTION = bitset_intersection, COMMUTATOR = &
);
COMMENT ON OPERATOR & (bitset, bitset) IS 'the members of both';

CREATE FUNCTION bitset_difference(a bitset, b bitset) RETURNS bitset
	AS 'MODULE_PATHNAME', 'blt_bitset_difference' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION bitset_difference(bitset, bitset) IS 'the members of the first alone';
CREATE OPERATOR - (
	LEFTARG = bitset, RIGHTARG = bitset, FUNCTION = bitset_difference
);
COMMENT ON OPERATOR - (bitset, bitset) IS 'the members of the first alone';

CREATE FUNCTION bitset_symmetric_difference(a bitset, b bitset) RETURNS bitset
	AS 'MODULE_PATHNAME', 'blt_bitset_symmetric_difference' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION bitset_symmetric_difference(bitset, bitset) IS 'the members of just one';
CREATE OPERATOR # (
	LEFTARG = bitset, RIGHTARG = bitset, FUNCTION = bitset_symmetric_difference, COMMUTATOR = #
);
COMMENT ON OPERATOR # (bitset, bitset) IS 'the members of just one';

CREATE FUNCTION bitset_is_superset(a bitset, b bitset) RETURNS boolean
	AS 'MODULE_PATHNAME', 'blt_bitset_is_superset' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION bitset_is_superset(bitset, bitset) IS 'has the first every member of the second?';
CREATE OPERATOR @> (
	LEFTARG = bitset, RIGHTARG = bitset, FUNCTION = bitset_is_superset,
	COMMUTATOR = <@, RESTRICT = contsel, JOIN = contjoinsel
);
COMMENT ON OPERATOR @> (bitset, bitset) IS 'has the first every member of the second?';

CREATE FUNCTION bitset_is_subset(a bitset, b bitset) RETURNS boolean
	AS 'MODULE_PATHNAME', 'blt_bitset_is_subset' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION bitset_is_subset(bitset, bitset) IS 'has the second every member of the first?';
CREATE OPERATOR <@ (
	LEFTARG = bitset, RIGHTARG = bitset, FUNCTION = bitset_is_subset,
	COMMUTATOR = @>, RESTRICT = contsel, JOIN = contjoinsel
);
COMMENT ON OPERATOR <@ (bitset, bitset) IS 'has the second every member of the first?';

CREATE FUNCTION bitset_overlaps(a bitset, b bitset) RETURNS boolean
	AS 'MODULE_PATHNAME', 'blt_bitset_overlaps' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION bitset_overlaps(bitset, bitset) IS 'have they a member in common?';
CREATE OPERATOR && (
	LEFTARG = bitset, RIGHTARG = bitset, FUNCTION = bitset_overlaps,
	COMMUTATOR = &&, RESTRICT = contsel, JOIN = contjoinsel
);
COMMENT ON OPERATOR && (bitset, bitset) IS 'have they a member in common?';

-- Reading a set

CREATE FUNCTION bitset_cardinality(s bitset) RETURNS bigint
	AS 'MODULE_PATHNAME', 'blt_bitset_cardinality' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitset_cardinality(bitset) IS 'the number of members';

CREATE FUNCTION bitset_min(s bitset) RETURNS bigint
	AS 'MODULE_PATHNAME', 'blt_bitset_min' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitset_min(bitset) IS 'the least member, or NULL';

CREATE FUNCTION bitset_max(s bitset) RETURNS bigint
	AS 'MODULE_PATHNAME', 'blt_bitset_max' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitset_max(bitset) IS 'the greatest member, or NULL';

CREATE FUNCTION bitset_members_support(internal) RETURNS internal
	AS 'MODULE_PATHNAME', 'blt_bitset_members_support' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitset_members_support(internal) IS 'planner support for bitset_members';

CREATE FUNCTION bitset_members(s bitset) RETURNS SETOF bigint
	AS 'MODULE_PATHNAME', 'blt_bitset_member_rows' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE
	SUPPORT bitset_members_support;
COMMENT ON FUNCTION bitset_members(bitset) IS 'the members, ascending';

-- Casts. Implicit ones would make the operators of arrays ambiguous.

CREATE FUNCTION bitset_from_int4_array(integer[]) RETURNS bitset
	AS 'MODULE_PATHNAME', 'blt_bitset_build' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitset_from_int4_array(integer[]) IS 'the cast from integer[]';
CREATE CAST (integer[] AS bitset) WITH FUNCTION bitset_from_int4_array(integer[]) AS ASSIGNMENT;
COMMENT ON CAST (integer[] AS bitset) IS 'the set of the elements that are not NULL';

CREATE FUNCTION bitset_from_int8_array(bigint[]) RETURNS bitset
	AS 'MODULE_PATHNAME', 'blt_bitset_build' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitset_from_int8_array(bigint[]) IS 'the cast from bigint[]';
CREATE CAST (bigint[] AS bitset) WITH FUNCTION bitset_from_int8_array(bigint[]) AS ASSIGNMENT;
COMMENT ON CAST (bigint[] AS bitset) IS 'the set of the elements that are not NULL';

CREATE FUNCTION bitset_to_array(bitset) RETURNS bigint[]
	AS 'MODULE_PATHNAME', 'blt_bitset_to_array' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitset_to_array(bitset) IS 'the cast to bigint[]';
CREATE CAST (bitset AS bigint[]) WITH FUNCTION bitset_to_array(bitset) AS ASSIGNMENT;
COMMENT ON CAST (bitset AS bigint[]) IS 'the members, ascending';

-- Aggregates

CREATE FUNCTION bitset_agg_step(internal, bigint) RETURNS internal
	AS 'MODULE_PATHNAME', 'blt_bitset_agg_step' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bitset_agg_step(internal, bigint) IS 'aggregate transition function';

CREATE FUNCTION bitset_union_step(internal, bitset) RETURNS internal
	AS 'MODULE_PATHNAME', 'blt_bitset_union_step' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bitset_union_step(internal, bitset) IS 'aggregate transition function';

CREATE FUNCTION bitset_union_combine(internal, internal) RETURNS internal
	AS 'MODULE_PATHNAME', 'blt_bitset_union_combine' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bitset_union_combine(internal, internal) IS 'aggregate combine function';

CREATE FUNCTION bitset_intersection_step(internal, bitset) RETURNS internal
	AS 'MODULE_PATHNAME', 'blt_bitset_intersection_step' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bitset_intersection_step(internal, bitset) IS 'aggregate transition function';

CREATE FUNCTION bitset_intersection_combine(internal, internal) RETURNS internal
	AS 'MODULE_PATHNAME', 'blt_bitset_intersection_combine' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bitset_intersection_combine(internal, internal) IS 'aggregate combine function';

CREATE FUNCTION bitset_agg_serialize(internal) RETURNS bytea
	AS 'MODULE_PATHNAME', 'blt_bitset_agg_final' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitset_agg_serialize(internal) IS 'aggregate serial function';

CREATE FUNCTION bitset_agg_deserialize(bytea, internal) RETURNS internal
	AS 'MODULE_PATHNAME', 'blt_bitset_agg_deserialize' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitset_agg_deserialize(bytea, internal) IS 'aggregate deserial function';

CREATE FUNCTION bitset_agg_final(internal) RETURNS bitset
	AS 'MODULE_PATHNAME', 'blt_bitset_agg_final' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bitset_agg_final(internal) IS 'aggregate final function';

CREATE FUNCTION bitset_intersection_final(internal) RETURNS bitset
	AS 'MODULE_PATHNAME', 'blt_bitset_agg_final' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitset_intersection_final(internal) IS 'aggregate final function';

CREATE AGGREGATE bitset_agg(n bigint) (
	SFUNC = bitset_agg_step, STYPE = internal, SSPACE = 1024,
	FINALFUNC = bitset_agg_final, COMBINEFUNC = bitset_union_combine,
	SERIALFUNC = bitset_agg_serialize, DESERIALFUNC = bitset_agg_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE bitset_agg(bigint) IS 'the set of the ids';

CREATE AGGREGATE bitset_union_agg(s bitset) (
	SFUNC = bitset_union_step, STYPE = internal, SSPACE = 1024,
	FINALFUNC = bitset_agg_final, COMBINEFUNC = bitset_union_combine,
	SERIALFUNC = bitset_agg_serialize, DESERIALFUNC = bitset_agg_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE bitset_union_agg(bitset) IS 'the members of any of the sets';

CREATE AGGREGATE bitset_intersection_agg(s bitset) (
	SFUNC = bitset_intersection_step, STYPE = internal, SSPACE = 1024,
	FINALFUNC = bitset_intersection_final, COMBINEFUNC = bitset_intersection_combine,
	SERIALFUNC = bitset_agg_serialize, DESERIALFUNC = bitset_agg_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE bitset_intersection_agg(bitset) IS 'the members of all of the sets; NULL for no sets';

