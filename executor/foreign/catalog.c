/*
 * No callback of a wrapper takes a query. So each question runs as a foreign scan of its own, on
 * the connection and in the transaction of the scan that it is about. Only names go in its SQL.
 */
#include "postgres.h"

#include "executor/foreign/catalog.h"

#include "catalog/pg_type.h"
#include "commands/defrem.h"
#include "executor/executor.h"
#include "executor/nodeForeignscan.h"
#include "foreign/fdwapi.h"
#include "foreign/foreign.h"
#include "nodes/makefuncs.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "executor/runtime/key_values.h"

#define FETCH_SIZE 1000

/* A stored query that matches this does more than compare columns. */
#define COMPUTES "'FUNCEXPR|COERCE|SUBLINK|:opresulttype (?!16 )'"

/* The last subquery takes the lock, so that no view can take a table's place before the scan. */
#define KIND_OF_RELATION                                                                           \
	"SELECT CASE WHEN relkind IN ('r', 'm') AND NOT relhassubclass THEN 'table' "                  \
	"WHEN (SELECT ev_action::text ~ " COMPUTES " FROM pg_rewrite "                                 \
	"WHERE ev_class = c.oid AND rulename = '_RETURN') THEN 'computes' ELSE 'other' END "           \
	"FROM pg_class c WHERE oid = %s::regclass AND NOT EXISTS (SELECT 1 FROM %s WHERE false)"

/*
 * A view's stored query has the origin of each output that is a plain column, and else 0. The
 * pattern also finds the outputs of its subqueries, which can only make the answer no. So does a
 * query in which it finds nothing.
 *
 * A condition may also change a view's indexes or the order of its joins, and so the rows that its
 * expressions meet. So it may do no more than compare columns, and if it reads several relations,
 * none may be a view that goes unexamined.
 */
#define COMES_FROM_TABLES                                                                          \
	"WITH RECURSIVE origin(rel, col) AS ("                                                         \
	"SELECT attrelid, attnum FROM pg_attribute WHERE attrelid = %s::regclass AND attname = %s "    \
	"UNION SELECT below.* FROM origin, LATERAL ("                                                  \
	"SELECT inhrelid, 0::int2 FROM pg_inherits WHERE inhparent = rel "                             \
	"UNION ALL SELECT m[1]::oid, m[2]::int2 FROM pg_rewrite r LEFT JOIN LATERAL regexp_matches("   \
	"ev_action::text, ':resno ' || col || ' :resname (?!<> )(?:[^ ]|[[.backslash.]] )+ "           \
	":ressortgroupref [0-9]+ :resorigtbl ([0-9]+) :resorigcol (-?[0-9]+)', 'g') m "                \
	"ON ev_action::text !~ " COMPUTES " "                                                          \
	"AND (ev_action::text !~ 'RANGETBLREF.*RANGETBLREF' OR NOT EXISTS ("                           \
	"SELECT 1 FROM pg_depend WHERE classid = 'pg_rewrite'::regclass AND objid = r.oid "            \
	"AND refobjid <> rel AND (SELECT relkind FROM pg_class WHERE oid = refobjid) = 'v')) "         \
	"WHERE ev_class = rel AND ev_type = '1' "                                                      \
	"AND (SELECT relkind FROM pg_class WHERE oid = rel) = 'v') below) "                            \
	"SELECT 1 FROM origin HAVING bool_and(coalesce("                                               \
	"(SELECT relkind FROM pg_class WHERE oid = rel) IN ('r', 'm', 'p', 'v'), false))"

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

/* Returns the rows, each as a list of strings. None may have a NULL. */
static List *
ask(const ForeignScanState *about, char *sql, AttrNumber width)
{
	ForeignScan *plan = copyObject((ForeignScan *) about->ss.ps.plan);
	List *columns = NIL;
	List *rows = NIL;
	ForeignScanState *scan;
	TupleTableSlot *slot;

	/* Like a join that the other server does, the scan has no table, and columns of its own. */
	plan->scan = (Scan){.plan.type = T_ForeignScan};
	plan->fdw_exprs = plan->fdw_recheck_quals = plan->fdw_scan_tlist = NIL;
	plan->fsSystemCol = false;
	for (AttrNumber i = 1; i <= width; i++)
	{
		Expr *column = (Expr *) makeNullConst(CSTRINGOID, -1, InvalidOid);

		plan->fdw_scan_tlist =
			lappend(plan->fdw_scan_tlist, makeTargetEntry(column, i, NULL, false));
		columns = lappend_int(columns, i);
	}
	plan->fdw_private = list_make3(makeString(sql), columns, makeInteger(FETCH_SIZE));
	scan = ExecInitForeignScan(plan, about->ss.ps.state, 0);
	for (;;)
	{
		List *row = NIL;

		slot = scan->fdwroutine->IterateForeignScan(scan);
		if (TupIsNull(slot))
			break;
		slot_getallattrs(slot);
		for (int i = 0; i < width; i++)
		{
			Assert(!slot->tts_isnull[i]);
			row = lappend(row, pstrdup(DatumGetCString(slot->tts_values[i])));
		}
		rows = lappend(rows, row);
	}
	ExecEndForeignScan(scan);
	return rows;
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

/* The first question settles most cases, and is much the quicker. */
static bool
ask_origin(const BltRemoteColumn *column)
{
	const Names names = remote_names(column);
	const char *table = quote_qualified_identifier(names.schema, names.table);
	const char *literal = quote_literal_cstr(table);
	List *rows = ask(column->scan, psprintf(KIND_OF_RELATION, literal, table), 1);
	const char *kind;

	/* The relation may be newer than the transaction's snapshot. */
	if (rows == NIL)
		return false;
	kind = linitial(linitial(rows));
	if (strcmp(kind, "other") != 0 || column->needs_lone_table)
		return strcmp(kind, "table") == 0;
	return ask(column->scan, psprintf(COMES_FROM_TABLES, literal, quote_literal_cstr(names.column)),
			   1) != NIL;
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
	return column->is_stored;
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
	foreach (cell, ask(column->scan, sql, 3))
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
