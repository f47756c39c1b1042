/* Tests rows and pages against a runtime filter, and abandons it while it does not pay. */
#include "postgres.h"

#include "executor/runtime/placement_state.h"

#include "access/parallel.h"
#include "common/hashfn.h"
#include "storage/spin.h"
#include "utils/rel.h"

/* A sample of this many rows gives a share to within a few percent. */
#define SAMPLE_ROWS 1024

/* An abandoned placement passes this many rows between two samples. */
#define FIRST_INTERVAL ((int64) 8 * SAMPLE_ROWS)
#define LAST_INTERVAL ((int64) 128 * SAMPLE_ROWS)

int blt_runtime_filter_seed = 0;

/*
 * Returns the copy that the leader has put in shared memory, if it has yet. Once one placement has
 * seen it, so have all, or a guard might lag behind its dependents.
 */
static const BltKeyFilter *
copied_keys(const BltPlacementState *placement)
{
	const BltCopyRequest *request = &placement->request;
	dsa_pointer copy;

	if (request->area == NULL)
		return NULL;
	if (placement->known->keys != NULL)
		return placement->known->keys;
	copy = dsa_pointer_atomic_read(request->copy);
	if (!DsaPointerIsValid(copy))
		return NULL;
	pg_read_barrier();
	placement->known->keys = dsa_get_address(request->area, copy);
	return placement->known->keys;
}

inline const BltKeyFilter *
blt_placement_keys(BltPlacementState *placement)
{
	BltRuntimeFilterState *filter = placement->filter;

	placement->keys = filter != NULL ? blt_filter_keys(filter) : copied_keys(placement);
	if (placement->keys == NULL || !blt_conditions_hold(&placement->conditions))
		return NULL;

	/* Workers below may have been waiting for the very conditions that have now been met. */
	if (filter != NULL && unlikely(filter->waiting_requests != NIL))
		blt_filter_serve_requests(filter);
	return placement->keys;
}

static inline void
pass_untested(BltPlacementState *placement)
{
	placement->guard.has_passed_untested = true;
	placement->has_last_key = false;
}

/* Returns a number from 0 to 2^bits - 1 that depends on the tests' seed and the state alone. */
static uint32
random_bits(const BltPlacementState *placement, int bits)
{
	const uint32 which = (uint32) placement->sample_rows + (uint32) placement->counts.tested;

	return murmurhash32(hash_combine(murmurhash32(blt_runtime_filter_seed), which)) >> (32 - bits);
}

static pg_noinline void
end_sample(BltPlacementState *placement, bool may_abandon)
{
	BltPlacementCounts *counts = &placement->counts;
	const float share = (float) (counts->removed - placement->sample_removed) /
						(float) (counts->tested - placement->sample_tested);
	bool is_poor = share < placement->plan.least_share;

	if (unlikely(blt_runtime_filter_seed != 0))
	{
		is_poor = random_bits(placement, 1);
		placement->interval = random_bits(placement, 6);
	}
	placement->sample_tested = counts->tested;
	placement->sample_removed = counts->removed;
	placement->base.pass_rate = 1 - share;
	placement->base.cost =
		placement->keys->is_bitmap ? placement->plan.bitmap_cost : placement->plan.bloom_cost;
	counts->is_abandoned = is_poor && may_abandon && !placement->guard.is_relied_on;
	if (counts->is_abandoned)
	{
		placement->rows_to_pass = placement->interval;
		pass_untested(placement);
	}
	placement->interval =
		counts->is_abandoned ? Min(2 * placement->interval, LAST_INTERVAL) : FIRST_INTERVAL;
}

static inline void
count_rows(BltPlacementState *placement, size_t tested, size_t removed, bool may_abandon)
{
	placement->counts.tested += tested;
	placement->counts.removed += removed;
	if (unlikely(placement->conditions.guards != NIL) && removed > 0)
		blt_rely_on_guards(&placement->conditions);
	if (unlikely(placement->counts.tested - placement->sample_tested >= placement->sample_rows))
		end_sample(placement, may_abandon);
}

/* Might the row belong to a sorted group of which some rows have passed untested? */
static bool
continues_untested_group(BltPlacementState *placement, int64 key)
{
	if (placement->has_last_key && key != placement->last_key)
		placement->guard.has_passed_untested = false;
	placement->has_last_key = true;
	placement->last_key = key;
	return placement->guard.has_passed_untested;
}

bool
blt_placement_tests_row(BltPlacementState *placement, ExprContext *context, TupleTableSlot *row)
{
	const bool is_sorted = placement->plan.guard_kind == BLT_GUARDS_SORTED_GROUPS;
	int64 key = 0;
	bool has_key;
	bool passes;

	if (blt_placement_keys(placement) == NULL)
	{
		pass_untested(placement);
		return true;
	}
	has_key = blt_row_key(&placement->key, context, row, &key);
	if (unlikely(is_sorted) && continues_untested_group(placement, key))
		return true;

	passes = has_key && blt_key_filter_has(placement->keys, key);
	placement->is_past_keys =
		unlikely(placement->plan.ends_past_keys) && !passes &&
		(!has_key || (placement->filter->greatest == NULL
						  ? key > placement->keys->greatest
						  : blt_is_past_greatest_key(placement->filter->greatest, &placement->key,
													 context, row)));

	/* The rest of a sorted group may pass untested only if this row has passed. */
	count_rows(placement, 1, !passes, passes || !is_sorted);
	return passes;
}

