/*
 * A chunk is a set's members among the 65,536 ids that share a key, which is their top 48 bits. Its
 * forms are those of Roaring's containers, with little-endian data at any alignment.
 *
 * A chunk from a damaged set may hold ids out of order. Nothing here is unsafe on one.
 */
#ifndef BLT_BITSET_CHUNK_H
#define BLT_BITSET_CHUNK_H

#include "core/bitset/segments.h"

#define BLT_CHUNK_IDS 65536
#define BLT_CHUNK_WORDS 1024
#define BLT_CHUNK_BYTES 8192
#define BLT_FIRST_KEY (BLT_FIRST_WORD / BLT_CHUNK_WORDS)
#define BLT_END_KEY (BLT_END_WORD / BLT_CHUNK_WORDS)

#define BLT_ID_BYTES 2
#define BLT_RANGE_BYTES 4

typedef enum BltChunkForm
{
	BLT_CHUNK_OF_WORDS,	 /* "count" words of a bitmap, from first_word; the others are empty */
	BLT_CHUNK_OF_IDS,	 /* "count" ids of 16 bits, ascending */
	BLT_CHUNK_OF_RANGES, /* "count" pairs of a first id and a length less 1, ascending and apart */
	BLT_CHUNK_FULL		 /* all ids of all keys from "key" to "end" - 1 */
} BltChunkForm;

typedef struct BltChunk
{
	int64_t key;
	int64_t end; /* key + 1, unless it is full */
	BltChunkForm form;
	uint32_t first_word;
	uint32_t count;
	const uint8_t *data;
} BltChunk;

/* Of a chunk, with both ends included. */
typedef struct BltRange
{
	uint32_t low;
	uint32_t high;
} BltRange;

BLT_INLINE int64_t
blt_key_of(int64_t id)
{
	return id >> 16;
}

BLT_INLINE BltChunk
blt_chunk(int64_t key, BltChunkForm form, const uint8_t *data, size_t count)
{
	return (BltChunk){.key = key, .end = key + 1, .form = form, .count = count, .data = data};
}

BLT_INLINE BltChunk
blt_words_chunk(int64_t key, uint32_t first_word, const uint8_t *words, size_t count)
{
	BltChunk chunk = blt_chunk(key, BLT_CHUNK_OF_WORDS, words, count);

	chunk.first_word = first_word;
	return chunk;
}

BLT_INLINE BltChunk
blt_full_chunks(int64_t key, int64_t end)
{
	return (BltChunk){.key = key, .end = end, .form = BLT_CHUNK_FULL};
}

/* One full chunk as a range. */
BLT_INLINE BltChunk
blt_whole_range_chunk(int64_t key)
{
	return blt_chunk(key, BLT_CHUNK_OF_RANGES, (const uint8_t *) "\0\0\xFF\xFF", 1);
}

BLT_INLINE uint32_t
blt_id_at(const uint8_t *ids, size_t index)
{
	return blt_load16(ids + BLT_ID_BYTES * index);
}

/* Damage cannot take a range beyond its chunk. */
BLT_INLINE BltRange
blt_range_at(const uint8_t *ranges, size_t index)
{
	uint32_t both = blt_load32(ranges + BLT_RANGE_BYTES * index);
	uint32_t high = (both & UINT16_MAX) + (both >> 16);

	return (BltRange){both & UINT16_MAX, high < UINT16_MAX ? high : UINT16_MAX};
}

BLT_INLINE void
blt_store_range(uint8_t *ranges, size_t index, uint32_t low, uint32_t high)
{
	blt_store32(ranges + BLT_RANGE_BYTES * index, low | (high - low) << 16);
}

/* An item of a chunk of ids or of ranges. */
BLT_INLINE BltRange
blt_chunk_item(const BltChunk *list, size_t index)
{
	return list->form == BLT_CHUNK_OF_IDS
			   ? (BltRange){blt_id_at(list->data, index), blt_id_at(list->data, index)}
			   : blt_range_at(list->data, index);
}

/* Sets the range's bits in a bitmap. */
extern void blt_set_range(uint8_t *words, BltRange range);

/* The number of members, modulo 2^64. */
extern uint64_t blt_chunk_members(const BltChunk *chunk);

/* The rest take no full chunk. */

/* From the least member to the greatest, in a chunk that has one. */
extern BltRange blt_chunk_bounds(const BltChunk *chunk);

/* The number of longest stretches of members. Counting may stop once it is past "most". */
extern uint32_t blt_chunk_count_ranges(const BltChunk *chunk, uint32_t most);

/*
 * The same members in another form, in "room" unless the chunk has that form already. Words are
 * those from "first" to "end" - 1, which must take in all members, at their own place in a room of
 * BLT_CHUNK_BYTES. For ids and ranges, the room must hold them all and BLT_CHUNK_SLACK bytes more.
 */
#define BLT_CHUNK_SLACK 16
extern BltChunk blt_chunk_as_words(const BltChunk *chunk, uint32_t first, uint32_t end,
								   uint8_t *room);
extern BltChunk blt_chunk_as_ids(const BltChunk *chunk, uint8_t *room);
extern BltChunk blt_chunk_as_ranges(const BltChunk *chunk, uint8_t *room);

/* Memory for combining two chunks, each with at most BLT_CHUNK_BYTES of data. */
typedef struct BltChunkRoom
{
	uint8_t result[4 * BLT_CHUNK_BYTES + 64];
	uint8_t operands[2 * BLT_CHUNK_BYTES + 128];
} BltChunkRoom;

/* For chunks of one key. The result may be empty, and need not be in its smallest form. */
extern BltChunk blt_combine_chunks(BltBitsetOp op, const BltChunk *a, const BltChunk *b,
								   BltChunkRoom *room);

#endif
