/* Makes a set from what is not yet cut into chunks: a range, sorted ids or a bitmap. */
#include "core/bitset/writer.h"

/* Ids, or words, between yields. */
#define YIELD_STEPS 65536

static void
put_range(BltWriter *writer, int64_t key, uint16_t low, uint16_t high)
{
	uint8_t range[BLT_RANGE_BYTES] = {0};
	BltChunk chunk = blt_chunk(key, BLT_CHUNK_OF_RANGES, range, 1);

	blt_store_range(range, 0, low, high);
	blt_writer_put(writer, &chunk);
}

BltStatus
blt_bitset_from_range(int64_t low, int64_t high, BltBuffer *out)
{
	BltChunk between = blt_full_chunks(blt_key_of(low) + 1, blt_key_of(high));
	BltWriter writer;

	blt_writer_begin(&writer, out, blt_unmarked_size(true, 3, 16));
	if (low <= high && blt_key_of(low) == blt_key_of(high))
		put_range(&writer, blt_key_of(low), low, high);
	else if (low <= high)
	{
		put_range(&writer, blt_key_of(low), low, UINT16_MAX);
		if (between.key < between.end)
			blt_writer_put(&writer, &between);
		put_range(&writer, blt_key_of(high), 0, high);
	}
	return blt_writer_finish(&writer);
}

/* This and the next take ids of one key, in the order of their words. */
static BltChunk
sorted_as_words(const int64_t *ids, size_t count, uint32_t words, uint8_t *room)
{
	int64_t first = blt_word_of(ids[0]);
	int64_t word = first;
	uint64_t bits = 0;

	memset(room, 0, 8 * (size_t) words);
	for (size_t i = 0; i < count; i++)
	{
		bits = (bits & -(uint64_t) (blt_word_of(ids[i]) == word)) | blt_bit_of(ids[i]);
		word = blt_word_of(ids[i]);
		blt_store64(room + 8 * (word - first), bits);
	}
	return blt_words_chunk(blt_key_of(ids[0]), first & (BLT_CHUNK_WORDS - 1), room, words);
}

/* An id that is out of order belongs a few places back at most, among those of its word. */
static BltChunk
sorted_as_ids(const int64_t *ids, size_t count, uint8_t *room)
{
	size_t members = 0;

	for (size_t i = 0; i < count; i++)
	{
		uint16_t id = (uint16_t) ids[i];
		size_t place = members;

		while (place > 0 && blt_id_at(room, place - 1) > id)
			place--;
		if (place > 0 && blt_id_at(room, place - 1) == id)
			continue;
		for (size_t moved = members++; moved > place; moved--)
			blt_store16(room + BLT_ID_BYTES * moved, blt_id_at(room, moved - 1));
		blt_store16(room + BLT_ID_BYTES * place, id);
	}
	return blt_chunk(blt_key_of(ids[0]), BLT_CHUNK_OF_IDS, room, members);
}

static BltChunk
chunk_of_sorted(const int64_t *ids, size_t count, uint8_t *room)
{
	uint32_t words = blt_word_of(ids[count - 1]) - blt_word_of(ids[0]) + 1;

	return count > words ? sorted_as_words(ids, count, words, room)
						 : sorted_as_ids(ids, count, room);
}

BltStatus
blt_bitset_from_sorted(const int64_t *ids, size_t count, BltBuffer *out)
{
	int64_t span_size = count > 0 ? blt_size_of_span(ids[0], ids[count - 1]) : 0;
	uint8_t room[BLT_CHUNK_BYTES];
	BltWriter writer;

	blt_writer_begin(&writer, out,
					 blt_lesser(span_size, (int64_t) blt_unmarked_size(true, 1, 3 * count + 16)));
	for (size_t first = 0, end = 1; end <= count; end++)
	{
		if (end == count || blt_key_of(ids[end]) != blt_key_of(ids[first]))
		{
			BltChunk chunk = chunk_of_sorted(ids + first, end - first, room);

			blt_writer_put(&writer, &chunk);
			first = end;
		}
		if (end % YIELD_STEPS == 0)
			blt_yield();
	}
	return blt_writer_finish(&writer);
}

BltStatus
blt_bitset_from_bitmap(int64_t first_word, const uint8_t *words, size_t count, BltBuffer *out)
{
	BltWriter writer;

	blt_writer_begin(&writer, out, blt_unmarked_size(true, 1, 8 * count + count / 32));
	for (size_t done = 0; done < count;)
	{
		int64_t word = first_word + (int64_t) done;
		uint32_t first = word & (BLT_CHUNK_WORDS - 1);
		size_t length = blt_lesser(BLT_CHUNK_WORDS - first, (int64_t) (count - done));
		BltChunk chunk = blt_words_chunk(blt_key_of(word * 64), first, words + 8 * done, length);

		blt_yield();
		blt_writer_put(&writer, &chunk);
		done += length;
	}
	return blt_writer_finish(&writer);
}
