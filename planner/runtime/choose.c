/*
 * Gives each join the filters that legality.c allows and cost.c finds worthwhile, and places each
 * as near to the scans as it can go. No rule of either kind belongs here.
 */
#include "postgres.h"

#include "planner/runtime/choose.h"

#include "access/table.h"
#include "miscadmin.h"
#include "parser/parsetree.h"

#include "executor/runtime/placement_state.h"
#include "executor/scan_node.h"
#include "planner/cost.h"
#include "planner/failures.h"
#include "planner/runtime/cte_legality.h"
#include "planner/runtime/hash_path.h"
#include "planner/runtime/join_legality.h"
#include "planner/runtime/lookup.h"
#include "planner/runtime/page_tests.h"
#include "planner/runtime/partitions.h"
#include "planner/runtime/refusals.h"
#include "planner/runtime/settings.h"
#include "planner/runtime/side_order.h"
#include "planner/scan_path.h"

/* One join or CTE, while its filters are being chosen. */
typedef struct Choice
{
	/* These are the same for the whole statement. */
	PlannedStmt *plan;
	const BltPlanJoins *found;
	BltStatement *statement;
	BltPartitionParents *parents;
	BltTables *tables;
	BltForeignScans *foreign_scans;
	List **cte_readers; /* that have been found so far; NULL within a CTE's own filter */

	BltRuntimeFilter filter; /* what all of its filters have in common */
	BltSide build_side;
	BltPosition first;
} Choice;

/*
 * A batch scan tests its conditions in order until a row has reached the probes, and then thins its
 * pages out first. A filter that removes that row leaves the next one to meet those conditions.
 */
static bool
unbatched_conditions_may_fail(const CustomScan *scan)
{
	ListCell *condition;
	ListCell *probe;

	forboth (condition, scan->custom_exprs, probe, blt_probes_of_scan(scan))
		if (lfirst(probe) == NIL && blt_may_fail(lfirst(condition)))
			return true;
	return false;
}

/* Could a scan node take the place of this one, or is it one already? */
static bool
may_hold_placement(const Plan *node, BltGuardKind guard_kind, BltStatement *statement)
{
	/* A page that a probe from SQL has thinned out has rows that later filters never see. */
	if (IsA(node, CustomScan) && ((const CustomScan *) node)->methods == &blt_batch_scan_methods)
		return guard_kind == BLT_NO_GUARD &&
			   !unbatched_conditions_may_fail((const CustomScan *) node);
	return guard_kind != BLT_GUARDS_SORTED_GROUPS &&
		   (IsA(node, SeqScan) || blt_is_filtered_scan(node) ||
			(IsA(node, BitmapHeapScan) &&
			 (blt_force_runtime_filters || blt_is_worth_page_tests(node)) &&
			 blt_may_replace_bitmap_scan((const BitmapHeapScan *) node, statement)));
}

/*
 * If the position's node scans a table, the placement may test its pages, use an index, and skip a
 * partition.
 */
static void
adapt_to_table(BltPlacement *placement, const BltPosition *position, bool saves_work,
			   const Choice *choice)
{
	Plan *node = *placement->node;
	const Index table = blt_scanned_table(node);
	BltKey key = placement->key;
	const RangeTblEntry *entry;
	BltPlacement in_pages;
	Relation relation;
	ListCell *cell;

	if (table == 0 || (key.expressions = blt_key_within_node(position)) == NIL)
		return;
	if (placement->guard_kind != BLT_GUARDS_SORTED_GROUPS)
		placement->partitions = blt_partitions_by_key(choice->parents, (Scan *) node, &key);
	entry = rt_fetch(table, position->statement->plan->rtable);
	blt_find_index_order(choice->tables, entry, &key, placement);
	if (placement->ends_past_keys ||
		!may_hold_placement(node, placement->guard_kind, position->statement))
		return;
	foreach (cell, key.expressions)
		if (!IsA(lfirst(cell), Var) || ((Var *) lfirst(cell))->varattno <= 0)
			return;

	in_pages = *placement;
	in_pages.key = key;
	in_pages.tests_pages = true;
	in_pages.displaces_lookups = blt_counts_on_filter(node);
	in_pages.is_read_to_end = position->reading.is_read_to_end || in_pages.displaces_lookups;
	blt_find_index(choice->tables, entry, &in_pages);
	relation = table_open(entry->relid, NoLock);
	if (blt_is_heap(entry->relid) && blt_cost_page_test(&in_pages, relation, saves_work))
		*placement = in_pages;
	table_close(relation, NoLock);
}

