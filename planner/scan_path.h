/* Makes paths for the scan node, and offers one wherever a table's conditions include a probe. */
#ifndef BLT_SCAN_PATH_H
#define BLT_SCAN_PATH_H

#include "nodes/pathnodes.h"

extern void blt_add_batch_paths(PlannerInfo *root, RelOptInfo *rel, const RangeTblEntry *entry);

/*
 * Makes a path with the costs of a sequential scan, which the caller is to lower. It batches these
 * probes among the table's conditions. With none, it is the outer side of a filtered hash join.
 */
extern Path *blt_create_scan_path(PlannerInfo *root, RelOptInfo *rel, Relids outer, int workers,
								  List *probes);

/*
 * Is a sequential scan among the table's paths, and enabled? A hint acts on the paths of one table
 * without leaving any setting changed, so this is how it shows.
 */
extern bool blt_has_sequential_path(const RelOptInfo *rel);

/* The scan node reads a page's visible rows from the heap's own scan, so it needs a plain heap. */
extern bool blt_is_heap(Oid table_id);
extern bool blt_may_scan_pages(RelOptInfo *rel, const RangeTblEntry *entry);

#endif
