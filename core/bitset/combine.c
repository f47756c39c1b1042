/* Operations on two sets: one walk over both directories, which skips what cannot matter. */
#include "core/bitset/word_stats.h"
#include "core/bitset/writer.h"

/* Steps of the walk between yields. A step takes at most a block of words. */
#define YIELD_STEPS 4096

/* Every CPU that PostgreSQL is tuned for has vectors this wide; elsewhere they compile to words. */
typedef uint64_t WordPair __attribute__((vector_size(16), aligned(1), may_alias));

BLT_INLINE int64_t
lesser(int64_t a, int64_t b)
{
	return a < b ? a : b;
}

BLT_INLINE int64_t
greater(int64_t a, int64_t b)
{
	return a > b ? a : b;
}

/* For words and for pairs of them. Byte order is of no account. */
#define APPLY(op, a, b)                                                                            \
	((op) == BLT_BITSET_UNION		   ? (a) | (b)                                                 \
	 : (op) == BLT_BITSET_INTERSECTION ? (a) & (b)                                                 \
	 : (op) == BLT_BITSET_DIFFERENCE   ? (a) & ~(b)                                                \
									   : (a) ^ (b))

BLT_INLINE void
apply_to_block(BltBitsetOp op, const uint8_t *a, const uint8_t *b, size_t count, uint8_t *out)
{
	size_t at = 0;

#pragma GCC unroll 8
	for (; at + sizeof(WordPair) <= 8 * count; at += sizeof(WordPair))
		*(WordPair *) (out + at) =
			APPLY(op, *(const WordPair *) (a + at), *(const WordPair *) (b + at));
	if (at < 8 * count)
		blt_store64(out + at, APPLY(op, blt_load64(a + at), blt_load64(b + at)));
}

/* Moves to the first segment that ends after the word, in time that follows log(distance). */
BLT_INLINE void
seek(BltSegmentCursor *cursor, int64_t word)
{
	while (cursor->end <= word)
	{
		const uint8_t *ahead = cursor->directory + (size_t) cursor->next * BLT_ENTRY_BYTES;
		size_t left = cursor->segment_count - cursor->next;
		size_t reach = 1;

		while (reach < left && blt_entry(ahead, reach).first_word <= word)
			reach *= 2;
		cursor->next += blt_find_entry(ahead, reach < left ? reach : left, word);
		blt_next_segment(cursor);
	}
}

BLT_INLINE const uint8_t *
words_at(const BltSegmentCursor *cursor, int64_t word, const uint8_t *full_block)
{
	return cursor->words != NULL ? cursor->words + 8 * (word - cursor->first) : full_block;
}

/* Writes from a word that only this side covers, up to "end" at most. Returns where it stopped. */
BLT_INLINE int64_t
step_one(const BltSegmentCursor *side, int64_t word, int64_t end, BltBitsetWriter *writer)
{
	size_t count = blt_stats_length(end - word);

	if (side->words == NULL)
	{
		blt_writer_put_full(writer, word, end);
		return end;
	}
	blt_writer_put_block(writer, word, words_at(side, word, NULL), count);
	return word + (int64_t) count;
}

/* The same from a word that both sides cover. */
BLT_INLINE int64_t
step_both(BltBitsetOp op, const BltSegmentCursor *a, const BltSegmentCursor *b, int64_t word,
		  BltBitsetWriter *writer)
{
	int64_t end = lesser(a->end, b->end);
	size_t count = blt_stats_length(end - word);
	uint8_t block[8 * BLT_STATS_WORDS];

	/* Where a run settles the result or leaves the other side as it is, no words are combined. */
	if (op == BLT_BITSET_UNION && (a->words == NULL || b->words == NULL))
	{
		const BltSegmentCursor *run = a->words == NULL ? a : b;

		return step_one(run, word, run->end, writer);
	}
	if (op == BLT_BITSET_INTERSECTION && (a->words == NULL || b->words == NULL))
		return step_one(a->words == NULL ? b : a, word, end, writer);
	if (b->words == NULL && (op == BLT_BITSET_DIFFERENCE || a->words == NULL))
		return op == BLT_BITSET_DIFFERENCE ? b->end : end;

	if (a->words == NULL || b->words == NULL)
		memset(block, 0xFF, 8 * count);
	apply_to_block(op, words_at(a, word, block), words_at(b, word, block), count, block);
	blt_writer_put_block(writer, word, block, count);
	return word + (int64_t) count;
}

