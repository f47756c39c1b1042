/* Makes the trace's messages from the chosen filters and the noted refusals. It decides nothing. */
#include "postgres.h"

#include "planner/runtime/trace.h"

#include "miscadmin.h"
#include "parser/parsetree.h"
#include "utils/guc.h"

#include "executor/runtime/filter.h"
#include "planner/plan_names.h"
#include "planner/plan_tree.h"
#include "planner/runtime/refusals.h"
#include "planner/runtime/settings.h"

/* The message on one join, while it is being made. */
typedef struct Message
{
	const PlannedStmt *statement;
	const List *filters; /* of the whole statement */
	const BltPlanNames *names;
	const Join *join;
	const char *keys; /* the tables for {keys} and {rows} in a wording */
	const char *rows;
	List *details; /* sentences, as String nodes */
	List *hints;
} Message;

void
blt_define_trace_setting(void)
{
	DefineCustomBoolVariable("bloomtype.trace_runtime_filters",
							 "Reports each join's runtime filters, or why it has none.", NULL,
							 &blt_trace_runtime_filters, false, PGC_USERSET, 0, NULL, NULL, NULL);
}

static void
add_once(List **texts, const char *text)
{
	*texts = list_append_unique(*texts, makeString(pstrdup(text)));
}

static char *
join_texts(const List *texts, const char *separator)
{
	StringInfo all = makeStringInfo();
	ListCell *cell;

	foreach (cell, texts)
		appendStringInfo(all, "%s%s", all->len > 0 ? separator : "", strVal(lfirst(cell)));
	return all->data;
}

/* Returns the reason's cause with the join's tables filled in, and adds its remedy to the hints. */
static const char *
give_reason(Message *message, BltReason reason)
{
	const size_t length = strlen("{keys}");
	StringInfo cause = makeStringInfo();

	Assert(blt_wordings[reason].cause != NULL);
	for (const char *next = blt_wordings[reason].cause; *next != '\0';)
		if (strncmp(next, "{keys}", length) == 0 || strncmp(next, "{rows}", length) == 0)
		{
			appendStringInfoString(cause, next[1] == 'k' ? message->keys : message->rows);
			next += length;
		}
		else
			appendStringInfoChar(cause, *next++);
	if (blt_wordings[reason].remedy != NULL)
		add_once(&message->hints, blt_wordings[reason].remedy);
	return cause->data;
}

/* If the node is the scan of a CTE that has a filter of its own, this returns that filter. */
static const BltRuntimeFilter *
filter_of_cte(const Message *message, const Plan *node)
{
	ListCell *cell;

	foreach (cell, IsA(node, CteScan) ? message->filters : NIL)
	{
		Plan **cte = ((BltRuntimeFilter *) lfirst(cell))->cte;

		if (cte != NULL &&
			*cte == list_nth(message->statement->subplans, ((const CteScan *) node)->ctePlanId - 1))
			return lfirst(cell);
	}
	return NULL;
}

static void
tell_of_cte_filter(Message *message, const BltRuntimeFilter *filter)
{
	add_once(
		&message->details,
		psprintf("rf%d goes into the CTE, with the keys of all joins that read it.", filter->id));
}

/* Says why a filter does not go below the node, unless that is a scan and nothing more is known. */
static void
tell_of_stop(Message *message, Plan *node)
{
	const BltReason reason = blt_reason_of_descent(message->join, node);
	const BltRuntimeFilter *of_cte = filter_of_cte(message, node);

	if (of_cte != NULL)
	{
		tell_of_cte_filter(message, of_cte);
		return;
	}
	if (reason == BLT_NO_REASON &&
		(blt_scanned_table(node) != 0 || (blt_plan_children(node) == NIL && !IsA(node, CteScan))))
		return;
	add_once(
		&message->details,
		psprintf("A filter cannot go into the %s of %s, because %s.", blt_name_node(node),
				 blt_name_tables(message->names, node),
				 give_reason(message, reason != BLT_NO_REASON ? reason : BLT_NODE_STOPS_FILTERS)));
}

/* A filter that is sent to another server has gone into the foreign scan. */
static bool
has_placement_below(const BltRuntimeFilter *filter, Plan *node)
{
	ListCell *child;
	ListCell *placement;

	foreach (placement, filter->placements)
		if (((BltPlacement *) lfirst(placement))->is_sent &&
			*((BltPlacement *) lfirst(placement))->node == node)
			return true;

	foreach (child, blt_plan_children(node))
	{
		foreach (placement, filter->placements)
			if (((BltPlacement *) lfirst(placement))->node == lfirst(child))
				return true;
		if (has_placement_below(filter, *(Plan **) lfirst(child)))
			return true;
	}
	return false;
}

