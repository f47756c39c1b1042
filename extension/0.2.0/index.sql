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

@set FAMILY integer
@include index_family.sql.in
@set TYPE int2
@include index_class.sql.in
@set TYPE int4
@include index_class.sql.in
@set TYPE int8
@include index_class.sql.in
ALTER OPERATOR FAMILY integer_ops USING bloomtype ADD
	OPERATOR 1 pg_catalog.= (smallint, integer),
	OPERATOR 1 pg_catalog.= (smallint, bigint),
	OPERATOR 1 pg_catalog.= (integer, smallint),
	OPERATOR 1 pg_catalog.= (integer, bigint),
	OPERATOR 1 pg_catalog.= (bigint, smallint),
	OPERATOR 1 pg_catalog.= (bigint, integer);

@set FAMILY float
@include index_family.sql.in
@set TYPE float4
@include index_class.sql.in
@set TYPE float8
@include index_class.sql.in
ALTER OPERATOR FAMILY float_ops USING bloomtype ADD
	OPERATOR 1 pg_catalog.= (real, double precision),
	OPERATOR 1 pg_catalog.= (double precision, real);

@set FAMILY text
@include index_family.sql.in
@set TYPE text
@include index_class.sql.in
@set TYPE name
@include index_class.sql.in
ALTER OPERATOR FAMILY text_ops USING bloomtype ADD
	OPERATOR 1 pg_catalog.= (pg_catalog.text, pg_catalog.name),
	OPERATOR 1 pg_catalog.= (pg_catalog.name, pg_catalog.text);

@set FAMILY bool
@set TYPE bool
@include index_type.sql.in
@set FAMILY bpchar
@set TYPE bpchar
@include index_type.sql.in
@set FAMILY bytea
@set TYPE bytea
@include index_type.sql.in
@set FAMILY date
@set TYPE date
@include index_type.sql.in
@set FAMILY inet
@set TYPE inet
@include index_type.sql.in
@set FAMILY interval
@set TYPE interval
@include index_type.sql.in
@set FAMILY macaddr
@set TYPE macaddr
@include index_type.sql.in
@set FAMILY numeric
@set TYPE numeric
@include index_type.sql.in
@set FAMILY oid
@set TYPE oid
@include index_type.sql.in
@set FAMILY time
@set TYPE time
@include index_type.sql.in
@set FAMILY timestamp
@set TYPE timestamp
@include index_type.sql.in
@set FAMILY timestamptz
@set TYPE timestamptz
@include index_type.sql.in
@set FAMILY uuid
@set TYPE uuid
@include index_type.sql.in

@set FAMILY array
@include index_family.sql.in
CREATE OPERATOR CLASS array_ops DEFAULT FOR TYPE pg_catalog.anyarray USING bloomtype FAMILY array_ops AS
	OPERATOR 1 pg_catalog.=,
	OPERATOR 2 pg_catalog.&&,
	OPERATOR 3 pg_catalog.@>;
COMMENT ON OPERATOR CLASS array_ops USING bloomtype IS 'equality, overlap and containment of arrays';

-- Every type that has no class lands here too, so that it can be refused with a useful hint.
@set FAMILY enum
@include index_family.sql.in
CREATE OPERATOR CLASS enum_ops DEFAULT FOR TYPE pg_catalog.anynonarray USING bloomtype FAMILY enum_ops AS
	OPERATOR 1 pg_catalog.= (pg_catalog.anyenum, pg_catalog.anyenum);
COMMENT ON OPERATOR CLASS enum_ops USING bloomtype IS 'equality of enums';
