/*
 * Elias-Fano coding of a leaf. Entry i sets bit (bucket + i) of the high bits, so each bucket is a
 * stretch of ones that a zero ends. A skip table gives the number of entries before every 128th
 * bucket. A search therefore reads the header, a few words of high bits, and the low bits of about
 * one entry.
 */
#include "core/postings/leaf.h"

#define HEADER_SIZE 24
#define SKIP_BUCKETS 128

/* No bucket has more bits, even in a damaged leaf: the high bits have fewer than 2^17 places. */
#define BUCKET_BITS 17

/* Fields are read with 8-byte loads, so this much follows the last. */
#define PADDING 8

/* Planning tries this many more entries at once, until they no longer fit. */
#define PLAN_STRIDE 32

BLT_INLINE uint64_t
low_mask(unsigned bits)
{
	return (UINT64_C(1) << bits) - 1;
}

BLT_INLINE uint32_t
load16(const uint8_t *at)
{
	return at[0] | (uint32_t) at[1] << 8;
}

BLT_INLINE void
store16(uint8_t *at, uint32_t number)
{
	at[0] = (uint8_t) number;
	at[1] = (uint8_t) (number >> 8);
}

/* Without the instruction, the compiler's own count is a call into a library. */
BLT_INLINE unsigned
count_ones(uint64_t word)
{
	word -= word >> 1 & UINT64_C(0x5555555555555555);
	word = (word & UINT64_C(0x3333333333333333)) + (word >> 2 & UINT64_C(0x3333333333333333));
	word = (word + (word >> 4)) & UINT64_C(0x0F0F0F0F0F0F0F0F);
	return (unsigned) (word * UINT64_C(0x0101010101010101) >> 56);
}

/* The position of the one that has "rank" ones below it, which must exist. */
BLT_INLINE unsigned
select_one(uint64_t word, unsigned rank)
{
	unsigned position = 0;

	for (unsigned width = 32; width >= 8; width /= 2)
	{
		unsigned below = count_ones(word >> position & low_mask(width));
		unsigned beyond = -(unsigned) (rank >= below);

		position += width & beyond;
		rank -= below & beyond;
	}
	for (word >>= position; rank > 0; rank--)
		word &= word - 1;
	return position + __builtin_ctzll(word);
}

BLT_INLINE size_t
skip_count(const BltLeafShape *shape)
{
	return (shape->buckets + SKIP_BUCKETS - 1) / SKIP_BUCKETS;
}

BLT_INLINE size_t
high_words(const BltLeafShape *shape)
{
	return (shape->count + shape->buckets + 63) / 64;
}

BLT_INLINE size_t
high_start(const BltLeafShape *shape)
{
	return HEADER_SIZE + 2 * skip_count(shape);
}

BLT_INLINE size_t
low_start(const BltLeafShape *shape)
{
	return high_start(shape) + 8 * high_words(shape);
}

size_t
blt_leaf_size(const BltLeafShape *shape)
{
	size_t low_bits = (size_t) shape->count * (shape->low_prefix_bits + shape->low_row_bits);

	return low_start(shape) + (low_bits + 7) / 8 + PADDING;
}

BLT_INLINE uint64_t
row_of(const BltLeafShape *shape, uint64_t tid)
{
	return (uint64_t) (blt_tid_block(tid) - shape->first_block) * shape->stride +
		   blt_tid_offset(tid) - 1;
}

BLT_INLINE uint64_t
tid_of(const BltLeafShape *shape, uint64_t row)
{
	uint64_t blocks = shape->row_bits <= 32 ? (uint32_t) row / shape->stride : row / shape->stride;

	return blt_tid(shape->first_block + (uint32_t) blocks,
				   (uint32_t) (row - blocks * shape->stride) + 1);
}

