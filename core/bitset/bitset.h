/*
 * An exact set of 64-bit integers. The number line is cut into words of 64 ids, and a set stores
 * only its segments: stretches of words kept bit for bit, and runs of full words kept as a length.
 * docs/format-bitset.md has the bytes.
 *
 * These functions take values in memory whose metadata was checked. If they meet damage past the
 * metadata they set the value's fault, and their result is void.
 */
#ifndef BLT_BITSET_H
#define BLT_BITSET_H

#include "core/value.h"

#define BLT_BITSET_META_BYTES 32

typedef struct BltBitsetMeta
{
	uint32_t segments; /* zero only if the set is empty */
	uint32_t words;
	uint64_t cardinality; /* modulo 2^64, so zero for the set of all ids */
	int64_t min;
	int64_t max;
} BltBitsetMeta;

typedef enum BltBitsetOp
{
	BLT_BITSET_UNION,
	BLT_BITSET_INTERSECTION,
	BLT_BITSET_DIFFERENCE,
	BLT_BITSET_SYMMETRIC_DIFFERENCE
} BltBitsetOp;

extern const BltReader blt_bitset_reader;

BLT_INLINE BltBitsetMeta
blt_bitset_meta(const BltValue *set)
{
	return (BltBitsetMeta){.segments = blt_load32(set->meta),
						   .words = blt_load32(set->meta + 4),
						   .cardinality = blt_load64(set->meta + 8),
						   .min = (int64_t) blt_load64(set->meta + 16),
						   .max = (int64_t) blt_load64(set->meta + 24)};
}

/* Has the set at most so many members? Reads only the metadata. */
static inline bool
blt_bitset_at_most(const BltValue *set, uint64_t members)
{
	BltBitsetMeta meta = blt_bitset_meta(set);

	return meta.segments == 0 || meta.cardinality - 1 < members;
}

/* Both ends are included; the set is empty if "low" is the greater. */
extern BltStatus blt_bitset_from_range(int64_t low, int64_t high, BltBuffer *out);

/* From ids as blt_bitset_sort leaves them, repeats allowed. */
extern BltStatus blt_bitset_from_sorted(const int64_t *ids, size_t count, BltBuffer *out);

/* From little-endian words, of which the first holds the ids from 64 * first_word. */
extern BltStatus blt_bitset_from_bitmap(int64_t first_word, const uint8_t *words, size_t count,
										BltBuffer *out);

/* Are the ids in the order of their words? Their order within a word is of no account. */
extern bool blt_bitset_is_sorted(const int64_t *ids, size_t count);

/* Puts ids in the order of their words, in linear time. "spare" has room for as many. */
extern void blt_bitset_sort(int64_t *ids, size_t count, int64_t *spare);

extern BltStatus blt_bitset_combine(BltBitsetOp op, BltValue *a, BltValue *b, BltBuffer *out);

/* Would the combination have a member? Stops at the first. */
extern bool blt_bitset_any(BltBitsetOp op, BltValue *a, BltValue *b);

#endif
