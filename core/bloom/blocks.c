/*
 * Probes, fills and tallies split blocks: each kernel in plain C, and again with vector
 * instructions.
 */
#include "core/bloom/blocks.h"

#include "core/simd.h"

#if defined(BLT_HAVE_AVX2)
#include <immintrin.h>
#elif defined(BLT_HAVE_NEON)
#include <arm_neon.h>
#endif

/* Keys between a prefetch and its use: enough to cover a miss, and few enough to stay in L1. */
#define LOOKAHEAD 24

/* A value can lie at any address, so a block can straddle two cache lines. */
BLT_INLINE void
prefetch_block(const uint8_t *bits, uint32_t blocks, uint64_t hash)
{
	const uint8_t *block = bits + blt_block_of(hash, blocks) * BLT_BLOCK_BYTES;

	__builtin_prefetch(block);
	__builtin_prefetch(block + BLT_BLOCK_BYTES - 1);
}

/* Runs a statement for each i and its key's block, with later keys' blocks on their way. */
#define FOR_EACH_BLOCK(statement)                                                                  \
	for (size_t i = 0; i < count && i < LOOKAHEAD; i++)                                            \
		prefetch_block(bits, blocks, hashes[i]);                                                   \
	for (size_t i = 0; i < count; i++)                                                             \
	{                                                                                              \
		size_t at = blt_block_of(hashes[i], blocks) * BLT_BLOCK_BYTES;                             \
                                                                                                   \
		if (i + LOOKAHEAD < count)                                                                 \
			prefetch_block(bits, blocks, hashes[i + LOOKAHEAD]);                                   \
		statement;                                                                                 \
	}

/*
 * The kernels of one instruction set, from its <set>_has and <set>_put. A lone probe asks for the
 * block's end first: a load that straddles two cache lines would wait for them in turn.
 */
