/*
 * The one encoder of bitsets. It takes words in ascending order, cut up in any way, and writes
 * the canonical body.
 */
#ifndef BLT_BITSET_WRITER_H
#define BLT_BITSET_WRITER_H

#include "core/bitset/segments.h"

typedef struct BltBitsetWriter
{
	BltBuffer *out; /* NULL while it only measures */
	uint64_t segments;
	uint64_t words;
	uint64_t cardinality;
	int64_t bitmap_end; /* the word after the last segment, if that is a bitmap */

	/* The latest full words, held back until it is known whether they make a run. */
	int64_t full_first;
	int64_t full_end;
} BltBitsetWriter;

/* Room for the expected size is taken at once. With no buffer, the writer only measures. */
extern void blt_writer_begin(BltBitsetWriter *writer, BltBuffer *out, uint64_t expected_size);

extern void blt_writer_put_full(BltBitsetWriter *writer, int64_t first, int64_t end);

/* From 1 to BLT_STATS_WORDS little-endian words. */
extern void blt_writer_put_block(BltBitsetWriter *writer, int64_t first, const uint8_t *words,
								 size_t count);

/* Ends the input, and gives the size of the body. */
extern uint64_t blt_writer_close(BltBitsetWriter *writer);

/* Closes, and completes the body in the buffer that the writer began with. */
extern BltStatus blt_writer_finish(BltBitsetWriter *writer, BltBuffer *out);

static inline bool
blt_writer_has_members(const BltBitsetWriter *writer)
{
	return writer->segments > 0 || writer->full_first < writer->full_end;
}

/* No set that lies within these ids is larger: cutting out a gap or a run always saves room. */
static inline uint64_t
blt_bitset_size_of_span(int64_t min, int64_t max)
{
	return blt_bitset_body_size(1, max < min ? 0 : blt_word_of(max) - blt_word_of(min) + 1);
}

#endif
