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
	/* For each of the index's conditions, the ExprState of its value, or NULL for a constant. */
	List *values;

	ScanKey scan_keys; /* are set up by the first attempt */
	int scan_key_count;
	IndexScanDesc scan; /* NULL while the index is closed */

	/* These are set if so many processes may share the lookups. */
	BltSharedLookups *shared;
	dsa_area *area;
	int processes;
} BltKeyLookups;

/* This must be called as the plan starts, which is when the right to call a function is checked. */
extern void blt_key_lookups_begin(BltKeyLookups *lookups, const BltPlacement *plan,
								  PlanState *node);

/*
 * Returns the bitmap and the number of its TIDs, or NULL if it has given up. The budget is for this
 * process alone, and "tid_cost" is charged for each TID. It allocates in the node's per-tuple
 * memory too.
 *
 * A plain scan would stand in the way of no command on the index. So that is closed and unlocked at
 * once, unless attempts are repeated in a run for all rows, which closes it as it ends.
 */
extern TIDBitmap *blt_look_up_keys(BltKeyLookups *lookups, const BltPlacementState *placement,
								   PlanState *node, double budget, double tid_cost, int64 *tids);

/* Closes the index if it is open. A later attempt opens it again. */
extern void blt_key_lookups_close(BltKeyLookups *lookups);

#endif
