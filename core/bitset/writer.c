/*
 * Chooses each chunk's form by its size: words, a list of its own, or a part of a list that spans
 * chunks. Beside the body it counts the set's format 1, which gives the order of sets and the
 * limit.
 */
#include "core/bitset/writer.h"

/* Bytes between marks, at least. */
#define MARK_SPACING 4096

/* Up to so many full chunks in a row take less as ranges in a list than as a run. */
#define FEW_FULL_CHUNKS 4

/* The chunks that a wide list is expected to span, in guessing the width of its offsets. */
#define EXPECTED_CHUNKS 32

static size_t
width_of(uint64_t offset)
{
	return offset <= UINT16_MAX ? BLT_ID_BYTES : (size_t) (71 - __builtin_clzll(offset)) / 8;
}

static size_t
list_size(size_t width, size_t members, size_t ranges)
{
	return blt_lesser((int64_t) (members * width), (int64_t) (ranges * (width + BLT_LENGTH_BYTES)));
}

static uint8_t *
add_list(BltWriter *writer, int64_t key, size_t width, bool with_lengths, size_t size)
{
	writer->meta.has_lists = true;
	return blt_segments_add_list(&writer->body, key, (int) width + with_lengths * BLT_WITH_LENGTHS,
								 size);
}

static void
write_thin_chunks(BltWriter *writer)
{
	uint8_t items[BLT_WIDE_LIST_ITEMS * (8 + BLT_LENGTH_BYTES) + 8];
	int64_t key = blt_key_of(writer->thin_lows[0]);
	uint64_t first_id = (uint64_t) key * BLT_CHUNK_IDS;
	size_t width = width_of((uint64_t) writer->thin_lows[writer->thin_count - 1] - first_id);
	size_t size = list_size(width, writer->thin_members, writer->thin_count);
	bool with_lengths = size < writer->thin_members * width;
	uint8_t *at = items;

	for (size_t i = 0; i < writer->thin_count; i++)
	{
		uint64_t offset = (uint64_t) writer->thin_lows[i] - first_id;
		uint64_t extent = writer->thin_extents[i];

		if (with_lengths)
		{
			blt_store64(at, offset);
			blt_store16(at + width, extent);
			at += width + BLT_LENGTH_BYTES;
		}
		else
			for (uint64_t step = 0; step <= extent; step++, at += width)
				blt_store64(at, offset + step);
	}
	at = add_list(writer, key, width, with_lengths, size);
	if (at != NULL)
		memcpy(at, items, size);
	writer->thin_count = writer->thin_members = 0;
}

BLT_INLINE void
end_thin_chunks(BltWriter *writer)
{
	if (writer->thin_count > 0)
		write_thin_chunks(writer);
}

static void
hold_thin_chunk(BltWriter *writer, const BltChunk *list, const BltListStats *stats)
{
	uint32_t next = BLT_CHUNK_IDS; /* the id that would continue the last range */

	if (writer->thin_count + stats->ranges > BLT_WIDE_LIST_ITEMS)
		write_thin_chunks(writer);
	for (size_t i = 0; i < list->count; i++)
	{
		BltRange item = blt_chunk_item(list, i);

		if (item.low == next)
			writer->thin_extents[writer->thin_count - 1]++;
		else
		{
			writer->thin_lows[writer->thin_count] = list->key * BLT_CHUNK_IDS + item.low;
			writer->thin_extents[writer->thin_count++] = item.high - item.low;
		}
		next = item.high + 1;
	}
	writer->thin_members += stats->members;
}

static void
add_mark(BltWriter *writer, int64_t key, uint64_t size)
{
	if (writer->mark_count == BLT_MAX_MARKS)
	{
		writer->mark_count /= 2;
		writer->mark_spacing *= 2;
		for (size_t i = 0; i < writer->mark_count; i++)
			memcpy(writer->marks[i], writer->marks[2 * i + 1], BLT_MARK_BYTES);
	}
	blt_store64(writer->marks[writer->mark_count], (uint64_t) key * BLT_CHUNK_IDS);
	blt_store64(writer->marks[writer->mark_count++] + 8, writer->meta.cardinality);
	writer->marked_size = size;
}

