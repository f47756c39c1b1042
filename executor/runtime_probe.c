/*
 * Gets a runtime filter from its source, probes it with rows or pages, and tells whether it pays.
 */
#include "postgres.h"

#include "executor/runtime_probe.h"

#include "access/parallel.h"
#include "storage/spin.h"
#include "utils/rel.h"

#define SAMPLE_ROWS 1024

/* The rows that an abandoned filter passes between two samples. */
#define FIRST_INTERVAL ((int64) 8 * SAMPLE_ROWS)
#define LAST_INTERVAL ((int64) 128 * SAMPLE_ROWS)

/* The share of rows that a filter must remove to pay, by how much it takes to get at a key. */
#define LEAST_SHARE_OF_INTEGERS_IN_PAGE 0.1F
#define LEAST_SHARE_OF_INTEGERS 0.25F
#define LEAST_SHARE_OF_HASHES 0.5F

#define COST_OF_BLOOM_FILTER 0.7F
#define COST_OF_HASHED_COLUMN 4.0F

/* The copy that the leader has put in shared memory, if it has yet. */
static const BltRuntimeFilter *
copied_filter(BltRuntimeProbe *probe)
{
	dsa_pointer copy;

	if (probe->filter != NULL)
		return probe->filter;
	copy = dsa_pointer_atomic_read(probe->request.copy);
	if (!DsaPointerIsValid(copy))
		return NULL;
	pg_read_barrier();
	return dsa_get_address(probe->request.area, copy);
}

static pg_noinline bool
awaits_join(const BltRuntimeProbe *probe)
{
	ListCell *cell;

	foreach (cell, probe->awaited_joins)
		if (lfirst_node(HashJoinState, cell)->hj_HashTable == NULL)
			return true;
	return false;
}

static inline BltFilterState
find_filter(BltRuntimeProbe *probe)
{
	BltRuntimeSource *source = probe->source;

	if (source == NULL)
		probe->filter = probe->request.area != NULL ? copied_filter(probe) : NULL;
	else
	{
		probe->filter = unlikely(probe->awaited_joins != NIL) && awaits_join(probe)
							? NULL
							: blt_source_filter(source);
		if (unlikely((probe->plan.flags & BLT_WHOLE_GROUPS) != 0))
		{
			source->missed_a_group |= probe->filter == NULL;
			probe->counts.is_abandoned = source->missed_a_group;
			if (source->missed_a_group)
				return BLT_FILTER_ABANDONED;
		}
	}
	return probe->filter != NULL ? BLT_FILTER_READY : BLT_FILTER_PENDING;
}

static float
cost_of_test(const BltRuntimeProbe *probe)
{
	float cost = probe->filter->is_bitmap ? 0 : COST_OF_BLOOM_FILTER;

	for (int i = 0; i < probe->key.part_count; i++)
		cost += probe->key.parts[i].key.hash != NULL ? COST_OF_HASHED_COLUMN : 1;
	return cost;
}

static pg_noinline void
end_sample(BltRuntimeProbe *probe)
{
	BltProbeCounts *counts = &probe->counts;
	const float share = (float) (counts->removed - probe->sample_removed) /
						(float) (counts->tested - probe->sample_tested);

	probe->sample_tested = counts->tested;
	probe->sample_removed = counts->removed;
	probe->base.pass_rate = 1 - share;
	probe->base.cost = cost_of_test(probe);
	counts->is_abandoned = share < probe->least_share;
	if (counts->is_abandoned)
		probe->rows_to_pass = probe->interval;
	probe->interval =
		counts->is_abandoned ? Min(2 * probe->interval, LAST_INTERVAL) : FIRST_INTERVAL;
}

static inline void
count_rows(BltRuntimeProbe *probe, size_t tested, size_t removed)
{
	probe->counts.tested += tested;
	probe->counts.removed += removed;
	if (unlikely(probe->counts.tested - probe->sample_tested >= SAMPLE_ROWS))
		end_sample(probe);
}

bool
blt_probe_tests_row(BltRuntimeProbe *probe, ExprContext *context, TupleTableSlot *row)
{
	int64 key;
	bool passes;

	if (find_filter(probe) != BLT_FILTER_READY)
		return true;
	passes =
		blt_row_key(&probe->key, context, row, &key) && blt_runtime_filter_has(probe->filter, key);
	count_rows(probe, 1, !passes);
	return passes;
}

static BltFilterState
get_state(BltScanFilter *base, size_t rows)
{
	BltRuntimeProbe *probe = (BltRuntimeProbe *) base;

	if (probe->rows_to_pass <= 0)
		return find_filter(probe);
	probe->rows_to_pass -= (int64) rows;
	return BLT_FILTER_ABANDONED;
}

/* Gives one part of the key of each row that is left, and drops the rows in which it is NULL. */
static void
read_part(const BltRuntimeProbe *probe, int part, BltPageRows *rows, int64 *keys)
{
	const BltJoinKey key = probe->key.parts[part].key;
	Datum datums[MaxHeapTuplesPerPage];
	size_t count;

	blt_read_page_keys(&probe->columns[part], rows, datums);
	count = rows->count;
	if (key.hash == NULL && key.length == sizeof(int32))
		for (size_t i = 0; i < count; i++)
			keys[i] = DatumGetInt32(datums[i]);
	else
		for (size_t i = 0; i < count; i++)
			keys[i] = blt_join_key(&key, datums[i]);
}

