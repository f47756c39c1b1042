/* An entry of the index: the leading bits of a key's hash, and a row that may hold the key. */
#ifndef BLT_POSTINGS_ENTRY_H
#define BLT_POSTINGS_ENTRY_H

#include "core/bytes.h"

/* The width of a whole hash, and of a TID: a block of 32 bits, then an offset of 16 from 1. */
#define BLT_ENTRY_BITS 48
#define BLT_OFFSET_BITS 16

/* This bound is greater than every prefix and every TID. */
#define BLT_ENTRY_END (UINT64_C(1) << BLT_ENTRY_BITS)

/* Entries are ordered by prefix, then by TID. */
typedef struct BltEntry
{
	uint64_t prefix;
	uint64_t tid;
} BltEntry;

BLT_INLINE bool
blt_entry_less(BltEntry a, BltEntry b)
{
	return (a.prefix < b.prefix) | ((a.prefix == b.prefix) & (a.tid < b.tid));
}

BLT_INLINE bool
blt_entry_equal(BltEntry a, BltEntry b)
{
	return a.prefix == b.prefix && a.tid == b.tid;
}

BLT_INLINE uint64_t
blt_hash_prefix(uint64_t hash, unsigned bits)
{
	return hash >> (BLT_ENTRY_BITS - bits);
}

BLT_INLINE uint32_t
blt_tid_block(uint64_t tid)
{
	return (uint32_t) (tid >> BLT_OFFSET_BITS);
}

BLT_INLINE uint32_t
blt_tid_offset(uint64_t tid)
{
	return (uint16_t) tid;
}

BLT_INLINE uint64_t
blt_tid(uint32_t block, uint32_t offset)
{
	return (uint64_t) block << BLT_OFFSET_BITS | offset;
}

/* The bits that a number needs: none for zero. */
BLT_INLINE unsigned
blt_bit_length(uint64_t number)
{
	return number == 0 ? 0 : 64 - __builtin_clzll(number);
}

#endif
