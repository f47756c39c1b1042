/*
 * This file reads a run's tree. Pages have no links to their siblings, since those would have to be
 * copied with every change: a reader comes down from the root for each leaf, with one lock at a
 * time.
 */
#include "postgres.h"

#include "index/tree.h"

#include "core/postings/sorted.h"

/* Where a descent ends. */
typedef struct Descent
{
	BlockNumber block;
	BltEntry first; /* of that leaf, unless it is the root */
	BltEntry next;	/* the first of the next leaf */
} Descent;

int
blt_choose_downlink(const BltDownlink *downlinks, int count, BltEntry target)
{
	BltDownlink sought = blt_downlink(target, 0);
	int chosen = 0;

	Assert(target.prefix < BLT_ENTRY_END && target.tid < BLT_ENTRY_END);
	while (count > 1)
	{
		int half = count / 2;
		const BltDownlink *middle = &downlinks[chosen + half];
		bool reached = (middle->high < sought.high) |
					   ((middle->high == sought.high) & (middle->low <= sought.low));

		chosen += reached ? half : 0;
		count -= half;
	}
	return chosen;
}

/* Locks a page that is to be read whole, and so verifies its checksum every time. */
static Buffer
lock_page(const BltIndexView *view, const BltRun *run, int height, BlockNumber block)
{
	if (block >= view->meta.pages)
		return InvalidBuffer;
	return blt_page_read(view->index, block, blt_tree_role(run, height), view->generation, false);
}

/* About how many pages of this height the run has. */
static uint64
pages_at(const BltRun *run, int height)
{
	uint64 pages = run->entries / BLT_ENTRIES_PER_LEAF;

	while (height-- > 0)
		pages /= BLT_FANOUT;
	return pages + 1;
}

/* Hashes are uniform, so the directory tells about where in a leaf a prefix lies. */
static void
prefetch_leaf(Page page, const BltRun *run, const Descent *descent, BltEntry target)
{
	uint64 first = Min(descent->first.prefix, target.prefix);
	uint64 end = Min(descent->next.prefix, UINT64_C(1) << run->bits) + 1;

	__builtin_prefetch(page);
	blt_leaf_prefetch(blt_page_body(page), BLT_LEAF_ROOM, target.prefix - first, end - first);
}

/*
 * Likewise the target tells about which downlink a search will choose. Asking for all those that it
 * would compare on its way there lets their cache misses overlap.
 */
static void
prefetch_downlinks(const BltDownlink *downlinks, int count, const BltRun *run,
				   const Descent *descent, BltEntry target)
{
	uint64 first = Min(descent->first.prefix, target.prefix);
	uint64 end = Max(Min(descent->next.prefix, UINT64_C(1) << run->bits), target.prefix) + 1;
	int guess = (int) ((target.prefix - first) * count / (end - first));

	for (int chosen = 0; count > 1; count -= count / 2)
	{
		__builtin_prefetch(&downlinks[chosen + count / 2]);
		chosen += chosen + count / 2 <= guess ? count / 2 : 0;
	}
}

/*
 * Returns the page that a descent has reached, or NULL if it is not what the view expects. The page
 * is the reader's own copy, or else *buffer has a lock on it.
 * Checksums are trusted, since a search reads only a few bytes.
 */
static Page
hold_page(const BltIndexView *view, const BltRun *run, int height, const Descent *descent,
		  BltEntry target, Buffer *buffer)
{
	BlockNumber block = descent->block;
	Page page =
		view->copies != NULL ? blt_copies_find(view->copies, view->generation, block) : NULL;

	*buffer = InvalidBuffer;
	if (block >= view->meta.pages)
		return NULL;
	if (page == NULL)
	{
		__builtin_prefetch(blt_verified_checksum(view->index, block));
		*buffer = ReadBuffer(view->index, block);
		page = BufferGetPage(*buffer);
	}
	if (height == 0)
		prefetch_leaf(page, run, descent, target);
	if (*buffer == InvalidBuffer)
		return page;
	if (!blt_page_lock(view->index, *buffer, blt_tree_role(run, height), view->generation, true))
		return NULL;
	if (view->copies != NULL)
		blt_copies_offer(view->copies, view->generation, block, page, pages_at(run, height));
	return page;
}

static void
release_page(Buffer buffer)
{
	if (buffer != InvalidBuffer)
		UnlockReleaseBuffer(buffer);
}

/* Returns zero if the page's size does not suit a list of downlinks. */
static int
count_downlinks(Page page)
{
	size_t size = blt_page_body_size(page);

	return size % sizeof(BltDownlink) == 0 ? size / sizeof(BltDownlink) : 0;
}

