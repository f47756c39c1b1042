/* A sequential scan of a heap that gives all the visible rows of a page to its filters at once. */
#ifndef BLT_PAGE_SCAN_H
#define BLT_PAGE_SCAN_H

#include "access/heapam.h"
#include "access/parallel.h"
#include "nodes/execnodes.h"

#include "executor/scan_filter.h"

typedef struct BltPageScan
{
	ScanState *node;
	BltScanFilter **filters; /* the best comes first */
	int filter_count;

	Buffer last_buffer;
	BlockNumber block; /* the page that the rest is for */
	bool passes_all;
	bool passed[MaxHeapTuplesPerPage];
	BltPageRows rows;
} BltPageScan;

/* Call it before the node's expressions are set up, since it changes the node's scan slot. */
extern void blt_page_scan_begin(BltPageScan *scan, ScanState *node, int most_filters);
extern void blt_page_scan_add_filter(BltPageScan *scan, BltScanFilter *filter);

/* The next row that every ready filter passes, or NULL. The others are counted in nfiltered2. */
extern TupleTableSlot *blt_page_scan_next(BltPageScan *scan);

/* Has every ready filter been able to test the row that was returned last? */
static inline bool
blt_page_scan_tested_row(const BltPageScan *scan)
{
	const HeapScanDescData *heap = (HeapScanDesc) scan->node->ss_currentScanDesc;

	return scan->block != InvalidBlockNumber && !scan->rows.untested[heap->rs_cindex];
}

/* Call it when a filter has become ready, to have it test the rest of this page. */
static inline void
blt_page_scan_forget_page(BltPageScan *scan)
{
	scan->block = InvalidBlockNumber;
}

extern void blt_page_scan_rescan(BltPageScan *scan);

/* For ExecScan. As in a sequential scan, there is nothing to recheck but the qual. */
extern bool blt_page_scan_recheck(ScanState *node, TupleTableSlot *slot);

/* These are a CustomScan's methods. */
extern void blt_page_scan_end(CustomScanState *node);
extern Size blt_page_scan_estimate_dsm(CustomScanState *node, ParallelContext *context);
extern void blt_page_scan_initialize_dsm(CustomScanState *node, ParallelContext *context,
										 void *shared);
extern void blt_page_scan_reinitialize_dsm(CustomScanState *node, ParallelContext *context,
										   void *shared);
extern void blt_page_scan_initialize_worker(CustomScanState *node, shm_toc *contents, void *shared);

#endif
