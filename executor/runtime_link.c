/* The executor's hook, which walks a plan that has runtime filters. */
#include "postgres.h"

#include "executor/runtime_link.h"

#include "nodes/nodeFuncs.h"

#include "executor/builder_node.h"
#include "executor/loop_node.h"
#include "executor/probe_node.h"

typedef struct Nodes
{
	List *sources; /* by id, with NULL for those that this plan lacks */
	List *probe_nodes;
	List *hash_joins;
} Nodes;

static ExecutorStart_hook_type next_hook;

static bool
has_methods(const PlanState *node, const CustomScanMethods *methods)
{
	return node != NULL && IsA(node, CustomScanState) &&
		   ((CustomScan *) node->plan)->methods == methods;
}

static void
note_builder(PlanState *parent, PlanState *child, Nodes *nodes)
{
	BltBuilderNode *builder = (BltBuilderNode *) child;

	if (!has_methods(child, &blt_builder_methods))
		return;
	for (int i = 0; i < builder->source_count; i++)
	{
		BltRuntimeSource *source = &builder->sources[i];

		if ((source->plan.flags & BLT_KEPT_OVER_RESCANS) == 0)
			source->holder = parent;
		while (list_length(nodes->sources) <= source->plan.id)
			nodes->sources = lappend(nodes->sources, NULL);
		lfirst(list_nth_cell(nodes->sources, source->plan.id)) = source;
	}
}

static bool
find_nodes(PlanState *node, void *context)
{
	Nodes *nodes = context;

	note_builder(node, outerPlanState(node), nodes);
	note_builder(node, innerPlanState(node), nodes);
	if (has_methods(node, &blt_probe_methods))
		nodes->probe_nodes = lappend(nodes->probe_nodes, node);
	if (has_methods(outerPlanState(node), &blt_loop_methods))
		blt_loop_node_link(outerPlanState(node), castNode(NestLoopState, node));
	if (IsA(node, HashJoinState))
		nodes->hash_joins = lappend(nodes->hash_joins, node);
	return planstate_tree_walker(node, find_nodes, nodes);
}

static void
link_probe(BltRuntimeProbe *probe, const Nodes *nodes)
{
	ListCell *cell;

	if (probe->plan.id < list_length(nodes->sources))
		probe->source = list_nth(nodes->sources, probe->plan.id);
	foreach (cell, probe->plan.awaited_joins != NIL ? nodes->hash_joins : NIL)
		if (list_member_int(probe->plan.awaited_joins,
							((PlanState *) lfirst(cell))->plan->plan_node_id))
			probe->awaited_joins = lappend(probe->awaited_joins, lfirst(cell));
}

static void
link_nodes(PlanState *top)
{
	MemoryContext caller = MemoryContextSwitchTo(top->state->es_query_cxt);
	Nodes nodes = {NIL, NIL, NIL};
	ListCell *cell;

	find_nodes(top, &nodes);
	foreach (cell, nodes.probe_nodes)
	{
		BltProbeNode *node = lfirst(cell);

		for (int i = 0; i < node->probe_count; i++)
			link_probe(&node->probes[i], &nodes);
	}
	MemoryContextSwitchTo(caller);
}

static void
on_executor_start(QueryDesc *query, int flags)
{
	const uint64 begun_before = blt_builders_begun;

	(next_hook != NULL ? next_hook : standard_ExecutorStart)(query, flags);
	if (blt_builders_begun != begun_before && query->planstate != NULL)
		link_nodes(query->planstate);
}

void
blt_runtime_executor_init(void)
{
	RegisterCustomScanMethods(&blt_builder_methods);
	RegisterCustomScanMethods(&blt_probe_methods);
	RegisterCustomScanMethods(&blt_loop_methods);
	next_hook = ExecutorStart_hook;
	ExecutorStart_hook = on_executor_start;
}
