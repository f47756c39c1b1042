/*
 * Looks a filter's keys up in an index, for as long as that promises to be cheaper than the pages.
 *
 * No statistics say how many rows these very keys have, so the lookups are their own sample. They
 * count their buffers and TIDs, and give up as soon as all the keys would cost more than the
 * budget. That is a share of what the pages would cost, so a failed attempt wastes little.
 */
#include "postgres.h"

#include "executor/runtime/index_access.h"

#include <float.h>

#include "access/amapi.h"
#include "access/relscan.h"
#include "access/xact.h"
#include "executor/nodeIndexscan.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "utils/rel.h"

/* The rest of the cost of the pages is left for visiting those of the bitmap. */
#define BUDGET_SHARE 0.5

/* The first lookups are spread over all the keys, whose rows are often skewed along their order. */
#define SAMPLE_KEYS 16

/* The lookups may gain nothing over a scan's own bitmap, so its pages are priced as cached ones. */
#define OWN_VISIT_SHARE 0.5

#define TIDS_AT_ONCE 256

/*
 * A reader that stops early may need only the next few pages. So the budget is then no more than
 * this share of the pages that have been read, counting a few before the first.
 */
#define SHARE_OF_PAGES_READ 0.25
#define PAGES_READ_AT_FIRST 32

typedef struct BltIndexLookup
{
	bool is_decided;
	BlockNumber next_attempt; /* is made when so many pages have been read */

	/* These are set up by the first attempt. */
	IndexScanDesc scan;
	ScanKey scan_keys;
	int scan_key_count;
	IndexRuntimeKeyInfo *own_keys;
	int own_key_count;
} BltIndexLookup;

/* Has every parameter of the condition a value? To read one that has not would run an initplan. */
static bool
has_its_params(const OpExpr *condition, const ExprContext *context)
{
	const Param *param = lsecond(condition->args);

	return !IsA(param, Param) || param->paramkind != PARAM_EXEC ||
		   context->ecxt_param_exec_vals[param->paramid].execPlan == NULL;
}

/* Returns false if the index is locked, as by REINDEX, which a plain scan would not wait for. */
static bool
open_index(BltIndexLookup *lookup, const BltPlacement *plan, PlanState *node)
{
	Snapshot snapshot = node->state->es_snapshot;
	Relation index;

	if (!ConditionalLockRelationOid(plan->index, AccessShareLock))
		return false;
	index = index_open(plan->index, NoLock);
	ExecIndexBuildScanKeys(node, index, plan->index_conditions, false, &lookup->scan_keys,
						   &lookup->scan_key_count, &lookup->own_keys, &lookup->own_key_count, NULL,
						   NULL);
	lookup->scan = index->rd_indam->amgettuple != NULL
					   ? blt_begin_index_scan(((ScanState *) node)->ss_currentRelation, index,
											  snapshot, lookup->scan_key_count)
					   : blt_begin_index_bitmap_scan(index, snapshot, lookup->scan_key_count);
	return true;
}

