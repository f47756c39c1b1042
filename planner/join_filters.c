/*
 * A join can filter the side that it reads second, if it gives no unmatched row of that side. A
 * hash join filters its outer side, a merge join its inner side once it has sorted the outer, and a
 * nested loop its outer side once it has been through the inner.
 * A loop that looks rows up in a table needs a scan of its own to get all the keys.
 *
 * Estimates of rows are often far out, so the planner refuses only the filters that cannot pay
 * whatever they remove. The executor abandons those that remove too little.
 */
#include "postgres.h"

#include "planner/join_filters.h"

#include "miscadmin.h"
#include "optimizer/clauses.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"

#include "planner/effects.h"
#include "planner/join_types.h"
#include "planner/failures.h"
#include "planner/lookup.h"
#include "planner/plan_tree.h"

/* The least cost of a side that is worth filtering: about that of scanning 5,000 rows. */
#define LEAST_PROBE_SIDE_COST (10000 * cpu_tuple_cost)

/* It must also cost this much for each key that the filter is built from. */
#define LEAST_COST_PER_KEY (2 * cpu_tuple_cost)

/* The least cost of a loop for which such a scan is set up, also as a share of the scan's own. */
#define LEAST_LOOKUP_LOOP_COST (100000 * cpu_tuple_cost)
#define LEAST_LOOKUP_LOOP_SHARE 0.05

/* A hash table with more bytes than this is slower to probe than a key is to hash again. */
#define CACHED_HASH_TABLE_BYTES (4 << 20)
#define HASH_TABLE_BYTES_PER_ROW 48

typedef struct Sides
{
	BltSide build_side;
	Plan **build_input;
	Plan **probe_input;
	int build_flags;
} Sides;

/* Does it give the same rows whenever it is run with the same parameters, in any process? */
static bool
is_deterministic(Plan *plan)
{
	ListCell *cell;

	check_stack_depth();
	switch (nodeTag(plan))
	{
		case T_SeqScan:
		case T_IndexScan:
		case T_IndexOnlyScan:
		case T_BitmapHeapScan:
		case T_BitmapIndexScan:
		case T_BitmapAnd:
		case T_BitmapOr:
		case T_ValuesScan:
		case T_CteScan:
		case T_SubqueryScan:
		case T_Result:
		case T_Append:
		case T_MergeAppend:
		case T_NestLoop:
		case T_MergeJoin:
		case T_HashJoin:
		case T_Hash:
		case T_Material:
		case T_Memoize:
		case T_Sort:
		case T_Gather:
		case T_GatherMerge:
			break;
		default:
			return false;
	}
	if (plan->initPlan != NIL || contain_subplans((Node *) blt_plan_expressions(plan)) ||
		contain_volatile_functions((Node *) blt_plan_expressions(plan)))
		return false;
	foreach (cell, blt_plan_children(plan))
		if (!is_deterministic(*(Plan **) lfirst(cell)))
			return false;
	return true;
}

static bool
find_sides(Join *join, Sides *sides)
{
	Plan *outer = outerPlan(join);
	Plan *inner = innerPlan(join);

	if (IsA(join, HashJoin))
		*sides = (Sides){BLT_INNER, &outerPlan(inner), &outerPlan(join),
						 inner->parallel_aware ? BLT_SHARED_BUILD : 0};
	else if (IsA(join, MergeJoin) && IsA(outer, Sort))
		*sides = (Sides){BLT_OUTER, &outerPlan(outer), &innerPlan(join), 0};
	else if (IsA(join, MergeJoin) || ((NestLoop *) join)->nestParams != NIL)
		return false;
	else if (IsA(inner, Material))
		*sides = (Sides){BLT_INNER, &outerPlan(inner), &outerPlan(join), 0};
	else
		*sides = (Sides){BLT_INNER, &innerPlan(join), &outerPlan(join), BLT_KEPT_OVER_RESCANS};
	return !blt_join_keeps_unmatched(join->jointype, blt_other_side(sides->build_side));
}

bool
blt_filter_may_pay(Cost probe_side_cost, double keys)
{
	return probe_side_cost >= LEAST_PROBE_SIDE_COST && probe_side_cost >= keys * LEAST_COST_PER_KEY;
}

