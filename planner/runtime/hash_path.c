/*
 * Makes the paths of a filtered hash join. It is offered for an inner or semi join of a large heap,
 * on columns that are compared as integers. In a query whose joins may be changed, the filter of
 * such a join is always legal.
 */
#include "postgres.h"

#include "planner/runtime/hash_path.h"

#include "optimizer/cost.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "parser/parsetree.h"
#include "utils/lsyscache.h"

#include "executor/scan_node.h"
#include "keys/join_key.h"
#include "planner/cost.h"
#include "planner/runtime/refusals.h"
#include "planner/runtime/statement.h"
#include "planner/scan_path.h"

typedef struct Offer
{
	PlannerInfo *root;
	RelOptInfo *join;
	RelOptInfo *outer;
	JoinType type;
	JoinPathExtraData *extra;
	List *clauses;
	Selectivity passing_share;
} Offer;

/*
 * Returns the clauses that the join can hash, or NIL unless each compares two columns as integers.
 */
static List *
find_hash_clauses(const RelOptInfo *outer, const RelOptInfo *inner, List *restrictions)
{
	List *clauses = NIL;
	ListCell *cell;

	foreach (cell, restrictions)
	{
		RestrictInfo *clause = lfirst(cell);
		bool outer_is_left;
		const Var *column;

		if (!clause->can_join || !OidIsValid(clause->hashjoinoperator))
			continue;
		outer_is_left = bms_is_subset(clause->left_relids, outer->relids);
		column = list_nth(((OpExpr *) clause->clause)->args, outer_is_left ? 0 : 1);
		if (!bms_is_subset(outer_is_left ? clause->right_relids : clause->left_relids,
						   inner->relids) ||
			!IsA(column, Var) || !bms_is_member((int) column->varno, outer->relids) ||
			column->varattno <= 0 || !blt_compares_integers(get_opcode(clause->hashjoinoperator)))
			return NIL;
		clauses = lappend(clauses, clause);
	}
	return clauses;
}

static void
add_join_path(const Offer *offer, int workers, Path *inner, bool is_parallel_hash)
{
	Path *outer = blt_create_scan_path(offer->root, offer->outer, NULL, workers, NIL);
	JoinCostWorkspace workspace;
	Path *join;

	if (!blt_cost_filtered_scan(outer, offer->root, offer->passing_share, inner->rows))
		return;
	initial_cost_hashjoin(offer->root, &workspace, offer->type, offer->clauses, outer, inner,
						  offer->extra, is_parallel_hash);
	join = (Path *) create_hashjoin_path(offer->root, offer->join, offer->type, &workspace,
										 offer->extra, outer, inner, is_parallel_hash,
										 offer->extra->restrictlist, NULL, offer->clauses);
	blt_cost_filtered_join((HashPath *) join, offer->root, offer->passing_share);

	/*
	 * The scan must not look for a first row without its filter. A hash join builds first if its
	 * outer side is slower to start than that. The join's own cost is set, and has both already.
	 */
	outer->startup_cost = Max(outer->startup_cost, inner->total_cost);
	outer->total_cost += outer->startup_cost;
	if (workers > 0)
		add_partial_path(offer->join, join);
	else
		add_path(offer->join, join);
}

/*
 * A serial path is not offered beside partial ones, as it would seem too cheap to need workers. But
 * workers take milliseconds to start, so the path that would displace serial lookups is serial too.
 */
static void
add_paths(const Offer *offer, RelOptInfo *inner)
{
	const int workers = compute_parallel_worker(offer->outer, offer->outer->pages, -1,
												max_parallel_workers_per_gather);
	Path *whole_inner = get_cheapest_parallel_safe_total_inner(inner->pathlist);

	if (!offer->join->consider_parallel || workers <= 0 || whole_inner == NULL ||
		blt_prefers_serial_lookups(offer->outer, inner))
	{
		add_join_path(offer, 0, inner->cheapest_total_path, false);
		return;
	}
	add_join_path(offer, workers, whole_inner, false);
	if (enable_parallel_hash && inner->partial_pathlist != NIL)
		add_join_path(offer, workers, linitial(inner->partial_pathlist), true);
}

void
blt_offer_hash_paths(BltOffers *offers, PlannerInfo *root, RelOptInfo *join, RelOptInfo *outer,
					 RelOptInfo *inner, JoinType type, JoinPathExtraData *extra)
{
	Offer offer = {root, join, outer, type, extra};

	if ((type != JOIN_INNER && type != JOIN_SEMI) || !enable_hashjoin || !enable_seqscan ||
		outer->reloptkind != RELOPT_BASEREL || !blt_is_worth_a_change_of_plan(outer) ||
		!bms_is_empty(outer->lateral_relids) || !bms_is_empty(join->lateral_relids) ||
		inner->cheapest_total_path->param_info != NULL ||
		!blt_may_scan_pages(outer, planner_rt_fetch(outer->relid, root)))
		return;
	offer.clauses = find_hash_clauses(outer, inner, extra->restrictlist);
	if (offer.clauses == NIL ||
		!blt_estimate_passing_share(root, join, outer, inner, type, extra->sjinfo, offer.clauses,
									&offer.passing_share))
	{
		blt_refuse_offer(root, outer,
						 offer.clauses == NIL ? BLT_KEY_HAS_OTHER_TYPE : BLT_MANY_ROWS_MATCH);
		return;
	}
	if (offers->root != root)
	{
		offers->root = root;
		offers->may_change_joins = blt_may_change_joins(root);
	}
	if (!offers->may_change_joins)
		return;
	add_paths(&offer, inner);
	blt_refuse_offer(root, outer, BLT_OFFER_WAS_DEARER);
}

/* A Result above the scan tests any of its conditions that name no column. */
bool
blt_counts_on_filter(const Plan *node)
{
	while (IsA(node, Result) && outerPlan(node) != NULL)
		node = outerPlan(node);
	return blt_is_filtered_scan(node);
}
