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

