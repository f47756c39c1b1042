/*
 * This file removes entries from one leaf by overwriting it, for those who cannot count on a free
 * page: a scan, which must never extend the file, and VACUUM on a full disk with no reserve.
 *
 * The leaf, the directory pages whose downlinks change, and the metapage go in one WAL record, so
 * the change is as atomic as any commit. The pages get the new generation. To a reader with an
 * older view they therefore look like pages that were freed and used again, which it knows how to
 * handle.
 */
#include "postgres.h"

#include "index/overwrite.h"

#include "core/postings/sorted.h"
#include "index/tree.h"

/* A page on the path from the root to the leaf. */
typedef struct PathPage
{
	BlockNumber block;
	BltDownlink *downlinks; /* of a directory page */
	int count;				/* of its downlinks, or of the leaf's entries */
	int chosen;				/* the downlink that the path follows */
} PathPage;

/* A record has room for so many directory pages, beside the leaf and the metapage. */
#define DIRECTORY_PAGES (MAX_GENERIC_XLOG_PAGES - 2)

/* The pages of one record. The metapage takes its last place. */
typedef struct Overwrite
{
	int count;
	struct
	{
		BlockNumber block;
		BltPageRole role;
		const void *body;
		size_t size;
	} pages[MAX_GENERIC_XLOG_PAGES - 1];
} Overwrite;

static void
add_page(Overwrite *overwrite, BlockNumber block, BltPageRole role, const void *body, size_t size)
{
	int i = overwrite->count++;

	Assert(i < (int) lengthof(overwrite->pages));
	overwrite->pages[i].block = block;
	overwrite->pages[i].role = role;
	overwrite->pages[i].body = body;
	overwrite->pages[i].size = size;
}

/* Fills path[height] for each height. Returns the first entry beyond the leaf, which is path[0]. */
static BltEntry
read_path(const BltIndexView *view, const BltRun *run, BltEntry target, PathPage *path)
{
	BltEntry end = BLT_AFTER_ALL;

	path[run->height].block = run->root;
	for (int height = run->height; height > 0; height--)
	{
		PathPage *page = &path[height];

		page->downlinks = palloc(BLT_MAX_DOWNLINKS * sizeof(BltDownlink));
		page->count = blt_read_directory(view, run, height, page->block, page->downlinks);
		if (page->count < 0)
			blt_index_damaged(view->index, page->block);
		page->chosen = blt_choose_downlink(page->downlinks, page->count, target);
		if (page->chosen + 1 < page->count)
			end = blt_downlink_entry(page->downlinks[page->chosen + 1]);
		path[height - 1].block = page->downlinks[page->chosen].block;
	}
	return end;
}

/* Encodes what is left of the leaf. In the rare case that a new coding is too large, the old stays.
 */
static void
add_leaf(Overwrite *overwrite, const BltIndexView *view, const BltRun *run, const PathPage *leaf,
		 const BltEntry *entries)
{
	BltLeafShape shape = blt_leaf_plan(entries, leaf->count, BLT_LEAF_ROOM);
	uint8 *body = palloc(BLT_BODY_ROOM);

	if (shape.count < (uint32) leaf->count)
	{
		BltLeafShape old;

		if (!blt_read_leaf_shape(view, run, leaf->block, &old))
			blt_index_damaged(view->index, leaf->block);
		shape = blt_leaf_plan_subset(&old, entries, leaf->count);
	}
	blt_leaf_encode(&shape, entries, body);
	add_page(overwrite, leaf->block, blt_tree_role(run, 0), body, blt_leaf_size(&shape));
}

/*
 * Brings the directory in line with the leaf, whose first entry is now "first" unless it is empty.
 * A page that is left with no downlink is not written, and is dropped from its parent in turn.
 *
 * Only the lowest page that is written has to be. Above it, a downlink that the record has no room
 * for keeps its old entry, which still divides its child from the one before.
 */
