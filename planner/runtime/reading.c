/* Walks a statement's plan and subplans, noting what each node does with the nodes below it. */
#include "postgres.h"

#include "planner/runtime/reading.h"

#include "miscadmin.h"

#include "planner/failures.h"
#include "planner/plan_tree.h"

typedef struct Walk
{
	List *subplans;
	Bitmapset *walked; /* of the subplans */
	BltPlanJoins found;
} Walk;

static BltReading
read_whole(BltReading reading)
{
	reading.is_read_to_end = true;
	reading.order_matters |= reading.first_row_matters;
	reading.stopping_joins = NIL;
	reading.needs_full_run = false;
	return reading;
}

static BltReading
reading_of_side(const Join *join, const Plan *child, BltReading reading)
{
	const bool is_outer = child == outerPlan(join);

	reading.order_matters |= blt_tests_only_until_match(join, is_outer ? BLT_OUTER : BLT_INNER);

	if (IsA(join, MergeJoin))
		reading.is_read_to_end &= is_outer && blt_join_keeps_unmatched(join->jointype, BLT_OUTER);
	else if (is_outer && blt_may_stop_after_first_row(join))
		reading.stopping_joins = lappend(list_copy(reading.stopping_joins), (void *) join);
	else if (!is_outer && IsA(join, NestLoop))
	{
		reading.runs_once &= IsA(child, Material) && !blt_passes_parameters(join);
		reading.is_read_to_end &= !blt_stops_at_first_match(join);
	}
	return reading;
}

bool
blt_reads_all_outer_rows(const BltPlanJoin *how)
{
	const Join *join = how->join;

	return how->reading.is_read_to_end && how->reading.stopping_joins == NIL &&
		   (IsA(join, NestLoop) || blt_join_keeps_unmatched(join->jointype, BLT_OUTER));
}

static BltReading
reading_within(Plan *node, BltReading reading)
{
	if ((!reading.is_read_to_end || reading.stopping_joins != NIL) && !reading.order_matters &&
		(blt_is_join(node) || node->qual != NIL ||
		 blt_may_fail((Node *) blt_plan_expressions(node))))
	{
		reading.order_matters = !reading.is_read_to_end;
		reading.first_row_matters = true;
	}
	return reading;
}

bool
blt_order_matters_within(Plan *node, const BltReading *reading)
{
	const BltReading within = reading_within(node, *reading);

	return within.order_matters || within.first_row_matters;
}

BltReading
blt_reading_of_child(Plan *parent, const Plan *child, BltReading reading)
{
	reading = reading_within(parent, reading);
	switch (nodeTag(parent))
	{
		case T_HashJoin:
		case T_MergeJoin:
		case T_NestLoop:
			return reading_of_side((const Join *) parent, child, reading);
		case T_Hash:
		case T_ModifyTable:
		case T_Sort:
			return read_whole(reading);
		case T_Agg:
			reading.order_matters = reading.first_row_matters = false;
			return ((const Agg *) parent)->aggstrategy == AGG_SORTED ? reading
																	 : read_whole(reading);
		case T_Gather:
		case T_GatherMerge:
			/* A worker cannot see whether a join above has found inner rows. */
			reading.is_read_to_end &= reading.stopping_joins == NIL;
			reading.order_matters |= reading.first_row_matters;
			reading.is_below_gather = true;
			return reading;
		case T_WindowAgg:
			reading.is_read_to_end &= !blt_window_may_stop((const WindowAgg *) parent);
			return reading;
		case T_Limit:
		case T_SetOp:
			reading.is_read_to_end = false;
			return reading;
		case T_Append:
		case T_Group:
		case T_IncrementalSort:
		case T_LockRows:
		case T_Material:
		case T_MergeAppend:
		case T_ProjectSet:
		case T_Result:
		case T_SubqueryScan:
		case T_Unique:
			return reading;
		default:
			reading.runs_once = reading.is_read_to_end = false;
			return reading;
	}
}

static void walk_plan(Plan *plan, BltReading reading, Walk *walk);

/* Whoever reads a subplan or a CTE may stop at any row. */
static void
walk_subplan(int id, bool runs_once, Walk *walk)
{
	if (bms_is_member(id, walk->walked))
		return;
	walk->walked = bms_add_member(walk->walked, id);
	walk_plan(list_nth(walk->subplans, id - 1), (BltReading){.runs_once = runs_once}, walk);
}

static void
walk_plan(Plan *plan, BltReading reading, Walk *walk)
{
	ListCell *cell;

	check_stack_depth();
	if (plan == NULL)
		return;
	walk->found.last_plan_node_id = Max(walk->found.last_plan_node_id, plan->plan_node_id);
	foreach (cell, plan->initPlan)
	{
		walk_subplan(lfirst_node(SubPlan, cell)->plan_id, reading.runs_once, walk);
		walk->found.initplans = lappend(walk->found.initplans, lfirst(cell));
	}
	if (IsA(plan, CteScan))
		walk->found.cte_scans = lappend(walk->found.cte_scans, plan);
	if (blt_is_join(plan))
	{
		BltPlanJoin *join = palloc(sizeof(BltPlanJoin));

		*join = (BltPlanJoin){(Join *) plan, reading};
		walk->found.joins = lappend(walk->found.joins, join);
	}
	foreach (cell, blt_plan_children(plan))
	{
		Plan *child = *(Plan **) lfirst(cell);
		const int joins_before = list_length(walk->found.joins);

		walk_plan(child, blt_reading_of_child(plan, child, reading), walk);

		/* A foreign join's child is only for EvalPlanQual, and a wrapper may rely on its shape. */
		if (IsA(plan, ForeignScan))
			walk->found.joins = list_truncate(walk->found.joins, joins_before);
	}
}

BltPlanJoins
blt_find_joins(PlannedStmt *statement)
{
	Walk walk = {.subplans = statement->subplans};

	walk_plan(statement->planTree,
			  (BltReading){.runs_once = true, .is_read_to_end = true, .needs_full_run = true},
			  &walk);
	for (int id = list_length(statement->subplans); id > 0; id--)
		walk_subplan(id, false, &walk);
	return walk.found;
}
