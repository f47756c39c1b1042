/*
 * The planner's estimate. A lookup costs what a B-tree's would in the largest run, a descent in
 * each of the others, which are small enough to stay in memory, and the rows that it reads in vain.
 * A scan of several conditions also pays for the TIDs that it reads only to intersect them.
 */
#include "postgres.h"

#include <math.h>

#include "access/genam.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "utils/array.h"
#include "utils/lsyscache.h"
#include "utils/selfuncs.h"

#include "compat/index_api.h"
#include "index/am.h"
#include "index/columns.h"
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
	bool names_values;		 /* it is an equality, a list of them, or IS NULL */
	Selectivity selectivity; /* of each condition; known only if the scan has several */
} ClauseEstimate;

/* What the metapage says. */
typedef struct IndexShape
{
	BltLayout layout;
	double entries;
	double lookup_pages; /* that one lookup visits */
	double false_rows;	 /* that it reads in vain */
} IndexShape;

static void
count_scalar(uint64 hash, void *count)
{
	*(double *) count += hash != blt_index_marker(BLT_MARKER_NO_ELEMENTS, 0);
}

/* Estimates how many elements the operand of @> or && has. */
static double
estimate_elements(PlannerInfo *root, Node *operand)
{
	double count = 0;

	if (getBaseType(exprType(operand)) != JSONBOID)
		return blt_estimate_array_length(root, operand);
	operand = estimate_expression_value(root, operand);
	if (!IsA(operand, Const) || ((Const *) operand)->constisnull)
		return 1;
	blt_index_hash_jsonb(0, ((Const *) operand)->constvalue, count_scalar, &count);
	return count;
}

static ClauseEstimate
estimate_clause(PlannerInfo *root, const IndexOptInfo *index, IndexClause *clause)
{
	Expr *qual = linitial_node(RestrictInfo, clause->indexquals)->clause;
	Oid family = index->opfamily[clause->indexcol];
	ClauseEstimate estimate = {.clause = clause, .conditions = 1, .hashes = 1};

	if (IsA(qual, NullTest))
	{
		estimate.names_values = ((NullTest *) qual)->nulltesttype == IS_NULL;
		estimate.hashes = estimate.names_values;
	}
	else if (IsA(qual, ScalarArrayOpExpr))
	{
		ScalarArrayOpExpr *list = (ScalarArrayOpExpr *) qual;

		estimate.names_values = get_op_opfamily_strategy(list->opno, family) == BLT_STRATEGY_EQUAL;
		estimate.hashes = blt_estimate_array_length(root, lsecond(list->args));
	}
	else
	{
		OpExpr *call = castNode(OpExpr, qual);
		int strategy = get_op_opfamily_strategy(call->opno, family);

		estimate.names_values = strategy == BLT_STRATEGY_EQUAL;
		if (strategy == BLT_STRATEGY_OVERLAPS)
			estimate.hashes = estimate_elements(root, lsecond(call->args));
		else if (strategy == BLT_STRATEGY_CONTAINS)
			estimate.conditions =
				Min(estimate_elements(root, lsecond(call->args)), BLT_MAX_REQUIRED_ELEMENTS);
	}
	return estimate;
}

/*
 * Returns how many whole keys a scan looks up, or 0 if it goes another way. In the first case only
 * the clauses that name values are left, since the scan leaves the others to the recheck.
 */
static double
keep_whole_key(const IndexOptInfo *index, BltLayout layout, ClauseEstimate *clauses, int *count)
{
	double values = 0;
	double combinations = 1;
	int kept = 0;

	for (int column = 0; column < index->nkeycolumns; column++)
	{
		double fewest = INFINITY;

		for (int i = 0; i < *count; i++)
			if (clauses[i].clause->indexcol == column && clauses[i].names_values)
				fewest = Min(fewest, clauses[i].hashes);
		if (isinf(fewest))
			return 0;
		values += fewest;
		combinations *= fewest;
	}
	if (!blt_looks_up_whole_keys(layout, values, combinations))
		return 0;
	for (int i = 0; i < *count; i++)
		if (clauses[i].names_values)
			clauses[kept++] = clauses[i];
	*count = kept;
	return combinations;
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

static IndexShape
describe_index(const IndexOptInfo *info)
{
	IndexShape shape = {.entries = info->tuples};
	Relation index;
	BltIndexView view;

	if (info->hypothetical)
	{
		shape.layout = info->nkeycolumns > 1 ? BLT_LAYOUT_BOTH : BLT_LAYOUT_COLUMNS;
		shape.entries *= info->nkeycolumns;
		shape.lookup_pages = 2;
		return shape;
	}
	index = index_open(info->indexoid, NoLock);
	shape.layout = blt_index_layout(index);
	blt_view_init(&view, index);
	blt_view_refresh(&view);
	index_close(index, NoLock);

	shape.entries = Max(shape.entries, (double) blt_view_entries(&view));
	for (int i = 0; i < view.meta.run_count; i++)
		shape.lookup_pages += view.meta.runs[i].height + 1;
	shape.false_rows = blt_view_false_rows(&view);
	return shape;
}

/*
 * A scan with no condition reads the whole index for each window. An index-only one reads the table
 * too.
 */
static Cost
cost_of_reading_all(const IndexPath *path, double entries)
{
	const IndexOptInfo *index = path->indexinfo;
	double windows = ceil(2 * index->tuples * sizeof(uint64) / (work_mem * 1024.0));
	Cost cost = windows * entries * cpu_operator_cost;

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
	IndexShape shape = describe_index(index);
	double whole_keys;
	Cost search;
	ListCell *cell;

	foreach (cell, path->indexclauses)
	{
		clauses[count] = estimate_clause(root, index, lfirst(cell));
		count += clauses[count].conditions * clauses[count].hashes > 0;
	}
	whole_keys = keep_whole_key(index, shape.layout, clauses, &count);
	if (whole_keys == 0 && shape.layout == BLT_LAYOUT_KEY)
		count = 0;

	/* A clause that the scan leaves to the recheck must not lower the number of rows fetched. */
	narrowing.indexclauses = NIL;
	for (int i = 0; i < count; i++)
	{
		narrowing.indexclauses = lappend(narrowing.indexclauses, clauses[i].clause);
		conditions += clauses[i].conditions;
		lookups += clauses[i].conditions * clauses[i].hashes;
	}
	if (whole_keys > 0)
	{
		conditions = 1;
		lookups = whole_keys;
	}
	genericcostestimate(root, &narrowing, loop_count, &costs);
	search = lookups > 0 ? lookups * shape.lookup_pages * PAGE_OPERATORS * cpu_operator_cost
						 : cost_of_reading_all(path, shape.entries);

	/* A row that one condition finds in vain will hardly meet another. */
	if (count == 1 || whole_keys > 0)
		costs.indexSelectivity += lookups * shape.false_rows / Max(index->rel->tuples, 1);

	*startup_cost = costs.indexStartupCost + search;
	*total_cost = costs.indexTotalCost + search;
	if (conditions > 1)
		*total_cost += cost_of_intersecting(root, index, clauses, count);
	*selectivity = Min(costs.indexSelectivity, 1);
	*correlation = 0;
	*pages = costs.numIndexPages;
}
