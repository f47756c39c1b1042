-- The library's version, which differs from the catalog's until ALTER EXTENSION bloomtype UPDATE.

CREATE FUNCTION bloomtype_version() RETURNS text
	AS 'MODULE_PATHNAME', 'blt_version' LANGUAGE C STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloomtype_version() IS 'the version of the library, which a call loads';
