/* The body of a bitset past its metadata: the words, the directory, and a cursor over both. */
#ifndef BLT_BITSET_SEGMENTS_H
#define BLT_BITSET_SEGMENTS_H

#include "core/bitset/bitset.h"

/* Words are numbered by their first id divided by 64. */
#define BLT_FIRST_WORD (-(INT64_C(1) << 57))
#define BLT_END_WORD (INT64_C(1) << 57)

/*
 * The two rules that make the encoding canonical. Fewer segments mean faster probes, so a segment
 * takes in as many empty words as 24 bytes a member allow, and a run is only cut out where that
 * saves a good deal more than its entries cost.
 */
#define BLT_MAX_GAP_WORDS 2
#define BLT_MIN_RUN_WORDS 16

/*
 * An entry is the index of the segment's first stored word, and its first id. The index in the
 * next entry ends the segment, so the directory closes with one index more.
 */
#define BLT_INDEX_BYTES 4
#define BLT_ENTRY_BYTES 12
#define BLT_RUN_FLAG 1 /* in the low bits of the first id, which is a multiple of 64 */

#define BLT_BAD_DIRECTORY "its directory of segments is inconsistent"

BLT_INLINE int64_t
blt_word_of(int64_t id)
{
	return id >> 6;
}

BLT_INLINE uint64_t
blt_bit_of(int64_t id)
{
	return UINT64_C(1) << (id & 63);
}

/* Of a stored word. The directory begins where a word past the last would. */
BLT_INLINE uint64_t
blt_word_offset(uint64_t index)
{
	return BLT_BITSET_META_BYTES + 8 * index;
}

BLT_INLINE uint64_t
blt_bitset_body_size(uint64_t segments, uint64_t words)
{
	return blt_word_offset(words) + BLT_ENTRY_BYTES * segments + BLT_INDEX_BYTES;
}

typedef struct BltEntry
{
	int64_t first_word;
	uint32_t start; /* its stored words are start to end - 1 */
	uint32_t end;
	uint8_t flags;
} BltEntry;

BLT_INLINE BltEntry
blt_entry(const uint8_t *directory, size_t segment)
{
	const uint8_t *at = directory + segment * BLT_ENTRY_BYTES;
	uint64_t first = blt_load64(at + BLT_INDEX_BYTES);

	return (BltEntry){.first_word = blt_word_of((int64_t) first),
					  .start = blt_load32(at),
					  .end = blt_load32(at + BLT_ENTRY_BYTES),
					  .flags = first & 63};
}

/* Do the entry's words lie within those that the set stores? */
BLT_INLINE bool
blt_entry_in_bounds(BltEntry entry, uint32_t words)
{
	return (entry.start < entry.end) & (entry.end <= words);
}

/* The last of "count" entries that begins at or before the word; failing that, the first. */
BLT_INLINE size_t
blt_find_entry(const uint8_t *directory, size_t count, int64_t word)
{
	size_t found = 0;

	for (; count > 1; count -= count / 2)
	{
		size_t middle = found + count / 2;

		found = blt_entry(directory, middle).first_word <= word ? middle : found;
	}
	return found;
}

/* Stands on one segment. Past the last, or at damage, "first" and "end" are BLT_END_WORD. */
typedef struct BltSegmentCursor
{
	int64_t first; /* it covers the words from first to end - 1 */
	int64_t end;
	const uint8_t *words; /* NULL for a run */

	BltValue *set;
	const uint8_t *directory;
	uint32_t next;
	uint32_t segment_count;
	uint32_t word_count;
} BltSegmentCursor;

/* Whatever the body holds, the segments that a cursor shows are in bounds, apart and ascending. */
BLT_INLINE void
blt_next_segment(BltSegmentCursor *cursor)
{
	if (cursor->next < cursor->segment_count)
	{
		BltEntry entry = blt_entry(cursor->directory, cursor->next++);

		if (blt_entry_in_bounds(entry, cursor->word_count) && entry.first_word >= cursor->end)
		{
			const uint8_t *stored = cursor->set->bytes + blt_word_offset(entry.start);
			bool is_run = entry.flags & BLT_RUN_FLAG;
			uint64_t length = is_run ? blt_load64(stored) : entry.end - entry.start;

			if (length - 1 < (uint64_t) (BLT_END_WORD - entry.first_word))
			{
				cursor->first = entry.first_word;
				cursor->end = entry.first_word + (int64_t) length;
				cursor->words = is_run ? NULL : stored;
				return;
			}
		}
		cursor->set->fault = BLT_BAD_DIRECTORY;
		cursor->next = cursor->segment_count;
	}
	cursor->first = cursor->end = BLT_END_WORD;
}

BLT_INLINE BltSegmentCursor
blt_first_segment(BltValue *set)
{
	BltBitsetMeta meta = blt_bitset_meta(set);
	BltSegmentCursor cursor = {.end = BLT_FIRST_WORD,
							   .set = set,
							   .directory = set->bytes + blt_word_offset(meta.words),
							   .segment_count = meta.segments,
							   .word_count = meta.words};

	blt_next_segment(&cursor);
	return cursor;
}

/* Reads the least and greatest member into the metadata, from a sound body that is not empty. */
extern void blt_bitset_find_bounds(const uint8_t *body, BltBitsetMeta *meta);

extern const char *blt_bitset_check_meta(const BltValue *set);
extern const char *blt_bitset_check_body(const BltValue *set);

#endif
