/*
 * While a body is written, its data grows up from the metadata and its directory grows down from
 * the end of the buffer. Finishing turns the directory round and closes the space between.
 */
#include "core/bitset/segment_writer.h"

#define NO_BITMAP (2 * BLT_FIRST_WORD) /* too far from any word to be continued */

_Static_assert(BLT_MAX_GAP_WORDS == 2, "bridge_gaps spells out the gaps");
_Static_assert(BLT_MIN_RUN_WORDS == 16, "possible_runs doubles up to the length");

static void
take_room(BltSegmentWriter *writer, uint64_t size)
{
	BltBuffer *out = writer->out;

	size = size < out->limit ? size : out->limit;
	if (size > out->room)
		out->enlarge(out, size);
	out->size = size;
}

/* Past the limit the writer goes on to measure, so that the refusal can give the size. */
static void
grow(BltSegmentWriter *writer, uint64_t needed, uint64_t wanted)
{
	BltBuffer *out = writer->out;
	size_t directory_size = writer->segments * BLT_ENTRY_BYTES;
	size_t old_size = out->size;

	if (needed > out->limit)
	{
		writer->out = NULL;
		return;
	}
	take_room(writer, wanted);
	memmove(out->bytes + out->size - directory_size, out->bytes + old_size - directory_size,
			directory_size);
}

BLT_INLINE void
store_start(const BltSegmentWriter *writer, uint8_t *entry, uint64_t start)
{
	blt_store32(entry, (uint32_t) (writer->is_format2 ? start : start / 8));
}

/* Adds data, under a new entry if asked. Returns its place, or NULL if measuring. */
BLT_INLINE uint8_t *
append(BltSegmentWriter *writer, bool new_segment, int64_t first_word, int kind, size_t size)
{
	uint64_t start = writer->data_size;
	uint64_t needed =
		blt_unmarked_size(writer->is_format2, writer->segments + new_segment, start + size);
	BltBuffer *out;

	if (writer->out != NULL && needed > writer->out->size)
		grow(writer, needed, needed + needed / 2);
	writer->segments += new_segment;
	writer->data_size += size;
	out = writer->out;
	if (out == NULL)
		return NULL;
	if (new_segment)
	{
		uint8_t *entry = out->bytes + out->size - writer->segments * BLT_ENTRY_BYTES;

		store_start(writer, entry, start);
		blt_store64(entry + BLT_START_BYTES, (uint64_t) first_word * 64 + kind);
	}
	return out->bytes + blt_data_offset(writer->is_format2) + start;
}

/* The same for words of a bitmap, which continue the last one if it ends near enough. */
BLT_INLINE uint8_t *
append_bitmap(BltSegmentWriter *writer, int64_t first, size_t count)
{
	bool apart = first - writer->bitmap_end > BLT_MAX_GAP_WORDS;
	size_t gap = apart ? 0 : first - writer->bitmap_end;
	uint8_t *place = append(writer, apart, first, BLT_BITMAP, 8 * (gap + count));

	writer->bitmap_end = first + (int64_t) count;
	if (place == NULL)
		return NULL;

	/* Both stores are within the new words, and cost less than a branch on the gap. */
	blt_store64(place, 0);
	blt_store64(place + 8 * (gap / 2), 0);
	return place + 8 * gap;
}

