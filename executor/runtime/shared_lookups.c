/* Hands out batches of lookups, and keeps their TIDs in the query's dynamic shared memory. */
#include "postgres.h"

#include "executor/runtime/shared_lookups.h"

#include "common/hashfn.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "executor/runtime/shared_room.h"

void
blt_shared_lookups_init(BltSharedLookups *shared)
{
	memset(shared, 0, sizeof(BltSharedLookups));
	SpinLockInit(&shared->mutex);
}

/* Frees the TIDs if nobody will read them again. A later process finds no batch finished. */
static void
free_unused_tids(BltSharedLookups *shared, dsa_area *area)
{
	BltLookupBatch unused[BLT_LOOKUP_BATCHES] = {0};

	SpinLockAcquire(&shared->mutex);
	if (shared->is_closed && shared->users == 0)
	{
		memcpy(unused, shared->batches, sizeof(unused));
		memset(shared->batches, 0, sizeof(unused));
	}
	SpinLockRelease(&shared->mutex);
	for (int i = 0; i < BLT_LOOKUP_BATCHES; i++)
		if (DsaPointerIsValid(unused[i].tids))
			dsa_free(area, unused[i].tids);
}

void
blt_shared_lookups_reset(BltSharedLookups *shared, dsa_area *area)
{
	Assert(shared->users == 0);
	blt_close_shared_lookups(shared, area);
	blt_shared_lookups_init(shared);
}

bool
blt_join_shared_lookups(BltSharedLookups *shared, const void *keys, size_t bytes)
{
	const uint64 hash = hash_bytes_extended(keys, (int) bytes, 0);
	bool is_same;

	SpinLockAcquire(&shared->mutex);
	if (!shared->has_keys)
		shared->hash_of_keys = hash;
	shared->has_keys = true;
	is_same = shared->hash_of_keys == hash;
	shared->users += is_same;
	SpinLockRelease(&shared->mutex);
	return is_same;
}

void
blt_leave_shared_lookups(BltSharedLookups *shared, dsa_area *area)
{
	SpinLockAcquire(&shared->mutex);
	shared->users--;
	SpinLockRelease(&shared->mutex);
	free_unused_tids(shared, area);
}

int
blt_claim_lookup_batch(BltSharedLookups *shared)
{
	int batch;

	SpinLockAcquire(&shared->mutex);
	batch = shared->next_batch < BLT_LOOKUP_BATCHES ? shared->next_batch++ : -1;
	SpinLockRelease(&shared->mutex);
	return batch;
}

int
blt_most_tids_of_batch(void)
{
	return (int) (Min((uint64) work_mem * 512, MaxAllocSize) / BLT_LOOKUP_BATCHES /
				  sizeof(ItemPointerData));
}

/* If shared memory is short, the batch stays unfinished, and the others look it up themselves. */
void
blt_finish_lookup_batch(BltSharedLookups *shared, dsa_area *area, int batch,
						const ItemPointerData *tids, int count)
{
	const size_t bytes = count * sizeof(ItemPointerData);
	BltLookupBatch finished = {true, count, InvalidDsaPointer};

	Assert(count <= blt_most_tids_of_batch());
	if (count > 0)
	{
		if (bytes > blt_room_in_shared_memory())
			return;
		finished.tids = dsa_allocate(area, bytes);
		memcpy(dsa_get_address(area, finished.tids), tids, bytes);
	}
	SpinLockAcquire(&shared->mutex);
	shared->batches[batch] = finished;
	SpinLockRelease(&shared->mutex);
}

BltLookupBatch
blt_read_lookup_batch(BltSharedLookups *shared, int batch)
{
	BltLookupBatch copy;

	SpinLockAcquire(&shared->mutex);
	copy = shared->batches[batch];
	SpinLockRelease(&shared->mutex);
	return copy;
}

void
blt_close_shared_lookups(BltSharedLookups *shared, dsa_area *area)
{
	SpinLockAcquire(&shared->mutex);
	shared->is_closed = true;
	SpinLockRelease(&shared->mutex);
	free_unused_tids(shared, area);
}

bool
blt_shared_lookups_are_closed(BltSharedLookups *shared)
{
	bool is_closed;

	SpinLockAcquire(&shared->mutex);
	is_closed = shared->is_closed;
	SpinLockRelease(&shared->mutex);
	return is_closed;
}