static void
read_keys(const BltRuntimeProbe *probe, BltPageRows *rows, int64 *keys)
{
	read_part(probe, 0, rows, keys);
	for (int part = 1; part < probe->key.part_count; part++)
	{
		int64 earlier[MaxHeapTuplesPerPage];

		for (size_t i = 0; i < rows->count; i++)
			earlier[rows->left[i]] = keys[i];
		read_part(probe, part, rows, keys);
		for (size_t i = 0; i < rows->count; i++)
			keys[i] = blt_combine_join_keys(earlier[rows->left[i]], keys[i]);
	}
}

static void
probe_page(BltScanFilter *base, BltPageRows *rows)
{
	BltRuntimeProbe *probe = (BltRuntimeProbe *) base;
	const char *next_page = blt_take_next_page(rows);
	const size_t given = rows->count;
	int64 keys[MaxHeapTuplesPerPage];
	bool found[MaxHeapTuplesPerPage];

	blt_prefetch_quarter(next_page, 0);
	read_keys(probe, rows, keys);
	blt_prefetch_quarter(next_page, 1);
	blt_runtime_filter_probe(probe->filter, keys, rows->count, found);
	blt_prefetch_quarter(next_page, 2);
	blt_keep_found_rows(rows, found);
	blt_prefetch_quarter(next_page, 3);
	count_rows(probe, given, given - rows->count);
}

static float
least_share(const BltRuntimeProbe *probe)
{
	float share = LEAST_SHARE_OF_INTEGERS_IN_PAGE;

	if ((probe->plan.flags & (BLT_NEVER_ABANDONED | BLT_WHOLE_GROUPS)) != 0)
		return 0;
	for (int i = 0; i < probe->key.part_count; i++)
	{
		const BltKeyPart *part = &probe->key.parts[i];

		if (part->key.hash != NULL || part->expression != NULL)
			return LEAST_SHARE_OF_HASHES;
		if (i > 0 || probe->columns == NULL || probe->columns[i].offset < 0)
			share = LEAST_SHARE_OF_INTEGERS;
	}
	return share;
}

void
blt_probe_init(BltRuntimeProbe *probe, const BltFilterPlan *plan, ScanState *node)
{
	*probe = (BltRuntimeProbe){
		.base = {get_state, probe_page, .cost = 1}, .plan = *plan, .interval = FIRST_INTERVAL};
	blt_row_key_init(&probe->key, plan, &node->ps);
	if (node->ss_currentRelation != NULL)
	{
		probe->columns = palloc(probe->key.part_count * sizeof(BltKeyColumn));
		for (int i = 0; i < probe->key.part_count; i++)
			probe->columns[i] = blt_key_column_of(RelationGetDescr(node->ss_currentRelation),
												  probe->key.parts[i].column);
	}
	probe->least_share = least_share(probe);
}

static int64
bound_at(List *bounds, int index)
{
	return DatumGetInt64(list_nth_node(Const, bounds, index)->constvalue);
}

static bool
may_match_partition(const BltFilterPlan *plan, const BltRuntimeFilter *filter)
{
	if (plan->range != NIL &&
		!blt_runtime_filter_overlaps(filter, bound_at(plan->range, 0), bound_at(plan->range, 1)))
		return false;
	for (int i = 0; i < list_length(plan->values); i++)
		if (blt_runtime_filter_has(filter, bound_at(plan->values, i)))
			return true;
	return plan->values == NIL;
}

bool
blt_probe_rules_out_partition(BltRuntimeProbe *probe)
{
	if (probe->plan.range == NIL && probe->plan.values == NIL)
		probe->has_checked_bounds = true;
	if (!probe->has_checked_bounds && find_filter(probe) == BLT_FILTER_READY)
	{
		probe->has_checked_bounds = true;
		probe->rules_out_partition = !may_match_partition(&probe->plan, probe->filter);
		probe->counts.skipped_partition |= probe->rules_out_partition;
	}
	return probe->rules_out_partition;
}

void
blt_shared_probe_init(BltSharedProbe *shared)
{
	dsa_pointer_atomic_init(&shared->copy, InvalidDsaPointer);
	SpinLockInit(&shared->mutex);
	shared->counts = (BltProbeCounts){0};
}

void
blt_probe_attach(BltRuntimeProbe *probe, BltSharedProbe *shared, dsa_area *area)
{
	BltRuntimeSource *source = probe->source;
	const bool needs_whole_groups = (probe->plan.flags & BLT_WHOLE_GROUPS) != 0;

	probe->shared = shared;
	if ((probe->plan.flags & BLT_BELOW_GATHER) == 0 || area == NULL)
		return;
	probe->request = (BltCopyRequest){area, &shared->copy};
	if (source == NULL || (needs_whole_groups && source->missed_a_group))
		return;
	blt_source_request_copy(source, &probe->request);

	/* Groups span processes, so workers must have the filter from their first row on, or never. */
	if (needs_whole_groups && !DsaPointerIsValid(dsa_pointer_atomic_read(&shared->copy)))
	{
		source->missed_a_group = true;
		blt_source_withdraw_request(source, &probe->request);
	}
}

static void
add_counts(BltProbeCounts *sum, const BltProbeCounts *counts)
{
	sum->tested += counts->tested;
	sum->removed += counts->removed;
	sum->is_abandoned |= counts->is_abandoned;
	sum->skipped_partition |= counts->skipped_partition;
}

void
blt_probe_detach(BltRuntimeProbe *probe)
{
	BltSharedProbe *shared = probe->shared;

	if (shared == NULL)
		return;
	SpinLockAcquire(&shared->mutex);
	if (IsParallelWorker())
		add_counts(&shared->counts, &probe->counts);
	else
		add_counts(&probe->counts, &shared->counts);
	SpinLockRelease(&shared->mutex);
	if (probe->source != NULL)
		blt_source_withdraw_request(probe->source, &probe->request);
	probe->shared = NULL;
	probe->request.area = NULL;
	probe->filter = NULL;
}
