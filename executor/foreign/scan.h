/*
 * The placements of a foreign scan. An Append calls an asynchronous scan with no node in between,
 * so they have no node of their own: they stand between the ForeignScan and its wrapper.
 */
#ifndef BLT_FOREIGN_SCAN_H
#define BLT_FOREIGN_SCAN_H

#include "executor/runtime/placement_state.h"

/*
 * Gives the foreign scans below the join those of the filter's placements that are theirs. Returns
 * the list of BltPlacementState, which the caller must connect.
 */
extern List *blt_begin_sent_placements(PlanState *join, const BltRuntimeFilter *filter);

/*
 * Is the node a foreign scan that opened its cursor while a filter was pending, and would gain by
 * starting again?
 */
extern bool blt_foreign_scan_would_restart(PlanState *node);

/* If the node is a foreign scan with placements, this settles what it will send when it starts. */
extern void blt_foreign_scan_decide(PlanState *node);

/* Is the node the foreign scan of a partition that its filters' keys have ruled out? */
extern bool blt_foreign_scan_skipped_partition(PlanState *node);

#endif
