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

#define BLT_ROARING_LEAST_BYTES 8 /* the empty 32-bit bitmap */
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

/* The forms in which programs write Roaring bitmaps. Only the portable ones are read. */
typedef enum BltRoaringForm
{
	BLT_FORM_UNKNOWN,
	BLT_FORM_PORTABLE_32,
	BLT_FORM_PORTABLE_64,
	BLT_FORM_VECTOR,		/* a deletion vector of Delta Lake or Iceberg */
	BLT_FORM_STORED_VECTOR, /* the same between its size and its checksum */
	BLT_FORM_MISCUT_VECTOR, /* the same, with more or fewer bytes than that */
	BLT_FORM_VECTOR_IN_Z85,
	BLT_FORM_NATIVE_VECTOR, /* Delta's older form, for fewer than 2^32 rows */
	BLT_FORM_DELTA_FILE,
	BLT_FORM_PUFFIN_FILE,
	BLT_FORM_JAVA_MAP_32, /* Roaring64NavigableMap's older form, with ids below 2^32 */
	BLT_FORM_JAVA_MAP,	  /* the same with any ids */
	BLT_FORM_JAVA_TREE,	  /* Roaring64Bitmap's form */
	BLT_FORM_COUNT
} BltRoaringForm;

/* Takes any bytes, and looks at a few of them. The answer is only good for a hint. */
extern BltRoaringForm blt_guess_roaring_form(const uint8_t *start, size_t size);

static inline BltRoaringForm
blt_portable_form(BltRoaringWidth width)
{
	return width == BLT_ROARING_32 ? BLT_FORM_PORTABLE_32 : BLT_FORM_PORTABLE_64;
}

/* Takes any bytes. Sets *fault to what is wrong with them, as a phrase, or to NULL. */
extern BltStatus blt_bitset_from_roaring(const uint8_t *bytes, size_t size, BltRoaringWidth width,
										 BltBuffer *out, const char **fault);

/*
 * Appends the bitmap, with each container in its smallest form. The set is in memory, and for 32
 * bits its metadata must say that all members fit.
 */
extern BltStatus blt_bitset_to_roaring(BltValue *set, BltRoaringWidth width, BltBuffer *out);

#endif
