/*
 * Copy on write. A writer fills only pages that the last commit does not use, and then publishes
 * them with one change to the metapage. The free list is copied and published in the same way, so
 * no crash or error can leak a page or leave anything to repair. The free space map could not
 * promise that, since it is not logged.
 */
#include "postgres.h"

#include "index/writer.h"

#include "access/generic_xlog.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "utils/memutils.h"

static const BltPageRole free_list_role = {.kind = BLT_PAGE_FREE_LIST};

static void
push_block(BltIndexWriter *writer, BltBlockList *list, BlockNumber block)
{
	if (list->count == list->room)
	{
		list->room = Max(256, 2 * list->room);
		list->blocks = list->blocks == NULL
						   ? MemoryContextAlloc(writer->context, list->room * sizeof(BlockNumber))
						   : repalloc(list->blocks, list->room * sizeof(BlockNumber));
	}
	list->blocks[list->count++] = block;
}

void
blt_index_writer_begin(BltIndexWriter *writer, Relation index)
{
	CHECK_FOR_INTERRUPTS();
	LockPage(index, BLT_META_BLOCK, ExclusiveLock);
	blt_view_init(&writer->view, index);
	blt_view_refresh(&writer->view);
	writer->view.generation++;
	writer->file_pages = RelationGetNumberOfBlocks(index);
	if (writer->file_pages < writer->view.meta.pages)
		blt_index_damaged(index, writer->file_pages);
	writer->available = writer->released = (BltBlockList){0};
	writer->context = AllocSetContextCreate(CurrentMemoryContext, "bloomtype index write",
											ALLOCSET_DEFAULT_SIZES);
	writer->caller_context = MemoryContextSwitchTo(writer->context);
}

void
blt_index_writer_end(BltIndexWriter *writer)
{
	UnlockPage(writer->view.index, BLT_META_BLOCK, ExclusiveLock);
	MemoryContextSwitchTo(writer->caller_context);
	MemoryContextDelete(writer->context);
}

int
blt_read_free_list(const BltIndexView *view, BlockNumber block, BlockNumber *items)
{
	Buffer buffer = block < view->meta.pages
						? blt_page_read(view->index, block, free_list_role, view->generation, false)
						: InvalidBuffer;
	size_t size;
	int count;

	if (!BufferIsValid(buffer))
		return -1;
	size = blt_page_body_size(BufferGetPage(buffer));
	memcpy(items, blt_page_body(BufferGetPage(buffer)), size);
	UnlockReleaseBuffer(buffer);

	count = size / sizeof(BlockNumber);
	for (int i = 1; i < count; i++)
		if (items[i] == BLT_META_BLOCK || items[i] >= view->meta.pages)
			return -1;
	return size % sizeof(BlockNumber) == 0 ? count : -1;
}

/* Takes the first page off the free list. */
static void
load_free_blocks(BltIndexWriter *writer)
{
	BltMeta *meta = &writer->view.meta;
	BlockNumber items[BLT_MAX_FREE_LIST_ITEMS];
	int count = blt_read_free_list(&writer->view, meta->free_list, items);

	if (count < 1)
		blt_index_damaged(writer->view.index, meta->free_list);
	for (int i = 1; i < count; i++)
		push_block(writer, &writer->available, items[i]);
	blt_index_writer_release_page(writer, meta->free_list);
	meta->free_list = items[0];
}

static BlockNumber
allocate_block(BltIndexWriter *writer)
{
	BltMeta *meta = &writer->view.meta;

	while (writer->available.count == 0 && meta->free_list != InvalidBlockNumber)
	{
		CHECK_FOR_INTERRUPTS();
		load_free_blocks(writer);
	}
	if (writer->available.count > 0)
		return writer->available.blocks[--writer->available.count];
	return meta->pages++;
}

static void
write_page(BltIndexWriter *writer, BlockNumber block, BltPageRole role, const void *body,
		   size_t size)
{
	Relation index = writer->view.index;
	bool extends = block == writer->file_pages;
	GenericXLogState *record;
	Buffer buffer;

	/* The writer lock stands in for the extension lock. */
	Assert(block <= writer->file_pages);
	buffer =
		ReadBufferExtended(index, MAIN_FORKNUM, extends ? P_NEW : block, RBM_ZERO_AND_LOCK, NULL);
	if (BufferGetBlockNumber(buffer) != block)
		elog(ERROR, "index \"%s\" was extended by another process", RelationGetRelationName(index));
	writer->file_pages += extends;

	record = GenericXLogStart(index);
	blt_page_fill(GenericXLogRegisterBuffer(record, buffer, GENERIC_XLOG_FULL_IMAGE), block, role,
				  writer->view.generation, body, size);
	GenericXLogFinish(record);
	UnlockReleaseBuffer(buffer);
}

BlockNumber
blt_index_writer_add_page(BltIndexWriter *writer, BltPageRole role, const void *body, size_t size)
{
	BlockNumber block = allocate_block(writer);

	write_page(writer, block, role, body, size);
	CHECK_FOR_INTERRUPTS();
	return block;
}

void
blt_index_writer_release_page(BltIndexWriter *writer, BlockNumber block)
{
	push_block(writer, &writer->released, block);
}

/* Puts the blocks that are still available, and those released, at the head of the free list. */
static void
store_free_blocks(BltIndexWriter *writer)
{
	BltBlockList *available = &writer->available;
	BltBlockList *released = &writer->released;
	BltBlockList pages = {0};

	/* Taking a page for the list can itself load more blocks to be listed. */
	while (pages.count * BLT_FREE_LIST_BLOCKS < available->count + released->count)
		push_block(writer, &pages, allocate_block(writer));
	while (available->count > 0)
		push_block(writer, released, available->blocks[--available->count]);

	for (int i = 0; i < pages.count; i++)
	{
		BlockNumber items[1 + BLT_FREE_LIST_BLOCKS] = {writer->view.meta.free_list};
		int count = 1;

		while (count <= BLT_FREE_LIST_BLOCKS && released->count > 0)
			items[count++] = released->blocks[--released->count];
		write_page(writer, pages.blocks[i], free_list_role, items, count * sizeof(BlockNumber));
		writer->view.meta.free_list = pages.blocks[i];
	}
	Assert(released->count == 0);
}

void
blt_index_writer_commit(BltIndexWriter *writer, int merged_pending)
{
	store_free_blocks(writer);
	blt_meta_commit(&writer->view, merged_pending);
}
