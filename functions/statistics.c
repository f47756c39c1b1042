/* The function behind the view bloomtype_stat_runtime_filters, and bloomtype_stat_reset. */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_authid.h"
#include "utils/acl.h"
#include "utils/timestamp.h"

#include "compat/statements.h"
#include "executor/stat_table.h"
#include "functions/filters_off.h"
#include "functions/rows.h"

static void
require_table(void)
{
	if (!blt_stat_table_exists())
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("statistics of runtime filters need bloomtype in shared_preload_libraries"),
				errhint("Add it to that setting, and restart the server."));
}

/* Returns the entries of that role, or of any if it is invalid, that the current user may see. */
static List *
visible_stats(Oid role)
{
	const bool sees_all = has_privs_of_role(GetUserId(), ROLE_PG_READ_ALL_STATS);
	List *visible = NIL;
	ListCell *cell;

	foreach (cell, blt_stat_copy_all())
	{
		const Oid user = ((BltStat *) lfirst(cell))->key.user;

		if ((sees_all || user == GetUserId()) && (!OidIsValid(role) || user == role))
			visible = lappend(visible, lfirst(cell));
	}
	return visible;
}

static Datum
make_row(const void *member, TupleDesc columns)
{
	const BltStat *stat = member;
	Datum values[] = {ObjectIdGetDatum(stat->key.user),
					  ObjectIdGetDatum(stat->key.database),
					  Int64GetDatum(stat->key.query_id),
					  BoolGetDatum(stat->key.is_top_level != 0),
					  Int64GetDatum(stat->calls),
					  Int64GetDatum(stat->sums.filters_built),
					  Int64GetDatum(stat->sums.filters_abandoned),
					  Int64GetDatum(stat->sums.rows_tested),
					  Int64GetDatum(stat->sums.rows_removed),
					  Int64GetDatum(stat->sums.partitions_skipped),
					  Int64GetDatum(stat->sums.bytes),
					  TimestampTzGetDatum(stat->since)};
	bool nulls[lengthof(values)] = {false};

	Assert(columns->natts == lengthof(values));
	return HeapTupleGetDatum(heap_form_tuple(columns, values, nulls));
}

static List *
list_rows(FunctionCallInfo fcinfo)
{
	require_table();
	blt_say_if_filters_are_off("Only statements that ran with filters on are counted.");
	if (!IsQueryIdEnabled())
		ereport(NOTICE, errmsg("no statement is counted while compute_query_id is off"));
	return visible_stats(PG_ARGISNULL(0) ? InvalidOid : PG_GETARG_OID(0));
}

PG_FUNCTION_INFO_V1(blt_stat_runtime_filters);
Datum
blt_stat_runtime_filters(PG_FUNCTION_ARGS)
{
	return blt_return_rows(fcinfo, list_rows, make_row);
}

PG_FUNCTION_INFO_V1(blt_stat_reset);
Datum
blt_stat_reset(PG_FUNCTION_ARGS)
{
	require_table();
	blt_stat_remove_all();
	PG_RETURN_VOID();
}
