/* The validator of bitsets. It accepts the canonical encoding of a set, and nothing else. */
#include "core/bitset/segments.h"
#include "core/bitset/word_stats.h"

/* Blocks of words, or segments, between yields. */
#define YIELD_STEPS 4096

void
blt_bitset_find_bounds(const uint8_t *body, BltBitsetMeta *meta)
{
	const uint8_t *directory = body + blt_word_offset(meta->words);
	BltEntry first = blt_entry(directory, 0);
	BltEntry last = blt_entry(directory, meta->segments - 1);
	uint64_t first_stored = blt_load64(body + blt_word_offset(0));
	uint64_t last_stored = blt_load64(body + blt_word_offset(meta->words - 1));

	meta->min = first.first_word * 64;
	if (first.flags != BLT_RUN_FLAG)
		meta->min += __builtin_ctzll(first_stored);
	if (last.flags == BLT_RUN_FLAG)
		meta->max = (last.first_word + (int64_t) last_stored - 1) * 64 + 63;
	else
		meta->max = (last.first_word + (last.end - last.start) - 1) * 64 +
					(63 - __builtin_clzll(last_stored));
}

const char *
blt_bitset_check_meta(const BltValue *set)
{
	BltBitsetMeta meta = blt_bitset_meta(set);

	if (set->size != blt_bitset_body_size(meta.segments, meta.words))
		return "its size does not match its counts of segments and words";
	if (meta.segments == 0)
		return blt_all_zero(set->meta, BLT_BITSET_META_BYTES) ? NULL
															  : "it has members but no segments";
	if (meta.segments > meta.words)
		return "it has more segments than words";
	if (meta.min > meta.max || meta.cardinality - 1 > (uint64_t) meta.max - (uint64_t) meta.min)
		return "its members do not fit between its least and its greatest";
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

static bool
word_is_full(const BltSegmentCursor *segment, int64_t word)
{
	return segment->words == NULL ||
		   blt_load64(segment->words + 8 * (word - segment->first)) == UINT64_MAX;
}

static const char *
check_neighbours(const BltSegmentCursor *before, const BltSegmentCursor *after)
{
	int64_t gap = after->first - before->end;

	if (before->words != NULL && after->words != NULL)
		return gap > BLT_MAX_GAP_WORDS ? NULL : "two bitmaps are near enough to be one";
	if (gap == 0 && word_is_full(before, before->end - 1) && word_is_full(after, after->first))
		return "a run stops short of a full word";
	return NULL;
}

static const char *
check_segment(const BltSegmentCursor *segment, uint64_t *members)
{
	BltEntry entry = blt_entry(segment->directory, segment->next - 1);
	uint64_t length = segment->end - segment->first;

	if (entry.flags > BLT_RUN_FLAG)
		return "a segment is of no known kind";
	if (segment->words != NULL)
		return check_bitmap(segment->words, length, members);
	if (entry.end - entry.start != 1)
		return "a run stores more than its length";
	if (length < BLT_MIN_RUN_WORDS)
		return "a run is short enough to be a bitmap";
	*members += length * 64;
	return NULL;
}

const char *
blt_bitset_check_body(const BltValue *set)
{
	BltValue walked = *set;
	BltBitsetMeta stated = blt_bitset_meta(set);
	BltBitsetMeta found = {.segments = stated.segments, .words = stated.words};
	BltSegmentCursor segment = blt_first_segment(&walked);

	if (blt_load32(segment.directory) != 0 ||
		blt_load32(set->bytes + set->size - BLT_INDEX_BYTES) != stated.words)
		return "it has words that belong to no segment";
	while (segment.first < BLT_END_WORD)
	{
		BltSegmentCursor before = segment;
		const char *phrase = check_segment(&segment, &found.cardinality);

		blt_next_segment(&segment);
		if (phrase == NULL && segment.first < BLT_END_WORD)
			phrase = check_neighbours(&before, &segment);
		if (phrase != NULL)
			return phrase;
		if (segment.next % YIELD_STEPS == 0)
			blt_yield();
	}
	if (walked.fault != NULL)
		return walked.fault;

	if (stated.segments > 0)
		blt_bitset_find_bounds(set->bytes, &found);
	if (found.cardinality != stated.cardinality)
		return "its count of members is wrong";
	if (found.min != stated.min || found.max != stated.max)
		return "its least or greatest member is wrong";
	return NULL;
}
