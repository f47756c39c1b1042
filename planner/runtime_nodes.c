/* Makes CustomScans as they would be after set_plan_references, which has already run. */
#include "postgres.h"

#include "planner/runtime_nodes.h"

#include "nodes/makefuncs.h"

#include "executor/builder_node.h"
#include "executor/loop_node.h"
#include "executor/probe_node.h"

/* The new node has the old one's estimates, parameters and expressions. */
static CustomScan *
stand_in(Plan **place, const CustomScanMethods *methods, bool is_below_gather)
{
	CustomScan *node = makeNode(CustomScan);

	node->scan.plan = **place;
	node->scan.plan.type = T_CustomScan;
	node->scan.plan.parallel_aware = is_below_gather;
	node->methods = methods;
	*place = &node->scan.plan;
	return node;
}

static List *
refer_to_outputs(List *outputs, int varno)
{
	List *references = NIL;
	ListCell *cell;

	foreach (cell, outputs)
	{
		TargetEntry *reference = flatCopyTargetEntry(lfirst(cell));

		reference->expr = (Expr *) makeVarFromTargetEntry(varno, reference);
		references = lappend(references, reference);
	}
	return references;
}

static CustomScan *
insert_above(Plan **place, const CustomScanMethods *methods, bool is_below_gather,
			 int *last_plan_node_id)
{
	Plan *child = *place;
	CustomScan *node;
	Plan *plan;

	if (IsA(child, CustomScan) && ((CustomScan *) child)->methods == methods &&
		outerPlan(child) != NULL)
		return (CustomScan *) child;
	node = stand_in(place, methods, is_below_gather);
	plan = &node->scan.plan;
	plan->plan_node_id = ++*last_plan_node_id;
	plan->targetlist = refer_to_outputs(child->targetlist, INDEX_VAR);
	plan->qual = NIL;
	plan->initPlan = NIL;
	plan->lefttree = child;
	plan->righttree = NULL;
	plan->async_capable = false;
	node->custom_scan_tlist = refer_to_outputs(child->targetlist, OUTER_VAR);
	return node;
}

CustomScan *
blt_replace_seq_scan(Plan **place, bool is_below_gather)
{
	const Scan *scan = (Scan *) *place;
	CustomScan *node;

	if (!IsA(scan, SeqScan))
		return castNode(CustomScan, *place);
	Assert(is_below_gather || !scan->plan.parallel_aware);
	node = stand_in(place, &blt_probe_methods, is_below_gather);
	node->scan.scanrelid = scan->scanrelid;
	node->custom_relids = bms_make_singleton((int) scan->scanrelid);
	blt_set_parallel_scan(node, scan->plan.parallel_aware);
	return node;
}

CustomScan *
blt_insert_probe(Plan **place, bool is_below_gather, int *last_plan_node_id)
{
	return insert_above(place, &blt_probe_methods, is_below_gather, last_plan_node_id);
}

CustomScan *
blt_insert_builder(Plan **place, bool is_below_gather, int *last_plan_node_id)
{
	return insert_above(place, &blt_builder_methods, is_below_gather, last_plan_node_id);
}

void
blt_insert_loop_node(Join *loop, Plan *builder, const BltLoopPlan *plan, int *last_plan_node_id)
{
	CustomScan *node = insert_above(&outerPlan(loop), &blt_loop_methods, false, last_plan_node_id);

	innerPlan(node) = builder;
	outerPlan(builder)->plan_node_id = ++*last_plan_node_id;
	blt_set_loop_plan(node, plan);
}
