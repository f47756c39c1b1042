/*
 * The portable Roaring formats, as RoaringFormatSpec defines them. A 32-bit bitmap is a header and
 * a container for each chunk. A 64-bit one is a count of buckets, and for each the top 32 bits of
 * its ids and a 32-bit bitmap. Its ids are unsigned, so our negative ones come last.
 */
#ifndef BLT_BITSET_ROARING_H
#define BLT_BITSET_ROARING_H

#include "core/bitset/bitset.h"

typedef enum BltRoaringWidth
{
	BLT_ROARING_32 = 32,
	BLT_ROARING_64 = 64
} BltRoaringWidth;

/* The first two bytes of a 32-bit bitmap, without and with run containers. */
#define BLT_ROARING_COOKIE 12346
#define BLT_ROARING_RUN_COOKIE 12347

#define BLT_ROARING_COUNT_BYTES 8 /* of buckets */
#define BLT_ROARING_KEY_BYTES 4	  /* of a bucket */
#define BLT_ROARING_BUCKET_CHUNKS 65536

/* A container that is not of runs is an array up to here, and beyond that a bitmap. */
#define BLT_ROARING_MAX_ARRAY 4096

/* Where the parts of a 32-bit bitmap begin. */
typedef struct BltRoaringLayout
{
	size_t descriptions; /* a key, and a count less 1, of 16 bits each */
	size_t offsets;		 /* of 32 bits each; a small bitmap with runs has none */
	size_t containers;
} BltRoaringLayout;

/* With runs, a bit for each container follows the cookie. Without, their count does. */
static inline BltRoaringLayout
blt_roaring_layout(size_t count, bool has_runs)
{
	size_t descriptions = 4 + (has_runs ? (count + 7) / 8 : 4);
	size_t offsets = descriptions + 4 * count;

	return (BltRoaringLayout){descriptions, offsets,
							  offsets + (has_runs && count < 4 ? 0 : 4 * count)};
}

/* Do the bytes begin as such a bitmap does? Only for hints. */
extern bool blt_looks_like_roaring(const uint8_t *bytes, size_t size, BltRoaringWidth width);

/* Takes any bytes. Sets *fault to what is wrong with them, as a phrase, or to NULL. */
extern BltStatus blt_bitset_from_roaring(const uint8_t *bytes, size_t size, BltRoaringWidth width,
										 BltBuffer *out, const char **fault);

/*
 * Appends the bitmap, with each container in its smallest form. The set is in memory, and for 32
 * bits its metadata must say that all members fit.
 */
extern BltStatus blt_bitset_to_roaring(BltValue *set, BltRoaringWidth width, BltBuffer *out);

#endif
