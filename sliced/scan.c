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
#include "sliced/whole_table.h"

/* No page stays locked, which would put off a cancel, for more keys than this. */
#define KEYS_PER_LOCK 1024

/* The columns that have not passed are counted after this many keys at a time. */
#define KEYS_PER_COUNT 64

/*
 * Measured in probes of one filter for one key: a key takes one for this many columns of a matrix,
 * and to fetch a row from disk takes this many.
 */
#define COLUMNS_PER_PROBE 128.0
#define PROBES_PER_FETCH 2000

/* A lookup that finds fewer rows lists them faster than it could count them. */
#define MANY_ROWS 4096

/* A set of columns, padded so that it can be read a word at a time. */
#define COLUMN_SET_BYTES (BLT_MAX_GROUP_WIDTH / 8 + sizeof(uint64))

typedef struct Lookup
{
	MemoryContext memory; /* for one scan */
	BltKeySet *keys;	  /* NULL if every row is wanted */
	TIDBitmap *bitmap;
	int64 found;
	bool may_take_table; /* it may yet ask whether nearly every row passes */
	bool has_table;		 /* the bitmap has every page */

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

/* Returns NULL if the group's bits cannot tell. "last" is the previous group's result, or NULL. */
static const BltKeyHashes *
hashes_for_group(BltKeySet *keys, BltPart *part, const BltKeyHashes *last)
{
	const BltGroup *group = &part->group;
	const BltKeyHashes *hashes;
	BltFamily family;

	if (keys == NULL || group->matrix.layout == BLT_LAYOUT_UNKEPT)
		return NULL;
	if (last != NULL && group->kind == last->family.kind && group->kind != BLT_KIND_ROW)
		return last;
	blt_family_of_group(group, &family);
	hashes = blt_key_set_find(keys, &family);
	if (hashes != NULL)
		return hashes;
	blt_stream_release(&part->reader);
	return blt_key_set_add(keys, &family);
}

static uint32
count_hits(const Lookup *lookup, const BltPart *part)
{
	return pg_popcount((const char *) lookup->hits, (int) blt_slice_size(part->group.matrix.width));
}

/*
 * A key costs a wide matrix the same however few of its columns have yet to pass. This tells
 * whether their rows could be read and probed for all the keys in less time than the keys that are
 * left take.
 */
static bool
has_few_left(const Lookup *lookup, const BltPart *part, size_t tried, size_t keys)
{
	const BltMatrix *matrix = &part->group.matrix;
	const double row = PROBES_PER_FETCH + (double) matrix->blocks + (double) keys;

	return (matrix->width - count_hits(lookup, part)) * row <
		   (double) (keys - tried) * matrix->width / COLUMNS_PER_PROBE;
}

typedef enum Outcome
{
	NONE_PASS,
	HITS_PASS,
	ALL_MAY_PASS /* the columns that are not hits have not met every key */
} Outcome;

/* Sets the hits for some keys. As ANY does for a filter, it stops once all columns have passed. */
static Outcome
probe_group(Lookup *lookup, BltPart *part, const uint64 *hashes, size_t count)
{
	const uint32 width = part->group.matrix.width;
	uint32 passed = 0; /* all the columns before this one are hits */
	bool has_hits = false;

	for (size_t i = 0; i < count && passed < width && part->group.matrix.blocks > 0; i++)
	{
		if (i % KEYS_PER_COUNT == 0 && has_hits && has_few_left(lookup, part, i, count))
			return ALL_MAY_PASS;
		has_hits |= blt_matrix_probe(&part->group.matrix, read_matrix, part, hashes[i],
									 lookup->hits, lookup->scratch);
		while (passed < width && (lookup->hits[passed / 8] >> passed % 8 & 1) != 0)
			passed++;
		if (i % KEYS_PER_LOCK == KEYS_PER_LOCK - 1)
			blt_stream_release(&part->reader);
	}
	return has_hits ? HITS_PASS : NONE_PASS;
}

/* A walk that tries only the first keys, and reads no TID. */
typedef struct Count
{
	Lookup lookup;
	BltPassingCount result;
} Count;

static void
count_part(BltPart *part, void *state)
{
	Count *count = state;
	const BltKeyHashes *keys = NULL;

	while (blt_part_next(part))
	{
		const uint32 width = part->group.matrix.width;

		keys = hashes_for_group(count->lookup.keys, part, keys);
		count->result.columns += width;
		if (keys == NULL || keys->is_refused)
		{
			count->result.passing += width;
			continue;
		}
		probe_group(&count->lookup, part, keys->hashes, Min(keys->count, BLT_FIRST_KEYS));
		count->result.passing += count_hits(&count->lookup, part);
		count->result.keys = Max(count->result.keys, (double) keys->count);
		memset(count->lookup.hits, 0, blt_slice_size(width));
	}
}

/* Once a lookup has many rows, it asks whether it will have nearly all, and if so takes them. */
static bool
takes_table(Lookup *lookup, BltPart *part)
{
	Count *count;

	if (!lookup->may_take_table || lookup->found + count_hits(lookup, part) < MANY_ROWS)
		return false;
	lookup->may_take_table = false;
	blt_stream_release(&part->reader);
	count = palloc0(sizeof(Count));
	count->lookup.keys = lookup->keys;
	blt_sliced_walk(part->reader.index, count_part, count);
	lookup->has_table = blt_add_whole_table(part->reader.index, &count->result, lookup->bitmap);
	if (lookup->has_table)
	{
		lookup->found = (int64) count->result.passing;
		memset(lookup->hits, 0, sizeof(lookup->hits));
	}
	return lookup->has_table;
}

/* The rows that need no recheck are exactly those that pass @@>. */
static void
search_part(BltPart *part, void *state)
{
	Lookup *lookup = state;
	const BltKeyHashes *keys = NULL;

	while (!lookup->has_table && blt_part_next(part))
	{
		Outcome outcome;

		keys = hashes_for_group(lookup->keys, part, keys);
		if (keys == NULL || keys->is_refused)
		{
			add_all(lookup, part, keys == NULL);
			continue;
		}
		outcome = probe_group(lookup, part, keys->hashes, keys->count);
		if (outcome == NONE_PASS || takes_table(lookup, part))
			continue;
		if (outcome == ALL_MAY_PASS)
			add_all(lookup, part, true);
		else
			add_hits(lookup, part, false);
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

	/* Whole pages would hide which of their rows another condition has passed. */
	lookup->may_take_table = scan->numberOfKeys == 1;
	lookup->has_table = false;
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
