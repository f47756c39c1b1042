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
