/*
 * An edit replaces some leaves under one directory page, and then each page on the path from there
 * to the root. Neighbouring leaves that change are packed anew together, which is all the splitting
 * and compacting that there is. A leaf that does not change is not read, so a key that fills
 * thousands of leaves costs the keys around it nothing.
 */
#include "postgres.h"

#include "index/edit.h"

#include "utils/memutils.h"

#include "core/postings/sorted.h"
#include "index/packer.h"
#include "index/tree.h"

/* A directory page on the path, and the downlink that the path follows. */
typedef struct PathPage
{
	BltDownlink *downlinks;
	int count;
	int chosen;
} PathPage;

/* The state of one edit. */
typedef struct Editor
{
	BltIndexWriter *writer;
	BltRun run;
	BltRunEdit edit;
	const BltEntry *changes; /* those still to apply */
	size_t count;
	BltPacker packer;
	BltEntry *old; /* a leaf's entries */
	size_t entries_read;
	int leaves_left; /* that the edit may still rewrite */
} Editor;

/* Fills path[height] for each directory page. Returns the first entry beyond the lowest of them. */
static BltEntry
take_path(Editor *editor, PathPage *path)
{
	BltIndexWriter *writer = editor->writer;
	BlockNumber block = editor->run.root;
	BltEntry end = BLT_AFTER_ALL;

	for (int height = editor->run.height; height > 0; height--)
	{
		PathPage *page = &path[height];

		page->downlinks = palloc(BLT_MAX_DOWNLINKS * sizeof(BltDownlink));
		page->count =
			blt_read_directory(&writer->view, &editor->run, height, block, page->downlinks);
		if (page->count < 0)
			blt_index_damaged(writer->view.index, block);
		blt_index_writer_release_page(writer, block);
		page->chosen = blt_choose_downlink(page->downlinks, page->count, editor->changes[0]);
		if (height > 1 && page->chosen + 1 < page->count)
			end = blt_downlink_entry(page->downlinks[page->chosen + 1]);
		block = page->downlinks[page->chosen].block;
	}
	return end;
}

/* Passes the old entries to the packer, with the next "count" changes applied. */
static void
apply(Editor *editor, size_t old_count, size_t count)
{
	BltPacker *packer = &editor->packer;
	size_t result;

	if (editor->edit == BLT_RUN_ADD)
		result = blt_entries_unite(editor->old, old_count, editor->changes, count,
								   blt_packer_reserve(packer, old_count + count));
	else
		result = blt_entries_subtract(editor->old, old_count, editor->changes, count,
									  blt_packer_reserve(packer, old_count));
	blt_packer_advance(packer, result);
	editor->changes += count;
	editor->count -= count;
}

/* Frees a leaf, and passes its entries to the packer with so many changes applied. */
static void
rewrite_leaf(Editor *editor, BlockNumber block, size_t changes)
{
	int count = blt_read_leaf(&editor->writer->view, &editor->run, block, editor->old);

	if (count < 0)
		blt_index_damaged(editor->writer->view.index, block);
	blt_index_writer_release_page(editor->writer, block);
	editor->entries_read += count;
	editor->leaves_left--;
	apply(editor, count, changes);
}

static bool
is_mostly_empty(Editor *editor, BlockNumber block)
{
	const BltIndexView *view = &editor->writer->view;
	Buffer buffer =
		blt_page_read(view->index, block, blt_tree_role(&editor->run, 0), view->generation, true);
	size_t size;

	if (!BufferIsValid(buffer))
		blt_index_damaged(view->index, block);
	size = blt_page_body_size(BufferGetPage(buffer));
	UnlockReleaseBuffer(buffer);
	return size < BLT_LEAF_ROOM / 2;
}

/*
 * Rewrites the leaves under a directory page that have changes, until the edit reaches its bounds.
 * The packer is left with all of that page's downlinks, old and new.
 */
