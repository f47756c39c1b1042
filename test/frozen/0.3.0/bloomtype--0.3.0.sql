\echo Use "CREATE EXTENSION bloomtype" to load this file. \quit

-- Row estimates for the probes of every type. Calling one also loads the library, and with it
-- the batch scan, before the planner considers any scan.

CREATE FUNCTION bloomtype_probe_support(internal) RETURNS internal
	AS 'MODULE_PATHNAME', 'blt_probe_support' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloomtype_probe_support(internal) IS 'planner support for probe functions';

CREATE FUNCTION bloomtype_probe_sel(internal, oid, internal, integer) RETURNS float8
	AS 'MODULE_PATHNAME', 'blt_probe_sel' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloomtype_probe_sel(internal, oid, internal, integer) IS 'restriction selectivity of probe operators';

CREATE FUNCTION bloomtype_probe_joinsel(internal, oid, internal, smallint, internal) RETURNS float8
	AS 'MODULE_PATHNAME', 'blt_probe_joinsel' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloomtype_probe_joinsel(internal, oid, internal, smallint, internal) IS 'join selectivity of probe operators';

-- How the filters' aggregates pass their states between processes.

CREATE FUNCTION bloomtype_agg_serialize(internal) RETURNS bytea
	AS 'MODULE_PATHNAME', 'blt_agg_serialize' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloomtype_agg_serialize(internal) IS 'aggregate serial function';

CREATE FUNCTION bloomtype_union_serialize(internal) RETURNS bytea
	AS 'MODULE_PATHNAME', 'blt_union_serialize' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloomtype_union_serialize(internal) IS 'aggregate serial function';

CREATE FUNCTION bloomtype_agg_deserialize(bytea, internal) RETURNS internal
	AS 'MODULE_PATHNAME', 'blt_agg_deserialize' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloomtype_agg_deserialize(bytea, internal) IS 'aggregate deserial function';

-- bloom: what every filter has.

-- bloom: input and output, comparison by bytes, and the probe.

CREATE TYPE bloom;

CREATE FUNCTION bloom_in(cstring) RETURNS bloom
	AS 'MODULE_PATHNAME', 'blt_bloom_in' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_in(cstring) IS 'text input';

CREATE FUNCTION bloom_out(bloom) RETURNS cstring
	AS 'MODULE_PATHNAME', 'blt_out' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_out(bloom) IS 'text output';

CREATE FUNCTION bloom_recv(internal) RETURNS bloom
	AS 'MODULE_PATHNAME', 'blt_bloom_recv' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_recv(internal) IS 'binary input';

CREATE FUNCTION bloom_send(bloom) RETURNS bytea
	AS 'MODULE_PATHNAME', 'blt_send' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_send(bloom) IS 'binary output, and the cast to bytea';

CREATE TYPE bloom (
	INPUT = bloom_in, OUTPUT = bloom_out, RECEIVE = bloom_recv, SEND = bloom_send,
	INTERNALLENGTH = variable, STORAGE = external
);

CREATE FUNCTION bloom_from_bytea(bytea) RETURNS bloom
	AS 'MODULE_PATHNAME', 'blt_bloom_from_bytea' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_from_bytea(bytea) IS 'the cast from bytea';

CREATE CAST (bytea AS bloom) WITH FUNCTION bloom_from_bytea(bytea) AS ASSIGNMENT;
COMMENT ON CAST (bytea AS bloom) IS 'checks and reads the binary form';
CREATE CAST (bloom AS bytea) WITH FUNCTION bloom_send(bloom) AS ASSIGNMENT;
COMMENT ON CAST (bloom AS bytea) IS 'the binary form, with its checksum';

CREATE FUNCTION bloom_eq(bloom, bloom) RETURNS boolean
	AS 'MODULE_PATHNAME', 'blt_eq' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_eq(bloom, bloom) IS 'equal bytes';
CREATE OPERATOR = (
	LEFTARG = bloom, RIGHTARG = bloom, FUNCTION = bloom_eq,
	COMMUTATOR = =, NEGATOR = <>, RESTRICT = eqsel, JOIN = eqjoinsel, HASHES, MERGES
);
COMMENT ON OPERATOR = (bloom, bloom) IS 'equal bytes';

CREATE FUNCTION bloom_ne(bloom, bloom) RETURNS boolean
	AS 'MODULE_PATHNAME', 'blt_ne' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_ne(bloom, bloom) IS 'different bytes';
CREATE OPERATOR <> (
	LEFTARG = bloom, RIGHTARG = bloom, FUNCTION = bloom_ne,
	COMMUTATOR = <>, NEGATOR = =, RESTRICT = neqsel, JOIN = neqjoinsel
);
COMMENT ON OPERATOR <> (bloom, bloom) IS 'different bytes';

CREATE FUNCTION bloom_lt(bloom, bloom) RETURNS boolean
	AS 'MODULE_PATHNAME', 'blt_lt' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_lt(bloom, bloom) IS 'sorts before';
CREATE OPERATOR < (
	LEFTARG = bloom, RIGHTARG = bloom, FUNCTION = bloom_lt,
	COMMUTATOR = >, NEGATOR = >=, RESTRICT = scalarltsel, JOIN = scalarltjoinsel
);
COMMENT ON OPERATOR < (bloom, bloom) IS 'sorts before';

CREATE FUNCTION bloom_le(bloom, bloom) RETURNS boolean
	AS 'MODULE_PATHNAME', 'blt_le' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_le(bloom, bloom) IS 'sorts before, or is equal';
CREATE OPERATOR <= (
	LEFTARG = bloom, RIGHTARG = bloom, FUNCTION = bloom_le,
	COMMUTATOR = >=, NEGATOR = >, RESTRICT = scalarlesel, JOIN = scalarlejoinsel
);
COMMENT ON OPERATOR <= (bloom, bloom) IS 'sorts before, or is equal';

CREATE FUNCTION bloom_gt(bloom, bloom) RETURNS boolean
	AS 'MODULE_PATHNAME', 'blt_gt' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_gt(bloom, bloom) IS 'sorts after';
CREATE OPERATOR > (
	LEFTARG = bloom, RIGHTARG = bloom, FUNCTION = bloom_gt,
	COMMUTATOR = <, NEGATOR = <=, RESTRICT = scalargtsel, JOIN = scalargtjoinsel
);
COMMENT ON OPERATOR > (bloom, bloom) IS 'sorts after';

CREATE FUNCTION bloom_ge(bloom, bloom) RETURNS boolean
	AS 'MODULE_PATHNAME', 'blt_ge' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_ge(bloom, bloom) IS 'sorts after, or is equal';
CREATE OPERATOR >= (
	LEFTARG = bloom, RIGHTARG = bloom, FUNCTION = bloom_ge,
	COMMUTATOR = <=, NEGATOR = <, RESTRICT = scalargesel, JOIN = scalargejoinsel
);
COMMENT ON OPERATOR >= (bloom, bloom) IS 'sorts after, or is equal';

CREATE FUNCTION bloom_cmp(bloom, bloom) RETURNS integer
	AS 'MODULE_PATHNAME', 'blt_cmp' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_cmp(bloom, bloom) IS 'order by size, then by bytes';

CREATE FUNCTION bloom_hash(bloom) RETURNS integer
	AS 'MODULE_PATHNAME', 'blt_hash_value' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_hash(bloom) IS 'hash of the bytes';

CREATE FUNCTION bloom_hash_extended(bloom, bigint) RETURNS bigint
	AS 'MODULE_PATHNAME', 'blt_hash_value_extended' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_hash_extended(bloom, bigint) IS 'seeded hash of the bytes';

CREATE OPERATOR FAMILY bloom_ops USING btree;
CREATE OPERATOR CLASS bloom_ops DEFAULT FOR TYPE bloom USING btree FAMILY bloom_ops AS
	OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
	FUNCTION 1 bloom_cmp(bloom, bloom);
COMMENT ON OPERATOR CLASS bloom_ops USING btree IS 'order by size, then by bytes';
COMMENT ON OPERATOR FAMILY bloom_ops USING btree IS 'order by size, then by bytes';

CREATE OPERATOR FAMILY bloom_ops USING hash;
CREATE OPERATOR CLASS bloom_ops DEFAULT FOR TYPE bloom USING hash FAMILY bloom_ops AS
	OPERATOR 1 =, FUNCTION 1 bloom_hash(bloom), FUNCTION 2 bloom_hash_extended(bloom, bigint);
COMMENT ON OPERATOR CLASS bloom_ops USING hash IS 'hash of the bytes';
COMMENT ON OPERATOR FAMILY bloom_ops USING hash IS 'hash of the bytes';

-- A probe can raise an error that shows its key, so it must never be LEAKPROOF.

CREATE FUNCTION bloom_contains(f bloom, key anycompatible) RETURNS boolean
	AS 'MODULE_PATHNAME', 'blt_bloom_contains' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE
	COST 3 SUPPORT bloomtype_probe_support;
COMMENT ON FUNCTION bloom_contains(bloom, anycompatible) IS 'false if the key is certainly absent';

CREATE FUNCTION bloom_contained(anycompatible, bloom) RETURNS boolean
	AS 'MODULE_PATHNAME', 'blt_bloom_contained' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE
	COST 3 SUPPORT bloomtype_probe_support;
COMMENT ON FUNCTION bloom_contained(anycompatible, bloom) IS 'false if the key is certainly absent';

CREATE OPERATOR @> (
	LEFTARG = bloom, RIGHTARG = anycompatible, FUNCTION = bloom_contains,
	COMMUTATOR = <@, RESTRICT = bloomtype_probe_sel, JOIN = bloomtype_probe_joinsel
);
COMMENT ON OPERATOR @> (bloom, anycompatible) IS 'false if the key is certainly absent';

CREATE OPERATOR <@ (
	LEFTARG = anycompatible, RIGHTARG = bloom, FUNCTION = bloom_contained,
	COMMUTATOR = @>, RESTRICT = bloomtype_probe_sel, JOIN = bloomtype_probe_joinsel
);
COMMENT ON OPERATOR <@ (anycompatible, bloom) IS 'false if the key is certainly absent';


CREATE FUNCTION bloom_contains_each(f bloom, keys anycompatiblearray) RETURNS boolean[]
	AS 'MODULE_PATHNAME', 'blt_bloom_contains_each' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION bloom_contains_each(bloom, anycompatiblearray) IS 'for each key, false if it is certainly absent';

CREATE FUNCTION bloom_cardinality(f bloom) RETURNS bigint
	AS 'MODULE_PATHNAME', 'blt_bloom_cardinality' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION bloom_cardinality(bloom) IS 'the estimated number of distinct keys';

CREATE FUNCTION bloom_fpr(f bloom) RETURNS float8
	AS 'MODULE_PATHNAME', 'blt_bloom_fpr' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION bloom_fpr(bloom) IS 'the false-positive rate as the filter stands';

CREATE FUNCTION bloom_agg_combine(internal, internal) RETURNS internal
	AS 'MODULE_PATHNAME', 'blt_bloom_agg_combine' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bloom_agg_combine(internal, internal) IS 'aggregate combine function';

CREATE FUNCTION bloom_agg_final(internal) RETURNS bloom
	AS 'MODULE_PATHNAME', 'blt_bloom_agg_final' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bloom_agg_final(internal) IS 'aggregate final function';

CREATE FUNCTION bloom_agg_step(internal, anycompatible) RETURNS internal
	AS 'MODULE_PATHNAME', 'blt_bloom_agg_step' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bloom_agg_step(internal, anycompatible) IS 'aggregate transition function';

