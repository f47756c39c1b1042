/*
 * A condition that is tested a page at a time goes ahead of the scan's others, and meets rows that
 * they would have removed, or that the scan's reader would never have asked for. So it must be
 * unable to fail, and nothing else in the scan may have effects.
 */
#include "postgres.h"

#include "planner/runtime/page_tests.h"

#include "access/transam.h"
#include "catalog/pg_proc.h"
#include "miscadmin.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "parser/parsetree.h"
#include "utils/lsyscache.h"

#include "executor/condition_filter.h"
#include "executor/scan_node.h"
#include "planner/cost.h"
#include "planner/effects.h"
#include "planner/failures.h"
#include "planner/plan_tree.h"
#include "planner/runtime/nodes.h"
#include "planner/runtime/settings.h"
#include "planner/runtime/statement.h"
#include "planner/scan_path.h"

typedef struct Walk
{
	PlannedStmt *plan;
	List *initplans;
	bool may_replace;
	BltStatement statement; /* filled in when it is first needed */
} Walk;

static bool
operator_may_fail(const BltSimpleCondition *simple)
{
	Expr *column = (Expr *) simple->column;
	const OpExpr comparison = {.opno = simple->operator_id,
							   .inputcollid = simple->collation,
							   .args = simple->is_commuted ? list_make2(simple->other, column)
														   : list_make2(column, simple->other)};

	return blt_comparison_may_fail(&comparison);
}

/* An extension's operator may be dear, or expect to be told of the expression that calls it. */
static BltPageTest
page_test_of(Expr *condition, bool has_guard, BltStatement *statement)
{
	BltSimpleCondition simple;

	if (!blt_match_simple_condition(condition, &simple))
		return BLT_TEST_EACH_ROW;
	if (simple.null_test != NULL)
		return BLT_TEST_PAGES;
	if (simple.operator_id >= FirstGenbkiObjectId || operator_may_fail(&simple) ||
		(IsA(simple.other, Var) ? ((Var *) simple.other)->varattno <= 0
								: contain_var_clause((Node *) simple.other)) ||
		contain_subplans((Node *) simple.other) ||
		(statement->has_security && contain_leaked_vars((Node *) condition)))
		return BLT_TEST_EACH_ROW;

	if (blt_may_change_within_run((Node *) condition, statement))
		return BLT_TEST_EACH_ROW;

	/* A row with a toasted value passes all of the page's later tests, but a guard must see it. */
	if (has_guard && (get_typlen(simple.column->vartype) < 0 ||
					  (IsA(simple.other, Var) && get_typlen(((Var *) simple.other)->vartype) < 0)))
		return BLT_TEST_EACH_ROW;
	return blt_may_fail((Node *) simple.other) ? BLT_TEST_PAGES_ONCE_REACHED : BLT_TEST_PAGES;
}

static bool
holds_guard(const CustomScan *scan)
{
	BltPlacement placement;
	ListCell *cell;

	for_each_from(cell, scan->custom_private, 1)
	{
		blt_unpack(lfirst(cell), &placement);
		if (placement.guard_kind != BLT_NO_GUARD)
			return true;
	}
	return false;
}

/*
 * The conditions of row security come first in the list, but nothing says where they end. So under
 * it, no condition goes ahead of one that stays behind.
 */
static List *
choose_tests(List *conditions, bool has_guard, BltStatement *statement)
{
	List *tests = NIL;
	bool has_page_test = false;
	ListCell *cell;

	foreach (cell, conditions)
	{
		const BltPageTest test =
			statement->has_security && list_member_int(tests, BLT_TEST_EACH_ROW)
				? BLT_TEST_EACH_ROW
				: page_test_of(lfirst(cell), has_guard, statement);

		has_page_test |= test != BLT_TEST_EACH_ROW;
		tests = lappend_int(tests, (int) test);
	}
	return has_page_test ? tests : NIL;
}

/*
 * The scan node tests the bitmap's conditions again. It keeps their values, but a stable operator
 * might give a cursor another answer by then.
 */
bool
blt_may_replace_bitmap_scan(const BitmapHeapScan *scan, BltStatement *statement)
{
	BltSimpleCondition simple;
	ListCell *cell;

	foreach (cell, scan->bitmapqualorig)
		if (!blt_match_simple_condition(lfirst(cell), &simple) ||
			page_test_of(lfirst(cell), false, statement) == BLT_TEST_EACH_ROW ||
			(simple.null_test == NULL && op_volatile(simple.operator_id) != PROVOLATILE_IMMUTABLE))
			return false;
	return blt_enable_plan_changes;
}

/* A Bitmap Heap Scan gains nothing unless it has a simple condition besides those of its bitmap. */
static bool
gains_from_tests(const BitmapHeapScan *scan, List *tests, BltStatement *statement)
{
	ListCell *cell;

	for_each_from(cell, tests, list_length(scan->bitmapqualorig)) if (
		lfirst_int(cell) != BLT_TEST_EACH_ROW) return blt_may_replace_bitmap_scan(scan, statement);
	return false;
}

static void
visit_scan(Plan **place, Walk *walk)
{
	Plan *scan = *place;
	const bool is_plain = !IsA(scan, CustomScan);
	List *conditions = blt_conditions_of_scan(scan);
	List *tests;

	if (conditions == NIL ||
		(is_plain && !(blt_force_runtime_filters || blt_is_worth_page_tests(scan))))
		return;
	if (walk->statement.plan == NULL)
		walk->statement = blt_describe_statement(walk->plan, walk->initplans);
	tests =
		choose_tests(conditions, !is_plain && holds_guard((CustomScan *) scan), &walk->statement);
	if (tests == NIL ||
		(IsA(scan, BitmapHeapScan) &&
		 !gains_from_tests((BitmapHeapScan *) scan, tests, &walk->statement)) ||
		blt_plan_has_effects(scan, false, walk->plan->subplans, &walk->statement.strict_params) ||
		!blt_is_heap(rt_fetch(((Scan *) scan)->scanrelid, walk->plan->rtable)->relid))
		return;
	blt_set_page_tests(blt_replace_scan(place, &blt_batch_scan_methods), tests);
}

/* A join below another is in the list of joins too, and is visited from there. */
static void
visit(Plan **place, Walk *walk)
{
	ListCell *cell;

	check_stack_depth();
	if (IsA(*place, SeqScan) || IsA(*place, BitmapHeapScan) ? walk->may_replace
															: blt_is_filtered_scan(*place))
		visit_scan(place, walk);
	else if (!blt_is_join(*place) && !IsA(*place, ForeignScan))
		foreach (cell, blt_plan_children(*place))
			visit(lfirst(cell), walk);
}

void
blt_add_page_tests(PlannedStmt *plan, const BltPlanJoins *found, bool may_replace)
{
	Walk walk = {plan, found->initplans, may_replace};
	ListCell *cell;

	foreach (cell, found->joins)
	{
		visit(&outerPlan(((BltPlanJoin *) lfirst(cell))->join), &walk);
		visit(&innerPlan(((BltPlanJoin *) lfirst(cell))->join), &walk);
	}
	foreach (cell, plan->subplans)
		if (lfirst(cell) != NULL)
			visit((Plan **) &lfirst(cell), &walk);
}
