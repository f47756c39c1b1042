/* Statistics of a sorted list of 16-bit ids or ranges, and merges of two lists of ids. */
#include "core/bitset/id_lists.h"

#include "core/simd.h"

#if defined(BLT_HAVE_AVX2)
#include <immintrin.h>
#endif

#define MIN_RUN_IDS (64 * BLT_MIN_RUN_WORDS)

/* Where one list is this many times longer, the ids of the other are sought in it. */
#define SEARCH_RATIO 64

/* Adds the items from "done" on, which is not the first, to the statistics of those before. */
BLT_INLINE void
stats_scalar(BltListStats *stats, const BltChunk *list, size_t done)
{
	uint32_t least_step = list->form == BLT_CHUNK_OF_IDS ? 1 : 2;
	uint32_t previous = blt_chunk_item(list, done - 1).high;

	for (; done < list->count; done++)
	{
		BltRange item = blt_chunk_item(list, done);
		uint32_t step = item.low / 64 - previous / 64;
		bool apart = step > BLT_MAX_GAP_WORDS + 1;

		stats->members += item.high - item.low + 1;
		stats->ranges += item.low != previous + 1;
		stats->bitmaps += apart;
		stats->words += (apart ? 1 : step) + item.high / 64 - item.low / 64;
		stats->may_hold_run |= item.high - item.low + 1 >= MIN_RUN_IDS;
		stats->out_of_order |= item.low < previous + least_step;
		previous = item.high;
	}
}

#if defined(BLT_HAVE_AVX2)

#define LANES 8 /* of a merge */

BLT_TARGET_AVX2 BLT_INLINE __m256i
load_256(const uint8_t *at)
{
	return _mm256_loadu_si256((const __m256i *) at);
}

BLT_TARGET_AVX2 BLT_INLINE uint32_t
sum_32(__m256i lanes)
{
	__m128i sum = _mm_add_epi32(_mm256_castsi256_si128(lanes), _mm256_extracti128_si256(lanes, 1));

	sum = _mm_add_epi32(sum, _mm_srli_si128(sum, 8));
	return _mm_cvtsi128_si32(_mm_add_epi32(sum, _mm_srli_si128(sum, 4)));
}

BLT_TARGET_AVX2 BLT_INLINE uint32_t
sum_16(__m256i lanes)
{
	return sum_32(_mm256_madd_epi16(lanes, _mm256_set1_epi16(1)));
}

/* For more than 16 ids. The last vector overlaps the one before, and masks what that has seen. */
BLT_TARGET_AVX2 static void
id_stats_avx2(BltListStats *stats, const uint8_t *ids, size_t count)
{
	const __m256i lane = _mm256_setr_epi16(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16);
	const __m256i one = _mm256_set1_epi16(1);
	const __m256i zero = _mm256_setzero_si256();
	__m256i joined = zero;
	__m256i bitmaps = zero;
	__m256i words = zero;
	__m256i least_rise = one;

	for (size_t done = 1; done < count; done += 16)
	{
		size_t from = done + 16 <= count ? done : count - 16;
		__m256i fresh = _mm256_cmpgt_epi16(lane, _mm256_set1_epi16((short) (done - from)));
		__m256i id = load_256(ids + BLT_ID_BYTES * from);
		__m256i previous = load_256(ids + BLT_ID_BYTES * (from - 1));
		__m256i rise = _mm256_subs_epu16(id, previous);
		__m256i step =
			fresh & _mm256_sub_epi16(_mm256_srli_epi16(id, 6), _mm256_srli_epi16(previous, 6));
		__m256i apart = _mm256_cmpgt_epi16(step, _mm256_set1_epi16(BLT_MAX_GAP_WORDS + 1));

		least_rise = _mm256_min_epu16(least_rise, rise);
		joined = _mm256_sub_epi16(joined, fresh & _mm256_cmpeq_epi16(rise, one));
		bitmaps = _mm256_sub_epi16(bitmaps, apart);
		words = _mm256_add_epi16(words, _mm256_blendv_epi8(step, one, apart));
	}
	stats->members = count;
	stats->ranges = count - sum_16(joined);
	stats->bitmaps += sum_16(bitmaps);
	stats->words += sum_16(words);
	stats->out_of_order = _mm256_movemask_epi8(_mm256_cmpeq_epi16(least_rise, zero)) != 0;
}

