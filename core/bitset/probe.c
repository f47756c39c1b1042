/* Membership, asked of the stored bytes as they lie. */
#include "core/bitset/segments.h"

/* The entries in one slice of a directory: about a TOAST chunk. */
#define SLICE_ENTRIES 160

/* The searches of a directory that run side by side: as many as stay in registers. */
#define LANES 8
_Static_assert(BLT_BATCH % LANES == 0, "find_entries fills whole groups of lanes");

/* A set that is one bitmap is described by its metadata, so its directory need not be read. */
BLT_INLINE bool
is_one_bitmap(BltBitsetMeta meta)
{
	return meta.segments == 1 && blt_word_of(meta.max) - blt_word_of(meta.min) + 1 == meta.words;
}

/* The first of "count" entries that have the guess as near their middle as the bounds allow. */
static size_t
slice_around(size_t guess, size_t count, size_t low, size_t high)
{
	size_t from = guess > low + count / 2 ? guess - count / 2 : low;

	return from < high - count ? from : high - count;
}

/*
 * Narrows the directory slice by slice. Guessing from the ids at both ends takes two or three
 * slices where they are spread evenly; halving at every third bounds the rest.
 */
static BltEntry
find_entry_by_slices(BltValue *set, BltBitsetMeta meta, int64_t word)
{
	size_t low = 0; /* the entry is among low to high - 1 */
	size_t high = meta.segments;
	int64_t low_word = blt_word_of(meta.min); /* low_word <= word < high_word */
	int64_t high_word = blt_word_of(meta.max) + 1;

	for (int round = 1;; round++)
	{
		size_t count = high - low < SLICE_ENTRIES ? high - low : SLICE_ENTRIES;
		double share =
			round % 3 == 0 ? 0.5 : (double) (word - low_word) / (double) (high_word - low_word);
		size_t guess = low + (size_t) (share * (double) (high - low));
		size_t from = slice_around(guess, count, low, high);
		const uint8_t *slice = blt_read(set, blt_word_offset(meta.words) + from * BLT_ENTRY_BYTES,
										count * BLT_ENTRY_BYTES + BLT_INDEX_BYTES);
		size_t found = blt_find_entry(slice, count, word);
		BltEntry entry = blt_entry(slice, found);

		if (entry.first_word > word && from > low)
		{
			high = from;
			high_word = entry.first_word;
		}
		else if (entry.first_word <= word && found == count - 1 && from + count < high)
		{
			low = from + found;
			low_word = entry.first_word;
		}
		else
			return entry;
	}
}

/* The index of the stored word that decides an id; any word of the entry, if none does. */
BLT_INLINE uint32_t
deciding_word(BltEntry entry, int64_t id)
{
	uint64_t distance = blt_word_of(id) - entry.first_word;

	return entry.start + (uint32_t) (distance & -(uint64_t) (distance < entry.end - entry.start));
}

/* Without branches, which no CPU could predict here. */
BLT_INLINE bool
decide(BltEntry entry, int64_t id, uint64_t stored)
{
	uint64_t distance = blt_word_of(id) - entry.first_word;
	bool is_run = entry.flags & BLT_RUN_FLAG;
	bool in_bitmap = (distance < entry.end - entry.start) & (stored >> (id & 63));

	return (is_run & (distance < stored)) | ((!is_run) & in_bitmap);
}

static __attribute__((noinline)) bool
probe_segments(BltValue *set, int64_t id)
{
	BltBitsetMeta meta = blt_bitset_meta(set);
	BltEntry entry;

	if (meta.segments == 0)
		return false;
	if (set->bytes != NULL)
	{
		const uint8_t *directory = set->bytes + blt_word_offset(meta.words);

		entry = blt_entry(directory, blt_find_entry(directory, meta.segments, blt_word_of(id)));
	}
	else
		entry = find_entry_by_slices(set, meta, blt_word_of(id));

	if (!blt_entry_in_bounds(entry, meta.words))
	{
		set->fault = BLT_BAD_DIRECTORY;
		return false;
	}
	return decide(entry, id,
				  blt_load64(blt_read(set, blt_word_offset(deciding_word(entry, id)), 8)));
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
	return blt_load64(blt_read(set, blt_word_offset(index), 8)) >> (id & 63) & 1;
}

/* All bytes are asked for before any is read, so that their cache misses overlap. */
static void
probe_bitmap_batch(const BltValue *set, const uint64_t *keys, size_t count, bool *found)
{
	BltBitsetMeta meta = blt_bitset_meta(set);
	const uint8_t *bytes = set->bytes + blt_word_offset(0);
	uint64_t first_id = (uint64_t) meta.min & ~UINT64_C(63);
	uint64_t bits = (uint64_t) meta.words * 64;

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
				int64_t first = (int64_t) blt_load64(middle + BLT_INDEX_BYTES);

				at[lane] = first <= last_of_word[lane] ? middle : at[lane];
			}
		}
#pragma GCC unroll 8
		for (size_t lane = 0; lane < LANES; lane++)
			entries[done + lane] = at[lane];
	}
}

static void
probe_segments_batch(BltValue *set, const uint64_t *keys, size_t count, bool *found)
{
	BltBitsetMeta meta = blt_bitset_meta(set);
	const uint8_t *body = set->bytes;
	const uint8_t *entries[BLT_BATCH];
	uint32_t words[BLT_BATCH];

	find_entries(body + blt_word_offset(meta.words), meta.segments, keys, count, entries);
	for (size_t i = 0; i < count; i++)
	{
		BltEntry entry = blt_entry(entries[i], 0);

		if (!blt_entry_in_bounds(entry, meta.words))
		{
			set->fault = BLT_BAD_DIRECTORY;
			memset(found, 0, count * sizeof(*found));
			return;
		}
		words[i] = deciding_word(entry, (int64_t) keys[i]);
		__builtin_prefetch(body + blt_word_offset(words[i]));
	}
	for (size_t i = 0; i < count; i++)
		found[i] = decide(blt_entry(entries[i], 0), (int64_t) keys[i],
						  blt_load64(body + blt_word_offset(words[i])));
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

static uint64_t
meta_size(const uint8_t *body)
{
	(void) body;
	return BLT_BITSET_META_BYTES;
}

static void
read_stats(const BltValue *set, BltStats *stats)
{
	BltBitsetMeta meta = blt_bitset_meta(set);

	*stats = (BltStats){.cardinality = meta.segments > 0 ? (double) (meta.cardinality - 1) + 1 : 0};
}

const BltReader blt_bitset_reader = {
	.name = "bitset",
	.type = BLT_TYPE_BITSET,
	.exact = true,
	.meta_size = meta_size,
	.check_meta = blt_bitset_check_meta,
	.check_body = blt_bitset_check_body,
	.probe = probe,
	.probe_batch = probe_batch,
	.stats = read_stats,
};
