/* A bitmap takes TIDs in any order, and more than once. So one pass over the entries fills it. */
#include "postgres.h"

#include "index/bitmap.h"

#include "access/relscan.h"
#include "miscadmin.h"

#include "index/kill.h"

int64
blt_bitmap_add_tids(TIDBitmap *bitmap, const uint64 *tids, size_t count)
{
	/* tbm_add_tuples finds a page once for all its TIDs in a call. */
	ItemPointerData pointers[256];

	for (size_t done = 0; done < count;)
	{
		int part = Min(count - done, lengthof(pointers));

		for (int i = 0; i < part; i++)
			blt_tid_to_pointer(tids[done++], &pointers[i]);
		tbm_add_tuples(bitmap, pointers, part, true);
	}
	return (int64) count;
}

int64
blt_bitmap_add_all(TIDBitmap *bitmap, Relation index)
{
	uint64 *tids = palloc(BLT_LEAF_MAX_ENTRIES * sizeof(uint64));
	BltIndexWalk walk;
	int64 total = 0;

	blt_walk_begin(&walk, index);
	do
	{
		for (int i = 0; i < walk.count; i++)
			tids[i] = walk.entries[i].tid;
		total += blt_bitmap_add_tids(bitmap, tids, walk.count);
	} while (blt_walk_next(&walk));
	blt_walk_end(&walk);
	pfree(tids);
	return total;
}

int64
blt_bitmap_add_condition(TIDBitmap *bitmap, IndexScanDesc descriptor, BltIndexReader *reader,
						 const BltCondition *condition)
{
	size_t limit = Max((size_t) work_mem * 1024 / sizeof(uint64), 4 * condition->count);
	BltTidWindow window;
	int64 total = 0;

	blt_window_init(&window);
	while (window.end != BLT_ENTRY_END)
	{
		blt_window_reset(&window, window.end, BLT_ENTRY_END, limit);
		for (size_t i = 0; i < condition->count; i++)
			blt_index_lookup(reader, condition->hashes[i], &window);
		window.count = blt_sort_distinct(window.tids, window.count);
		total += blt_bitmap_add_tids(bitmap, window.tids, window.count);
		blt_kill_if_mostly_dead(descriptor, condition, window.tids, window.count);
	}
	pfree(window.tids);
	return total;
}
