/* Takes over from a sequential scan, and finds the visible rows of a bitmap's pages. */
#include "postgres.h"

#include "executor/bitmap_pages.h"

#include "access/relscan.h"
#include "access/xact.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "storage/bufmgr.h"
#include "utils/spccache.h"

/* There are enough stripes to share out the rows evenly, and too few for claiming them to count. */
#define STRIPES 256

/* Prefetching costs a search of the buffers, so it stops after so many pages that were there. */
#define PAGES_TO_PREFETCH 64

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

static void
end_iterators(BltBitmapPages *pages)
{
	blt_end_bitmap_iterator(pages->iterator);
	if (pages->prefetcher != NULL)
		blt_end_bitmap_iterator(pages->prefetcher);
	pages->prefetcher = NULL;
	pages->prefetcher_lead = 0;
}

void
blt_use_bitmap(BltBitmapPages *pages, ScanState *node, BlockNumber pages_read, TIDBitmap *bitmap)
{
	const HeapScanDescData *heap = (HeapScanDesc) node->ss_currentScanDesc;

	if (pages->bitmap != NULL)
	{
		end_iterators(pages);
		tbm_intersect(bitmap, pages->bitmap);
		tbm_free(pages->bitmap);
	}
	else if (pages->shared != NULL && heap == NULL)
		pages->rest = (BltRestOfScan){true, blt_blocks_left(pages, node, 0)};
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

static void
prefetch(BltBitmapPages *pages, Relation table)
{
	const int distance = get_tablespace_io_concurrency(table->rd_rel->reltablespace);
	OffsetNumber offsets[MaxHeapTuplesPerPage];
	int count;

	pages->pages_to_prefetch--;
	if (pages->prefetcher == NULL)
		pages->prefetcher = blt_begin_bitmap_iterator(pages->bitmap);
	while (pages->prefetcher_lead < distance)
	{
		const BlockNumber block = blt_next_in_bitmap(pages->prefetcher, offsets, &count);

		if (++pages->prefetcher_lead > 0 && block < pages->rest.blocks)
			PrefetchBuffer(table, MAIN_FORKNUM, block);
	}
}

/* On such a page each HOT chain has been pruned to one row, to which its start may redirect. */
static int
find_rows_of_all_visible_page(BltBitmapPages *pages, Page contents, int count)
{
	const OffsetNumber last = PageGetMaxOffsetNumber(contents);
	int visible = 0;

	for (int i = 0; i < (count < 0 ? last : count); i++)
	{
		const OffsetNumber offset = count < 0 ? FirstOffsetNumber + i : pages->offsets[i];
		ItemId item;

		if (offset > last)
			continue;
		item = PageGetItemId(contents, offset);
		if (ItemIdIsNormal(item))
			pages->offsets[visible++] = offset;
		else if (ItemIdIsRedirected(item) && count >= 0)
			pages->offsets[visible++] = ItemIdGetRedirect(item);
	}
	return visible;
}

static int
search_hot_chains(BltBitmapPages *pages, ScanState *node, BlockNumber block, int count)
{
	const bool is_lossy = count < 0;
	int visible = 0;

	if (is_lossy)
		count = PageGetMaxOffsetNumber(BufferGetPage(pages->buffer));
	for (int i = 0; i < count; i++)
	{
		ItemPointerData tid;
		HeapTupleData row;

		ItemPointerSet(&tid, block, is_lossy ? FirstOffsetNumber + i : pages->offsets[i]);
		if (heap_hot_search_buffer(&tid, node->ss_currentRelation, pages->buffer,
								   node->ps.state->es_snapshot, &row, NULL, true))
			pages->offsets[visible++] = ItemPointerGetOffsetNumber(&tid);
	}
	return visible;
}

/* Replaces the offsets, at which HOT chains start, by those of the chains' visible rows. */
static int
find_visible_rows(BltBitmapPages *pages, ScanState *node, BlockNumber block, int count)
{
	Relation table = node->ss_currentRelation;
	const int64 reads = pgBufferUsage.shared_blks_read;
	Page contents;

	pages->buffer = ReleaseAndReadBuffer(pages->buffer, table, block);
	if (pgBufferUsage.shared_blks_read != reads)
		pages->pages_to_prefetch = PAGES_TO_PREFETCH;
	if (pages->pages_to_prefetch > 0)
		prefetch(pages, table);
	heap_page_prune_opt(table, pages->buffer);
	LockBuffer(pages->buffer, BUFFER_LOCK_SHARE);
	contents = BufferGetPage(pages->buffer);

	/* A standby cannot trust the page's flag, and SERIALIZABLE must lock each row. */
	count = PageIsAllVisible(contents) && !node->ps.state->es_snapshot->takenDuringRecovery &&
					!IsolationIsSerializable()
				? find_rows_of_all_visible_page(pages, contents, count)
				: search_hot_chains(pages, node, block, count);
	LockBuffer(pages->buffer, BUFFER_LOCK_UNLOCK);
	for (int i = 0; i < count; i++)
		pgstat_count_heap_fetch(table);
	return count;
}

void
blt_measure_bitmap(const BltBitmapPages *pages, double *page_count, double *row_count)
{
	BltBitmapIterator *iterator = blt_begin_bitmap_iterator(pages->bitmap);
	OffsetNumber offsets[MaxHeapTuplesPerPage];
	BlockNumber block;
	int count;

	*page_count = *row_count = 0;
	while ((block = blt_next_in_bitmap(iterator, offsets, &count)) != InvalidBlockNumber)
	{
		CHECK_FOR_INTERRUPTS();
		*page_count += block >= pages->next_block;
		*row_count += block >= pages->next_block ? abs(count) : 0;
	}
	blt_end_bitmap_iterator(iterator);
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
		pages->prefetcher_lead--;
		if (!claim_block(pages, block))
			continue;
		pages->next_block = block + 1;
		count = find_visible_rows(pages, node, block, count);
		*page = (BltPage){pages->buffer, block, pages->offsets, count};
		if (count > 0)
			return true;
	}

	/* The stripes that are left have no row that could join, so no other process need read them. */
	if (pages->shared != NULL)
	{
		SpinLockAcquire(&pages->shared->mutex);
		pages->shared->next_stripe = Max(pages->shared->next_stripe, pages->rest.blocks);
		SpinLockRelease(&pages->shared->mutex);
	}
	return false;
}

void
blt_forget_bitmap(BltBitmapPages *pages)
{
	if (pages->bitmap == NULL)
		return;
	end_iterators(pages);
	tbm_free(pages->bitmap);
	if (BufferIsValid(pages->buffer))
		ReleaseBuffer(pages->buffer);
	*pages = (BltBitmapPages){.shared = pages->shared};
}
