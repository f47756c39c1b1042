/*
 * The questions about a column. Only names go in their SQL. One that the other server refuses gets
 * the answer that sends the least.
 */
#include "postgres.h"

#include "executor/foreign/catalog.h"

#include "access/xact.h"
#include "catalog/pg_type.h"
#include "commands/defrem.h"
#include "executor/executor.h"
#include "foreign/foreign.h"
#include "miscadmin.h"
#include "optimizer/optimizer.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "compat/planner.h"
#include "executor/foreign/question.h"
#include "executor/runtime/key_values.h"

/* A stored query that matches this does more than compare columns. */
#define CALLS "'FUNCEXPR|COERCE|SUBLINK|:opresulttype (?!16 )'"

/*
 * So does one with another boolean operator, which may fail, as on a pattern from a column. A
 * built-in one may test a column against a constant.
 */
#define COMPUTES(query)                                                                            \
	"(" query "::text ~ " CALLS " OR EXISTS (SELECT 1 FROM regexp_matches(" query "::text, "       \
	"':opno ([0-9]+)( [^{]*[{](?:RELABELTYPE :arg [{])?VAR [^{]*[{]CONST)?', 'g') used "           \
	"WHERE (used[2] IS NULL OR used[1]::oid >= 16384) AND used[1]::oid <> ALL (ARRAY("             \
	"SELECT oid FROM pg_operator WHERE oprname IN ('=', '<>', '<', '<=', '>', '>=')))))"
#define VIEW_COMPUTES COMPUTES("ev_action")
#define POLICY_COMPUTES COMPUTES("polqual")

/* A condition computes each of these that it has. Old servers have no attgenerated. */
#define VIRTUAL_COLUMNS                                                                            \
	"SELECT 1 FROM pg_attribute a WHERE attrelid = c.oid AND atthasdef "                           \
	"AND row_to_json(a)->>'attgenerated' = 'v'"

/* A policy is tested before our conditions, and so on the rows of whichever index they bring in. */
#define TABLE_COMPUTES                                                                             \
	"(EXISTS (" VIRTUAL_COLUMNS ") OR relrowsecurity AND EXISTS ("                                 \
	"SELECT 1 FROM pg_policy WHERE polrelid = c.oid AND " POLICY_COMPUTES "))"

/* The last subquery takes the lock, so that no view can take a table's place before the scan. */
#define KIND_OF_RELATION                                                                           \
	"SELECT CASE WHEN EXISTS (" VIRTUAL_COLUMNS " AND attname IN (%s)) THEN 'computes' "           \
	"WHEN relkind IN ('r', 'm') AND NOT relhassubclass AND NOT relrowsecurity THEN 'table' "       \
	"WHEN (SELECT ev_action::text ~ " CALLS " FROM pg_rewrite "                                    \
	"WHERE ev_class = c.oid AND rulename = '_RETURN') THEN 'computes' ELSE 'other' END "           \
	"FROM pg_class c WHERE oid = %s::regclass AND NOT EXISTS (SELECT 1 FROM %s WHERE false)"

/*
 * A view's stored query has the origin of each output that is a plain column, and else 0. The
 * pattern also finds the outputs of its subqueries, which can only make the answer no. So does a
 * query in which it finds nothing.
 *
 * A condition may also change a view's indexes or the order of its joins, and so the rows that its
 * expressions meet. So it may do no more than compare columns, and if it reads several relations,
 * none may be a view that goes unexamined, or a table that computes.
 *
 * Neither test is made for each match or origin, which would be costed high enough to bring in JIT.
 */
#define COMES_FROM_TABLES                                                                          \
	"WITH RECURSIVE origin(rel, col) AS ("                                                         \
	"SELECT attrelid, attnum FROM pg_attribute WHERE attrelid = %s::regclass AND attname = %s "    \
	"UNION SELECT below.* FROM origin, LATERAL ("                                                  \
	"SELECT inhrelid, 0::int2 FROM pg_inherits WHERE inhparent = rel "                             \
	"UNION ALL SELECT m[1]::oid, m[2]::int2 FROM pg_rewrite r LEFT JOIN LATERAL regexp_matches("   \
	"CASE WHEN NOT " VIEW_COMPUTES " "                                                             \
	"AND (ev_action::text !~ 'RANGETBLREF.*RANGETBLREF' OR NOT EXISTS ("                           \
	"SELECT 1 FROM pg_depend WHERE classid = 'pg_rewrite'::regclass AND objid = r.oid "            \
	"AND refobjid <> rel AND (SELECT relkind = 'v' OR " TABLE_COMPUTES " "                         \
	"FROM pg_class c WHERE oid = refobjid))) THEN ev_action::text END, "                           \
	"':resno ' || col || ' :resname (?!<> )(?:[^ ]|[[.backslash.]] )+ "                            \
	":ressortgroupref [0-9]+ :resorigtbl ([0-9]+) :resorigcol (-?[0-9]+)', 'g') m ON true "        \
	"WHERE ev_class = rel AND ev_type = '1' "                                                      \
	"AND (SELECT relkind FROM pg_class WHERE oid = rel) = 'v') below) "                            \
	"SELECT 1 FROM origin HAVING bool_and(coalesce(rel = ANY (ARRAY("                              \
	"SELECT oid FROM pg_class c WHERE oid = ANY (ARRAY(SELECT rel FROM origin)) "                  \
	"AND relkind IN ('r', 'm', 'p', 'v') AND NOT " TABLE_COMPUTES ")), false))"

