/* The kernels on a chunk's ids or ranges. Each has a scalar twin with the same result. */
#ifndef BLT_BITSET_ID_LISTS_H
#define BLT_BITSET_ID_LISTS_H

#include "core/bitset/chunk.h"

/* What the writer must know of a list to choose its form, and to count its format 1. */
typedef struct BltListStats
{
	uint32_t members;
	uint32_t ranges;

	/* What its words make by the rule for gaps, if none of them is taken for a run. */
	uint32_t bitmaps;
	uint32_t words;

	bool may_hold_run; /* or a part of one that goes on in the next chunk or the last */
	bool out_of_order; /* if so, the rest is void */
} BltListStats;

/* For a chunk of ids or of ranges that is not empty. */
extern BltListStats blt_list_stats(const BltChunk *list);

/* Combines two chunks of ids that are not empty into room->result. Returns the number of ids. */
extern size_t blt_combine_ids(BltBitsetOp op, const BltChunk *a, const BltChunk *b,
							  BltChunkRoom *room);

#endif