static void
edit_leaves(Editor *editor, const PathPage *page, BltEntry end)
{
	BltPacker *packer = &editor->packer;
	int i = page->chosen;

	blt_downlinks_append(&packer->leaves, page->downlinks, i);
	for (; i < page->count && (editor->count > 0 || packer->count > 0) &&
		   editor->entries_read < BLT_EDIT_ENTRIES && editor->leaves_left > 0;
		 i++)
	{
		BlockNumber block = page->downlinks[i].block;
		BltEntry next = i + 1 < page->count ? blt_downlink_entry(page->downlinks[i + 1]) : end;
		size_t changes = blt_entries_below(editor->changes, editor->count, next);

		/* Taking in a neighbour that is mostly empty keeps such leaves from piling up. */
		if (changes > 0 || (packer->count > 0 && is_mostly_empty(editor, block)))
			rewrite_leaf(editor, block, changes);
		else
		{
			blt_packer_flush(packer);
			blt_downlinks_append(&packer->leaves, &page->downlinks[i], 1);
		}
	}
	blt_packer_flush(packer);
	blt_downlinks_append(&packer->leaves, page->downlinks + i, page->count - i);
}

/* Writes the directory anew, from the lowest page's downlinks up. */
static void
write_path(Editor *editor, const PathPage *path)
{
	BltDownlinks children = editor->packer.leaves;
	int height = 1;

	for (; height < editor->run.height; height++)
	{
		BltDownlinks pages = blt_pack_directory(editor->writer, &editor->run, height, children);
		const PathPage *parent = &path[height + 1];

		children = (BltDownlinks){0};
		blt_downlinks_append(&children, parent->downlinks, parent->chosen);
		blt_downlinks_append(&children, pages.items, pages.count);
		blt_downlinks_append(&children, parent->downlinks + parent->chosen + 1,
							 parent->count - parent->chosen - 1);
	}
	blt_pack_root(editor->writer, &editor->run, height - 1, children);
}

size_t
blt_run_edit_leaves(BltIndexWriter *writer, int bits, int level, BltRunEdit edit,
					const BltEntry *changes, size_t count, int leaves)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "bloomtype index edit", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller_context = MemoryContextSwitchTo(context);
	Editor editor = {.writer = writer,
					 .run = blt_run_get(&writer->view.meta, bits, level),
					 .edit = edit,
					 .changes = changes,
					 .count = count,
					 .leaves_left = leaves,
					 .old = palloc(BLT_LEAF_MAX_ENTRIES * sizeof(BltEntry))};
	BlockNumber old_root = editor.run.root;
	PathPage path[BLT_MAX_HEIGHT + 1] = {0};

	Assert(count > 0 && leaves > 0);
	blt_packer_init(&editor.packer, writer, &editor.run);
	if (editor.run.height > 0)
		edit_leaves(&editor, &path[1], take_path(&editor, path));
	else if (editor.run.entries > 0)
		rewrite_leaf(&editor, old_root, count);
	else
		apply(&editor, 0, count);
	blt_packer_flush(&editor.packer);
	write_path(&editor, path);

	editor.run.entries += editor.packer.packed - editor.entries_read;
	if (editor.count == count ||
		(editor.run.entries == 0) != (editor.run.root == InvalidBlockNumber))
		blt_index_damaged(writer->view.index, old_root);
	blt_run_put(&writer->view.meta, &editor.run);

	MemoryContextSwitchTo(caller_context);
	MemoryContextDelete(context);
	return count - editor.count;
}

size_t
blt_run_edit(BltIndexWriter *writer, int bits, int level, BltRunEdit edit, const BltEntry *changes,
			 size_t count)
{
	return blt_run_edit_leaves(writer, bits, level, edit, changes, count, BLT_EDIT_LEAVES);
}

void
blt_run_edit_all(BltIndexWriter *writer, int bits, int level, BltRunEdit edit,
				 const BltEntry *changes, size_t count)
{
	for (size_t done = 0; done < count;)
		done += blt_run_edit(writer, bits, level, edit, changes + done, count - done);
}
