/*
 * The body of a bitset past its metadata: the segments' data, their directory, and in format 2 the
 * marks. Format 1 is the case with no lists and no marks, whose directory counts in words.
 */
#ifndef BLT_BITSET_SEGMENTS_H
#define BLT_BITSET_SEGMENTS_H

#include "core/bitset/bitset.h"

/* Words are numbered by their first id divided by 64. */
#define BLT_FIRST_WORD (-(INT64_C(1) << 57))
#define BLT_END_WORD (INT64_C(1) << 57)

/*
 * The two rules that make format 1 canonical. Fewer segments mean faster probes, so a bitmap takes
 * in as many empty words as 24 bytes a member allow, and a run is only cut out where that saves a
 * good deal more than its entries cost.
 */
#define BLT_MAX_GAP_WORDS 2
#define BLT_MIN_RUN_WORDS 16

/*
 * An entry is where the segment's data starts, and its first id. The start in the next entry ends
 * the segment, so the directory closes with one start more.
 */
#define BLT_START_BYTES 4
#define BLT_ENTRY_BYTES 12

/*
 * A segment's kind is in the low bits of its first id, which is a multiple of 64. That of a list is
 * the width of its offsets, from 2 to 8 bytes, plus BLT_WITH_LENGTHS if each begins a range.
 */
#define BLT_BITMAP 0
#define BLT_RUN 1
#define BLT_WITH_LENGTHS 16
#define BLT_LENGTH_BYTES 2
#define BLT_MAX_LIST_BYTES 8192

/* An item is read with whole loads, up to this far past a list's end. The directory is longer. */
#define BLT_LIST_SLACK 10

/* A mark is the first id of a chunk, and the number of members before that. */
#define BLT_MARK_BYTES 16

/* The entries in one slice of a directory: about a TOAST chunk. */
#define BLT_SLICE_ENTRIES 160

#define BLT_BAD_DIRECTORY "its directory of segments is inconsistent"
#define BLT_BAD_LIST "a list of members is out of order"
#define BLT_BAD_COUNT "its count of members is wrong"

BLT_INLINE int64_t
blt_lesser(int64_t a, int64_t b)
{
	return a < b ? a : b;
}

BLT_INLINE int64_t
blt_greater(int64_t a, int64_t b)
{
	return a > b ? a : b;
}

BLT_INLINE int64_t
blt_word_of(int64_t id)
{
	return id >> 6;
}

BLT_INLINE uint64_t
blt_bit_of(int64_t id)
{
	return UINT64_C(1) << (id & 63);
}

BLT_INLINE uint64_t
blt_data_offset(bool is_format2)
{
	return is_format2 ? BLT_FORMAT2_META_BYTES : BLT_FORMAT1_META_BYTES;
}

BLT_INLINE uint64_t
blt_directory_offset(BltBitsetMeta meta)
{
	return blt_data_offset(meta.is_format2) + meta.data_size;
}

/* The size of a body up to its marks. */
BLT_INLINE uint64_t
blt_unmarked_size(bool is_format2, uint64_t segments, uint64_t data_size)
{
	return blt_data_offset(is_format2) + data_size + BLT_ENTRY_BYTES * segments + BLT_START_BYTES;
}

typedef struct BltDirectoryEntry
{
	int64_t first_word;
	uint64_t start; /* its data is the body's bytes from start to end - 1 */
	uint64_t end;
	uint8_t kind;
} BltDirectoryEntry;

BLT_INLINE int64_t
blt_entry_word(const uint8_t *directory, size_t segment)
{
	return blt_word_of(
		(int64_t) blt_load64(directory + segment * BLT_ENTRY_BYTES + BLT_START_BYTES));
}

BLT_INLINE BltDirectoryEntry
blt_entry(BltBitsetMeta meta, const uint8_t *directory, size_t segment)
{
	const uint8_t *at = directory + segment * BLT_ENTRY_BYTES;
	uint64_t data = blt_data_offset(meta.is_format2);
	int unit = meta.is_format2 ? 0 : 3;

	return (BltDirectoryEntry){.first_word = blt_entry_word(at, 0),
							   .start = data + ((uint64_t) blt_load32(at) << unit),
							   .end = data + ((uint64_t) blt_load32(at + BLT_ENTRY_BYTES) << unit),
							   .kind = at[BLT_START_BYTES] & 63};
}

/* Is the entry of a known kind, with data among the set's? */
BLT_INLINE bool
blt_entry_is_sound(BltBitsetMeta meta, BltDirectoryEntry entry)
{
	const uint64_t widths = 0x1FC;
	uint64_t kinds =
		1 << BLT_BITMAP | 1 << BLT_RUN | (meta.has_lists ? widths | widths << BLT_WITH_LENGTHS : 0);

	return (entry.start < entry.end) & (entry.end <= blt_directory_offset(meta)) &
		   (kinds >> entry.kind);
}

/* The last of "count" entries that begins at or before the word; failing that, the first. */
BLT_INLINE size_t
blt_find_entry(const uint8_t *directory, size_t count, int64_t word)
{
	size_t found = 0;

	for (; count > 1; count -= count / 2)
	{
		size_t middle = found + count / 2;

		found = blt_entry_word(directory, middle) <= word ? middle : found;
	}
	return found;
}

/* The same in a set that is read by slices, is not empty, and has members beyond the word. */
extern size_t blt_find_entry_by_slices(BltValue *set, int64_t word, BltDirectoryEntry *entry);

/* The items of a list: each an offset from the segment's first id, and perhaps a length less 1. */
typedef struct BltItems
{
	const uint8_t *bytes;
	uint64_t offset_mask;
	uint32_t count;
	uint16_t length_mask;
	uint8_t width;
	uint8_t stride;
} BltItems;

BLT_INLINE BltItems
blt_items(BltDirectoryEntry entry, const uint8_t *bytes)
{
	uint8_t width = entry.kind % BLT_WITH_LENGTHS;
	bool with_lengths = entry.kind & BLT_WITH_LENGTHS;
	uint8_t stride = width + with_lengths * BLT_LENGTH_BYTES;

	return (BltItems){.bytes = bytes,
					  .offset_mask = UINT64_MAX >> (64 - 8 * width),
					  .count = (uint32_t) (entry.end - entry.start) / stride,
					  .length_mask = with_lengths ? UINT16_MAX : 0,
					  .width = width,
					  .stride = stride};
}

BLT_INLINE uint64_t
blt_item_offset(const BltItems *items, size_t item)
{
	return blt_load64(items->bytes + item * items->stride) & items->offset_mask;
}

/* How many ids follow the item's first. */
BLT_INLINE uint16_t
blt_item_extent(const BltItems *items, size_t item)
{
	return blt_load16(items->bytes + item * items->stride + items->width) & items->length_mask;
}

/* The last item from "found" on that begins at or before the offset; failing that, "found". */
BLT_INLINE size_t
blt_find_item(const BltItems *items, size_t found, uint64_t offset)
{
	for (size_t left = items->count - found; left > 1; left -= left / 2)
		found = blt_item_offset(items, found + left / 2) <= offset ? found + left / 2 : found;
	return found;
}

/* The metadata that the set has, or would have, in format 1; and the size of that body. */
extern uint64_t blt_bitset_format1_meta(const BltValue *set, uint8_t *meta);

extern const char *blt_bitset_check_meta(const BltValue *set);
extern const char *blt_bitset_check_body(const BltValue *set);

#endif
