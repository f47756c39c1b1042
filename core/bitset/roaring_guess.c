/*
 * Recognizes the forms in which other programs wrap a Roaring bitmap, by their first bytes.
 *
 * Delta Lake's protocol and Iceberg's Puffin specification define a deletion vector alike: a magic
 * number and a portable 64-bit bitmap. In a file, its size stands before it and a CRC-32 after it,
 * both big-endian. Java's two older forms are defined by the library that writes them.
 */
#include "core/bitset/roaring.h"

#define VECTOR_MAGIC 1681511377
#define NATIVE_VECTOR_MAGIC 1681511376
#define VECTOR_MAGIC_IN_Z85 "^Bg9^"
#define DELTA_FILE_VERSION 1
#define PUFFIN_MAGIC "PFA1"

/* The size of a magic number, a size, a CRC-32, and a count in the older forms. */
#define WORD_BYTES ((size_t) 4)

/* The root of Roaring64Bitmap's tree is one of five kinds of node. */
#define TREE_NODE_KINDS 5

typedef struct Bytes
{
	const uint8_t *start;
	size_t size;
} Bytes;

static Bytes
after(Bytes bytes, size_t count)
{
	count = count < bytes.size ? count : bytes.size;
	return (Bytes){bytes.start + count, bytes.size - count};
}

static bool
begins_with(Bytes bytes, const char *text)
{
	return bytes.size >= strlen(text) && memcmp(bytes.start, text, strlen(text)) == 0;
}

static uint32_t
big_endian(const uint8_t *word)
{
	return __builtin_bswap32(blt_load32(word));
}

static bool
is_bitmap(Bytes bytes)
{
	return bytes.size >= BLT_ROARING_LEAST_BYTES &&
		   (blt_load32(bytes.start) == BLT_ROARING_COOKIE ||
			blt_load16(bytes.start) == BLT_ROARING_RUN_COOKIE);
}

static bool
is_bitmap64(Bytes bytes)
{
	const size_t first = BLT_ROARING_COUNT_BYTES + BLT_ROARING_KEY_BYTES;

	if (bytes.size == BLT_ROARING_COUNT_BYTES)
		return blt_load64(bytes.start) == 0;
	return is_bitmap(after(bytes, first)) && blt_load64(bytes.start) <= bytes.size / first;
}

static bool
is_vector(Bytes bytes)
{
	return bytes.size >= WORD_BYTES && blt_load32(bytes.start) == VECTOR_MAGIC;
}

/* Tells whether a vector's size, the vector and its checksum take up all the bytes. */
static bool
is_one_stored_vector(Bytes bytes)
{
	return is_vector(after(bytes, WORD_BYTES)) &&
		   big_endian(bytes.start) == bytes.size - 2 * WORD_BYTES;
}

/*
 * Delta's older, "native" vector has a count, and for each 2^32 rows a size and a 32-bit bitmap.
 * Its library writes those numbers little-endian, and its protocol's example big-endian.
 */
static bool
is_native_vector(Bytes bytes)
{
	const uint8_t *count = after(bytes, WORD_BYTES).start;

	return is_bitmap(after(bytes, 3 * WORD_BYTES)) &&
		   ((blt_load32(bytes.start) == NATIVE_VECTOR_MAGIC && blt_load32(count) == 1) ||
			(big_endian(bytes.start) == NATIVE_VECTOR_MAGIC && big_endian(count) == 1));
}

/*
 * Roaring64NavigableMap writes a byte that says whether ids are signed, and a count. Each bucket
 * is then a key and a 32-bit bitmap. The count and the keys are big-endian.
 */
static BltRoaringForm
guess_java_map(Bytes bytes)
{
	Bytes buckets = after(bytes, 1 + WORD_BYTES);
	uint32_t count;

	if (bytes.size < 1 + WORD_BYTES || bytes.start[0] > 1)
		return BLT_FORM_UNKNOWN;
	count = big_endian(bytes.start + 1);
	if (count == 0 ? buckets.size > 0 : !is_bitmap(after(buckets, BLT_ROARING_KEY_BYTES)))
		return BLT_FORM_UNKNOWN;
	return count == 1 && big_endian(buckets.start) == 0 ? BLT_FORM_JAVA_MAP_32 : BLT_FORM_JAVA_MAP;
}

/*
 * Roaring64Bitmap writes a zero byte if it is empty. Otherwise it writes a 1, its count of keys and
 * a tree of them. It ends with its count of containers, which is the same, and eight more bytes.
 */
static bool
is_java_tree(Bytes bytes)
{
	const size_t count_bytes = sizeof(uint64_t);

	if (bytes.size <= 1 + 3 * count_bytes)
		return bytes.size == 1 && bytes.start[0] == 0;
	return bytes.start[0] == 1 && bytes.start[1 + count_bytes] < TREE_NODE_KINDS &&
		   blt_load64(bytes.start + 1) > 0 &&
		   blt_load64(bytes.start + 1) == blt_load64(bytes.start + bytes.size - 2 * count_bytes);
}

BltRoaringForm
blt_guess_roaring_form(const uint8_t *start, size_t size)
{
	Bytes bytes = {start, size};

	if (is_bitmap64(bytes))
		return BLT_FORM_PORTABLE_64;
	if (is_bitmap(bytes))
		return BLT_FORM_PORTABLE_32;
	if (is_vector(bytes))
		return BLT_FORM_VECTOR;
	if (is_one_stored_vector(bytes))
		return BLT_FORM_STORED_VECTOR;
	if (is_vector(after(bytes, WORD_BYTES)))
		return BLT_FORM_MISCUT_VECTOR;
	if (is_vector(after(bytes, 1 + WORD_BYTES)) && start[0] == DELTA_FILE_VERSION)
		return BLT_FORM_DELTA_FILE;
	if (begins_with(bytes, PUFFIN_MAGIC))
		return BLT_FORM_PUFFIN_FILE;
	if (begins_with(bytes, VECTOR_MAGIC_IN_Z85))
		return BLT_FORM_VECTOR_IN_Z85;
	if (is_native_vector(bytes))
		return BLT_FORM_NATIVE_VECTOR;
	return is_java_tree(bytes) ? BLT_FORM_JAVA_TREE : guess_java_map(bytes);
}
