/* The callbacks of the index access method, which index/README describes. */
#ifndef BLT_INDEX_AM_H
#define BLT_INDEX_AM_H

#include "access/amapi.h"
#include "nodes/execnodes.h"
#include "nodes/pathnodes.h"

/* Call this once, when the library is loaded. */
extern void blt_index_init(void);

/* Returns what the handler function gives the server, in the current memory context. */
extern IndexAmRoutine *blt_index_routine(void);

/* The callbacks in insert.c, scan.c, vacuum.c and cost.c follow. A build's are in build.h. */
extern bool blt_index_insert(Relation index, Datum *values, bool *isnull, ItemPointer tid,
							 Relation table, IndexUniqueCheck mode, bool unchanged,
							 IndexInfo *info);
extern void blt_index_end_inserts(Relation index, IndexInfo *info);

extern IndexScanDesc blt_index_begin_scan(Relation index, int key_count, int order_count);
extern void blt_index_rescan(IndexScanDesc descriptor, ScanKey keys, int key_count, ScanKey orders,
							 int order_count);
extern bool blt_index_get_tuple(IndexScanDesc descriptor, ScanDirection direction);
extern int64 blt_index_get_bitmap(IndexScanDesc descriptor, TIDBitmap *bitmap);
extern void blt_index_end_scan(IndexScanDesc descriptor);

extern IndexBulkDeleteResult *blt_index_bulk_delete(IndexVacuumInfo *info,
													IndexBulkDeleteResult *stats,
													IndexBulkDeleteCallback is_dead, void *state);
extern IndexBulkDeleteResult *blt_index_vacuum_cleanup(IndexVacuumInfo *info,
													   IndexBulkDeleteResult *stats);

extern void blt_index_estimate_cost(PlannerInfo *root, IndexPath *path, double loop_count,
									Cost *startup_cost, Cost *total_cost, Selectivity *selectivity,
									double *correlation, double *pages);

#endif
