/* The callbacks of the access method bloomtype_sliced, which sliced/README describes. */
#ifndef BLT_SLICED_AM_H
#define BLT_SLICED_AM_H

#include "access/amapi.h"
#include "nodes/execnodes.h"
#include "nodes/pathnodes.h"

/*
 * The operator class has "filter @> key", which queries use, and "filter @@> keys", into which the
 * planner turns that for the scan (conditions.h).
 */
#define BLT_SLICED_STRATEGY_KEY 1
#define BLT_SLICED_STRATEGY_KEYS 2

/* Returns what the handler function gives the server, in the current memory context. */
extern IndexAmRoutine *blt_sliced_routine(void);

/* The callbacks in build.c, insert.c, scan.c, vacuum.c and cost.c follow. */
extern IndexBuildResult *blt_sliced_build(Relation table, Relation index, IndexInfo *info);
extern void blt_sliced_build_empty(Relation index);

extern bool blt_sliced_insert(Relation index, Datum *values, bool *isnull, ItemPointer tid,
							  Relation table, IndexUniqueCheck unique, bool unchanged,
							  IndexInfo *info);

extern IndexScanDesc blt_sliced_begin_scan(Relation index, int key_count, int order_count);
extern void blt_sliced_rescan(IndexScanDesc scan, ScanKey keys, int key_count, ScanKey orders,
							  int order_count);
extern int64 blt_sliced_get_bitmap(IndexScanDesc scan, TIDBitmap *bitmap);
extern void blt_sliced_end_scan(IndexScanDesc scan);

extern IndexBulkDeleteResult *blt_sliced_bulk_delete(IndexVacuumInfo *info,
													 IndexBulkDeleteResult *stats,
													 IndexBulkDeleteCallback is_dead, void *state);
extern IndexBulkDeleteResult *blt_sliced_vacuum_cleanup(IndexVacuumInfo *info,
														IndexBulkDeleteResult *stats);

extern void blt_sliced_estimate_cost(PlannerInfo *root, IndexPath *path, double loop_count,
									 Cost *startup_cost, Cost *total_cost, Selectivity *selectivity,
									 double *correlation, double *pages);

#endif