static bool
open_leaf(Page page, BltLeaf *leaf)
{
	return blt_leaf_open(blt_page_body(page), blt_page_body_size(page), leaf);
}

int
blt_read_directory(const BltIndexView *view, const BltRun *run, int height, BlockNumber block,
				   BltDownlink *downlinks)
{
	Buffer buffer = lock_page(view, run, height, block);
	int count;

	if (!BufferIsValid(buffer))
		return -1;
	count = count_downlinks(BufferGetPage(buffer));
	memcpy(downlinks, blt_page_body(BufferGetPage(buffer)), count * sizeof(BltDownlink));
	UnlockReleaseBuffer(buffer);
	return count > 0 ? count : -1;
}

bool
blt_read_leaf_shape(const BltIndexView *view, const BltRun *run, BlockNumber block,
					BltLeafShape *shape)
{
	Buffer buffer = lock_page(view, run, 0, block);
	BltLeaf leaf = {0};
	bool sound;

	if (!BufferIsValid(buffer))
		return false;
	sound = open_leaf(BufferGetPage(buffer), &leaf);
	*shape = leaf.shape;
	UnlockReleaseBuffer(buffer);
	return sound;
}

int
blt_read_leaf(const BltIndexView *view, const BltRun *run, BlockNumber block, BltEntry *entries)
{
	Buffer buffer = lock_page(view, run, 0, block);
	BltLeaf leaf;
	bool sound;

	if (!BufferIsValid(buffer))
		return -1;
	sound = open_leaf(BufferGetPage(buffer), &leaf) && blt_leaf_decode(&leaf, entries) &&
			entries[leaf.shape.count - 1].prefix >> run->bits == 0;
	UnlockReleaseBuffer(buffer);
	return sound ? (int) leaf.shape.count : -1;
}

/* Finds the leaf where the target belongs. On failure, descent->block is the page at fault. */
static bool
descend(const BltIndexView *view, const BltRun *run, BltEntry target, Descent *descent)
{
	*descent = (Descent){.block = run->root, .next = BLT_AFTER_ALL};
	for (int height = run->height; height > 0; height--)
	{
		Buffer buffer;
		Page page = hold_page(view, run, height, descent, target, &buffer);
		const BltDownlink *downlinks;
		int count;
		int chosen;

		if (page == NULL)
			return false;
		downlinks = blt_page_body(page);
		count = count_downlinks(page);
		if (count == 0)
		{
			release_page(buffer);
			return false;
		}
		prefetch_downlinks(downlinks, count, run, descent, target);
		chosen = blt_choose_downlink(downlinks, count, target);
		descent->block = downlinks[chosen].block;
		descent->first = blt_downlink_entry(downlinks[chosen]);
		if (chosen + 1 < count)
			descent->next = blt_downlink_entry(downlinks[chosen + 1]);
		release_page(buffer);
	}

	/* A directory that is out of order could keep a caller going from leaf to leaf for ever. */
	return blt_entry_less(target, descent->next);
}

int
blt_tree_read(const BltIndexView *view, const BltRun *run, BltEntry *from, BltEntry *entries,
			  BlockNumber *failed)
{
	Descent descent;
	int count =
		descend(view, run, *from, &descent) ? blt_read_leaf(view, run, descent.block, entries) : -1;
	size_t passed;

	*failed = descent.block;
	if (count < 0 || (run->height > 0 && !blt_entry_equal(entries[0], descent.first)) ||
		!blt_entry_less(entries[count - 1], descent.next))
		return -1;
	passed = blt_entries_below(entries, count, *from);
	if (passed > 0)
		memmove(entries, entries + passed, (count - passed) * sizeof(BltEntry));
	*from = descent.next;
	return count - (int) passed;
}

int
blt_tree_find(const BltIndexView *view, const BltRun *run, BltEntry *from, uint64 *tids, int room,
			  BlockNumber *failed)
{
	Descent descent;
	Buffer buffer;
	Page page = descend(view, run, *from, &descent)
					? hold_page(view, run, 0, &descent, *from, &buffer)
					: NULL;
	BltLeaf leaf;
	int found = -1;

	*failed = descent.block;
	if (page == NULL)
		return -1;
	if (open_leaf(page, &leaf) &&
		(run->height == 0 || leaf.shape.first_prefix == descent.first.prefix))
		found = (int) blt_leaf_find(&leaf, *from, tids, room);
	release_page(buffer);

	if (found < 0 || (found > 0 && tids[found - 1] < from->tid))
		return -1;
	if (found == room)
		from->tid = tids[found - 1] + 1;
	else
		*from = descent.next;
	return found;
}
