/* Counts a chunk's members and ranges, and turns each form of chunk into the others. */
#include "core/bitset/chunk.h"

#include "core/bitset/word_stats.h"
#include "core/simd.h"

BLT_INLINE uint64_t
word_at(const BltChunk *chunk, size_t index)
{
	return blt_load64(chunk->data + 8 * index);
}

BLT_INLINE void
set_bits(uint8_t *words, size_t word, uint64_t bits)
{
	blt_store64(words + 8 * word, blt_load64(words + 8 * word) | bits);
}

void
blt_set_range(uint8_t *words, BltRange range)
{
	size_t first = range.low / 64;
	size_t last = range.high / 64;
	uint64_t from_low = UINT64_MAX << range.low % 64;
	uint64_t up_to_high = UINT64_MAX >> (63 - range.high % 64);

	if (first == last)
	{
		set_bits(words, first, from_low & up_to_high);
		return;
	}
	set_bits(words, first, from_low);
	memset(words + 8 * (first + 1), 0xFF, 8 * (last - first - 1));
	set_bits(words, last, up_to_high);
}

uint64_t
blt_chunk_members(const BltChunk *chunk)
{
	uint64_t members = 0;

	switch (chunk->form)
	{
		case BLT_CHUNK_OF_WORDS:
			for (size_t done = 0; done < chunk->count; done += BLT_STATS_WORDS)
				members +=
					blt_word_stats(chunk->data + 8 * done, blt_stats_length(chunk->count - done))
						.members;
			return members;
		case BLT_CHUNK_OF_RANGES:
			for (size_t i = 0; i < chunk->count; i++)
			{
				BltRange range = blt_range_at(chunk->data, i);

				members += range.high - range.low + 1;
			}
			return members;
		case BLT_CHUNK_OF_IDS:
			return chunk->count;
		default:
			return (uint64_t) (chunk->end - chunk->key) * BLT_CHUNK_IDS;
	}
}

BltRange
blt_chunk_bounds(const BltChunk *chunk)
{
	uint32_t first = 0;
	uint32_t last = chunk->count - 1;

	if (chunk->form != BLT_CHUNK_OF_WORDS)
		return (BltRange){blt_chunk_item(chunk, first).low, blt_chunk_item(chunk, last).high};
	while (word_at(chunk, first) == 0)
		first++;
	while (word_at(chunk, last) == 0)
		last--;
	return (BltRange){(chunk->first_word + first) * 64 + __builtin_ctzll(word_at(chunk, first)),
					  (chunk->first_word + last) * 64 + 63 - __builtin_clzll(word_at(chunk, last))};
}

/* Defines NAME, which runs NAME_body compiled with the CPU's bit instructions if it has them. */
#if defined(BLT_HAVE_AVX2)
#define WITH_BIT_INSTRUCTIONS(name, type)                                                          \
	BLT_TARGET_AVX2 static uint32_t name##_avx2(const BltChunk *chunk, type argument)              \
	{                                                                                              \
		return name##_body(chunk, argument);                                                       \
	}                                                                                              \
	static uint32_t name(const BltChunk *chunk, type argument)                                     \
	{                                                                                              \
		return blt_simd_active ? name##_avx2(chunk, argument) : name##_body(chunk, argument);      \
	}                                                                                              \
	extern int blt_no_such_variable
#else
#define WITH_BIT_INSTRUCTIONS(name, type)                                                          \
	static uint32_t name(const BltChunk *chunk, type argument)                                     \
	{                                                                                              \
		return name##_body(chunk, argument);                                                       \
	}                                                                                              \
	extern int blt_no_such_variable
#endif

BLT_INLINE uint32_t
ranges_in_words_body(const BltChunk *chunk, uint32_t most)
{
	uint32_t ranges = 0;
	uint64_t carry = 0;

	for (size_t i = 0; i < chunk->count && ranges <= most; i++)
	{
		uint64_t word = word_at(chunk, i);

		ranges += __builtin_popcountll(word & ~(word << 1 | carry));
		carry = word >> 63;
	}
	return ranges;
}
WITH_BIT_INSTRUCTIONS(ranges_in_words, uint32_t);

/*
 * Appends the place of each bit. The first four are stored whether or not they exist, since a loop
 * over the few bits of a thin word would end where no CPU can predict.
 */
BLT_INLINE uint32_t
append_bits(uint8_t *ids, uint32_t count, uint32_t first_id, uint64_t bits)
{
	uint32_t end = count + __builtin_popcountll(bits);

	do
	{
#pragma GCC unroll 4
		for (int i = 0; i < 4; i++, count++, bits &= bits - 1)
			blt_store16(ids + BLT_ID_BYTES * (size_t) count,
						first_id + (bits != 0 ? __builtin_ctzll(bits) : 64));
	} while (bits != 0);
	return end;
}

