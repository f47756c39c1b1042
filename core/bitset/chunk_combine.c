/* An operation on two chunks of one key, by the method that suits their forms. */
#include "core/bitset/id_lists.h"

/* Every CPU that PostgreSQL is tuned for has vectors this wide; elsewhere they compile to words. */
typedef uint64_t WordPair __attribute__((vector_size(16), aligned(1), may_alias));

/* For words, pairs of them and single bits. Byte order is of no account. */
#define APPLY(op, a, b)                                                                            \
	((op) == BLT_BITSET_UNION		   ? (a) | (b)                                                 \
	 : (op) == BLT_BITSET_INTERSECTION ? (a) & (b)                                                 \
	 : (op) == BLT_BITSET_DIFFERENCE   ? (a) & ~(b)                                                \
									   : (a) ^ (b))

BLT_INLINE void
apply_to_words(BltBitsetOp op, const uint8_t *a, const uint8_t *b, size_t count, uint8_t *out)
{
	size_t at = 0;

#pragma GCC unroll 8
	for (; at + sizeof(WordPair) <= 8 * count; at += sizeof(WordPair))
		*(WordPair *) (out + at) =
			APPLY(op, *(const WordPair *) (a + at), *(const WordPair *) (b + at));
	if (at < 8 * count)
		blt_store64(out + at, APPLY(op, blt_load64(a + at), blt_load64(b + at)));
}

/* Widens a stretch of words to take in the chunk's members. */
static void
take_in(const BltChunk *chunk, uint32_t *first, uint32_t *end)
{
	bool is_words = chunk->form == BLT_CHUNK_OF_WORDS;

	*first = blt_lesser(*first, is_words ? chunk->first_word : blt_chunk_bounds(chunk).low / 64);
	*end = blt_greater(*end, is_words ? chunk->first_word + chunk->count
									  : blt_chunk_bounds(chunk).high / 64 + 1);
}

/* At least one of the chunks is of words. */
static BltChunk
combine_as_words(BltBitsetOp op, const BltChunk *a, const BltChunk *b, BltChunkRoom *room)
{
	uint32_t first = BLT_CHUNK_WORDS;
	uint32_t end = 0;
	const uint8_t *x;
	const uint8_t *y;

	take_in(a, &first, &end);
	take_in(b, &first, &end);
	x = blt_chunk_as_words(a, first, end, room->operands).data;
	y = blt_chunk_as_words(b, first, end, room->operands + BLT_CHUNK_BYTES).data;

	/* Each operation gets its own copy of the loop. */
	if (op == BLT_BITSET_UNION)
		apply_to_words(BLT_BITSET_UNION, x, y, end - first, room->result);
	else if (op == BLT_BITSET_INTERSECTION)
		apply_to_words(BLT_BITSET_INTERSECTION, x, y, end - first, room->result);
	else if (op == BLT_BITSET_DIFFERENCE)
		apply_to_words(BLT_BITSET_DIFFERENCE, x, y, end - first, room->result);
	else
		apply_to_words(BLT_BITSET_SYMMETRIC_DIFFERENCE, x, y, end - first, room->result);
	return blt_words_chunk(a->key, first, room->result, end - first);
}

/* Keeps the ids that are in the bitmap, or those that are not. */
static BltChunk
filter_ids(const BltChunk *list, const BltChunk *bitmap, bool wanted, uint8_t *result)
{
	const uint8_t *ids = list->data;
	const uint8_t *bytes = bitmap->data;
	uint32_t first_id = bitmap->first_word * 64;
	uint32_t bits = bitmap->count * 64;
	size_t count = 0;

	for (size_t i = 0, end = list->count; i < end; i++)
	{
		uint32_t id = blt_id_at(ids, i);
		uint32_t distance = id - first_id;
		bool found = distance < bits && (bytes[distance / 8] >> distance % 8 & 1);

		blt_store16(result + BLT_ID_BYTES * count, id);
		count += found == wanted;
	}
	return blt_chunk(list->key, BLT_CHUNK_OF_IDS, result, count);
}

