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

/* The TIDs of a condition, on their way into a bitmap. */
typedef struct Fill
{
	TIDBitmap *bitmap;
	uint64 total;

	/* The sample has the first TID of every "spacing", which doubles whenever it is full. */
	uint64 sample[16];
	size_t sampled;
	uint64 spacing;
} Fill;

static void
add_and_sample(const uint64 *tids, size_t count, void *state)
{
	Fill *fill = state;

	blt_bitmap_add_tids(fill->bitmap, tids, count);
	while (fill->sampled * fill->spacing < fill->total + count)
	{
		fill->sample[fill->sampled] = tids[fill->sampled * fill->spacing - fill->total];
		if (++fill->sampled == lengthof(fill->sample))
		{
			fill->sampled /= 2;
			fill->spacing *= 2;
			for (size_t i = 0; i < fill->sampled; i++)
				fill->sample[i] = fill->sample[2 * i];
		}
	}
	fill->total += count;
}

/* Removing entries takes their TIDs in order, so this reads them again, a window at a time. */
static void
kill_dead(IndexScanDesc descriptor, BltIndexReader *reader, const BltCondition *condition)
{
	size_t limit = Max((size_t) work_mem * 1024 / sizeof(uint64), 4 * condition->count);
	BltTidWindow window;

	blt_window_init(&window);
	while (window.end != BLT_ENTRY_END)
	{
		blt_window_reset(&window, window.end, BLT_ENTRY_END, limit);
		for (size_t i = 0; i < condition->count; i++)
			blt_index_lookup(reader, condition->hashes[i], &window);
		window.count = blt_sort_distinct(window.tids, window.count);
		blt_kill_if_mostly_dead(descriptor, condition, window.tids, window.count);
	}
	pfree(window.tids);
}

int64
blt_bitmap_add_condition(TIDBitmap *bitmap, IndexScanDesc descriptor, BltIndexReader *reader,
						 const BltCondition *condition)
{
	Fill fill = {.bitmap = bitmap, .spacing = 1};

	for (size_t i = 0; i < condition->count; i++)
		blt_index_lookup_all(reader, condition->hashes[i], add_and_sample, &fill);
	if (blt_seems_mostly_dead(descriptor, condition, fill.total, fill.sample,
							  blt_sort_distinct(fill.sample, fill.sampled)))
		kill_dead(descriptor, reader, condition);
	return (int64) fill.total;
}
