/* Looks keys up one by one, first a sample and then the rest, and counts what that costs. */
#include "postgres.h"

#include "executor/runtime/key_lookups.h"

#include "access/amapi.h"
#include "access/relscan.h"
#include "executor/nodeIndexscan.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "storage/lmgr.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/syscache.h"

#include "compat/bitmap.h"

/* The first lookups are spread over all the keys, whose rows are often skewed along their order. */
#define SAMPLE_KEYS 16

#define TIDS_AT_ONCE 256

typedef struct Attempt
{
	BltKeyLookups *lookups;
	const BltPlacementState *placement;
	const Datum *keys;
	int key_count;
	double budget;
	double tid_cost;
	int sharers; /* the processes among which the lookups are expected to be divided */

	TIDBitmap *bitmap;
	double buffers_before; /* the cost of those that the process had used before the attempt */
	int done;			   /* keys that this process has looked up */
	int64 tids;			   /* that it has found for them */
	int64 others_tids;	   /* that other processes have found for it */
	int reached;		   /* keys that this or some other process has begun */

	/* The TIDs of a claimed batch. The count is -1 outside one, or if they are too many. */
	ItemPointerData *batch;
	int batch_count;
} Attempt;

/* Has every parameter of the condition a value? To read one that has not would run an initplan. */
static bool
has_its_params(const OpExpr *condition, const ExprContext *context)
{
	const Param *param = lsecond(condition->args);

	return !IsA(param, Param) || param->paramkind != PARAM_EXEC ||
		   context->ecxt_param_exec_vals[param->paramid].execPlan == NULL;
}

/* Each value is computed once for all the keys, so JIT would not repay its compiling. */
void
blt_key_lookups_begin(BltKeyLookups *lookups, const BltPlacement *plan, PlanState *node)
{
	const int jit_flags = node->state->es_jit_flags;
	ListCell *cell;

	node->state->es_jit_flags = 0;
	foreach (cell, plan->index_conditions)
	{
		Expr *value = lsecond(lfirst_node(OpExpr, cell)->args);

		lookups->values =
			lappend(lookups->values, IsA(value, Const) ? NULL : ExecInitExpr(value, node));
	}
	node->state->es_jit_flags = jit_flags;
}

/* Each value that is no constant is left NULL. */
static void
build_scan_keys(BltKeyLookups *lookups, const BltPlacement *plan, PlanState *node, Relation index)
{
	List *conditions = copyObjectImpl(plan->index_conditions);
	IndexRuntimeKeyInfo *runtime_keys = NULL;
	int runtime_key_count = 0;
	ListCell *cell;

	foreach (cell, conditions)
	{
		List *arguments = lfirst_node(OpExpr, cell)->args;

		if (!IsA(lsecond(arguments), Const))
			lsecond(arguments) = makeNullConst(exprType(lsecond(arguments)), -1, InvalidOid);
	}
	ExecIndexBuildScanKeys(node, index, conditions, false, &lookups->scan_keys,
						   &lookups->scan_key_count, &runtime_keys, &runtime_key_count, NULL, NULL);
	Assert(runtime_key_count == 0);
}

static void
compute_values(BltKeyLookups *lookups, ExprContext *context)
{
	for (int i = 0; i < lookups->scan_key_count; i++)
	{
		ExprState *value = list_nth(lookups->values, i);

		if (value != NULL)
			ExecIndexEvalRuntimeKeys(
				context,
				&(IndexRuntimeKeyInfo){&lookups->scan_keys[i], value,
									   TypeIsToastable(exprType((Node *) value->expr))},
				1);
	}
}

/*
 * Returns false if the index is locked, as by REINDEX, which a plain scan would not wait for. On a
 * standby it may also be gone, since the primary drops it without waiting for this query.
 */
static bool
lock_index(Oid index)
{
	if (!ConditionalLockRelationOid(index, AccessShareLock))
		return false;
	if (SearchSysCacheExists1(INDEXRELID, ObjectIdGetDatum(index)) && get_index_isvalid(index))
		return true;
	UnlockRelationOid(index, AccessShareLock);
	return false;
}

