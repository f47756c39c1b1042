/* Counts the bits of a block of words and finds its empty and full words: scalar, AVX2 and NEON. */
#include "core/bitset/word_stats.h"

#include "core/simd.h"

#if defined(BLT_HAVE_AVX2)
#include <immintrin.h>
#elif defined(BLT_HAVE_NEON)
#include <arm_neon.h>
#endif

/* Adds the words from "done" on to the statistics of those before. */
BLT_INLINE BltWordStats
stats_scalar(BltWordStats stats, const uint8_t *words, size_t done, size_t count)
{
	for (; done < count; done++)
	{
		uint64_t word = blt_load64(words + 8 * done);

		stats.empty |= (uint64_t) (word == 0) << done;
		stats.full |= (uint64_t) (word == UINT64_MAX) << done;
		stats.members += __builtin_popcountll(word);
	}
	return stats;
}

#if defined(BLT_HAVE_AVX2)

BLT_TARGET_AVX2 BLT_INLINE uint64_t
equal_words(__m256i a, __m256i b)
{
	return (uint64_t) _mm256_movemask_pd(_mm256_castsi256_pd(_mm256_cmpeq_epi64(a, b)));
}

/* Bits are counted by table, a nibble at a time. No byte's tally passes 8 * 16. */
BLT_TARGET_AVX2 static BltWordStats
stats_vectors(const uint8_t *words, size_t count)
{
	const __m256i bits_in_nibble =
		_mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
	const __m256i nibble = _mm256_set1_epi8(15);
	const __m256i zero = _mm256_setzero_si256();
	__m256i tally = zero;
	BltWordStats stats = {0};
	size_t done = 0;

	for (; done + 4 <= count; done += 4)
	{
		__m256i four = _mm256_loadu_si256((const __m256i *) (words + 8 * done));
		__m256i low = _mm256_and_si256(four, nibble);
		__m256i high = _mm256_and_si256(_mm256_srli_epi16(four, 4), nibble);

		tally = _mm256_add_epi8(tally, _mm256_add_epi8(_mm256_shuffle_epi8(bits_in_nibble, low),
													   _mm256_shuffle_epi8(bits_in_nibble, high)));
		stats.empty |= equal_words(four, zero) << done;
		stats.full |= equal_words(four, _mm256_set1_epi8(-1)) << done;
	}
	tally = _mm256_sad_epu8(tally, zero);
	stats.members = tally[0] + tally[1] + tally[2] + tally[3];
	return stats_scalar(stats, words, done, count);
}

#elif defined(BLT_HAVE_NEON)

static BltWordStats
stats_vectors(const uint8_t *words, size_t count)
{
	uint64x2_t place = {1, 2};
	uint64x2_t empty = vdupq_n_u64(0);
	uint64x2_t full = vdupq_n_u64(0);
	uint16x8_t tally = vdupq_n_u16(0);
	size_t done = 0;

	for (; done + 2 <= count; done += 2)
	{
		uint8x16_t bytes = vld1q_u8(words + 8 * done);
		uint64x2_t two = vreinterpretq_u64_u8(bytes);

		tally = vpadalq_u8(tally, vcntq_u8(bytes));
		empty = vorrq_u64(empty, vandq_u64(place, vceqzq_u64(two)));
		full = vorrq_u64(full, vandq_u64(place, vceqq_u64(two, vdupq_n_u64(UINT64_MAX))));
		place = vshlq_n_u64(place, 2);
	}
	return stats_scalar((BltWordStats){vaddvq_u64(empty), vaddvq_u64(full), vaddvq_u16(tally)},
						words, done, count);
}

#endif

BltWordStats
blt_word_stats(const uint8_t *words, size_t count)
{
#if defined(BLT_HAVE_AVX2) || defined(BLT_HAVE_NEON)
	if (blt_simd_active)
		return stats_vectors(words, count);
#endif
	return stats_scalar((BltWordStats){0}, words, 0, count);
}
