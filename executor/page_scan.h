/*
 * A scan of a heap that gives all the visible rows of a page to its filters at once. The pages come
 * from a sequential scan, unless it is given a bitmap, for all of them or for the rest.
 */
#ifndef BLT_PAGE_SCAN_H
#define BLT_PAGE_SCAN_H

#include "nodes/execnodes.h"

#include "executor/bitmap_pages.h"
#include "executor/scan_filter.h"

typedef struct BltPageScan
{
	ScanState *node;
	List *filters; /* of BltScanFilter; the best comes first */

	/* If this is set, it is called before each page. It returns false if no more need be read. */
	bool (*before_page)(ScanState *node);

	/* If this is set, it is called when a bitmap has no more pages. */
	void (*after_bitmap)(ScanState *node);

	bool may_go_back;
	BltPage page; /* its count is 0 before the first and after the last */
	int row;	  /* the index on that page of the row that was returned last */
	HeapTupleData tuple;
	BlockNumber pages_given; /* to the filters */
	BlockNumber pages_read;	 /* from the sequential scan */
	bool has_ended;			 /* the sequential scan has */
	Buffer last_buffer;

	bool is_to_be_filtered; /* the rest of the page is, before the next row */
	bool passes_all;
	bool passed[MaxHeapTuplesPerPage];
	BltPageRows rows;
	BltBitmapPages bitmap;
} BltPageScan;

/*
 * Sets up a zeroed scan, and the node's scan slot, so it must precede the node's expressions. The
 * node will project "outputs", or its plan's target list if that is NIL.
 */
extern void blt_page_scan_begin(BltPageScan *scan, ScanState *node, List *outputs);
extern void blt_page_scan_add_filter(BltPageScan *scan, BltScanFilter *filter);

/* Returns the next row that all ready filters pass, or NULL. It counts the others in nfiltered2. */
extern TupleTableSlot *blt_page_scan_next(BltPageScan *scan);

/* Has every ready filter been able to test the row that was returned last? */
static inline bool
blt_page_scan_tested_row(const BltPageScan *scan)
{
	return !scan->rows.untested[scan->row];
}

extern void blt_page_scan_rescan(BltPageScan *scan);
extern void blt_page_scan_end(BltPageScan *scan);

#endif
