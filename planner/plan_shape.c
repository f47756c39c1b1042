/* Writes a plan's tree without costs or expressions, and without the nodes that only filter. */
#include "postgres.h"

#include "planner/plan_shape.h"

#include "lib/stringinfo.h"
#include "miscadmin.h"
#include "parser/parsetree.h"

#include "executor/runtime/builder_node.h"
#include "executor/runtime/cte_node.h"
#include "executor/runtime/loop_node.h"
#include "executor/scan_node.h"
#include "planner/plan_tree.h"

static bool
is_ours(const Plan *node)
{
	const CustomScanMethods *methods =
		IsA(node, CustomScan) ? ((const CustomScan *) node)->methods : NULL;

	return methods == &blt_probe_methods || methods == &blt_batch_scan_methods ||
		   methods == &blt_builder_methods || methods == &blt_loop_methods ||
		   methods == &blt_cte_methods;
}

static bool
builder_changes_plan(const CustomScan *builder)
{
	ListCell *cell;

	foreach (cell, builder->custom_private)
	{
		BltRuntimeFilter filter;

		blt_unpack(lfirst(cell), &filter);
		if (filter.rows_ahead > 0 || (filter.may_restart && filter.sent_placements != NIL))
			return true;
	}
	return false;
}

static bool
placements_use_index(const CustomScan *node)
{
	ListCell *cell;

	for_each_from(cell, node->custom_private, 1)
	{
		BltPlacement placement;

		blt_unpack(lfirst(cell), &placement);
		if (OidIsValid(placement.index))
			return true;
	}
	return false;
}

/* May this node of ours read what PostgreSQL's plan does not, or read it in another order? */
static bool
changes_plan(const CustomScan *node)
{
	if (node->methods == &blt_loop_methods || node->methods == &blt_cte_methods)
		return true;
	return node->methods == &blt_builder_methods ? builder_changes_plan(node)
												 : placements_use_index(node);
}

/* A scan node stands for the scan whose place it has taken. */
static NodeTag
type_of(const Plan *node)
{
	if (!is_ours(node))
		return nodeTag(node);
	return ((const CustomScan *) node)->custom_plans != NIL ? T_BitmapHeapScan : T_SeqScan;
}

/* Returns what tells the node from others of its type. */
static uint32
variant_of(const Plan *node)
{
	switch (nodeTag(node))
	{
		case T_HashJoin:
			/* The executor goes by these costs when it decides which side to start first. */
			return 2 * ((const Join *) node)->jointype +
				   (outerPlan(node)->startup_cost < innerPlan(node)->total_cost);
		case T_MergeJoin:
		case T_NestLoop:
			return ((const Join *) node)->jointype;
		case T_IndexScan:
			return ((const IndexScan *) node)->indexid;
		case T_IndexOnlyScan:
			return ((const IndexOnlyScan *) node)->indexid;
		case T_BitmapIndexScan:
			return ((const BitmapIndexScan *) node)->indexid;
		case T_Agg:
			return ((const Agg *) node)->aggstrategy;
		case T_Hash:
			return node->parallel_aware;
		default:
			return 0;
	}
}

static void
append_shape(StringInfo shape, Plan *node, List *range_table)
{
	ListCell *cell;

	check_stack_depth();
	if (node == NULL)
		return;
	if (is_ours(node) && changes_plan((CustomScan *) node))
		appendStringInfoChar(shape, '!');
	if (is_ours(node) && outerPlan(node) != NULL)
	{
		append_shape(shape, outerPlan(node), range_table);
		return;
	}

	appendStringInfo(shape, "(%d %u", type_of(node), variant_of(node));
	if (blt_scanned_table(node) != 0)
	{
		const RangeTblEntry *table = rt_fetch(blt_scanned_table(node), range_table);

		appendStringInfo(shape, " %u %s", table->relid, table->eref->aliasname);
	}
	foreach (cell, blt_plan_children(node))
		append_shape(shape, *(Plan **) lfirst(cell), range_table);
	appendStringInfoChar(shape, ')');
}

char *
blt_plan_shape(const PlannedStmt *statement)
{
	StringInfo shape = makeStringInfo();
	ListCell *cell;

	append_shape(shape, statement->planTree, statement->rtable);
	foreach (cell, statement->subplans)
		append_shape(shape, lfirst(cell), statement->rtable);
	return shape->data;
}
