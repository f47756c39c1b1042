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