static BltFilterState
state_for_page(BltScanFilter *base, size_t rows)
{
	BltPlacementState *placement = (BltPlacementState *) base;

	if (placement->rows_to_pass > 0)
	{
		placement->rows_to_pass -= (int64) rows;
		return BLT_FILTER_ABANDONED;
	}
	if (blt_placement_keys(placement) != NULL)
		return BLT_FILTER_READY;
	pass_untested(placement);
	return BLT_FILTER_PENDING;
}

/* Gives one column of the key of each row that is left, and drops the rows in which it is NULL. */
static void
read_part(const BltPlacementState *placement, int part, BltPageRows *rows, int64 *keys)
{
	const BltJoinKey key = placement->key.parts[part].key;
	Datum datums[MaxHeapTuplesPerPage];
	size_t count;

	blt_read_page_keys(&placement->columns[part], rows, datums);
	count = rows->count;
	if (key.hash == NULL && key.length == sizeof(int32))
		for (size_t i = 0; i < count; i++)
			keys[i] = DatumGetInt32(datums[i]);
	else
		for (size_t i = 0; i < count; i++)
			keys[i] = blt_join_key(&key, datums[i]);
}

static void
read_keys(const BltPlacementState *placement, BltPageRows *rows, int64 *keys)
{
	read_part(placement, 0, rows, keys);
	for (int part = 1; part < placement->key.part_count; part++)
	{
		int64 earlier[MaxHeapTuplesPerPage];

		for (size_t i = 0; i < rows->count; i++)
			earlier[rows->left[i]] = keys[i];
		read_part(placement, part, rows, keys);
		for (size_t i = 0; i < rows->count; i++)
			keys[i] = blt_combine_join_keys(earlier[rows->left[i]], keys[i]);
	}
}

static void
probe_page(BltScanFilter *base, BltPageRows *rows)
{
	BltPlacementState *placement = (BltPlacementState *) base;
	const char *next_page = blt_take_next_page(rows);
	const size_t given = rows->count;
	int64 keys[MaxHeapTuplesPerPage];
	bool found[MaxHeapTuplesPerPage];

	blt_prefetch_quarter(next_page, 0);
	read_keys(placement, rows, keys);
	blt_prefetch_quarter(next_page, 1);
	blt_key_filter_probe(placement->keys, keys, rows->count, found);
	blt_prefetch_quarter(next_page, 2);
	blt_keep_found_rows(rows, found);
	blt_prefetch_quarter(next_page, 3);
	count_rows(placement, given, given - rows->count, true);
}

void
blt_placement_begin(BltPlacementState *placement, const List *packed, ScanState *node)
{
	blt_unpack(packed, &placement->plan);
	placement->base = (BltScanFilter){state_for_page, probe_page, .cost = 1};
	placement->sample_rows = SAMPLE_ROWS;
	placement->interval = FIRST_INTERVAL;
	blt_row_key_init(&placement->key, &placement->plan.key, &node->ps);
	if (node->ss_currentRelation != NULL)
	{
		placement->columns = palloc(placement->key.part_count * sizeof(BltKeyColumn));
		for (int i = 0; i < placement->key.part_count; i++)
			placement->columns[i] = blt_key_column_of(RelationGetDescr(node->ss_currentRelation),
													  placement->key.parts[i].column);
	}

	/* In a test, samples are short, and a quarter of the placements start late. */
	if (unlikely(blt_runtime_filter_seed != 0))
	{
		placement->sample_rows = 8 * node->ps.plan->plan_node_id + placement->plan.filter_id;
		placement->sample_rows = 1 + random_bits(placement, 5);
		placement->rows_to_pass = random_bits(placement, 2) == 0 ? random_bits(placement, 8) : 0;
	}
}

void
blt_placement_rescan(BltPlacementState *placement)
{
	placement->guard.has_passed_untested = placement->rows_to_pass > 0;
	placement->has_last_key = false;
}

void
blt_shared_placement_init(BltSharedPlacement *shared)
{
	dsa_pointer_atomic_init(&shared->copy, InvalidDsaPointer);
	SpinLockInit(&shared->mutex);
	shared->counts = (BltPlacementCounts){0};
}

void
blt_placement_attach(BltPlacementState *placement, BltSharedPlacement *shared, dsa_area *area)
{
	placement->shared = shared;
	if (!placement->plan.crosses_gather || area == NULL)
		return;
	placement->request.area = area;
	placement->request.copy = &shared->copy;
	if (placement->filter != NULL)
		blt_filter_request_copy(placement->filter, &placement->request);
}

static void
add_counts(BltPlacementCounts *sum, const BltPlacementCounts *counts)
{
	sum->tested += counts->tested;
	sum->removed += counts->removed;
	sum->is_abandoned |= counts->is_abandoned;
	sum->skipped_partition |= counts->skipped_partition;
	sum->used_index |= counts->used_index;
	for (int i = 0; i < BLT_ACCESSES; i++)
		sum->scans[i] += counts->scans[i];
}

void
blt_placement_detach(BltPlacementState *placement)
{
	BltSharedPlacement *shared = placement->shared;

	if (shared == NULL)
		return;
	SpinLockAcquire(&shared->mutex);
	if (IsParallelWorker())
		add_counts(&shared->counts, &placement->counts);
	else
		add_counts(&placement->counts, &shared->counts);
	SpinLockRelease(&shared->mutex);
	if (placement->filter != NULL)
		blt_filter_withdraw_request(placement->filter, &placement->request);
	placement->shared = NULL;
	placement->request.area = NULL;
	placement->keys = NULL;
}
