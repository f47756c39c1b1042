/* Takes over from a sequential scan, and finds the visible rows of a bitmap's pages. */
#include "postgres.h"

#include "executor/bitmap_pages.h"

#include "access/relscan.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "storage/bufmgr.h"

/* There are enough stripes to share out the rows evenly, and too few for claiming them to count. */
#define STRIPES 256

BlockNumber
blt_blocks_left(const BltBitmapPages *pages, ScanState *node, BlockNumber pages_read)
{
	const HeapScanDescData *heap = (HeapScanDesc) node->ss_currentScanDesc;
	const BlockNumber blocks =
		heap != NULL ? heap->rs_nblocks : RelationGetNumberOfBlocks(node->ss_currentRelation);

	/* Each process is taken to have read as much as this one. */
	return blocks - Min(blocks, (uint64) pages_read *
									(pages->shared != NULL ? pages->shared->processes : 1));
}

static BltRestOfScan
take_rest_of_parallel_scan(BltSharedRest *shared, const HeapScanDescData *heap)
{
	ParallelBlockTableScanDesc scan = (ParallelBlockTableScanDesc) heap->rs_base.rs_parallel;
	BltRestOfScan rest;

	SpinLockAcquire(&shared->mutex);
	if (!shared->rest.is_taken)
	{
		/* No block is handed out before the start is set, so that is set unless none is done. */
		const uint64 done = pg_atomic_exchange_u64(&scan->phs_nallocated, scan->phs_nblocks);

		shared->rest = (BltRestOfScan){true, scan->phs_nblocks, done > 0 ? scan->phs_startblock : 0,
									   Min(done, scan->phs_nblocks)};
	}
	rest = shared->rest;
	SpinLockRelease(&shared->mutex);
	return rest;
}

void
blt_use_bitmap(BltBitmapPages *pages, ScanState *node, BlockNumber pages_read, TIDBitmap *bitmap)
{
	const HeapScanDescData *heap = (HeapScanDesc) node->ss_currentScanDesc;

	if (pages->bitmap != NULL)
	{
		blt_end_bitmap_iterator(pages->iterator);
		tbm_intersect(bitmap, pages->bitmap);
		tbm_free(pages->bitmap);
	}
	else if (pages->shared != NULL)
		pages->rest = take_rest_of_parallel_scan(pages->shared, heap);
	else
	{
		pages->rest = (BltRestOfScan){true, blt_blocks_left(pages, node, 0)};
		pages->stripe_end = pages->rest.blocks;

		/* The heap's scan passes over pages with no visible row, so only it knows how far it is. */
		if (pages_read > 0)
		{
			pages->rest.start = heap->rs_startblock;
			pages->rest.done = ((uint64) heap->rs_cblock + heap->rs_nblocks - heap->rs_startblock) %
								   heap->rs_nblocks +
							   1;
		}
	}
	pages->bitmap = bitmap;
	pages->iterator = blt_begin_bitmap_iterator(bitmap);
}

/* Is the block this process's to read? Blocks are asked for in rising order. */
static bool
claim_block(BltBitmapPages *pages, BlockNumber block)
{
	const BltRestOfScan *rest = &pages->rest;
	BltSharedRest *shared = pages->shared;

	if (block >= rest->blocks ||
		((uint64) block + rest->blocks - rest->start) % rest->blocks < rest->done)
		return false;

	/* Stripes that lie before the block have no row of this bitmap, and so none that could join. */
	if (block >= pages->stripe_end)
	{
		const BlockNumber width = rest->blocks / STRIPES + 1;

		SpinLockAcquire(&shared->mutex);
		pages->next_block = Max(shared->next_stripe, block);
		pages->stripe_end = shared->next_stripe =
			Min((uint64) pages->next_block + width, rest->blocks);
		SpinLockRelease(&shared->mutex);
	}
	return block >= pages->next_block;
}

/* Replaces the offsets, at which HOT chains start, by those of the chains' visible rows. */
static int
find_visible_rows(BltBitmapPages *pages, ScanState *node, BlockNumber block, int count)
{
	Relation table = node->ss_currentRelation;
	const bool is_lossy = count < 0;
	int visible = 0;

	pages->buffer = ReleaseAndReadBuffer(pages->buffer, table, block);
	heap_page_prune_opt(table, pages->buffer);
	LockBuffer(pages->buffer, BUFFER_LOCK_SHARE);
	if (is_lossy)
		count = PageGetMaxOffsetNumber(BufferGetPage(pages->buffer));
	for (int i = 0; i < count; i++)
	{
		ItemPointerData tid;
		HeapTupleData row;

		ItemPointerSet(&tid, block, is_lossy ? FirstOffsetNumber + i : pages->offsets[i]);
		if (heap_hot_search_buffer(&tid, table, pages->buffer, node->ps.state->es_snapshot, &row,
								   NULL, true))
		{
			pages->offsets[visible++] = ItemPointerGetOffsetNumber(&tid);
			pgstat_count_heap_fetch(table);
		}
	}
	LockBuffer(pages->buffer, BUFFER_LOCK_UNLOCK);
	return visible;
}

bool
blt_next_bitmap_page(BltBitmapPages *pages, ScanState *node, BltPage *page)
{
	BlockNumber block;
	int count;

	while ((block = blt_next_in_bitmap(pages->iterator, pages->offsets, &count)) !=
		   InvalidBlockNumber)
	{
		CHECK_FOR_INTERRUPTS();
		if (!claim_block(pages, block))
			continue;
		pages->next_block = block + 1;
		count = find_visible_rows(pages, node, block, count);
		*page = (BltPage){pages->buffer, block, pages->offsets, count};
		if (count > 0)
			return true;
	}
	return false;
}

void
blt_forget_bitmap(BltBitmapPages *pages)
{
	if (pages->bitmap == NULL)
		return;
	blt_end_bitmap_iterator(pages->iterator);
	tbm_free(pages->bitmap);
	if (BufferIsValid(pages->buffer))
		ReleaseBuffer(pages->buffer);
	*pages = (BltBitmapPages){.shared = pages->shared};
}