/* Enters a chunk that is about to be stored in the metadata and the marks. */
BLT_INLINE void
account_for(BltWriter *writer, const BltChunk *chunk, BltRange bounds, uint64_t members)
{
	uint64_t size = writer->body.data_size + BLT_ENTRY_BYTES * writer->body.segments;

	if (size - writer->marked_size >= writer->mark_spacing)
		add_mark(writer, chunk->key, size);
	if (writer->is_empty)
		writer->meta.min = chunk->key * BLT_CHUNK_IDS + bounds.low;
	writer->is_empty = false;
	writer->meta.max = (chunk->end - 1) * BLT_CHUNK_IDS + bounds.high;
	writer->meta.cardinality += members;

	/* A set that will be refused needs no more memory. */
	if (writer->format1.data_size > writer->out->limit)
		writer->body.out = NULL;
}

static void
store_words(BltWriter *writer, const BltChunk *chunk, const BltWordStats *blocks, uint64_t members)
{
	account_for(writer, chunk,
				chunk->form == BLT_CHUNK_FULL ? (BltRange){0, UINT16_MAX} : blt_chunk_bounds(chunk),
				members);
	end_thin_chunks(writer);
	blt_segments_put_words(&writer->body, chunk, blocks);
	blt_segments_put_words(&writer->format1, chunk, blocks);
}

static void
store_list_as_words(BltWriter *writer, const BltChunk *list, BltRange bounds)
{
	BltWordStats blocks[BLT_CHUNK_BLOCKS];
	BltChunk words =
		blt_chunk_as_words(list, bounds.low / 64, bounds.high / 64 + 1, writer->rooms[1]);

	store_words(writer, &words, blocks, blt_block_stats(&words, blocks));
}

static void
store_short_list(BltWriter *writer, const BltChunk *list, const BltListStats *stats, size_t size)
{
	bool with_lengths = size < BLT_ID_BYTES * (size_t) stats->members;
	BltChunk stored = with_lengths ? blt_chunk_as_ranges(list, writer->rooms[1])
								   : blt_chunk_as_ids(list, writer->rooms[1]);
	uint8_t *place;

	end_thin_chunks(writer);
	place = add_list(writer, list->key, BLT_ID_BYTES, with_lengths, size);
	if (place != NULL)
		memcpy(place, stored.data, size);
}

/* The width that offsets would have in a list of chunks as far apart as this one and the last. */
static size_t
expected_width(const BltWriter *writer, int64_t key)
{
	uint64_t gap = writer->is_empty ? 1 : (uint64_t) (key - blt_key_of(writer->meta.max));

	return blt_lesser((int64_t) width_of(gap * EXPECTED_CHUNKS * 256) + 1, 8);
}

static void
store_list(BltWriter *writer, const BltChunk *list, const BltListStats *stats)
{
	BltRange bounds = {blt_chunk_item(list, 0).low, blt_chunk_item(list, list->count - 1).high};
	size_t as_words = 8 * (size_t) stats->words + BLT_ENTRY_BYTES * (size_t) stats->bitmaps;
	size_t as_short = list_size(BLT_ID_BYTES, stats->members, stats->ranges);
	size_t as_wide = list_size(expected_width(writer, list->key), stats->members, stats->ranges);

	if (as_short > BLT_MAX_LIST_BYTES ||
		(as_words < as_short + BLT_ENTRY_BYTES && as_words < as_wide))
	{
		store_list_as_words(writer, list, bounds);
		return;
	}
	account_for(writer, list, bounds, stats->members);
	blt_segments_measure_list(&writer->format1, list, stats);
	if (as_wide <= as_short + BLT_ENTRY_BYTES)
		hold_thin_chunk(writer, list, stats);
	else
		store_short_list(writer, list, stats, as_short);
}

static void
store_full_chunks(BltWriter *writer)
{
	BltChunk *full = &writer->full;

	if (full->end - full->key > FEW_FULL_CHUNKS)
		store_words(writer, full, NULL, blt_chunk_members(full));
	else
		for (int64_t key = full->key; key < full->end; key++)
		{
			BltChunk whole = blt_whole_range_chunk(key);
			BltListStats stats = blt_list_stats(&whole);

			store_list(writer, &whole, &stats);
		}
	full->key = full->end;
}

