#include "postgres.h"

#include "planner/join_rows.h"

#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "utils/selfuncs.h"

#include "planner/probe_call.h"

/* The prefilters on one side's join keys. */
typedef struct Prefilters
{
	Selectivity selectivity;
	List *partner_keys; /* what the other side equates with the probed columns */
} Prefilters;

/* The selectivity of the probes of a column in its table's own scan. */
static Selectivity
probed_share(PlannerInfo *root, const Var *column)
{
	Selectivity share = 1;
	ListCell *cell;

	foreach (cell, find_base_rel(root, column->varno)->baserestrictinfo)
	{
		RestrictInfo *restriction = lfirst_node(RestrictInfo, cell);
		BltProbeCall call;
		Var *probed;

		if (blt_match_probe(restriction->clause, &call) &&
			(probed = blt_key_column(call.key)) != NULL && probed->varattno == column->varattno)
			share *= clause_selectivity(root, (Node *) restriction, 0, JOIN_INNER, NULL);
	}
	return share;
}

static Prefilters
find_prefilters(PlannerInfo *root, const RelOptInfo *side, List *conditions)
{
	Prefilters found = {1, NIL};
	ListCell *cell;

	foreach (cell, conditions)
	{
		RestrictInfo *equality = lfirst_node(RestrictInfo, cell);
		bool is_left = bms_is_subset(equality->left_relids, side->relids);
		Selectivity share;
		Var *column;

		if (!equality->can_join || equality->mergeopfamilies == NIL)
			continue;
		column = blt_key_column(
			(Expr *) (is_left ? get_leftop(equality->clause) : get_rightop(equality->clause)));
		if (column == NULL || !bms_is_member(column->varno, side->relids))
			continue;
		share = probed_share(root, column);
		if (share > 0 && share < 1)
		{
			found.selectivity *= share;
			found.partner_keys =
				lappend(found.partner_keys,
						is_left ? get_rightop(equality->clause) : get_leftop(equality->clause));
		}
	}
	return found;
}

/*
 * What the join would give without the probed side's prefilters, but no more than if each row that
 * passed them found its partners. That bound also limits the harm where a probe is no prefilter.
 */
static double
rows_without_prefilters(PlannerInfo *root, const RelOptInfo *join, RelOptInfo *probed,
						RelOptInfo *other, const JoinPathExtraData *extra)
{
	Prefilters prefilters = find_prefilters(root, probed, extra->restrictlist);
	RelOptInfo uncorrected;
	double partners = 1;

	if (prefilters.partner_keys == NIL)
		return 0;
	uncorrected = *join;
	set_joinrel_size_estimates(root, &uncorrected, probed, other, extra->sjinfo,
							   extra->restrictlist);
	if (extra->sjinfo->jointype == JOIN_INNER)
		partners = other->rows /
				   estimate_num_groups(root, prefilters.partner_keys, other->rows, NULL, NULL);
	return Min(uncorrected.rows / prefilters.selectivity, probed->rows * partners);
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
	const SpecialJoinInfo *kind = extra->sjinfo;
	double rows;

	/* The planner comes here with each side as the outer in turn. */
	if (kind->jointype != JOIN_INNER &&
		!(kind->jointype == JOIN_SEMI && bms_is_subset(kind->min_lefthand, outer->relids)))
		return;
	rows = clamp_row_est(rows_without_prefilters(root, join, outer, inner, extra));
	if (rows <= join->rows || join->rows == 0)
		return;
	scale_paths(join->pathlist, rows / join->rows);
	scale_paths(join->partial_pathlist, rows / join->rows);
	join->rows = rows;
}
