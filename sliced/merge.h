/* Changing the list of runs: making a run of the pending list or of a large filter, and merging. */
#ifndef BLT_SLICED_MERGE_H
#define BLT_SLICED_MERGE_H

#include "storage/lmgr.h"

#include "sliced/meta.h"

/* The pending list grows with the index, up to this many pages. */
#define BLT_MOST_PENDING_PAGES 128

/* The writer lock is heavyweight, but its holder may take no other, and so read no catalog. */
static inline void
blt_sliced_lock_writer(Relation index)
{
	LockPage(index, BLT_META_BLOCK, ExclusiveLock);
}

static inline void
blt_sliced_unlock_writer(Relation index)
{
	UnlockPage(index, BLT_META_BLOCK, ExclusiveLock);
}

/* The next three are for inserts, and need the writer lock. */

/* Makes a run of the pending list, and starts a new one with room for at least these bytes. */
extern void blt_sliced_flush(Relation index, size_t room);

extern void blt_sliced_add_run(Relation index, const void *records, size_t size);

/* Makes one merge, if one is due. Calling it once for each new run keeps their number down. */
extern void blt_sliced_merge_once(Relation index);

/*
 * For VACUUM: flushes, merges, and rewrites runs without their dead columns. It takes the writer
 * lock only briefly, and leaves undone what a full disk has no room for.
 */
extern void blt_sliced_tidy(Relation index);

#endif
