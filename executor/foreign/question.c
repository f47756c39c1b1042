/*
 * No callback of a wrapper takes a query. So each question runs as a foreign scan of its own, on
 * the connection and in the transaction of the scan that it is about.
 */
#include "postgres.h"

#include "executor/foreign/question.h"

#include "access/xact.h"
#include "catalog/pg_type.h"
#include "executor/executor.h"
#include "executor/nodeForeignscan.h"
#include "foreign/fdwapi.h"
#include "nodes/makefuncs.h"
#include "utils/resowner.h"

#define FETCH_SIZE 1000

/* Like a join that the other server does, the scan has no table, and columns of its own. */
static ForeignScanState *
begin_question(const ForeignScanState *about, char *sql, AttrNumber width)
{
	ForeignScan *plan = copyObject((ForeignScan *) about->ss.ps.plan);
	List *columns = NIL;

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
	return ExecInitForeignScan(plan, about->ss.ps.state, 0);
}

List *
blt_ask(const ForeignScanState *about, char *sql, AttrNumber width)
{
	ForeignScanState *scan = begin_question(about, sql, width);
	List *rows = NIL;

	for (;;)
	{
		TupleTableSlot *slot = scan->fdwroutine->IterateForeignScan(scan);
		List *row = NIL;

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

/* The user lacks a right there, or the server something that the query uses. */
static bool
is_refusal(int code)
{
	return ERRCODE_TO_CATEGORY(code) == ERRCODE_SYNTAX_ERROR_OR_ACCESS_RULE_VIOLATION ||
		   code == ERRCODE_FEATURE_NOT_SUPPORTED || code == ERRCODE_UNDEFINED_SCHEMA ||
		   code == ERRCODE_UNDEFINED_FILE;
}

/* postgres_fdw sets a savepoint over there for each subtransaction in which a scan begins. */
List *
blt_ask_if_allowed(const ForeignScanState *about, char *sql, AttrNumber width)
{
	MemoryContext caller_context = CurrentMemoryContext;
	ResourceOwner caller_owner = CurrentResourceOwner;
	ErrorData *volatile error = NULL;
	List *volatile rows = NIL;

	Assert(!IsInParallelMode());

	/*
	 * To begin a scan completes any asynchronous fetch on its connection. An error of that fetch
	 * would come before the savepoint, and must not be taken for a refusal.
	 */
	ExecEndForeignScan(begin_question(about, sql, width));

	/* What the scan adds to the statement's state, such as a JIT context, outlives the question. */
	BeginInternalSubTransaction(NULL);
	MemoryContextSwitchTo(caller_context);
	CurrentResourceOwner = caller_owner;
	PG_TRY();
	{
		rows = blt_ask(about, sql, width);
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(caller_context);
		error = CopyErrorData();
		FlushErrorState();
	}
	PG_END_TRY();
	if (error == NULL)
		ReleaseCurrentSubTransaction();
	else
		RollbackAndReleaseCurrentSubTransaction();
	MemoryContextSwitchTo(caller_context);
	CurrentResourceOwner = caller_owner;

	if (error != NULL && !is_refusal(error->sqlerrcode))
		ReThrowError(error);
	return rows;
}
