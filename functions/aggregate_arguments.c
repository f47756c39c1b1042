/*
 * The server passes an aggregate's arguments only with a row. A group with no rows still needs its
 * rate, capacity and layout, so its final function finds their expressions in the plan.
 */
#include "postgres.h"

#include "functions/aggregate_arguments.h"

#include "catalog/pg_aggregate.h"
#include "executor/executor.h"
#include "lib/ilist.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "parser/parsetree.h"
#include "utils/syscache.h"

struct BltAggregateArguments
{
	PlanState *node;
	FmgrInfo *final_function;
	List *expressions; /* NULL for each that depends on a row */
	ExprState **states;

	dlist_node link; /* in window_calls */
	MemoryContextCallback unlink;
};

/* The calls of running window nodes whose final functions have been called. */
static dlist_head window_calls = DLIST_STATIC_INIT(window_calls);

/* The child that a node's output columns refer to. All children of an Append have the same. */
static Plan *
source_plan(Plan *plan)
{
	if (IsA(plan, Append))
		return linitial(((Append *) plan)->appendplans);
	if (IsA(plan, MergeAppend))
		return linitial(((MergeAppend *) plan)->mergeplans);
	return outerPlan(plan);
}

/* A call that combines partial states has only those as its argument. The partial call has all. */
static Aggref *
partial_call(Plan *plan, Aggref *call)
{
	Expr *source = linitial_node(TargetEntry, call->args)->expr;

	while (IsA(source, Var) && ((Var *) source)->varno == OUTER_VAR)
	{
		plan = source_plan(plan);
		source = get_tle_by_resno(plan->targetlist, ((Var *) source)->varattno)->expr;
	}
	return IsA(source, Aggref) ? (Aggref *) source : NULL;
}

static List *
grouped_call_arguments(PlanState *node, Aggref *call)
{
	List *expressions = NIL;
	ListCell *cell;

	if (DO_AGGSPLIT_COMBINE(call->aggsplit))
		call = partial_call(node->plan, call);
	if (call == NULL)
		return NIL;
	foreach (cell, call->args)
		if (!lfirst_node(TargetEntry, cell)->resjunk)
			expressions = lappend(expressions, lfirst_node(TargetEntry, cell)->expr);
	return expressions;
}

static void
unlink_window_call(void *link)
{
	dlist_delete(link);
}

/*
 * A window node does not say which call a final function serves. But it finalizes all its calls for
 * each row, in the order of their numbers, so the nth to arrive is the nth that has this function.
 */
static List *
window_call_arguments(BltAggregateArguments *arguments)
{
	Oid final_function = arguments->final_function->fn_oid;
	int earlier = 0;
	int last_number = -1;
	dlist_iter iterator;
	ListCell *cell;

	dlist_foreach(iterator, &window_calls)
	{
		BltAggregateArguments *other = dlist_container(BltAggregateArguments, link, iterator.cur);

		earlier +=
			other->node == arguments->node && other->final_function->fn_oid == final_function;
	}
	arguments->unlink = (MemoryContextCallback){unlink_window_call, &arguments->link};
	MemoryContextRegisterResetCallback(CurrentMemoryContext, &arguments->unlink);
	dlist_push_head(&window_calls, &arguments->link);

	foreach (cell, ((WindowAggState *) arguments->node)->funcs)
	{
		WindowFuncExprState *call = lfirst(cell);

		/* A call that repeats an earlier one has that one's number. */
		if (call->wfuncno <= last_number)
			continue;
		last_number = call->wfuncno;
		if (GetSysCacheOid1(AGGFNOID, Anum_pg_aggregate_aggfinalfn,
							ObjectIdGetDatum(call->wfunc->winfnoid)) == final_function &&
			earlier-- == 0)
			return list_copy(call->wfunc->args);
	}
	return NIL;
}

/* A subquery that reads nothing of the row is a Param by now. */
static bool
depends_on_row(Node *expression)
{
	return contain_var_clause(expression) || contain_subplans(expression) ||
		   contain_volatile_functions(expression);
}

BltAggregateArguments *
blt_aggregate_arguments(FunctionCallInfo fcinfo)
{
	MemoryContext caller = MemoryContextSwitchTo(fcinfo->flinfo->fn_mcxt);
	BltAggregateArguments *arguments = palloc0(sizeof(BltAggregateArguments));
	Aggref *call = AggGetAggref(fcinfo);
	ListCell *cell;

	arguments->node = (PlanState *) fcinfo->context;
	arguments->final_function = fcinfo->flinfo;
	if (call != NULL)
		arguments->expressions = grouped_call_arguments(arguments->node, call);
	else if (AggCheckCallContext(fcinfo, NULL) == AGG_CONTEXT_WINDOW)
		arguments->expressions = window_call_arguments(arguments);
	foreach (cell, arguments->expressions)
		if (depends_on_row(lfirst(cell)))
			lfirst(cell) = NULL;
	arguments->states = palloc0(list_length(arguments->expressions) * sizeof(ExprState *));
	MemoryContextSwitchTo(caller);
	return arguments;
}

NullableDatum
blt_evaluate_argument(BltAggregateArguments *arguments, int position, Oid type)
{
	NullableDatum result = {.isnull = true};
	Expr *expression = position < list_length(arguments->expressions)
						   ? list_nth(arguments->expressions, position)
						   : NULL;

	if (expression == NULL || exprType((Node *) expression) != type)
		return result;
	if (arguments->states[position] == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(arguments->final_function->fn_mcxt);

		arguments->states[position] = ExecInitExpr(expression, arguments->node);
		MemoryContextSwitchTo(caller);
	}
	result.value =
		ExecEvalExpr(arguments->states[position], arguments->node->ps_ExprContext, &result.isnull);
	return result;
}
