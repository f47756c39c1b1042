/* Finishes and resets a runtime filter's keys, and shares them with parallel workers. */
#include "postgres.h"

#include "executor/runtime/filter_state.h"

#include "storage/spin.h"

#include "executor/runtime/shared_room.h"

int blt_runtime_filter_memory = 64 * 1024;

void
blt_filter_begin(BltRuntimeFilterState *filter, PlanState *builder)
{
	/* Rows that are read ahead take the other half. */
	double limit = blt_filter_memory(&filter->plan) / (filter->plan.rows_ahead > 0 ? 2 : 1);

	if (filter->plan.sent_placements != NIL)
	{
		limit /= 2;
		filter->sent =
			blt_sent_keys_begin(&filter->plan, &filter->key, (size_t) limit, builder->state);
	}
	filter->builder = builder;
	filter->holder = builder;
	if (OidIsValid(filter->plan.less_than))
		filter->greatest =
			blt_greatest_key_begin(filter->plan.less_than, filter->plan.order_collation);
	blt_key_build_init(&filter->build, (size_t) limit, blt_row_key_is_integer(&filter->key));
	blt_key_values_begin(&filter->values, filter->plan.most_values);
}

static void
merge_summary(BltFilterSummary *summary, const BltFilterSummary *other)
{
	if (other->is_built && other->keys >= summary->keys)
		*summary = *other;
}

const BltKeyFilter *
blt_filter_finish(BltRuntimeFilterState *filter)
{
	const BltKeyFilter *keys = blt_key_build_finish(&filter->build);

	filter->known.keys = keys;
	merge_summary(&filter->summary, &(BltFilterSummary){true, blt_key_filter_is_exact(keys),
														keys->keys, blt_key_filter_size(keys)});
	return keys;
}

bool
blt_filter_begin_scan(BltRuntimeFilterState *filter)
{
	bool is_needed;

	if (filter->build.area == NULL)
		return true;
	SpinLockAcquire(&filter->shared->mutex);
	is_needed = !filter->shared->is_complete;
	filter->shared->scanners += is_needed;
	SpinLockRelease(&filter->shared->mutex);
	return is_needed;
}

/* A process ends only once all pages are handed out, so the last to end completes the filter. */
static void
end_scan(BltSharedFilter *shared)
{
	SpinLockAcquire(&shared->mutex);
	shared->is_complete = --shared->scanners == 0;
	SpinLockRelease(&shared->mutex);
}

void
blt_filter_end_input(BltRuntimeFilterState *filter)
{
	blt_key_build_end_input(&filter->build, filter->values.bytes.data, filter->values.bytes.len);
	blt_key_values_end(&filter->values);

	if (filter->build.area != NULL && filter->plan.has_own_input)
		end_scan(filter->shared);

	/* Other processes may still be adding to a shared build. */
	if (filter->build.area != NULL)
		return;
	blt_filter_finish(filter);
	blt_filter_serve_requests(filter);
}

void
blt_filter_reset(BltRuntimeFilterState *filter)
{
	MemoryContext caller = MemoryContextSwitchTo(filter->build.memory);

	filter->known.keys = NULL;
	list_free_deep(filter->known.pruned_tables);
	filter->known.pruned_tables = NIL;
	if (filter->greatest != NULL)
		filter->greatest->has_value = false;
	blt_key_build_reset(&filter->build);
	if (filter->sent != NULL)
		blt_sent_keys_reset(filter->sent);
	blt_key_values_begin(&filter->values, filter->plan.most_values);
	MemoryContextSwitchTo(caller);
}

void
blt_shared_filter_init(BltSharedFilter *shared, const BltRuntimeFilterState *filter)
{
	memset(shared, 0, sizeof(BltSharedFilter));
	shared->limit = filter->build.limit;
	if (filter->plan.is_shared)
		shared->limit = Min(shared->limit, blt_room_in_shared_memory());
	blt_build_state_init(&shared->build);
	SpinLockInit(&shared->mutex);
}

void
blt_filter_attach(BltRuntimeFilterState *filter, BltSharedFilter *shared, dsa_area *area)
{
	filter->shared = shared;

	/* With no area there are no workers either, and the join runs as a serial one. */
	if (filter->plan.is_shared && area != NULL)
	{
		blt_filter_reset(filter);
		filter->build.limit = shared->limit;
		blt_key_build_attach(&filter->build, &shared->build, area);
		SpinLockAcquire(&shared->mutex);
		shared->processes++;
		SpinLockRelease(&shared->mutex);
	}
}

void
blt_filter_detach(BltRuntimeFilterState *filter)
{
	BltSharedFilter *shared = filter->shared;

	if (shared == NULL)
		return;
	SpinLockAcquire(&shared->mutex);
	merge_summary(&shared->summary, &filter->summary);
	filter->summary = shared->summary;
	SpinLockRelease(&shared->mutex);
	filter->shared = NULL;
	if (filter->build.area != NULL)
	{
		filter->known.keys = NULL;
		blt_key_build_detach(&filter->build);
	}
}

/*
 * Returns a copy of the keys in that area, or InvalidDsaPointer if there is no room. Placements
 * below one Gather share a copy, and the copies take the memory that the build no longer needs.
 */
static dsa_pointer
copy_in_area(const BltRuntimeFilterState *filter, dsa_area *area)
{
	const size_t size = blt_key_filter_size(filter->known.keys);
	List *areas = NIL;
	dsa_pointer copy;
	ListCell *cell;

	foreach (cell, filter->served_requests)
	{
		const BltCopyRequest *served = lfirst(cell);

		if (served->area == area)
			return dsa_pointer_atomic_read(served->copy);
		areas = list_append_unique_ptr(areas, served->area);
	}
	if ((list_length(areas) + 2) * size > filter->build.limit || size > blt_room_in_shared_memory())
		return InvalidDsaPointer;
	copy = dsa_allocate_extended(area, size, DSA_ALLOC_HUGE);
	blt_key_filter_place(dsa_get_address(area, copy), filter->known.keys,
						 blt_key_filter_bits(filter->known.keys));
	pg_write_barrier();
	return copy;
}

void
blt_filter_serve_requests(BltRuntimeFilterState *filter)
{
	MemoryContext caller = MemoryContextSwitchTo(filter->build.memory);
	List *waiting = filter->waiting_requests;
	ListCell *cell;

	foreach (cell, waiting)
	{
		BltCopyRequest *request = lfirst(cell);

		if (blt_filter_keys(filter) == NULL || !blt_conditions_hold(&request->conditions))
			continue;

		/* The leader cannot tell when a worker first removes a row. */
		blt_rely_on_guards(&request->conditions);
		dsa_pointer_atomic_write(request->copy, copy_in_area(filter, request->area));
		filter->served_requests = lappend(filter->served_requests, request);
		waiting = foreach_delete_current(waiting, cell);
	}
	filter->waiting_requests = waiting;
	MemoryContextSwitchTo(caller);
}

void
blt_filter_request_copy(BltRuntimeFilterState *filter, BltCopyRequest *request)
{
	MemoryContext caller = MemoryContextSwitchTo(filter->build.memory);

	filter->waiting_requests = lappend(filter->waiting_requests, request);
	MemoryContextSwitchTo(caller);
	if (blt_filter_keys(filter) != NULL)
		blt_filter_serve_requests(filter);
}

void
blt_filter_withdraw_request(BltRuntimeFilterState *filter, BltCopyRequest *request)
{
	filter->waiting_requests = list_delete_ptr(filter->waiting_requests, request);
	filter->served_requests = list_delete_ptr(filter->served_requests, request);
}
