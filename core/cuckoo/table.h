/*
 * One layer of a cuckoo filter: buckets of four packed fingerprints, zero for a free slot.
 *
 * Layers nest. Each has the first's bucket count times a power of two, and longer fingerprints,
 * and a key's buckets and fingerprint in one are a prefix of those in the next. So two keys that
 * look alike in a layer look alike in all before it. That is what makes removal safe: if it takes
 * another key's entry from the finest layer that matches, its own entry, in that layer or a
 * coarser one, serves the other key from then on.
 */
#ifndef BLT_CUCKOO_TABLE_H
#define BLT_CUCKOO_TABLE_H

#include "core/filter.h"
#include "core/hash.h"

#define BLT_SLOTS 4

/* Shorter fingerprints give a key too few choices of second bucket to fill a large table. */
#define BLT_MIN_FINGERPRINT_BITS 8

/* At any bit offset, a fingerprint lies within one 8-byte load. */
#define BLT_MAX_FINGERPRINT_BITS 56
#define BLT_MAX_TABLES 22

/* Offsets in the body, and in a directory entry. */
enum
{
	BLT_AT_TABLE_COUNT = 0,
	BLT_AT_REPEAT_COUNT = 4,
	BLT_AT_CUCKOO_FPR = 8,
	BLT_AT_CUCKOO_CAPACITY = 16,
	BLT_AT_TABLES = 24,

	BLT_TABLE_OFFSET = 0,
	BLT_TABLE_BUCKETS = 4,
	BLT_TABLE_OCCUPIED = 8,
	BLT_TABLE_BITS = 12,
	BLT_TABLE_DOUBLINGS = 13,
	BLT_TABLE_PADDING = 14,
	BLT_TABLE_ENTRY_BYTES = 16
};

typedef struct BltTable
{
	uint32_t offset; /* in the body */
	uint32_t buckets;
	uint32_t occupied;	/* slots */
	unsigned bits;		/* of a fingerprint */
	unsigned doublings; /* of the first layer's bucket count */
	unsigned first_bits;
} BltTable;

/* Where a key lives in one table. */
typedef struct BltHome
{
	uint64_t fingerprint;
	uint32_t buckets[2];
} BltHome;

BLT_INLINE uint32_t
blt_table_count(const BltValue *value)
{
	return blt_load32(value->meta + BLT_AT_TABLE_COUNT);
}

BLT_INLINE size_t
blt_table_entry_at(size_t index)
{
	return BLT_AT_TABLES + index * BLT_TABLE_ENTRY_BYTES;
}

BLT_INLINE BltTable
blt_table(const BltValue *value, size_t index)
{
	const uint8_t *entry = value->meta + blt_table_entry_at(index);

	return (BltTable){.offset = blt_load32(entry + BLT_TABLE_OFFSET),
					  .buckets = blt_load32(entry + BLT_TABLE_BUCKETS),
					  .occupied = blt_load32(entry + BLT_TABLE_OCCUPIED),
					  .bits = entry[BLT_TABLE_BITS],
					  .doublings = entry[BLT_TABLE_DOUBLINGS],
					  .first_bits = value->meta[BLT_AT_TABLES + BLT_TABLE_BITS]};
}

/* The first table, with what is always so of it made plain to the compiler. */
BLT_INLINE BltTable
blt_first_table(const BltValue *value)
{
	BltTable table = blt_table(value, 0);

	table.doublings = 0;
	table.first_bits = table.bits;
	return table;
}

/* The slots, then enough zeros that an 8-byte load at the last slot stays inside. */
BLT_INLINE uint64_t
blt_table_size(uint64_t buckets, unsigned bits)
{
	return blt_round_up(buckets * BLT_SLOTS * bits / 8 + 7, 8);
}

/*
 * The other bucket of a fingerprint; applied twice, it gives the first again. The part of the
 * index that the first layer has is reflected, which works for any count of buckets. The count is
 * even and the pivot odd, so the two buckets always differ. The bits that growth added are flipped.
 */
BLT_INLINE uint32_t
blt_other_bucket(const BltTable *table, uint32_t bucket, uint64_t fingerprint)
{
	uint32_t first_buckets = table->buckets >> table->doublings;
	uint32_t coarse = bucket >> table->doublings;
	uint64_t mixed = (fingerprint >> (table->bits - table->first_bits)) * BLT_GOLDEN;
	uint32_t pivot;
	uint32_t flips;

	mixed = (mixed ^ mixed >> 32) * BLT_GOLDEN;
	pivot = (uint32_t) (((mixed >> 32) * first_buckets) >> 32) | 1;
	flips = (uint32_t) (((mixed & UINT32_MAX) << table->doublings) >> 32);
	coarse = pivot - coarse + (pivot < coarse ? first_buckets : 0);
	return coarse << table->doublings |
		   ((bucket ^ flips) & ((UINT32_C(1) << table->doublings) - 1));
}

BLT_INLINE uint64_t
blt_fingerprint(const BltTable *table, uint64_t hash)
{
	uint64_t mixed = hash * BLT_GOLDEN;
	uint64_t lowest = UINT64_C(1) << (64 - table->first_bits);

	return (mixed < lowest ? mixed | lowest : mixed) >> (64 - table->bits);
}

