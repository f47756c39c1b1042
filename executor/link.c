/* Walks a plan that has runtime filters, and connects their nodes. */
#include "postgres.h"

#include "executor/link.h"

#include "nodes/nodeFuncs.h"

#include "compat/executor.h"
#include "executor/foreign/scan.h"
#include "executor/runtime/builder_node.h"
#include "executor/runtime/cte_node.h"
#include "executor/runtime/filter_node.h"
#include "executor/runtime/loop_node.h"
#include "executor/scan_node.h"

/* The first four lists are by id, with NULL for whatever this process's plan lacks. */
typedef struct Found
{
	List *filters;
	List *guards;
	List *hash_joins;
	List *known_keys;
	List *placements;
} Found;

bool blt_is_full_run;

static ExecutorStart_hook_type next_start_hook;
static ExecutorRun_hook_type next_run_hook;

static void
put(List **by_id, int id, void *value)
{
	while (*by_id == NIL || list_length(*by_id) <= id)
		*by_id = lappend(*by_id, NULL);
	lfirst(list_nth_cell(*by_id, id)) = value;
}

static void *
get(const List *by_id, int id)
{
	return id < list_length(by_id) ? list_nth(by_id, id) : NULL;
}

/* A worker lacks the nodes above its Gather. The leader sees to those before it shares the keys. */
static List *
get_each(const List *by_id, const List *ids, int count)
{
	List *values = NIL;

	for (int i = 0; i < count; i++)
		if (get(by_id, list_nth_int(ids, i)) != NULL)
			values = lappend(values, get(by_id, list_nth_int(ids, i)));
	return values;
}

static bool
has_methods(const PlanState *node, const CustomScanMethods *methods)
{
	return node != NULL && IsA(node, CustomScanState) &&
		   ((CustomScan *) node->plan)->methods == methods;
}

static void
note_filters(BltBuilderNode *builder, PlanState *parent, Found *found)
{
	for (int i = 0; i < builder->filter_count; i++)
	{
		if (!builder->filters[i].plan.is_kept && !builder->filters[i].plan.has_own_input)
			builder->filters[i].holder = parent;
		put(&found->filters, builder->filters[i].plan.id, &builder->filters[i]);
	}
}

static void
note_placements(BltFilterNode *node, Found *found)
{
	for (int i = 0; i < node->placement_count; i++)
	{
		found->placements = lappend(found->placements, &node->placements[i]);
		put(&found->guards, node->placements[i].plan.guard_id, &node->placements[i].guard);
	}
}

/* Returns the node that would be a join's builder: the child of its Hash, or of its outer Sort. */
static PlanState *
usual_builder(PlanState *join)
{
	PlanState *side = IsA(join, MergeJoinState) ? outerPlanState(join) : innerPlanState(join);

	if (has_methods(side, &blt_probe_methods) && outerPlanState(side) != NULL)
		side = outerPlanState(side);
	return IsA(side, HashState) || IsA(side, SortState) ? outerPlanState(side) : NULL;
}

static void
note_sent_placements(PlanState *join, PlanState *node, Found *found)
{
	BltBuilderNode *builder = (BltBuilderNode *) node;

	for (int i = 0; has_methods(node, &blt_builder_methods) && i < builder->filter_count; i++)
	{
		found->placements = list_concat(found->placements,
										blt_begin_sent_placements(join, &builder->filters[i].plan));
		if (builder->filters[i].plan.may_restart)
			builder->restarted_join = castNode(HashJoinState, join);
	}
}

static bool
find_nodes(PlanState *node, void *found)
{
	if (has_methods(outerPlanState(node), &blt_builder_methods))
		note_filters((BltBuilderNode *) outerPlanState(node), node, found);
	if (has_methods(innerPlanState(node), &blt_builder_methods))
		note_filters((BltBuilderNode *) innerPlanState(node), node, found);
	if (has_methods(node, &blt_probe_methods) || has_methods(node, &blt_batch_scan_methods))
		note_placements((BltFilterNode *) node, found);
	if (has_methods(outerPlanState(node), &blt_loop_methods))
		blt_loop_node_link(outerPlanState(node), castNode(NestLoopState, node));
	if (IsA(node, HashJoinState) || IsA(node, MergeJoinState))
	{
		note_sent_placements(node, usual_builder(node), found);
		note_sent_placements(node, outerPlanState(node), found);
	}
	if (IsA(node, HashJoinState))
		put(&((Found *) found)->hash_joins, node->plan->plan_node_id, node);
	return planstate_tree_walker(node, find_nodes, found);
}

static BltConditions
find_conditions(const BltPlacement *plan, int joins, int guards, const Found *found)
{
	return (BltConditions){get_each(found->hash_joins, plan->awaited_joins, joins),
						   get_each(found->guards, plan->guards, guards), plan->awaits_full_run};
}

static void
link_nodes(PlanState *top)
{
	MemoryContext caller = MemoryContextSwitchTo(top->state->es_query_cxt);
	Found found = {NIL};
	ListCell *cell;

	find_nodes(top, &found);
	foreach (cell, found.placements)
	{
		BltPlacementState *placement = lfirst(cell);
		const BltPlacement *plan = &placement->plan;

		placement->filter = get(found.filters, plan->filter_id);
		if (get(found.known_keys, plan->filter_id) == NULL)
			put(&found.known_keys, plan->filter_id,
				placement->filter != NULL ? &placement->filter->known
										  : palloc0(sizeof(BltKnownKeys)));
		placement->known = get(found.known_keys, plan->filter_id);
		placement->conditions = find_conditions(plan, list_length(plan->awaited_joins),
												list_length(plan->guards), &found);
		placement->request.conditions =
			find_conditions(plan, plan->joins_above_gather, plan->guards_above_gather, &found);
	}
	MemoryContextSwitchTo(caller);
}

static void
on_executor_start(QueryDesc *query, int flags)
{
	const uint64 begun_before = blt_placements_begun;

	next_start_hook(query, flags);
	if (blt_placements_begun != begun_before && query->planstate != NULL)
		link_nodes(query->planstate);
}

/*
 * The planner cannot know that a caller such as SELECT INTO will ask for only some of the rows. A
 * scrolling cursor may also start again after the last, with what its nodes have kept.
 */
static void
on_executor_run(BLT_EXECUTOR_RUN_PARAMETERS)
{
	const bool outer_is_full_run = blt_is_full_run;

	blt_is_full_run = count == 0 && (query->estate->es_top_eflags & EXEC_FLAG_REWIND) == 0;
	PG_TRY();
	{
		next_run_hook(BLT_EXECUTOR_RUN_ARGUMENTS);
	}
	PG_FINALLY();
	{
		blt_is_full_run = outer_is_full_run;
	}
	PG_END_TRY();
}

void
blt_executor_init(void)
{
	RegisterCustomScanMethods(&blt_batch_scan_methods);
	RegisterCustomScanMethods(&blt_probe_methods);
	RegisterCustomScanMethods(&blt_builder_methods);
	RegisterCustomScanMethods(&blt_loop_methods);
	RegisterCustomScanMethods(&blt_cte_methods);
	next_start_hook = ExecutorStart_hook != NULL ? ExecutorStart_hook : standard_ExecutorStart;
	ExecutorStart_hook = on_executor_start;
	next_run_hook = ExecutorRun_hook != NULL ? ExecutorRun_hook : standard_ExecutorRun;
	ExecutorRun_hook = on_executor_run;
}
