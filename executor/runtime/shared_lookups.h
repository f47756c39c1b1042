/*
 * Lets the processes of a parallel scan share the index lookups of one placement's keys.
 *
 * Each process needs the bitmap of all the keys. So the keys are cut into batches, and a process
 * that has looked a batch up leaves its TIDs in shared memory for the others. No process ever
 * waits: it looks up any batch that it finds unfinished, or that had too many TIDs to be kept.
 */
#ifndef BLT_RUNTIME_SHARED_LOOKUPS_H
#define BLT_RUNTIME_SHARED_LOOKUPS_H

#include "storage/itemptr.h"
#include "storage/spin.h"
#include "utils/dsa.h"

/* Each process but the first may repeat one batch at the end. */
#define BLT_LOOKUP_BATCHES 32

typedef struct BltLookupBatch
{
	bool is_finished;
	int count;
	dsa_pointer tids; /* invalid if there are none */
} BltLookupBatch;

typedef struct BltSharedLookups
{
	slock_t mutex;
	bool has_keys;
	uint64 hash_of_keys; /* of the first process to come */
	bool is_closed;
	int users; /* that have joined and not yet left */
	int next_batch;
	BltLookupBatch batches[BLT_LOOKUP_BATCHES];
} BltSharedLookups;

/* The leader calls these while no worker runs. The second frees what the last scan has left. */
extern void blt_shared_lookups_init(BltSharedLookups *shared);
extern void blt_shared_lookups_reset(BltSharedLookups *shared, dsa_area *area);

/*
 * Returns whether this process has joined, which it does if its keys have the same bytes as the
 * others'. Processes that each build a filter may have met the keys in different orders.
 */
extern bool blt_join_shared_lookups(BltSharedLookups *shared, const void *keys, size_t bytes);
extern void blt_leave_shared_lookups(BltSharedLookups *shared, dsa_area *area);

/* Returns a batch that no process has begun, or -1. */
extern int blt_claim_lookup_batch(BltSharedLookups *shared);

/* Returns how many TIDs a batch may have, so that all of them take half of work_mem at most. */
extern int blt_most_tids_of_batch(void);

/* Only the process that claimed the batch may call this. */
extern void blt_finish_lookup_batch(BltSharedLookups *shared, dsa_area *area, int batch,
									const ItemPointerData *tids, int count);

extern BltLookupBatch blt_read_lookup_batch(BltSharedLookups *shared, int batch);

/*
 * Tells the others to give up, because one process has turned to the pages, or because no page is
 * left to hand out. The TIDs are freed once all have left.
 */
extern void blt_close_shared_lookups(BltSharedLookups *shared, dsa_area *area);
extern bool blt_shared_lookups_are_closed(BltSharedLookups *shared);

#endif