BLT_INLINE void
walk_with(BltBitsetOp op, BltValue *set_a, BltValue *set_b, BltBitsetWriter *writer,
		  bool stop_at_first)
{
	BltSegmentCursor a = blt_first_segment(set_a);
	BltSegmentCursor b = blt_first_segment(set_b);
	int64_t word = BLT_FIRST_WORD;

	for (uint32_t steps = 1; word < BLT_END_WORD; steps++)
	{
		int64_t next_member;

		seek(&a, word);
		seek(&b, word);
		next_member = op == BLT_BITSET_INTERSECTION ? greater(a.first, b.first)
					  : op == BLT_BITSET_DIFFERENCE ? a.first
													: lesser(a.first, b.first);
		word = greater(word, next_member);

		/* Having jumped past a segment, seek again. */
		if (word < lesser(a.end, b.end))
		{
			if (word < b.first)
				word = step_one(&a, word, lesser(a.end, b.first), writer);
			else if (word < a.first)
				word = step_one(&b, word, lesser(b.end, a.first), writer);
			else
				word = step_both(op, &a, &b, word, writer);
		}
		if (stop_at_first && blt_writer_has_members(writer))
			return;
		if (steps % YIELD_STEPS == 0)
			blt_yield();
	}
}

/* Each operation gets its own copy of the loop. */
static void
walk(BltBitsetOp op, BltValue *a, BltValue *b, BltBitsetWriter *writer, bool stop_at_first)
{
	switch (op)
	{
		case BLT_BITSET_UNION:
			walk_with(BLT_BITSET_UNION, a, b, writer, stop_at_first);
			break;
		case BLT_BITSET_INTERSECTION:
			walk_with(BLT_BITSET_INTERSECTION, a, b, writer, stop_at_first);
			break;
		case BLT_BITSET_DIFFERENCE:
			walk_with(BLT_BITSET_DIFFERENCE, a, b, writer, stop_at_first);
			break;
		case BLT_BITSET_SYMMETRIC_DIFFERENCE:
			walk_with(BLT_BITSET_SYMMETRIC_DIFFERENCE, a, b, writer, stop_at_first);
			break;
	}
}

/* The size of one bitmap over both sets, which no combination of them passes. */
static int64_t
size_of_joint_span(const BltValue *a, const BltValue *b)
{
	BltBitsetMeta x = blt_bitset_meta(a);
	BltBitsetMeta y = blt_bitset_meta(b);

	return (int64_t) blt_bitset_size_of_span(lesser(x.min, y.min), greater(x.max, y.max));
}

/* A guess that is seldom too low. */
static uint64_t
expected_size(BltBitsetOp op, const BltValue *a, const BltValue *b)
{
	if (op == BLT_BITSET_INTERSECTION)
		return lesser((int64_t) a->size, (int64_t) b->size);
	if (op == BLT_BITSET_DIFFERENCE)
		return a->size;
	return lesser((int64_t) (a->size + b->size), size_of_joint_span(a, b));
}

/*
 * A result grows most where lone ids cut a run into pieces just too short to be runs: then each
 * 20 bytes of a set make 16 words.
 */
static uint64_t
greatest_size(const BltValue *a, const BltValue *b)
{
	return lesser(7 * (int64_t) (a->size + b->size), size_of_joint_span(a, b));
}

BltStatus
blt_bitset_combine(BltBitsetOp op, BltValue *a, BltValue *b, BltBuffer *out)
{
	uint64_t size = expected_size(op, a, b);
	BltBitsetWriter writer;

	/* A result that may be refused is measured first, which takes no memory. */
	if (greatest_size(a, b) > out->limit)
	{
		blt_writer_begin(&writer, NULL, 0);
		walk(op, a, b, &writer, false);
		size = blt_writer_close(&writer);
		if (size > out->limit)
			return blt_writer_finish(&writer, out);
	}
	blt_writer_begin(&writer, out, size);
	walk(op, a, b, &writer, false);
	return blt_writer_finish(&writer, out);
}

bool
blt_bitset_any(BltBitsetOp op, BltValue *a, BltValue *b)
{
	BltBitsetWriter writer;

	blt_writer_begin(&writer, NULL, 0);
	walk(op, a, b, &writer, true);
	return blt_writer_has_members(&writer);
}
