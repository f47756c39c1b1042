/*
 * Corrects the row estimate of a join that has prefilters.
 *
 * A prefilter is a probe, written in SQL, that drops rows early which a join would drop anyway:
 *
 *     fact JOIN dim USING (k) WHERE (SELECT bloom_agg(k) FROM dim) @> fact.k
 *
 * The planner takes the probe and the join to be independent, and so counts the same loss twice.
 * A few prefilters bring a join's estimate down to one row, and the plan above it to nested loops.
 *
 * On a partitioned or inherited table the planner errs the other way. It counts the key's distinct
 * values among only the rows that pass, or guesses 200 if the parent has no statistics. With so few
 * values it expects every row to find a partner, the false positives too.
 *
 * A probe counts as a prefilter of a join if the join equates all of its key with the other side,
 * and the filter may have been built from that side. A probe of some other filter is as independent
 * of the join as the planner takes it to be.
 */
#include "postgres.h"

#include "planner/estimates/join_rows.h"

#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"

#include "planner/estimates/columns.h"
#include "planner/estimates/distinct.h"
#include "planner/estimates/estimate.h"

/* A join, seen from the side whose probes are in question. */
typedef struct Sides
{
	PlannerInfo *root;
	RelOptInfo *probed;
	RelOptInfo *other;
	List *conditions;
} Sides;

/* The combined effect of all the prefilters on the probed side. */
typedef struct Prefilters
{
	Selectivity passing; /* the share of the probed side's rows that pass */
	Selectivity members; /* that share, less the false positives */
	Selectivity covered; /* the share of the other side's rows whose keys can be in the filters */
	double keys;		 /* the keys of the largest filter, or zero if none is known */
	bool on_both_sides;	 /* the other side has no keys but those of the filters */
	List *partner_keys;	 /* what the other side equates with the probed columns */
} Prefilters;

/*
 * Returns the other side's operand in the join's condition for an equivalence class, or NULL if it
 * has none. The planner makes one such condition from each class that spans the two sides.
 */
static Expr *
partner_in(const Sides *sides, const EquivalenceClass *class)
{
	ListCell *cell;

	foreach (cell, sides->conditions)
	{
		const RestrictInfo *equality = lfirst_node(RestrictInfo, cell);

		if (class != NULL && equality->parent_ec == class)
			return (Expr *) (bms_is_subset(equality->left_relids, sides->other->relids)
								 ? get_leftop(equality->clause)
								 : get_rightop(equality->clause));
	}
	return NULL;
}

/*
 * Returns true if one of these columns is itself probed, by a filter that may have these origins.
 * Then both sides of the join are cut down to the same keys, which may come from a third table.
 */
static bool
is_probed_alike(PlannerInfo *root, List *columns, List *origins)
{
	ListCell *cell, *condition;

	foreach (cell, columns)
	{
		Var *column = blt_key_column(lfirst(cell));
		BltContents contents;
		BltProbeCall call;

		if (column == NULL)
			continue;
		foreach (condition, find_base_rel(root, column->varno)->baserestrictinfo)
			if (blt_match_probe(lfirst_node(RestrictInfo, condition)->clause, &call) &&
				list_member(blt_key_fields(call.key), column) &&
				(!blt_estimate_contents(root, call.reader, (Node *) call.filter, &contents) ||
				 blt_origins_may_meet(origins, contents.origins)))
				return true;
	}
	return false;
}

/*
 * Adds a probe to "found" if it is a prefilter of the join. "in_scan" says that the probe is a
 * condition of a scan, rather than of a join with the relation that gives the filter.
 */
static void
add_if_prefilter(const Sides *sides, const BltProbeCall *call, bool in_scan, Prefilters *found)
{
	PlannerInfo *root = sides->root;
	Relids others =
		IS_OTHER_REL(sides->other) ? sides->other->top_parent_relids : sides->other->relids;
	List *partners = NIL, *partner_keys = NIL;
	BltProbeCall variant = *call;
	BltEstimate estimate;
	bool on_both_sides;
	ListCell *cell;

	foreach (cell, blt_key_fields(call->key))
	{
		const EquivalenceClass *class = blt_class_of(root, lfirst(cell));
		Expr *partner = partner_in(sides, class);

		if (partner == NULL)
			return;
		partner_keys = lappend(partner_keys, partner);
		partners = list_concat(partners, blt_class_members(class, others));
	}

	/* A partitioned table's rows were estimated from its partitions' statistics, not its own. */
	if (in_scan)
		variant.key = blt_key_in_largest_member(root, call->key);
	estimate = blt_estimate_probe(root, &variant, 0);
	if (partner_keys == NIL || estimate.passing <= 0 || estimate.passing >= 1)
		return;
	on_both_sides = is_probed_alike(root, partners, estimate.contents.origins);
	if (!on_both_sides &&
		!blt_origins_may_meet(estimate.contents.origins, blt_origins(root, partners)))
		return;

	/* A constant has no origins, but the other side's statistics show how much of it matches. */
	if (estimate.contents.constant != NULL && list_length(partner_keys) == 1)
	{
		variant.key = blt_without_widening(linitial(partner_keys));
		found->covered *= blt_most_in_constant(root, &variant, estimate.contents.constant);
	}
	found->passing *= estimate.passing;
	found->members *= estimate.members;

	/* In a partitionwise join, the other side too has only this partition's keys. */
	found->keys = Max(found->keys,
					  IS_OTHER_REL(sides->other) ? estimate.keys_in_scan : estimate.contents.keys);
	found->on_both_sides |= on_both_sides;
	found->partner_keys = list_concat(found->partner_keys, partner_keys);
}

