/* A leaf: sorted entries in Elias-Fano coding. docs/formats.md has its bytes. */
#ifndef BLT_POSTINGS_LEAF_H
#define BLT_POSTINGS_LEAF_H

#include "core/postings/entry.h"

#define BLT_LEAF_MAX_ENTRIES 16384

/* Any one entry fits in this many bytes. */
#define BLT_LEAF_MIN_ROOM 64

/*
 * A TID is stored as a row number: (block - first_block) * stride + offset - 1. An entry is then
 * the number (prefix - first_prefix) << row_bits | row. Its low bits are stored as they are, and
 * the rest, its bucket, in unary.
 */
typedef struct BltLeafShape
{
	uint64_t first_prefix;
	uint32_t first_block;
	uint32_t stride;
	uint32_t count;
	uint32_t buckets;
	unsigned row_bits;
	unsigned low_prefix_bits; /* zero unless low_row_bits is row_bits */
	unsigned low_row_bits;
} BltLeafShape;

/* An opened leaf: its header, and where the three parts of its bytes start. */
typedef struct BltLeaf
{
	BltLeafShape shape;
	const uint8_t *skips;
	const uint8_t *high;
	const uint8_t *low;
} BltLeaf;

/* Shapes a leaf for as many leading entries as fit. They are sorted and distinct, and not none. */
extern BltLeafShape blt_leaf_plan(const BltEntry *entries, size_t count, size_t room);

/*
 * Shapes a leaf for some of the entries of another, and not none. It is never the larger of the
 * two, which blt_leaf_plan does not promise.
 */
extern BltLeafShape blt_leaf_plan_subset(const BltLeafShape *whole, const BltEntry *entries,
										 size_t count);

extern size_t blt_leaf_size(const BltLeafShape *shape);

/* Writes the blt_leaf_size bytes of the entries that the shape was planned for. */
extern void blt_leaf_encode(const BltLeafShape *planned, const BltEntry *entries, uint8_t *bytes);

/*
 * Prefetches what a search is likely to read, if the leaf fills its room and the prefix lies "part"
 * of the way through "whole". It reads nothing, so its cache misses all overlap.
 */
extern void blt_leaf_prefetch(const uint8_t *bytes, size_t room, uint64_t part, uint64_t whole);

/* Checks the header. If it passes, nothing below reads out of bounds, whatever the rest holds. */
extern bool blt_leaf_open(const uint8_t *bytes, size_t size, BltLeaf *leaf);

/* Writes shape.count entries. False if they are not in order, or the leaf is otherwise unsound. */
extern bool blt_leaf_decode(const BltLeaf *opened, BltEntry *entries);

/* The TIDs of the entries that have from.prefix, from from.tid on and in order, up to "room". */
extern size_t blt_leaf_find(const BltLeaf *leaf, BltEntry from, uint64_t *tids, size_t room);

#endif
