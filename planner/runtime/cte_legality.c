/* The rules for filtering a CTE on behalf of all of its readers. planner/README gives the reasons.
 */
#include "postgres.h"

#include "planner/runtime/cte_legality.h"

#include "planner/effects.h"
#include "planner/failures.h"
#include "planner/runtime/key_expr.h"
#include "planner/runtime/refusals.h"
#include "planner/runtime/settings.h"

/*
 * The CTE loses its rows before any join has looked for a first outer row, so a join may read on to
 * a row that it would never have met. No guard can follow the CTE's filter, which has other keys.
 * A copy of the build side must give the very keys that the join gets.
 */
bool
blt_may_filter_cte(const BltPosition *position, const BltRuntimeFilter *filter,
				   BltCteReader *reader)
{
	const CteScan *scan = castNode(CteScan, *position->placement.node);
	const BltReading *reading = &position->reading;
	List *columns = blt_key_within_node(position);
	Plan *build = *filter->input;

	if (!blt_enable_plan_changes)
		return blt_refuse_descent(&scan->scan.plan, BLT_CTE_NEEDS_PLAN_CHANGES);
	if (!IsA(filter->join, HashJoin) || filter->rows_ahead > 0 || list_length(columns) != 1 ||
		position->may_stop_at_any_row || position->placement.guards != NIL ||
		position->placement.guard_kind != BLT_NO_GUARD || !reading->is_read_to_end ||
		reading->order_matters ||
		blt_may_fail_around_cte(outerPlan(filter->join), scan->ctePlanId) ||
		!bms_is_empty(build->extParam) || !blt_plan_is_repeatable(build) ||
		blt_plan_may_fail(build) ||
		!blt_may_compute_early((Node *) filter->key.expressions, position->statement) ||
		blt_may_change_within_run((Node *) list_make2(filter->key.expressions, columns),
								  position->statement) ||
		!blt_may_copy_plan(build))
		return false;
	*reader = (BltCteReader){scan, *filter, position->placement.key};
	reader->key.expressions =
		list_make1(blt_key_of_input(linitial(columns), (int) scan->scan.scanrelid));
	return linitial(reader->key.expressions) != NULL;
}

/* If the CTE can fail, it may be read further only where its rows lie ready. */
bool
blt_first_position_in_cte(const BltCteReader *reader, BltStatement *statement,
						  BltPosition *position)
{
	List *subplans = statement->plan->subplans;
	Plan **top = (Plan **) &lfirst(list_nth_cell(subplans, reader->scan->ctePlanId - 1));
	const bool may_fail = blt_plan_may_fail(*top);

	*position = (BltPosition){.placement = {.key = reader->key, .node = top},
							  .reading = {.runs_once = true, .is_read_to_end = !may_fail},
							  .statement = statement,
							  .may_descend = true,
							  .has_constant_keys = true,
							  .is_same_in_each_process = true,
							  .may_stop_at_any_row = may_fail};
	return bms_is_empty((*top)->extParam) &&
		   !blt_plan_has_effects(*top, false, subplans, &statement->strict_params);
}