/* The same for more than 8 ranges. */
BLT_TARGET_AVX2 static void
range_stats_avx2(BltListStats *stats, const uint8_t *ranges, size_t count)
{
	const __m256i lane = _mm256_setr_epi32(1, 2, 3, 4, 5, 6, 7, 8);
	const __m256i one = _mm256_set1_epi32(1);
	const __m256i last_id = _mm256_set1_epi32(UINT16_MAX);
	__m256i members = _mm256_setzero_si256();
	__m256i bitmaps = members;
	__m256i words = members;
	__m256i is_long = members;
	__m256i disorder = members;

	for (size_t done = 1; done < count; done += 8)
	{
		size_t from = done + 8 <= count ? done : count - 8;
		__m256i fresh = _mm256_cmpgt_epi32(lane, _mm256_set1_epi32((int) (done - from)));
		__m256i range = load_256(ranges + BLT_RANGE_BYTES * from);
		__m256i before = load_256(ranges + BLT_RANGE_BYTES * (from - 1));
		__m256i low = range & last_id;
		__m256i high = _mm256_adds_epu16(low, _mm256_srli_epi32(range, 16));
		__m256i previous = _mm256_adds_epu16(before & last_id, _mm256_srli_epi32(before, 16));
		__m256i length = _mm256_add_epi32(_mm256_sub_epi32(high, low), one);
		__m256i step = _mm256_sub_epi32(_mm256_srli_epi32(low, 6), _mm256_srli_epi32(previous, 6));
		__m256i apart = _mm256_cmpgt_epi32(step, _mm256_set1_epi32(BLT_MAX_GAP_WORDS + 1));
		__m256i further = _mm256_sub_epi32(_mm256_srli_epi32(high, 6), _mm256_srli_epi32(low, 6));

		members = _mm256_add_epi32(members, fresh & length);
		bitmaps = _mm256_sub_epi32(bitmaps, fresh & apart);
		words = _mm256_add_epi32(
			words, fresh & _mm256_add_epi32(_mm256_blendv_epi8(step, one, apart), further));
		is_long |= _mm256_cmpgt_epi32(length, _mm256_set1_epi32(MIN_RUN_IDS - 1));
		disorder |= _mm256_cmpgt_epi32(_mm256_add_epi32(previous, _mm256_set1_epi32(2)), low);
	}
	stats->members += sum_32(members);
	stats->ranges = count;
	stats->bitmaps += sum_32(bitmaps);
	stats->words += sum_32(words);
	stats->may_hold_run |= _mm256_movemask_epi8(is_long) != 0;
	stats->out_of_order = _mm256_movemask_epi8(disorder) != 0;
}

BLT_TARGET_AVX2 BLT_INLINE __m128i
load_ids(const uint8_t *at)
{
	return _mm_loadu_si128((const __m128i *) at);
}

/* Stores the lanes that the mask names, packed, and returns where they end. */
BLT_TARGET_AVX2 BLT_INLINE uint8_t *
store_lanes(uint8_t *out, __m128i ids, unsigned mask)
{
	static const uint64_t packing[16] = {
		0x0000,		0x0100,			0x0302,			0x03020100,		   0x0504,	   0x05040100,
		0x05040302, 0x050403020100, 0x0706,			0x07060100,		   0x07060302, 0x070603020100,
		0x07060504, 0x070605040100, 0x070605040302, 0x0706050403020100};
	__m128i low = _mm_shuffle_epi8(ids, _mm_loadl_epi64((const __m128i *) &packing[mask & 15]));
	__m128i high = _mm_shuffle_epi8(_mm_srli_si128(ids, 8),
									_mm_loadl_epi64((const __m128i *) &packing[mask >> 4]));

	_mm_storel_epi64((__m128i *) out, low);
	_mm_storel_epi64((__m128i *) (out + BLT_ID_BYTES * (size_t) __builtin_popcount(mask & 15)),
					 high);
	return out + BLT_ID_BYTES * (size_t) __builtin_popcount(mask);
}