/* Only values of the given types come, and only in ASCII, so that each can be read here. */
#define STATISTICS                                                                                 \
	"SELECT v, share, greatest(n_distinct, -n_distinct * reltuples) FROM pg_stats s "              \
	"JOIN pg_namespace n ON nspname = schemaname "                                                 \
	"JOIN pg_class c ON relnamespace = n.oid AND relname = tablename "                             \
	"JOIN pg_attribute a ON attrelid = c.oid AND a.attname = s.attname, LATERAL ("                 \
	"SELECT unnest(most_common_vals::text::text[]), unnest(most_common_freqs) "                    \
	"UNION ALL SELECT unnest(histogram_bounds::text::text[]), "                                    \
	"(1 - null_frac - (SELECT coalesce(sum(f), 0) FROM unnest(most_common_freqs) f)) "             \
	"/ array_length(histogram_bounds, 1)) sample(v, share) "                                       \
	"WHERE schemaname = %s AND tablename = %s AND s.attname = %s AND atttypid IN (%s) "            \
	"AND inherited = relhassubclass AND v COLLATE \"C\" ~ '^[ -~]*$'"

/* The other server checks the right to call a function even if no row gets that far. */
#define MAY_PROBE                                                                                  \
	"SELECT 1 FROM (SELECT NULL::%s.bloom OFFSET 0) t(f) WHERE (f OPERATOR(%s.@>) 0) IS NULL"

/* This has the other server check the rights for a question, but not answer it. */
#define UNANSWERED " UNION ALL (SELECT q::text FROM (%s) q LIMIT 0)"

/*
 * A cursor may be fetched later than it was opened. A scan that began then could have another user
 * mapping. Or it would set a savepoint over there, whose rollback would close the scan's cursor.
 */
static bool
is_as_at_start(const BltRemoteColumn *column)
{
	return column->user == GetUserId() && column->subtransaction == GetCurrentSubTransactionId();
}

static List *
ask(const BltRemoteColumn *column, char *sql, AttrNumber width)
{
	if (!is_as_at_start(column))
		return NIL;
	if (!IsInParallelMode())
		return blt_ask_if_allowed(column->scan, sql, width);
	return column->may_ask_in_parallel ? blt_ask(column->scan, sql, width) : NIL;
}

static const char *
option_or(List *options, const char *name, const char *otherwise)
{
	ListCell *cell;

	foreach (cell, options)
		if (strcmp(lfirst_node(DefElem, cell)->defname, name) == 0)
			return defGetString(lfirst(cell));
	return otherwise;
}

typedef struct Names
{
	const char *schema;
	const char *table;
	const char *column;
} Names;

static Names
remote_names(const BltRemoteColumn *column)
{
	Relation table = column->scan->ss.ss_currentRelation;
	const Oid id = RelationGetRelid(table);
	List *options = GetForeignTable(id)->options;

	return (Names){
		option_or(options, "schema_name", get_namespace_name(RelationGetNamespace(table))),
		option_or(options, "table_name", RelationGetRelationName(table)),
		option_or(GetForeignColumnOptions(id, column->number), "column_name",
				  get_attname(id, column->number, false))};
}

/* Lists, as literals, the other server's names for the key and the columns of the conditions. */
static char *
tested_columns(const BltRemoteColumn *column)
{
	const ForeignScan *plan = (ForeignScan *) column->scan->ss.ps.plan;
	StringInfo list = makeStringInfo();
	BltRemoteColumn other = *column;
	ListCell *cell;

	appendStringInfoString(list, quote_literal_cstr(remote_names(column).column));
	foreach (cell, pull_var_clause((Node *) plan->fdw_recheck_quals, PVC_RECURSE_PLACEHOLDERS))
		if ((other.number = lfirst_node(Var, cell)->varattno) > 0)
			appendStringInfo(list, ", %s", quote_literal_cstr(remote_names(&other).column));
	return list->data;
}

/* The first question settles most cases, and is much the quicker. */
static bool
ask_origin(const BltRemoteColumn *column)
{
	const Names names = remote_names(column);
	const char *table = quote_qualified_identifier(names.schema, names.table);
	const char *literal = quote_literal_cstr(table);
	List *rows = ask(column, psprintf(KIND_OF_RELATION, tested_columns(column), literal, table), 1);
	const char *kind;

	/* The relation may be newer than the transaction's snapshot. */
	if (rows == NIL)
		return false;
	kind = linitial(linitial(rows));
	if (strcmp(kind, "other") != 0 || column->needs_lone_table)
		return strcmp(kind, "table") == 0;
	return ask(column, psprintf(COMES_FROM_TABLES, literal, quote_literal_cstr(names.column)), 1) !=
		   NIL;
}

