/* Lists a plan node's children and expressions, for which PostgreSQL has no walker. */
#include "postgres.h"

#include "planner/plan_tree.h"

#include "miscadmin.h"

static List *
append_members(List *children, List *plans)
{
	ListCell *cell;

	foreach (cell, plans)
		children = lappend(children, (void *) &lfirst(cell));
	return children;
}

List *
blt_plan_children(Plan *plan)
{
	List *children = NIL;

	if (plan->lefttree != NULL)
		children = lappend(children, (void *) &plan->lefttree);
	if (plan->righttree != NULL)
		children = lappend(children, (void *) &plan->righttree);
	switch (nodeTag(plan))
	{
		case T_Append:
			return append_members(children, ((Append *) plan)->appendplans);
		case T_MergeAppend:
			return append_members(children, ((MergeAppend *) plan)->mergeplans);
		case T_BitmapAnd:
			return append_members(children, ((BitmapAnd *) plan)->bitmapplans);
		case T_BitmapOr:
			return append_members(children, ((BitmapOr *) plan)->bitmapplans);
		case T_CustomScan:
			return append_members(children, ((CustomScan *) plan)->custom_plans);
		case T_SubqueryScan:
			return lappend(children, (void *) &((SubqueryScan *) plan)->subplan);
		default:
			return children;
	}
}

bool
blt_plan_contains(Plan *plan, bool (*test)(Plan *node))
{
	ListCell *cell;

	check_stack_depth();
	foreach (cell, blt_plan_children(plan))
		if (blt_plan_contains(*(Plan **) lfirst(cell), test))
			return true;
	return test(plan);
}

/* Returns those that only this kind of node has. A Hash's keys are in its join's clauses. */
static void *
particular_expressions(Plan *plan)
{
	switch (nodeTag(plan))
	{
		case T_Result:
			return ((Result *) plan)->resconstantqual;
		case T_SampleScan:
			return ((SampleScan *) plan)->tablesample;
		case T_IndexScan:
			return list_make2(((IndexScan *) plan)->indexqualorig,
							  ((IndexScan *) plan)->indexorderbyorig);
		case T_IndexOnlyScan:
			return list_make2(((IndexOnlyScan *) plan)->indexqual,
							  ((IndexOnlyScan *) plan)->indexorderby);
		case T_BitmapHeapScan:
			return ((BitmapHeapScan *) plan)->bitmapqualorig;
		case T_BitmapIndexScan:
			return ((BitmapIndexScan *) plan)->indexqualorig;
		case T_TidScan:
			return ((TidScan *) plan)->tidquals;
		case T_TidRangeScan:
			return ((TidRangeScan *) plan)->tidrangequals;
		case T_FunctionScan:
			return ((FunctionScan *) plan)->functions;
		case T_TableFuncScan:
			return ((TableFuncScan *) plan)->tablefunc;
		case T_ValuesScan:
			return ((ValuesScan *) plan)->values_lists;
		case T_ForeignScan:
			return ((ForeignScan *) plan)->fdw_exprs;
		case T_CustomScan:
			return ((CustomScan *) plan)->custom_exprs;
		case T_NestLoop:
			return ((Join *) plan)->joinqual;
		case T_MergeJoin:
			return list_make2(((Join *) plan)->joinqual, ((MergeJoin *) plan)->mergeclauses);
		case T_HashJoin:
			return list_make2(((Join *) plan)->joinqual, ((HashJoin *) plan)->hashclauses);
		case T_Memoize:
			return ((Memoize *) plan)->param_exprs;
		case T_WindowAgg:
			return list_make2(((WindowAgg *) plan)->startOffset, ((WindowAgg *) plan)->endOffset);
		case T_Limit:
			return list_make2(((Limit *) plan)->limitOffset, ((Limit *) plan)->limitCount);
		default:
			return NULL;
	}
}

List *
blt_plan_expressions(Plan *plan)
{
	void *particular = particular_expressions(plan);
	List *expressions =
		particular != NULL || plan->qual != NIL ? list_make2(plan->qual, particular) : NIL;
	ListCell *cell;

	foreach (cell, plan->targetlist)
		if (!IsA(lfirst_node(TargetEntry, cell)->expr, Var))
			expressions = lappend(expressions, lfirst(cell));
	return expressions;
}

Index
blt_scanned_table(const Plan *plan)
{
	return IsA(plan, SeqScan) || IsA(plan, IndexScan) || IsA(plan, IndexOnlyScan) ||
				   IsA(plan, BitmapHeapScan) || IsA(plan, ForeignScan) || IsA(plan, CustomScan)
			   ? ((const Scan *) plan)->scanrelid
			   : 0;
}

List *
blt_conditions_of_scan(const Plan *scan)
{
	if (IsA(scan, BitmapHeapScan))
		return list_concat_copy(((const BitmapHeapScan *) scan)->bitmapqualorig, scan->qual);
	return IsA(scan, CustomScan) ? ((const CustomScan *) scan)->custom_exprs : scan->qual;
}

bool
blt_join_keeps_unmatched(JoinType type, BltSide side)
{
	if (type == JOIN_LEFT || type == JOIN_ANTI)
		return side == BLT_OUTER;
	if (type == JOIN_RIGHT || blt_is_right_anti_join(type))
		return side == BLT_INNER;
	return type != JOIN_INNER && type != JOIN_SEMI && !blt_is_right_semi_join(type);
}