/*
 * Copies ids, and fills their last vector and one more with a byte. Returns the end of their last.
 */
BLT_INLINE uint8_t *
copy_padded(uint8_t *to, const uint8_t *ids, size_t count, int padding)
{
	memcpy(to, ids, BLT_ID_BYTES * count);
	memset(to + BLT_ID_BYTES * count, padding, 2 * sizeof(__m128i));
	return to + BLT_ID_BYTES * blt_round_up(count, LANES);
}

/*
 * Compares eight ids with eight in one string instruction, and moves on in the list whose eighth is
 * less (Schlegel, Willhalm and Lehner, 2011). A zero ends a string, so that id is settled first.
 */
BLT_TARGET_AVX2 static size_t
intersect_avx2(const BltChunk *a, const BltChunk *b, BltChunkRoom *room)
{
	size_t a_zero = blt_id_at(a->data, 0) == 0;
	size_t b_zero = blt_id_at(b->data, 0) == 0;
	uint8_t *x = room->operands;
	uint8_t *x_end = copy_padded(x, a->data + BLT_ID_BYTES * a_zero, a->count - a_zero, 0);
	uint8_t *y = x_end;
	uint8_t *y_end = copy_padded(y, b->data + BLT_ID_BYTES * b_zero, b->count - b_zero, 0);
	uint8_t *out = room->result + BLT_ID_BYTES * (a_zero & b_zero);

	blt_store16(room->result, 0);
	while (x < x_end && y < y_end)
	{
		__m128i ids = load_ids(x);
		__m128i found = _mm_cmpistrm(load_ids(y), ids, _SIDD_UWORD_OPS | _SIDD_CMP_EQUAL_ANY);
		uint16_t x_last = blt_id_at(x, LANES - 1) - 1; /* so that padding is the greatest */
		uint16_t y_last = blt_id_at(y, LANES - 1) - 1;

		out = store_lanes(out, ids, _mm_cvtsi128_si32(found));
		x += sizeof(__m128i) * (x_last <= y_last);
		y += sizeof(__m128i) * (y_last <= x_last);
	}
	return (out - room->result) / BLT_ID_BYTES;
}

/*
 * The same walk, which keeps those of eight ids that it has not found by the time it leaves them.
 */
BLT_TARGET_AVX2 static size_t
subtract_avx2(const BltChunk *a, const BltChunk *b, BltChunkRoom *room, uint8_t *result)
{
	size_t a_zero = blt_id_at(a->data, 0) == 0;
	size_t b_zero = blt_id_at(b->data, 0) == 0;
	uint8_t *x = room->operands;
	uint8_t *x_end = copy_padded(x, a->data + BLT_ID_BYTES * a_zero, a->count - a_zero, 0);
	uint8_t *y = x_end;
	uint8_t *out = result + BLT_ID_BYTES * (a_zero & !b_zero);
	size_t padding = (x_end - x) / BLT_ID_BYTES - (a->count - a_zero);
	unsigned found = 0;

	copy_padded(y, b->data + BLT_ID_BYTES * b_zero, b->count - b_zero, 0);
	blt_store16(result, 0);
	while (x < x_end)
	{
		__m128i ids = load_ids(x);
		size_t leaves_x =
			(uint16_t) (blt_id_at(x, LANES - 1) - 1) <= (uint16_t) (blt_id_at(y, LANES - 1) - 1);

		found |= _mm_cvtsi128_si32(
			_mm_cmpistrm(load_ids(y), ids, _SIDD_UWORD_OPS | _SIDD_CMP_EQUAL_ANY));
		out = store_lanes(out, ids, ~found & 0xFF & -leaves_x);
		found &= leaves_x - 1;
		x += sizeof(__m128i) * leaves_x;
		y += sizeof(__m128i) * (1 - leaves_x);
	}
	return (out - result) / BLT_ID_BYTES - padding;
}

