/* Membership, asked of the stored bytes as they lie. */
#include "core/bitset/chunk.h"

/* The searches of a directory that run side by side: as many as stay in registers. */
#define LANES 8
_Static_assert(BLT_BATCH % LANES == 0, "find_entries fills whole groups of lanes");

/* A set that is one bitmap is described by its metadata, so its directory need not be read. */
BLT_INLINE bool
is_one_bitmap(BltBitsetMeta meta)
{
	return meta.segments == 1 && !meta.has_lists &&
		   (uint64_t) (blt_word_of(meta.max) - blt_word_of(meta.min) + 1) * 8 == meta.data_size;
}

/* The place of the stored word that decides an id; any word of the entry, if none does. */
BLT_INLINE uint64_t
deciding_word(BltDirectoryEntry entry, int64_t id)
{
	uint64_t distance = blt_word_of(id) - entry.first_word;

	return entry.start + (8 * distance & -(uint64_t) (distance < (entry.end - entry.start) / 8));
}

/* For a bitmap or a run. Without branches, which no CPU could predict here. */
BLT_INLINE bool
decide(BltDirectoryEntry entry, int64_t id, uint64_t stored)
{
	uint64_t distance = blt_word_of(id) - entry.first_word;
	bool is_run = entry.kind == BLT_RUN;
	bool in_bitmap = (distance < (entry.end - entry.start) / 8) & (stored >> (id & 63));

	return (is_run & (distance < stored)) | ((!is_run) & in_bitmap);
}

BLT_INLINE uint64_t
offset_in(BltDirectoryEntry entry, int64_t id)
{
	return (uint64_t) id - (uint64_t) entry.first_word * 64;
}

BLT_INLINE bool
item_has(const BltItems *items, size_t item, uint64_t offset)
{
	return offset - blt_item_offset(items, item) <= blt_item_extent(items, item);
}

/*
 * Where the item for an offset would be if a list of one chunk were spread evenly. Among random ids
 * it is seldom further off than the root of their count, so that far to each side.
 */
BLT_INLINE BltItems
likely_items(BltItems items, uint64_t offset)
{
	int64_t reach = INT64_C(1) << (32 - __builtin_clz(items.count | 1)) / 2;
	int64_t guess = (int64_t) ((uint16_t) offset * (uint64_t) items.count / BLT_CHUNK_IDS);

	if (items.width == BLT_ID_BYTES && items.count > 4 * reach)
	{
		items.bytes +=
			blt_lesser(blt_greater(guess - reach, 0), items.count - 2 * reach) * items.stride;
		items.count = 2 * reach;
	}
	return items;
}

/*
 * The likely items if the offset is between their first and last, which saves cache misses; else
 * all.
 */
BLT_INLINE BltItems
narrow(BltItems items, uint64_t offset)
{
	BltItems likely = likely_items(items, offset);

	__builtin_prefetch(likely.bytes + (size_t) (likely.count / 2) * likely.stride);
	return likely.count < items.count && blt_item_offset(&likely, 0) <= offset &&
				   offset <= blt_item_offset(&likely, likely.count - 1)
			   ? likely
			   : items;
}

/* A set that has one list for each chunk of its range needs no search of its directory. */
BLT_INLINE size_t
find_entry(BltBitsetMeta meta, const uint8_t *directory, int64_t id)
{
	uint64_t guess = blt_key_of(id) - blt_key_of(meta.min);

	if (guess < meta.segments && blt_entry(meta, directory, guess).kind > BLT_RUN &&
		blt_entry_word(directory, guess) == blt_key_of(id) * BLT_CHUNK_WORDS)
		return guess;
	return blt_find_entry(directory, meta.segments, blt_word_of(id));
}

static __attribute__((noinline)) bool
probe_segments(BltValue *set, int64_t id)
{
	BltBitsetMeta meta = blt_bitset_meta(set);
	BltDirectoryEntry entry;
	BltItems items;

	if (meta.segments == 0)
		return false;
	if (set->bytes != NULL)
	{
		const uint8_t *directory = set->bytes + blt_directory_offset(meta);

		entry = blt_entry(meta, directory, find_entry(meta, directory, id));
	}
	else
		blt_find_entry_by_slices(set, blt_word_of(id), &entry);

	if (!blt_entry_is_sound(meta, entry))
	{
		set->fault = BLT_BAD_DIRECTORY;
		return false;
	}
	if (entry.kind <= BLT_RUN)
		return decide(entry, id, blt_load64(blt_read(set, deciding_word(entry, id), 8)));
	items = blt_items(entry, blt_read(set, entry.start, entry.end - entry.start + BLT_LIST_SLACK));
	items = narrow(items, offset_in(entry, id));
	return item_has(&items, blt_find_item(&items, 0, offset_in(entry, id)), offset_in(entry, id));
}

static bool
probe(BltValue *set, uint64_t key)
{
	BltBitsetMeta meta = blt_bitset_meta(set);
	int64_t id = (int64_t) key;
	uint64_t index = blt_word_of(id) - blt_word_of(meta.min);

	if (id < meta.min || id > meta.max)
		return false;
	if (!is_one_bitmap(meta))
		return probe_segments(set, id);
	return blt_load64(blt_read(set, set->meta_size + 8 * index, 8)) >> (id & 63) & 1;
}