bool
blt_remote_column_is_stored(BltRemoteColumn *column)
{
	if (!column->has_asked_origin)
	{
		MemoryContext caller = MemoryContextSwitchTo(column->scan->ss.ps.state->es_query_cxt);

		column->is_stored = ask_origin(column);
		column->has_asked_origin = true;
		MemoryContextSwitchTo(caller);
	}
	return column->is_stored && is_as_at_start(column);
}

static void
ask_statistics(BltRemoteColumn *column)
{
	const Names names = remote_names(column);
	const Oid type = column->type;
	const bool is_integer = type == INT2OID || type == INT4OID || type == INT8OID;
	const char *types = is_integer ? psprintf("%d, %d, %d", INT2OID, INT4OID, INT8OID)
								   : psprintf("%u, %u", type, type == TEXTOID ? VARCHAROID : type);
	char *sql = psprintf(STATISTICS, quote_literal_cstr(names.schema),
						 quote_literal_cstr(names.table), quote_literal_cstr(names.column), types);
	Oid input;
	Oid parameter;
	ListCell *cell;

	getTypeInputInfo(is_integer ? INT8OID : type, &input, &parameter);
	foreach (cell, ask(column, sql, 3))
	{
		List *row = lfirst(cell);
		BltSampledValue *sampled = palloc(sizeof(BltSampledValue));

		sampled->value = OidInputFunctionCall(input, linitial(row), parameter, -1);
		sampled->share = strtod(lsecond(row), NULL);
		column->distinct = strtod(lthird(row), NULL);
		if (!is_integer ||
			blt_integer_datum(DatumGetInt64(sampled->value), get_typlen(type), &sampled->value))
			column->sample = lappend(column->sample, sampled);
	}
}

void
blt_read_remote_statistics(BltRemoteColumn *column)
{
	if (!column->has_asked_statistics)
	{
		MemoryContext caller = MemoryContextSwitchTo(column->scan->ss.ps.state->es_query_cxt);

		ask_statistics(column);
		column->has_asked_statistics = true;
		MemoryContextSwitchTo(caller);
	}
}

static char *
question_about_probe(const BltRemoteColumn *column)
{
	const char *schema =
		quote_identifier(get_namespace_name(get_func_namespace(column->bloom_output)));

	return psprintf(MAY_PROBE, schema, schema);
}

bool
blt_remote_user_may_probe(BltRemoteColumn *column)
{
	if (!column->has_asked_probe)
	{
		MemoryContext caller = MemoryContextSwitchTo(column->scan->ss.ps.state->es_query_cxt);

		column->may_probe = ask(column, question_about_probe(column), 1) != NIL;
		column->has_asked_probe = true;
		MemoryContextSwitchTo(caller);
	}
	return column->may_probe;
}

/* The scan may never run, so its table must not be locked. A catalog takes the table's place. */
static bool
allows_all_questions(const BltRemoteColumn *column)
{
	StringInfo sql = makeStringInfo();

	appendStringInfoString(sql, "SELECT 'allowed'");
	appendStringInfo(sql, UNANSWERED,
					 psprintf(KIND_OF_RELATION, "'oid'", "'pg_class'", "pg_class"));
	appendStringInfo(sql, UNANSWERED, psprintf(COMES_FROM_TABLES, "'pg_class'", "'oid'"));
	appendStringInfo(sql, UNANSWERED,
					 psprintf(STATISTICS, "'pg_catalog'", "'pg_class'", "'oid'", "23, 26"));
	if (OidIsValid(column->bloom_output))
		appendStringInfo(sql, UNANSWERED, question_about_probe(column));
	return blt_ask_if_allowed(column->scan, sql->data, 1) != NIL;
}

static Oid
role_of(const ForeignScanState *scan)
{
	EState *executor = scan->ss.ps.state;

	return blt_role_for_table(executor->es_plannedstmt,
							  exec_rt_fetch(((Scan *) scan->ss.ps.plan)->scanrelid, executor));
}

static bool
needs_same_rights(const BltRemoteColumn *a, const BltRemoteColumn *b)
{
	return ((ForeignScan *) a->scan->ss.ps.plan)->fs_server ==
			   ((ForeignScan *) b->scan->ss.ps.plan)->fs_server &&
		   role_of(a->scan) == role_of(b->scan) && a->bloom_output == b->bloom_output;
}

void
blt_prepare_remote_column(BltRemoteColumn *column, List **tried)
{
	const EState *executor = column->scan->ss.ps.state;
	ListCell *cell;

	column->user = GetUserId();
	column->subtransaction = GetCurrentSubTransactionId();
	if (!executor->es_plannedstmt->parallelModeNeeded || IsInParallelMode() ||
		(executor->es_top_eflags & EXEC_FLAG_EXPLAIN_ONLY) != 0)
		return;
	foreach (cell, *tried)
		if (needs_same_rights(column, lfirst(cell)))
		{
			column->may_ask_in_parallel = ((BltRemoteColumn *) lfirst(cell))->may_ask_in_parallel;
			return;
		}
	column->may_ask_in_parallel = allows_all_questions(column);
	*tried = lappend(*tried, column);
}