/* A nested loop has started its outer side before its filter is ready, so it sends none. */
static List *
place_in_foreign_scan(const BltPosition *position, const Choice *choice)
{
	BltPlacement *placement = palloc(sizeof(BltPlacement));

	if (IsA(choice->filter.join, NestLoop) || !blt_may_send(position, placement))
		return NIL;
	placement->partitions =
		blt_partitions_by_key(choice->parents, (Scan *) *placement->node, &placement->key);
	blt_find_sending(choice->foreign_scans, placement);
	blt_cost_sending(placement, blt_force_runtime_filters);
	return OidIsValid(placement->sending.type) || placement->partitions != NIL
			   ? list_make1(placement)
			   : NIL;
}

/* Must the filter be placed at this position, for the sake of placements that depend on it? */
static bool
needs_guard(const BltPlacement *placement, List *below, List *placed)
{
	if (placement->guard_kind == BLT_GUARDS_JOIN)
		return placed != NIL &&
			   list_member_int(((BltPlacement *) llast(placed))->guards, placement->guard_id);

	/* The guard of some groups may have moved down. */
	return placement->guard_kind != BLT_NO_GUARD &&
		   (below == NIL ||
			((BltPosition *) linitial(below))->placement.guard_id != placement->guard_id);
}

static void
note_cte_reader(const BltPosition *position, const Choice *choice)
{
	BltCteReader *reader = palloc(sizeof(BltCteReader));

	if (blt_may_filter_cte(position, &choice->filter, reader))
		*choice->cte_readers = lappend(*choice->cte_readers, reader);
}

/*
 * Places the filter below the position, or else at it. Returns whether all of the position's rows
 * are then tested. "saves_work" says that a node between here and the join does much for each row.
 */
static bool
place(const BltPosition *position, bool saves_work, const Choice *choice, List **placed)
{
	const Plan *node = *position->placement.node;
	List *below = blt_positions_below(position);
	const bool is_guard = needs_guard(&position->placement, below, *placed);
	int covering = 0;
	BltPlacement *placement;
	ListCell *cell;

	check_stack_depth();
	if (is_guard && !blt_may_place(position))
		return blt_refuse_position(choice->filter.join, node, BLT_JOIN_STOPS_EARLY);
	if (IsA(node, CteScan) && choice->cte_readers != NULL)
		note_cte_reader(position, choice);
	if (blt_is_noted_scan(choice->foreign_scans, node))
		*placed = list_concat(*placed, place_in_foreign_scan(position, choice));
	if (IsA(node, ForeignScan))
		blt_refuse_descent(node, blt_is_noted_scan(choice->foreign_scans, node)
									 ? BLT_FILTER_CANNOT_BE_SENT
									 : BLT_SERVER_TAKES_NO_FILTER);
	foreach (cell, below)
	{
		const BltPosition *child = lfirst(cell);

		if (blt_force_runtime_filters || !(child->is_late && child->is_needed_early))
			covering +=
				place(child, saves_work || blt_does_much_for_each_row(node), choice, placed) &&
				child->covers_parent;
		else
			blt_refuse_descent(node, BLT_FILTER_COMES_LATE);
	}
	if (!is_guard && covering > 0 &&
		(covering == list_length(below) || !(IsA(node, Append) || IsA(node, MergeAppend))))
		return true;
	if (!blt_may_place(position))
		return blt_refuse_position(choice->filter.join, node, BLT_JOIN_STOPS_EARLY);

	placement = palloc(sizeof(BltPlacement));
	*placement = position->placement;
	placement->is_below_gather = position->reading.is_below_gather;
	adapt_to_table(placement, position, saves_work, choice);
	if (!placement->tests_pages && !blt_cost_row_test(placement, saves_work) && !is_guard &&
		!blt_force_runtime_filters)
		return blt_refuse_position(choice->filter.join, node, BLT_TEST_IS_DEAR);
	if (blt_force_runtime_filters)
		placement->least_share = 0;
	*placed = lappend(*placed, placement);
	return true;
}

/*
 * Makes the filter whose key has a column for each of these equalities. It may have no placement.
 */
static BltRuntimeFilter *
make_filter(List *equalities, const Choice *choice)
{
	BltRuntimeFilter *filter = palloc(sizeof(BltRuntimeFilter));
	BltPosition position = choice->first;
	Choice own = *choice;

	ListCell *cell;

	*filter = choice->filter;
	foreach (cell, equalities)
	{
		blt_append_key_column(&filter->key, lfirst(cell), choice->build_side);
		blt_add_key_column(&position, lfirst(cell), blt_other_side(choice->build_side));
	}
	own.filter = *filter;
	place(&position, blt_join_does_much_for_each_row(filter), &own, &filter->placements);
	return filter;
}

/* Does a placement of one column remove no row that those of the whole key leave to it? */
static bool
is_redundant(const BltPlacement *column, List *whole_placements)
{
	ListCell *cell;

	foreach (cell, column->partitions == NIL && !column->is_sent ? whole_placements : NIL)
	{
		const BltPlacement *whole = lfirst(cell);

		if (whole->node == column->node && (whole->tests_pages || !column->tests_pages) &&
			(!OidIsValid(column->index) || column->index == whole->index))
			return true;
	}
	return false;
}

