/*
 * The rules for the joins that may build a runtime filter. planner/README says what each rule must
 * keep true, and why that is enough.
 */
#include "postgres.h"

#include "planner/runtime/join_legality.h"

#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"

#include "keys/join_key.h"
#include "planner/effects.h"
#include "planner/failures.h"
#include "planner/runtime/lookup.h"
#include "planner/runtime/refusals.h"

/*
 * A join can filter the side that it reads second, if it gives no unmatched row of that side. A
 * merge join has all of its outer keys only if it sorts them, and a nested loop has its inner keys
 * after its first pass. A loop of lookups never has them, so its filter needs a scan of its own.
 */
bool
blt_find_build_side(const BltPlanJoin *how, BltRuntimeFilter *filter, BltSide *side)
{
	Join *join = how->join;
	Plan *outer = outerPlan(join);
	Plan *inner = innerPlan(join);

	*filter = (BltRuntimeFilter){.join = join, .is_below_gather = how->reading.is_below_gather};
	*side = IsA(join, MergeJoin) ? BLT_OUTER : BLT_INNER;
	if (blt_join_keeps_unmatched(join->jointype, blt_other_side(*side)))
		return blt_refuse_join(join, BLT_KEEPS_UNMATCHED_ROWS);
	if (IsA(join, MergeJoin))
	{
		filter->input = &outerPlan(outer);
		return IsA(outer, Sort) || blt_refuse_join(join, BLT_MERGES_WITHOUT_SORT);
	}

	/* Processes share a loop's scan unless they may be started anew, with their shared memory. */
	filter->has_own_input = blt_passes_parameters(join);
	filter->is_shared = filter->is_below_gather && how->reading.runs_once;
	if (filter->has_own_input)
		return blt_lookup_scan(join) != NULL || blt_refuse_join(join, BLT_LOOP_IS_NO_LOOKUP);
	filter->input = IsA(inner, Hash) || IsA(inner, Material) ? &outerPlan(inner) : &innerPlan(join);
	filter->is_shared = IsA(inner, Hash) && inner->parallel_aware;
	filter->is_kept = filter->input == &innerPlan(join);
	return true;
}

/*
 * A merge join on one rising key stops at the first inner row that is past all of its outer keys. A
 * placement can tell that row and stop there too. It cannot mark and restore a position, though.
 * This gives the filter the order, unless it is that of integers.
 */
static bool
stops_only_past_keys(const Join *join, BltRuntimeFilter *filter)
{
	const MergeJoin *merge = (const MergeJoin *) join;
	const OpExpr *clause =
		list_length(merge->mergeclauses) == 1 ? linitial(merge->mergeclauses) : NULL;
	Oid left;
	Oid right;

	if (clause == NULL || join->joinqual != NIL || !blt_merges_in_rising_order(merge) ||
		merge->mergeNullsFirst[0] || !(merge->skip_mark_restore || IsA(innerPlan(join), Material)))
		return false;
	if (blt_compares_integers(clause->opfuncid) &&
		blt_is_ordered_as_integer(exprType(linitial(clause->args)), merge->mergeFamilies[0]))
		return true;
	op_input_types(clause->opno, &left, &right);
	if (left != right || blt_comparison_may_fail(clause))
		return false;
	filter->less_than =
		get_opfamily_member(merge->mergeFamilies[0], left, left, BTLessStrategyNumber);
	filter->order_collation = merge->mergeCollations[0];
	return OidIsValid(filter->less_than);
}

/* Nothing may stand between a hash join and its Hash, so the first position is below that. */
static bool
step_below_hash(BltPosition *position, const BltPlanJoin *how)
{
	*position = *blt_step_to(position, &outerPlan(innerPlan(how->join)));

	/* A smaller table may have fewer batches, and give a row's matches in another order. */
	return !how->reading.order_matters && !how->reading.first_row_matters &&
		   !(position->reading.order_matters && blt_may_fail((Node *) how->join->joinqual));
}

