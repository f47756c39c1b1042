/* Operations on two sets: one walk over the chunks of both, which skips what cannot matter. */
#include "core/bitset/cursor.h"
#include "core/bitset/writer.h"

typedef struct Walk
{
	BltBitsetOp op;
	int64_t key; /* all before this one is done */
	BltCursor a;
	BltCursor b;
	BltChunkRoom room;
} Walk;

static void
begin_walk(Walk *walk, BltBitsetOp op, BltValue *a, BltValue *b)
{
	int64_t a_key = blt_key_of(blt_bitset_meta(a).min);
	int64_t b_key = blt_key_of(blt_bitset_meta(b).min);

	walk->op = op;
	walk->key = op == BLT_BITSET_INTERSECTION ? blt_greater(a_key, b_key)
				: op == BLT_BITSET_DIFFERENCE ? a_key
											  : BLT_FIRST_KEY;
	blt_cursor_open(&walk->a, a, walk->key);
	blt_cursor_open(&walk->b, b, walk->key);
}

/* A chunk up to the key at which the other side begins or ends. */
BLT_INLINE BltChunk
up_to(const BltChunk *chunk, int64_t end)
{
	BltChunk part = *chunk;

	part.end = blt_lesser(part.end, end);
	return part;
}

/* Where a side is full, the result is mostly that side, the other, or nothing. */
static BltChunk
combine_with_full(Walk *walk, const BltChunk *a, const BltChunk *b)
{
	const BltChunk *full = b->form == BLT_CHUNK_FULL ? b : a;
	const BltChunk *other = full == a ? b : a;
	BltChunk whole = blt_whole_range_chunk(a->key);
	BltChunk nothing = blt_chunk(a->key, BLT_CHUNK_OF_IDS, NULL, 0);

	if (walk->op == BLT_BITSET_UNION)
		return *full;
	if (walk->op == BLT_BITSET_INTERSECTION)
		return up_to(other, full->end);
	if (walk->op == BLT_BITSET_DIFFERENCE && full == b)
		nothing.end = b->end;
	else if (other->form == BLT_CHUNK_FULL)
		nothing.end = blt_lesser(a->end, b->end);
	else
		return blt_combine_chunks(BLT_BITSET_DIFFERENCE, &whole, other, &walk->room);
	return nothing;
}

/* Gives the result's next chunk, which may be empty. Returns false at the end. */
static bool
next_chunk(Walk *walk, BltChunk *result)
{
	const BltChunk *a = &walk->a.chunk;
	const BltChunk *b = &walk->b.chunk;

	for (;;)
	{
		if (a->key < walk->key)
			blt_cursor_seek(&walk->a, walk->key);
		if (walk->op == BLT_BITSET_INTERSECTION || walk->op == BLT_BITSET_DIFFERENCE)
			walk->key = a->key;
		if (b->key < walk->key)
			blt_cursor_seek(&walk->b, walk->key);
		if (walk->op != BLT_BITSET_INTERSECTION || a->key == b->key)
			break;
		walk->key = b->key;
	}

	if (a->key != b->key)
		*result = a->key < b->key ? up_to(a, b->key) : up_to(b, a->key);
	else if (a->key == BLT_END_KEY)
		return false;
	else if (a->form == BLT_CHUNK_FULL || b->form == BLT_CHUNK_FULL)
		*result = combine_with_full(walk, a, b);
	else
		*result = blt_combine_chunks(walk->op, a, b, &walk->room);
	walk->key = result->end;
	return true;
}

/* A guess that is seldom too low. */
static uint64_t
expected_size(BltBitsetOp op, const BltValue *a, const BltValue *b)
{
	BltBitsetMeta x = blt_bitset_meta(a);
	BltBitsetMeta y = blt_bitset_meta(b);

	if (op == BLT_BITSET_INTERSECTION)
		return blt_lesser((int64_t) a->size, (int64_t) b->size);
	if (op == BLT_BITSET_DIFFERENCE)
		return a->size;
	return blt_lesser((int64_t) (a->size + b->size),
					  blt_size_of_span(blt_lesser(x.min, y.min), blt_greater(x.max, y.max)));
}

BltStatus
blt_bitset_combine(BltBitsetOp op, BltValue *a, BltValue *b, BltBuffer *out)
{
	Walk walk;
	BltWriter writer;
	BltChunk chunk;

	begin_walk(&walk, op, a, b);
	blt_writer_begin(&writer, out, expected_size(op, a, b));
	while (next_chunk(&walk, &chunk))
		if (!blt_writer_put(&writer, &chunk))
			a->fault = BLT_BAD_LIST;
	return blt_writer_finish(&writer);
}

bool
blt_bitset_any(BltBitsetOp op, BltValue *a, BltValue *b)
{
	Walk walk;
	BltChunk chunk;

	begin_walk(&walk, op, a, b);
	while (next_chunk(&walk, &chunk))
		if (chunk.form == BLT_CHUNK_OF_WORDS ? !blt_all_zero(chunk.data, 8 * (size_t) chunk.count)
											 : chunk.form == BLT_CHUNK_FULL || chunk.count > 0)
			return true;
	return false;
}

/*
 * All follow from the intersection's. A count that wraps to zero is told from none by the others.
 */
BltBitsetCounts
blt_bitset_counts(BltValue *a, BltValue *b)
{
	BltBitsetCount x = blt_bitset_count(a);
	BltBitsetCount y = blt_bitset_count(b);
	BltBitsetCount both = {0, x.is_all && y.is_all};
	BltBitsetCount either;
	Walk walk;
	BltChunk chunk;

	begin_walk(&walk, BLT_BITSET_INTERSECTION, a, b);
	while (next_chunk(&walk, &chunk))
		both.members += blt_chunk_members(&chunk);
	either.members = x.members + y.members - both.members;
	either.is_all = either.members == 0 && !(blt_bitset_at_most(a, 0) && blt_bitset_at_most(b, 0));

	return (BltBitsetCounts){{
		[BLT_BITSET_UNION] = either,
		[BLT_BITSET_INTERSECTION] = both,
		[BLT_BITSET_DIFFERENCE] = {x.members - both.members, x.is_all && blt_bitset_at_most(b, 0)},
		[BLT_BITSET_SYMMETRIC_DIFFERENCE] = {either.members - both.members,
											 either.is_all && both.members == 0 && !both.is_all},
	}};
}
