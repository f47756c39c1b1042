/* Makes a set in format 2 from its chunks, ascending. Each is stored in its smallest form. */
#ifndef BLT_BITSET_WRITER_H
#define BLT_BITSET_WRITER_H

#include "core/bitset/segment_writer.h"

/* A list that spans chunks shares one entry among so many items. More would need wider offsets. */
#define BLT_WIDE_LIST_ITEMS 128

#define BLT_MAX_MARKS 4096

typedef struct BltWriter
{
	BltBuffer *out;
	BltSegmentWriter body;
	BltSegmentWriter format1; /* only measures */
	BltBitsetMeta meta;		  /* its flags, count and bounds so far */
	bool is_empty;

	/* The latest full chunks, held back until it is known how many there are. */
	BltChunk full;

	/* The ranges of the latest chunks that were too thin for an entry of their own. */
	uint32_t thin_count;
	uint32_t thin_members;
	int64_t thin_lows[BLT_WIDE_LIST_ITEMS];
	uint16_t thin_extents[BLT_WIDE_LIST_ITEMS];

	/* When there is no room for another mark, every second one goes and the spacing doubles. */
	uint32_t mark_count;
	uint64_t mark_spacing;
	uint64_t marked_size;
	uint8_t marks[BLT_MAX_MARKS][BLT_MARK_BYTES];

	uint8_t rooms[2][BLT_CHUNK_BYTES + BLT_CHUNK_SLACK];
} BltWriter;

/* Room for the expected size is taken at once. */
extern void blt_writer_begin(BltWriter *writer, BltBuffer *out, uint64_t expected_size);

/* The chunk may be empty, or a list of any length. A list out of order is left out: false. */
extern bool blt_writer_put(BltWriter *writer, const BltChunk *chunk);

extern BltStatus blt_writer_finish(BltWriter *writer);

/* About the most that a set within these ids takes: a bitmap, and its marks. */
static inline int64_t
blt_size_of_span(int64_t min, int64_t max)
{
	int64_t words = blt_greater(blt_word_of(max) - blt_word_of(min) + 1, 0);

	return (int64_t) blt_unmarked_size(true, 1, 8 * words + words / 32);
}

#endif
