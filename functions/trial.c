/*
 * Takes a query through the parser, the planner and the executor as a client's would go. SPI would
 * not show the plan, nor the state of its nodes.
 */
#include "postgres.h"

#include "functions/trial.h"

#include "access/xact.h"
#include "optimizer/optimizer.h"
#include "tcop/utility.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "compat/statements.h"
#include "core/hash.h"
#include "executor/tally.h"
#include "planner/plan_shape.h"

/*
 * Takes a result's rows, and keeps only their digest. It hashes the text of each value, which every
 * type has, and which takes about the time that it takes to send the row to a client.
 */
typedef struct Receiver
{
	DestReceiver methods;
	FmgrInfo *output_functions;
	MemoryContext row_memory;
	BltDigest digest;
} Receiver;

static void
begin_rows(DestReceiver *self, int operation, TupleDesc columns)
{
	Receiver *receiver = (Receiver *) self;

	receiver->output_functions = palloc(columns->natts * sizeof(FmgrInfo));
	for (int i = 0; i < columns->natts; i++)
	{
		Oid function;
		bool is_varlena;

		getTypeOutputInfo(TupleDescAttr(columns, i)->atttypid, &function, &is_varlena);
		fmgr_info(function, &receiver->output_functions[i]);
	}
}

static bool
receive_row(TupleTableSlot *row, DestReceiver *self)
{
	Receiver *receiver = (Receiver *) self;
	MemoryContext caller;
	uint64 hash = 0;

	slot_getallattrs(row);
	caller = MemoryContextSwitchTo(receiver->row_memory);
	for (int i = 0; i < row->tts_tupleDescriptor->natts; i++)
	{
		const char *text = row->tts_isnull[i] ? ""
											  : OutputFunctionCall(&receiver->output_functions[i],
																   row->tts_values[i]);

		/* The text's terminator is hashed with it, so that a NULL differs from an empty string. */
		hash = XXH64(text, row->tts_isnull[i] ? 0 : strlen(text) + 1, hash);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextReset(receiver->row_memory);
	receiver->digest.rows++;
	receiver->digest.sum += hash;
	return true;
}

static void
do_nothing(DestReceiver *self)
{
}

static void
refuse_writing(const char *command)
{
	ereport(ERROR, errcode(ERRCODE_READ_ONLY_SQL_TRANSACTION),
			errmsg("cannot compare %s, because it writes", command),
			errhint("Compare a SELECT that has the same joins and conditions."));
}

/* Returns the text's one statement, rewritten. The executor will refuse any that locks rows. */
static Query *
parse_query(const char *text)
{
	List *statements = pg_parse_query(text);
	Node *statement;
	List *queries;

	if (list_length(statements) != 1)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("the query must be one statement, not %d", list_length(statements)));
	statement = linitial_node(RawStmt, statements)->stmt;
	if (!IsA(statement, ExplainStmt) && GetCommandLogLevel(statement) <= LOGSTMT_MOD)
		refuse_writing(IsA(statement, SelectStmt) ? "SELECT INTO" : CreateCommandName(statement));
	if (!IsA(statement, SelectStmt))
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("cannot compare %s", CreateCommandName(statement)),
				errhint("Give the SELECT itself."));
	queries = pg_analyze_and_rewrite_fixedparams(linitial(statements), text, NULL, 0, NULL);
	if (linitial_node(Query, queries)->commandType != CMD_SELECT)
		refuse_writing("SELECT INTO");
	if (linitial_node(Query, queries)->hasModifyingCTE)
		refuse_writing("this WITH clause");
	Assert(list_length(queries) == 1);
	return linitial(queries);
}

static void
run_query(const char *text, BltTrial *trial)
{
	Receiver receiver = {{receive_row, begin_rows, do_nothing, do_nothing, DestNone},
						 .row_memory = AllocSetContextCreate(CurrentMemoryContext, "bloomtype row",
															 ALLOCSET_DEFAULT_SIZES)};
	instr_time start;
	instr_time time;
	Query *query;
	PlannedStmt *plan;
	QueryDesc *execution;

	INSTR_TIME_SET_CURRENT(start);
	query = parse_query(text);
	trial->is_volatile = contain_volatile_functions((Node *) query);
	plan = pg_plan_query(query, text, CURSOR_OPT_PARALLEL_OK, NULL);
	execution = CreateQueryDesc(plan, text, GetActiveSnapshot(), InvalidSnapshot, &receiver.methods,
								NULL, NULL, 0);
	ExecutorStart(execution, 0);
	blt_run_to_end(execution);
	ExecutorFinish(execution);
	trial->filters = (int) blt_tally_filters(execution->planstate).filters;
	ExecutorEnd(execution);
	FreeQueryDesc(execution);
	INSTR_TIME_SET_CURRENT(time);
	INSTR_TIME_SUBTRACT(time, start);
	trial->milliseconds = INSTR_TIME_GET_MILLISEC(time);
	trial->digest = receiver.digest;
	text = blt_plan_shape(plan);
	trial->shape = blt_hash(text, strlen(text));
}

/* Has an error point into the query, and not into the statement that passed it. */
static void
place_error_in_query(void *text)
{
	const int position = geterrposition();

	if (position > 0)
	{
		errposition(0);
		internalerrposition(position);
		internalerrquery(text);
	}
}

static void
set_locally(const char *name, bool value)
{
	set_config_option(name, value ? "on" : "off", PGC_USERSET, PGC_S_SESSION, GUC_ACTION_LOCAL,
					  true, 0, false);
}

BltTrial
blt_try_query(const char *text, bool with_filters, bool may_trace)
{
	MemoryContext caller = CurrentMemoryContext;
	ResourceOwner owner = CurrentResourceOwner;
	ErrorContextCallback placing = {error_context_stack, place_error_in_query,
									unconstify(char *, text)};
	ErrorData *volatile error = NULL;
	BltTrial trial;

	/* This switches to the subtransaction's memory, which its rollback frees. */
	BeginInternalSubTransaction(NULL);
	PG_TRY();
	{
		set_locally("transaction_read_only", true);
		set_locally("bloomtype.enable_runtime_filters", with_filters);
		if (!may_trace)
			set_locally("bloomtype.trace_runtime_filters", false);
		error_context_stack = &placing;
		PushCopiedSnapshot(GetActiveSnapshot());
		run_query(text, &trial);
		PopActiveSnapshot();
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(caller);
		error = CopyErrorData();
		FlushErrorState();
	}
	PG_END_TRY();
	RollbackAndReleaseCurrentSubTransaction();
	MemoryContextSwitchTo(caller);
	CurrentResourceOwner = owner;
	if (error != NULL)
		ReThrowError(error);
	return trial;
}
