/* Offers the planner the batch scan, wherever it gives what a sequential scan would. */
#ifndef BLT_BATCH_PATH_H
#define BLT_BATCH_PATH_H

#include "nodes/pathnodes.h"

extern void blt_add_batch_paths(PlannerInfo *root, RelOptInfo *rel, const RangeTblEntry *entry);

/* A scan of pages reads their visible rows from the heap's own scan state. */
extern bool blt_is_heap(const RangeTblEntry *entry);

#endif
