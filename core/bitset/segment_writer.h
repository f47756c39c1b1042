/*
 * Lays out a body's segments and directory. It takes words in ascending order, cut up in any way,
 * and makes bitmaps and runs of them by the rules of format 1. In format 2, lists may come between.
 */
#ifndef BLT_BITSET_SEGMENT_WRITER_H
#define BLT_BITSET_SEGMENT_WRITER_H

#include "core/bitset/id_lists.h"
#include "core/bitset/word_stats.h"

#define BLT_CHUNK_BLOCKS (BLT_CHUNK_WORDS / BLT_STATS_WORDS)

typedef struct BltSegmentWriter
{
	BltBuffer *out; /* NULL while it only measures, as it does once it is past the limit */
	bool is_format2;
	uint64_t segments;
	uint64_t data_size;
	int64_t bitmap_end; /* the word after the last segment, if that is a bitmap */

	/* The latest full words, held back until it is known whether they make a run. */
	int64_t full_first;
	int64_t full_end;
} BltSegmentWriter;

/* Room for the expected size is taken at once. With no buffer, the writer only measures. */
extern void blt_segments_begin(BltSegmentWriter *writer, bool is_format2, BltBuffer *out,
							   uint64_t expected_size);

/* The statistics of each block of a chunk of words. Returns the number of members. */
extern uint32_t blt_block_stats(const BltChunk *chunk, BltWordStats *blocks);

/* About the bytes that such a chunk takes as bitmaps and runs. */
extern uint32_t blt_size_as_words(const BltChunk *chunk, const BltWordStats *blocks);

/* Writes any chunk as words. One of words needs its blocks, and a list must be in order. */
extern void blt_segments_put_words(BltSegmentWriter *writer, const BltChunk *chunk,
								   const BltWordStats *blocks);

/* The same for a list and a writer that only measures, mostly without a look at the items. */
extern void blt_segments_measure_list(BltSegmentWriter *writer, const BltChunk *list,
									  const BltListStats *stats);

/*
 * Adds a list that begins with a chunk. Returns the place for its items, or NULL if measuring.
 */
extern uint8_t *blt_segments_add_list(BltSegmentWriter *writer, int64_t key, int kind, size_t size);

/* Ends the input, and gives the size of the body up to its marks. */
extern uint64_t blt_segments_close(BltSegmentWriter *writer);

/*
 * Closes, and completes the directory in the buffer that the writer began with. The caller fills in
 * the metadata, and the bytes for marks at the end.
 */
extern BltStatus blt_segments_finish(BltSegmentWriter *writer, BltBuffer *out, size_t marks_size);

#endif
