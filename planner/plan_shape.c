/* Writes a plan's tree without costs or expressions, and without the nodes that we add. */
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
	while (is_ours(node) && outerPlan(node) != NULL)
		node = outerPlan(node);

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