/* The bucket of an entry, given how far its prefix is from the leaf's first, and its row number. */
BLT_INLINE uint64_t
bucket_of(const BltLeafShape *shape, uint64_t distance, uint64_t row)
{
	return distance >> shape->low_prefix_bits << (shape->row_bits - shape->low_row_bits) |
		   row >> shape->low_row_bits;
}

/* Planning */

/* What the first "count" entries span. */
typedef struct Extent
{
	size_t count;
	uint64_t least_tid;
	uint64_t greatest_tid;
	uint32_t greatest_offset;
} Extent;

/* Returns the extent of the first "count" entries, given that of fewer. */
static Extent
extended(Extent extent, const BltEntry *entries, size_t count)
{
	for (; extent.count < count; extent.count++)
	{
		uint64_t tid = entries[extent.count].tid;
		uint32_t offset = blt_tid_offset(tid);

		extent.least_tid = tid < extent.least_tid ? tid : extent.least_tid;
		extent.greatest_tid = tid > extent.greatest_tid ? tid : extent.greatest_tid;
		extent.greatest_offset = offset > extent.greatest_offset ? offset : extent.greatest_offset;
	}
	return extent;
}

/*
 * Chooses the smallest coding for an extent. One more low bit costs a bit an entry and halves the
 * buckets, so it pays while there are more than two buckets an entry.
 */
static BltLeafShape
shape_for(const Extent *extent, const BltEntry *entries)
{
	BltLeafShape shape = {.first_prefix = entries[0].prefix,
						  .first_block = blt_tid_block(extent->least_tid),
						  .stride = extent->greatest_offset,
						  .count = (uint32_t) extent->count};
	BltEntry last = entries[shape.count - 1];
	uint64_t distance = last.prefix - shape.first_prefix;
	uint64_t row = row_of(&shape, last.tid);
	unsigned bucket_bits = blt_bit_length(2 * extent->count);
	unsigned width;

	shape.row_bits = blt_bit_length(row_of(&shape, extent->greatest_tid));
	width = shape.row_bits + blt_bit_length(distance);
	for (unsigned low = width > bucket_bits ? width - bucket_bits : 0;; low++)
	{
		shape.low_row_bits = low < shape.row_bits ? low : shape.row_bits;
		shape.low_prefix_bits = low - shape.low_row_bits;
		shape.buckets = (uint32_t) bucket_of(&shape, distance, row) + 1;
		if (shape.buckets <= 2 * shape.count)
			return shape;
	}
}

BltLeafShape
blt_leaf_plan(const BltEntry *entries, size_t count, size_t room)
{
	Extent fitting = extended((Extent){.least_tid = BLT_ENTRY_END}, entries, 1);

	if (count > BLT_LEAF_MAX_ENTRIES)
		count = BLT_LEAF_MAX_ENTRIES;
	for (size_t more = PLAN_STRIDE; more > 0 && fitting.count < count;)
	{
		Extent tried =
			extended(fitting, entries, fitting.count + more < count ? fitting.count + more : count);
		BltLeafShape shape = shape_for(&tried, entries);

		if (blt_leaf_size(&shape) <= room)
			fitting = tried;
		else
			more /= 2;
	}
	return shape_for(&fitting, entries);
}

/* In the same coding each entry takes the same low bits, and the last one's bucket cannot rise. */
BltLeafShape
blt_leaf_plan_subset(const BltLeafShape *whole, const BltEntry *entries, size_t count)
{
	BltLeafShape shape = *whole;
	BltEntry last = entries[count - 1];

	shape.first_prefix = entries[0].prefix;
	shape.count = (uint32_t) count;
	shape.buckets =
		(uint32_t) bucket_of(&shape, last.prefix - shape.first_prefix, row_of(&shape, last.tid)) +
		1;
	return shape;
}

/* Writing */

typedef struct BitWriter
{
	uint8_t *at;
	uint64_t word;
	unsigned filled; /* under 8 between calls */
} BitWriter;

