/*
 * An exact set of 64-bit integers. docs/formats.md has the bytes. From the bottom up:
 *
 *     segments.h        the layout of a body, which is a directory of bitmaps, runs and lists
 *     chunk.h           the members among 65,536 ids, which is the unit of all work
 *     cursor.h          reads a body of either format as chunks
 *     writer.h          stores chunks in format 2, each in its smallest form
 *     segment_writer.h  lays out segments; given only words, it writes format 1
 *     members.h, list.h and roaring.h  a set as ids, as text, and in Roaring's formats
 *
 * Format 1 has one encoding for each set, and so defines the outside form, the order and the hash.
 * Format 2 is what tables store. Equal sets need not have equal bytes in it.
 *
 * These functions take values whose metadata was checked. At most one of them may be read by
 * slices. If they meet damage past the metadata they set the value's fault, and their result is
 * void. A result is BLT_TOO_BIG if either format would pass the buffer's limit: format 1 is what a
 * dump holds.
 */
#ifndef BLT_BITSET_H
#define BLT_BITSET_H

#include "core/value.h"

#define BLT_FORMAT1_META_BYTES 32
#define BLT_FORMAT2_META_BYTES 40

/* Flags above the count of segments. */
#define BLT_IS_FORMAT2 (UINT32_C(1) << 31)
#define BLT_HAS_LISTS (UINT32_C(1) << 30)

typedef struct BltBitsetMeta
{
	bool is_format2;
	bool has_lists;
	uint32_t segments;	  /* zero only if the set is empty */
	uint64_t data_size;	  /* of all segments, in bytes */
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
	uint32_t first = blt_load32(set->meta);
	bool is_format2 = first & BLT_IS_FORMAT2;

	return (BltBitsetMeta){.is_format2 = is_format2,
						   .has_lists = first & BLT_HAS_LISTS,
						   .segments = first & (BLT_HAS_LISTS - 1),
						   .data_size = (uint64_t) blt_load32(set->meta + 4)
										<< (is_format2 ? 0 : 3),
						   .cardinality = blt_load64(set->meta + 8),
						   .min = (int64_t) blt_load64(set->meta + 16),
						   .max = (int64_t) blt_load64(set->meta + 24)};
}

/* A number of members, from 0 to 2^64. */
typedef struct BltBitsetCount
{
	uint64_t members; /* modulo 2^64 */
	bool is_all;
} BltBitsetCount;

/* Reads only the metadata. */
static inline BltBitsetCount
blt_bitset_count(const BltValue *set)
{
	BltBitsetMeta meta = blt_bitset_meta(set);

	return (BltBitsetCount){meta.cardinality, meta.segments > 0 && meta.cardinality == 0};
}

static inline double
blt_count_as_double(BltBitsetCount count)
{
	return count.is_all ? 0x1p64 : (double) count.members;
}

/* Has the set at most so many members? Reads only the metadata. */
static inline bool
blt_bitset_at_most(const BltValue *set, uint64_t members)
{
	return !blt_bitset_count(set).is_all && blt_bitset_count(set).members <= members;
}

/* Making sets (make.c, shift.c, sort.c). */

/* Both ends are included; the set is empty if "low" is the greater. */
extern BltStatus blt_bitset_from_range(int64_t low, int64_t high, BltBuffer *out);

/* From ids as blt_bitset_sort leaves them, repeats allowed. */
extern BltStatus blt_bitset_from_sorted(const int64_t *ids, size_t count, BltBuffer *out);

/* From little-endian words, of which the first holds the ids from 64 * first_word. */
extern BltStatus blt_bitset_from_bitmap(int64_t first_word, const uint8_t *words, size_t count,
										BltBuffer *out);

/* Adds "by" to every member. The caller has made sure that the least and the greatest can move. */
extern BltStatus blt_bitset_shift(BltValue *set, int64_t by, BltBuffer *out);

/* Are the ids in the order of their words? Their order within a word is of no account. */
extern bool blt_bitset_is_sorted(const int64_t *ids, size_t count);

/* Puts ids in the order of their words, in linear time. "spare" has room for as many. */
extern void blt_bitset_sort(int64_t *ids, size_t count, int64_t *spare);

/* The two formats (formats.c). Each function takes a set in either. */

extern BltStatus blt_bitset_to_format1(BltValue *set, BltBuffer *out);
extern BltStatus blt_bitset_to_format2(BltValue *set, BltBuffer *out);

/*
 * The order of the sets' format 1, by size and then by bytes, if their metadata decide it; else 0.
 */
extern int blt_bitset_compare_metas(const BltValue *a, const BltValue *b);

/* Two sets (combine.c). */

extern BltStatus blt_bitset_combine(BltBitsetOp op, BltValue *a, BltValue *b, BltBuffer *out);

/* Would the combination have a member? Stops at the first. */
extern bool blt_bitset_any(BltBitsetOp op, BltValue *a, BltValue *b);

/* How many members each combination would have. */
typedef struct BltBitsetCounts
{
	BltBitsetCount of[BLT_BITSET_SYMMETRIC_DIFFERENCE + 1];
} BltBitsetCounts;

extern BltBitsetCounts blt_bitset_counts(BltValue *a, BltValue *b);

/* Positions (rank.c). In format 1, which has no marks, these read all that comes before. */

/* The number of members that are less than the id. */
extern uint64_t blt_bitset_count_below(BltValue *set, int64_t id);

/* The member that has so many before it. The metadata must say that there is one. */
extern int64_t blt_bitset_select(BltValue *set, uint64_t position);

#endif
