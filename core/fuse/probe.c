/* Probing a binary fuse filter. */
#include "core/fuse/fuse.h"

#include "core/simd.h"

#if defined(BLT_HAVE_AVX2)
#include <immintrin.h>
#endif

/* The slots are read in the order in which they are stored. */
static __attribute__((noinline)) bool
probe_by_slices(BltValue *value, const BltFuse *fuse, uint64_t seeded)
{
	BltFuseSlots slots = blt_fuse_slots(fuse, seeded);
	uint64_t difference = blt_fuse_fingerprint(fuse, seeded);

	for (int i = 0; i < BLT_FUSE_ARITY; i++)
	{
		uint64_t start = blt_fuse_slot_start(fuse, slots.at[i]);

		difference ^= blt_load64(blt_read(value, BLT_FUSE_META_BYTES + start / 8, 8)) >> start % 8;
	}
	return (difference & blt_fuse_mask(fuse)) == 0;
}

bool
blt_fuse_probe(BltValue *value, uint64_t hash)
{
	BltFuse fuse = blt_fuse_of(value->meta);
	uint64_t seeded = blt_fuse_seeded(&fuse, hash);

	if (fuse.segments == 0)
		return false;
	if (value->bytes == NULL)
		return probe_by_slices(value, &fuse, seeded);
	return blt_fuse_difference(&fuse, value->bytes + BLT_FUSE_META_BYTES, seeded) == 0;
}

/* All slots are asked for before any is read. */
static void
probe_seeded(BltFuse fuse, const uint8_t *array, const uint64_t *seeded, size_t count, bool *found)
{
	uint32_t starts[BLT_BATCH][BLT_FUSE_ARITY];

	for (size_t i = 0; i < count; i++)
	{
		BltFuseSlots slots = blt_fuse_slots(&fuse, seeded[i]);

#pragma GCC unroll 3
		for (int j = 0; j < BLT_FUSE_ARITY; j++)
		{
			starts[i][j] = (uint32_t) blt_fuse_slot_start(&fuse, slots.at[j]);
			__builtin_prefetch(array + starts[i][j] / 8);
		}
	}
	for (size_t i = 0; i < count; i++)
	{
		uint64_t difference = blt_fuse_fingerprint(&fuse, seeded[i]);

#pragma GCC unroll 3
		for (int j = 0; j < BLT_FUSE_ARITY; j++)
			difference ^= blt_load64(array + starts[i][j] / 8) >> starts[i][j] % 8;
		found[i] = (difference & blt_fuse_mask(&fuse)) == 0;
	}
}

#if defined(BLT_HAVE_AVX2)

/* Groups of keys between a prefetch and its use. With more under way, a large filter is slower. */
#define LOOKAHEAD 4

#define LANES 4
#define AVX2_INLINE BLT_INLINE BLT_TARGET_AVX2

typedef uint64_t Lanes __attribute__((vector_size(8 * LANES)));

/* Multiplies the low 32 bits of each lane, which is the widest product that AVX2 has. */
AVX2_INLINE Lanes
low_times(Lanes lanes, uint32_t factor)
{
	return (Lanes) _mm256_mul_epu32((__m256i) lanes, _mm256_set1_epi64x(factor));
}

/* Four keys' fingerprints, and the bits at which their slots start. */
typedef struct LanePlaces
{
	Lanes fingerprints;
	Lanes starts[BLT_FUSE_ARITY];
} LanePlaces;

/* Follows blt_fuse_slots and blt_fuse_fingerprint step by step. */
AVX2_INLINE LanePlaces
places_of(const BltFuse *fuse, Lanes seeded)
{
	const uint32_t length = fuse->segment_length;
	const uint32_t bits = fuse->fingerprint_bits;
	Lanes high = seeded >> 32;
	Lanes first = low_times(high, fuse->segments * length) >> 32;
	Lanes next_segment = low_times(low_times(high, fuse->segments) >> 32, length) + length;
	Lanes second = low_times(seeded, length);
	Lanes third = low_times(second, length);
	Lanes crossed = low_times(seeded, BLT_GOLDEN >> 32) + low_times(high, (uint32_t) BLT_GOLDEN);
	Lanes mixed = low_times(seeded, (uint32_t) BLT_GOLDEN) + (crossed << 32);

	return (LanePlaces){mixed >> (64 - bits),
						{low_times(first, bits), low_times(next_segment + (second >> 32), bits),
						 low_times(next_segment + length + (third >> 32), bits)}};
}

/* Four loads, because a gather is slower on many processors. */
AVX2_INLINE Lanes
load_from_bits(const uint8_t *array, const Lanes *starts)
{
	const uint64_t *at = (const uint64_t *) starts;
	Lanes words = {blt_load64(array + at[0] / 8), blt_load64(array + at[1] / 8),
				   blt_load64(array + at[2] / 8), blt_load64(array + at[3] / 8)};

	return words >> (*starts & 7);
}

/* Byte i of the result is the answer for lane i. */
AVX2_INLINE uint32_t
answers_at(const BltFuse *fuse, const uint8_t *array, const LanePlaces *places)
{
	Lanes difference = places->fingerprints;
	unsigned passed;

#pragma GCC unroll 3
	for (int j = 0; j < BLT_FUSE_ARITY; j++)
		difference ^= load_from_bits(array, &places->starts[j]);
	passed = (unsigned) _mm256_movemask_pd((__m256d) ((difference & blt_fuse_mask(fuse)) == 0));

	/* The product spreads four bits over four bytes. */
	return passed * 0x204081 & 0x01010101;
}

static BLT_TARGET_AVX2 void
avx2_probe_seeded(BltFuse fuse, const uint8_t *array, const uint64_t *seeded, size_t groups,
				  bool *found)
{
	LanePlaces places[BLT_BATCH / LANES];
	size_t asked = 0;

	for (size_t i = 0; i < groups; i++)
	{
		for (; asked < groups && asked <= i + LOOKAHEAD; asked++)
		{
			places[asked] = places_of(
				&fuse, (Lanes) _mm256_loadu_si256((const __m256i *) (seeded + LANES * asked)));
#pragma GCC unroll 12
			for (size_t lane = 0; lane < BLT_FUSE_ARITY * (size_t) LANES; lane++)
				__builtin_prefetch(array + places[asked].starts[lane / LANES][lane % LANES] / 8);
		}
		blt_store32((uint8_t *) found + LANES * i, answers_at(&fuse, array, &places[i]));
	}
}

#endif

void
blt_fuse_probe_batch(BltValue *value, const uint64_t *hashes, size_t count, bool *found)
{
	const BltFuse fuse = blt_fuse_of(value->meta);
	const uint8_t *array = value->bytes + BLT_FUSE_META_BYTES;
	uint64_t seeded[BLT_BATCH];
	size_t done = 0;

	BLT_ASSERT(count <= BLT_BATCH);
	if (fuse.segments == 0)
	{
		memset(found, 0, count);
		return;
	}
	if (fuse.seed != 0)
	{
		for (size_t i = 0; i < count; i++)
			seeded[i] = blt_fuse_seeded(&fuse, hashes[i]);
		hashes = seeded;
	}
#if defined(BLT_HAVE_AVX2)
	if (blt_simd_active)
	{
		avx2_probe_seeded(fuse, array, hashes, count / LANES, found);
		done = count / LANES * LANES;
	}
#endif
	probe_seeded(fuse, array, hashes + done, count - done, found + done);
}