static bool
may_pay(const Join *join, const Sides *sides)
{
	const double keys = (*sides->build_input)->plan_rows;
	Cost saved = (*sides->probe_input)->total_cost;

	if (IsA(join, NestLoop))
		saved += outerPlan(join)->plan_rows * keys * cpu_operator_cost;
	return blt_filter_may_pay(saved, keys);
}

bool
blt_join_may_filter(const BltPlanJoin *join, bool is_forced)
{
	Sides sides;

	if (blt_lookup_scan(join->join) != NULL)
		return !blt_join_keeps_unmatched(join->join->jointype, BLT_OUTER) &&
			   (is_forced ||
				(enable_seqscan && join->join->plan.total_cost >= LEAST_LOOKUP_LOOP_COST));
	return find_sides(join->join, &sides) && (is_forced || may_pay(join->join, &sides));
}

static bool
has_effects(Plan *plan, const BltStatementFacts *facts)
{
	return blt_plan_has_effects(plan, facts->statement->subplans, facts->params_with_effects);
}

/*
 * Might it have other effects, or a new error, if the join were not given the rows that it
 * discards?
 */
static bool
discarded_rows_have_effects(const BltPlanJoin *how, const Sides *sides,
							const BltStatementFacts *facts)
{
	if (!IsA(how->join, HashJoin))
		return has_effects(&how->join->plan, facts);

	if (blt_expression_has_effects((Node *) ((HashJoin *) how->join)->hashclauses,
								   facts->statement->subplans))
		return true;
	if (how->runs_once)
		return false;

	/*
	 * On a rescan, whether it had outer rows last time decides which side it starts with, and it
	 * does not start the other if that one is empty.
	 */
	return has_effects(&how->join->plan, facts) ||
		   (!bms_is_empty((*sides->build_input)->extParam) &&
			blt_plan_may_fail(*sides->probe_input));
}

static BltPushDown
start_path(const BltPlanJoin *how, const Sides *sides, const BltStatementFacts *facts)
{
	Join *join = how->join;
	Plan *build = *sides->build_input;
	const bool is_repeatable = is_deterministic(build);
	const bool is_merge = IsA(join, MergeJoin);

	/* What the join computes for the rows that it discards. */
	List *tests = IsA(join, HashJoin) ? ((HashJoin *) join)->hashclauses
				  : is_merge		  ? ((MergeJoin *) join)->mergeclauses
									  : join->joinqual;

	return (BltPushDown){
		.range_table = facts->statement->rtable,
		.is_same_in_each_build = how->runs_once || (is_repeatable && bms_is_empty(build->extParam)),
		.is_same_in_each_process = is_repeatable || (sides->build_flags & BLT_SHARED_BUILD) != 0,
		.is_built_late = IsA(join, NestLoop),
		.stays_at_join = has_effects(*sides->probe_input, facts),
		.needs_leakproof = facts->has_security,
		.is_read_to_end = how->is_read_to_end && !is_merge,
		.needs_blocking = is_merge,
		.may_fail = blt_may_fail((Node *) tests),
		.is_worth_hashing = facts->is_forced || !IsA(join, HashJoin) ||
							build->plan_rows * (build->plan_width + HASH_TABLE_BYTES_PER_ROW) >
								CACHED_HASH_TABLE_BYTES,
		.is_below_gather = how->is_below_gather};
}

/* The filter whose key has a column for each of these equalities. It may have no placement. */
static BltJoinFilter *
make_filter(List *equalities, const Sides *sides, BltPushDown path, bool is_forced)
{
	const BltSide probe_side = blt_other_side(sides->build_side);
	BltJoinFilter *filter = palloc0(sizeof(BltJoinFilter));
	BltFilterPlan *build = &filter->build;
	BltFilterPlan probe = {.flags = is_forced ? BLT_NEVER_ABANDONED : 0};
	ListCell *cell;

	foreach (cell, equalities)
	{
		const BltEquality *equality = lfirst(cell);
		const BltKeyHashing *hashing = &equality->hashing;
		Node *key = (Node *) equality->keys[probe_side];

		build->keys = lappend(build->keys, equality->keys[sides->build_side]);
		build->hash_functions =
			lappend_oid(build->hash_functions, hashing->functions[sides->build_side]);
		build->collations = lappend_oid(build->collations, hashing->collation);
		probe.keys = lappend(probe.keys, key);
		probe.hash_functions = lappend_oid(probe.hash_functions, hashing->functions[probe_side]);
		path.stays_at_join |=
			equality->may_fail[probe_side] ||
			(path.needs_leakproof && (!hashing->is_leakproof || contain_leaked_vars(key)));
	}
	probe.collations = build->collations;
	build->flags = sides->build_flags;
	filter->build_input = sides->build_input;
	filter->is_below_gather = path.is_below_gather;
	filter->placements = blt_push_down(sides->probe_input, probe, path);
	return filter;
}

