/* Where new entries go, and when and how far runs are merged. None of it is part of the format. */
#ifndef BLT_INDEX_MERGE_H
#define BLT_INDEX_MERGE_H

#include "miscadmin.h"

#include "index/edit.h"
#include "index/entry_list.h"

/* Returns the part of work_mem that waiting entries may take. Writing them takes the rest. */
static inline size_t
blt_memory_for_waiting_entries(void)
{
	return (size_t) work_mem * 1024 / 5 * 4;
}

/* Returns the bits that an index of so many entries keeps, unless its option says otherwise. */
extern int blt_default_bits(uint64 entries);

/*
 * Adds the entries to the index, and leaves the list as it was, even on an error. Returns the
 * number that the caller must pass to blt_index_pay_for, which it may do after freeing the list.
 */
extern size_t blt_index_add(Relation index, const BltEntryList *list);

/* Does the merging that so many new entries have made due. For 0 it does not look at the index. */
extern void blt_index_pay_for(Relation index, size_t count);

/* For VACUUM: merges away each run where that is worth its cost. It calls "pause" between steps. */
extern void blt_index_compact(Relation index, void (*pause)(void));

#endif
