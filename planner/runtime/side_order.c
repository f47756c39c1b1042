/* The rules for the changes of plan in which a join reads its sides in another order. */
#include "postgres.h"

#include "planner/runtime/side_order.h"

#include "access/xact.h"
#include "miscadmin.h"

#include "planner/failures.h"
#include "planner/plan_tree.h"
#include "planner/runtime/settings.h"

/*
 * The join's inner side would then run although its outer side has no row, so it must be harmless.
 * Under SERIALIZABLE it would also take predicate locks. And if the inner side has no row, the
 * outer side would not run, so that must have no effects either.
 */
bool
blt_may_build_first(const BltPlanJoin *how, const BltStatement *statement)
{
	Plan *hash = innerPlan(how->join);

	Assert(IsA(how->join, HashJoin));
	return blt_enable_plan_changes && !IsolationIsSerializable() && !blt_plan_may_fail(hash) &&
		   !blt_may_fail((Node *) ((Hash *) hash)->hashkeys) &&
		   !blt_has_effects_in_join(&how->join->plan, how, statement);
}

/* Would a rescan start only scans again, and hash joins that keep their tables? */
static bool
keeps_only_hash_tables(Plan *node)
{
	ListCell *cell;

	check_stack_depth();
	if (IsA(node, HashJoin))
		return keeps_only_hash_tables(outerPlan(node));
	if (!IsA(node, Append) && !IsA(node, Result) && !IsA(node, SubqueryScan))
		return blt_scanned_table(node) != 0;
	foreach (cell, blt_plan_children(node))
		if (!keeps_only_hash_tables(*(Plan **) lfirst(cell)))
			return false;
	return true;
}

/* The side then does nothing that it would not have done anyway, though it does some twice. */
bool
blt_may_restart(const BltPlanJoin *how, const BltStatement *statement)
{
	Plan *join = &how->join->plan;

	return blt_enable_plan_changes && how->reading.runs_once &&
		   blt_may_stop_after_first_row(how->join) && keeps_only_hash_tables(outerPlan(join)) &&
		   !blt_has_effects_in_join(join, how, statement);
}

/*
 * A rescanned join may keep an inner side that earlier outer rows have filtered. Below a Gather,
 * the first process would take all the outer rows, and leave the others without work.
 */
bool
blt_can_read_ahead(const BltPlanJoin *how, BltRuntimeFilter *filter)
{
	Join *join = how->join;

	*filter = (BltRuntimeFilter){.join = join, .input = &outerPlan(join)};
	return blt_enable_plan_changes && how->reading.runs_once && how->reading.is_read_to_end &&
		   !how->reading.is_below_gather && !blt_passes_parameters(join) &&
		   !blt_join_keeps_unmatched(join->jointype, BLT_INNER) &&
		   !(IsA(join, MergeJoin) && IsA(outerPlan(join), Sort));
}

/* Rows that the join might never have read must be unable to fail, or to take predicate locks. */
bool
blt_may_read_ahead(const BltPlanJoin *how, const BltStatement *statement)
{
	return !blt_has_effects_in_join(&how->join->plan, how, statement) &&
		   (blt_reads_all_outer_rows(how) ||
			(!IsolationIsSerializable() && !blt_plan_may_fail(outerPlan(how->join))));
}
