/* Finds the hash joins that would start a foreign scan too early, and asks the rules about each. */
#include "postgres.h"

#include "planner/foreign/joins.h"

#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"

#include "planner/cost.h"
#include "planner/effects.h"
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

/* The aggregate is judged without its arguments, whose subplans may have effects but not write. */
static bool
has_volatile_aggregate(Node *node, void *context)
{
	if (node == NULL)
		return false;
	if (IsA(node, Aggref) || IsA(node, WindowFunc))
	{
		Aggref *bare = makeNode(Aggref);

		bare->aggfnoid =
			IsA(node, Aggref) ? ((Aggref *) node)->aggfnoid : ((WindowFunc *) node)->winfnoid;
		if (blt_expression_has_effects((Node *) bare, NIL))
			return true;
	}
	return expression_tree_walker(node, has_volatile_aggregate, context);
}

static bool
calls_volatile_function(Plan *plan)
{
	Node *expressions = (Node *) blt_plan_expressions(plan);

	return contain_volatile_functions(expressions) || has_volatile_aggregate(expressions, NULL);
}

static bool
is_volatile(const PlannedStmt *statement)
{
	ListCell *cell;

	foreach (cell, statement->subplans)
		if (lfirst(cell) != NULL && blt_plan_contains(lfirst(cell), calls_volatile_function))
			return true;
	return blt_plan_contains(statement->planTree, calls_volatile_function);
}

/* Lists the noted scans below a node that may be rescanned, but none below a further join. */
static List *
list_rescanned(List *found, Plan *parent, BltReading reading, const BltForeignScans *scans)
{
	ListCell *cell;

	check_stack_depth();
	if (!reading.runs_once && blt_is_noted_scan(scans, parent))
		return lappend(found, parent);
	foreach (cell, blt_plan_children(parent))
	{
		Plan *child = *(Plan **) lfirst(cell);

		if (!blt_is_join(child))
			found =
				list_rescanned(found, child, blt_reading_of_child(parent, child, reading), scans);
	}
	return found;
}

/* A function may write to the table between two passes, and a new cursor would see that. */
static void
note_rescans(const PlannedStmt *plan, List *joins, BltForeignScans *scans)
{
	List *rescanned = NIL;
	bool may_write;
	ListCell *cell;

	foreach (cell, joins)
	{
		const BltPlanJoin *how = lfirst(cell);

		rescanned = list_rescanned(rescanned, &how->join->plan, how->reading, scans);
	}
	may_write = rescanned != NIL && is_volatile(plan);
	foreach (cell, rescanned)
		if (may_write)
			blt_forget_scan(scans, lfirst(cell));
		else
			blt_note_rescans(scans, lfirst(cell));
}

void
blt_build_before_foreign_scans(PlannedStmt *plan, BltPlanJoins *found, BltForeignScans *scans)
{
	BltStatement statement;
	bool has_changed = false;
	ListCell *cell;

	if (scans->notes == NULL || found->joins == NIL)
		return;
	note_rescans(plan, found->joins, scans);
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
