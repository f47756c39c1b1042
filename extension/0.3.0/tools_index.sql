-- The tool that finds indexes which could be smaller.

CREATE FUNCTION bloomtype_index_candidates(of_table regclass, OUT index regclass, OUT on_table regclass,
		OUT bytes bigint, OUT estimated_bytes bigint, OUT gives_up text, OUT create_statement text)
	RETURNS SETOF record AS 'MODULE_PATHNAME', 'blt_index_candidates' LANGUAGE C PARALLEL RESTRICTED;
COMMENT ON FUNCTION bloomtype_index_candidates(regclass) IS 'the rows of the view of the same name for one table, or for all if NULL';

CREATE VIEW bloomtype_index_candidates AS SELECT * FROM bloomtype_index_candidates(NULL::regclass);
COMMENT ON VIEW bloomtype_index_candidates IS 'indexes that a smaller bloomtype index could stand in for';
GRANT SELECT ON bloomtype_index_candidates TO PUBLIC;