/* Holds back a chunk that is full, and returns true. Otherwise stores those that were held. */
BLT_INLINE bool
hold_if_full(BltWriter *writer, const BltChunk *chunk, uint32_t members)
{
	BltChunk *full = &writer->full;
	bool is_full = members == BLT_CHUNK_IDS;

	if (full->key < full->end && !(is_full && chunk->key == full->end))
		store_full_chunks(writer);
	if (is_full)
		*full = blt_full_chunks(full->key < full->end ? full->key : chunk->key, chunk->end);
	return is_full;
}

static bool
put_list(BltWriter *writer, const BltChunk *list)
{
	BltListStats stats = blt_list_stats(list);

	if (!stats.out_of_order && !hold_if_full(writer, list, stats.members))
		store_list(writer, list, &stats);
	return !stats.out_of_order;
}

static void
put_words(BltWriter *writer, const BltChunk *chunk)
{
	BltWordStats blocks[BLT_CHUNK_BLOCKS];
	uint32_t members = blt_block_stats(chunk, blocks);
	uint32_t break_even;
	BltChunk list;

	if (members == 0 || hold_if_full(writer, chunk, members))
		return;
	break_even = blt_lesser(blt_size_as_words(chunk, blocks), BLT_MAX_LIST_BYTES);
	if (members * BLT_ID_BYTES < break_even)
		list = blt_chunk_as_ids(chunk, writer->rooms[0]);
	else if (blt_chunk_count_ranges(chunk, break_even / BLT_RANGE_BYTES) * BLT_RANGE_BYTES <
			 break_even)
		list = blt_chunk_as_ranges(chunk, writer->rooms[0]);
	else
	{
		store_words(writer, chunk, blocks, members);
		return;
	}
	put_list(writer, &list);
}

void
blt_writer_begin(BltWriter *writer, BltBuffer *out, uint64_t expected_size)
{
	writer->out = out;
	writer->meta = (BltBitsetMeta){0};
	writer->is_empty = true;
	writer->full = blt_full_chunks(0, 0);
	writer->thin_count = writer->thin_members = writer->mark_count = 0;
	writer->mark_spacing = MARK_SPACING;
	writer->marked_size = 0;
	blt_segments_begin(&writer->body, true, out, expected_size);
	blt_segments_begin(&writer->format1, false, NULL, 0);
}

bool
blt_writer_put(BltWriter *writer, const BltChunk *chunk)
{
	if (chunk->form == BLT_CHUNK_FULL)
		hold_if_full(writer, chunk, BLT_CHUNK_IDS);
	else if (chunk->form == BLT_CHUNK_OF_WORDS)
		put_words(writer, chunk);
	else if (chunk->count > 0)
		return put_list(writer, chunk);
	return true;
}

BltStatus
blt_writer_finish(BltWriter *writer)
{
	BltBuffer *out = writer->out;
	uint64_t format1_size;
	size_t marks_size;

	store_full_chunks(writer);
	format1_size = blt_segments_close(&writer->format1);
	marks_size = BLT_MARK_BYTES * (size_t) writer->mark_count;
	if (format1_size > out->limit)
	{
		out->refused = format1_size;
		return BLT_TOO_BIG;
	}
	end_thin_chunks(writer);
	if (blt_segments_finish(&writer->body, out, marks_size) != BLT_OK)
		return BLT_TOO_BIG;

	blt_store32(out->bytes, (uint32_t) writer->body.segments | BLT_IS_FORMAT2 |
								(writer->meta.has_lists ? BLT_HAS_LISTS : 0));
	blt_store32(out->bytes + 4, (uint32_t) writer->body.data_size);
	blt_store64(out->bytes + 8, writer->meta.cardinality);
	blt_store64(out->bytes + 16, (uint64_t) writer->meta.min);
	blt_store64(out->bytes + 24, (uint64_t) writer->meta.max);
	blt_store32(out->bytes + 32, (uint32_t) writer->format1.segments);
	blt_store32(out->bytes + 36, (uint32_t) (writer->format1.data_size / 8));
	memcpy(out->bytes + out->size - marks_size, writer->marks, marks_size);
	return BLT_OK;
}
