/* The vector kernel of bitset: one look at a block of words tells all that encoding needs. */
#ifndef BLT_BITSET_WORD_STATS_H
#define BLT_BITSET_WORD_STATS_H

#include "core/bytes.h"

/* As many words as a mask has bits. */
#define BLT_STATS_WORDS 64

/* Bit i of a mask stands for word i. */
typedef struct BltWordStats
{
	uint64_t empty;
	uint64_t full;
	uint64_t members;
} BltWordStats;

/* For at most BLT_STATS_WORDS words. */
extern BltWordStats blt_word_stats(const uint8_t *words, size_t count);

/* The length of the block that starts a stretch of so many words. */
BLT_INLINE size_t
blt_stats_length(uint64_t words)
{
	return words < BLT_STATS_WORDS ? words : BLT_STATS_WORDS;
}

/* The lowest stretch of ones in a mask. */
BLT_INLINE uint64_t
blt_lowest_stretch(uint64_t mask)
{
	return mask & ~(mask + (mask & -mask));
}

#endif