/* Drops the redundant placements, but no guard unless it drops them all. */
static List *
drop_redundant(List *placements, List *whole_placements)
{
	bool has_use = false;
	ListCell *cell;

	foreach (cell, placements)
	{
		if (!is_redundant(lfirst(cell), whole_placements))
			has_use = true;
		else if (((BltPlacement *) lfirst(cell))->guard_kind == BLT_NO_GUARD)
			placements = foreach_delete_current(placements, cell);
	}
	return has_use ? placements : NIL;
}

/* The columns of a key may come from several tables, each of which can be filtered by its own. */
static List *
make_filters(List *equalities, const Choice *choice)
{
	BltRuntimeFilter *whole;
	List *filters;
	ListCell *cell;

	foreach (cell, equalities)
		if (!blt_may_build_key(&choice->filter, lfirst(cell), choice->build_side,
							   choice->statement))
			equalities = foreach_delete_current(equalities, cell);
	if (equalities == NIL)
		return NIL;
	whole = make_filter(equalities, choice);
	filters = whole->placements != NIL ? list_make1(whole) : NIL;
	if (list_length(equalities) == 1 || blt_lookup_scan(whole->join) != NULL)
		return filters;
	foreach (cell, equalities)
	{
		BltRuntimeFilter *column = make_filter(list_make1(lfirst(cell)), choice);

		column->placements = drop_redundant(column->placements, whole->placements);
		if (column->placements != NIL)
			filters = lappend(filters, column);
	}
	return filters;
}

/* Returns the equalities from which the join may and should build filters, at little expense. */
static List *
find_equalities(const BltPlanJoin *join, Choice *choice, List *range_table)
{
	BltRuntimeFilter *filter = &choice->filter;
	const bool is_wanted = blt_force_runtime_filters || blt_counts_on_filter(outerPlan(join->join));
	List *equalities;

	if (!blt_find_build_side(join, filter, &choice->build_side))
		return NIL;
	if (filter->input != NULL)
		return is_wanted || blt_filter_may_pay(filter) ||
					   blt_refuse_join(join->join, BLT_SIDE_IS_CHEAP)
				   ? blt_join_equalities(join->join, &(BltSide){blt_other_side(choice->build_side)})
				   : NIL;

	/* To scan the inner table of a loop of lookups is a change of plan. */
	if (!(blt_enable_plan_changes || blt_refuse_join(join->join, BLT_PLAN_CHANGES_ARE_OFF)) ||
		!(blt_force_runtime_filters || blt_loop_is_worth_weighing(join->join)))
		return NIL;
	if (!blt_may_scan_table(choice->tables,
							rt_fetch(blt_lookup_scan(join->join)->scanrelid, range_table)))
	{
		blt_refuse_join(join->join, BLT_SEQSCAN_IS_OFF);
		return NIL;
	}
	filter->input = palloc(sizeof(Plan *));
	*filter->input = blt_scan_for_lookups(join->join, &equalities);
	(*filter->input)->parallel_aware = filter->is_shared;
	filter->is_loop_read_to_end = join->reading.is_read_to_end;
	return blt_force_runtime_filters || blt_cost_loop_filter(filter, equalities, range_table)
			   ? equalities
			   : NIL;
}

/*
 * Half of the memory is shared evenly, since estimates may be far out, and half by estimated keys.
 */
static List *
share_out_memory(List *filters)
{
	double all_keys = 0;
	ListCell *cell;

	/* The trace gives this reason for those that are dropped here. */
	foreach (cell, filters)
		blt_refuse_after_all(((BltRuntimeFilter *) lfirst(cell))->join, BLT_MEMORY_IS_SHORT);
	for (int i = list_length(filters) - 1; i >= 0 && list_length(filters) > blt_most_filters(); i--)
		if (!blt_counts_on_filter(outerPlan(((BltRuntimeFilter *) list_nth(filters, i))->join)))
			filters = list_delete_nth_cell(filters, i);
	filters = list_truncate(filters, blt_most_filters());
	foreach (cell, filters)
		all_keys += (*((BltRuntimeFilter *) lfirst(cell))->input)->plan_rows + 1;
	foreach (cell, filters)
	{
		BltRuntimeFilter *filter = lfirst(cell);

		filter->id = foreach_current_index(cell) + 1;
		filter->most_values = blt_most_values(filter, blt_force_runtime_filters);
		filter->memory_share =
			0.5 / list_length(filters) + 0.5 * ((*filter->input)->plan_rows + 1) / all_keys;
	}
	return filters;
}

