/*
 * The planner's estimate. A lookup costs what a B-tree's would in the largest run, a descent in
 * each of the others, which are small enough to stay in memory, and the rows that it reads in vain.
 * A scan of several conditions also pays for the TIDs that it reads only to intersect them.
 */
#include "postgres.h"

#include <math.h>

#include "access/genam.h"
#include "miscadmin.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "utils/array.h"
#include "utils/lsyscache.h"
#include "utils/selfuncs.h"

#include "compat/index_api.h"
#include "index/am.h"
#include "index/conditions.h"
#include "index/tree.h"

/* In operators, as btcostestimate charges for each page of a descent. */
#define PAGE_OPERATORS 50

/* What a scan will make of a clause: some conditions (conditions.h) that are all alike. */
typedef struct ClauseEstimate
{
	IndexClause *clause;
	double conditions;
	double hashes;			 /* of each condition; none if the clause cannot narrow the scan */
	Selectivity selectivity; /* of each condition; known only if the scan has several */
} ClauseEstimate;

static ClauseEstimate
estimate_clause(PlannerInfo *root, const IndexOptInfo *index, IndexClause *clause)
{
	Expr *qual = linitial_node(RestrictInfo, clause->indexquals)->clause;
	ClauseEstimate estimate = {.clause = clause, .conditions = 1, .hashes = 1};

	if (IsA(qual, NullTest))
		estimate.hashes = ((NullTest *) qual)->nulltesttype == IS_NULL;
	else if (IsA(qual, ScalarArrayOpExpr))
		estimate.hashes =
			blt_estimate_array_length(root, lsecond(((ScalarArrayOpExpr *) qual)->args));
	else
	{
		OpExpr *operator= castNode(OpExpr, qual);
		int strategy = get_op_opfamily_strategy(operator->opno, index->opfamily[clause->indexcol]);

		if (strategy == BLT_STRATEGY_OVERLAPS)
			estimate.hashes = blt_estimate_array_length(root, lsecond(operator->args));
		else if (strategy == BLT_STRATEGY_CONTAINS)
			estimate.conditions = Min(blt_estimate_array_length(root, lsecond(operator->args)),
									  BLT_MAX_REQUIRED_ELEMENTS);
	}
	return estimate;
}

static int
compare_selectivity(const void *a, const void *b)
{
	double difference =
		((const ClauseEstimate *) a)->selectivity - ((const ClauseEstimate *) b)->selectivity;

	return (difference > 0) - (difference < 0);
}

/*
 * The cost of the TIDs that a scan of several conditions reads and does not return. It reads all of
 * the rarest condition's. Of each other one it reads all too, or else skips to each TID that is
 * still left, whichever is less.
 *
 * Decoding and comparing a TID counts as one operator. A leaf counts as a sequential read, since
 * the long lists belong to the common keys, whose leaves are the likeliest to be in memory.
 */
static Cost
cost_of_intersecting(PlannerInfo *root, const IndexOptInfo *index, ClauseEstimate *clauses,
					 int count)
{
	double left = index->tuples;
	double read = 0;

	/* The planner estimates only all of an array's elements together, so each gets an equal share.
	 */
	for (int i = 0; i < count; i++)
		clauses[i].selectivity =
			pow(clauselist_selectivity(root, clauses[i].clause->indexquals, (int) index->rel->relid,
									   JOIN_INNER, NULL),
				1 / clauses[i].conditions);
	qsort(clauses, count, sizeof(ClauseEstimate), compare_selectivity);
	for (int i = 0; i < count; i++)
		for (int j = 0; j < clauses[i].conditions; j++)
		{
			read += Min(clauses[i].selectivity * index->tuples,
						left * clauses[i].hashes * BLT_TIDS_PER_LOOKUP);
			left *= clauses[i].selectivity;
		}
	return Max(read - left, 0) * (cpu_operator_cost + seq_page_cost / BLT_ENTRIES_PER_LEAF);
}

/* Asks the metapage how many pages one lookup visits, and how many rows it reads in vain. */
static void
describe_lookup(const IndexOptInfo *info, double *pages, double *false_rows)
{
	Relation index;
	BltIndexView view;

	*pages = 2;
	*false_rows = 0;
	if (info->hypothetical)
		return;
	index = index_open(info->indexoid, NoLock);
	blt_view_init(&view, index);
	blt_view_refresh(&view);
	index_close(index, NoLock);

	*pages = 0;
	for (int i = 0; i < view.meta.run_count; i++)
		*pages += view.meta.runs[i].height + 1;
	*false_rows = blt_view_false_rows(&view);
}

/* A scan with no condition reads the whole index for each window. An index-only one reads the
 * table. */
static Cost
cost_of_reading_all(const IndexPath *path)
{
	const IndexOptInfo *index = path->indexinfo;
	double windows = ceil(2 * index->tuples * sizeof(uint64) / (work_mem * 1024.0));
	Cost cost = windows * index->tuples * index->nkeycolumns * cpu_operator_cost;

	if (path->path.pathtype == T_IndexOnlyScan)
		cost += index->rel->pages * seq_page_cost + index->tuples * cpu_tuple_cost;
	return cost;
}

void
blt_index_estimate_cost(PlannerInfo *root, IndexPath *path, double loop_count, Cost *startup_cost,
						Cost *total_cost, Selectivity *selectivity, double *correlation,
						double *pages)
{
	const IndexOptInfo *index = path->indexinfo;
	IndexPath narrowing = *path;
	GenericCosts costs = {0};
	ClauseEstimate *clauses = palloc(list_length(path->indexclauses) * sizeof(ClauseEstimate));
	int count = 0;
	double conditions = 0;
	double lookups = 0;
	double lookup_pages;
	double false_rows;
	Cost search;
	ListCell *cell;

	/* A clause that the scan leaves to the recheck must not lower the number of rows fetched. */
	narrowing.indexclauses = NIL;
	foreach (cell, path->indexclauses)
	{
		ClauseEstimate estimate = estimate_clause(root, index, lfirst(cell));

		if (estimate.conditions * estimate.hashes == 0)
			continue;
		narrowing.indexclauses = lappend(narrowing.indexclauses, estimate.clause);
		clauses[count++] = estimate;
		conditions += estimate.conditions;
		lookups += estimate.conditions * estimate.hashes;
	}
	genericcostestimate(root, &narrowing, loop_count, &costs);
	describe_lookup(index, &lookup_pages, &false_rows);
	search = lookups > 0 ? lookups * lookup_pages * PAGE_OPERATORS * cpu_operator_cost
						 : cost_of_reading_all(path);

	/* A row that one condition finds in vain will hardly meet another. */
	if (count == 1)
		costs.indexSelectivity += lookups * false_rows / Max(index->rel->tuples, 1);

	*startup_cost = costs.indexStartupCost + search;
	*total_cost = costs.indexTotalCost + search;
	if (conditions > 1)
		*total_cost += cost_of_intersecting(root, index, clauses, count);
	*selectivity = Min(costs.indexSelectivity, 1);
	*correlation = 0;
	*pages = costs.numIndexPages;
}
