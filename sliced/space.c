/*
 * Works out the free pages from the metapage's extents. There is no free list to keep, so an error
 * or a crash cannot leak a page.
 */
#include "postgres.h"

#include "sliced/space.h"

#define MOST_EXTENTS ((BLT_SLICED_MAX_RUNS + 2) * BLT_STREAM_EXTENTS)

typedef struct Holes
{
	BltExtent extents[MOST_EXTENTS];
	int count;
	BlockNumber end; /* all pages from here on are free too */
} Holes;

static int
compare_starts(const void *a, const void *b)
{
	const BltExtent *first = a;
	const BltExtent *second = b;

	return (first->start > second->start) - (first->start < second->start);
}

static int
list_extents(const BltStream *stream, BltExtent *extents)
{
	int count = 0;

	for (int i = 0; i < BLT_STREAM_EXTENTS; i++)
		if (stream->extents[i].pages > 0)
			extents[count++] = stream->extents[i];
	return count;
}

static void
find_holes(Relation index, const BltSlicedMeta *meta, Holes *holes)
{
	BltExtent used[MOST_EXTENTS];
	int count = list_extents(&meta->pending, used);

	count += list_extents(&meta->reserved, used + count);
	for (int i = 0; i < meta->run_count; i++)
		count += list_extents(&meta->runs[i].stream, used + count);
	qsort(used, count, sizeof(BltExtent), compare_starts);

	holes->count = 0;
	holes->end = BLT_META_BLOCK + 1;
	for (int i = 0; i < count; i++)
	{
		if (used[i].start < holes->end || used[i].pages > MaxBlockNumber - used[i].start)
			blt_index_damaged(index, BLT_META_BLOCK);
		if (used[i].start > holes->end)
			holes->extents[holes->count++] = (BltExtent){holes->end, used[i].start - holes->end};
		holes->end = used[i].start + used[i].pages;
	}
}

/* Returns the smallest hole that has so many pages, or else the largest, or NULL if none is left.
 */
static BltExtent *
best_hole(Holes *holes, uint64 pages)
{
	BltExtent *best = NULL;

	for (BltExtent *hole = holes->extents; hole < holes->extents + holes->count; hole++)
		if (hole->pages > 0 &&
			(best == NULL ||
			 (best->pages < pages ? hole->pages > best->pages
								  : hole->pages >= pages && hole->pages < best->pages)))
			best = hole;
	return best;
}

BltStream
blt_sliced_allocate(Relation index, const BltSlicedMeta *meta, uint64 pages)
{
	BltStream stream = {.generation = meta->generation + 1};
	Holes holes;

	find_holes(index, meta, &holes);
	for (int i = 0; pages > 0; i++)
	{
		BltExtent *hole = best_hole(&holes, pages);

		if (hole != NULL && (hole->pages >= pages || i < BLT_STREAM_EXTENTS - 1))
		{
			stream.extents[i] = (BltExtent){hole->start, Min(hole->pages, pages)};
			hole->pages = 0;
		}
		else if (pages <= MaxBlockNumber - holes.end)
			stream.extents[i] = (BltExtent){holes.end, pages};
		else
			ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
					errmsg("index \"%s\" has reached the largest size of a relation",
						   RelationGetRelationName(index)));
		pages -= stream.extents[i].pages;
	}
	return stream;
}

BlockNumber
blt_stream_end(const BltStream *stream)
{
	BlockNumber end = 0;

	for (int i = 0; i < BLT_STREAM_EXTENTS; i++)
		end = Max(end, stream->extents[i].start + stream->extents[i].pages);
	return end;
}

void
blt_sliced_check_space(Relation index, const BltSlicedMeta *meta)
{
	Holes holes;

	find_holes(index, meta, &holes);
}