/*
 * Returns true if a join condition within the probed side probes this scan's key, in a filter from
 * a relation of one row. A prefilter takes that form when its aggregate stands in FROM or WITH.
 */
static bool
match_joined_probe(const Sides *sides, const RelOptInfo *scan, const RestrictInfo *condition,
				   BltProbeCall *call)
{
	PlannerInfo *root = sides->root;
	int source;

	return condition->is_pushed_down &&
		   bms_is_subset(condition->required_relids, sides->probed->relids) &&
		   blt_match_probe(condition->clause, call) &&
		   bms_equal(pull_varnos(root, (Node *) call->key), scan->relids) &&
		   bms_get_singleton_member(pull_varnos(root, (Node *) call->filter), &source) &&
		   find_base_rel(root, source)->rows <= 1;
}

/* Finds the prefilters among the conditions of all the scans on the probed side. */
static Prefilters
find_prefilters(const Sides *sides)
{
	Prefilters found = {.passing = 1, .members = 1, .covered = 1};
	int index = -1;

	while ((index = bms_next_member(sides->probed->relids, index)) >= 0)
	{
		const RelOptInfo *scan = sides->root->simple_rel_array[index];
		BltProbeCall call;
		ListCell *cell;

		/* From PostgreSQL 16, the set names outer joins too. */
		if (scan == NULL)
			continue;
		foreach (cell, scan->baserestrictinfo)
			if (blt_match_probe(lfirst_node(RestrictInfo, cell)->clause, &call))
				add_if_prefilter(sides, &call, true, &found);
		foreach (cell, scan->joininfo)
			if (match_joined_probe(sides, scan, lfirst(cell), &call))
				add_if_prefilter(sides, &call, false, &found);
	}
	return found;
}

/*
 * Estimates the join's rows, given the planner's estimate for the same two sides. The rows that are
 * truly in the filters and the false positives are counted apart, as their chances of finding a
 * partner differ widely.
 */
static double
prefiltered_rows(const Sides *sides, const Prefilters *filters, JoinType type, double planned)
{
	double other_rows = sides->other->rows;
	double other_keys = blt_distinct_among(sides->root, filters->partner_keys, other_rows);
	double planned_keys =
		estimate_num_groups(sides->root, filters->partner_keys, other_rows, NULL, NULL);

	/* Without the prefilters, the planner would have expected this many rows. */
	double unfiltered = planned / filters->passing;

	/*
	 * The members give at least what the planner expects of them, since it may know of keys that
	 * are common on both sides. That figure is too high by as much as it missed the other's keys.
	 */
	double least = unfiltered * filters->members * Min(planned_keys / other_keys, 1);
	double all_matched, keys_ratio, of_members, of_false_positives;

	if (filters->on_both_sides && filters->keys >= 1)
		other_keys = Min(other_keys, filters->keys);

	/* The join would give this many rows if nothing were filtered and every row had a partner. */
	all_matched = sides->probed->rows / filters->passing;
	if (type != JOIN_SEMI)
		all_matched *= other_rows / other_keys;

	/* A member has a partner, unless the filter has more keys than the other side. */
	keys_ratio = other_keys / Max(filters->keys, 1);
	of_members =
		Min(unfiltered * filters->covered, all_matched * filters->members * Min(keys_ratio, 1));

	/*
	 * A false positive has the same chance as any row. If the filter's keys account for the share
	 * "members" of the rows, then the other side's keys account for keys_ratio times that share.
	 */
	of_false_positives = (filters->passing - filters->members) *
						 Min(unfiltered, all_matched * Min(filters->members * keys_ratio, 1));
	return clamp_row_est(Min(Max(of_members, least) + of_false_positives, unfiltered));
}

void
blt_correct_join_rows(PlannerInfo *root, RelOptInfo *join, RelOptInfo *outer, RelOptInfo *inner,
					  const JoinPathExtraData *extra)
{
	SpecialJoinInfo *kind = extra->sjinfo;
	Sides sides = {root, outer, inner, extra->restrictlist};
	Prefilters filters;
	RelOptInfo planned;
	double rows;
	ListCell *cell;

	if (!blt_may_have_probes(root) || join->rows == 0)
		return;

	/* The planner comes here with each side as the outer in turn. A semi join has one order. */
	if (kind->jointype != JOIN_INNER &&
		!(kind->jointype == JOIN_SEMI && bms_is_subset(kind->min_lefthand, outer->relids)))
		return;
	filters = find_prefilters(&sides);
	if (filters.partner_keys == NIL)
		return;

	/* The join's rows may be corrected already, or come from another pair, so we ask again. */
	planned = *join;
	set_joinrel_size_estimates(root, &planned, outer, inner, kind, extra->restrictlist);
	rows = prefiltered_rows(&sides, &filters, kind->jointype, planned.rows);

	/* Only the planner's own estimate is ever lowered. Among corrections, the highest stands. */
	if (rows < join->rows && join->rows != planned.rows)
		return;

	/* A parameterized path counts its rows for one outer row, so it is left alone. */
	foreach (cell, list_concat_copy(join->pathlist, join->partial_pathlist))
	{
		Path *path = lfirst(cell);

		if (path->param_info == NULL)
			path->rows = clamp_row_est(path->rows * rows / join->rows);
	}
	join->rows = rows;
}
