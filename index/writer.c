/*
 * Copy on write. A writer fills only pages that the last commit does not use, and then publishes
 * them with one change to the metapage. The free list is copied and published in the same way, so
 * no crash or error can leak a page or leave anything to repair. The free space map could not
 * promise that, since it is not logged.
 *
 * Even removing an entry in this way takes free pages, and VACUUM is needed most when the disk has
 * none to give. So each commit but VACUUM's leaves a few free pages in the file: the reserve.
 */
#include "postgres.h"

#include "index/writer.h"

#include "access/generic_xlog.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "storage/smgr.h"
#include "utils/memutils.h"

#include "compat/index_api.h"

static const BltPageRole free_list_role = {.kind = BLT_PAGE_FREE_LIST};

/*
 * The writer that is extending its file at this moment, for blt_index_write_if_room to end if that
 * fails. It is a copy, since an error unwinds the stack on which the writer lives.
 */
static struct
{
	Relation index;
	MemoryContext context;
} extending;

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

static void
begin_with_lock(BltIndexWriter *writer, Relation index)
{
	blt_view_init(&writer->view, index);
	blt_view_refresh(&writer->view);
	writer->view.generation++;
	writer->file_pages = RelationGetNumberOfBlocks(index);
	if (writer->file_pages < writer->view.meta.pages)
		blt_index_damaged(index, writer->file_pages);
	writer->available = writer->released = (BltBlockList){0};
	writer->may_use_reserve = false;
	writer->context = AllocSetContextCreate(CurrentMemoryContext, "bloomtype index write",
											ALLOCSET_DEFAULT_SIZES);
	writer->caller_context = MemoryContextSwitchTo(writer->context);
}

void
blt_index_writer_begin(BltIndexWriter *writer, Relation index)
{
	CHECK_FOR_INTERRUPTS();
	LockPage(index, BLT_META_BLOCK, ExclusiveLock);
	begin_with_lock(writer, index);
}

bool
blt_index_writer_try_begin(BltIndexWriter *writer, Relation index)
{
	if (!ConditionalLockPage(index, BLT_META_BLOCK, ExclusiveLock))
		return false;
	begin_with_lock(writer, index);
	return true;
}

void
blt_index_await_writer(Relation index)
{
	LockPage(index, BLT_META_BLOCK, ShareLock);
	UnlockPage(index, BLT_META_BLOCK, ShareLock);
}

void
blt_index_writer_end(BltIndexWriter *writer)
{
	UnlockPage(writer->view.index, BLT_META_BLOCK, ExclusiveLock);
	MemoryContextSwitchTo(writer->caller_context);
	MemoryContextDelete(writer->context);
}

/*
 * An error is usually caught only with a subtransaction, which a parallel VACUUM cannot start. This
 * one needs none: smgrextend holds no lock or buffer, and the writer has published nothing.
 */
bool
blt_index_write_if_room(void (*work)(void *state), void *state)
{
	MemoryContext caller_context = CurrentMemoryContext;
	volatile bool had_room = true;

	extending.index = NULL;
	PG_TRY();
	{
		work(state);
	}
	PG_CATCH();
	{
		if (extending.index == NULL)
			PG_RE_THROW();
		MemoryContextSwitchTo(caller_context);
		FlushErrorState();
		UnlockPage(extending.index, BLT_META_BLOCK, ExclusiveLock);
		MemoryContextDelete(extending.context);
		extending.index = NULL;
		had_room = false;
	}
	PG_END_TRY();
	return had_room;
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

/* Returns a block that the last commit does not use: from the free list, or else a new one. */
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

/*
 * Adds a page of zeros to the file. It goes past the buffer manager, so that a failure leaves no
 * buffer half set up. The writer lock stands in for the extension lock.
 */
static void
extend_file(BltIndexWriter *writer)
{
	static BltFileBlock zeros;

	extending.index = writer->view.index;
	extending.context = writer->context;
	smgrextend(RelationGetSmgr(writer->view.index), MAIN_FORKNUM, writer->file_pages, zeros.data,
			   false);
	extending.index = NULL;
	writer->file_pages++;
}

/* Fills and logs a free page. What it held before is not read. */
static void
write_page(BltIndexWriter *writer, BlockNumber block, BltPageRole role, const void *body,
		   size_t size)
{
	Relation index = writer->view.index;
	GenericXLogState *record;
	Buffer buffer;

	Assert(block <= writer->file_pages);
	if (block == writer->file_pages)
		extend_file(writer);
	buffer = ReadBufferExtended(index, MAIN_FORKNUM, block, RBM_ZERO_AND_LOCK, NULL);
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

int
blt_index_writer_free_pages(const BltIndexWriter *writer, int enough)
{
	const BltMeta *meta = &writer->view.meta;
	int64 count = (int64) (writer->file_pages - meta->pages) + writer->available.count;
	BlockNumber items[BLT_MAX_FREE_LIST_ITEMS];

	for (BlockNumber block = meta->free_list; count < enough && block != InvalidBlockNumber;
		 block = items[0])
	{
		int listed = blt_read_free_list(&writer->view, block, items);

		CHECK_FOR_INTERRUPTS();
		if (listed < 1)
			blt_index_damaged(writer->view.index, block);
		count += listed - 1;
	}
	return (int) Min(count, enough);
}

/*
 * The reserve has room for a few leaves, the directory pages above them, and a page of the free
 * list. An index whose runs are single leaves keeps none, as that would be most of its size. VACUUM
 * overwrites those leaves if it must.
 */
static int
reserve_size(const BltMeta *meta)
{
	int height = 0;

	for (int i = 0; i < meta->run_count; i++)
		height = Max(height, meta->runs[i].height);
	return height > 0 ? height + 5 : 0;
}

/*
 * The new pages lie beyond the metapage's count of pages, where every block is free. They are used
 * only once the free list is empty. Each is logged, so that a standby's file has it too.
 */
void
blt_index_writer_fill_reserve(BltIndexWriter *writer)
{
	int wanted = reserve_size(&writer->view.meta);
	BlockNumber none = InvalidBlockNumber;

	for (int count = blt_index_writer_free_pages(writer, wanted); count < wanted; count++)
		write_page(writer, writer->file_pages, free_list_role, &none, sizeof(none));
}

void
blt_index_writer_commit(BltIndexWriter *writer, int merged_pending)
{
	store_free_blocks(writer);
	if (!writer->may_use_reserve)
		blt_index_writer_fill_reserve(writer);
	blt_meta_commit(&writer->view, merged_pending);
}
