/*
 * The planner's estimate. A lookup costs what a B-tree's would in the largest run, a descent in
 * each of the others, which are small enough to stay in memory, and the rows that it reads in vain.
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

#include "index/am.h"
#include "index/meta.h"

/* In operators, as btcostestimate charges for each page of a descent. */
#define PAGE_OPERATORS 50

/* How many hashes a clause looks up. None means that it cannot narrow the scan. */
static double
count_lookups(PlannerInfo *root, const IndexOptInfo *index, const IndexClause *clause)
{
	Expr *qual = linitial_node(RestrictInfo, clause->indexquals)->clause;
	Node *array;

	if (IsA(qual, NullTest))
		return ((NullTest *) qual)->nulltesttype == IS_NULL;
	if (IsA(qual, ScalarArrayOpExpr))
		array = lsecond(((ScalarArrayOpExpr *) qual)->args);
	else if (get_op_opfamily_strategy(castNode(OpExpr, qual)->opno,
									  index->opfamily[clause->indexcol]) != BLT_STRATEGY_EQUAL)
		array = lsecond(((OpExpr *) qual)->args);
	else
		return 1;
#if PG_VERSION_NUM >= 170000
	return estimate_array_length(root, array);
#else
	return estimate_array_length(array);
#endif
}

/* The pages that one lookup visits, and the rows that it reads in vain. */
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

/* With no condition, the whole index is read for each window, and then the table. */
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
	double lookups = 0;
	double lookup_pages;
	double false_rows;
	Cost search;
	ListCell *cell;

	narrowing.indexclauses = NIL;
	foreach (cell, path->indexclauses)
	{
		double count = count_lookups(root, index, lfirst(cell));

		if (count > 0)
			narrowing.indexclauses = lappend(narrowing.indexclauses, lfirst(cell));
		lookups += count;
	}
	genericcostestimate(root, &narrowing, loop_count, &costs);
	describe_lookup(index, &lookup_pages, &false_rows);
	search = lookups > 0 ? lookups * lookup_pages * PAGE_OPERATORS * cpu_operator_cost
						 : cost_of_reading_all(path);

	/* A row that one condition finds in vain will hardly meet another. */
	if (list_length(narrowing.indexclauses) == 1)
		costs.indexSelectivity += lookups * false_rows / Max(index->rel->tuples, 1);

	*startup_cost = costs.indexStartupCost + search;
	*total_cost = costs.indexTotalCost + search;
	*selectivity = Min(costs.indexSelectivity, 1);
	*correlation = 0;
	*pages = costs.numIndexPages;
}
