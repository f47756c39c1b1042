-- More operator classes for the index.

-- ON CONFLICT, foreign keys, partitions and subscribers look for an equality of exactly a class's
-- type. No command changes that type, and a second default class would make enums ambiguous.
UPDATE pg_catalog.pg_opclass SET opcintype = 'pg_catalog.anyenum'::pg_catalog.regtype
WHERE opcname OPERATOR(pg_catalog.=) 'enum_ops'
  AND opcmethod OPERATOR(pg_catalog.=)
      (SELECT oid FROM pg_catalog.pg_am WHERE amname OPERATOR(pg_catalog.=) 'bloomtype')
  AND opcnamespace OPERATOR(pg_catalog.=)
      (SELECT extnamespace FROM pg_catalog.pg_extension WHERE extname OPERATOR(pg_catalog.=) 'bloomtype');

@set FAMILY jsonb
@include index_family.sql.in
CREATE OPERATOR CLASS jsonb_ops DEFAULT FOR TYPE pg_catalog.jsonb USING bloomtype FAMILY jsonb_ops AS
	OPERATOR 1 pg_catalog.=,
	OPERATOR 3 pg_catalog.@>;
COMMENT ON OPERATOR CLASS jsonb_ops USING bloomtype IS 'equality and containment of jsonb';

@set FAMILY range
@set TYPE anyrange
@set HASH hash_range_extended
@include index_hashed_type.sql.in
@set FAMILY multirange
@set TYPE anymultirange
@set HASH hash_multirange_extended
@include index_hashed_type.sql.in
@set FAMILY macaddr8
@set TYPE macaddr8
@set HASH hashmacaddr8extended
@include index_hashed_type.sql.in
@set FAMILY pg_lsn
@set TYPE pg_lsn
@set HASH pg_lsn_hash_extended
@include index_hashed_type.sql.in
@set FAMILY timetz
@set TYPE timetz
@set HASH timetz_hash_extended
@include index_hashed_type.sql.in
