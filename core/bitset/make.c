/* Makes a set from what is not yet cut into chunks: a range, sorted ids or a bitmap. */
#include "core/bitset/writer.h"

/* Ids, or words, between yields. */
#define YIELD_STEPS 65536

static void
put_range(BltWriter *writer, int64_t key, uint16_t low, uint16_t high)
{
	uint8_t range[BLT_RANGE_BYTES];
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

/* Of ids of one key. Those of a word are put in order, and lose their repeats, by way of its bits.
 */
static BltChunk
chunk_of_sorted(const int64_t *ids, size_t count, uint8_t *room)
{
	uint32_t first = (uint16_t) ids[0] / 64;
	uint32_t words = (uint16_t) ids[count - 1] / 64 - first + 1;
	bool as_words = BLT_ID_BYTES * count > 8 * (size_t) words;
	size_t members = 0;
	uint64_t bits = 0;

	if (as_words)
		memset(room, 0, 8 * (size_t) words);
	for (size_t i = 0; i < count; i++)
	{
		uint32_t word = (uint16_t) ids[i] / 64;

		bits |= blt_bit_of(ids[i]);
		if (i + 1 < count && blt_word_of(ids[i + 1]) == blt_word_of(ids[i]))
			continue;
		if (as_words)
			blt_store64(room + 8 * (size_t) (word - first), bits);
		else
			for (; bits != 0; bits &= bits - 1)
				blt_store16(room + BLT_ID_BYTES * members++, word * 64 + __builtin_ctzll(bits));
		bits = 0;
	}
	return as_words ? blt_words_chunk(blt_key_of(ids[0]), first, room, words)
					: blt_chunk(blt_key_of(ids[0]), BLT_CHUNK_OF_IDS, room, members);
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
