/*
 * Makes the bitmap of a filter's keys from an index, if that can be done within a budget.
 *
 * No statistics say how many rows these very keys have, so the lookups are their own sample. They
 * count their buffers and TIDs, and give up as soon as all the keys would cost more than the
 * budget.
 */
#ifndef BLT_RUNTIME_KEY_LOOKUPS_H
#define BLT_RUNTIME_KEY_LOOKUPS_H

#include "access/genam.h"
#include "nodes/tidbitmap.h"

#include "executor/runtime/placement_state.h"
#include "executor/runtime/shared_lookups.h"

/* One placement's index. It must be zeroed at first. */
typedef struct BltKeyLookups
{
	/* These are set up by the first attempt. */
	IndexScanDesc scan;
	ScanKey scan_keys;
	int scan_key_count;
	IndexRuntimeKeyInfo *own_keys;
	int own_key_count;

	/* These are set if so many processes may share the lookups. */
	BltSharedLookups *shared;
	dsa_area *area;
	int processes;
} BltKeyLookups;

/*
 * Returns the bitmap and the number of its TIDs, or NULL if it has given up. The budget is for this
 * process alone, and "tid_cost" is charged for each TID. It allocates in the node's per-tuple
 * memory too.
 */
extern TIDBitmap *blt_look_up_keys(BltKeyLookups *lookups, const BltPlacementState *placement,
								   PlanState *node, double budget, double tid_cost, int64 *tids);

extern void blt_key_lookups_end(BltKeyLookups *lookups);

#endif
