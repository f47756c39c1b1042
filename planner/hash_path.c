/*
 * The path is an ordinary one, over a sequential scan that is costed as the probe that should
 * replace it. It is offered only for a large heap, joined by integer columns, where little can
 * prevent that.
 */
#include "postgres.h"

#include "planner/hash_path.h"

#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/restrictinfo.h"
#include "parser/parsetree.h"
#include "utils/lsyscache.h"
#include "utils/spccache.h"

#include "keys/join_key.h"
#include "planner/batch_path.h"
#include "planner/failures.h"
#include "planner/join_filters.h"

/* A smaller table gains too little to be worth a change of plan. */
#define LEAST_ROWS 100000

/* Estimates are rough, so the filter must be expected to remove most rows. */
#define MOST_PASSING_SHARE 0.25

/* A lookup takes about as long as the probes of a few pages. */
#define MANY_LOOKUPS_PER_PAGE 0.25

#define PROBE_COST_PER_ROW (0.4 * cpu_operator_cost)

typedef struct Offer
{
	PlannerInfo *root;
	RelOptInfo *join;
	JoinType type;
	JoinPathExtraData *extra;
	List *clauses;
	Selectivity passing_share;
} Offer;

static bool
suits_page_probe(PlannerInfo *root, const RelOptInfo *rel)
{
	const RangeTblEntry *entry;

	if (rel->reloptkind != RELOPT_BASEREL || rel->rtekind != RTE_RELATION ||
		rel->tuples < LEAST_ROWS || !bms_is_empty(rel->lateral_relids) ||
		IS_DUMMY_REL((RelOptInfo *) rel))
		return false;

	/* While the filter is pending or abandoned, they meet rows that no lookup fetches. */
	if (blt_may_fail((Node *) extract_actual_clauses(rel->baserestrictinfo, false)))
		return false;
	entry = planner_rt_fetch(rel->relid, root);
	return !entry->inh && entry->tablesample == NULL && blt_is_heap(entry);
}

/* The clauses that the join can hash, or NIL unless each compares an outer column as an integer. */
static List *
find_hash_clauses(const RelOptInfo *outer, const RelOptInfo *inner, List *restrictions)
{
	List *clauses = NIL;
	ListCell *cell;

	foreach (cell, restrictions)
	{
		RestrictInfo *clause = lfirst(cell);
		bool outer_is_left;

		if (!clause->can_join || !OidIsValid(clause->hashjoinoperator))
			continue;
		outer_is_left = bms_is_subset(clause->left_relids, outer->relids);
		if (!bms_is_subset(outer_is_left ? clause->right_relids : clause->left_relids,
						   inner->relids) ||
			!bms_is_subset(outer_is_left ? clause->left_relids : clause->right_relids,
						   outer->relids) ||
			!IsA(list_nth(((OpExpr *) clause->clause)->args, outer_is_left ? 0 : 1), Var) ||
			!blt_compares_integers(get_opcode(clause->hashjoinoperator)))
			return NIL;
		clauses = lappend(clauses, clause);
	}
	return clauses;
}

/*
 * The pages are all read as before, but only the rows that pass go any further.
 *
 * PostgreSQL shares the page reads of lookups among workers, but not those of a scan. Where lookups
 * would read many of the pages too, that would favour them unduly, so the scan's are shared as
 * well.
 */
static Path *
filtered_scan(const Offer *offer, RelOptInfo *rel, int workers)
{
	Path *scan = create_seqscan_path(offer->root, rel, NULL, workers);
	const double share_of_process = Min(scan->rows / rel->rows, 1);
	double page_cost;
	Cost of_pages;
	Cost of_rows;

	get_tablespace_page_costs(rel->reltablespace, NULL, &page_cost);
	of_pages = page_cost * rel->pages;
	of_rows = scan->total_cost - scan->startup_cost - of_pages;
	if (offer->passing_share * rel->tuples >= MANY_LOOKUPS_PER_PAGE * rel->pages)
		of_pages *= share_of_process;
	scan->total_cost = scan->startup_cost + of_pages + offer->passing_share * of_rows +
					   PROBE_COST_PER_ROW * rel->tuples * share_of_process;
	scan->rows = clamp_row_est(scan->rows * offer->passing_share);
	return scan;
}

/*
 * PostgreSQL applies the join's selectivity to the outer rows, of which the filter has left only
 * those that match. So it has charged the join's other clauses for too few rows.
 */
static Cost
cost_of_uncounted_matches(const Offer *offer, const Path *outer)
{
	QualCost others;

	cost_qual_eval(&others, list_difference_ptr(offer->extra->restrictlist, offer->clauses),
				   offer->root);
	return (1 - offer->passing_share) * outer->rows * (cpu_tuple_cost + others.per_tuple);
}

static void
add_join_path(const Offer *offer, Path *outer, Path *inner, bool is_parallel_hash)
{
	JoinCostWorkspace workspace;
	Path *join;

	if (!blt_filter_may_pay(outer->total_cost, inner->rows))
		return;
	initial_cost_hashjoin(offer->root, &workspace, offer->type, offer->clauses, outer, inner,
						  offer->extra, is_parallel_hash);
	join = (Path *) create_hashjoin_path(offer->root, offer->join, offer->type, &workspace,
										 offer->extra, outer, inner, is_parallel_hash,
										 offer->extra->restrictlist, NULL, offer->clauses);
	join->total_cost += cost_of_uncounted_matches(offer, outer);
	if (outer->parallel_aware)
		add_partial_path(offer->join, join);
	else
		add_path(offer->join, join);
}

/*
 * A serial path is not offered beside partial ones, since it would seem too cheap to need workers.
 */
static void
add_paths(const Offer *offer, RelOptInfo *outer, RelOptInfo *inner)
{
	const int workers =
		compute_parallel_worker(outer, outer->pages, -1, max_parallel_workers_per_gather);
	Path *whole_inner = get_cheapest_parallel_safe_total_inner(inner->pathlist);

	if (!offer->join->consider_parallel || workers <= 0 || whole_inner == NULL)
	{
		add_join_path(offer, filtered_scan(offer, outer, 0), inner->cheapest_total_path, false);
		return;
	}
	add_join_path(offer, filtered_scan(offer, outer, workers), whole_inner, false);
	if (enable_parallel_hash && inner->partial_pathlist != NIL)
		add_join_path(offer, filtered_scan(offer, outer, workers),
					  linitial(inner->partial_pathlist), true);
}

void
blt_add_filtered_hash_paths(PlannerInfo *root, RelOptInfo *join, RelOptInfo *outer,
							RelOptInfo *inner, JoinType type, JoinPathExtraData *extra)
{
	Offer offer = {root, join, type, extra};

	if ((type != JOIN_INNER && type != JOIN_SEMI) || !enable_hashjoin || !enable_seqscan ||
		!suits_page_probe(root, outer) || !bms_is_empty(join->lateral_relids) ||
		inner->cheapest_total_path->param_info != NULL)
		return;
	offer.clauses = find_hash_clauses(outer, inner, extra->restrictlist);
	if (offer.clauses == NIL)
		return;
	offer.passing_share = clauselist_selectivity(root, offer.clauses, 0, type, extra->sjinfo) *
						  (type == JOIN_INNER ? inner->rows : 1);

	/* Columns of one key are seldom independent, so only the join's own estimate is trusted. */
	offer.passing_share = Max(offer.passing_share, join->rows / outer->rows);
	if (offer.passing_share > MOST_PASSING_SHARE ||
		contain_volatile_functions((Node *) root->parse))
		return;
	add_paths(&offer, outer, inner);
}