/* Stores the sorted ids that differ from the one before. */
BLT_TARGET_AVX2 BLT_INLINE uint8_t *
store_distinct(uint8_t *out, __m128i ids, __m128i before)
{
	__m128i same = _mm_cmpeq_epi16(ids, _mm_alignr_epi8(ids, before, 14));

	return store_lanes(out, ids, ~_mm_movemask_epi8(_mm_packs_epi16(same, same)) & 0xFF);
}

/*
 * A bitonic network merges the eight ids held with the next eight of the list whose next is less.
 * The lower half goes out. Lists are padded with the greatest id, which is dropped if neither has
 * it.
 */
BLT_TARGET_AVX2 static size_t
unite_avx2(const BltChunk *a, const BltChunk *b, BltChunkRoom *room)
{
	const __m128i reverse = _mm_setr_epi8(14, 15, 12, 13, 10, 11, 8, 9, 6, 7, 4, 5, 2, 3, 0, 1);
	uint8_t *x = room->operands;
	uint8_t *y = copy_padded(x, a->data, a->count, 0xFF) + sizeof(__m128i);
	size_t vectors = (copy_padded(y, b->data, b->count, 0xFF) - x) / sizeof(__m128i) - 1;
	__m128i held = load_ids(x);
	__m128i before = _mm_set1_epi16((short) ~blt_lesser(blt_id_at(x, 0), blt_id_at(y, 0)));
	uint8_t *out = room->result;

	for (x += sizeof(__m128i); vectors > 1; vectors--)
	{
		size_t from_y = blt_id_at(y, 0) < blt_id_at(x, 0);
		__m128i low = _mm_shuffle_epi8(load_ids(x + ((y - x) & -from_y)), reverse);

		x += sizeof(__m128i) * (1 - from_y);
		y += sizeof(__m128i) * from_y;
#pragma GCC unroll 4
		for (int stage = 0; stage < 4; stage++)
		{
			__m128i lesser = _mm_min_epu16(low, held);
			__m128i greater = _mm_max_epu16(low, held);

			low = _mm_unpacklo_epi16(lesser, greater);
			held = _mm_unpackhi_epi16(lesser, greater);
		}
		out = store_distinct(out, low, before);
		before = low;
	}
	out = store_distinct(out, held, before);
	return (out - room->result) / BLT_ID_BYTES - (blt_load16(out - BLT_ID_BYTES) == UINT16_MAX &&
												  blt_id_at(a->data, a->count - 1) != UINT16_MAX &&
												  blt_id_at(b->data, b->count - 1) != UINT16_MAX);
}

/* The union of what each has alone. */
static size_t
exclude_avx2(const BltChunk *a, const BltChunk *b, BltChunkRoom *room)
{
	uint8_t alone[2][BLT_CHUNK_BYTES + 2 * BLT_CHUNK_SLACK];
	BltChunk x = blt_chunk(0, BLT_CHUNK_OF_IDS, alone[0], subtract_avx2(a, b, room, alone[0]));
	BltChunk y = blt_chunk(0, BLT_CHUNK_OF_IDS, alone[1], subtract_avx2(b, a, room, alone[1]));

	if (x.count > 0 && y.count > 0)
		return unite_avx2(&x, &y, room);
	memcpy(room->result, alone[x.count == 0], BLT_ID_BYTES * (size_t) (x.count + y.count));
	return x.count + y.count;
}

#endif

