/*
 * Reads those pages of a heap that a TIDBitmap names, in place of the rest of a sequential scan.
 *
 * The sequential scan may have begun anywhere in the table, and may be shared among processes. The
 * first process that has a bitmap takes all the blocks that the scan has yet to hand out. It then
 * shares them, a stripe at a time, with any other that has a bitmap. So the processes need not
 * agree. In place of a Bitmap Heap Scan there is no sequential scan, and all blocks are shared so.
 */
#ifndef BLT_BITMAP_PAGES_H
#define BLT_BITMAP_PAGES_H

#include "access/heapam.h"
#include "nodes/execnodes.h"
#include "storage/spin.h"

#include "compat/bitmap.h"

/* The visible rows of a page, whose buffer is pinned. */
typedef struct BltPage
{
	Buffer buffer;
	BlockNumber block;
	const OffsetNumber *offsets;
	int count;
} BltPage;

/*
 * The blocks that a sequential scan has left: all but "done" of them, counting round from "start".
 */
typedef struct BltRestOfScan
{
	bool is_taken;
	BlockNumber blocks;
	BlockNumber start;
	BlockNumber done;
} BltRestOfScan;

typedef struct BltSharedRest
{
	slock_t mutex;
	BltRestOfScan rest;
	BlockNumber next_stripe;
	int processes; /* that were planned */
} BltSharedRest;

typedef struct BltBitmapPages
{
	TIDBitmap *bitmap; /* NULL until the scan is given one */
	BltBitmapIterator *iterator;
	BltRestOfScan rest;
	BltSharedRest *shared; /* NULL unless the scan is partial */

	/*
	 * This process is to read the bitmap's blocks from the first of these to just before the
	 * second.
	 */
	BlockNumber next_block;
	BlockNumber stripe_end;

	/* Once pages have had to be read in, a second iterator runs ahead to prefetch. */
	BltBitmapIterator *prefetcher;
	int64 prefetcher_lead; /* in pages of the bitmap; negative if it lags */
	int pages_to_prefetch; /* unless another has to be read in */

	Buffer buffer;
	OffsetNumber offsets[MaxHeapTuplesPerPage];
} BltBitmapPages;

/* Returns how many blocks the scan has yet to come to, not counting any that a bitmap rules out. */
extern BlockNumber blt_blocks_left(const BltBitmapPages *pages, ScanState *node,
								   BlockNumber pages_read);

/*
 * Has the scan read only this bitmap's rows from now on, or those that are in its earlier one too.
 * A partial scan must first read the pages that its sequential scan has been handed already.
 */
extern void blt_use_bitmap(BltBitmapPages *pages, ScanState *node, BlockNumber pages_read,
						   TIDBitmap *bitmap);

/* Counts the pages and rows of the bitmap that are still to come. A lossy page counts one row. */
extern void blt_measure_bitmap(const BltBitmapPages *pages, double *page_count, double *row_count);

/* Returns false at the end. A page lasts until the next call. */
extern bool blt_next_bitmap_page(BltBitmapPages *pages, ScanState *node, BltPage *page);

extern void blt_forget_bitmap(BltBitmapPages *pages);

#endif
