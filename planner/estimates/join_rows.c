/*
 * Corrects the row estimate of a join that has prefilters.
 *
 * A probe of a scan counts as a prefilter of a join if the join equates all of its key with the
 * other side, and the filter may have been built from that side. A probe of some other filter is
 * as independent of the join as the planner takes it to be.
 */
#include "postgres.h"

#include "planner/estimates/join_rows.h"

#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "utils/selfuncs.h"

#include "planner/estimates/columns.h"
#include "planner/estimates/estimate.h"

/* A join, seen from the side whose probes are in question. */
typedef struct Sides
{
	PlannerInfo *root;
	RelOptInfo *probed;
	RelOptInfo *other;
	List *conditions;
} Sides;

/* What the probed side's prefilters come to. */
typedef struct Prefilters
{
	Selectivity passing;
	Selectivity members; /* what passes, less the false positives */
	Selectivity covered; /* the share of the other side's rows whose keys can be in the filters */
	double keys;		 /* of the largest filter, or zero if none is known */
	bool on_both_sides;	 /* the other side has no keys but those of the filters */
	List *partner_keys;	 /* what the other side equates with the probed columns */
} Prefilters;

static bool
has_column(List *expressions, Expr *column)
{
	ListCell *cell;

	foreach (cell, expressions)
		if (blt_is_same_column(lfirst(cell), column))
			return true;
	return false;
}

/* What the join equates with a column of the probed side; its condition's own operand is first. */
static List *
partners_of(const Sides *sides, Expr *column)
{
	const RelOptInfo *other = sides->other;
	ListCell *cell;

	foreach (cell, sides->conditions)
	{
		RestrictInfo *equality = lfirst_node(RestrictInfo, cell);
		Expr *operands[2];
		EquivalenceClass *classes[2] = {equality->left_ec, equality->right_ec};
		int near;

		if (!equality->can_join || equality->mergeopfamilies == NIL)
			continue;
		operands[0] = (Expr *) get_leftop(equality->clause);
		operands[1] = (Expr *) get_rightop(equality->clause);
		near = bms_is_subset(equality->left_relids, sides->probed->relids) ? 0 : 1;
		if (bms_is_subset(near == 0 ? equality->right_relids : equality->left_relids,
						  other->relids) &&
			has_column(blt_equal_expressions(operands[near], classes[near], sides->probed->relids),
					   column))
			return blt_equal_expressions(operands[1 - near], classes[1 - near],
										 IS_OTHER_REL(other) ? other->top_parent_relids
															 : other->relids);
	}
	return NIL;
}

/* Is one of these columns itself probed by a filter that may be of the same keys? */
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
				has_column(blt_key_fields(call.key), (Expr *) column) &&
				(!blt_estimate_contents(root, call.reader, (Node *) call.filter, &contents) ||
				 blt_origins_may_meet(origins, contents.origins)))
				return true;
	}
	return false;
}

static void
add_if_prefilter(const Sides *sides, const BltProbeCall *call, bool in_scan, Prefilters *found)
{
	PlannerInfo *root = sides->root;
	List *partners = NIL, *partner_keys = NIL;
	BltProbeCall variant = *call;
	BltEstimate estimate;
	bool on_both_sides;
	ListCell *cell;

	foreach (cell, blt_key_fields(call->key))
	{
		List *equal = partners_of(sides, lfirst(cell));

		if (equal == NIL)
			return;
		partner_keys = lappend(partner_keys, linitial(equal));
		partners = list_concat(partners, equal);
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

	if (estimate.contents.constant != NULL && !blt_key_has_fields(call->key))
	{
		variant.key = blt_without_widening(linitial(partner_keys));
		found->covered *= blt_most_in_constant(root, &variant, estimate.contents.constant);
	}
	found->passing *= estimate.passing;
	found->members *= estimate.members;
	found->keys = Max(found->keys,
					  IS_OTHER_REL(sides->other) ? estimate.keys_in_scan : estimate.contents.keys);
	found->on_both_sides |= on_both_sides;
	found->partner_keys = list_concat(found->partner_keys, partner_keys);
}

/* Is it a probe of this scan's key, on this side, in a filter that a relation of one row gives? */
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
 * What the join would give without the probed side's prefilters, but no more than the rows that
 * are truly in the filters can find. That bound also limits the harm where a probe is no prefilter,
 * and where the planner has already lowered the count of distinct keys, as for a partitioned table.
 */
static double
rows_without_prefilters(const Sides *sides, const RelOptInfo *join, SpecialJoinInfo *kind)
{
	Prefilters prefilters = find_prefilters(sides);
	RelOptInfo uncorrected;
	double other_keys, partners;

	if (prefilters.partner_keys == NIL)
		return 0;
	uncorrected = *join;
	set_joinrel_size_estimates(sides->root, &uncorrected, sides->probed, sides->other, kind,
							   sides->conditions);
	other_keys =
		estimate_num_groups(sides->root, prefilters.partner_keys, sides->other->rows, NULL, NULL);
	if (prefilters.on_both_sides && prefilters.keys >= 1)
		other_keys = Min(other_keys, prefilters.keys);
	partners = sides->other->rows / Max(other_keys, prefilters.keys);
	if (kind->jointype == JOIN_SEMI)
		partners = Min(partners, 1);
	return Min(uncorrected.rows * prefilters.covered,
			   sides->probed->rows * prefilters.members * partners) /
		   prefilters.passing;
}

static void
scale_paths(List *paths, double factor)
{
	ListCell *cell;

	foreach (cell, paths)
	{
		Path *path = lfirst(cell);

		if (path->param_info == NULL)
			path->rows = clamp_row_est(path->rows * factor);
	}
}

void
blt_correct_join_rows(PlannerInfo *root, RelOptInfo *join, RelOptInfo *outer, RelOptInfo *inner,
					  const JoinPathExtraData *extra)
{
	SpecialJoinInfo *kind = extra->sjinfo;
	Sides sides = {root, outer, inner, extra->restrictlist};
	double rows;

	/* The planner comes here with each side as the outer in turn. */
	if (kind->jointype != JOIN_INNER &&
		!(kind->jointype == JOIN_SEMI && bms_is_subset(kind->min_lefthand, outer->relids)))
		return;
	rows = clamp_row_est(rows_without_prefilters(&sides, join, kind));
	if (rows <= join->rows || join->rows == 0)
		return;
	scale_paths(join->pathlist, rows / join->rows);
	scale_paths(join->partial_pathlist, rows / join->rows);
	join->rows = rows;
}