CREATE AGGREGATE bloom_agg(key anycompatible) (
	SFUNC = bloom_agg_step, STYPE = internal, SSPACE = 1024,
	FINALFUNC = bloom_agg_final, COMBINEFUNC = bloom_agg_combine,
	SERIALFUNC = bloomtype_agg_serialize, DESERIALFUNC = bloomtype_agg_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE bloom_agg(anycompatible) IS 'a filter of the keys';

CREATE FUNCTION bloom_agg_step(internal, anycompatible, float8) RETURNS internal
	AS 'MODULE_PATHNAME', 'blt_bloom_agg_step' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bloom_agg_step(internal, anycompatible, float8) IS 'aggregate transition function';

CREATE AGGREGATE bloom_agg(key anycompatible, fpr float8) (
	SFUNC = bloom_agg_step, STYPE = internal, SSPACE = 1024,
	FINALFUNC = bloom_agg_final, COMBINEFUNC = bloom_agg_combine,
	SERIALFUNC = bloomtype_agg_serialize, DESERIALFUNC = bloomtype_agg_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE bloom_agg(anycompatible, float8) IS 'a filter of the keys';

-- bloom: the verbs of a filter that has a capacity, and takes more keys.

CREATE FUNCTION bloom_empty(
	fpr float8 DEFAULT 0.01, capacity bigint DEFAULT 1000, key_type regtype DEFAULT NULL, layout text DEFAULT NULL
) RETURNS bloom
	AS 'MODULE_PATHNAME', 'blt_bloom_empty' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION bloom_empty(float8, bigint, regtype, text) IS 'a filter with no keys';

CREATE FUNCTION bloom_build(
	keys anycompatiblearray, fpr float8 DEFAULT 0.01, capacity bigint DEFAULT NULL, layout text DEFAULT NULL
) RETURNS bloom
	AS 'MODULE_PATHNAME', 'blt_bloom_build' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION bloom_build(anycompatiblearray, float8, bigint, text) IS 'a filter of the keys of an array';

CREATE FUNCTION bloom_add(f bloom, key anycompatible) RETURNS bloom
	AS 'MODULE_PATHNAME', 'blt_bloom_add' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION bloom_add(bloom, anycompatible) IS 'the filter with the key';

CREATE FUNCTION bloom_add_all(f bloom, keys anycompatiblearray) RETURNS bloom
	AS 'MODULE_PATHNAME', 'blt_bloom_add_all' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION bloom_add_all(bloom, anycompatiblearray) IS 'the filter with the keys';

CREATE FUNCTION bloom_agg_step(internal, anycompatible, float8, bigint) RETURNS internal
	AS 'MODULE_PATHNAME', 'blt_bloom_agg_step' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bloom_agg_step(internal, anycompatible, float8, bigint) IS 'aggregate transition function';

CREATE AGGREGATE bloom_agg(key anycompatible, fpr float8, capacity bigint) (
	SFUNC = bloom_agg_step, STYPE = internal, SSPACE = 1024,
	FINALFUNC = bloom_agg_final, COMBINEFUNC = bloom_agg_combine,
	SERIALFUNC = bloomtype_agg_serialize, DESERIALFUNC = bloomtype_agg_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE bloom_agg(anycompatible, float8, bigint) IS 'a filter of the keys';

-- bloom: union.

CREATE FUNCTION bloom_union(a bloom, b bloom) RETURNS bloom
	AS 'MODULE_PATHNAME', 'blt_bloom_union' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION bloom_union(bloom, bloom) IS 'a filter of the keys of both';

CREATE OPERATOR | (LEFTARG = bloom, RIGHTARG = bloom, FUNCTION = bloom_union, COMMUTATOR = |);
COMMENT ON OPERATOR | (bloom, bloom) IS 'a filter of the keys of both';

CREATE FUNCTION bloom_union_step(internal, bloom) RETURNS internal
	AS 'MODULE_PATHNAME', 'blt_bloom_union_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION bloom_union_step(internal, bloom) IS 'aggregate transition function';

CREATE FUNCTION bloom_union_combine(internal, internal) RETURNS internal
	AS 'MODULE_PATHNAME', 'blt_bloom_union_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION bloom_union_combine(internal, internal) IS 'aggregate combine function';

CREATE FUNCTION bloom_union_final(internal) RETURNS bloom
	AS 'MODULE_PATHNAME', 'blt_bloom_union_final' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bloom_union_final(internal) IS 'aggregate final function';

CREATE AGGREGATE bloom_union_agg(f bloom) (
	SFUNC = bloom_union_step, STYPE = internal,
	FINALFUNC = bloom_union_final, COMBINEFUNC = bloom_union_combine,
	SERIALFUNC = bloomtype_union_serialize, DESERIALFUNC = bloomtype_agg_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE bloom_union_agg(bloom) IS 'a filter of the keys of all the filters';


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

-- cuckoo: what every filter has.

-- cuckoo: input and output, comparison by bytes, and the probe.

CREATE TYPE cuckoo;

CREATE FUNCTION cuckoo_in(cstring) RETURNS cuckoo
	AS 'MODULE_PATHNAME', 'blt_cuckoo_in' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION cuckoo_in(cstring) IS 'text input';

CREATE FUNCTION cuckoo_out(cuckoo) RETURNS cstring
	AS 'MODULE_PATHNAME', 'blt_out' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION cuckoo_out(cuckoo) IS 'text output';

CREATE FUNCTION cuckoo_recv(internal) RETURNS cuckoo
	AS 'MODULE_PATHNAME', 'blt_cuckoo_recv' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION cuckoo_recv(internal) IS 'binary input';

CREATE FUNCTION cuckoo_send(cuckoo) RETURNS bytea
	AS 'MODULE_PATHNAME', 'blt_send' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION cuckoo_send(cuckoo) IS 'binary output, and the cast to bytea';

CREATE TYPE cuckoo (
	INPUT = cuckoo_in, OUTPUT = cuckoo_out, RECEIVE = cuckoo_recv, SEND = cuckoo_send,
	INTERNALLENGTH = variable, STORAGE = external
);

CREATE FUNCTION cuckoo_from_bytea(bytea) RETURNS cuckoo
	AS 'MODULE_PATHNAME', 'blt_cuckoo_from_bytea' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION cuckoo_from_bytea(bytea) IS 'the cast from bytea';

CREATE CAST (bytea AS cuckoo) WITH FUNCTION cuckoo_from_bytea(bytea) AS ASSIGNMENT;
COMMENT ON CAST (bytea AS cuckoo) IS 'checks and reads the binary form';
CREATE CAST (cuckoo AS bytea) WITH FUNCTION cuckoo_send(cuckoo) AS ASSIGNMENT;
COMMENT ON CAST (cuckoo AS bytea) IS 'the binary form, with its checksum';

CREATE FUNCTION cuckoo_eq(cuckoo, cuckoo) RETURNS boolean
	AS 'MODULE_PATHNAME', 'blt_eq' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION cuckoo_eq(cuckoo, cuckoo) IS 'equal bytes';
CREATE OPERATOR = (
	LEFTARG = cuckoo, RIGHTARG = cuckoo, FUNCTION = cuckoo_eq,
	COMMUTATOR = =, NEGATOR = <>, RESTRICT = eqsel, JOIN = eqjoinsel, HASHES, MERGES
);
COMMENT ON OPERATOR = (cuckoo, cuckoo) IS 'equal bytes';

CREATE FUNCTION cuckoo_ne(cuckoo, cuckoo) RETURNS boolean
	AS 'MODULE_PATHNAME', 'blt_ne' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION cuckoo_ne(cuckoo, cuckoo) IS 'different bytes';
CREATE OPERATOR <> (
	LEFTARG = cuckoo, RIGHTARG = cuckoo, FUNCTION = cuckoo_ne,
	COMMUTATOR = <>, NEGATOR = =, RESTRICT = neqsel, JOIN = neqjoinsel
);
COMMENT ON OPERATOR <> (cuckoo, cuckoo) IS 'different bytes';

CREATE FUNCTION cuckoo_lt(cuckoo, cuckoo) RETURNS boolean
	AS 'MODULE_PATHNAME', 'blt_lt' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION cuckoo_lt(cuckoo, cuckoo) IS 'sorts before';
CREATE OPERATOR < (
	LEFTARG = cuckoo, RIGHTARG = cuckoo, FUNCTION = cuckoo_lt,
	COMMUTATOR = >, NEGATOR = >=, RESTRICT = scalarltsel, JOIN = scalarltjoinsel
);
COMMENT ON OPERATOR < (cuckoo, cuckoo) IS 'sorts before';

CREATE FUNCTION cuckoo_le(cuckoo, cuckoo) RETURNS boolean
	AS 'MODULE_PATHNAME', 'blt_le' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION cuckoo_le(cuckoo, cuckoo) IS 'sorts before, or is equal';
CREATE OPERATOR <= (
	LEFTARG = cuckoo, RIGHTARG = cuckoo, FUNCTION = cuckoo_le,
	COMMUTATOR = >=, NEGATOR = >, RESTRICT = scalarlesel, JOIN = scalarlejoinsel
);
COMMENT ON OPERATOR <= (cuckoo, cuckoo) IS 'sorts before, or is equal';

CREATE FUNCTION cuckoo_gt(cuckoo, cuckoo) RETURNS boolean
	AS 'MODULE_PATHNAME', 'blt_gt' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION cuckoo_gt(cuckoo, cuckoo) IS 'sorts after';
CREATE OPERATOR > (
	LEFTARG = cuckoo, RIGHTARG = cuckoo, FUNCTION = cuckoo_gt,
	COMMUTATOR = <, NEGATOR = <=, RESTRICT = scalargtsel, JOIN = scalargtjoinsel
);
COMMENT ON OPERATOR > (cuckoo, cuckoo) IS 'sorts after';

CREATE FUNCTION cuckoo_ge(cuckoo, cuckoo) RETURNS boolean
	AS 'MODULE_PATHNAME', 'blt_ge' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION cuckoo_ge(cuckoo, cuckoo) IS 'sorts after, or is equal';
CREATE OPERATOR >= (
	LEFTARG = cuckoo, RIGHTARG = cuckoo, FUNCTION = cuckoo_ge,
	COMMUTATOR = <=, NEGATOR = <, RESTRICT = scalargesel, JOIN = scalargejoinsel
);
COMMENT ON OPERATOR >= (cuckoo, cuckoo) IS 'sorts after, or is equal';

CREATE FUNCTION cuckoo_cmp(cuckoo, cuckoo) RETURNS integer
	AS 'MODULE_PATHNAME', 'blt_cmp' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION cuckoo_cmp(cuckoo, cuckoo) IS 'order by size, then by bytes';

CREATE FUNCTION cuckoo_hash(cuckoo) RETURNS integer
	AS 'MODULE_PATHNAME', 'blt_hash_value' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION cuckoo_hash(cuckoo) IS 'hash of the bytes';

CREATE FUNCTION cuckoo_hash_extended(cuckoo, bigint) RETURNS bigint
	AS 'MODULE_PATHNAME', 'blt_hash_value_extended' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION cuckoo_hash_extended(cuckoo, bigint) IS 'seeded hash of the bytes';

CREATE OPERATOR FAMILY cuckoo_ops USING btree;
CREATE OPERATOR CLASS cuckoo_ops DEFAULT FOR TYPE cuckoo USING btree FAMILY cuckoo_ops AS
	OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
	FUNCTION 1 cuckoo_cmp(cuckoo, cuckoo);
COMMENT ON OPERATOR CLASS cuckoo_ops USING btree IS 'order by size, then by bytes';
COMMENT ON OPERATOR FAMILY cuckoo_ops USING btree IS 'order by size, then by bytes';

CREATE OPERATOR FAMILY cuckoo_ops USING hash;
CREATE OPERATOR CLASS cuckoo_ops DEFAULT FOR TYPE cuckoo USING hash FAMILY cuckoo_ops AS
	OPERATOR 1 =, FUNCTION 1 cuckoo_hash(cuckoo), FUNCTION 2 cuckoo_hash_extended(cuckoo, bigint);
COMMENT ON OPERATOR CLASS cuckoo_ops USING hash IS 'hash of the bytes';
COMMENT ON OPERATOR FAMILY cuckoo_ops USING hash IS 'hash of the bytes';

-- A probe can raise an error that shows its key, so it must never be LEAKPROOF.

CREATE FUNCTION cuckoo_contains(f cuckoo, key anycompatible) RETURNS boolean
	AS 'MODULE_PATHNAME', 'blt_cuckoo_contains' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE
	COST 3 SUPPORT bloomtype_probe_support;
COMMENT ON FUNCTION cuckoo_contains(cuckoo, anycompatible) IS 'false if the key is certainly absent';

CREATE FUNCTION cuckoo_contained(anycompatible, cuckoo) RETURNS boolean
	AS 'MODULE_PATHNAME', 'blt_cuckoo_contained' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE
	COST 3 SUPPORT bloomtype_probe_support;
COMMENT ON FUNCTION cuckoo_contained(anycompatible, cuckoo) IS 'false if the key is certainly absent';

CREATE OPERATOR @> (
	LEFTARG = cuckoo, RIGHTARG = anycompatible, FUNCTION = cuckoo_contains,
	COMMUTATOR = <@, RESTRICT = bloomtype_probe_sel, JOIN = bloomtype_probe_joinsel
);
COMMENT ON OPERATOR @> (cuckoo, anycompatible) IS 'false if the key is certainly absent';

CREATE OPERATOR <@ (
	LEFTARG = anycompatible, RIGHTARG = cuckoo, FUNCTION = cuckoo_contained,
	COMMUTATOR = @>, RESTRICT = bloomtype_probe_sel, JOIN = bloomtype_probe_joinsel
);
COMMENT ON OPERATOR <@ (anycompatible, cuckoo) IS 'false if the key is certainly absent';


CREATE FUNCTION cuckoo_contains_each(f cuckoo, keys anycompatiblearray) RETURNS boolean[]
	AS 'MODULE_PATHNAME', 'blt_cuckoo_contains_each' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION cuckoo_contains_each(cuckoo, anycompatiblearray) IS 'for each key, false if it is certainly absent';

CREATE FUNCTION cuckoo_cardinality(f cuckoo) RETURNS bigint
	AS 'MODULE_PATHNAME', 'blt_cuckoo_cardinality' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION cuckoo_cardinality(cuckoo) IS 'the estimated number of distinct keys';

CREATE FUNCTION cuckoo_fpr(f cuckoo) RETURNS float8
	AS 'MODULE_PATHNAME', 'blt_cuckoo_fpr' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION cuckoo_fpr(cuckoo) IS 'the false-positive rate as the filter stands';

CREATE FUNCTION cuckoo_agg_combine(internal, internal) RETURNS internal
	AS 'MODULE_PATHNAME', 'blt_cuckoo_agg_combine' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION cuckoo_agg_combine(internal, internal) IS 'aggregate combine function';

CREATE FUNCTION cuckoo_agg_final(internal) RETURNS cuckoo
	AS 'MODULE_PATHNAME', 'blt_cuckoo_agg_final' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION cuckoo_agg_final(internal) IS 'aggregate final function';

CREATE FUNCTION cuckoo_agg_step(internal, anycompatible) RETURNS internal
	AS 'MODULE_PATHNAME', 'blt_cuckoo_agg_step' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION cuckoo_agg_step(internal, anycompatible) IS 'aggregate transition function';

CREATE AGGREGATE cuckoo_agg(key anycompatible) (
	SFUNC = cuckoo_agg_step, STYPE = internal, SSPACE = 1024,
	FINALFUNC = cuckoo_agg_final, COMBINEFUNC = cuckoo_agg_combine,
	SERIALFUNC = bloomtype_agg_serialize, DESERIALFUNC = bloomtype_agg_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE cuckoo_agg(anycompatible) IS 'a filter of the keys';

CREATE FUNCTION cuckoo_agg_step(internal, anycompatible, float8) RETURNS internal
	AS 'MODULE_PATHNAME', 'blt_cuckoo_agg_step' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION cuckoo_agg_step(internal, anycompatible, float8) IS 'aggregate transition function';

CREATE AGGREGATE cuckoo_agg(key anycompatible, fpr float8) (
	SFUNC = cuckoo_agg_step, STYPE = internal, SSPACE = 1024,
	FINALFUNC = cuckoo_agg_final, COMBINEFUNC = cuckoo_agg_combine,
	SERIALFUNC = bloomtype_agg_serialize, DESERIALFUNC = bloomtype_agg_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE cuckoo_agg(anycompatible, float8) IS 'a filter of the keys';

-- cuckoo: the verbs of a filter that has a capacity, and takes more keys.

CREATE FUNCTION cuckoo_empty(
	fpr float8 DEFAULT 0.01, capacity bigint DEFAULT 1000, key_type regtype DEFAULT NULL
) RETURNS cuckoo
	AS 'MODULE_PATHNAME', 'blt_cuckoo_empty' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION cuckoo_empty(float8, bigint, regtype) IS 'a filter with no keys';

CREATE FUNCTION cuckoo_build(
	keys anycompatiblearray, fpr float8 DEFAULT 0.01, capacity bigint DEFAULT NULL
) RETURNS cuckoo
	AS 'MODULE_PATHNAME', 'blt_cuckoo_build' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION cuckoo_build(anycompatiblearray, float8, bigint) IS 'a filter of the keys of an array';

CREATE FUNCTION cuckoo_add(f cuckoo, key anycompatible) RETURNS cuckoo
	AS 'MODULE_PATHNAME', 'blt_cuckoo_add' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION cuckoo_add(cuckoo, anycompatible) IS 'the filter with the key';

CREATE FUNCTION cuckoo_add_all(f cuckoo, keys anycompatiblearray) RETURNS cuckoo
	AS 'MODULE_PATHNAME', 'blt_cuckoo_add_all' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION cuckoo_add_all(cuckoo, anycompatiblearray) IS 'the filter with the keys';

CREATE FUNCTION cuckoo_agg_step(internal, anycompatible, float8, bigint) RETURNS internal
	AS 'MODULE_PATHNAME', 'blt_cuckoo_agg_step' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION cuckoo_agg_step(internal, anycompatible, float8, bigint) IS 'aggregate transition function';

CREATE AGGREGATE cuckoo_agg(key anycompatible, fpr float8, capacity bigint) (
	SFUNC = cuckoo_agg_step, STYPE = internal, SSPACE = 1024,
	FINALFUNC = cuckoo_agg_final, COMBINEFUNC = cuckoo_agg_combine,
	SERIALFUNC = bloomtype_agg_serialize, DESERIALFUNC = bloomtype_agg_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE cuckoo_agg(anycompatible, float8, bigint) IS 'a filter of the keys';

-- cuckoo: the verbs of a filter that counts copies.

CREATE FUNCTION cuckoo_remove(f cuckoo, key anycompatible) RETURNS cuckoo
	AS 'MODULE_PATHNAME', 'blt_cuckoo_remove' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION cuckoo_remove(cuckoo, anycompatible) IS 'the filter with one copy less of a key that was added';

CREATE FUNCTION cuckoo_remove_all(f cuckoo, keys anycompatiblearray) RETURNS cuckoo
	AS 'MODULE_PATHNAME', 'blt_cuckoo_remove_all' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION cuckoo_remove_all(cuckoo, anycompatiblearray) IS 'the filter with one copy less for each element';

CREATE FUNCTION cuckoo_count(f cuckoo, key anycompatible) RETURNS bigint
	AS 'MODULE_PATHNAME', 'blt_cuckoo_count' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 3;
COMMENT ON FUNCTION cuckoo_count(cuckoo, anycompatible) IS 'at least the copies of the key, up to the ceiling of a counter';


-- cuckoo: what is its own.

COMMENT ON TYPE cuckoo IS 'a cuckoo filter, which grows and from which keys can be removed';

CREATE FUNCTION cuckoo_info(
	f cuckoo, OUT key_family text, OUT target_fpr float8, OUT capacity bigint,
	OUT cardinality bigint, OUT fpr float8, OUT bytes bigint, OUT layers integer,
	OUT fingerprint_bits integer, OUT slots bigint, OUT load float8, OUT repeats bigint
) RETURNS record
	AS 'MODULE_PATHNAME', 'blt_cuckoo_info' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION cuckoo_info(cuckoo) IS 'the family, shape and state of a filter';

-- counting_bloom: what every filter has.

-- counting_bloom: input and output, comparison by bytes, and the probe.

CREATE TYPE counting_bloom;

CREATE FUNCTION counting_bloom_in(cstring) RETURNS counting_bloom
	AS 'MODULE_PATHNAME', 'blt_counting_bloom_in' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION counting_bloom_in(cstring) IS 'text input';

CREATE FUNCTION counting_bloom_out(counting_bloom) RETURNS cstring
	AS 'MODULE_PATHNAME', 'blt_out' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION counting_bloom_out(counting_bloom) IS 'text output';

CREATE FUNCTION counting_bloom_recv(internal) RETURNS counting_bloom
	AS 'MODULE_PATHNAME', 'blt_counting_bloom_recv' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION counting_bloom_recv(internal) IS 'binary input';

CREATE FUNCTION counting_bloom_send(counting_bloom) RETURNS bytea
	AS 'MODULE_PATHNAME', 'blt_send' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION counting_bloom_send(counting_bloom) IS 'binary output, and the cast to bytea';

CREATE TYPE counting_bloom (
	INPUT = counting_bloom_in, OUTPUT = counting_bloom_out, RECEIVE = counting_bloom_recv, SEND = counting_bloom_send,
	INTERNALLENGTH = variable, STORAGE = external
);

CREATE FUNCTION counting_bloom_from_bytea(bytea) RETURNS counting_bloom
	AS 'MODULE_PATHNAME', 'blt_counting_bloom_from_bytea' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION counting_bloom_from_bytea(bytea) IS 'the cast from bytea';

CREATE CAST (bytea AS counting_bloom) WITH FUNCTION counting_bloom_from_bytea(bytea) AS ASSIGNMENT;
COMMENT ON CAST (bytea AS counting_bloom) IS 'checks and reads the binary form';
CREATE CAST (counting_bloom AS bytea) WITH FUNCTION counting_bloom_send(counting_bloom) AS ASSIGNMENT;
COMMENT ON CAST (counting_bloom AS bytea) IS 'the binary form, with its checksum';

CREATE FUNCTION counting_bloom_eq(counting_bloom, counting_bloom) RETURNS boolean
	AS 'MODULE_PATHNAME', 'blt_eq' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION counting_bloom_eq(counting_bloom, counting_bloom) IS 'equal bytes';
CREATE OPERATOR = (
	LEFTARG = counting_bloom, RIGHTARG = counting_bloom, FUNCTION = counting_bloom_eq,
	COMMUTATOR = =, NEGATOR = <>, RESTRICT = eqsel, JOIN = eqjoinsel, HASHES, MERGES
);
COMMENT ON OPERATOR = (counting_bloom, counting_bloom) IS 'equal bytes';

CREATE FUNCTION counting_bloom_ne(counting_bloom, counting_bloom) RETURNS boolean
	AS 'MODULE_PATHNAME', 'blt_ne' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION counting_bloom_ne(counting_bloom, counting_bloom) IS 'different bytes';
CREATE OPERATOR <> (
	LEFTARG = counting_bloom, RIGHTARG = counting_bloom, FUNCTION = counting_bloom_ne,
	COMMUTATOR = <>, NEGATOR = =, RESTRICT = neqsel, JOIN = neqjoinsel
);
COMMENT ON OPERATOR <> (counting_bloom, counting_bloom) IS 'different bytes';

CREATE FUNCTION counting_bloom_lt(counting_bloom, counting_bloom) RETURNS boolean
	AS 'MODULE_PATHNAME', 'blt_lt' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION counting_bloom_lt(counting_bloom, counting_bloom) IS 'sorts before';
CREATE OPERATOR < (
	LEFTARG = counting_bloom, RIGHTARG = counting_bloom, FUNCTION = counting_bloom_lt,
	COMMUTATOR = >, NEGATOR = >=, RESTRICT = scalarltsel, JOIN = scalarltjoinsel
);
COMMENT ON OPERATOR < (counting_bloom, counting_bloom) IS 'sorts before';

CREATE FUNCTION counting_bloom_le(counting_bloom, counting_bloom) RETURNS boolean
	AS 'MODULE_PATHNAME', 'blt_le' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION counting_bloom_le(counting_bloom, counting_bloom) IS 'sorts before, or is equal';
CREATE OPERATOR <= (
	LEFTARG = counting_bloom, RIGHTARG = counting_bloom, FUNCTION = counting_bloom_le,
	COMMUTATOR = >=, NEGATOR = >, RESTRICT = scalarlesel, JOIN = scalarlejoinsel
);
COMMENT ON OPERATOR <= (counting_bloom, counting_bloom) IS 'sorts before, or is equal';

CREATE FUNCTION counting_bloom_gt(counting_bloom, counting_bloom) RETURNS boolean
	AS 'MODULE_PATHNAME', 'blt_gt' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION counting_bloom_gt(counting_bloom, counting_bloom) IS 'sorts after';
CREATE OPERATOR > (
	LEFTARG = counting_bloom, RIGHTARG = counting_bloom, FUNCTION = counting_bloom_gt,
	COMMUTATOR = <, NEGATOR = <=, RESTRICT = scalargtsel, JOIN = scalargtjoinsel
);
COMMENT ON OPERATOR > (counting_bloom, counting_bloom) IS 'sorts after';

CREATE FUNCTION counting_bloom_ge(counting_bloom, counting_bloom) RETURNS boolean
	AS 'MODULE_PATHNAME', 'blt_ge' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION counting_bloom_ge(counting_bloom, counting_bloom) IS 'sorts after, or is equal';
CREATE OPERATOR >= (
	LEFTARG = counting_bloom, RIGHTARG = counting_bloom, FUNCTION = counting_bloom_ge,
	COMMUTATOR = <=, NEGATOR = <, RESTRICT = scalargesel, JOIN = scalargejoinsel
);
COMMENT ON OPERATOR >= (counting_bloom, counting_bloom) IS 'sorts after, or is equal';

CREATE FUNCTION counting_bloom_cmp(counting_bloom, counting_bloom) RETURNS integer
	AS 'MODULE_PATHNAME', 'blt_cmp' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION counting_bloom_cmp(counting_bloom, counting_bloom) IS 'order by size, then by bytes';

CREATE FUNCTION counting_bloom_hash(counting_bloom) RETURNS integer
	AS 'MODULE_PATHNAME', 'blt_hash_value' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION counting_bloom_hash(counting_bloom) IS 'hash of the bytes';

CREATE FUNCTION counting_bloom_hash_extended(counting_bloom, bigint) RETURNS bigint
	AS 'MODULE_PATHNAME', 'blt_hash_value_extended' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION counting_bloom_hash_extended(counting_bloom, bigint) IS 'seeded hash of the bytes';

CREATE OPERATOR FAMILY counting_bloom_ops USING btree;
CREATE OPERATOR CLASS counting_bloom_ops DEFAULT FOR TYPE counting_bloom USING btree FAMILY counting_bloom_ops AS
	OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
	FUNCTION 1 counting_bloom_cmp(counting_bloom, counting_bloom);
COMMENT ON OPERATOR CLASS counting_bloom_ops USING btree IS 'order by size, then by bytes';
COMMENT ON OPERATOR FAMILY counting_bloom_ops USING btree IS 'order by size, then by bytes';

CREATE OPERATOR FAMILY counting_bloom_ops USING hash;
CREATE OPERATOR CLASS counting_bloom_ops DEFAULT FOR TYPE counting_bloom USING hash FAMILY counting_bloom_ops AS
	OPERATOR 1 =, FUNCTION 1 counting_bloom_hash(counting_bloom), FUNCTION 2 counting_bloom_hash_extended(counting_bloom, bigint);
COMMENT ON OPERATOR CLASS counting_bloom_ops USING hash IS 'hash of the bytes';
COMMENT ON OPERATOR FAMILY counting_bloom_ops USING hash IS 'hash of the bytes';

-- A probe can raise an error that shows its key, so it must never be LEAKPROOF.

CREATE FUNCTION counting_bloom_contains(f counting_bloom, key anycompatible) RETURNS boolean
	AS 'MODULE_PATHNAME', 'blt_counting_bloom_contains' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE
	COST 3 SUPPORT bloomtype_probe_support;
COMMENT ON FUNCTION counting_bloom_contains(counting_bloom, anycompatible) IS 'false if the key is certainly absent';

CREATE FUNCTION counting_bloom_contained(anycompatible, counting_bloom) RETURNS boolean
	AS 'MODULE_PATHNAME', 'blt_counting_bloom_contained' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE
	COST 3 SUPPORT bloomtype_probe_support;
COMMENT ON FUNCTION counting_bloom_contained(anycompatible, counting_bloom) IS 'false if the key is certainly absent';

CREATE OPERATOR @> (
	LEFTARG = counting_bloom, RIGHTARG = anycompatible, FUNCTION = counting_bloom_contains,
	COMMUTATOR = <@, RESTRICT = bloomtype_probe_sel, JOIN = bloomtype_probe_joinsel
);
COMMENT ON OPERATOR @> (counting_bloom, anycompatible) IS 'false if the key is certainly absent';

CREATE OPERATOR <@ (
	LEFTARG = anycompatible, RIGHTARG = counting_bloom, FUNCTION = counting_bloom_contained,
	COMMUTATOR = @>, RESTRICT = bloomtype_probe_sel, JOIN = bloomtype_probe_joinsel
);
COMMENT ON OPERATOR <@ (anycompatible, counting_bloom) IS 'false if the key is certainly absent';


CREATE FUNCTION counting_bloom_contains_each(f counting_bloom, keys anycompatiblearray) RETURNS boolean[]
	AS 'MODULE_PATHNAME', 'blt_counting_bloom_contains_each' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION counting_bloom_contains_each(counting_bloom, anycompatiblearray) IS 'for each key, false if it is certainly absent';

CREATE FUNCTION counting_bloom_cardinality(f counting_bloom) RETURNS bigint
	AS 'MODULE_PATHNAME', 'blt_counting_bloom_cardinality' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION counting_bloom_cardinality(counting_bloom) IS 'the estimated number of distinct keys';

CREATE FUNCTION counting_bloom_fpr(f counting_bloom) RETURNS float8
	AS 'MODULE_PATHNAME', 'blt_counting_bloom_fpr' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION counting_bloom_fpr(counting_bloom) IS 'the false-positive rate as the filter stands';

CREATE FUNCTION counting_bloom_agg_combine(internal, internal) RETURNS internal
	AS 'MODULE_PATHNAME', 'blt_counting_bloom_agg_combine' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION counting_bloom_agg_combine(internal, internal) IS 'aggregate combine function';

CREATE FUNCTION counting_bloom_agg_final(internal) RETURNS counting_bloom
	AS 'MODULE_PATHNAME', 'blt_counting_bloom_agg_final' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION counting_bloom_agg_final(internal) IS 'aggregate final function';

CREATE FUNCTION counting_bloom_agg_step(internal, anycompatible) RETURNS internal
	AS 'MODULE_PATHNAME', 'blt_counting_bloom_agg_step' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION counting_bloom_agg_step(internal, anycompatible) IS 'aggregate transition function';

CREATE AGGREGATE counting_bloom_agg(key anycompatible) (
	SFUNC = counting_bloom_agg_step, STYPE = internal, SSPACE = 1024,
	FINALFUNC = counting_bloom_agg_final, COMBINEFUNC = counting_bloom_agg_combine,
	SERIALFUNC = bloomtype_agg_serialize, DESERIALFUNC = bloomtype_agg_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE counting_bloom_agg(anycompatible) IS 'a filter of the keys';

CREATE FUNCTION counting_bloom_agg_step(internal, anycompatible, float8) RETURNS internal
	AS 'MODULE_PATHNAME', 'blt_counting_bloom_agg_step' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION counting_bloom_agg_step(internal, anycompatible, float8) IS 'aggregate transition function';

CREATE AGGREGATE counting_bloom_agg(key anycompatible, fpr float8) (
	SFUNC = counting_bloom_agg_step, STYPE = internal, SSPACE = 1024,
	FINALFUNC = counting_bloom_agg_final, COMBINEFUNC = counting_bloom_agg_combine,
	SERIALFUNC = bloomtype_agg_serialize, DESERIALFUNC = bloomtype_agg_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE counting_bloom_agg(anycompatible, float8) IS 'a filter of the keys';

-- counting_bloom: the verbs of a filter that has a capacity, and takes more keys.

CREATE FUNCTION counting_bloom_empty(
	fpr float8 DEFAULT 0.01, capacity bigint DEFAULT 1000, key_type regtype DEFAULT NULL
) RETURNS counting_bloom
	AS 'MODULE_PATHNAME', 'blt_counting_bloom_empty' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION counting_bloom_empty(float8, bigint, regtype) IS 'a filter with no keys';

CREATE FUNCTION counting_bloom_build(
	keys anycompatiblearray, fpr float8 DEFAULT 0.01, capacity bigint DEFAULT NULL
) RETURNS counting_bloom
	AS 'MODULE_PATHNAME', 'blt_counting_bloom_build' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION counting_bloom_build(anycompatiblearray, float8, bigint) IS 'a filter of the keys of an array';

CREATE FUNCTION counting_bloom_add(f counting_bloom, key anycompatible) RETURNS counting_bloom
	AS 'MODULE_PATHNAME', 'blt_counting_bloom_add' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION counting_bloom_add(counting_bloom, anycompatible) IS 'the filter with the key';

CREATE FUNCTION counting_bloom_add_all(f counting_bloom, keys anycompatiblearray) RETURNS counting_bloom
	AS 'MODULE_PATHNAME', 'blt_counting_bloom_add_all' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION counting_bloom_add_all(counting_bloom, anycompatiblearray) IS 'the filter with the keys';

CREATE FUNCTION counting_bloom_agg_step(internal, anycompatible, float8, bigint) RETURNS internal
	AS 'MODULE_PATHNAME', 'blt_counting_bloom_agg_step' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION counting_bloom_agg_step(internal, anycompatible, float8, bigint) IS 'aggregate transition function';

CREATE AGGREGATE counting_bloom_agg(key anycompatible, fpr float8, capacity bigint) (
	SFUNC = counting_bloom_agg_step, STYPE = internal, SSPACE = 1024,
	FINALFUNC = counting_bloom_agg_final, COMBINEFUNC = counting_bloom_agg_combine,
	SERIALFUNC = bloomtype_agg_serialize, DESERIALFUNC = bloomtype_agg_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE counting_bloom_agg(anycompatible, float8, bigint) IS 'a filter of the keys';

-- counting_bloom: the verbs of a filter that counts copies.

CREATE FUNCTION counting_bloom_remove(f counting_bloom, key anycompatible) RETURNS counting_bloom
	AS 'MODULE_PATHNAME', 'blt_counting_bloom_remove' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION counting_bloom_remove(counting_bloom, anycompatible) IS 'the filter with one copy less of a key that was added';

CREATE FUNCTION counting_bloom_remove_all(f counting_bloom, keys anycompatiblearray) RETURNS counting_bloom
	AS 'MODULE_PATHNAME', 'blt_counting_bloom_remove_all' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION counting_bloom_remove_all(counting_bloom, anycompatiblearray) IS 'the filter with one copy less for each element';

CREATE FUNCTION counting_bloom_count(f counting_bloom, key anycompatible) RETURNS bigint
	AS 'MODULE_PATHNAME', 'blt_counting_bloom_count' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 3;
COMMENT ON FUNCTION counting_bloom_count(counting_bloom, anycompatible) IS 'at least the copies of the key, up to the ceiling of a counter';

-- counting_bloom: union.

CREATE FUNCTION counting_bloom_union(a counting_bloom, b counting_bloom) RETURNS counting_bloom
	AS 'MODULE_PATHNAME', 'blt_counting_bloom_union' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION counting_bloom_union(counting_bloom, counting_bloom) IS 'a filter of the keys of both';

CREATE OPERATOR | (LEFTARG = counting_bloom, RIGHTARG = counting_bloom, FUNCTION = counting_bloom_union, COMMUTATOR = |);
COMMENT ON OPERATOR | (counting_bloom, counting_bloom) IS 'a filter of the keys of both';

CREATE FUNCTION counting_bloom_union_step(internal, counting_bloom) RETURNS internal
	AS 'MODULE_PATHNAME', 'blt_counting_bloom_union_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION counting_bloom_union_step(internal, counting_bloom) IS 'aggregate transition function';

CREATE FUNCTION counting_bloom_union_combine(internal, internal) RETURNS internal
	AS 'MODULE_PATHNAME', 'blt_counting_bloom_union_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION counting_bloom_union_combine(internal, internal) IS 'aggregate combine function';

CREATE FUNCTION counting_bloom_union_final(internal) RETURNS counting_bloom
	AS 'MODULE_PATHNAME', 'blt_counting_bloom_union_final' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION counting_bloom_union_final(internal) IS 'aggregate final function';

CREATE AGGREGATE counting_bloom_union_agg(f counting_bloom) (
	SFUNC = counting_bloom_union_step, STYPE = internal,
	FINALFUNC = counting_bloom_union_final, COMBINEFUNC = counting_bloom_union_combine,
	SERIALFUNC = bloomtype_union_serialize, DESERIALFUNC = bloomtype_agg_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE counting_bloom_union_agg(counting_bloom) IS 'a filter of the keys of all the filters';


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

-- bitset: input and output, comparison by bytes, and the probe.

CREATE TYPE bitset;

CREATE FUNCTION bitset_in(cstring) RETURNS bitset
	AS 'MODULE_PATHNAME', 'blt_bitset_in' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitset_in(cstring) IS 'text input';

CREATE FUNCTION bitset_out(bitset) RETURNS cstring
	AS 'MODULE_PATHNAME', 'blt_out' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitset_out(bitset) IS 'text output';

CREATE FUNCTION bitset_recv(internal) RETURNS bitset
	AS 'MODULE_PATHNAME', 'blt_bitset_recv' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitset_recv(internal) IS 'binary input';

CREATE FUNCTION bitset_send(bitset) RETURNS bytea
	AS 'MODULE_PATHNAME', 'blt_send' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitset_send(bitset) IS 'binary output, and the cast to bytea';

CREATE TYPE bitset (
	INPUT = bitset_in, OUTPUT = bitset_out, RECEIVE = bitset_recv, SEND = bitset_send,
	INTERNALLENGTH = variable, STORAGE = external
);

CREATE FUNCTION bitset_from_bytea(bytea) RETURNS bitset
	AS 'MODULE_PATHNAME', 'blt_bitset_from_bytea' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitset_from_bytea(bytea) IS 'the cast from bytea';

CREATE CAST (bytea AS bitset) WITH FUNCTION bitset_from_bytea(bytea) AS ASSIGNMENT;
COMMENT ON CAST (bytea AS bitset) IS 'checks and reads the binary form';
CREATE CAST (bitset AS bytea) WITH FUNCTION bitset_send(bitset) AS ASSIGNMENT;
COMMENT ON CAST (bitset AS bytea) IS 'the binary form, with its checksum';

CREATE FUNCTION bitset_eq(bitset, bitset) RETURNS boolean
	AS 'MODULE_PATHNAME', 'blt_eq' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitset_eq(bitset, bitset) IS 'equal bytes';
CREATE OPERATOR = (
	LEFTARG = bitset, RIGHTARG = bitset, FUNCTION = bitset_eq,
	COMMUTATOR = =, NEGATOR = <>, RESTRICT = eqsel, JOIN = eqjoinsel, HASHES, MERGES
);
COMMENT ON OPERATOR = (bitset, bitset) IS 'equal bytes';

CREATE FUNCTION bitset_ne(bitset, bitset) RETURNS boolean
	AS 'MODULE_PATHNAME', 'blt_ne' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitset_ne(bitset, bitset) IS 'different bytes';
CREATE OPERATOR <> (
	LEFTARG = bitset, RIGHTARG = bitset, FUNCTION = bitset_ne,
	COMMUTATOR = <>, NEGATOR = =, RESTRICT = neqsel, JOIN = neqjoinsel
);
COMMENT ON OPERATOR <> (bitset, bitset) IS 'different bytes';

CREATE FUNCTION bitset_lt(bitset, bitset) RETURNS boolean
	AS 'MODULE_PATHNAME', 'blt_lt' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitset_lt(bitset, bitset) IS 'sorts before';
CREATE OPERATOR < (
	LEFTARG = bitset, RIGHTARG = bitset, FUNCTION = bitset_lt,
	COMMUTATOR = >, NEGATOR = >=, RESTRICT = scalarltsel, JOIN = scalarltjoinsel
);
COMMENT ON OPERATOR < (bitset, bitset) IS 'sorts before';

CREATE FUNCTION bitset_le(bitset, bitset) RETURNS boolean
	AS 'MODULE_PATHNAME', 'blt_le' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitset_le(bitset, bitset) IS 'sorts before, or is equal';
CREATE OPERATOR <= (
	LEFTARG = bitset, RIGHTARG = bitset, FUNCTION = bitset_le,
	COMMUTATOR = >=, NEGATOR = >, RESTRICT = scalarlesel, JOIN = scalarlejoinsel
);
COMMENT ON OPERATOR <= (bitset, bitset) IS 'sorts before, or is equal';

CREATE FUNCTION bitset_gt(bitset, bitset) RETURNS boolean
	AS 'MODULE_PATHNAME', 'blt_gt' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitset_gt(bitset, bitset) IS 'sorts after';
CREATE OPERATOR > (
	LEFTARG = bitset, RIGHTARG = bitset, FUNCTION = bitset_gt,
	COMMUTATOR = <, NEGATOR = <=, RESTRICT = scalargtsel, JOIN = scalargtjoinsel
);
COMMENT ON OPERATOR > (bitset, bitset) IS 'sorts after';

CREATE FUNCTION bitset_ge(bitset, bitset) RETURNS boolean
	AS 'MODULE_PATHNAME', 'blt_ge' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitset_ge(bitset, bitset) IS 'sorts after, or is equal';
CREATE OPERATOR >= (
	LEFTARG = bitset, RIGHTARG = bitset, FUNCTION = bitset_ge,
	COMMUTATOR = <=, NEGATOR = <, RESTRICT = scalargesel, JOIN = scalargejoinsel
);
COMMENT ON OPERATOR >= (bitset, bitset) IS 'sorts after, or is equal';

CREATE FUNCTION bitset_cmp(bitset, bitset) RETURNS integer
	AS 'MODULE_PATHNAME', 'blt_cmp' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitset_cmp(bitset, bitset) IS 'order by size, then by bytes';

CREATE FUNCTION bitset_hash(bitset) RETURNS integer
	AS 'MODULE_PATHNAME', 'blt_hash_value' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitset_hash(bitset) IS 'hash of the bytes';

CREATE FUNCTION bitset_hash_extended(bitset, bigint) RETURNS bigint
	AS 'MODULE_PATHNAME', 'blt_hash_value_extended' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitset_hash_extended(bitset, bigint) IS 'seeded hash of the bytes';

CREATE OPERATOR FAMILY bitset_ops USING btree;
CREATE OPERATOR CLASS bitset_ops DEFAULT FOR TYPE bitset USING btree FAMILY bitset_ops AS
	OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
	FUNCTION 1 bitset_cmp(bitset, bitset);
COMMENT ON OPERATOR CLASS bitset_ops USING btree IS 'order by size, then by bytes';
COMMENT ON OPERATOR FAMILY bitset_ops USING btree IS 'order by size, then by bytes';

CREATE OPERATOR FAMILY bitset_ops USING hash;
CREATE OPERATOR CLASS bitset_ops DEFAULT FOR TYPE bitset USING hash FAMILY bitset_ops AS
	OPERATOR 1 =, FUNCTION 1 bitset_hash(bitset), FUNCTION 2 bitset_hash_extended(bitset, bigint);
COMMENT ON OPERATOR CLASS bitset_ops USING hash IS 'hash of the bytes';
COMMENT ON OPERATOR FAMILY bitset_ops USING hash IS 'hash of the bytes';

-- A probe can raise an error that shows its key, so it must never be LEAKPROOF.

CREATE FUNCTION bitset_contains(s bitset, n bigint) RETURNS boolean
	AS 'MODULE_PATHNAME', 'blt_bitset_contains' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE
	COST 3 SUPPORT bloomtype_probe_support;
COMMENT ON FUNCTION bitset_contains(bitset, bigint) IS 'false if the key is certainly absent';

CREATE FUNCTION bitset_contained(bigint, bitset) RETURNS boolean
	AS 'MODULE_PATHNAME', 'blt_bitset_contained' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE
	COST 3 SUPPORT bloomtype_probe_support;
COMMENT ON FUNCTION bitset_contained(bigint, bitset) IS 'false if the key is certainly absent';

CREATE OPERATOR @> (
	LEFTARG = bitset, RIGHTARG = bigint, FUNCTION = bitset_contains,
	COMMUTATOR = <@, RESTRICT = bloomtype_probe_sel, JOIN = bloomtype_probe_joinsel
);
COMMENT ON OPERATOR @> (bitset, bigint) IS 'false if the key is certainly absent';

CREATE OPERATOR <@ (
	LEFTARG = bigint, RIGHTARG = bitset, FUNCTION = bitset_contained,
	COMMUTATOR = @>, RESTRICT = bloomtype_probe_sel, JOIN = bloomtype_probe_joinsel
);
COMMENT ON OPERATOR <@ (bigint, bitset) IS 'false if the key is certainly absent';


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

-- bloom: to and from the filters of Parquet files.

CREATE FUNCTION bloom_to_parquet(f bloom) RETURNS bytea
	AS 'MODULE_PATHNAME', 'blt_bloom_to_parquet' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION bloom_to_parquet(bloom) IS 'the filter as it would lie in a Parquet file';

CREATE FUNCTION bloom_from_parquet(bytes bytea, key_type text) RETURNS bloom
	AS 'MODULE_PATHNAME', 'blt_bloom_from_parquet' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION bloom_from_parquet(bytea, text) IS
	'reads a Parquet file''s filter of int32, int64, string, binary or uuid keys';
-- binary_fuse: what every filter has.

-- binary_fuse: input and output, comparison by bytes, and the probe.

CREATE TYPE binary_fuse;

CREATE FUNCTION binary_fuse_in(cstring) RETURNS binary_fuse
	AS 'MODULE_PATHNAME', 'blt_binary_fuse_in' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION binary_fuse_in(cstring) IS 'text input';

CREATE FUNCTION binary_fuse_out(binary_fuse) RETURNS cstring
	AS 'MODULE_PATHNAME', 'blt_out' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION binary_fuse_out(binary_fuse) IS 'text output';

CREATE FUNCTION binary_fuse_recv(internal) RETURNS binary_fuse
	AS 'MODULE_PATHNAME', 'blt_binary_fuse_recv' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION binary_fuse_recv(internal) IS 'binary input';

CREATE FUNCTION binary_fuse_send(binary_fuse) RETURNS bytea
	AS 'MODULE_PATHNAME', 'blt_send' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION binary_fuse_send(binary_fuse) IS 'binary output, and the cast to bytea';

CREATE TYPE binary_fuse (
	INPUT = binary_fuse_in, OUTPUT = binary_fuse_out, RECEIVE = binary_fuse_recv, SEND = binary_fuse_send,
	INTERNALLENGTH = variable, STORAGE = external
);

CREATE FUNCTION binary_fuse_from_bytea(bytea) RETURNS binary_fuse
	AS 'MODULE_PATHNAME', 'blt_binary_fuse_from_bytea' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION binary_fuse_from_bytea(bytea) IS 'the cast from bytea';

CREATE CAST (bytea AS binary_fuse) WITH FUNCTION binary_fuse_from_bytea(bytea) AS ASSIGNMENT;
COMMENT ON CAST (bytea AS binary_fuse) IS 'checks and reads the binary form';
CREATE CAST (binary_fuse AS bytea) WITH FUNCTION binary_fuse_send(binary_fuse) AS ASSIGNMENT;
COMMENT ON CAST (binary_fuse AS bytea) IS 'the binary form, with its checksum';

CREATE FUNCTION binary_fuse_eq(binary_fuse, binary_fuse) RETURNS boolean
	AS 'MODULE_PATHNAME', 'blt_eq' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION binary_fuse_eq(binary_fuse, binary_fuse) IS 'equal bytes';
CREATE OPERATOR = (
	LEFTARG = binary_fuse, RIGHTARG = binary_fuse, FUNCTION = binary_fuse_eq,
	COMMUTATOR = =, NEGATOR = <>, RESTRICT = eqsel, JOIN = eqjoinsel, HASHES, MERGES
);
COMMENT ON OPERATOR = (binary_fuse, binary_fuse) IS 'equal bytes';

CREATE FUNCTION binary_fuse_ne(binary_fuse, binary_fuse) RETURNS boolean
	AS 'MODULE_PATHNAME', 'blt_ne' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION binary_fuse_ne(binary_fuse, binary_fuse) IS 'different bytes';
CREATE OPERATOR <> (
	LEFTARG = binary_fuse, RIGHTARG = binary_fuse, FUNCTION = binary_fuse_ne,
	COMMUTATOR = <>, NEGATOR = =, RESTRICT = neqsel, JOIN = neqjoinsel
);
COMMENT ON OPERATOR <> (binary_fuse, binary_fuse) IS 'different bytes';

CREATE FUNCTION binary_fuse_lt(binary_fuse, binary_fuse) RETURNS boolean
	AS 'MODULE_PATHNAME', 'blt_lt' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION binary_fuse_lt(binary_fuse, binary_fuse) IS 'sorts before';
CREATE OPERATOR < (
	LEFTARG = binary_fuse, RIGHTARG = binary_fuse, FUNCTION = binary_fuse_lt,
	COMMUTATOR = >, NEGATOR = >=, RESTRICT = scalarltsel, JOIN = scalarltjoinsel
);
COMMENT ON OPERATOR < (binary_fuse, binary_fuse) IS 'sorts before';

CREATE FUNCTION binary_fuse_le(binary_fuse, binary_fuse) RETURNS boolean
	AS 'MODULE_PATHNAME', 'blt_le' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION binary_fuse_le(binary_fuse, binary_fuse) IS 'sorts before, or is equal';
CREATE OPERATOR <= (
	LEFTARG = binary_fuse, RIGHTARG = binary_fuse, FUNCTION = binary_fuse_le,
	COMMUTATOR = >=, NEGATOR = >, RESTRICT = scalarlesel, JOIN = scalarlejoinsel
);
COMMENT ON OPERATOR <= (binary_fuse, binary_fuse) IS 'sorts before, or is equal';

CREATE FUNCTION binary_fuse_gt(binary_fuse, binary_fuse) RETURNS boolean
	AS 'MODULE_PATHNAME', 'blt_gt' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION binary_fuse_gt(binary_fuse, binary_fuse) IS 'sorts after';
CREATE OPERATOR > (
	LEFTARG = binary_fuse, RIGHTARG = binary_fuse, FUNCTION = binary_fuse_gt,
	COMMUTATOR = <, NEGATOR = <=, RESTRICT = scalargtsel, JOIN = scalargtjoinsel
);
COMMENT ON OPERATOR > (binary_fuse, binary_fuse) IS 'sorts after';

CREATE FUNCTION binary_fuse_ge(binary_fuse, binary_fuse) RETURNS boolean
	AS 'MODULE_PATHNAME', 'blt_ge' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION binary_fuse_ge(binary_fuse, binary_fuse) IS 'sorts after, or is equal';
CREATE OPERATOR >= (
	LEFTARG = binary_fuse, RIGHTARG = binary_fuse, FUNCTION = binary_fuse_ge,
	COMMUTATOR = <=, NEGATOR = <, RESTRICT = scalargesel, JOIN = scalargejoinsel
);
COMMENT ON OPERATOR >= (binary_fuse, binary_fuse) IS 'sorts after, or is equal';

CREATE FUNCTION binary_fuse_cmp(binary_fuse, binary_fuse) RETURNS integer
	AS 'MODULE_PATHNAME', 'blt_cmp' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION binary_fuse_cmp(binary_fuse, binary_fuse) IS 'order by size, then by bytes';

CREATE FUNCTION binary_fuse_hash(binary_fuse) RETURNS integer
	AS 'MODULE_PATHNAME', 'blt_hash_value' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION binary_fuse_hash(binary_fuse) IS 'hash of the bytes';

CREATE FUNCTION binary_fuse_hash_extended(binary_fuse, bigint) RETURNS bigint
	AS 'MODULE_PATHNAME', 'blt_hash_value_extended' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION binary_fuse_hash_extended(binary_fuse, bigint) IS 'seeded hash of the bytes';

CREATE OPERATOR FAMILY binary_fuse_ops USING btree;
CREATE OPERATOR CLASS binary_fuse_ops DEFAULT FOR TYPE binary_fuse USING btree FAMILY binary_fuse_ops AS
	OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
	FUNCTION 1 binary_fuse_cmp(binary_fuse, binary_fuse);
COMMENT ON OPERATOR CLASS binary_fuse_ops USING btree IS 'order by size, then by bytes';
COMMENT ON OPERATOR FAMILY binary_fuse_ops USING btree IS 'order by size, then by bytes';

CREATE OPERATOR FAMILY binary_fuse_ops USING hash;
CREATE OPERATOR CLASS binary_fuse_ops DEFAULT FOR TYPE binary_fuse USING hash FAMILY binary_fuse_ops AS
	OPERATOR 1 =, FUNCTION 1 binary_fuse_hash(binary_fuse), FUNCTION 2 binary_fuse_hash_extended(binary_fuse, bigint);
COMMENT ON OPERATOR CLASS binary_fuse_ops USING hash IS 'hash of the bytes';
COMMENT ON OPERATOR FAMILY binary_fuse_ops USING hash IS 'hash of the bytes';

-- A probe can raise an error that shows its key, so it must never be LEAKPROOF.

CREATE FUNCTION binary_fuse_contains(f binary_fuse, key anycompatible) RETURNS boolean
	AS 'MODULE_PATHNAME', 'blt_binary_fuse_contains' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE
	COST 3 SUPPORT bloomtype_probe_support;
COMMENT ON FUNCTION binary_fuse_contains(binary_fuse, anycompatible) IS 'false if the key is certainly absent';

CREATE FUNCTION binary_fuse_contained(anycompatible, binary_fuse) RETURNS boolean
	AS 'MODULE_PATHNAME', 'blt_binary_fuse_contained' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE
	COST 3 SUPPORT bloomtype_probe_support;
COMMENT ON FUNCTION binary_fuse_contained(anycompatible, binary_fuse) IS 'false if the key is certainly absent';

CREATE OPERATOR @> (
	LEFTARG = binary_fuse, RIGHTARG = anycompatible, FUNCTION = binary_fuse_contains,
	COMMUTATOR = <@, RESTRICT = bloomtype_probe_sel, JOIN = bloomtype_probe_joinsel
);
COMMENT ON OPERATOR @> (binary_fuse, anycompatible) IS 'false if the key is certainly absent';

CREATE OPERATOR <@ (
	LEFTARG = anycompatible, RIGHTARG = binary_fuse, FUNCTION = binary_fuse_contained,
	COMMUTATOR = @>, RESTRICT = bloomtype_probe_sel, JOIN = bloomtype_probe_joinsel
);
COMMENT ON OPERATOR <@ (anycompatible, binary_fuse) IS 'false if the key is certainly absent';


CREATE FUNCTION binary_fuse_contains_each(f binary_fuse, keys anycompatiblearray) RETURNS boolean[]
	AS 'MODULE_PATHNAME', 'blt_binary_fuse_contains_each' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION binary_fuse_contains_each(binary_fuse, anycompatiblearray) IS 'for each key, false if it is certainly absent';

CREATE FUNCTION binary_fuse_cardinality(f binary_fuse) RETURNS bigint
	AS 'MODULE_PATHNAME', 'blt_binary_fuse_cardinality' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION binary_fuse_cardinality(binary_fuse) IS 'the estimated number of distinct keys';

CREATE FUNCTION binary_fuse_fpr(f binary_fuse) RETURNS float8
	AS 'MODULE_PATHNAME', 'blt_binary_fuse_fpr' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION binary_fuse_fpr(binary_fuse) IS 'the false-positive rate as the filter stands';

CREATE FUNCTION binary_fuse_agg_combine(internal, internal) RETURNS internal
	AS 'MODULE_PATHNAME', 'blt_binary_fuse_agg_combine' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION binary_fuse_agg_combine(internal, internal) IS 'aggregate combine function';

CREATE FUNCTION binary_fuse_agg_final(internal) RETURNS binary_fuse
	AS 'MODULE_PATHNAME', 'blt_binary_fuse_agg_final' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION binary_fuse_agg_final(internal) IS 'aggregate final function';

CREATE FUNCTION binary_fuse_agg_step(internal, anycompatible) RETURNS internal
	AS 'MODULE_PATHNAME', 'blt_binary_fuse_agg_step' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION binary_fuse_agg_step(internal, anycompatible) IS 'aggregate transition function';

CREATE AGGREGATE binary_fuse_agg(key anycompatible) (
	SFUNC = binary_fuse_agg_step, STYPE = internal, SSPACE = 1024,
	FINALFUNC = binary_fuse_agg_final, COMBINEFUNC = binary_fuse_agg_combine,
	SERIALFUNC = bloomtype_agg_serialize, DESERIALFUNC = bloomtype_agg_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE binary_fuse_agg(anycompatible) IS 'a filter of the keys';

CREATE FUNCTION binary_fuse_agg_step(internal, anycompatible, float8) RETURNS internal
	AS 'MODULE_PATHNAME', 'blt_binary_fuse_agg_step' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION binary_fuse_agg_step(internal, anycompatible, float8) IS 'aggregate transition function';

CREATE AGGREGATE binary_fuse_agg(key anycompatible, fpr float8) (
	SFUNC = binary_fuse_agg_step, STYPE = internal, SSPACE = 1024,
	FINALFUNC = binary_fuse_agg_final, COMBINEFUNC = binary_fuse_agg_combine,
	SERIALFUNC = bloomtype_agg_serialize, DESERIALFUNC = bloomtype_agg_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE binary_fuse_agg(anycompatible, float8) IS 'a filter of the keys';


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
-- The index access method. Its hashes are built in, so the classes have no support functions.

CREATE FUNCTION bloomtype_index_handler(internal) RETURNS index_am_handler
	AS 'MODULE_PATHNAME', 'blt_index_handler' LANGUAGE C STRICT;
COMMENT ON FUNCTION bloomtype_index_handler(internal) IS 'handler of the index access method';

CREATE ACCESS METHOD bloomtype TYPE INDEX HANDLER bloomtype_index_handler;
COMMENT ON ACCESS METHOD bloomtype IS 'an index of hash prefixes, for equality and array elements';

-- Both write the entries that this transaction has deferred, which only the leader has.

CREATE FUNCTION bloomtype_index_info(index regclass, OUT entries bigint, OUT bytes bigint,
		OUT runs integer, OUT pending integer, OUT false_rows float8, OUT bits integer)
	AS 'MODULE_PATHNAME', 'blt_index_info' LANGUAGE C STRICT PARALLEL RESTRICTED;
COMMENT ON FUNCTION bloomtype_index_info(regclass) IS 'the size and shape of a bloomtype index';

CREATE FUNCTION bloomtype_index_check(index regclass) RETURNS void
	AS 'MODULE_PATHNAME', 'blt_index_check' LANGUAGE C STRICT;
COMMENT ON FUNCTION bloomtype_index_check(regclass) IS 'raises an error unless a bloomtype index is sound and finds every row';

CREATE OPERATOR FAMILY integer_ops USING bloomtype;
COMMENT ON OPERATOR FAMILY integer_ops USING bloomtype IS 'types whose equal values hash alike';
CREATE OPERATOR CLASS int2_ops DEFAULT FOR TYPE pg_catalog.int2 USING bloomtype FAMILY integer_ops AS
	OPERATOR 1 pg_catalog.=;
COMMENT ON OPERATOR CLASS int2_ops USING bloomtype IS 'equality of int2';
CREATE OPERATOR CLASS int4_ops DEFAULT FOR TYPE pg_catalog.int4 USING bloomtype FAMILY integer_ops AS
	OPERATOR 1 pg_catalog.=;
COMMENT ON OPERATOR CLASS int4_ops USING bloomtype IS 'equality of int4';
CREATE OPERATOR CLASS int8_ops DEFAULT FOR TYPE pg_catalog.int8 USING bloomtype FAMILY integer_ops AS
	OPERATOR 1 pg_catalog.=;
COMMENT ON OPERATOR CLASS int8_ops USING bloomtype IS 'equality of int8';
ALTER OPERATOR FAMILY integer_ops USING bloomtype ADD
	OPERATOR 1 pg_catalog.= (smallint, integer),
	OPERATOR 1 pg_catalog.= (smallint, bigint),
	OPERATOR 1 pg_catalog.= (integer, smallint),
	OPERATOR 1 pg_catalog.= (integer, bigint),
	OPERATOR 1 pg_catalog.= (bigint, smallint),
	OPERATOR 1 pg_catalog.= (bigint, integer);

CREATE OPERATOR FAMILY float_ops USING bloomtype;
COMMENT ON OPERATOR FAMILY float_ops USING bloomtype IS 'types whose equal values hash alike';
CREATE OPERATOR CLASS float4_ops DEFAULT FOR TYPE pg_catalog.float4 USING bloomtype FAMILY float_ops AS
	OPERATOR 1 pg_catalog.=;
COMMENT ON OPERATOR CLASS float4_ops USING bloomtype IS 'equality of float4';
CREATE OPERATOR CLASS float8_ops DEFAULT FOR TYPE pg_catalog.float8 USING bloomtype FAMILY float_ops AS
	OPERATOR 1 pg_catalog.=;
COMMENT ON OPERATOR CLASS float8_ops USING bloomtype IS 'equality of float8';
ALTER OPERATOR FAMILY float_ops USING bloomtype ADD
	OPERATOR 1 pg_catalog.= (real, double precision),
	OPERATOR 1 pg_catalog.= (double precision, real);

CREATE OPERATOR FAMILY text_ops USING bloomtype;
COMMENT ON OPERATOR FAMILY text_ops USING bloomtype IS 'types whose equal values hash alike';
CREATE OPERATOR CLASS text_ops DEFAULT FOR TYPE pg_catalog.text USING bloomtype FAMILY text_ops AS
	OPERATOR 1 pg_catalog.=;
COMMENT ON OPERATOR CLASS text_ops USING bloomtype IS 'equality of text';
CREATE OPERATOR CLASS name_ops DEFAULT FOR TYPE pg_catalog.name USING bloomtype FAMILY text_ops AS
	OPERATOR 1 pg_catalog.=;
COMMENT ON OPERATOR CLASS name_ops USING bloomtype IS 'equality of name';
ALTER OPERATOR FAMILY text_ops USING bloomtype ADD
	OPERATOR 1 pg_catalog.= (pg_catalog.text, pg_catalog.name),
	OPERATOR 1 pg_catalog.= (pg_catalog.name, pg_catalog.text);

CREATE OPERATOR FAMILY bool_ops USING bloomtype;
COMMENT ON OPERATOR FAMILY bool_ops USING bloomtype IS 'types whose equal values hash alike';
CREATE OPERATOR CLASS bool_ops DEFAULT FOR TYPE pg_catalog.bool USING bloomtype FAMILY bool_ops AS
	OPERATOR 1 pg_catalog.=;
COMMENT ON OPERATOR CLASS bool_ops USING bloomtype IS 'equality of bool';
CREATE OPERATOR FAMILY bpchar_ops USING bloomtype;
COMMENT ON OPERATOR FAMILY bpchar_ops USING bloomtype IS 'types whose equal values hash alike';
CREATE OPERATOR CLASS bpchar_ops DEFAULT FOR TYPE pg_catalog.bpchar USING bloomtype FAMILY bpchar_ops AS
	OPERATOR 1 pg_catalog.=;
COMMENT ON OPERATOR CLASS bpchar_ops USING bloomtype IS 'equality of bpchar';
CREATE OPERATOR FAMILY bytea_ops USING bloomtype;
COMMENT ON OPERATOR FAMILY bytea_ops USING bloomtype IS 'types whose equal values hash alike';
CREATE OPERATOR CLASS bytea_ops DEFAULT FOR TYPE pg_catalog.bytea USING bloomtype FAMILY bytea_ops AS
	OPERATOR 1 pg_catalog.=;
COMMENT ON OPERATOR CLASS bytea_ops USING bloomtype IS 'equality of bytea';
CREATE OPERATOR FAMILY date_ops USING bloomtype;
COMMENT ON OPERATOR FAMILY date_ops USING bloomtype IS 'types whose equal values hash alike';
CREATE OPERATOR CLASS date_ops DEFAULT FOR TYPE pg_catalog.date USING bloomtype FAMILY date_ops AS
	OPERATOR 1 pg_catalog.=;
COMMENT ON OPERATOR CLASS date_ops USING bloomtype IS 'equality of date';
CREATE OPERATOR FAMILY inet_ops USING bloomtype;
COMMENT ON OPERATOR FAMILY inet_ops USING bloomtype IS 'types whose equal values hash alike';
CREATE OPERATOR CLASS inet_ops DEFAULT FOR TYPE pg_catalog.inet USING bloomtype FAMILY inet_ops AS
	OPERATOR 1 pg_catalog.=;
COMMENT ON OPERATOR CLASS inet_ops USING bloomtype IS 'equality of inet';
CREATE OPERATOR FAMILY interval_ops USING bloomtype;
COMMENT ON OPERATOR FAMILY interval_ops USING bloomtype IS 'types whose equal values hash alike';
CREATE OPERATOR CLASS interval_ops DEFAULT FOR TYPE pg_catalog.interval USING bloomtype FAMILY interval_ops AS
	OPERATOR 1 pg_catalog.=;
COMMENT ON OPERATOR CLASS interval_ops USING bloomtype IS 'equality of interval';
CREATE OPERATOR FAMILY macaddr_ops USING bloomtype;
COMMENT ON OPERATOR FAMILY macaddr_ops USING bloomtype IS 'types whose equal values hash alike';
CREATE OPERATOR CLASS macaddr_ops DEFAULT FOR TYPE pg_catalog.macaddr USING bloomtype FAMILY macaddr_ops AS
	OPERATOR 1 pg_catalog.=;
COMMENT ON OPERATOR CLASS macaddr_ops USING bloomtype IS 'equality of macaddr';
CREATE OPERATOR FAMILY numeric_ops USING bloomtype;
COMMENT ON OPERATOR FAMILY numeric_ops USING bloomtype IS 'types whose equal values hash alike';
CREATE OPERATOR CLASS numeric_ops DEFAULT FOR TYPE pg_catalog.numeric USING bloomtype FAMILY numeric_ops AS
	OPERATOR 1 pg_catalog.=;
COMMENT ON OPERATOR CLASS numeric_ops USING bloomtype IS 'equality of numeric';
CREATE OPERATOR FAMILY oid_ops USING bloomtype;
COMMENT ON OPERATOR FAMILY oid_ops USING bloomtype IS 'types whose equal values hash alike';
CREATE OPERATOR CLASS oid_ops DEFAULT FOR TYPE pg_catalog.oid USING bloomtype FAMILY oid_ops AS
	OPERATOR 1 pg_catalog.=;
COMMENT ON OPERATOR CLASS oid_ops USING bloomtype IS 'equality of oid';
CREATE OPERATOR FAMILY time_ops USING bloomtype;
COMMENT ON OPERATOR FAMILY time_ops USING bloomtype IS 'types whose equal values hash alike';
CREATE OPERATOR CLASS time_ops DEFAULT FOR TYPE pg_catalog.time USING bloomtype FAMILY time_ops AS
	OPERATOR 1 pg_catalog.=;
COMMENT ON OPERATOR CLASS time_ops USING bloomtype IS 'equality of time';
CREATE OPERATOR FAMILY timestamp_ops USING bloomtype;
COMMENT ON OPERATOR FAMILY timestamp_ops USING bloomtype IS 'types whose equal values hash alike';
CREATE OPERATOR CLASS timestamp_ops DEFAULT FOR TYPE pg_catalog.timestamp USING bloomtype FAMILY timestamp_ops AS
	OPERATOR 1 pg_catalog.=;
COMMENT ON OPERATOR CLASS timestamp_ops USING bloomtype IS 'equality of timestamp';
CREATE OPERATOR FAMILY timestamptz_ops USING bloomtype;
COMMENT ON OPERATOR FAMILY timestamptz_ops USING bloomtype IS 'types whose equal values hash alike';
CREATE OPERATOR CLASS timestamptz_ops DEFAULT FOR TYPE pg_catalog.timestamptz USING bloomtype FAMILY timestamptz_ops AS
	OPERATOR 1 pg_catalog.=;
COMMENT ON OPERATOR CLASS timestamptz_ops USING bloomtype IS 'equality of timestamptz';
CREATE OPERATOR FAMILY uuid_ops USING bloomtype;
COMMENT ON OPERATOR FAMILY uuid_ops USING bloomtype IS 'types whose equal values hash alike';
CREATE OPERATOR CLASS uuid_ops DEFAULT FOR TYPE pg_catalog.uuid USING bloomtype FAMILY uuid_ops AS
	OPERATOR 1 pg_catalog.=;
COMMENT ON OPERATOR CLASS uuid_ops USING bloomtype IS 'equality of uuid';

CREATE OPERATOR FAMILY array_ops USING bloomtype;
COMMENT ON OPERATOR FAMILY array_ops USING bloomtype IS 'types whose equal values hash alike';
CREATE OPERATOR CLASS array_ops DEFAULT FOR TYPE pg_catalog.anyarray USING bloomtype FAMILY array_ops AS
	OPERATOR 1 pg_catalog.=,
	OPERATOR 2 pg_catalog.&&,
	OPERATOR 3 pg_catalog.@>;
COMMENT ON OPERATOR CLASS array_ops USING bloomtype IS 'equality, overlap and containment of arrays';

-- Every type that has no class lands here too, so that it can be refused with a useful hint.
CREATE OPERATOR FAMILY enum_ops USING bloomtype;
COMMENT ON OPERATOR FAMILY enum_ops USING bloomtype IS 'types whose equal values hash alike';
CREATE OPERATOR CLASS enum_ops DEFAULT FOR TYPE pg_catalog.anynonarray USING bloomtype FAMILY enum_ops AS
	OPERATOR 1 pg_catalog.= (pg_catalog.anyenum, pg_catalog.anyenum);
COMMENT ON OPERATOR CLASS enum_ops USING bloomtype IS 'equality of enums';
-- The library's version, which differs from the catalog's until ALTER EXTENSION bloomtype UPDATE.

CREATE FUNCTION bloomtype_version() RETURNS text
	AS 'MODULE_PATHNAME', 'blt_version' LANGUAGE C STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloomtype_version() IS 'the version of the library, which a call loads';
-- More operator classes for the index.

-- ON CONFLICT, foreign keys, partitions and subscribers look for an equality of exactly a class's
-- type. No command changes that type, and a second default class would make enums ambiguous.
UPDATE pg_catalog.pg_opclass SET opcintype = 'pg_catalog.anyenum'::pg_catalog.regtype
WHERE opcname OPERATOR(pg_catalog.=) 'enum_ops'
  AND opcmethod OPERATOR(pg_catalog.=)
      (SELECT oid FROM pg_catalog.pg_am WHERE amname OPERATOR(pg_catalog.=) 'bloomtype')
  AND opcnamespace OPERATOR(pg_catalog.=)
      (SELECT extnamespace FROM pg_catalog.pg_extension WHERE extname OPERATOR(pg_catalog.=) 'bloomtype');

CREATE OPERATOR FAMILY jsonb_ops USING bloomtype;
COMMENT ON OPERATOR FAMILY jsonb_ops USING bloomtype IS 'types whose equal values hash alike';
CREATE OPERATOR CLASS jsonb_ops DEFAULT FOR TYPE pg_catalog.jsonb USING bloomtype FAMILY jsonb_ops AS
	OPERATOR 1 pg_catalog.=,
	OPERATOR 3 pg_catalog.@>;
COMMENT ON OPERATOR CLASS jsonb_ops USING bloomtype IS 'equality and containment of jsonb';

CREATE OPERATOR FAMILY range_ops USING bloomtype;
COMMENT ON OPERATOR FAMILY range_ops USING bloomtype IS 'types whose equal values hash alike';
CREATE OPERATOR CLASS range_ops DEFAULT FOR TYPE pg_catalog.anyrange USING bloomtype FAMILY range_ops AS
	OPERATOR 1 pg_catalog.=,
	FUNCTION 1 pg_catalog.hash_range_extended(pg_catalog.anyrange, bigint);
COMMENT ON OPERATOR CLASS range_ops USING bloomtype IS 'equality of anyrange';
CREATE OPERATOR FAMILY multirange_ops USING bloomtype;
COMMENT ON OPERATOR FAMILY multirange_ops USING bloomtype IS 'types whose equal values hash alike';
CREATE OPERATOR CLASS multirange_ops DEFAULT FOR TYPE pg_catalog.anymultirange USING bloomtype FAMILY multirange_ops AS
	OPERATOR 1 pg_catalog.=,
	FUNCTION 1 pg_catalog.hash_multirange_extended(pg_catalog.anymultirange, bigint);
COMMENT ON OPERATOR CLASS multirange_ops USING bloomtype IS 'equality of anymultirange';
CREATE OPERATOR FAMILY macaddr8_ops USING bloomtype;
COMMENT ON OPERATOR FAMILY macaddr8_ops USING bloomtype IS 'types whose equal values hash alike';
CREATE OPERATOR CLASS macaddr8_ops DEFAULT FOR TYPE pg_catalog.macaddr8 USING bloomtype FAMILY macaddr8_ops AS
	OPERATOR 1 pg_catalog.=,
	FUNCTION 1 pg_catalog.hashmacaddr8extended(pg_catalog.macaddr8, bigint);
COMMENT ON OPERATOR CLASS macaddr8_ops USING bloomtype IS 'equality of macaddr8';
CREATE OPERATOR FAMILY pg_lsn_ops USING bloomtype;
COMMENT ON OPERATOR FAMILY pg_lsn_ops USING bloomtype IS 'types whose equal values hash alike';
CREATE OPERATOR CLASS pg_lsn_ops DEFAULT FOR TYPE pg_catalog.pg_lsn USING bloomtype FAMILY pg_lsn_ops AS
	OPERATOR 1 pg_catalog.=,
	FUNCTION 1 pg_catalog.pg_lsn_hash_extended(pg_catalog.pg_lsn, bigint);
COMMENT ON OPERATOR CLASS pg_lsn_ops USING bloomtype IS 'equality of pg_lsn';
CREATE OPERATOR FAMILY timetz_ops USING bloomtype;
COMMENT ON OPERATOR FAMILY timetz_ops USING bloomtype IS 'types whose equal values hash alike';
CREATE OPERATOR CLASS timetz_ops DEFAULT FOR TYPE pg_catalog.timetz USING bloomtype FAMILY timetz_ops AS
	OPERATOR 1 pg_catalog.=,
	FUNCTION 1 pg_catalog.timetz_hash_extended(pg_catalog.timetz, bigint);
COMMENT ON OPERATOR CLASS timetz_ops USING bloomtype IS 'equality of timetz';
-- The index over stored filters. The planner turns @> into @@>, since an array carries its type.

CREATE FUNCTION bloom_may_contain_any(f bloom, keys anyarray) RETURNS boolean
	AS 'MODULE_PATHNAME', 'blt_bloom_may_contain_any' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION bloom_may_contain_any(bloom, anyarray) IS 'false if the filter takes the keys, and all are certainly absent';

CREATE OPERATOR @@> (
	LEFTARG = bloom, RIGHTARG = anyarray, FUNCTION = bloom_may_contain_any,
	RESTRICT = pg_catalog.contsel, JOIN = pg_catalog.contjoinsel
);
COMMENT ON OPERATOR @@> (bloom, anyarray) IS 'false if the filter takes the keys, and all are certainly absent';

CREATE FUNCTION bloomtype_sliced_handler(internal) RETURNS index_am_handler
	AS 'MODULE_PATHNAME', 'blt_sliced_handler' LANGUAGE C STRICT;
COMMENT ON FUNCTION bloomtype_sliced_handler(internal) IS 'handler of the access method bloomtype_sliced';

CREATE ACCESS METHOD bloomtype_sliced TYPE INDEX HANDLER bloomtype_sliced_handler;
COMMENT ON ACCESS METHOD bloomtype_sliced IS 'an index of Bloom filters, for finding those that may have a key';

CREATE OPERATOR FAMILY bloom_ops USING bloomtype_sliced;
CREATE OPERATOR CLASS bloom_ops DEFAULT FOR TYPE bloom USING bloomtype_sliced FAMILY bloom_ops AS
	OPERATOR 1 @> (bloom, anycompatible),
	OPERATOR 2 @@> (bloom, anyarray);
COMMENT ON OPERATOR CLASS bloom_ops USING bloomtype_sliced IS 'probes of a bloom';
COMMENT ON OPERATOR FAMILY bloom_ops USING bloomtype_sliced IS 'probes of a bloom';
-- The tools that show what runtime filters do.

-- It is parallel unsafe, so that the query that it runs may have workers.
CREATE FUNCTION bloomtype_compare(query text, rounds integer DEFAULT 3,
		OUT off_ms float8, OUT on_ms float8, OUT speed_up float8, OUT same_rows boolean,
		OUT filters integer, OUT plan_changed boolean)
	AS 'MODULE_PATHNAME', 'blt_compare_query' LANGUAGE C STRICT;
COMMENT ON FUNCTION bloomtype_compare(text, integer) IS 'times a query with runtime filters off and on, and compares its rows';

CREATE FUNCTION bloomtype_stat_runtime_filters(of_role regrole,
		OUT userid oid, OUT dbid oid, OUT queryid bigint,
		OUT toplevel boolean, OUT calls bigint, OUT filters_built bigint, OUT filters_abandoned bigint,
		OUT rows_tested bigint, OUT rows_removed bigint, OUT partitions_skipped bigint,
		OUT peak_bytes bigint, OUT stats_since timestamptz) RETURNS SETOF record
	AS 'MODULE_PATHNAME', 'blt_stat_runtime_filters' LANGUAGE C PARALLEL RESTRICTED;
COMMENT ON FUNCTION bloomtype_stat_runtime_filters(regrole) IS 'the rows of the view of the same name for one role, or for all if NULL';

CREATE VIEW bloomtype_stat_runtime_filters AS SELECT * FROM bloomtype_stat_runtime_filters(NULL::regrole);
COMMENT ON VIEW bloomtype_stat_runtime_filters IS 'what runtime filters have done for each statement';
GRANT SELECT ON bloomtype_stat_runtime_filters TO PUBLIC;

CREATE FUNCTION bloomtype_stat_reset() RETURNS void
	AS 'MODULE_PATHNAME', 'blt_stat_reset' LANGUAGE C STRICT PARALLEL RESTRICTED;
COMMENT ON FUNCTION bloomtype_stat_reset() IS 'clears bloomtype_stat_runtime_filters';
REVOKE ALL ON FUNCTION bloomtype_stat_reset() FROM PUBLIC;
-- The tool that finds indexes which could be smaller.

CREATE FUNCTION bloomtype_index_candidates(of_table regclass, OUT index regclass, OUT on_table regclass,
		OUT bytes bigint, OUT estimated_bytes bigint, OUT gives_up text, OUT create_statement text)
	RETURNS SETOF record AS 'MODULE_PATHNAME', 'blt_index_candidates' LANGUAGE C PARALLEL RESTRICTED;
COMMENT ON FUNCTION bloomtype_index_candidates(regclass) IS 'the rows of the view of the same name for one table, or for all if NULL';

CREATE VIEW bloomtype_index_candidates AS SELECT * FROM bloomtype_index_candidates(NULL::regclass);
COMMENT ON VIEW bloomtype_index_candidates IS 'indexes that a smaller bloomtype index could stand in for';
GRANT SELECT ON bloomtype_index_candidates TO PUBLIC;
