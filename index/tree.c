/*
 * Reading a run's tree. Pages have no links to their siblings, since those would have to be copied
 * with every change: a reader comes down from the root for each leaf, with one lock at a time.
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

static Buffer
lock_page(const BltIndexView *view, const BltRun *run, int height, BlockNumber block, bool trust)
{
	Buffer buffer;

	if (block >= view->meta.pages)
		return InvalidBuffer;
	buffer = blt_page_read(view->index, block, blt_tree_role(run, height), view->generation, trust);
	if (BufferIsValid(buffer) && height > 0 &&
		blt_page_body_size(BufferGetPage(buffer)) % sizeof(BltDownlink) != 0)
	{
		UnlockReleaseBuffer(buffer);
		return InvalidBuffer;
	}
	return buffer;
}

static bool
open_leaf(Buffer buffer, BltLeaf *leaf)
{
	Page page = BufferGetPage(buffer);

	return blt_leaf_open(blt_page_body(page), blt_page_body_size(page), leaf);
}

int
blt_read_directory(const BltIndexView *view, const BltRun *run, int height, BlockNumber block,
				   BltDownlink *downlinks)
{
	Buffer buffer = lock_page(view, run, height, block, false);
	size_t size;

	if (!BufferIsValid(buffer))
		return -1;
	size = blt_page_body_size(BufferGetPage(buffer));
	memcpy(downlinks, blt_page_body(BufferGetPage(buffer)), size);
	UnlockReleaseBuffer(buffer);
	return size / sizeof(BltDownlink);
}

int
blt_read_leaf(const BltIndexView *view, const BltRun *run, BlockNumber block, BltEntry *entries)
{
	Buffer buffer = lock_page(view, run, 0, block, false);
	BltLeaf leaf;
	bool sound;

	if (!BufferIsValid(buffer))
		return -1;
	sound = open_leaf(buffer, &leaf) && blt_leaf_decode(&leaf, entries) &&
			entries[leaf.shape.count - 1].prefix >> run->bits == 0;
	UnlockReleaseBuffer(buffer);
	return sound ? (int) leaf.shape.count : -1;
}

/* On failure, descent->block is the page at fault. */
static bool
descend(const BltIndexView *view, const BltRun *run, BltEntry target, Descent *descent)
{
	*descent = (Descent){.block = run->root, .next = BLT_AFTER_ALL};
	for (int height = run->height; height > 0; height--)
	{
		Buffer buffer = lock_page(view, run, height, descent->block, true);
		const BltDownlink *downlinks;
		int count;
		int chosen;

		if (!BufferIsValid(buffer))
			return false;
		downlinks = blt_page_body(BufferGetPage(buffer));
		count = blt_page_body_size(BufferGetPage(buffer)) / sizeof(BltDownlink);
		chosen = blt_choose_downlink(downlinks, count, target);
		descent->block = downlinks[chosen].block;
		descent->first = blt_downlink_entry(downlinks[chosen]);
		if (chosen + 1 < count)
			descent->next = blt_downlink_entry(downlinks[chosen + 1]);
		UnlockReleaseBuffer(buffer);
	}

	/* Otherwise a caller that goes from leaf to leaf would never end. */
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
	Buffer buffer = descend(view, run, *from, &descent)
						? lock_page(view, run, 0, descent.block, true)
						: InvalidBuffer;
	BltLeaf leaf;
	int found = -1;

	*failed = descent.block;
	if (!BufferIsValid(buffer))
		return -1;
	if (open_leaf(buffer, &leaf) &&
		(run->height == 0 || leaf.shape.first_prefix == descent.first.prefix))
		found = (int) blt_leaf_find(&leaf, *from, tids, room);
	UnlockReleaseBuffer(buffer);

	if (found < 0 || (found > 0 && tids[found - 1] < from->tid))
		return -1;
	if (found == room)
		from->tid = tids[found - 1] + 1;
	else
		*from = descent.next;
	return found;
}