/* A field must fit in one word, beside the up to 7 bits that are left of the one before. */
#define WIDEST_FIELD 56

BLT_INLINE void
put_bits(BitWriter *writer, uint64_t field, unsigned width)
{
	writer->word |= field << writer->filled;
	writer->filled += width;
	blt_store64(writer->at, writer->word);
	writer->at += writer->filled / 8;
	writer->word >>= writer->filled & ~7U;
	writer->filled %= 8;
}

/* Works out the skip table from the high bits. It fills "skips", or if that is NULL verifies
 * "check". */
static bool
make_skips(const BltLeafShape *shape, const uint8_t *high, const uint8_t *check, uint8_t *skips)
{
	size_t word = 0;
	uint32_t zeros = 0; /* before that word */

	for (size_t skip = 0; skip < skip_count(shape); skip++)
	{
		uint32_t bucket = (uint32_t) skip * SKIP_BUCKETS;
		uint32_t before = 0;

		for (; bucket > 0; word++)
		{
			uint64_t bits;

			if (word == high_words(shape))
				return false;
			bits = ~blt_load64(high + 8 * word);
			if (zeros + count_ones(bits) >= bucket)
			{
				before = (uint32_t) (64 * word) + select_one(bits, bucket - zeros - 1) + 1 - bucket;
				break;
			}
			zeros += count_ones(bits);
		}
		if (skips != NULL)
			store16(skips + 2 * skip, before);
		else if (load16(check + 2 * skip) != before)
			return false;
	}
	return true;
}

void
blt_leaf_encode(const BltLeafShape *planned, const BltEntry *entries, uint8_t *bytes)
{
	const BltLeafShape shape = *planned; /* a copy, which stores of bytes cannot alias */
	const unsigned width = shape.low_prefix_bits + shape.low_row_bits;
	uint8_t *high = bytes + high_start(&shape);
	BitWriter low = {.at = bytes + low_start(&shape)};
	uint64_t word = 0;
	size_t word_number = 0;

	memset(bytes, 0, blt_leaf_size(&shape));
	blt_store64(bytes, shape.first_prefix);
	blt_store32(bytes + 8, shape.first_block);
	store16(bytes + 12, shape.stride);
	store16(bytes + 14, shape.count);
	store16(bytes + 16, shape.buckets);
	bytes[18] = (uint8_t) shape.row_bits;
	bytes[19] = (uint8_t) shape.low_prefix_bits;
	bytes[20] = (uint8_t) shape.low_row_bits;

	for (size_t i = 0; i < shape.count; i++)
	{
		uint64_t distance = entries[i].prefix - shape.first_prefix;
		uint64_t row = row_of(&shape, entries[i].tid);
		uint64_t low_prefix = distance & low_mask(shape.low_prefix_bits);
		uint64_t low_row = row & low_mask(shape.low_row_bits);
		size_t position = bucket_of(&shape, distance, row) + i;

		word = (position / 64 == word_number ? word : 0) | UINT64_C(1) << position % 64;
		word_number = position / 64;
		blt_store64(high + 8 * word_number, word);
		if (width <= WIDEST_FIELD)
			put_bits(&low, low_prefix << shape.low_row_bits | low_row, width);
		else
		{
			put_bits(&low, low_row, shape.low_row_bits);
			put_bits(&low, low_prefix, shape.low_prefix_bits);
		}
	}
	make_skips(&shape, high, NULL, bytes + HEADER_SIZE);
}

/* Reading */

#define CACHE_LINE 64