BltListStats
blt_list_stats(const BltChunk *list)
{
	BltRange first = blt_chunk_item(list, 0);
	BltRange last = blt_chunk_item(list, list->count - 1);
	BltListStats stats = {.members = first.high - first.low + 1,
						  .ranges = 1,
						  .bitmaps = 1,
						  .words = first.high / 64 - first.low / 64 + 1,
						  .may_hold_run = first.high - first.low + 1 >= MIN_RUN_IDS};

#if defined(BLT_HAVE_AVX2)
	if (blt_simd_active && list->form == BLT_CHUNK_OF_IDS && list->count > 16)
		id_stats_avx2(&stats, list->data, list->count);
	else if (blt_simd_active && list->form == BLT_CHUNK_OF_RANGES && list->count > 8)
		range_stats_avx2(&stats, list->data, list->count);
	else
#endif
		stats_scalar(&stats, list, 1);

	/* Among ids, a stretch can be no longer than the count of those that follow their neighbour. */
	if (list->form == BLT_CHUNK_OF_IDS)
		stats.may_hold_run =
			stats.members - stats.ranges + 1 >= MIN_RUN_IDS ||
			(list->count >= 64 && (blt_id_at(list->data, 63) == 63 ||
								   blt_id_at(list->data, list->count - 64) == BLT_CHUNK_IDS - 64));
	else
		stats.may_hold_run |= (first.low == 0 && first.high >= 63) ||
							  (last.high == UINT16_MAX && last.low <= BLT_CHUNK_IDS - 64);
	return stats;
}

/* Without branches, which no CPU could predict here. */
static size_t
merge_scalar(BltBitsetOp op, const BltChunk *a, const BltChunk *b, uint8_t *result)
{
	bool keep_a = op != BLT_BITSET_INTERSECTION;
	bool keep_b = op == BLT_BITSET_UNION || op == BLT_BITSET_SYMMETRIC_DIFFERENCE;
	bool keep_both = op == BLT_BITSET_UNION || op == BLT_BITSET_INTERSECTION;
	const uint8_t *x = a->data;
	const uint8_t *y = b->data;
	const uint8_t *x_end = x + BLT_ID_BYTES * (size_t) a->count;
	const uint8_t *y_end = y + BLT_ID_BYTES * (size_t) b->count;
	uint8_t *out = result;
	size_t rest;

	while (x < x_end && y < y_end)
	{
		uint32_t i = blt_load16(x);
		uint32_t j = blt_load16(y);

		blt_store16(out, i < j ? i : j);
		out += BLT_ID_BYTES *
			   (size_t) ((keep_a & (i < j)) | (keep_b & (j < i)) | (keep_both & (i == j)));
		x += BLT_ID_BYTES * (size_t) (i <= j);
		y += BLT_ID_BYTES * (size_t) (j <= i);
	}
	rest = keep_a * (x_end - x) + keep_b * (y_end - y);
	memcpy(out, x < x_end ? x : y, rest);
	return (out + rest - result) / BLT_ID_BYTES;
}

/* Keeps those of a few ids that are among many, or those that are not. */
static size_t
search_each(const BltChunk *few, const BltChunk *many, bool wanted, uint8_t *result)
{
	size_t count = 0;

	for (size_t i = 0; i < few->count; i++)
	{
		uint32_t id = blt_id_at(few->data, i);
		size_t at = 0;

		for (size_t left = many->count; left > 1; left -= left / 2)
			at = blt_id_at(many->data, at + left / 2) <= id ? at + left / 2 : at;
		blt_store16(result + BLT_ID_BYTES * count, id);
		count += (blt_id_at(many->data, at) == id) == wanted;
	}
	return count;
}

size_t
blt_combine_ids(BltBitsetOp op, const BltChunk *a, const BltChunk *b, BltChunkRoom *room)
{
	if (op == BLT_BITSET_INTERSECTION && b->count * SEARCH_RATIO < a->count)
		return search_each(b, a, true, room->result);
	if ((op == BLT_BITSET_INTERSECTION || op == BLT_BITSET_DIFFERENCE) &&
		a->count * SEARCH_RATIO < b->count)
		return search_each(a, b, op == BLT_BITSET_INTERSECTION, room->result);
#if defined(BLT_HAVE_AVX2)
	if (blt_simd_active && a->count + b->count > 2 * LANES)
	{
		if (op == BLT_BITSET_INTERSECTION)
			return intersect_avx2(a, b, room);
		if (op == BLT_BITSET_UNION)
			return unite_avx2(a, b, room);
		if (op == BLT_BITSET_DIFFERENCE)
			return subtract_avx2(a, b, room, room->result);
		return exclude_avx2(a, b, room);
	}
#endif
	return merge_scalar(op, a, b, room->result);
}
