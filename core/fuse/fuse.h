/*
 * The binary fuse filter of Graf and Lemire (2022): an array of fingerprint-sized slots, cut into
 * segments. A key has one slot in each of three consecutive segments, and those three XOR to its
 * fingerprint. It is built once from all its keys. docs/formats.md has the bytes.
 *
 * The paper's segments have a power of two of slots. These have any number, at the price of three
 * multiplications a probe, so that no size is rounded up or left too tight to build.
 */
#ifndef BLT_FUSE_H
#define BLT_FUSE_H

#include "core/filter.h"
#include "core/hash.h"

#define BLT_FUSE_ARITY 3
#define BLT_FUSE_MAX_SEGMENT_LENGTH 65536
#define BLT_FUSE_MAX_FINGERPRINT_BITS 32

/* Offsets in the metadata. The slots follow it. */
enum
{
	BLT_FUSE_AT_SEGMENTS = 0,
	BLT_FUSE_AT_SEGMENT_LENGTH = 4,
	BLT_FUSE_AT_FPR = 8,
	BLT_FUSE_AT_KEYS = 16,
	BLT_FUSE_AT_FINGERPRINT_BITS = 20,
	BLT_FUSE_AT_PADDING = 21,
	BLT_FUSE_AT_SEED = 24,
	BLT_FUSE_META_BYTES = 32
};

/* All that decides a key's slots and fingerprint. */
typedef struct BltFuse
{
	uint32_t segments; /* that can hold a key's first slot; two more follow. Zero if empty. */
	uint32_t segment_length;
	unsigned fingerprint_bits;
	uint64_t seed;
} BltFuse;

typedef struct BltFuseSlots
{
	uint32_t at[BLT_FUSE_ARITY];
} BltFuseSlots;

BLT_INLINE BltFuse
blt_fuse_of(const uint8_t *meta)
{
	return (BltFuse){blt_load32(meta + BLT_FUSE_AT_SEGMENTS),
					 blt_load32(meta + BLT_FUSE_AT_SEGMENT_LENGTH),
					 meta[BLT_FUSE_AT_FINGERPRINT_BITS], blt_load64(meta + BLT_FUSE_AT_SEED)};
}

static inline uint64_t
blt_fuse_slot_count(const BltFuse *fuse)
{
	return ((uint64_t) fuse->segments + BLT_FUSE_ARITY - 1) * fuse->segment_length;
}

/* Seven bytes of padding let any slot be read with one load. */
static inline uint64_t
blt_fuse_size(const BltFuse *fuse)
{
	uint64_t bits = blt_fuse_slot_count(fuse) * fuse->fingerprint_bits;

	return BLT_FUSE_META_BYTES + (bits == 0 ? 0 : (bits + 7) / 8 + 7);
}

/* One to one. A build's first attempt has no seed, and so meets its sorted hashes in slot order. */
BLT_INLINE uint64_t
blt_fuse_seeded(const BltFuse *fuse, uint64_t hash)
{
	return fuse->seed == 0 ? hash : blt_hash_integer((int64_t) (hash + fuse->seed));
}

/* The high half of the hash gives the first slot, and the low half the two offsets that follow. */
BLT_INLINE BltFuseSlots
blt_fuse_slots(const BltFuse *fuse, uint64_t seeded)
{
	uint32_t length = fuse->segment_length;
	uint64_t high = seeded >> 32;
	uint32_t next_segment = ((uint32_t) (high * fuse->segments >> 32) + 1) * length;
	uint64_t second = (seeded & UINT32_MAX) * length;
	uint64_t third = (second & UINT32_MAX) * length;

	return (BltFuseSlots){{(uint32_t) (high * (uint32_t) (fuse->segments * length) >> 32),
						   next_segment + (uint32_t) (second >> 32),
						   next_segment + length + (uint32_t) (third >> 32)}};
}

/* Where a slot starts, in bits from the first slot. */
BLT_INLINE uint64_t
blt_fuse_slot_start(const BltFuse *fuse, uint32_t slot)
{
	return (uint64_t) slot * fuse->fingerprint_bits;
}

BLT_INLINE uint64_t
blt_fuse_fingerprint(const BltFuse *fuse, uint64_t seeded)
{
	return seeded * BLT_GOLDEN >> (64 - fuse->fingerprint_bits);
}

BLT_INLINE uint64_t
blt_fuse_mask(const BltFuse *fuse)
{
	return (UINT64_C(1) << fuse->fingerprint_bits) - 1;
}

/* The XOR of a key's fingerprint and its slots in an array in memory: zero if the key passes. */
BLT_INLINE uint64_t
blt_fuse_difference(const BltFuse *fuse, const uint8_t *array, uint64_t seeded)
{
	BltFuseSlots slots = blt_fuse_slots(fuse, seeded);
	uint64_t difference = blt_fuse_fingerprint(fuse, seeded);

#pragma GCC unroll 3
	for (int i = 0; i < BLT_FUSE_ARITY; i++)
	{
		uint64_t start = blt_fuse_slot_start(fuse, slots.at[i]);

		difference ^= blt_load64(array + start / 8) >> start % 8;
	}
	return difference & blt_fuse_mask(fuse);
}

extern const BltReader blt_binary_fuse_reader;
extern const BltFilterType blt_binary_fuse_type;

/* For the other files of this type. */
extern bool blt_fuse_probe(BltValue *value, uint64_t hash);
extern void blt_fuse_probe_batch(BltValue *value, const uint64_t *hashes, size_t count,
								 bool *found);

/* The narrowest fingerprint that meets a rate. */
extern unsigned blt_fuse_fingerprint_bits(double fpr);

/* The array for fewer than 2^32 keys, with no seed. */
extern BltFuse blt_fuse_sized(double fpr, uint64_t keys);

#endif
