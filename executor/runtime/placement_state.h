/*
 * A placement while its plan runs: it tests rows or pages against its runtime filter.
 *
 * It samples the share of rows that it removes. While that is too small to pay, it is abandoned,
 * and is tried again at longer and longer intervals, because a table's keys are often clustered.
 */
#ifndef BLT_RUNTIME_PLACEMENT_STATE_H
#define BLT_RUNTIME_PLACEMENT_STATE_H

#include "executor/runtime/filter_state.h"
#include "executor/scan_filter.h"

/* The setting with which tests have placements delayed and abandoned at random; 0 is off. */
extern int blt_runtime_filter_seed;

/* How a table has been read (see index_access.h and index_seek.h). */
typedef enum BltAccess
{
	BLT_ACCESS_NONE,
	BLT_ACCESS_INDEX,
	BLT_ACCESS_BITMAP,
	BLT_ACCESS_PAGES,
	BLT_ACCESSES
} BltAccess;

/* What EXPLAIN shows. */
typedef struct BltPlacementCounts
{
	uint64 tested;
	uint64 removed;
	bool is_abandoned;
	bool skipped_partition;
	bool used_index;
	uint64 scans[BLT_ACCESSES]; /* of the node; its first placement counts them */
} BltPlacementCounts;

/* The part that lies in the shared memory of a Gather above the placement. */
typedef struct BltSharedPlacement
{
	dsa_pointer_atomic copy; /* of the keys, if the builder is above the Gather */
	slock_t mutex;			 /* for the counts */
	BltPlacementCounts counts;
} BltSharedPlacement;

typedef struct BltPlacementState
{
	BltScanFilter base;
	BltRuntimeFilterState *filter; /* NULL if the builder is not in this process's plan */
	const BltKeyFilter *keys;	   /* as of the last time that it was about to test rows */
	BltConditions conditions;
	bool is_past_keys;	/* the row that it has just removed is, so no more may be read */
	int64 rows_to_pass; /* untested, before it is tried again */
	BltPlacementCounts counts;

	/* The present sample began at these counts, and ends after so many rows. */
	uint64 sample_tested;
	uint64 sample_removed;
	uint64 sample_rows;
	int64 interval; /* for which it will be abandoned if the sample is poor */

	/* A guard of sorted groups starts to test again only where the key changes. */
	BltGuard guard;
	bool has_last_key;
	int64 last_key;

	BltPlacement plan;
	BltRowKey key;
	BltKeyColumn *columns; /* if it probes pages */

	BltSharedPlacement *shared; /* NULL unless a Gather above has shared memory */
	BltCopyRequest request;
	BltKnownKeys *known; /* the filter's own, if that is in this process */
} BltPlacementState;

/* The state must be zeroed. Until link.c has connected it with its filter, it passes every row. */
extern void blt_placement_begin(BltPlacementState *placement, const List *packed, ScanState *node);
extern void blt_placement_rescan(BltPlacementState *placement);

/* Returns the filter's keys if the placement may remove rows at this moment, and else NULL. */
extern const BltKeyFilter *blt_placement_keys(BltPlacementState *placement);

/*
 * May the placement, which has just found its filter ready, remove rows by the values of the keys?
 * Those rule out some keys that a Bloom filter passes, as a guard would, so such a key must lose
 * all of its rows. "is_at_start" says that the caller has given no row of the keys that it will
 * remove.
 */
static inline bool
blt_may_remove_by_values(const BltPlacementState *placement, bool is_at_start)
{
	return placement->plan.guards == NIL || blt_key_filter_is_exact(placement->keys) ||
		   placement->keys->keys == 0 || (is_at_start && !placement->plan.has_rows_elsewhere);
}

extern bool blt_placement_tests_row(BltPlacementState *placement, ExprContext *context,
									TupleTableSlot *row);

/* Returns false if the row is to be removed. */
static inline bool
blt_placement_passes_row(BltPlacementState *placement, ExprContext *context, TupleTableSlot *row)
{
	if (placement->rows_to_pass <= 0)
		return blt_placement_tests_row(placement, context, row);
	placement->rows_to_pass--;
	return true;
}

/* These follow the life of a Gather's shared memory, which the leader initializes. */
extern void blt_shared_placement_init(BltSharedPlacement *shared);
extern void blt_placement_attach(BltPlacementState *placement, BltSharedPlacement *shared,
								 dsa_area *area);
extern void blt_placement_detach(BltPlacementState *placement);

#endif
