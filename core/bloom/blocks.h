/* Kernels of Parquet's split-block filter: a key sets one bit in each word of one block. */
#ifndef BLT_BLOOM_BLOCKS_H
#define BLT_BLOOM_BLOCKS_H

#include "core/bytes.h"

#define BLT_BLOCK_BYTES 32
#define BLT_BLOCK_BITS 256
#define BLT_BLOCK_WORDS 8

/* How full a filter is: all that its rate and its number of keys are estimated from. */
typedef struct BltTally
{
	uint64_t set_bits;

	/* Summed over blocks, the product of the words' set bits: the bit patterns that match. */
	uint64_t patterns;
} BltTally;

/* From the Parquet specification. */
static const uint32_t blt_salts[BLT_BLOCK_WORDS] = {0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d,
													0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31};

BLT_INLINE size_t
blt_block_of(uint64_t hash, uint32_t blocks)
{
	return (size_t) (((hash >> 32) * blocks) >> 32);
}

/* Which of a word's 32 bits the key has. */
BLT_INLINE uint32_t
blt_bit_in_word(uint64_t hash, size_t word)
{
	return ((uint32_t) hash * blt_salts[word]) >> 27;
}

typedef struct BltBlockKernels
{
	bool (*has)(const uint8_t *block, uint64_t hash);

	/* Sets found[i] for each key that is there, and leaves the others as they were. */
	void (*probe)(const uint8_t *bits, uint32_t blocks, const uint64_t *hashes, size_t count,
				  bool *found);
	void (*insert)(uint8_t *bits, uint32_t blocks, const uint64_t *hashes, size_t count);
	BltTally (*tally)(const uint8_t *bits, size_t blocks);
} BltBlockKernels;

/* The scalar kernels, then the vector ones: index it with blt_simd_active. */
extern const BltBlockKernels blt_block_kernels[2];

#endif
