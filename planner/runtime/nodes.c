/* Makes CustomScans as they would be after set_plan_references, which has already run. */
#include "postgres.h"

#include "planner/runtime/nodes.h"

#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"

#include "executor/runtime/builder_node.h"
#include "executor/runtime/cte_node.h"
#include "executor/runtime/loop_node.h"
#include "executor/scan_node.h"
#include "planner/plan_tree.h"
#include "planner/runtime/key_expr.h"

/* Puts a CustomScan in a node's place, with that node's estimates, parameters and expressions. */
static CustomScan *
stand_in(Plan **place, const CustomScanMethods *methods)
{
	CustomScan *node = makeNode(CustomScan);

	node->scan.plan = **place;
	node->scan.plan.type = T_CustomScan;
	node->scan.plan.qual = NIL;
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

/*
 * Returns the node with these methods that stands above the place's own, inserting it if need be.
 */
static CustomScan *
insert_above(Plan **place, const CustomScanMethods *methods, int *last_plan_node_id)
{
	Plan *child = *place;
	CustomScan *node;
	Plan *plan;

	if (IsA(child, CustomScan) && ((CustomScan *) child)->methods == methods &&
		outerPlan(child) != NULL)
		return (CustomScan *) child;
	node = stand_in(place, methods);
	plan = &node->scan.plan;
	plan->plan_node_id = ++*last_plan_node_id;
	plan->targetlist = refer_to_outputs(child->targetlist, INDEX_VAR);
	plan->initPlan = NIL;
	plan->lefttree = child;
	plan->righttree = NULL;
	plan->parallel_aware = false;
	plan->async_capable = false;
	node->custom_scan_tlist = refer_to_outputs(child->targetlist, OUTER_VAR);
	return node;
}

/* Each process of a parallel scan makes a bitmap of its own. */
static void
make_private(Plan *bitmap)
{
	ListCell *cell;

	if (IsA(bitmap, BitmapIndexScan))
		((BitmapIndexScan *) bitmap)->isshared = false;
	if (IsA(bitmap, BitmapOr))
		((BitmapOr *) bitmap)->isshared = false;
	foreach (cell, blt_plan_children(bitmap))
		make_private(*(Plan **) lfirst(cell));
}

CustomScan *
blt_replace_scan(Plan **place, const CustomScanMethods *methods)
{
	const Scan *scan = (Scan *) *place;
	CustomScan *node;
	ListCell *cell;

	if (IsA(scan, CustomScan))
		return castNode(CustomScan, *place);
	node = stand_in(place, methods);
	node->scan.scanrelid = scan->scanrelid;
	node->custom_relids = bms_make_singleton((int) scan->scanrelid);
	node->custom_exprs = blt_conditions_of_scan(&scan->plan);
	if (IsA(scan, BitmapHeapScan))
	{
		make_private(outerPlan(scan));
		node->custom_plans = list_make1(outerPlan(scan));
		outerPlan(node) = NULL;
	}
	node->custom_private = list_make1(
		blt_describe_scan(NIL, scan->plan.parallel_aware,
						  list_length(node->custom_exprs) - list_length(scan->plan.qual)));

	/* Outputs that take any compiling go where only the node itself compiles them. */
	foreach (cell, scan->plan.targetlist)
		if (!IsA(lfirst_node(TargetEntry, cell)->expr, Var) && node->custom_scan_tlist == NIL)
		{
			node->custom_scan_tlist = scan->plan.targetlist;
			node->scan.plan.targetlist = refer_to_outputs(scan->plan.targetlist, INDEX_VAR);
		}
	return node;
}

/* Only a parallel-aware node is given shared memory, so each of ours below a Gather is one. */
static void
add_placements(List *filters, bool of_pages, int *last_plan_node_id)
{
	ListCell *filter;
	ListCell *cell;

	foreach (filter, filters)
		foreach (cell, ((BltRuntimeFilter *) lfirst(filter))->placements)
		{
			BltPlacement *placement = lfirst(cell);
			CustomScan *node;

			if (placement->tests_pages != of_pages || placement->is_sent)
				continue;
			node = of_pages ? blt_replace_scan(placement->node, &blt_probe_methods)
							: insert_above(placement->node, &blt_probe_methods, last_plan_node_id);
			if (node->custom_private == NIL)
				node->custom_private = list_make1(NIL);
			placement->filter_id = ((BltRuntimeFilter *) lfirst(filter))->id;
			node->custom_private = lappend(node->custom_private, blt_pack_placement(placement));
			node->scan.plan.parallel_aware |= placement->is_below_gather;
		}
}

/*
 * If the column is an expression that the join's Hash computes too, this has the Hash read it from
 * a parameter instead, and returns that parameter's id. Otherwise it returns -1. The column takes
 * on any casts of the Hash's key, which do not change what the filter makes of it.
 */
static int
share_key_with_hash(PlannedStmt *statement, const BltRuntimeFilter *filter, ListCell *column,
					bool is_integer)
{
	const Join *join = filter->join;
	ListCell *hashed;
	ListCell *clause;

	if (!IsA(join, HashJoin) || filter->input != &outerPlan(innerPlan(join)) ||
		IsA(lfirst(column), Var))
		return -1;
	forboth (hashed, ((Hash *) innerPlan(join))->hashkeys, clause,
			 ((const HashJoin *) join)->hashclauses)
	{
		Expr *key = blt_key_of_input(lsecond(lfirst_node(OpExpr, clause)->args), INNER_VAR);

		if (key == NULL || !equal(blt_key_without_casts(key, is_integer), lfirst(column)))
			continue;
		lfirst(column) = key;
		if (!IsA(lfirst(hashed), Param))
		{
			lfirst(hashed) =
				blt_make_key_param((Node *) key, list_length(statement->paramExecTypes));
			statement->paramExecTypes =
				lappend_oid(statement->paramExecTypes, exprType((Node *) key));
		}
		return lfirst_node(Param, hashed)->paramid;
	}
	return -1;
}

static void
number_nodes(Plan *plan, int *last_plan_node_id)
{
	ListCell *cell;

	check_stack_depth();
	plan->plan_node_id = ++*last_plan_node_id;
	foreach (cell, blt_plan_children(plan))
		number_nodes(*(Plan **) lfirst(cell), last_plan_node_id);
}

static void
add_builder(PlannedStmt *statement, BltRuntimeFilter *filter, int *last_plan_node_id)
{
	CustomScan *builder = insert_above(filter->input, &blt_builder_methods, last_plan_node_id);
	ListCell *column;
	ListCell *function;

	forboth (column, filter->key.expressions, function, filter->key.hash_functions)
		filter->params =
			lappend_int(filter->params, share_key_with_hash(statement, filter, column,
															!OidIsValid(lfirst_oid(function))));
	builder->custom_private = lappend(builder->custom_private, blt_pack_filter(filter));
	builder->scan.plan.parallel_aware = filter->is_below_gather;

	if (!filter->has_own_input)
		return;

	/* A node on a loop's outer side, or at the top of a CTE, runs the builder and its input. */
	number_nodes(outerPlan(builder), last_plan_node_id);
	if (filter->cte != NULL)
		innerPlan(insert_above(filter->cte, &blt_cte_methods, last_plan_node_id)) =
			&builder->scan.plan;
	else
		innerPlan(insert_above(&outerPlan(filter->join), &blt_loop_methods, last_plan_node_id)) =
			&builder->scan.plan;
}

/* One place may get all three kinds of node, which are added from the bottom up. */
void
blt_add_filter_nodes(PlannedStmt *statement, List *filters, int last_plan_node_id)
{
	ListCell *cell;

	add_placements(filters, true, &last_plan_node_id);
	add_placements(filters, false, &last_plan_node_id);
	foreach (cell, filters)
		add_builder(statement, lfirst(cell), &last_plan_node_id);
}