BLT_INLINE BltHome
blt_home(const BltTable *table, uint64_t hash)
{
	uint64_t fingerprint = blt_fingerprint(table, hash);
	uint32_t bucket = blt_scale(hash, table->buckets);

	return (BltHome){fingerprint, {bucket, blt_other_bucket(table, bucket, fingerprint)}};
}

/* A bucket's bytes, and the bit of the first at which it starts. */
typedef struct BltBucket
{
	const uint8_t *bytes;
	unsigned start;
} BltBucket;

BLT_INLINE BltBucket
blt_bucket_in(const BltTable *table, const uint8_t *body, uint32_t bucket)
{
	uint64_t bit = (uint64_t) bucket * BLT_SLOTS * table->bits;

	return (BltBucket){body + table->offset + bit / 8, bit % 8};
}

BLT_INLINE BltBucket
blt_read_bucket(const BltTable *table, BltValue *value, uint32_t bucket)
{
	uint64_t bit = (uint64_t) bucket * BLT_SLOTS * table->bits;
	size_t length = (bit % 8 + (size_t) (BLT_SLOTS - 1) * table->bits) / 8 + 8;

	return (BltBucket){blt_read(value, table->offset + bit / 8, length), bit % 8};
}

/* A slot's fingerprint in the low bits, and whatever follows it above them. */
BLT_INLINE uint64_t
blt_slots_from(const BltTable *table, BltBucket bucket, unsigned slot)
{
	unsigned bit = bucket.start + slot * table->bits;

	return blt_load64(bucket.bytes + bit / 8) >> bit % 8;
}

BLT_INLINE uint64_t
blt_slot(const BltTable *table, BltBucket bucket, unsigned slot)
{
	return blt_slots_from(table, bucket, slot) & ((UINT64_C(1) << table->bits) - 1);
}

/* How many slots one 8-byte load covers. */
BLT_INLINE unsigned
blt_slots_per_load(const BltTable *table)
{
	return table->bits <= 16 ? 4 : table->bits <= 28 ? 2 : 1;
}

/* Calls function(table, ..., slots per load), the last a constant so that loops unroll. */
#define BLT_FOR_WIDTH_OF(table, function, ...)                                                     \
	(blt_slots_per_load(table) == 4	  ? function(table, __VA_ARGS__, 4)                            \
	 : blt_slots_per_load(table) == 2 ? function(table, __VA_ARGS__, 2)                            \
									  : function(table, __VA_ARGS__, 1))

/*
 * Tests several slots at once: XOR makes a matching slot zero, and subtracting one from each slot
 * then borrows into its top bit.
 */
BLT_INLINE bool
blt_slots_match(const BltTable *table, BltBucket bucket, uint64_t fingerprint, unsigned per_load)
{
	uint64_t ones = 1;
	uint64_t borrows = 0;

	if (per_load >= 2)
		ones |= ones << table->bits;
	if (per_load == 4)
		ones |= ones << 2 * table->bits;
#pragma GCC unroll 4
	for (unsigned slot = 0; slot < BLT_SLOTS; slot += per_load)
	{
		uint64_t difference = blt_slots_from(table, bucket, slot) ^ fingerprint * ones;

		borrows |= (difference - ones) & ~difference;
	}
	return (borrows & ones << (table->bits - 1)) != 0;
}

BLT_INLINE bool
blt_bucket_has(const BltTable *table, BltBucket bucket, uint64_t fingerprint)
{
	return BLT_FOR_WIDTH_OF(table, blt_slots_match, bucket, fingerprint);
}

BLT_INLINE bool
blt_home_has(const BltTable *table, BltValue *value, const BltHome *home)
{
	bool in_first =
		blt_bucket_has(table, blt_read_bucket(table, value, home->buckets[0]), home->fingerprint);
	bool in_second =
		blt_bucket_has(table, blt_read_bucket(table, value, home->buckets[1]), home->fingerprint);

	return in_first | in_second;
}

/* Puts a fingerprint in a slot of a body in memory. */
BLT_INLINE void
blt_set_slot(const BltTable *table, uint8_t *body, uint32_t bucket, unsigned slot,
			 uint64_t fingerprint)
{
	uint64_t bit = ((uint64_t) bucket * BLT_SLOTS + slot) * table->bits;
	uint8_t *at = body + table->offset + bit / 8;
	uint64_t mask = ((UINT64_C(1) << table->bits) - 1) << bit % 8;

	blt_store64(at, (blt_load64(at) & ~mask) | fingerprint << bit % 8);
}

/* Replaces one "old" in the bucket, if it has one. Zero stands for a free slot. */
extern bool blt_replace_in_bucket(const BltTable *table, uint8_t *body, uint32_t bucket,
								  uint64_t old, uint64_t fingerprint);

/* Stores one more fingerprint, moving others to make room. If it cannot, nothing has moved. */
extern bool blt_table_place(const BltTable *table, uint8_t *body, const BltHome *home);

extern void blt_write_table(uint8_t *body, size_t index, const BltTable *table);

#endif