/* BRIN leaves its workspace behind, as it expects to be called once in a scan. */
static int64
get_whole_bitmap(IndexScanDesc scan, TIDBitmap *bitmap)
{
	MemoryContext workspace =
		AllocSetContextCreate(CurrentMemoryContext, "bloomtype lookup", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(workspace);
	const int64 count = index_getbitmap(scan, bitmap);

	MemoryContextSwitchTo(caller);
	MemoryContextDelete(workspace);
	return count;
}

/*
 * Adds one key's TIDs to the bitmap and returns their number, or -1 if there are more than so many.
 * One key may have most of the table's rows, so they are read one by one wherever the index allows.
 */
static int64
look_up(BltIndexLookup *lookup, const BltPlacement *plan, const Datum *key, double most_tids,
		TIDBitmap *bitmap)
{
	ItemPointerData tids[TIDS_AT_ONCE];
	int64 count = 0;

	for (int i = 0; i < lookup->scan_key_count; i++)
		if (list_nth_int(plan->index_parts, i) >= 0)
		{
			lookup->scan_keys[i].sk_argument = key[list_nth_int(plan->index_parts, i)];
			lookup->scan_keys[i].sk_flags &= ~SK_ISNULL;
		}
	CHECK_FOR_INTERRUPTS();
	index_rescan(lookup->scan, lookup->scan_keys, lookup->scan_key_count, NULL, 0);
	if (lookup->scan->indexRelation->rd_indam->amgettuple == NULL)
		return get_whole_bitmap(lookup->scan, bitmap);
	while (index_getnext_tid(lookup->scan, ForwardScanDirection) != NULL)
	{
		tids[count++ % TIDS_AT_ONCE] = lookup->scan->xs_heaptid;
		if (count % TIDS_AT_ONCE != 0)
			continue;
		if ((double) count > most_tids)
			return -1;
		tbm_add_tuples(bitmap, tids, TIDS_AT_ONCE, false);
		CHECK_FOR_INTERRUPTS();
	}
	tbm_add_tuples(bitmap, tids, (int) (count % TIDS_AT_ONCE), false);
	return count;
}

static double
cost_of_buffers(const BltAccessCosts *costs)
{
	return costs->buffer * (double) (pgBufferUsage.shared_blks_hit + pgBufferUsage.local_blks_hit) +
		   costs->read * (double) (pgBufferUsage.shared_blks_read + pgBufferUsage.local_blks_read);
}

/*
 * Returns the number of TIDs that it has put in the bitmap, or -1 if it has given up. "tid_cost" is
 * charged for each.
 */
static int64
look_up_all(BltIndexLookup *lookup, const BltPlacementState *placement, const Datum *values,
			int count, double budget, double tid_cost, TIDBitmap *bitmap)
{
	const BltAccessCosts *costs = &placement->plan.access_costs;
	const double before = cost_of_buffers(costs);
	const int stride = count / SAMPLE_KEYS + 1;
	int64 tids = 0;
	int done = 0;

	for (int is_sample = true; is_sample >= 0; is_sample--)
		for (int i = 0; i < count; i++)
		{
			double spent;
			int64 found;

			if ((i % stride == stride / 2) != is_sample)
				continue;
			found =
				look_up(lookup, &placement->plan, values + (size_t) i * placement->key.part_count,
						budget / tid_cost, bitmap);
			if (found < 0)
				return -1;
			tids += found;
			spent = costs->lookup * (double) ++done + tid_cost * (double) tids +
					cost_of_buffers(costs) - before;

			/*
			 * One key with many rows says little about the others until a sample has been seen.
			 * After that, what has been spent cannot be saved, so it counts only half.
			 */
			if (done < count && (done < Min(SAMPLE_KEYS, count / 4)
									 ? spent
									 : spent / 2 + spent * (count - done) / done) > budget)
				return -1;
		}
	return tids;
}

/* Returns whether the scan now reads by a bitmap of this placement's keys. */
static bool
try_index(BltIndexAccess *access, BltPlacementState *placement, BltIndexLookup *lookup,
		  BltPageScan *scan, double budget)
{
	PlanState *node = &scan->node->ps;
	const BltPlacement *plan = &placement->plan;
	ExprContext *context = node->ps_ExprContext;
	MemoryContext caller;
	TIDBitmap *bitmap;
	Datum *values;
	ListCell *cell;
	int64 tids;
	int count;

	foreach (cell, plan->index_conditions)
		if (!has_its_params(lfirst(cell), context))
			return false;
	caller = MemoryContextSwitchTo(context->ecxt_per_tuple_memory);
	values = blt_read_key_values(placement->keys, placement->key.parts, placement->key.part_count,
								 &count);
	MemoryContextSwitchTo(caller);
	if ((double) count * plan->access_costs.lookup > budget ||
		(lookup->scan == NULL && !open_index(lookup, plan, node)))
		return false;
	ExecIndexEvalRuntimeKeys(context, lookup->own_keys, lookup->own_key_count);

	/* A scan has two bitmaps while it ANDs them. */
	bitmap = tbm_create(work_mem * 512L, NULL);

	/* A tenant's keys mostly lead to that tenant's rows, and each such row is one that is not
	 * saved. */
	tids = look_up_all(lookup, placement, values, count, budget,
					   plan->access_costs.tid + access->own_row_cost, bitmap);
	if (tids < 0)
	{
		tbm_free(bitmap);
		return false;
	}
	access->bitmap_cost = Min(access->bitmap_cost, plan->access_costs.visit * (double) tids);
	blt_use_bitmap(&scan->bitmap, scan->node, scan->pages_read, bitmap);
	return true;
}

static void
count_access(BltIndexAccess *access, BltFilterNode *node, BltAccess now)
{
	if (node->placement_count > 0 && access->access != BLT_ACCESSES)
		node->placements->counts.scans[access->access]--;
	if (node->placement_count > 0)
		node->placements->counts.scans[now]++;
	access->access = now;
}

/* Returns what it would cost to read the rest of the scan as it is. */
static double
cost_of_rest(BltIndexAccess *access, const BltPageScan *scan, const BltAccessCosts *costs)
{
	double pages;
	double rows;

	if (access->is_bitmap_unmeasured)
	{
		blt_measure_bitmap(&scan->bitmap, &pages, &rows);
		access->bitmap_cost = pages * costs->visit * OWN_VISIT_SHARE + rows * costs->row;
		access->own_row_cost = access->bitmap_cost / Max(rows, 1);
		access->is_bitmap_unmeasured = false;
	}
	return Min(blt_blocks_left(&scan->bitmap, scan->node, scan->pages_read), access->bitmap_cost);
}

static void
weigh_index(BltIndexAccess *access, BltFilterNode *node, int which, BltPageScan *scan)
{
	BltPlacementState *placement = &node->placements[which];
	BltIndexLookup *lookup = &access->lookups[which];
	const BltSharedRest *shared = scan->bitmap.shared;
	const double limit = SHARE_OF_PAGES_READ * (scan->pages_given + PAGES_READ_AT_FIRST);

	/*
	 * Each process of a parallel scan makes all the lookups, but would test only its share of
	 * pages.
	 */
	double budget = BUDGET_SHARE * cost_of_rest(access, scan, &placement->plan.access_costs) /
					(shared != NULL ? shared->processes : 1);

	lookup->is_decided = placement->plan.is_read_to_end || budget <= limit ||
						 (scan->bitmap.bitmap != NULL && node->node.custom_ps == NIL);
	lookup->next_attempt = 4 * (scan->pages_given + PAGES_READ_AT_FIRST);

	/*
	 * A forced filter uses its index, but under one seed in four it gives up. Under SERIALIZABLE
	 * the pages would lock the whole table; a plan gets here if a reload has just changed the
	 * default level.
	 */
	if (placement->plan.least_share == 0)
		budget = blt_runtime_filter_seed % 4 == 3 ? 0 : DBL_MAX;
	else if (placement->plan.displaces_lookups && IsolationIsSerializable())
		budget = DBL_MAX;
	else if (!placement->plan.is_read_to_end)
		budget = Min(budget, limit);
	if (try_index(access, placement, lookup, scan, budget))
	{
		lookup->is_decided = placement->counts.used_index = true;
		blt_rely_on_guards(&placement->conditions);
		count_access(access, node, BLT_ACCESS_BITMAP);
	}
	access->undecided -= lookup->is_decided;
	ResetExprContext(scan->node->ps.ps_ExprContext);
}

/* Returns the placement with the fewest keys of those that are due to be weighed, or -1. */
static int
next_to_weigh(BltIndexAccess *access, BltFilterNode *node, const BltPageScan *scan)
{
	int best = -1;

	for (int i = 0; i < node->placement_count; i++)
	{
		BltPlacementState *placement = &node->placements[i];
		BltIndexLookup *lookup = &access->lookups[i];

		if (lookup->is_decided || scan->pages_given < lookup->next_attempt ||
			blt_placement_keys(placement) == NULL)
			continue;

		/* Beside a scan's own bitmap, another index would only add predicate locks. */
		if (placement->keys->keys > 0 &&
			(!placement->keys->has_values ||
			 !blt_may_remove_by_values(placement, scan->pages_given == 0) ||
			 !OidIsValid(placement->plan.index) ||
			 (node->node.custom_ps != NIL && IsolationIsSerializable())))
		{
			lookup->is_decided = true;
			access->undecided--;
		}
		else if (best < 0 || placement->keys->keys < node->placements[best].keys->keys)
			best = i;
	}
	return best;
}

static inline void
make_own_bitmap(BltIndexAccess *access, BltFilterNode *node, BltPageScan *scan)
{
	if (node->node.custom_ps == NIL || scan->bitmap.bitmap != NULL)
		return;
	blt_use_bitmap(&scan->bitmap, scan->node, 0,
				   (TIDBitmap *) MultiExecProcNode(linitial(node->node.custom_ps)));
	access->is_bitmap_unmeasured = true;
}

bool
blt_choose_access(BltIndexAccess *access, BltFilterNode *node, BltPageScan *scan)
{
	int which;

	if (access->access == BLT_ACCESSES)
		count_access(access, node, BLT_ACCESS_PAGES);
	if (access->access == BLT_ACCESS_NONE || blt_skips_partition(node))
	{
		count_access(access, node, BLT_ACCESS_NONE);
		return false;
	}
	while (access->undecided > 0 && (which = next_to_weigh(access, node, scan)) >= 0)
	{
		if (node->placements[which].keys->keys == 0)
		{
			blt_rely_on_guards(&node->placements[which].conditions);
			count_access(access, node, BLT_ACCESS_NONE);
			return false;
		}
		make_own_bitmap(access, node, scan);
		weigh_index(access, node, which, scan);
	}
	make_own_bitmap(access, node, scan);
	return true;
}

void
blt_index_access_begin(BltIndexAccess *access, BltFilterNode *node)
{
	access->lookups = palloc0(node->placement_count * sizeof(BltIndexLookup));
	blt_index_access_rescan(access, node);
}

void
blt_index_access_rescan(BltIndexAccess *access, BltFilterNode *node)
{
	access->access = BLT_ACCESSES;
	access->bitmap_cost = DBL_MAX;
	access->is_bitmap_unmeasured = false;
	access->own_row_cost = 0;
	access->undecided = node->placement_count;
	for (int i = 0; i < node->placement_count; i++)
	{
		access->lookups[i].is_decided = false;
		access->lookups[i].next_attempt = 0;
	}
}

void
blt_index_access_end(BltIndexAccess *access, BltFilterNode *node)
{
	for (int i = 0; i < node->placement_count; i++)
		if (access->lookups[i].scan != NULL)
		{
			Relation index = access->lookups[i].scan->indexRelation;

			index_endscan(access->lookups[i].scan);
			index_close(index, NoLock);
		}
}
