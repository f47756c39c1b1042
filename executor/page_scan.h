/* A sequential scan of a heap that gives all the visible rows of a page to its filters at once. */
#ifndef BLT_PAGE_SCAN_H
#define BLT_PAGE_SCAN_H

#include "access/heapam.h"
#include "nodes/execnodes.h"

#include "executor/scan_filter.h"

typedef struct BltPageScan
{
	ScanState *node;
	List *filters; /* of BltScanFilter; the best comes first */

	Buffer last_buffer;
	BlockNumber block; /* the page that the rest is for */
	bool passes_all;
	bool passed[MaxHeapTuplesPerPage];
	BltPageRows rows;
} BltPageScan;

/*
 * Sets up a zeroed scan, and the node's scan slot, so it must precede the node's expressions. The
 * node will project "outputs", or its plan's target list if that is NIL.
 */
extern void blt_page_scan_begin(BltPageScan *scan, ScanState *node, List *outputs);
extern void blt_page_scan_add_filter(BltPageScan *scan, BltScanFilter *filter);

/* Returns the next row that every ready filter passes, or NULL. It counts the others in nfiltered2.
 */
extern TupleTableSlot *blt_page_scan_next(BltPageScan *scan);

/* Has every ready filter been able to test the row that was returned last? */
static inline bool
blt_page_scan_tested_row(const BltPageScan *scan)
{
	const HeapScanDescData *heap = (HeapScanDesc) scan->node->ss_currentScanDesc;

	return scan->block != InvalidBlockNumber && !scan->rows.untested[heap->rs_cindex];
}

/* Has the present page tested again, for the sake of a filter that has just become ready. */
static inline void
blt_page_scan_forget_page(BltPageScan *scan)
{
	scan->block = InvalidBlockNumber;
}

extern void blt_page_scan_rescan(BltPageScan *scan);

#endif