static bool
open_index(BltKeyLookups *lookups, const BltPlacement *plan, PlanState *node)
{
	Snapshot snapshot = node->state->es_snapshot;
	Relation index;

	if (!lock_index(plan->index))
		return false;
	index = index_open(plan->index, NoLock);
	if (lookups->scan_keys == NULL)
		build_scan_keys(lookups, plan, node, index);
	lookups->scan = index->rd_indam->amgettuple != NULL
						? blt_begin_index_scan(((ScanState *) node)->ss_currentRelation, index,
											   snapshot, lookups->scan_key_count)
						: blt_begin_index_bitmap_scan(index, snapshot, lookups->scan_key_count);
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

static void
add_tids(Attempt *attempt, ItemPointerData *tids, int count)
{
	CHECK_FOR_INTERRUPTS();
	tbm_add_tuples(attempt->bitmap, tids, count, false);
	if (attempt->batch_count < 0)
		return;
	if (attempt->batch_count + count > blt_most_tids_of_batch())
	{
		attempt->batch_count = -1;
		attempt->sharers = 1;
		return;
	}
	memcpy(attempt->batch + attempt->batch_count, tids, count * sizeof(ItemPointerData));
	attempt->batch_count += count;
}

/*
 * Adds one key's TIDs to the bitmap, and returns false if they alone exceed the budget. One key may
 * have most of the table's rows, so they are read one by one wherever the index allows.
 */
static bool
look_up(Attempt *attempt, const Datum *key)
{
	BltKeyLookups *lookups = attempt->lookups;
	const List *parts = attempt->placement->plan.index_parts;
	ItemPointerData tids[TIDS_AT_ONCE];
	int64 count = 0;

	for (int i = 0; i < lookups->scan_key_count; i++)
		if (list_nth_int(parts, i) >= 0)
		{
			lookups->scan_keys[i].sk_argument = key[list_nth_int(parts, i)];
			lookups->scan_keys[i].sk_flags &= ~SK_ISNULL;
		}
	CHECK_FOR_INTERRUPTS();
	index_rescan(lookups->scan, lookups->scan_keys, lookups->scan_key_count, NULL, 0);
	attempt->done++;
	if (lookups->scan->indexRelation->rd_indam->amgettuple == NULL)
	{
		Assert(attempt->batch_count < 0);
		attempt->tids += get_whole_bitmap(lookups->scan, attempt->bitmap);
		return true;
	}
	while (index_getnext_tid(lookups->scan, ForwardScanDirection) != NULL)
	{
		tids[count++ % TIDS_AT_ONCE] = lookups->scan->xs_heaptid;
		if (count % TIDS_AT_ONCE != 0)
			continue;
		if ((double) count * attempt->tid_cost > attempt->budget)
			return false;
		add_tids(attempt, tids, TIDS_AT_ONCE);
	}
	add_tids(attempt, tids, (int) (count % TIDS_AT_ONCE));
	attempt->tids += count;
	return true;
}

static double
cost_of_buffers(const BltAccessCosts *costs)
{
	return costs->buffer * (double) (pgBufferUsage.shared_blks_hit + pgBufferUsage.local_blks_hit) +
		   costs->read * (double) (pgBufferUsage.shared_blks_read + pgBufferUsage.local_blks_read);
}

/*
 * One key with many rows says little about the others until a sample has been seen. After that,
 * what has been spent cannot be saved, so it counts only half. Processes share the lookups, but
 * each adds every TID to its own bitmap.
 */
static bool
is_within_budget(const Attempt *attempt)
{
	const BltAccessCosts *costs = &attempt->placement->plan.access_costs;
	const int behind = Max(attempt->done, attempt->reached);
	const double of_index =
		costs->lookup * (double) attempt->done + cost_of_buffers(costs) - attempt->buffers_before;
	const double of_tids = attempt->tid_cost * (double) attempt->tids;
	const double of_each_key = (of_index / attempt->sharers + of_tids) / attempt->done;

	if (attempt->done == attempt->key_count)
		return true;
	if (attempt->done < Min(SAMPLE_KEYS, attempt->key_count / 4))
		return of_index + of_tids <= attempt->budget;
	return of_each_key * (attempt->key_count - behind / 2.0) <= attempt->budget;
}

/* Looks up the keys of a range that are in the sample, or the others. Returns false to give up. */
static bool
look_up_range(Attempt *attempt, int start, int end, bool is_sample)
{
	const int stride = attempt->key_count / SAMPLE_KEYS + 1;

	for (int i = start; i < end; i++)
		if ((i % stride == stride / 2) == is_sample &&
			!(look_up(attempt, attempt->keys + (size_t) i * attempt->placement->key.part_count) &&
			  is_within_budget(attempt)))
			return false;
	return true;
}

static bool
look_up_batch(Attempt *attempt, int batch)
{
	const int start = (int) ((int64) attempt->key_count * batch / BLT_LOOKUP_BATCHES);
	const int end = (int) ((int64) attempt->key_count * (batch + 1) / BLT_LOOKUP_BATCHES);

	/* The batches of others will have to be looked up here too if they are as large as this one. */
	attempt->reached = attempt->sharers > 1 ? Max(attempt->reached, start) : 0;
	return !blt_shared_lookups_are_closed(attempt->lookups->shared) &&
		   look_up_range(attempt, start, end, false);
}

static bool
share_lookups(Attempt *attempt, MemoryContext memory)
{
	BltSharedLookups *shared = attempt->lookups->shared;
	dsa_area *area = attempt->lookups->area;
	bool is_own[BLT_LOOKUP_BATCHES] = {false};
	int batch;

	attempt->batch = MemoryContextAlloc(memory, blt_most_tids_of_batch() * sizeof(ItemPointerData));
	while ((batch = blt_claim_lookup_batch(shared)) >= 0)
	{
		is_own[batch] = true;
		attempt->batch_count = 0;
		if (!look_up_batch(attempt, batch))
			return false;
		if (attempt->batch_count >= 0)
			blt_finish_lookup_batch(shared, area, batch, attempt->batch, attempt->batch_count);
	}
	attempt->batch_count = -1;
	for (batch = 0; batch < BLT_LOOKUP_BATCHES; batch++)
	{
		const BltLookupBatch found = blt_read_lookup_batch(shared, batch);

		if (is_own[batch])
			continue;
		if (!found.is_finished && !look_up_batch(attempt, batch))
			return false;
		if (found.count > 0)
			add_tids(attempt, dsa_get_address(area, found.tids), found.count);
		attempt->others_tids += found.count;
	}
	return true;
}

/* Returns whether it has joined. An index that gives only bitmaps has no TIDs to hand over. */
static bool
join_others(const Attempt *attempt)
{
	const BltKeyFilter *keys = attempt->placement->keys;

	return attempt->sharers > 1 &&
		   attempt->lookups->scan->indexRelation->rd_indam->amgettuple != NULL &&
		   blt_join_shared_lookups(attempt->lookups->shared,
								   (const char *) blt_key_filter_bits(keys) + keys->bytes,
								   keys->value_bytes);
}

static bool
look_up_all(Attempt *attempt, MemoryContext memory)
{
	BltSharedLookups *shared = attempt->lookups->shared;
	bool is_complete;

	if (!join_others(attempt))
	{
		attempt->sharers = 1;
		return look_up_range(attempt, 0, attempt->key_count, true) &&
			   look_up_range(attempt, 0, attempt->key_count, false);
	}
	is_complete = !blt_shared_lookups_are_closed(shared) &&
				  look_up_range(attempt, 0, attempt->key_count, true) &&
				  share_lookups(attempt, memory);
	if (!is_complete)
		blt_close_shared_lookups(shared, attempt->lookups->area);
	blt_leave_shared_lookups(shared, attempt->lookups->area);
	return is_complete;
}

TIDBitmap *
blt_look_up_keys(BltKeyLookups *lookups, const BltPlacementState *placement, PlanState *node,
				 double budget, double tid_cost, int64 *tids)
{
	const BltPlacement *plan = &placement->plan;
	ExprContext *context = node->ps_ExprContext;
	Attempt attempt = {lookups, placement, .budget = budget, .tid_cost = tid_cost,
					   .batch_count = -1};
	const bool is_repeated = lookups->scan_keys != NULL;
	MemoryContext caller;
	bool is_complete;
	ListCell *cell;

	foreach (cell, plan->index_conditions)
		if (!has_its_params(lfirst(cell), context))
			return NULL;
	caller = MemoryContextSwitchTo(context->ecxt_per_tuple_memory);
	attempt.keys = blt_read_key_values(placement->keys, placement->key.parts,
									   placement->key.part_count, &attempt.key_count);
	MemoryContextSwitchTo(caller);

	/* A scan that may stop early makes several attempts, each in its own time in each process. */
	attempt.sharers =
		lookups->shared != NULL && plan->is_read_to_end && attempt.key_count > SAMPLE_KEYS
			? lookups->processes
			: 1;
	if ((double) attempt.key_count * plan->access_costs.lookup / attempt.sharers > budget ||
		(lookups->scan == NULL && !open_index(lookups, plan, node)))
		return NULL;
	compute_values(lookups, context);

	/* A scan has two bitmaps while it ANDs them. */
	attempt.bitmap = tbm_create(work_mem * 512L, NULL);
	attempt.buffers_before = cost_of_buffers(&plan->access_costs);
	is_complete = look_up_all(&attempt, context->ecxt_per_tuple_memory);

	/* The nodes of a plan that may go back are not told when a run ends. */
	if (!is_repeated || !blt_is_full_run || (node->state->es_top_eflags & EXEC_FLAG_BACKWARD) != 0)
		blt_key_lookups_close(lookups);
	if (!is_complete)
	{
		tbm_free(attempt.bitmap);
		return NULL;
	}
	*tids = attempt.tids + attempt.others_tids;
	return attempt.bitmap;
}

void
blt_key_lookups_close(BltKeyLookups *lookups)
{
	Relation index;

	if (lookups->scan == NULL)
		return;
	index = lookups->scan->indexRelation;
	index_endscan(lookups->scan);
	index_close(index, AccessShareLock);
	lookups->scan = NULL;
}