/* At the default bits, the high bits are about a twelfth of a leaf. */
void
blt_leaf_prefetch(const uint8_t *bytes, size_t room, uint64_t part, uint64_t whole)
{
	double share = part < whole ? (double) part / (double) whole : 0;
	size_t high_size = room / 12;
	size_t high = HEADER_SIZE + CACHE_LINE / 2 + (size_t) (share * (double) high_size);
	size_t low = HEADER_SIZE + high_size + (size_t) (share * (double) (room - high_size));

	__builtin_prefetch(bytes + HEADER_SIZE);
	for (size_t at = high - CACHE_LINE / 2; at <= high + CACHE_LINE / 2; at += CACHE_LINE)
		__builtin_prefetch(bytes + at);
	for (size_t at = low - 2 * CACHE_LINE; at <= low + 2 * CACHE_LINE && at < room;
		 at += CACHE_LINE)
		__builtin_prefetch(bytes + at);
}

bool
blt_leaf_open(const uint8_t *bytes, size_t size, BltLeaf *leaf)
{
	BltLeafShape *shape = &leaf->shape;

	if (size < HEADER_SIZE)
		return false;
	*shape = (BltLeafShape){.first_prefix = blt_load64(bytes),
							.first_block = blt_load32(bytes + 8),
							.stride = load16(bytes + 12),
							.count = load16(bytes + 14),
							.buckets = load16(bytes + 16),
							.row_bits = bytes[18],
							.low_prefix_bits = bytes[19],
							.low_row_bits = bytes[20]};
	if (shape->first_prefix >= BLT_ENTRY_END || shape->stride == 0 || shape->count == 0 ||
		shape->count > BLT_LEAF_MAX_ENTRIES || shape->buckets == 0 ||
		shape->row_bits > BLT_ENTRY_BITS || shape->low_prefix_bits > BLT_ENTRY_BITS ||
		shape->low_row_bits > shape->row_bits ||
		(shape->low_prefix_bits > 0 && shape->low_row_bits < shape->row_bits) ||
		(bytes[21] | bytes[22] | bytes[23]) != 0 || blt_leaf_size(shape) != size)
		return false;
	leaf->skips = bytes + HEADER_SIZE;
	leaf->high = bytes + high_start(shape);
	leaf->low = bytes + low_start(shape);
	return true;
}

BLT_INLINE uint64_t
get_bits(const uint8_t *bytes, size_t position, unsigned width)
{
	return blt_load64(bytes + position / 8) >> position % 8 & low_mask(width);
}

/* Entry i, given its bucket, as the distance of its prefix from the first, and its row number. */
BLT_INLINE void
get_entry(const BltLeaf *leaf, size_t i, uint64_t bucket, uint64_t *distance, uint64_t *row)
{
	const BltLeafShape *shape = &leaf->shape;
	unsigned high_row_bits = shape->row_bits - shape->low_row_bits;
	unsigned width = shape->low_prefix_bits + shape->low_row_bits;
	size_t position = i * width;

	/* Nearly always the entry's whole number fits in a word. */
	if (width + BUCKET_BITS <= 64)
	{
		uint64_t number = bucket << width | get_bits(leaf->low, position, width);

		*row = number & low_mask(shape->row_bits);
		*distance = number >> shape->row_bits;
		return;
	}
	*row = (bucket & low_mask(high_row_bits)) << shape->low_row_bits |
		   get_bits(leaf->low, position, shape->low_row_bits);
	*distance = bucket >> high_row_bits << shape->low_prefix_bits |
				get_bits(leaf->low, position + shape->low_row_bits, shape->low_prefix_bits);
}