/* The first call fills it in, since most statements never need it. */
static BltStatement *
statement_of(Choice *choice)
{
	if (choice->statement->plan == NULL)
		*choice->statement = blt_describe_statement(choice->plan, choice->found->initplans);
	return choice->statement;
}

/* Returns the filters that the join builds from the side that it reads first in any case. */
static List *
choose_usual_filters(const BltPlanJoin *join, Choice choice)
{
	List *equalities = find_equalities(join, &choice, choice.plan->rtable);

	if (equalities == NIL)
	{
		blt_refuse_join(join->join, BLT_HAS_NO_EQUALITY);
		return NIL;
	}
	choice.filter.may_restart =
		choice.foreign_scans->notes != NULL && blt_may_restart(join, statement_of(&choice));
	if (!blt_first_position(join, &choice.filter, choice.build_side, statement_of(&choice),
							&choice.first))
		return NIL;
	return make_filters(equalities, &choice);
}

/* Tests force these under one seed in three, since they leave the usual filters nothing to do. */
static List *
choose_filters_of_outer_rows(const BltPlanJoin *join, Choice choice)
{
	const bool is_forced = blt_force_runtime_filters && blt_runtime_filter_seed % 3 == 2;
	List *equalities = NIL;
	List *filters;
	ListCell *cell;

	choice.build_side = BLT_OUTER;
	if (!blt_can_read_ahead(join, &choice.filter) ||
		!(blt_cost_reading_ahead(&choice.filter, blt_reads_all_outer_rows(join)) || is_forced))
		return NIL;
	if (is_forced && blt_runtime_filter_seed % 4 == 1)
		choice.filter.rows_ahead = 1 + blt_runtime_filter_seed % 23;
	foreach (cell, blt_join_equalities(join->join, &(BltSide){BLT_INNER}))
		if (!((BltEquality *) lfirst(cell))->may_fail[BLT_OUTER])
			equalities = lappend(equalities, lfirst(cell));
	if (equalities == NIL || !blt_may_read_ahead(join, statement_of(&choice)) ||
		!blt_first_position(join, &choice.filter, BLT_OUTER, choice.statement, &choice.first))
		return NIL;
	filters = make_filters(equalities, &choice);
	if (filters != NIL && !blt_reads_all_outer_rows(join))
		blt_depend_on_isolation(choice.plan);
	return filters;
}

/* Gives each CTE a filter on the first key that all of its readers have, and that may pay. */
static List *
choose_filters_of_ctes(List *readers, Choice choice)
{
	Bitmapset *filtered = NULL;
	List *filters = NIL;
	ListCell *cell;

	choice.cte_readers = NULL;
	foreach (cell, readers)
	{
		const BltCteReader *first = lfirst(cell);
		List *all = blt_readers_with_key(first, readers, choice.found->cte_scans);
		BltRuntimeFilter *filter = palloc(sizeof(BltRuntimeFilter));

		blt_note_join(first->filter.join);
		if (all == NIL)
			blt_refuse_descent(&first->scan->scan.plan, BLT_CTE_HAS_OTHER_READERS);
		if (all == NIL || bms_is_member(first->scan->ctePlanId, filtered) ||
			!blt_first_position_in_cte(first, choice.statement, &choice.first))
			continue;
		*filter = (BltRuntimeFilter){
			.join = first->filter.join, .cte = choice.first.placement.node, .has_own_input = true};
		blt_unite_keys(filter, all);
		choice.filter = *filter;
		if (blt_force_runtime_filters || blt_cte_filter_may_pay(filter) ||
			blt_refuse_descent(&first->scan->scan.plan, BLT_CTE_IS_CHEAP))
			place(&choice.first, false, &choice, &filter->placements);
		if (filter->placements == NIL)
			continue;
		filtered = bms_add_member(filtered, first->scan->ctePlanId);
		filters = lappend(filters, filter);
	}
	return filters;
}

List *
blt_choose_filters(PlannedStmt *plan, const BltPlanJoins *found, BltTables *tables,
				   BltForeignScans *scans)
{
	BltStatement statement = {NULL};
	BltPartitionParents parents = {plan};
	List *cte_readers = NIL;
	const Choice choice = {plan, found, &statement, &parents, tables, scans, &cte_readers};
	List *filters = NIL;
	ListCell *cell;

	foreach (cell, found->joins)
	{
		const BltPlanJoin *join = lfirst(cell);
		List *usual;

		blt_note_join(join->join);
		usual = choose_usual_filters(join, choice);
		Assert(usual != NIL || !IsA(join->join, HashJoin) ||
			   !blt_counts_on_filter(outerPlan(join->join)));
		filters = list_concat(filters, usual);
		if (!blt_counts_on_filter(outerPlan(join->join)))
			filters = list_concat(filters, choose_filters_of_outer_rows(join, choice));
	}
	return share_out_memory(list_concat(filters, choose_filters_of_ctes(cte_readers, choice)));
}