/* Does a probe of one column add nothing to a probe of the whole key? */
static bool
is_redundant(const BltPlacement *column, List *whole_placements)
{
	ListCell *cell;

	if (column->probe.range != NIL || (column->probe.flags & BLT_WHOLE_GROUPS) != 0)
		return false;
	foreach (cell, whole_placements)
	{
		const BltPlacement *whole = lfirst(cell);

		if (whole->node == column->node && (whole->probes_pages || !column->probes_pages))
			return true;
	}
	return false;
}

/* A lookup by one column alone most often follows a foreign key, and finds its row. */
static bool
may_miss(const Join *join, const BltLookupTable *table)
{
	return table->scan->qual != NIL || list_length(table->equalities) > 1 ||
		   join->plan.plan_rows < 0.5 * outerPlan(join)->plan_rows;
}

static List *
choose_lookup_filter(const BltPlanJoin *how, const BltStatementFacts *facts)
{
	Join *join = how->join;
	BltLookupTable *table = palloc(sizeof(BltLookupTable));
	const Sides sides = {BLT_INNER, &table->scan, &outerPlan(join), BLT_KEPT_OVER_RESCANS};
	BltJoinFilter *filter;
	BltPushDown path;

	/* The scan leaves out conditions, and so might count the rows that a policy hides. */
	*table = blt_lookup_table(join, facts->statement->rtable);
	if (table->equalities == NIL || facts->has_security || has_effects(&join->plan, facts))
		return NIL;
	if (!facts->is_forced &&
		(!may_miss(join, table) ||
		 join->plan.total_cost < LEAST_LOOKUP_LOOP_SHARE * table->scan->total_cost))
		return NIL;
	path = start_path(how, &sides, facts);
	path.may_fail = true;
	filter = make_filter(table->equalities, &sides, path, facts->is_forced);
	filter->loop = join;
	filter->loop_plan = (BltLoopPlan){facts->is_forced ? 0 : table->scan_work, how->is_read_to_end};
	return filter->placements != NIL ? list_make1(filter) : NIL;
}

List *
blt_choose_join_filters(const BltPlanJoin *join, const BltStatementFacts *facts)
{
	List *filters = NIL;
	List *equalities;
	BltJoinFilter *whole;
	BltPushDown path;
	Sides sides;
	ListCell *cell;

	if (blt_lookup_scan(join->join) != NULL)
		return choose_lookup_filter(join, facts);
	equalities = blt_join_equalities(join->join);
	if (equalities == NIL || !find_sides(join->join, &sides) ||
		discarded_rows_have_effects(join, &sides, facts) ||
		((sides.build_flags & BLT_KEPT_OVER_RESCANS) != 0 && !is_deterministic(*sides.build_input)))
		return NIL;

	path = start_path(join, &sides, facts);
	whole = make_filter(equalities, &sides, path, facts->is_forced);
	if (whole->placements != NIL)
		filters = list_make1(whole);

	/*
	 * The columns of a key may come from several tables, each of which can be filtered by its own.
	 */
	foreach (cell, list_length(equalities) > 1 ? equalities : NIL)
	{
		const BltEquality *equality = lfirst(cell);
		BltJoinFilter *column;
		ListCell *placement;

		if (foreach_current_index(cell) > 0 &&
			(equality->may_fail[BLT_OUTER] || equality->may_fail[BLT_INNER]))
			continue;
		column = make_filter(list_make1(lfirst(cell)), &sides, path, facts->is_forced);
		foreach (placement, column->placements)
			if (is_redundant(lfirst(placement), whole->placements))
				column->placements = foreach_delete_current(column->placements, placement);
		if (column->placements != NIL)
			filters = lappend(filters, column);
	}
	return filters;
}
