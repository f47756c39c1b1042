/*
 * Makes the paths of a filtered hash join. It is offered for an inner or semi join of a large heap
 * or partitioned table, on columns that are cheap to test. In a query whose joins may be changed,
 * the filter of such a join is always legal.
 */
#include "postgres.h"

#include "planner/runtime/hash_path.h"

#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "parser/parsetree.h"
#include "utils/lsyscache.h"

#include "executor/scan_node.h"

#include "planner/cost.h"
#include "planner/runtime/equalities.h"
#include "planner/runtime/key_expr.h"
#include "planner/runtime/refusals.h"
#include "planner/runtime/statement.h"
#include "planner/scan_path.h"

/* Each join that the planner tries would make a path for each partition, which takes time. */
#define MOST_PARTITIONS 64

typedef struct Offer
{
	PlannerInfo *root;
	RelOptInfo *join;
	RelOptInfo *outer;
	JoinType type;
	JoinPathExtraData *extra;
	List *clauses;
	int hashed_columns;
	List *column_names; /* of the key, if the table is partitioned */
	List *tables;		/* the outer relation, or its partitions */
	Selectivity passing_share;
} Offer;

/* Returns the outer side's column in a clause that the join can hash, or NULL if it has none. */
static Var *
outer_column_of(const RestrictInfo *clause, const RelOptInfo *outer, const RelOptInfo *inner)
{
	const bool outer_is_left = bms_is_subset(clause->left_relids, outer->relids);
	Var *column = (Var *) blt_key_without_casts(
		list_nth(((OpExpr *) clause->clause)->args, outer_is_left ? 0 : 1), false);

	return bms_is_subset(outer_is_left ? clause->right_relids : clause->left_relids,
						 inner->relids) &&
				   IsA(column, Var) && bms_is_member((int) column->varno, outer->relids) &&
				   column->varattno > 0
			   ? column
			   : NULL;
}

/* An index can look up the values of a hashed key only if they have the column's own type. */
static bool
hashes_cheaply(const OpExpr *clause, Offer *offer)
{
	BltKeyHashing hashing;
	Oid left;
	Oid right;

	op_input_types(clause->opno, &left, &right);
	if (!blt_operator_hashing(clause->opno, exprType(linitial(clause->args)), clause->inputcollid,
							  &hashing))
		return false;
	if (!OidIsValid(hashing.functions[0]))
		return true;
	offer->hashed_columns++;
	return left == right && hashing.is_leakproof &&
		   !blt_is_dear_to_hash(hashing.functions[0], hashing.collation);
}

/* Sets the clauses that the join can hash. Returns false unless a page can be tested by each. */
static bool
find_hash_clauses(Offer *offer, const RelOptInfo *inner)
{
	const Oid table = planner_rt_fetch(offer->outer->relid, offer->root)->relid;
	ListCell *cell;

	foreach (cell, offer->extra->restrictlist)
	{
		RestrictInfo *clause = lfirst(cell);
		const Var *column;

		if (!clause->can_join || !OidIsValid(clause->hashjoinoperator))
			continue;
		column = outer_column_of(clause, offer->outer, inner);
		if (column == NULL || !hashes_cheaply((OpExpr *) clause->clause, offer))
			return false;
		offer->clauses = lappend(offer->clauses, clause);
		if (offer->outer->part_rels != NULL)
			offer->column_names = lappend(offer->column_names,
										  makeString(get_attname(table, column->varattno, false)));
	}
	return offer->clauses != NIL;
}

/* Lookups by such a key go to one partition each, and the scans would try each key in all. */
static bool
is_partitioned_by_key(const Offer *offer, const RelOptInfo *rel)
{
	const Oid table = planner_rt_fetch(rel->relid, offer->root)->relid;
	ListCell *cell;

	for (int i = 0; i < rel->part_scheme->partnatts; i++)
		foreach (cell, pull_var_clause((Node *) rel->partexprs[i], 0))
			if (list_member(
					offer->column_names,
					makeString(get_attname(table, lfirst_node(Var, cell)->varattno, false))))
				return true;
	return false;
}