bool
blt_leaf_decode(const BltLeaf *opened, BltEntry *entries)
{
	const BltLeaf leaf = *opened;
	const BltLeafShape *shape = &leaf.shape;
	const uint64_t rows = ((UINT64_C(1) << 32) - shape->first_block) * shape->stride;
	BltEntry previous = {0, 0};
	bool sound = true;
	uint64_t bucket = 0;
	uint64_t distance = 0;
	size_t i = 0;

	for (size_t word = 0; word < high_words(shape); word++)
	{
		uint64_t bits = blt_load64(leaf.high + 8 * word);

		if (count_ones(bits) > shape->count - i)
			return false;
		for (; bits != 0; bits &= bits - 1, i++)
		{
			BltEntry entry;
			uint64_t row;

			bucket = 64 * word + __builtin_ctzll(bits) - i;
			get_entry(&leaf, i, bucket, &distance, &row);
			entry = (BltEntry){shape->first_prefix + distance, tid_of(shape, row)};
			sound &= blt_entry_less(previous, entry);
			sound &= row < rows;
			entries[i] = previous = entry;
		}
	}
	return sound && i == shape->count && bucket + 1 == shape->buckets &&
		   entries[0].prefix == shape->first_prefix && previous.prefix < BLT_ENTRY_END &&
		   make_skips(shape, leaf.high, leaf.skips, NULL);
}

/* Where a bucket's ones start in the high bits; past their end if the leaf is unsound. */
BLT_INLINE size_t
bucket_start(const BltLeaf *leaf, uint32_t bucket)
{
	uint32_t skip = bucket / SKIP_BUCKETS;
	size_t position = (size_t) skip * SKIP_BUCKETS + load16(leaf->skips + 2 * (size_t) skip);
	unsigned zeros = bucket % SKIP_BUCKETS; /* still to pass */

	while (zeros > 0 && position / 64 < high_words(&leaf->shape))
	{
		uint64_t bits = ~blt_load64(leaf->high + position / 64 * 8) >> position % 64;
		unsigned here = count_ones(bits);

		if (here >= zeros)
			return position + select_one(bits, zeros - 1) + 1;
		zeros -= here;
		position += 64 - position % 64;
	}
	return position;
}

/* The least row number whose TID is not below this one, which need not be a valid TID. */
BLT_INLINE uint64_t
least_row(const BltLeafShape *shape, uint64_t tid)
{
	uint32_t before = blt_tid_offset(tid) > 0 ? blt_tid_offset(tid) - 1 : 0;

	if (blt_tid_block(tid) < shape->first_block)
		return 0;
	return ((tid >> BLT_OFFSET_BITS) - shape->first_block) * shape->stride +
		   (before < shape->stride ? before : shape->stride);
}

size_t
blt_leaf_find(const BltLeaf *leaf, BltEntry from, uint64_t *restrict tids, size_t room)
{
	const BltLeafShape *shape = &leaf->shape;
	uint64_t wanted = from.prefix - shape->first_prefix;
	uint64_t first_row = least_row(shape, from.tid);
	uint64_t last_bucket = shape->buckets - 1;
	uint64_t bucket;
	size_t position;
	size_t i;
	size_t found = 0;

	if (from.prefix < shape->first_prefix || from.tid >= BLT_ENTRY_END ||
		first_row >> shape->row_bits != 0 ||
		wanted >> shape->low_prefix_bits > last_bucket >> (shape->row_bits - shape->low_row_bits))
		return 0;
	bucket = bucket_of(shape, wanted, first_row);
	if (bucket > last_bucket)
		return 0;
	if (bucket_of(shape, wanted, low_mask(shape->row_bits)) < last_bucket)
		last_bucket = bucket_of(shape, wanted, low_mask(shape->row_bits));

	position = bucket_start(leaf, (uint32_t) bucket);
	i = position - bucket;
	for (size_t word = position / 64; word < high_words(shape); word++, position = 0)
	{
		uint64_t bits = blt_load64(leaf->high + 8 * word) & ~low_mask(position % 64);

		for (; bits != 0; bits &= bits - 1, i++)
		{
			uint64_t distance;
			uint64_t row;

			bucket = 64 * word + __builtin_ctzll(bits) - i;
			if (bucket > last_bucket || i >= shape->count || found == room)
				return found;
			get_entry(leaf, i, bucket, &distance, &row);
			if (distance > wanted)
				return found;
			if (distance == wanted && row >= first_row)
				tids[found++] = tid_of(shape, row);
		}
	}
	return found;
}
