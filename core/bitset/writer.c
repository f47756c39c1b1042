/*
 * While a body is written, its words grow up from the metadata and its directory grows down from
 * the end of the buffer. Finishing turns the directory round and closes the space between.
 */
#include "core/bitset/writer.h"

#include "core/bitset/word_stats.h"

#define NO_BITMAP (2 * BLT_FIRST_WORD) /* too far from any word to be continued */

/* Steps of a few nanoseconds each between yields. */
#define YIELD_STEPS 65536

_Static_assert(BLT_MAX_GAP_WORDS == 2, "bridge_gaps spells out the gaps");
_Static_assert(BLT_MIN_RUN_WORDS == 16, "possible_runs doubles up to the length");

static uint64_t
smaller(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

static void
take_room(BltBuffer *out, uint64_t size)
{
	size = smaller(size, out->limit);
	if (size > out->room)
		out->enlarge(out, size);
	out->size = size;
}

/* Past the limit the writer goes on to measure, so that the refusal can give the size. */
static void
grow(BltBitsetWriter *writer, uint64_t needed)
{
	BltBuffer *out = writer->out;
	size_t directory_size = writer->segments * BLT_ENTRY_BYTES;
	size_t old_size = out->size;

	if (needed > out->limit)
	{
		writer->out = NULL;
		return;
	}
	take_room(out, needed + needed / 2);
	memmove(out->bytes + out->size - directory_size, out->bytes + old_size - directory_size,
			directory_size);
}

/* Adds stored words, under a new entry if asked. Returns their place, or NULL if measuring. */
BLT_INLINE uint8_t *
append(BltBitsetWriter *writer, bool new_segment, uint64_t first_id, size_t count)
{
	uint64_t start = writer->words;
	uint64_t needed = blt_bitset_body_size(writer->segments + new_segment, start + count);
	BltBuffer *out;

	if (writer->out != NULL && needed > writer->out->size)
		grow(writer, needed);
	writer->segments += new_segment;
	writer->words += count;
	out = writer->out;
	if (out == NULL)
		return NULL;
	if (new_segment)
	{
		uint8_t *entry = out->bytes + out->size - writer->segments * BLT_ENTRY_BYTES;

		blt_store32(entry, (uint32_t) start);
		blt_store64(entry + BLT_INDEX_BYTES, first_id);
	}
	return out->bytes + blt_word_offset(start);
}

/* The same for words of a bitmap, which continue the last one if it ends near enough. */
BLT_INLINE uint8_t *
append_bitmap(BltBitsetWriter *writer, int64_t first, size_t count)
{
	bool apart = first - writer->bitmap_end > BLT_MAX_GAP_WORDS;
	size_t gap = apart ? 0 : first - writer->bitmap_end;
	uint8_t *place = append(writer, apart, (uint64_t) first * 64, gap + count);

	writer->bitmap_end = first + (int64_t) count;
	if (place == NULL)
		return NULL;

	/* Both stores are within the new words, and cost less than a branch on the gap. */
	blt_store64(place, 0);
	blt_store64(place + 8 * (gap / 2), 0);
	return place + 8 * gap;
}

static void
release_full_words(BltBitsetWriter *writer)
{
	uint64_t count = writer->full_end - writer->full_first;
	uint8_t *place;

	if (count >= BLT_MIN_RUN_WORDS)
	{
		place = append(writer, true, (uint64_t) writer->full_first * 64 + BLT_RUN_FLAG, 1);
		writer->bitmap_end = NO_BITMAP;
		if (place != NULL)
			blt_store64(place, count);
	}
	else if (count > 0)
	{
		place = append_bitmap(writer, writer->full_first, count);
		if (place != NULL)
			memset(place, 0xFF, 8 * count);
	}
	writer->full_first = writer->full_end;
}

static void
hold_full_words(BltBitsetWriter *writer, int64_t first, int64_t end)
{
	if (first != writer->full_end)
	{
		release_full_words(writer);
		writer->full_first = first;
	}
	writer->full_end = end;
}

/* Words that begin and end with members, and hold no long gap and no part of a run. */
BLT_INLINE void
put_bitmap(BltBitsetWriter *writer, int64_t first, const uint8_t *words, size_t count)
{
	uint8_t *place;

	if (writer->full_first < writer->full_end)
		release_full_words(writer);
	place = append_bitmap(writer, first, count);
	if (place != NULL)
		memcpy(place, words, 8 * count);
}

BLT_INLINE void
put_word(BltBitsetWriter *writer, int64_t word, uint64_t bits)
{
	uint8_t bytes[8];

	blt_store64(bytes, bits);
	writer->cardinality += __builtin_popcountll(bits);
	if (bits == UINT64_MAX)
		hold_full_words(writer, word, word + 1);
	else if (bits != 0)
		put_bitmap(writer, word, bytes, 1);
}

/* The lowest stretch of ones in a mask. */
BLT_INLINE uint64_t
lowest_stretch(uint64_t mask)
{
	return mask & ~(mask + (mask & -mask));
}

/* Of a block's full words, those that make a run or, being at an edge, may be part of one. */
BLT_INLINE uint64_t
possible_runs(uint64_t full, size_t count)
{
	uint64_t others = ~full & (UINT64_MAX >> (64 - count));
	uint64_t runs = full;

	if (full == 0 || others == 0)
		return full;
	for (int reach = 1; reach < BLT_MIN_RUN_WORDS; reach *= 2)
		runs &= runs >> reach;
	for (int reach = 1; reach < BLT_MIN_RUN_WORDS; reach *= 2)
		runs |= runs << reach;
	return runs | (full & ~(full + 1)) | (full & ~(UINT64_MAX >> __builtin_clzll(others)));
}

/* Sets the one or two zeros that stand between ones. */
BLT_INLINE uint64_t
bridge_gaps(uint64_t mask)
{
	return mask | (mask << 1 & (mask >> 1 | mask >> 2)) | (mask << 2 & mask >> 1);
}

void
blt_writer_begin(BltBitsetWriter *writer, BltBuffer *out, uint64_t expected_size)
{
	uint64_t empty_size = blt_bitset_body_size(0, 0);

	*writer = (BltBitsetWriter){.out = out, .bitmap_end = NO_BITMAP};
	if (out != NULL)
		take_room(out, expected_size > empty_size ? expected_size : empty_size);
}

void
blt_writer_put_full(BltBitsetWriter *writer, int64_t first, int64_t end)
{
	writer->cardinality += (uint64_t) (end - first) * 64;
	hold_full_words(writer, first, end);
}

void
blt_writer_put_block(BltBitsetWriter *writer, int64_t first, const uint8_t *words, size_t count)
{
	BltWordStats stats;
	uint64_t runs;
	uint64_t bitmaps;

	if (count == 1)
	{
		put_word(writer, first, blt_load64(words));
		return;
	}

	stats = blt_word_stats(words, count);
	writer->cardinality += stats.members;
	if ((stats.empty | stats.full) == 0)
	{
		put_bitmap(writer, first, words, count);
		return;
	}

	runs = possible_runs(stats.full, count);
	bitmaps = bridge_gaps(~(stats.empty | runs) & (UINT64_MAX >> (64 - count)));
	while ((runs | bitmaps) != 0)
	{
		int from = __builtin_ctzll(runs | bitmaps);
		bool is_full = runs >> from & 1;
		uint64_t stretch = lowest_stretch(is_full ? runs : bitmaps);
		int to = 64 - __builtin_clzll(stretch);

		if (is_full)
			hold_full_words(writer, first + from, first + to);
		else
			put_bitmap(writer, first + from, words + 8 * from, to - from);
		runs &= ~stretch;
		bitmaps &= ~stretch;
	}
}

uint64_t
blt_writer_close(BltBitsetWriter *writer)
{
	release_full_words(writer);
	return blt_bitset_body_size(writer->segments, writer->words);
}

static void
reverse_entries(uint8_t *entries, size_t count)
{
	for (size_t i = 0; i < count / 2; i++)
	{
		uint8_t *low = entries + i * BLT_ENTRY_BYTES;
		uint8_t *high = entries + (count - 1 - i) * BLT_ENTRY_BYTES;
		uint8_t held[BLT_ENTRY_BYTES];

		memcpy(held, low, BLT_ENTRY_BYTES);
		memcpy(low, high, BLT_ENTRY_BYTES);
		memcpy(high, held, BLT_ENTRY_BYTES);
	}
}

BltStatus
blt_writer_finish(BltBitsetWriter *writer, BltBuffer *out)
{
	uint64_t size = blt_writer_close(writer);
	size_t directory_size = writer->segments * BLT_ENTRY_BYTES;
	BltBitsetMeta meta = {.segments = (uint32_t) writer->segments,
						  .words = (uint32_t) writer->words,
						  .cardinality = writer->cardinality};
	uint8_t *directory;

	if (size > out->limit)
	{
		out->refused = size;
		return BLT_TOO_BIG;
	}
	directory = out->bytes + blt_word_offset(meta.words);
	memmove(directory, out->bytes + out->size - directory_size, directory_size);
	blt_yield();
	reverse_entries(directory, meta.segments);
	blt_store32(directory + directory_size, meta.words);
	out->size = size;

	if (meta.segments > 0)
		blt_bitset_find_bounds(out->bytes, &meta);
	blt_store32(out->bytes, meta.segments);
	blt_store32(out->bytes + 4, meta.words);
	blt_store64(out->bytes + 8, meta.cardinality);
	blt_store64(out->bytes + 16, (uint64_t) meta.min);
	blt_store64(out->bytes + 24, (uint64_t) meta.max);
	return BLT_OK;
}

BltStatus
blt_bitset_from_range(int64_t low, int64_t high, BltBuffer *out)
{
	int64_t first = blt_word_of(low);
	int64_t last = blt_word_of(high);
	uint64_t from_low = UINT64_MAX << (low & 63);
	uint64_t up_to_high = UINT64_MAX >> (63 - (high & 63));
	BltBitsetWriter writer;

	blt_writer_begin(&writer, out, blt_bitset_body_size(3, 3));
	if (first == last)
		put_word(&writer, first, from_low & up_to_high);
	else if (first < last)
	{
		put_word(&writer, first, from_low);
		blt_writer_put_full(&writer, first + 1, last);
		put_word(&writer, last, up_to_high);
	}
	return blt_writer_finish(&writer, out);
}

BltStatus
blt_bitset_from_sorted(const int64_t *ids, size_t count, BltBuffer *out)
{
	uint64_t span_size = count > 0 ? blt_bitset_size_of_span(ids[0] & ~63, ids[count - 1]) : 0;
	uint64_t bits = 0;
	BltBitsetWriter writer;

	blt_writer_begin(&writer, out, smaller(span_size, blt_bitset_body_size(count, count)));
	for (size_t i = 0; i < count; i++)
	{
		bits |= blt_bit_of(ids[i]);
		if (i + 1 == count || blt_word_of(ids[i + 1]) != blt_word_of(ids[i]))
		{
			put_word(&writer, blt_word_of(ids[i]), bits);
			bits = 0;
		}
		if ((i + 1) % YIELD_STEPS == 0)
			blt_yield();
	}
	return blt_writer_finish(&writer, out);
}

BltStatus
blt_bitset_from_bitmap(int64_t first_word, const uint8_t *words, size_t count, BltBuffer *out)
{
	BltBitsetWriter writer;

	blt_writer_begin(&writer, out, blt_bitset_body_size(1, count));
	for (size_t done = 0; done < count; done += BLT_STATS_WORDS)
	{
		if (done % YIELD_STEPS == 0)
			blt_yield();
		blt_writer_put_block(&writer, first_word + (int64_t) done, words + 8 * done,
							 blt_stats_length(count - done));
	}
	return blt_writer_finish(&writer, out);
}