static void
release_full_words(BltSegmentWriter *writer)
{
	uint64_t count = writer->full_end - writer->full_first;
	uint8_t *place;

	if (count >= BLT_MIN_RUN_WORDS)
	{
		place = append(writer, true, writer->full_first, BLT_RUN, 8);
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
hold_full_words(BltSegmentWriter *writer, int64_t first, int64_t end)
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
put_bitmap(BltSegmentWriter *writer, int64_t first, const uint8_t *words, size_t count)
{
	uint8_t *place;

	if (writer->full_first < writer->full_end)
		release_full_words(writer);
	place = append_bitmap(writer, first, count);
	if (place != NULL)
		memcpy(place, words, 8 * count);
}

BLT_INLINE void
put_word(BltSegmentWriter *writer, int64_t word, uint64_t bits)
{
	uint8_t bytes[8];

	blt_store64(bytes, bits);
	if (bits == UINT64_MAX)
		hold_full_words(writer, word, word + 1);
	else if (bits != 0)
		put_bitmap(writer, word, bytes, 1);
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

static void
put_block(BltSegmentWriter *writer, int64_t first, const uint8_t *words, size_t count,
		  BltWordStats stats)
{
	uint64_t runs;
	uint64_t bitmaps;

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
		uint64_t stretch = blt_lowest_stretch(is_full ? runs : bitmaps);
		int to = 64 - __builtin_clzll(stretch);

		if (is_full)
			hold_full_words(writer, first + from, first + to);
		else
			put_bitmap(writer, first + from, words + 8 * from, to - from);
		runs &= ~stretch;
		bitmaps &= ~stretch;
	}
}

/* Items may share a word, so each word waits for the first item beyond it. */
static void
put_items(BltSegmentWriter *writer, const BltChunk *list)
{
	int64_t chunk_first = list->key * BLT_CHUNK_WORDS;
	int64_t word = chunk_first;
	uint64_t bits = 0;

	for (size_t i = 0; i < list->count; i++)
	{
		BltRange item = blt_chunk_item(list, i);
		int64_t first = chunk_first + item.low / 64;
		int64_t last = chunk_first + item.high / 64;
		uint64_t from_low = UINT64_MAX << item.low % 64;

		if (first != word)
		{
			put_word(writer, word, bits);
			bits = 0;
		}
		if (first != last)
		{
			put_word(writer, first, bits | from_low);
			if (first + 1 < last)
				hold_full_words(writer, first + 1, last);
			bits = 0;
			from_low = UINT64_MAX;
		}
		bits |= from_low & UINT64_MAX >> (63 - item.high % 64);
		word = last;
	}
	put_word(writer, word, bits);
}

void
blt_segments_begin(BltSegmentWriter *writer, bool is_format2, BltBuffer *out,
				   uint64_t expected_size)
{
	uint64_t empty_size = blt_unmarked_size(is_format2, 0, 0);

	*writer = (BltSegmentWriter){.out = out, .is_format2 = is_format2, .bitmap_end = NO_BITMAP};
	if (out != NULL)
		take_room(writer, expected_size > empty_size ? expected_size : empty_size);
}

uint32_t
blt_block_stats(const BltChunk *chunk, BltWordStats *blocks)
{
	uint32_t members = 0;

	for (size_t done = 0; done < chunk->count; done += BLT_STATS_WORDS, blocks++)
	{
		*blocks = blt_word_stats(chunk->data + 8 * done, blt_stats_length(chunk->count - done));
		members += blocks->members;
	}
	return members;
}

uint32_t
blt_size_as_words(const BltChunk *chunk, const BltWordStats *blocks)
{
	uint32_t size = 0;
	uint64_t carry = 0;

	for (size_t done = 0; done < chunk->count; done += BLT_STATS_WORDS, blocks++)
	{
		size_t count = blt_stats_length(chunk->count - done);
		uint64_t runs = possible_runs(blocks->full, count);
		uint64_t bitmaps = bridge_gaps(~(blocks->empty | runs) & (UINT64_MAX >> (64 - count)));
		uint64_t starts = bitmaps & ~(bitmaps << 1 | carry);

		if (bitmaps == UINT64_MAX)
			size += 8 * BLT_STATS_WORDS + BLT_ENTRY_BYTES * starts;
		else
			size += 8 * __builtin_popcountll(bitmaps) +
					BLT_ENTRY_BYTES * __builtin_popcountll(starts) +
					(runs != 0 ? 8 + BLT_ENTRY_BYTES : 0);
		carry = bitmaps >> 63;
	}
	return size;
}

void
blt_segments_put_words(BltSegmentWriter *writer, const BltChunk *chunk, const BltWordStats *blocks)
{
	int64_t first = chunk->key * BLT_CHUNK_WORDS + chunk->first_word;

	if (chunk->form == BLT_CHUNK_FULL)
		hold_full_words(writer, first, chunk->end * BLT_CHUNK_WORDS);
	else if (chunk->form != BLT_CHUNK_OF_WORDS)
		put_items(writer, chunk);
	else
		for (size_t done = 0; done < chunk->count; done += BLT_STATS_WORDS)
			put_block(writer, first + (int64_t) done, chunk->data + 8 * done,
					  blt_stats_length(chunk->count - done), *blocks++);
}

void
blt_segments_measure_list(BltSegmentWriter *writer, const BltChunk *list, const BltListStats *stats)
{
	int64_t chunk_first = list->key * BLT_CHUNK_WORDS;

	if (stats->may_hold_run)
	{
		put_items(writer, list);
		return;
	}
	if (writer->full_first < writer->full_end)
		release_full_words(writer);
	append_bitmap(writer, chunk_first + blt_chunk_item(list, 0).low / 64, 1);
	writer->segments += stats->bitmaps - 1;
	writer->data_size += 8 * (uint64_t) (stats->words - 1);
	writer->bitmap_end = chunk_first + blt_chunk_item(list, list->count - 1).high / 64 + 1;
}

uint8_t *
blt_segments_add_list(BltSegmentWriter *writer, int64_t key, int kind, size_t size)
{
	if (writer->full_first < writer->full_end)
		release_full_words(writer);
	writer->bitmap_end = NO_BITMAP;
	return append(writer, true, key * BLT_CHUNK_WORDS, kind, size);
}

uint64_t
blt_segments_close(BltSegmentWriter *writer)
{
	release_full_words(writer);
	return blt_unmarked_size(writer->is_format2, writer->segments, writer->data_size);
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
blt_segments_finish(BltSegmentWriter *writer, BltBuffer *out, size_t marks_size)
{
	uint64_t size = blt_segments_close(writer) + marks_size;
	size_t directory_size = writer->segments * BLT_ENTRY_BYTES;
	uint8_t *directory;

	if (size > out->limit || writer->out == NULL)
	{
		out->refused = size;
		return BLT_TOO_BIG;
	}
	if (size > out->size)
		grow(writer, size, size);
	directory = out->bytes + blt_data_offset(writer->is_format2) + writer->data_size;
	memmove(directory, out->bytes + out->size - directory_size, directory_size);
	blt_yield();
	reverse_entries(directory, writer->segments);
	store_start(writer, directory + directory_size, writer->data_size);
	out->size = size;
	return BLT_OK;
}
