/* Finds the hash joins that would start a foreign scan too early, and asks the rules about each. */
#include "postgres.h"

#include "planner/foreign/joins.h"

#include "miscadmin.h"

#include "planner/cost.h"
#include "planner/plan_tree.h"
#include "planner/runtime/side_order.h"
#include "planner/runtime/settings.h"

static bool
has_noted_scan(Plan *plan, const BltForeignScans *scans)
{
	ListCell *cell;

	check_stack_depth();
	foreach (cell, blt_plan_children(plan))
		if (has_noted_scan(*(Plan **) lfirst(cell), scans))
			return true;
	return blt_is_noted_scan(scans, plan);
}

static bool
is_join(Plan *plan)
{
	return blt_is_join(plan);
}

/*
 * A join that may stop early sends nothing. To start again is nearly as good as to build first,
 * unless a join below would search the unfiltered rows for a first match.
 */
static bool
may_pay(const BltPlanJoin *how, const BltStatement *statement)
{
	return how->reading.is_read_to_end &&
		   blt_building_first_may_pay(how->join,
									  blt_may_restart(how, statement) &&
										  !blt_plan_contains(outerPlan(how->join), is_join));
}

void
blt_build_before_foreign_scans(PlannedStmt *plan, BltPlanJoins *found, const BltForeignScans *scans)
{
	BltStatement statement;
	bool has_changed = false;
	ListCell *cell;

	if (scans->notes == NULL || found->joins == NIL)
		return;
	statement = blt_describe_statement(plan, found->initplans);
	foreach (cell, found->joins)
	{
		const BltPlanJoin *how = lfirst(cell);

		if (blt_may_stop_after_first_row(how->join) &&
			has_noted_scan(outerPlan(how->join), scans) &&
			(blt_force_runtime_filters || may_pay(how, &statement)) &&
			blt_may_build_first(how, &statement))
		{
			blt_build_first(&statement, how->join);
			has_changed = true;
		}
	}
	if (has_changed)
		*found = blt_find_joins(plan);
}
