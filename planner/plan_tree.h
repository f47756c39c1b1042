/* What the nodes of a finished plan are made of, and how its joins behave. */
#ifndef BLT_PLAN_TREE_H
#define BLT_PLAN_TREE_H

#include "compat/planner.h"

/* Returns where the node keeps each child, as a list of "Plan **". Subplans are not children. */
extern List *blt_plan_children(Plan *plan);

/* Is the test true of this node, or of any below it? */
extern bool blt_plan_contains(Plan *plan, bool (*test)(Plan *node));

/*
 * Returns every expression that the node itself evaluates, less the outputs that are plain columns.
 */
extern List *blt_plan_expressions(Plan *plan);

/* Returns the range table index of the table whose columns the node's target list names, or 0. */
extern Index blt_scanned_table(const Plan *plan);

/* Returns all that a row of a Seq Scan, a Bitmap Heap Scan or a scan node of ours must meet. */
extern List *blt_conditions_of_scan(const Plan *scan);

static inline bool
blt_is_join(const Plan *plan)
{
	return IsA(plan, HashJoin) || IsA(plan, MergeJoin) || IsA(plan, NestLoop);
}

typedef enum BltSide
{
	BLT_OUTER,
	BLT_INNER
} BltSide;

static inline BltSide
blt_other_side(BltSide side)
{
	return side == BLT_OUTER ? BLT_INNER : BLT_OUTER;
}

/* Does a join give the rows of that side that have no match? One of an unknown type is taken to. */
extern bool blt_join_keeps_unmatched(JoinType type, BltSide side);

static inline bool
blt_passes_parameters(const Join *join)
{
	return IsA(join, NestLoop) && ((const NestLoop *) join)->nestParams != NIL;
}

/* Does the join go on to the next outer row as soon as it has found one match? */
static inline bool
blt_stops_at_first_match(const Join *join)
{
	return join->inner_unique || join->jointype == JOIN_SEMI || join->jointype == JOIN_ANTI;
}

/* Does the join test its conditions on the rows of this side only until one of them has matched? */
static inline bool
blt_tests_only_until_match(const Join *join, BltSide side)
{
	return join->joinqual != NIL && (side == BLT_INNER ? blt_stops_at_first_match(join)
													   : blt_is_right_semi_join(join->jointype));
}

/*
 * Is it a hash join that may read one outer row before it builds its table, and no more if that is
 * empty? The test is that of ExecHashJoinImpl.
 */
static inline bool
blt_may_stop_after_first_row(const Join *join)
{
	return IsA(join, HashJoin) && !blt_join_keeps_unmatched(join->jointype, BLT_OUTER) &&
		   !blt_join_keeps_unmatched(join->jointype, BLT_INNER) &&
		   outerPlan(join)->startup_cost < innerPlan(join)->total_cost;
}

/*
 * Such a join reads that row first only if its last scan had no outer row. If its inner rows can
 * change, which of its sides it starts therefore depends on the scans before.
 */
static inline bool
blt_depends_on_last_scan(const Plan *plan)
{
	return IsA(plan, HashJoin) && blt_may_stop_after_first_row((const Join *) plan) &&
		   !bms_is_empty(innerPlan(plan)->extParam);
}

#endif
