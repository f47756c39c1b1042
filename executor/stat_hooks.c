/*
 * Counts a statement when its executor ends. The other hooks only follow how statements nest, as
 * pg_stat_statements does, so that the two agree on which statements are at the top level.
 */
#include "postgres.h"

#include "executor/stat_hooks.h"

#include "access/parallel.h"
#include "optimizer/planner.h"
#include "tcop/utility.h"
#include "utils/guc.h"

#include "compat/executor.h"
#include "compat/statements.h"
#include "executor/stat_table.h"

/* How many calls of each kind are under way. */
static int executor_depth;
static int planner_depth;
static int utility_depth;

static planner_hook_type next_planner;
static ExecutorRun_hook_type next_run_hook;
static ExecutorFinish_hook_type next_finish_hook;
static ExecutorEnd_hook_type next_end_hook;
static ProcessUtility_hook_type next_utility_hook;

#define CALL_NESTED(depth, call)                                                                   \
	do                                                                                             \
	{                                                                                              \
		(depth)++;                                                                                 \
		PG_TRY();                                                                                  \
		{                                                                                          \
			call;                                                                                  \
		}                                                                                          \
		PG_FINALLY();                                                                              \
		{                                                                                          \
			(depth)--;                                                                             \
		}                                                                                          \
		PG_END_TRY();                                                                              \
	} while (0)

static PlannedStmt *
on_plan(Query *query, const char *text, int cursor_options, ParamListInfo parameters)
{
	PlannedStmt *statement;

	CALL_NESTED(planner_depth, statement = next_planner(query, text, cursor_options, parameters));
	return statement;
}

static void
on_executor_run(BLT_EXECUTOR_RUN_PARAMETERS)
{
	CALL_NESTED(executor_depth, next_run_hook(BLT_EXECUTOR_RUN_ARGUMENTS));
}

/* AFTER triggers run here. */
static void
on_executor_finish(QueryDesc *query)
{
	CALL_NESTED(executor_depth, next_finish_hook(query));
}

/* A prepared statement is at the level of the EXECUTE that runs it. */
static void
on_utility(PlannedStmt *statement, const char *text, bool is_read_only,
		   ProcessUtilityContext context, ParamListInfo parameters, QueryEnvironment *environment,
		   DestReceiver *receiver, QueryCompletion *completion)
{
	if (IsA(statement->utilityStmt, ExecuteStmt))
		next_utility_hook(statement, text, is_read_only, context, parameters, environment, receiver,
						  completion);
	else
		CALL_NESTED(utility_depth,
					next_utility_hook(statement, text, is_read_only, context, parameters,
									  environment, receiver, completion));
}

static bool
is_top_level(void)
{
	const char *tracks_utility;

	if (executor_depth > 0 || planner_depth > 0)
		return false;
	if (utility_depth == 0 || BLT_EVERY_CALLER_NESTS)
		return utility_depth == 0;
	tracks_utility = GetConfigOption("pg_stat_statements.track_utility", true, false);
	return tracks_utility != NULL && strcmp(tracks_utility, "off") == 0;
}

/* A worker's counts come to its leader's nodes. */
static bool
may_count(const QueryDesc *query)
{
	return query->plannedstmt->queryId != 0 && list_length(query->plannedstmt->rtable) > 1 &&
		   !IsParallelWorker() && (query->estate->es_top_eflags & EXEC_FLAG_EXPLAIN_ONLY) == 0;
}

static void
on_executor_end(QueryDesc *query)
{
	if (may_count(query))
	{
		const BltFilterTally tally = blt_tally_filters(query->planstate);

		if (tally.filters > 0)
			blt_stat_add(&(BltStatKey){GetUserId(), MyDatabaseId,
									   (int64) query->plannedstmt->queryId, is_top_level()},
						 &tally);
	}
	next_end_hook(query);
}

void
blt_stat_init(void)
{
	if (!process_shared_preload_libraries_in_progress)
		return;
	blt_stat_table_init();
	EnableQueryId();
	if (BLT_EVERY_CALLER_NESTS)
	{
		next_planner = planner_hook != NULL ? planner_hook : standard_planner;
		planner_hook = on_plan;
	}
	next_run_hook = ExecutorRun_hook != NULL ? ExecutorRun_hook : standard_ExecutorRun;
	ExecutorRun_hook = on_executor_run;
	next_finish_hook = ExecutorFinish_hook != NULL ? ExecutorFinish_hook : standard_ExecutorFinish;
	ExecutorFinish_hook = on_executor_finish;
	next_end_hook = ExecutorEnd_hook != NULL ? ExecutorEnd_hook : standard_ExecutorEnd;
	ExecutorEnd_hook = on_executor_end;
	next_utility_hook = ProcessUtility_hook != NULL ? ProcessUtility_hook : standard_ProcessUtility;
	ProcessUtility_hook = on_utility;
}