static size_t
intersect_ranges(BltChunk a, BltChunk b, uint8_t *result)
{
	size_t count = 0;

	for (size_t i = 0, j = 0; i < a.count && j < b.count;)
	{
		BltRange x = blt_range_at(a.data, i);
		BltRange y = blt_range_at(b.data, j);
		uint32_t low = blt_greater(x.low, y.low);
		uint32_t high = blt_lesser(x.high, y.high);

		blt_store_range(result, count, low, high);
		count += low <= high;
		i += x.high <= y.high;
		j += y.high <= x.high;
	}
	return count;
}

static size_t
unite_ranges(BltChunk a, BltChunk b, uint8_t *result)
{
	const uint8_t *x = a.data;
	const uint8_t *y = b.data;
	const uint8_t *x_end = x + BLT_RANGE_BYTES * (size_t) a.count;
	const uint8_t *y_end = y + BLT_RANGE_BYTES * (size_t) b.count;
	size_t count = 0;
	int64_t low = 0;
	int64_t high = -2;

	while (x < x_end || y < y_end)
	{
		size_t from_y = x == x_end || (y < y_end && blt_load16(y) < blt_load16(x));
		BltRange next = blt_range_at(from_y ? y : x, 0);
		int64_t apart = next.low > high + 1;

		x += BLT_RANGE_BYTES * (1 - from_y);
		y += BLT_RANGE_BYTES * from_y;
		count += apart;
		low += (next.low - low) & -apart;
		high = blt_greater(high, next.high);
		blt_store_range(result, count - 1, low, high);
	}
	return count;
}

/* The ids at which membership changes: an even one is a member, and an odd one is not. */
BLT_INLINE uint32_t
edge_at(BltChunk ranges, size_t edge)
{
	BltRange range;

	if (edge == 2 * (size_t) ranges.count)
		return UINT32_MAX;
	range = blt_range_at(ranges.data, edge / 2);
	return edge % 2 == 0 ? range.low : range.high + 1;
}

/* Any operation, by passing the edges of both in order. */
static size_t
sweep_ranges(BltBitsetOp op, BltChunk a, BltChunk b, uint8_t *result)
{
	size_t count = 0;
	uint32_t low = 0;
	size_t inside = 0;

	for (size_t i = 0, j = 0; i + j < 2 * ((size_t) a.count + b.count);)
	{
		uint32_t x = edge_at(a, i);
		uint32_t y = edge_at(b, j);
		uint32_t id = blt_lesser(x, y);

		i += x == id;
		j += y == id;
		if (APPLY(op, i, j) % 2 == inside)
			continue;
		if (inside)
			blt_store_range(result, count++, low, id - 1);
		low = id;
		inside = !inside;
	}
	return count;
}

/* At most one of the chunks is of ids, and the other is of ranges. */
static BltChunk
combine_as_ranges(BltBitsetOp op, const BltChunk *a, const BltChunk *b, BltChunkRoom *room)
{
	BltChunk x = blt_chunk_as_ranges(a, room->operands);
	BltChunk y = blt_chunk_as_ranges(b, room->operands);
	size_t count = op == BLT_BITSET_UNION		   ? unite_ranges(x, y, room->result)
				   : op == BLT_BITSET_INTERSECTION ? intersect_ranges(x, y, room->result)
												   : sweep_ranges(op, x, y, room->result);

	return blt_chunk(a->key, BLT_CHUNK_OF_RANGES, room->result, count);
}

BltChunk
blt_combine_chunks(BltBitsetOp op, const BltChunk *a, const BltChunk *b, BltChunkRoom *room)
{
	bool a_is_ids = a->form == BLT_CHUNK_OF_IDS;
	bool b_is_ids = b->form == BLT_CHUNK_OF_IDS;

	if (a_is_ids && b_is_ids)
		return blt_chunk(a->key, BLT_CHUNK_OF_IDS, room->result, blt_combine_ids(op, a, b, room));
	if (a->form != BLT_CHUNK_OF_WORDS && b->form != BLT_CHUNK_OF_WORDS)
		return combine_as_ranges(op, a, b, room);
	if (a_is_ids && (op == BLT_BITSET_INTERSECTION || op == BLT_BITSET_DIFFERENCE))
		return filter_ids(a, b, op == BLT_BITSET_INTERSECTION, room->result);
	if (b_is_ids && op == BLT_BITSET_INTERSECTION)
		return filter_ids(b, a, true, room->result);
	return combine_as_words(op, a, b, room);
}