/* The scan node would visit the table for each row, where such lookups need not. */
static bool
has_index_only_lookups(const RelOptInfo *table)
{
	ListCell *cell;

	foreach (cell, table->pathlist)
		if (((Path *) lfirst(cell))->pathtype == T_IndexOnlyScan &&
			((Path *) lfirst(cell))->param_info != NULL)
			return true;
	return false;
}

/* Lists the heaps that the relation stands for. Returns false unless a scan node suits each. */
static bool
find_tables(Offer *offer, RelOptInfo *rel)
{
	check_stack_depth();
	if (rel == NULL || IS_DUMMY_REL(rel))
		return true;
	if (rel->part_rels == NULL)
	{
		offer->tables = lappend(offer->tables, rel);
		if (has_index_only_lookups(rel))
			return blt_refuse_offer(offer->root, rel, BLT_LOOKUPS_ARE_INDEX_ONLY);
		if (list_length(offer->tables) > MOST_PARTITIONS)
			return blt_refuse_offer(offer->root, offer->outer, BLT_PARTITIONS_ARE_MANY);
		return blt_has_sequential_path(rel) &&
			   blt_may_scan_pages(rel, planner_rt_fetch(rel->relid, offer->root));
	}
	if (is_partitioned_by_key(offer, rel))
		return blt_refuse_offer(offer->root, offer->outer, BLT_KEY_HAS_OTHER_TYPE);
	for (int i = 0; i < rel->nparts; i++)
		if (!find_tables(offer, rel->part_rels[i]))
			return false;
	return true;
}

static Path *
make_outer_path(const Offer *offer, int workers)
{
	List *scans = NIL;
	ListCell *cell;

	foreach (cell, offer->tables)
	{
		Path *scan = blt_create_scan_path(offer->root, lfirst(cell), NULL, workers, NIL);

		blt_cost_filtered_scan(scan, offer->root, offer->passing_share, offer->hashed_columns);
		scans = lappend(scans, scan);
	}
	if (offer->outer->part_rels == NULL && list_length(scans) == 1)
		return linitial(scans);
	return (Path *) create_append_path(offer->root, offer->outer, workers > 0 ? NIL : scans,
									   workers > 0 ? scans : NIL, NIL, NULL, workers,
									   workers > 0 && enable_parallel_append, -1);
}

static void
add_join_path(const Offer *offer, int workers, Path *inner, bool is_parallel_hash)
{
	Path *outer = make_outer_path(offer, workers);
	JoinCostWorkspace workspace;
	Path *join;

	if (!blt_may_pay(outer->total_cost, inner->rows))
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
	Path *whole_inner = get_cheapest_parallel_safe_total_inner(inner->pathlist);
	double pages = 0;
	int workers;
	ListCell *cell;

	foreach (cell, offer->tables)
		pages += lfirst_node(RelOptInfo, cell)->pages;
	workers = compute_parallel_worker(offer->outer, pages, -1, max_parallel_workers_per_gather);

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
		inner->cheapest_total_path->param_info != NULL || outer->rtekind != RTE_RELATION)
		return;
	if (!(find_hash_clauses(&offer, inner) ||
		  blt_refuse_offer(root, outer, BLT_KEY_HAS_OTHER_TYPE)) ||
		!find_tables(&offer, outer) || offer.tables == NIL ||
		!(blt_estimate_passing_share(root, join, outer, inner, type, extra->sjinfo, offer.clauses,
									 &offer.passing_share) ||
		  blt_refuse_offer(root, outer, BLT_MANY_ROWS_MATCH)))
		return;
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
	if (IsA(node, Append) && ((const Append *) node)->appendplans != NIL)
		return blt_counts_on_filter(linitial(((const Append *) node)->appendplans));

	return blt_is_filtered_scan(node);
}
