/*
 * The planner's estimate. The metapage tells how many pages a key reads and how many filters pass
 * it by chance, so this needs no statistics.
 */
#include "postgres.h"

#include <math.h>

#include "access/genam.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"
#include "utils/spccache.h"

#include "compat/index_api.h"
#include "sliced/am.h"
#include "sliced/conditions.h"
#include "sliced/key_set.h"
#include "sliced/walk.h"

/* Probing a filter that lies out of line reads its first chunk, and the chunk with the key's bits.
 */
#define PAGES_PER_STORED_PROBE 2

/* Finding a page and testing its slices or blocks takes about as long as this many operators. */
#define PAGE_OPERATORS 20

/* Can the keys, as far as the planner knows them, probe filters of this kind of family? */
static bool
can_probe(PlannerInfo *root, OpExpr *qual, uint8 kind)
{
	const Oid type = getBaseType(get_base_element_type(exprType(lsecond(qual->args))));
	const BltKeyType *key_type = blt_key_type(type);
	const Const *keys;
	BltKeySet set;

	if (key_type == NULL)
		return type_is_rowtype(type) && (kind == BLT_KIND_ROW || kind == BLT_KIND_NONE);
	if (kind == BLT_KIND_NONE || kind == key_type->kind)
		return true;
	if (key_type->kind != BLT_KIND_TEXT || !blt_can_read_as(key_type->kind, kind))
		return blt_can_read_as(key_type->kind, kind);

	keys = (const Const *) estimate_expression_value(root, lsecond(qual->args));
	if (!IsA(keys, Const) || keys->constisnull)
		return true;
	blt_key_set_init(&set, keys->constvalue, qual->inputcollid);
	return !blt_key_set_add(&set, &(BltFamily){.kind = kind})->is_refused;
}

typedef struct Refusals
{
	uint32 kinds;
	double refused;
	double columns;
} Refusals;

static void
count_refusals(BltPart *part, void *state)
{
	Refusals *refusals = state;

	while (blt_part_next(part))
	{
		refusals->columns += part->group.matrix.width;
		if ((refusals->kinds & blt_kind_bit(part->group.kind)) != 0)
			refusals->refused += part->group.matrix.width;
	}
}

/* The share of filters that cannot take the keys. Only a mixed column has its directories read. */
static Selectivity
refused_share(PlannerInfo *root, Relation index, uint32 kinds, OpExpr *qual)
{
	Refusals refusals = {0};

	for (int kind = 0; kind < BLT_KIND_COUNT; kind++)
		if ((kinds & blt_kind_bit(kind)) != 0 && !can_probe(root, qual, kind))
			refusals.kinds |= blt_kind_bit(kind);
	if (refusals.kinds == 0 || refusals.kinds == kinds)
		return refusals.kinds != 0;
	blt_sliced_walk(index, count_refusals, &refusals);
	return refusals.refused / Max(refusals.columns, 1);
}

/* As for a bitmap's pages, a larger share of the file is read more nearly in order. */
static Cost
cost_of_pages(PlannerInfo *root, const IndexOptInfo *index, double pages, double loop_count)
{
	const double all = Max(index->pages, 1);
	double random_cost;
	double sequential_cost;
	double fetched = Min(pages, all);

	get_tablespace_page_costs(index->reltablespace, &random_cost, &sequential_cost);
	if (loop_count > 1)
		fetched = index_pages_fetched(pages * loop_count, index->pages, all, root) / loop_count;
	return fetched * (random_cost - (random_cost - sequential_cost) * sqrt(Min(pages / all, 1)));
}

/*
 * The planner charges a scan nothing for values that lie out of line, although reading them is then
 * nearly all of its work. This returns the share of that work which it does charge. The index's
 * cost is scaled by the same, so that the two compare as they really do.
 */
static double
charged_share(const IndexOptInfo *index, const BltSlicedSummary *summary)
{
	const RelOptInfo *table = index->rel;
	const double out_of_line = Max(1 - (double) table->pages * BLCKSZ / Max(summary->size, 1), 0);
	const Cost charged = table->pages * seq_page_cost + table->tuples * cpu_operator_cost;
	const Cost uncharged = index->tuples * out_of_line * PAGES_PER_STORED_PROBE * seq_page_cost;

	return uncharged > 0 ? charged / (charged + uncharged) : 1;
}

void
blt_sliced_estimate_cost(PlannerInfo *root, IndexPath *path, double loop_count, Cost *startup_cost,
						 Cost *total_cost, Selectivity *selectivity, double *correlation,
						 double *pages)
{
	const IndexOptInfo *info = path->indexinfo;
	const double rows = Max(info->tuples, 1);
	Relation index = info->hypothetical ? NULL : index_open(info->indexoid, NoLock);
	BltSlicedSummary summary = {.false_rows = rows * BLT_DEFAULT_FPR,
								.lookup_pages = sqrt(info->pages)};
	Selectivity passing = 1;
	double keys_in_all = 0;
	ListCell *cell;

	blt_sliced_rewrite_conditions(root, path);
	if (index != NULL)
	{
		BltSlicedMeta meta;

		blt_sliced_meta_read(index, &meta);
		summary = blt_sliced_summarize(&meta);
	}

	/* As the estimate of a probe does, this expects one filter to hold each key. */
	foreach (cell, path->indexclauses)
	{
		OpExpr *qual = castNode(
			OpExpr,
			linitial_node(RestrictInfo, lfirst_node(IndexClause, cell)->indexquals)->clause);
		const double keys = blt_estimate_array_length(root, lsecond(qual->args));
		const Selectivity refused = refused_share(root, index, summary.kinds, qual);

		passing *= 1 - (1 - refused) * pow(1 - Min((summary.false_rows + 1) / rows, 1), keys);
		keys_in_all += keys;
	}
	if (index != NULL)
		index_close(index, NoLock);

	*pages = Max(keys_in_all, 1) * summary.lookup_pages;
	*startup_cost =
		index_other_operands_eval_cost(root, get_quals_from_indexclauses(path->indexclauses)) +
		charged_share(info, &summary) *
			(cost_of_pages(root, info, *pages, loop_count) +
			 *pages * PAGE_OPERATORS * cpu_operator_cost + passing * rows * cpu_index_tuple_cost);
	*total_cost = *startup_cost;
	*pages = Min(*pages, info->pages);
	*selectivity = passing * Min(rows / Max(info->rel->tuples, 1), 1);
	*correlation = 0;
}