/* All bytes are asked for before any is read, so that their cache misses overlap. */
static void
probe_bitmap_batch(const BltValue *set, const uint64_t *keys, size_t count, bool *found)
{
	BltBitsetMeta meta = blt_bitset_meta(set);
	const uint8_t *bytes = set->bytes + set->meta_size;
	uint64_t first_id = (uint64_t) meta.min & ~UINT64_C(63);
	uint64_t bits = meta.data_size * 8;

	for (size_t i = 0; i < count; i++)
	{
		uint64_t distance = keys[i] - first_id;

		__builtin_prefetch(bytes + ((distance / 8) & -(uint64_t) (distance < bits)));
	}
	for (size_t i = 0; i < count; i++)
	{
		uint64_t distance = keys[i] - first_id;
		bool inside = distance < bits;

		found[i] = inside & (bytes[(distance / 8) & -(uint64_t) inside] >> (distance % 8));
	}
}

/* blt_find_entry for several ids. The searches go in step, so that none waits for its last read. */
BLT_INLINE void
find_entries(const uint8_t *directory, size_t segments, const uint64_t *keys, size_t count,
			 const uint8_t **entries)
{
	for (size_t done = 0; done < count; done += LANES)
	{
		const uint8_t *at[LANES];
		int64_t last_of_word[LANES];

#pragma GCC unroll 8
		for (size_t lane = 0; lane < LANES; lane++)
		{
			at[lane] = directory;
			last_of_word[lane] = (int64_t) (keys[done + lane < count ? done + lane : done] | 63);
		}
		for (size_t left = segments; left > 1; left -= left / 2)
		{
#pragma GCC unroll 8
			for (size_t lane = 0; lane < LANES; lane++)
			{
				const uint8_t *middle = at[lane] + left / 2 * BLT_ENTRY_BYTES;
				int64_t first = (int64_t) blt_load64(middle + BLT_START_BYTES);

				at[lane] = first <= last_of_word[lane] ? middle : at[lane];
			}
		}
#pragma GCC unroll 8
		for (size_t lane = 0; lane < LANES; lane++)
			entries[done + lane] = at[lane];
	}
}

/* The search of one list, which narrows its items down to one. */
typedef struct Search
{
	BltItems items;
	uint64_t offset;
	bool *found;
} Search;

/* These go in step too, and each asks for its next item a round ahead. */
static void
search_lists(Search *searches, size_t count, size_t longest)
{
	for (; longest > 1; longest -= longest / 2)
		for (Search *search = searches; search < searches + count; search++)
		{
			BltItems *items = &search->items;
			size_t half = items->count / 2;

			items->bytes +=
				half * items->stride & -(size_t) (blt_item_offset(items, half) <= search->offset);
			items->count -= half;
			__builtin_prefetch(items->bytes + (size_t) (items->count / 2) * items->stride);
		}
	for (Search *search = searches; search < searches + count; search++)
		*search->found = item_has(&search->items, 0, search->offset);
}

static void
probe_segments_batch(BltValue *set, const uint64_t *keys, size_t count, bool *found)
{
	BltBitsetMeta meta = blt_bitset_meta(set);
	const uint8_t *body = set->bytes;
	const uint8_t *entries[BLT_BATCH];
	Search searches[BLT_BATCH];
	size_t search_count = 0;
	size_t longest = 0;

	find_entries(body + blt_directory_offset(meta), meta.segments, keys, count, entries);
	for (size_t i = 0; i < count; i++)
	{
		BltDirectoryEntry entry = blt_entry(meta, entries[i], 0);
		BltItems items;

		if (!blt_entry_is_sound(meta, entry))
		{
			set->fault = BLT_BAD_DIRECTORY;
			memset(found, 0, count * sizeof(*found));
			return;
		}
		if (entry.kind <= BLT_RUN)
		{
			__builtin_prefetch(body + deciding_word(entry, (int64_t) keys[i]));
			continue;
		}
		items = blt_items(entry, body + entry.start);
		longest = items.count > longest ? items.count : longest;
		searches[search_count++] = (Search){items, offset_in(entry, (int64_t) keys[i]), &found[i]};
	}
	search_lists(searches, search_count, longest);
	for (size_t i = 0; search_count < count && i < count; i++)
	{
		BltDirectoryEntry entry = blt_entry(meta, entries[i], 0);
		int64_t id = (int64_t) keys[i];

		if (entry.kind <= BLT_RUN)
			found[i] = decide(entry, id, blt_load64(body + deciding_word(entry, id)));
	}
}

static void
probe_batch(BltValue *set, const uint64_t *keys, size_t count, bool *found)
{
	BltBitsetMeta meta = blt_bitset_meta(set);

	if (meta.segments == 0)
		memset(found, 0, count * sizeof(*found));
	else if (is_one_bitmap(meta))
		probe_bitmap_batch(set, keys, count, found);
	else
		probe_segments_batch(set, keys, count, found);
}

static bool
is_format2(const uint8_t *body)
{
	return blt_load32(body) & BLT_IS_FORMAT2;
}

static uint64_t
meta_size(const uint8_t *body)
{
	return blt_data_offset(is_format2(body));
}

static void
read_stats(const BltValue *set, BltStats *stats)
{
	*stats = (BltStats){.cardinality = blt_count_as_double(blt_bitset_count(set))};
}

const BltReader blt_bitset_reader = {
	.name = "bitset",
	.type = BLT_TYPE_BITSET,
	.exact = true,
	.meta_size = meta_size,
	.in_stored_format = is_format2,
	.check_meta = blt_bitset_check_meta,
	.check_body = blt_bitset_check_body,
	.probe = probe,
	.probe_batch = probe_batch,
	.stats = read_stats,
};