/* NOLINTBEGIN(bugprone-macro-parentheses): "target" is an attribute. */
#define DEFINE_KERNELS(set, target)                                                                \
	static target bool set##_probe_one(const uint8_t *block, uint64_t hash)                        \
	{                                                                                              \
		__builtin_prefetch(block + BLT_BLOCK_BYTES - 1);                                           \
		return set##_has(block, hash);                                                             \
	}                                                                                              \
	static target void set##_probe(const uint8_t *bits, uint32_t blocks, const uint64_t *hashes,   \
								   size_t count, bool *found)                                      \
	{                                                                                              \
		FOR_EACH_BLOCK(found[i] |= set##_has(bits + at, hashes[i]))                                \
	}                                                                                              \
	static target void set##_insert(uint8_t *bits, uint32_t blocks, const uint64_t *hashes,        \
									size_t count)                                                  \
	{                                                                                              \
		FOR_EACH_BLOCK(set##_put(bits + at, hashes[i]))                                            \
	}                                                                                              \
	extern int blt_no_such_variable
/* NOLINTEND(bugprone-macro-parentheses) */

static inline bool
scalar_has(const uint8_t *block, uint64_t hash)
{
	uint32_t all = 1;

	for (size_t word = 0; word < BLT_BLOCK_WORDS; word++)
		all &= blt_load32(block + 4 * word) >> blt_bit_in_word(hash, word);
	return all != 0;
}

static inline void
scalar_put(uint8_t *block, uint64_t hash)
{
	for (size_t word = 0; word < BLT_BLOCK_WORDS; word++)
		blt_store32(block + 4 * word,
					blt_load32(block + 4 * word) | UINT32_C(1) << blt_bit_in_word(hash, word));
}

/* Also NEON's: on aarch64 the compiler counts bits with vector instructions already. */
static BltTally
scalar_tally(const uint8_t *bits, size_t blocks)
{
	BltTally tally = {0, 0};

	for (size_t block = 0; block < blocks; block++)
	{
		uint64_t patterns = 1;

		for (size_t word = 0; word < BLT_BLOCK_WORDS; word++, bits += 4)
		{
			uint64_t set_bits = (uint64_t) __builtin_popcount(blt_load32(bits));

			tally.set_bits += set_bits;
			patterns *= set_bits;
		}
		tally.patterns += patterns;
	}
	return tally;
}

DEFINE_KERNELS(scalar, );

#if defined(BLT_HAVE_AVX2)

static inline BLT_TARGET_AVX2 __m256i
avx2_load(const void *at)
{
	return _mm256_loadu_si256((const __m256i *) at);
}

static inline BLT_TARGET_AVX2 __m256i
avx2_mask(uint64_t hash)
{
	__m256i salted = _mm256_mullo_epi32(_mm256_set1_epi32((int) hash), avx2_load(blt_salts));

	return _mm256_sllv_epi32(_mm256_set1_epi32(1), _mm256_srli_epi32(salted, 27));
}

static inline BLT_TARGET_AVX2 bool
avx2_has(const uint8_t *block, uint64_t hash)
{
	return _mm256_testc_si256(avx2_load(block), avx2_mask(hash)) != 0;
}

static inline BLT_TARGET_AVX2 void
avx2_put(uint8_t *block, uint64_t hash)
{
	_mm256_storeu_si256((__m256i *) block, _mm256_or_si256(avx2_load(block), avx2_mask(hash)));
}

static BLT_TARGET_AVX2 BltTally
avx2_tally(const uint8_t *bits, size_t blocks)
{
	const __m256i nibble = _mm256_set1_epi8(0x0F);
	const __m256i bits_in_nibble =
		_mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
	__m256i set_bits = _mm256_setzero_si256();
	__m256i patterns = _mm256_setzero_si256();

	for (size_t i = 0; i < blocks; i++)
	{
		__m256i block = avx2_load(bits + i * BLT_BLOCK_BYTES);
		__m256i low = _mm256_and_si256(block, nibble);
		__m256i high = _mm256_and_si256(_mm256_srli_epi16(block, 4), nibble);
		__m256i by_byte = _mm256_add_epi8(_mm256_shuffle_epi8(bits_in_nibble, low),
										  _mm256_shuffle_epi8(bits_in_nibble, high));
		__m256i by_word = _mm256_madd_epi16(_mm256_maddubs_epi16(by_byte, _mm256_set1_epi8(1)),
											_mm256_set1_epi16(1));
		__m256i of_two = _mm256_mul_epu32(by_word, _mm256_srli_epi64(by_word, 32));
		__m256i of_four = _mm256_mul_epu32(of_two, _mm256_srli_si256(of_two, 8));
		__m256i of_eight = _mm256_mul_epu32(of_four, _mm256_permute4x64_epi64(of_four, 2));

		set_bits = _mm256_add_epi64(set_bits, _mm256_sad_epu8(by_byte, _mm256_setzero_si256()));
		patterns = _mm256_add_epi64(patterns, of_eight);
	}
	return (BltTally){(uint64_t) (set_bits[0] + set_bits[1] + set_bits[2] + set_bits[3]),
					  (uint64_t) patterns[0]};
}

DEFINE_KERNELS(avx2, BLT_TARGET_AVX2);

#elif defined(BLT_HAVE_NEON)

/* A block is two vectors; this is the mask of the first or the second. */
static inline uint8x16_t
neon_mask(uint64_t hash, size_t half)
{
	uint32x4_t salted = vmulq_n_u32(vld1q_u32(blt_salts + 4 * half), (uint32_t) hash);

	return vreinterpretq_u8_u32(
		vshlq_u32(vdupq_n_u32(1), vreinterpretq_s32_u32(vshrq_n_u32(salted, 27))));
}

static inline bool
neon_has(const uint8_t *block, uint64_t hash)
{
	uint8x16_t missing = vorrq_u8(vbicq_u8(neon_mask(hash, 0), vld1q_u8(block)),
								  vbicq_u8(neon_mask(hash, 1), vld1q_u8(block + 16)));

	return vmaxvq_u32(vreinterpretq_u32_u8(missing)) == 0;
}

static inline void
neon_put(uint8_t *block, uint64_t hash)
{
	vst1q_u8(block, vorrq_u8(vld1q_u8(block), neon_mask(hash, 0)));
	vst1q_u8(block + 16, vorrq_u8(vld1q_u8(block + 16), neon_mask(hash, 1)));
}

DEFINE_KERNELS(neon, );

#endif

const BltBlockKernels blt_block_kernels[2] = {
	{scalar_probe_one, scalar_probe, scalar_insert, scalar_tally},
#if defined(BLT_HAVE_AVX2)
	{avx2_probe_one, avx2_probe, avx2_insert, avx2_tally},
#elif defined(BLT_HAVE_NEON)
	{neon_probe_one, neon_probe, neon_insert, scalar_tally},
#endif
};
