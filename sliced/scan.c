/* A bitmap scan: probes the matrix of every group, and adds the rows of the columns that pass. */
#include "postgres.h"

#include "access/relscan.h"
#include "miscadmin.h"
#include "port/pg_bitutils.h"
#include "utils/memutils.h"

#include "compat/index_api.h"
#include "sliced/am.h"
#include "sliced/key_set.h"
#include "sliced/walk.h"

/* No page stays locked, which would put off a cancel, for more keys than this. */
#define KEYS_PER_LOCK 1024

/* A set of columns, padded so that it can be read a word at a time. */
#define COLUMN_SET_BYTES (BLT_MAX_GROUP_WIDTH / 8 + sizeof(uint64))

typedef struct Lookup
{
	MemoryContext memory; /* for one scan */
	BltKeySet *keys;	  /* NULL if every row is wanted */
	TIDBitmap *bitmap;
	int64 found;

	uint8 hits[COLUMN_SET_BYTES]; /* all zero between groups */
	uint8 scratch[COLUMN_SET_BYTES];
} Lookup;

static const uint8_t *
read_matrix(void *source, uint64_t offset, size_t *length)
{
	BltPart *part = source;

	return blt_stream_view(&part->reader, part->matrix_offset + offset, length);
}

/* Adds the rows of the current group's hits to the bitmap, and clears the hits. */
static void
add_hits(Lookup *lookup, BltPart *part, bool needs_recheck)
{
	const uint32 width = part->group.matrix.width;

	for (uint32 first = 0; first < width; first += 64)
	{
		ItemPointerData rows[64];
		int count = 0;

		for (uint64 hits = blt_load64(lookup->hits + first / 8); hits != 0; hits &= hits - 1)
		{
			const uint32 column = first + pg_rightmost_one_pos64(hits);
			size_t length = sizeof(uint64);
			uint64 tid;

			if (column >= width)
				break;
			tid = blt_load64(
				blt_stream_view(&part->reader, part->tid_offset + column * length, &length));
			if (tid != 0)
				blt_tid_to_pointer(tid, &rows[count++]);
		}
		blt_store64(lookup->hits + first / 8, 0);
		if (count > 0)
			tbm_add_tuples(lookup->bitmap, rows, count, needs_recheck);
		lookup->found += count;
	}
}

static void
add_all(Lookup *lookup, BltPart *part, bool needs_recheck)
{
	memset(lookup->hits, 0xFF, blt_slice_size(part->group.matrix.width));
	add_hits(lookup, part, needs_recheck);
}

static const BltKeyHashes *
hashes_for_group(Lookup *lookup, BltPart *part)
{
	const BltKeyHashes *hashes;
	BltFamily family;

	blt_family_of_group(&part->group, &family);
	hashes = blt_key_set_find(lookup->keys, &family);
	if (hashes != NULL)
		return hashes;
	blt_stream_release(&part->reader);
	return blt_key_set_add(lookup->keys, &family);
}

/* As ANY does for one filter, this tries no more keys once every column has passed. */
static void
probe_group(Lookup *lookup, BltPart *part, const BltKeyHashes *keys)
{
	const uint32 width = part->group.matrix.width;
	uint32 passed = 0; /* all the columns before this one are hits */
	bool has_hits = false;

	for (size_t i = 0; i < keys->count && passed < width; i++)
	{
		has_hits |= blt_matrix_probe(&part->group.matrix, read_matrix, part, keys->hashes[i],
									 lookup->hits, lookup->scratch);
		while (passed < width && (lookup->hits[passed / 8] >> passed % 8 & 1) != 0)
			passed++;
		if (i % KEYS_PER_LOCK == KEYS_PER_LOCK - 1)
			blt_stream_release(&part->reader);
	}
	if (has_hits)
		add_hits(lookup, part, false);
}