BLT_INLINE uint32_t
words_to_ids_body(const BltChunk *chunk, uint8_t *room)
{
	const BltChunk words = *chunk;
	uint32_t count = 0;

	for (uint32_t done = 0; done < words.count; done += BLT_STATS_WORDS)
	{
		size_t length = blt_stats_length(words.count - done);
		uint64_t empty = blt_word_stats(words.data + 8 * (size_t) done, length).empty;

		for (uint64_t used = ~empty & UINT64_MAX >> (64 - length); used != 0; used &= used - 1)
		{
			uint32_t i = done + __builtin_ctzll(used);

			count = append_bits(room, count, (words.first_word + i) * 64, word_at(&words, i));
		}
	}
	return count;
}
WITH_BIT_INSTRUCTIONS(words_to_ids, uint8_t *);

/* Lists the ids at which membership changes, and then turns each second one into a length. */
BLT_INLINE uint32_t
words_to_ranges_body(const BltChunk *chunk, uint8_t *room)
{
	const BltChunk words = *chunk;
	uint32_t edges = 0;
	uint64_t carry = 0;

	for (uint32_t i = 0; i <= words.count; i++)
	{
		uint64_t word = i < words.count ? word_at(&words, i) : 0;
		uint64_t changes = word ^ (word << 1 | carry);

		if (changes != 0)
			edges = append_bits(room, edges, (words.first_word + i) * 64, changes);
		carry = word >> 63;
	}
	for (size_t i = 0; i < edges; i += 2)
		blt_store16(room + BLT_ID_BYTES * (i + 1), blt_id_at(room, i + 1) - blt_id_at(room, i) - 1);
	return edges / 2;
}
WITH_BIT_INSTRUCTIONS(words_to_ranges, uint8_t *);

uint32_t
blt_chunk_count_ranges(const BltChunk *chunk, uint32_t most)
{
	uint32_t ranges = chunk->count;

	if (chunk->form == BLT_CHUNK_OF_WORDS)
		return ranges_in_words(chunk, most);
	if (chunk->form == BLT_CHUNK_OF_IDS)
		for (size_t i = 1; i < chunk->count; i++)
			ranges -= blt_id_at(chunk->data, i) == blt_id_at(chunk->data, i - 1) + 1;
	return ranges;
}

BltChunk
blt_chunk_as_words(const BltChunk *chunk, uint32_t first, uint32_t end, uint8_t *room)
{
	const uint8_t *data = chunk->data;
	size_t count = chunk->count;

	if (chunk->form == BLT_CHUNK_OF_WORDS && chunk->first_word == first && count == end - first)
		return *chunk;
	memset(room + 8 * (size_t) first, 0, 8 * (size_t) (end - first));
	if (chunk->form == BLT_CHUNK_OF_WORDS)
		memcpy(room + 8 * (size_t) chunk->first_word, data, 8 * count);
	else if (chunk->form == BLT_CHUNK_OF_IDS)
		for (size_t i = 0; i < count; i++)
			room[blt_id_at(data, i) / 8] |= 1 << blt_id_at(data, i) % 8;
	else
		for (size_t i = 0; i < count; i++)
			blt_set_range(room, blt_range_at(data, i));
	return blt_words_chunk(chunk->key, first, room + 8 * (size_t) first, end - first);
}

BltChunk
blt_chunk_as_ids(const BltChunk *chunk, uint8_t *room)
{
	size_t count = 0;

	if (chunk->form == BLT_CHUNK_OF_IDS)
		return *chunk;
	if (chunk->form == BLT_CHUNK_OF_WORDS)
		count = words_to_ids(chunk, room);
	else
		for (size_t i = 0; i < chunk->count; i++)
			for (BltRange range = blt_range_at(chunk->data, i); range.low <= range.high;)
				blt_store16(room + BLT_ID_BYTES * count++, range.low++);
	return blt_chunk(chunk->key, BLT_CHUNK_OF_IDS, room, count);
}

BltChunk
blt_chunk_as_ranges(const BltChunk *chunk, uint8_t *room)
{
	const uint8_t *ids = chunk->data;
	size_t count = 0;
	uint32_t low = 0;
	uint32_t next = BLT_CHUNK_IDS; /* the id that would continue the range */

	if (chunk->form == BLT_CHUNK_OF_RANGES)
		return *chunk;
	if (chunk->form == BLT_CHUNK_OF_WORDS)
		return blt_chunk(chunk->key, BLT_CHUNK_OF_RANGES, room, words_to_ranges(chunk, room));
	for (size_t i = 0, end = chunk->count; i < end; i++)
	{
		uint32_t id = blt_id_at(ids, i);

		count += id != next;
		low = id != next ? id : low;
		next = id + 1;
		blt_store_range(room, count - 1, low, id);
	}
	return blt_chunk(chunk->key, BLT_CHUNK_OF_RANGES, room, count);
}
