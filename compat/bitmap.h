/* What differs between PostgreSQL 14 and 18 for scans of indexes, and for TIDBitmaps. */
#ifndef BLT_COMPAT_BITMAP_H
#define BLT_COMPAT_BITMAP_H

#include "access/genam.h"
#include "access/htup_details.h"
#include "nodes/tidbitmap.h"

#if PG_VERSION_NUM >= 180000
#define BltBitmapIterator TBMPrivateIterator
#define blt_begin_bitmap_iterator tbm_begin_private_iterate
#define blt_end_bitmap_iterator tbm_end_private_iterate
#define blt_begin_index_scan(table, index, snapshot, keys)                                         \
	index_beginscan(table, index, snapshot, NULL, keys, 0)
#define blt_begin_index_bitmap_scan(index, snapshot, keys)                                         \
	index_beginscan_bitmap(index, snapshot, NULL, keys)
#else
#define BltBitmapIterator TBMIterator
#define blt_begin_bitmap_iterator tbm_begin_iterate
#define blt_end_bitmap_iterator tbm_end_iterate
#define blt_begin_index_scan(table, index, snapshot, keys)                                         \
	index_beginscan(table, index, snapshot, keys, 0)
#define blt_begin_index_bitmap_scan index_beginscan_bitmap
#endif

/*
 * Returns the bitmap's next block, or InvalidBlockNumber. It writes that block's offsets and their
 * count, which is negative if the bitmap has kept only the block.
 */
static inline BlockNumber
blt_next_in_bitmap(BltBitmapIterator *iterator, OffsetNumber *offsets, int *count)
{
#if PG_VERSION_NUM >= 180000
	TBMIterateResult page;

	if (!tbm_private_iterate(iterator, &page))
		return InvalidBlockNumber;
	*count = page.lossy ? -1 : tbm_extract_page_tuple(&page, offsets, MaxHeapTuplesPerPage);
	return page.blockno;
#else
	const TBMIterateResult *page = tbm_iterate(iterator);

	if (page == NULL)
		return InvalidBlockNumber;
	*count = page->ntuples;
	memcpy(offsets, page->offsets, Max(page->ntuples, 0) * sizeof(OffsetNumber));
	return page->blockno;
#endif
}

#endif