bool
blt_first_position(const BltPlanJoin *how, BltRuntimeFilter *filter, BltSide build_side,
				   BltStatement *statement, BltPosition *position)
{
	Join *join = how->join;
	Plan *build = *filter->input;
	Plan *top = &join->plan;
	const bool is_repeatable = blt_plan_is_repeatable(build);

	/* A hash join computes only its keys for an unmatched row. The others may run anything. */
	if (IsA(join, HashJoin) ? blt_expression_has_effects((Node *) ((HashJoin *) join)->hashclauses,
														 statement->plan->subplans)
							: blt_has_effects_in_join(top, how, statement))
		return blt_refuse_join(join, BLT_JOIN_HAS_EFFECTS);

	/* A loop with nothing to keep its inner rows must find the same ones in each pass. */
	if (filter->is_kept && !is_repeatable)
		return blt_refuse_join(join, BLT_KEYS_MAY_CHANGE);

	/* A loop's own scan leaves out conditions, so EXPLAIN might count rows that a policy hides. */
	if (blt_lookup_scan(join) != NULL && statement->has_security)
		return blt_refuse_join(join, BLT_SCAN_MAY_LEAK);

	*position = *blt_step_to(
		&(BltPosition){.placement.node = &top, .reading = how->reading, .statement = statement},
		build_side == BLT_INNER ? &outerPlan(join) : &innerPlan(join));
	position->may_descend = !IsA(join, HashJoin) ||
							!blt_has_effects_in_join(outerPlan(join), how, statement) ||
							blt_refuse_descent(NULL, BLT_SIDE_HAS_EFFECTS);
	position->placement.awaits_full_run |= blt_may_delay_foreign_scan(how, statement);
	position->has_constant_keys =
		how->reading.runs_once || (is_repeatable && bms_is_empty(build->extParam));
	position->is_same_in_each_process = is_repeatable || filter->is_shared;
	if (IsA(join, MergeJoin) && stops_only_past_keys(join, filter))
	{
		position->placement.ends_past_keys = true;
		position->reading.is_read_to_end = how->reading.is_read_to_end;

		/* It reads ahead to learn that an outer row has no more partners. */
		blt_allow_for_reading_ahead(position, &how->reading, top);
	}
	else
		position->may_stop_at_any_row = IsA(join, MergeJoin);
	if (filter->rows_ahead > 0)
		return !IsA(join, HashJoin) || step_below_hash(position, how);
	position->is_late =
		IsA(join, NestLoop) || (blt_may_stop_after_first_row(join) && !filter->is_shared);

	/*
	 * Which side it starts with depends on whether it had an outer row before, so it must have one.
	 */
	if (!how->reading.runs_once && blt_depends_on_last_scan(top))
		blt_await_join(position, join);
	return true;
}

/*
 * A Hash computes its keys once, as the builder does. Any other key is computed again by the join,
 * and a stable one may then have another value. Rows are read ahead only in a run for all rows.
 */
bool
blt_may_build_key(const BltRuntimeFilter *filter, const BltEquality *equality, BltSide build_side,
				  BltStatement *statement)
{
	Node *key = (Node *) equality->keys[build_side];

	return (filter->rows_ahead > 0
				? !blt_may_change_within_run(key, statement)
				: IsA(filter->join, HashJoin) || !contain_mutable_functions(key)) ||
		   blt_refuse_join(filter->join, BLT_KEYS_MAY_CHANGE);
}

void
blt_add_key_column(BltPosition *position, const BltEquality *equality, BltSide side)
{
	position->has_constant_keys &=
		position->reading.runs_once ||
		!contain_mutable_functions((Node *) equality->keys[blt_other_side(side)]);
	blt_append_key_column(&position->placement.key, equality, side);
	position->may_descend &= blt_may_hash_early(equality, side, position->statement);
}
