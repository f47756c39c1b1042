/* The key hash, and the arithmetic that turns it into positions. All is part of the format. */
#ifndef BLT_HASH_H
#define BLT_HASH_H

#include "core/bytes.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

/* 2^64 divided by the golden ratio: odd, and a good multiplier. */
#define BLT_GOLDEN UINT64_C(0x9E3779B97F4A7C15)

BLT_INLINE uint64_t
blt_hash(const void *bytes, size_t size)
{
	return XXH64(bytes, size, 0);
}

/* Flattened, so that the compiler folds XXH64 to the few multiplications of an 8-byte input. */
static inline __attribute__((flatten)) uint64_t
blt_hash_integer(int64_t number)
{
	uint8_t bytes[8];

	blt_store64(bytes, (uint64_t) number);
	return blt_hash(bytes, sizeof(bytes));
}

/* floor(hash * range / 2^64): an even spread over any range, with no division. */
BLT_INLINE uint32_t
blt_scale(uint64_t hash, uint32_t range)
{
#ifdef __SIZEOF_INT128__
	return (uint32_t) (((unsigned __int128) hash * range) >> 64);
#else
	return (uint32_t) (((hash >> 32) * range + (((hash & UINT32_MAX) * range) >> 32)) >> 32);
#endif
}

/* Hashes the hash again, so that the keys of one shard still spread over all of a filter. */
static inline uint32_t
blt_shard(uint64_t hash, uint32_t shards)
{
	return blt_scale(blt_hash_integer((int64_t) hash), shards);
}

#endif
