/* Finishes, resets and shares a builder's runtime filter. */
#include "postgres.h"

#include "executor/runtime_source.h"

#include "storage/spin.h"

int blt_runtime_filter_memory = 64 * 1024;

void
blt_source_init(BltRuntimeSource *source, const BltFilterPlan *plan, PlanState *builder)
{
	const double limit = 1024.0 * blt_runtime_filter_memory * plan->memory_share / BLT_ALL_MEMORY;

	memset(source, 0, offsetof(BltRuntimeSource, build));
	source->builder = builder;
	source->holder = builder;
	source->plan = *plan;
	blt_row_key_init(&source->key, plan, builder);
	blt_runtime_build_init(&source->build, (size_t) limit, blt_row_key_is_integer(&source->key));
}

static void
merge_summary(BltFilterSummary *summary, const BltFilterSummary *other)
{
	if (other->is_built && other->keys >= summary->keys)
		*summary = *other;
}

static void
finish(BltRuntimeSource *source)
{
	const BltRuntimeFilter *filter = blt_runtime_build_finish(&source->build);

	source->filter = filter;
	merge_summary(&source->summary,
				  &(BltFilterSummary){true, blt_runtime_filter_is_exact(filter), filter->keys,
									  blt_runtime_filter_size(filter->bytes)});
}

/* Probes below one Gather share a copy. The copies have the memory that the keys no longer need. */
static void
serve_request(BltRuntimeSource *source, BltCopyRequest *request)
{
	const size_t size = blt_runtime_filter_size(source->filter->bytes);
	List *served_areas = NIL;
	dsa_pointer copy = InvalidDsaPointer;
	ListCell *cell;

	foreach (cell, source->requests)
	{
		BltCopyRequest *other = lfirst(cell);
		const dsa_pointer others_copy = dsa_pointer_atomic_read(other->copy);

		if (!DsaPointerIsValid(others_copy))
			continue;
		if (other->area == request->area)
			copy = others_copy;
		served_areas = list_append_unique_ptr(served_areas, other->area);
	}
	if (!DsaPointerIsValid(copy) && (list_length(served_areas) + 2) * size <= source->build.limit)
	{
		copy = dsa_allocate_extended(request->area, size, DSA_ALLOC_HUGE);
		blt_runtime_filter_place(dsa_get_address(request->area, copy), source->filter,
								 blt_runtime_filter_bits(source->filter));
		pg_write_barrier();
	}
	dsa_pointer_atomic_write(request->copy, copy);
	list_free(served_areas);
}

void
blt_source_end_input(BltRuntimeSource *source)
{
	ListCell *cell;

	blt_runtime_build_flush(&source->build);
	if (source->build.area != NULL)
		return;

	Assert(!IsA(source->holder, HashState) ||
		   ((HashState *) source->holder)->parallel_state == NULL);
	finish(source);
	foreach (cell, source->requests)
		serve_request(source, lfirst(cell));
}

/*
 * A parallel hash join reads no outer row before every process that hashed inner rows has come to
 * their end. So when a probe asks, all keys are in, and there is no one to wait for.
 */
const BltRuntimeFilter *
blt_source_shared_filter(BltRuntimeSource *source)
{
	Assert(castNode(HashState, source->holder)->hashtable != NULL);
	finish(source);
	return source->filter;
}

void
blt_source_rescan(BltRuntimeSource *source)
{
	/* Workers may already be adding to a shared build, which the leader has reset before. */
	if (source->build.area != NULL)
		return;
	source->filter = NULL;
	blt_runtime_build_reset(&source->build);
}

void
blt_shared_source_init(BltSharedSource *shared)
{
	blt_build_state_init(&shared->build);
	SpinLockInit(&shared->mutex);
	shared->summary = (BltFilterSummary){0};
}

void
blt_source_attach(BltRuntimeSource *source, BltSharedSource *shared, dsa_area *area)
{
	source->shared = shared;

	/* With no area there are no workers either, and the join runs as a serial one. */
	if ((source->plan.flags & BLT_SHARED_BUILD) != 0 && area != NULL)
	{
		blt_source_rescan(source);
		blt_runtime_build_attach(&source->build, &shared->build, area);
	}
}

void
blt_source_reinitialize(BltRuntimeSource *source)
{
	if (source->build.area == NULL)
		return;
	source->filter = NULL;
	blt_runtime_build_reset(&source->build);
}

void
blt_source_detach(BltRuntimeSource *source)
{
	BltSharedSource *shared = source->shared;

	if (shared == NULL)
		return;
	SpinLockAcquire(&shared->mutex);
	merge_summary(&shared->summary, &source->summary);
	source->summary = shared->summary;
	SpinLockRelease(&shared->mutex);
	source->shared = NULL;
	if (source->build.area != NULL)
	{
		source->filter = NULL;
		blt_runtime_build_detach(&source->build);
	}
}

void
blt_source_request_copy(BltRuntimeSource *source, BltCopyRequest *request)
{
	MemoryContext caller = MemoryContextSwitchTo(source->build.memory);

	source->requests = lappend(source->requests, request);
	MemoryContextSwitchTo(caller);
	if (blt_source_filter(source) != NULL)
		serve_request(source, request);
}

void
blt_source_withdraw_request(BltRuntimeSource *source, BltCopyRequest *request)
{
	source->requests = list_delete_ptr(source->requests, request);
}
