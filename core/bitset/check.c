/*
 * The validator of bitsets. A metadata may be of either format. A whole body comes only from
 * outside, and so must be the set's one encoding in format 1.
 */
#include "core/bitset/segments.h"
#include "core/bitset/word_stats.h"

/* Blocks of words, or segments, between yields. */
#define YIELD_STEPS 4096

/* A bitmap or a run, over the words from first to end - 1. */
typedef struct Segment
{
	int64_t first;
	int64_t end;
	const uint8_t *words; /* NULL for a run */
} Segment;

const char *
blt_bitset_check_meta(const BltValue *set)
{
	BltBitsetMeta meta = blt_bitset_meta(set);
	uint64_t size = blt_unmarked_size(meta.is_format2, meta.segments, meta.data_size);
	uint8_t format1_meta[BLT_FORMAT1_META_BYTES];

	if (meta.is_format2 ? set->size < size || (set->size - size) % BLT_MARK_BYTES != 0
						: set->size != size || meta.has_lists)
		return "its size does not match its counts of segments and words";
	if (meta.segments == 0)
		return blt_all_zero(set->meta + 4, set->meta_size - 4) ? NULL
															   : "it has members but no segments";
	if (meta.segments > meta.data_size / (meta.is_format2 ? 2 : 8))
		return "it has more segments than words";
	if (meta.min > meta.max || meta.cardinality - 1 > (uint64_t) meta.max - (uint64_t) meta.min)
		return "its members do not fit between its least and its greatest";
	if (blt_bitset_format1_meta(set, format1_meta) > BLT_MAX_VALUE_BYTES)
		return "it is larger than any value can be";
	return NULL;
}

/* Adds the bitmap's members to the tally. */
static const char *
check_bitmap(const uint8_t *words, size_t count, uint64_t *members)
{
	size_t empty_streak = 0;
	size_t full_streak = 0;

	if (blt_load64(words) == 0 || blt_load64(words + 8 * (count - 1)) == 0)
		return "a bitmap begins or ends with an empty word";
	for (size_t done = 0; done < count; done += BLT_STATS_WORDS)
	{
		size_t length = blt_stats_length(count - done);
		BltWordStats stats = blt_word_stats(words + 8 * done, length);

		*members += stats.members;
		if ((stats.empty | stats.full) == 0)
			empty_streak = full_streak = length = 0;
		for (size_t i = 0; i < length; i++)
		{
			empty_streak = (empty_streak + 1) * (stats.empty >> i & 1);
			full_streak = (full_streak + 1) * (stats.full >> i & 1);
			if (empty_streak > BLT_MAX_GAP_WORDS)
				return "a bitmap holds a gap that should end it";
			if (full_streak >= BLT_MIN_RUN_WORDS)
				return "a bitmap holds full words that should be a run";
		}
		if ((done / BLT_STATS_WORDS + 1) % YIELD_STEPS == 0)
			blt_yield();
	}
	return NULL;
}

static uint64_t
bits_of(const Segment *segment, int64_t word)
{
	return segment->words == NULL ? UINT64_MAX
								  : blt_load64(segment->words + 8 * (word - segment->first));
}

static const char *
check_neighbours(const Segment *before, const Segment *after)
{
	int64_t gap = after->first - before->end;

	if (gap < 0)
		return BLT_BAD_DIRECTORY;
	if (before->words != NULL && after->words != NULL)
		return gap > BLT_MAX_GAP_WORDS ? NULL : "two bitmaps are near enough to be one";
	if (gap == 0 && (bits_of(before, before->end - 1) & bits_of(after, after->first)) == UINT64_MAX)
		return "a run stops short of a full word";
	return NULL;
}

/* Reads a segment, and adds its members to the tally. */
static const char *
check_segment(const BltValue *set, size_t index, Segment *segment, uint64_t *members)
{
	BltBitsetMeta meta = blt_bitset_meta(set);
	BltDirectoryEntry entry = blt_entry(meta, set->bytes + blt_directory_offset(meta), index);
	uint64_t stored = (entry.end - entry.start) / 8;
	uint64_t length;

	if (entry.kind > BLT_RUN)
		return "a segment is of no known kind";
	if (!blt_entry_is_sound(meta, entry))
		return BLT_BAD_DIRECTORY;
	length = entry.kind == BLT_RUN ? blt_load64(set->bytes + entry.start) : stored;
	if (length - 1 >= (uint64_t) (BLT_END_WORD - entry.first_word))
		return BLT_BAD_DIRECTORY;
	*segment = (Segment){entry.first_word, entry.first_word + (int64_t) length,
						 entry.kind == BLT_RUN ? NULL : set->bytes + entry.start};

	if (segment->words != NULL)
		return check_bitmap(segment->words, length, members);
	if (stored != 1)
		return "a run stores more than its length";
	if (length < BLT_MIN_RUN_WORDS)
		return "a run is short enough to be a bitmap";
	*members += length * 64;
	return NULL;
}

const char *
blt_bitset_check_body(const BltValue *set)
{
	BltBitsetMeta meta = blt_bitset_meta(set);
	uint64_t members = 0;
	Segment first = {0};
	Segment last = {0};

	if (meta.is_format2)
		return "it is in the format that only tables hold";
	if (blt_load32(set->bytes + blt_directory_offset(meta)) != 0 ||
		blt_load32(set->bytes + set->size - BLT_START_BYTES) != meta.data_size / 8)
		return "it has words that belong to no segment";
	for (size_t i = 0; i < meta.segments; i++)
	{
		Segment before = last;
		const char *phrase = check_segment(set, i, &last, &members);

		if (i == 0)
			first = last;
		else if (phrase == NULL)
			phrase = check_neighbours(&before, &last);
		if (phrase != NULL)
			return phrase;
		if ((i + 1) % YIELD_STEPS == 0)
			blt_yield();
	}

	if (members != meta.cardinality)
		return BLT_BAD_COUNT;
	if (meta.segments > 0 &&
		(meta.min != first.first * 64 + __builtin_ctzll(bits_of(&first, first.first)) ||
		 meta.max != (last.end - 1) * 64 + (63 - __builtin_clzll(bits_of(&last, last.end - 1)))))
		return "its least or greatest member is wrong";
	return NULL;
}
