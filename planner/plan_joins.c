/* Walks a statement's plan and subplans, noting what the nodes above each join do with it. */
#include "postgres.h"

#include "planner/plan_joins.h"

#include "miscadmin.h"

#include "planner/plan_tree.h"

typedef struct Walk
{
	List *subplans;
	Bitmapset *walked; /* of the subplans */
	BltPlanJoins found;
} Walk;

static void walk_plan(Plan *plan, BltPlanJoin how, Walk *walk);

static void
walk_subplan(int id, bool runs_once, Walk *walk)
{
	if (bms_is_member(id, walk->walked))
		return;
	walk->walked = bms_add_member(walk->walked, id);
	walk_plan(list_nth(walk->subplans, id - 1), (BltPlanJoin){.runs_once = runs_once}, walk);
}

static BltPlanJoin
how_child_runs(const Plan *plan, const Plan *child, BltPlanJoin how)
{
	switch (nodeTag(plan))
	{
		case T_NestLoop:
			if (child == outerPlan(plan))
				break;
			how.runs_once &= IsA(child, Material) && ((const NestLoop *) plan)->nestParams == NIL;
			how.is_read_to_end = false;
			break;
		case T_RecursiveUnion:
		case T_CustomScan:
		case T_ForeignScan:
			how.runs_once = false;
			how.is_read_to_end = false;
			break;
		case T_Limit:
		case T_MergeJoin:
			how.is_read_to_end = false;
			break;
		case T_Sort:
		case T_Hash:
			how.is_read_to_end = true;
			break;
		case T_Agg:
			how.is_read_to_end |= ((const Agg *) plan)->aggstrategy == AGG_PLAIN ||
								  ((const Agg *) plan)->aggstrategy == AGG_HASHED;
			break;
		case T_Gather:
		case T_GatherMerge:
			how.is_below_gather = true;
			break;
		default:
			break;
	}
	return how;
}

static void
walk_plan(Plan *plan, BltPlanJoin how, Walk *walk)
{
	ListCell *cell;

	check_stack_depth();
	if (plan == NULL)
		return;
	walk->found.last_plan_node_id = Max(walk->found.last_plan_node_id, plan->plan_node_id);
	foreach (cell, plan->initPlan)
	{
		walk_subplan(lfirst_node(SubPlan, cell)->plan_id, how.runs_once, walk);
		walk->found.initplans = lappend(walk->found.initplans, lfirst(cell));
	}
	if (IsA(plan, HashJoin) || IsA(plan, MergeJoin) || IsA(plan, NestLoop))
	{
		BltPlanJoin *join = palloc(sizeof(BltPlanJoin));

		*join = how;
		join->join = (Join *) plan;
		walk->found.joins = lappend(walk->found.joins, join);
	}
	foreach (cell, blt_plan_children(plan))
	{
		Plan *child = *(Plan **) lfirst(cell);
		const int joins_before = list_length(walk->found.joins);

		walk_plan(child, how_child_runs(plan, child, how), walk);

		/* A foreign join's child is only for EvalPlanQual, and a wrapper may rely on its shape. */
		if (IsA(plan, ForeignScan))
			walk->found.joins = list_truncate(walk->found.joins, joins_before);
	}
}

BltPlanJoins
blt_find_joins(PlannedStmt *statement, bool is_read_to_end)
{
	Walk walk = {.subplans = statement->subplans};

	walk_plan(statement->planTree,
			  (BltPlanJoin){.runs_once = true, .is_read_to_end = is_read_to_end}, &walk);
	for (int id = list_length(statement->subplans); id > 0; id--)
		walk_subplan(id, false, &walk);
	return walk.found;
}