/* Says how the filter is built, if that is not simply from the rows that its join reads first. */
static void
tell_of_building(Message *message, const BltRuntimeFilter *filter)
{
	const char *input = blt_name_tables(message->names, *filter->input);

	if (filter->cte != NULL)
		tell_of_cte_filter(message, filter);
	else if (filter->has_own_input)
		add_once(
			&message->details,
			psprintf("rf%d is built only if many lookups in %s find nothing.", filter->id, input));
	else if (filter->rows_ahead > 0)
		add_once(&message->details,
				 psprintf("rf%d is built only if the rows of %s turn out to be few.", filter->id,
						  input));
}

static const char *
describe_filter(Message *message, const BltRuntimeFilter *filter)
{
	List *tested = NIL;
	ListCell *cell;

	tell_of_building(message, filter);

	foreach (cell, filter->placements)
	{
		const BltPlacement *placement = lfirst(cell);

		add_once(&tested,
				 blt_name_columns(message->names, placement->key.expressions, *placement->node));
		message->rows = blt_name_tables(message->names, *placement->node);
		if (placement->is_sent)
			add_once(&message->details,
					 psprintf("rf%d is sent to the server of %s.", filter->id, message->rows));
		else if (!placement->tests_pages && !has_placement_below(filter, *placement->node))
			tell_of_stop(message, *placement->node);
	}
	return psprintf("rf%d from %s, to filter %s", filter->id,
					blt_name_columns(message->names, filter->key.expressions, *filter->input),
					blt_join_names(tested));
}

/*
 * The node does the lookups of a nested loop. If they are in a partitioned table, the reason may
 * have been noted on that or on any partition.
 */
static BltReason
reason_of_offer(const Message *message, Plan *node)
{
	BltReason furthest = BLT_NO_REASON;
	ListCell *cell;

	check_stack_depth();
	for (Index table = blt_scanned_table(node); table != 0; table = message->names->parents[table])
	{
		const BltReason reason = blt_reason_of_offer(rt_fetch(table, message->statement->rtable));

		furthest = Max(furthest, reason);
	}
	foreach (cell, IsA(node, Memoize) || IsA(node, Append) ? blt_plan_children(node) : NIL)
	{
		const BltReason reason = reason_of_offer(message, *(Plan **) lfirst(cell));

		furthest = Max(furthest, reason);
	}
	return furthest;
}

static const char *
describe_refusal(Message *message)
{
	const BltReason of_offer = blt_passes_parameters(message->join)
								   ? reason_of_offer(message, innerPlan(message->join))
								   : BLT_NO_REASON;
	const Plan *position = NULL;
	const BltReason reason = blt_enable_runtime_filters
								 ? blt_reason_of_join(message->join, &position)
								 : BLT_FILTERS_ARE_OFF;
	const char *cause;

	/* Whatever refuses a join's filter must note its reason. */
	Assert(reason != BLT_NO_REASON);
	if (reason == BLT_NO_REASON)
		return "no runtime filter";
	cause = give_reason(message, reason);
	if (position != NULL)
		tell_of_stop(message, unconstify(Plan *, position));
	if (of_offer != BLT_NO_REASON)
		add_once(&message->details,
				 psprintf("No join that filters %s takes the place of these lookups, because %s.",
						  message->keys, give_reason(message, of_offer)));
	return psprintf("no runtime filter, because %s", cause);
}

static void
trace_join(const PlannedStmt *statement, const BltPlanNames *names, const Join *join,
		   const List *filters)
{
	const char *outer = blt_name_tables(names, outerPlan(join));
	const char *inner = blt_name_tables(names, innerPlan(join));
	const bool reads_outer_first = IsA(join, MergeJoin);
	Message message = {statement,
					   filters,
					   names,
					   join,
					   reads_outer_first ? outer : inner,
					   reads_outer_first ? inner : outer};
	List *built = NIL;
	const char *outcome;
	ListCell *cell;

	foreach (cell, filters)
		if (((BltRuntimeFilter *) lfirst(cell))->join == join)
			add_once(&built, describe_filter(&message, lfirst(cell)));

	outcome = built != NIL ? join_texts(built, "; and ") : describe_refusal(&message);
	ereport(INFO,
			errmsg("%s of %s with %s builds %s", blt_name_node(&join->plan), outer, inner, outcome),
			message.details != NIL ? errdetail("%s", join_texts(message.details, " ")) : 0,
			message.hints != NIL ? errhint("%s", join_texts(message.hints, " ")) : 0);
}

void
blt_trace_joins(const PlannedStmt *statement, const BltPlanJoins *found, const List *filters)
{
	BltPlanNames names;
	ListCell *cell;

	if (blt_refusals == NULL)
		return;
	names = blt_plan_names(statement);
	foreach (cell, found->joins)
	{
		CHECK_FOR_INTERRUPTS();
		trace_join(statement, &names, ((BltPlanJoin *) lfirst(cell))->join, filters);
	}
}
