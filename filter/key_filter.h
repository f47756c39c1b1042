/*
 * The filter of a join's keys (see keys/join_key.h): a bitmap if they are dense integers, else a
 * split-block Bloom filter. It holds no pointer, so it may lie in shared memory. It is never
 * stored.
 */
#ifndef BLT_KEY_FILTER_H
#define BLT_KEY_FILTER_H

#include "core/bloom/blocks.h"
#include "core/hash.h"
#include "core/simd.h"

typedef struct BltKeyFilter
{
	uint64 keys; /* a repeated key may count more than once */
	int64 least;
	int64 greatest;

	/*
	 * A bitmap has a key at bit (key - origin) & mask. One that was made before all keys were known
	 * wraps around, and is exact only as long as they span no more than its bits.
	 */
	bool is_bitmap;
	int64 origin;
	uint64 mask;

	size_t bytes;	   /* of the bits */
	size_t bits_start; /* from the start of this struct to that of a cache line */

	/* If the keys are few, their values follow the bits (see executor/runtime/key_values.h). */
	bool has_values;
	size_t value_bytes;
} BltKeyFilter;

/* Returns the memory that a filter of this shape takes. */
static inline size_t
blt_key_filter_size(const BltKeyFilter *shape)
{
	return sizeof(BltKeyFilter) + PG_CACHE_LINE_SIZE + shape->bytes + shape->value_bytes;
}

static inline uint8 *
blt_key_filter_bits(const BltKeyFilter *filter)
{
	return (uint8 *) filter + filter->bits_start;
}

/*
 * Puts a filter of that shape into "memory". Its bits and values are copied from "bits", unless
 * that is NULL.
 */
extern void blt_key_filter_place(void *memory, const BltKeyFilter *shape, const uint8 *bits);

/* The caller keeps the count of the keys, and the least and greatest. */
extern void blt_key_filter_add(BltKeyFilter *filter, const int64 *keys, size_t count);

static inline bool
blt_key_filter_is_exact(const BltKeyFilter *filter)
{
	return filter->is_bitmap && (uint64) filter->greatest - (uint64) filter->least <= filter->mask;
}

static inline bool
blt_key_bitmap_has(const BltKeyFilter *filter, const uint8 *bits, int64 key)
{
	const bool is_within =
		(uint64) key - (uint64) filter->least <= (uint64) filter->greatest - (uint64) filter->least;
	const uint64 bit =
		((uint64) key - (uint64) filter->origin) & filter->mask & -(uint64) is_within;

	return (is_within & (bits[bit / 8] >> bit % 8)) != 0;
}

static inline bool
blt_key_filter_has(const BltKeyFilter *filter, int64 key)
{
	const uint8 *bits = blt_key_filter_bits(filter);
	uint64 hash;

	if (filter->is_bitmap)
		return blt_key_bitmap_has(filter, bits, key);
	if (key < filter->least || key > filter->greatest)
		return false;
	hash = blt_hash_integer(key);
	return blt_block_kernels[blt_simd_active].has(
		bits + blt_block_of(hash, filter->bytes / BLT_BLOCK_BYTES) * BLT_BLOCK_BYTES, hash);
}

/* Sets found[i] for every i. It overwrites the keys. */
extern void blt_key_filter_probe(const BltKeyFilter *filter, int64 *keys, size_t count,
								 bool *found);

#endif