/* The answer is exactly that of @@>, but for the filters whose bits are not kept. */
static void
search_part(BltPart *part, void *state)
{
	Lookup *lookup = state;
	const BltKeyHashes *keys = NULL;

	while (blt_part_next(part))
	{
		const BltGroup *group = &part->group;

		if (lookup->keys == NULL || group->matrix.layout == BLT_LAYOUT_UNKEPT)
		{
			add_all(lookup, part, true);
			continue;
		}
		if (keys == NULL || group->kind != keys->family.kind || group->kind == BLT_KIND_ROW)
			keys = hashes_for_group(lookup, part);
		if (keys->is_refused)
			add_all(lookup, part, false);
		else if (group->matrix.blocks > 0)
			probe_group(lookup, part, keys);
	}
}

/*
 * Adds the rows that pass one condition, or all rows if that is NULL. A bare key has no type, so it
 * leaves all rows to the recheck, but the planner never gives one.
 */
static void
search(IndexScanDesc scan, ScanKey condition, TIDBitmap *bitmap)
{
	Lookup *lookup = scan->opaque;
	BltKeySet keys;

	lookup->keys = NULL;
	lookup->bitmap = bitmap;
	if (condition != NULL && (condition->sk_flags & SK_ISNULL) != 0)
		return;
	if (condition != NULL && condition->sk_strategy == BLT_SLICED_STRATEGY_KEYS &&
		(condition->sk_flags & SK_SEARCHARRAY) == 0)
	{
		blt_key_set_init(&keys, condition->sk_argument, condition->sk_collation);
		if (keys.is_empty)
			return;
		lookup->keys = &keys;
	}
	blt_sliced_walk(scan->indexRelation, search_part, lookup);
	lookup->keys = NULL;
}

/* A row may pass each condition in another of its layers, so they are combined by rows. */
static void
search_for_all(IndexScanDesc scan, TIDBitmap *bitmap)
{
	Lookup *lookup = scan->opaque;
	TIDBitmap *passing = NULL;
	int64 fewest = PG_INT64_MAX;

	for (int i = 0; i < scan->numberOfKeys && fewest > 0; i++)
	{
		TIDBitmap *next = tbm_create(work_mem * 1024L, NULL);

		lookup->found = 0;
		search(scan, &scan->keyData[i], next);
		fewest = Min(fewest, lookup->found);
		if (passing != NULL)
		{
			tbm_intersect(next, passing);
			tbm_free(passing);
		}
		passing = next;
	}
	tbm_union(bitmap, passing);
	lookup->found = fewest;
}

int64
blt_sliced_get_bitmap(IndexScanDesc scan, TIDBitmap *bitmap)
{
	Lookup *lookup = scan->opaque;
	MemoryContext caller = MemoryContextSwitchTo(lookup->memory);

	blt_count_index_search(scan);
	lookup->found = 0;
	if (scan->numberOfKeys > 1)
		search_for_all(scan, bitmap);
	else
		search(scan, scan->numberOfKeys == 1 ? scan->keyData : NULL, bitmap);
	blt_test_for_old_snapshot(scan, BLT_META_BLOCK);
	MemoryContextSwitchTo(caller);
	MemoryContextReset(lookup->memory);
	return lookup->found;
}

IndexScanDesc
blt_sliced_begin_scan(Relation index, int key_count, int order_count)
{
	IndexScanDesc scan = RelationGetIndexScan(index, key_count, order_count);
	Lookup *lookup = palloc0(sizeof(Lookup));

	lookup->memory = AllocSetContextCreate(CurrentMemoryContext, "bloomtype sliced scan",
										   ALLOCSET_DEFAULT_SIZES);
	scan->opaque = lookup;
	return scan;
}

void
blt_sliced_rescan(IndexScanDesc scan, ScanKey keys, int key_count, ScanKey orders, int order_count)
{
	if (keys != NULL && scan->numberOfKeys > 0)
		memmove(scan->keyData, keys, scan->numberOfKeys * sizeof(ScanKeyData));
}

void
blt_sliced_end_scan(IndexScanDesc scan)
{
	Lookup *lookup = scan->opaque;

	MemoryContextDelete(lookup->memory);
	pfree(lookup);
}