static void
add_directory(Overwrite *overwrite, const BltRun *run, PathPage *path, BltEntry first)
{
	for (int height = 1; height <= run->height && overwrite->count < DIRECTORY_PAGES; height++)
	{
		PathPage *page = &path[height];
		BltDownlink *downlink = &page->downlinks[page->chosen];

		if (path[height - 1].count == 0)
			memmove(downlink, downlink + 1, (--page->count - page->chosen) * sizeof(BltDownlink));
		else if (!blt_entry_equal(first, blt_downlink_entry(*downlink)))
			*downlink = blt_downlink(first, downlink->block);
		else
			return;
		if (page->count == 0)
			continue;
		add_page(overwrite, page->block, blt_tree_role(run, height), page->downlinks,
				 page->count * sizeof(BltDownlink));
		first = blt_downlink_entry(page->downlinks[0]);
	}
}

/*
 * Makes an emptied leaf the head of the free list, and lists in it the directory pages that were
 * emptied with it. It takes the place of the old head if that has room to spare, so that the list
 * does not become a long chain of pages that list nothing.
 */
static void
add_free_list(Overwrite *overwrite, BltIndexView *view, const BltRun *run, const PathPage *path)
{
	BlockNumber *items = palloc((BLT_MAX_FREE_LIST_ITEMS + BLT_MAX_HEIGHT) * sizeof(BlockNumber));
	BlockNumber head = view->meta.free_list;
	int count = head != InvalidBlockNumber ? blt_read_free_list(view, head, items) : 0;

	if (count < 0)
		blt_index_damaged(view->index, head);
	if (count == 0 || count + run->height > BLT_FREE_LIST_BLOCKS)
		count = 0;
	items[count++] = head; /* as the list's next page if it stands first, or else as a free one */
	for (int height = 1; height <= run->height && path[height].count == 0; height++)
		items[count++] = path[height].block;
	view->meta.free_list = path[0].block;
	add_page(overwrite, path[0].block, (BltPageRole){.kind = BLT_PAGE_FREE_LIST}, items,
			 count * sizeof(BlockNumber));
}

/* Everyone else locks one buffer of the index at a time, so the order of these locks is free. */
static void
commit(const Overwrite *overwrite, const BltIndexView *view)
{
	GenericXLogState *record = GenericXLogStart(view->index);
	Buffer buffers[lengthof(overwrite->pages)];
	int count = overwrite->count;

	for (int i = 0; i < count; i++)
		buffers[i] = ReadBuffer(view->index, overwrite->pages[i].block);
	for (int i = 0; i < count; i++)
	{
		LockBuffer(buffers[i], BUFFER_LOCK_EXCLUSIVE);
		blt_page_fill(GenericXLogRegisterBuffer(record, buffers[i], GENERIC_XLOG_FULL_IMAGE),
					  overwrite->pages[i].block, overwrite->pages[i].role, view->generation,
					  overwrite->pages[i].body, overwrite->pages[i].size);
	}
	blt_meta_commit_in(view, record);
	for (int i = 0; i < count; i++)
		UnlockReleaseBuffer(buffers[i]);
}

size_t
blt_overwrite_leaf(BltIndexWriter *writer, int bits, int level, const BltEntry *dead, size_t count)
{
	BltIndexView *view = &writer->view;
	BltRun run = blt_run_get(&view->meta, bits, level);
	PathPage path[BLT_MAX_HEIGHT + 1] = {0};
	PathPage *leaf = &path[0];
	Overwrite overwrite = {0};
	BltEntry *old;
	BltEntry *kept;
	int old_count;

	Assert(count > 0);
	if (run.entries == 0)
		return count;
	count = blt_entries_below(dead, count, read_path(view, &run, dead[0], path));
	old = palloc(BLT_LEAF_MAX_ENTRIES * sizeof(BltEntry));
	old_count = blt_read_leaf(view, &run, leaf->block, old);
	if (old_count < 0 || count == 0)
		blt_index_damaged(view->index, leaf->block);
	kept = palloc(old_count * sizeof(BltEntry));
	leaf->count = (int) blt_entries_subtract(old, old_count, dead, count, kept);
	if (leaf->count == old_count)
		return count;

	add_directory(&overwrite, &run, path, leaf->count > 0 ? kept[0] : BLT_AFTER_ALL);
	if (leaf->count > 0)
		add_leaf(&overwrite, view, &run, leaf, kept);
	else
		add_free_list(&overwrite, view, &run, path);
	run.entries -= old_count - leaf->count;
	if ((run.entries == 0) != (path[run.height].count == 0))
		blt_index_damaged(view->index, run.root);
	blt_run_put(&view->meta, &run);
	commit(&overwrite, view);
	return count;
}
