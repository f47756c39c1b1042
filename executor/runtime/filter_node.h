/*
 * The filter node, which gives those rows of its child that pass its placements, tested one by one.
 *
 * The scan node (executor/scan_node.h) is a filter node that has a table in place of a child, so it
 * starts with this struct and calls these methods. In both, custom_private has one entry that is
 * the scan's own, and then the packed placements.
 */
#ifndef BLT_RUNTIME_FILTER_NODE_H
#define BLT_RUNTIME_FILTER_NODE_H

#include "executor/runtime/index_seek.h"

typedef struct BltFilterNode
{
	CustomScanState node;
	BltPlacementState *placements;
	int placement_count;
	BltPlacementState **order; /* in which rows are tested: the best comes first */
	uint32 rows_read;

	/*
	 * If the child is an index scan in the order of one placement's key, these are for that
	 * placement.
	 */
	BltPlacementState *seeker;
	int rows_before_seek;
	BltIndexSeek seek;

	/* The placements that have yet to compare their keys with the partition's bounds. */
	Bitmapset *unchecked_bounds;
	bool skips_partition;
} BltFilterNode;

/* Counts the placements that this process has begun. If it stands still, a plan has none. */
extern uint64 blt_placements_begun;

extern Node *blt_create_filter_node(void);

extern bool blt_check_partition_bounds(BltFilterNode *node);

/* Do the keys of some filter show that the rest of the node's rows need not be read? */
static inline bool
blt_skips_partition(BltFilterNode *node)
{
	return unlikely(node->unchecked_bounds != NULL) && blt_check_partition_bounds(node);
}

/* These do for the placements what the methods of a CustomScan with the same names must. */
extern void blt_placements_begin(BltFilterNode *node);
extern void blt_placements_rescan(BltFilterNode *node);
extern Size blt_placements_estimate_dsm(CustomScanState *state, ParallelContext *context);
extern void blt_placements_initialize_dsm(CustomScanState *state, ParallelContext *context,
										  void *shared);
extern void blt_placements_initialize_worker(CustomScanState *state, shm_toc *contents,
											 void *shared);
extern void blt_placements_shut_down(CustomScanState *state);
extern void blt_placements_explain(CustomScanState *state, List *ancestors,
								   struct ExplainState *explain);

#endif
