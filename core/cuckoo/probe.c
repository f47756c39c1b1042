/* Probing a cuckoo filter. */
#include "core/cuckoo/cuckoo.h"

#include "core/simd.h"

#if defined(BLT_HAVE_AVX2)
#include <immintrin.h>
#endif

BLT_INLINE bool
home_matches(const BltTable *table, const uint8_t *body, const BltHome *home, unsigned per_load)
{
	bool in_first = blt_slots_match(table, blt_bucket_in(table, body, home->buckets[0]),
									home->fingerprint, per_load);
	bool in_second = blt_slots_match(table, blt_bucket_in(table, body, home->buckets[1]),
									 home->fingerprint, per_load);

	return in_first | in_second;
}

static __attribute__((noinline)) bool
probe_every_table(BltValue *value, uint64_t hash)
{
	for (size_t index = blt_table_count(value); index > 0; index--)
	{
		BltTable table = blt_table(value, index - 1);
		BltHome home = blt_home(&table, hash);

		if (blt_home_has(&table, value, &home))
			return true;
	}
	return false;
}

bool
blt_cuckoo_probe(BltValue *value, uint64_t hash)
{
	BltTable table = blt_first_table(value);
	BltHome home;

	if (value->bytes == NULL || blt_table_count(value) > 1)
		return probe_every_table(value, hash);
	home = blt_home(&table, hash);
	return BLT_FOR_WIDTH_OF(&table, home_matches, value->bytes, &home);
}

/* All buckets are asked for before any is read. */
BLT_INLINE void
probe_table(const BltTable *table, const uint8_t *body, const uint64_t *hashes, size_t count,
			bool *found, unsigned per_load)
{
	BltHome homes[BLT_BATCH];

	for (size_t i = 0; i < count; i++)
	{
		homes[i] = blt_home(table, hashes[i]);
		__builtin_prefetch(blt_bucket_in(table, body, homes[i].buckets[0]).bytes);
		__builtin_prefetch(blt_bucket_in(table, body, homes[i].buckets[1]).bytes);
	}
	for (size_t i = 0; i < count; i++)
		found[i] |= home_matches(table, body, &homes[i], per_load);
}

/* Sets found[i] for each key that a table has, and leaves the others as they were. */
#define PROBE_EACH_TABLE(function, value, ...)                                                     \
	do                                                                                             \
	{                                                                                              \
		const BltTable first = blt_first_table(value);                                             \
                                                                                                   \
		BLT_FOR_WIDTH_OF(&first, function, (value)->bytes, __VA_ARGS__);                           \
		for (size_t index = 1; index < blt_table_count(value); index++)                            \
		{                                                                                          \
			const BltTable later = blt_table(value, index);                                        \
                                                                                                   \
			BLT_FOR_WIDTH_OF(&later, function, (value)->bytes, __VA_ARGS__);                       \
		}                                                                                          \
	} while (0)

#if defined(BLT_HAVE_AVX2)

#define LANES 4
#define AVX2_INLINE BLT_INLINE BLT_TARGET_AVX2

typedef uint64_t Lanes __attribute__((vector_size(8 * LANES)));

AVX2_INLINE Lanes
in_each_lane(uint64_t number)
{
	return (Lanes){number, number, number, number};
}

/* Multiplies the low 32 bits of each lane, which is the widest product that AVX2 has. */
AVX2_INLINE Lanes
low_times(Lanes lanes, uint32_t factor)
{
	return (Lanes) _mm256_mul_epu32((__m256i) lanes, (__m256i) in_each_lane(factor));
}

AVX2_INLINE Lanes
times_golden(Lanes lanes)
{
	Lanes crossed =
		low_times(lanes, BLT_GOLDEN >> 32) + low_times(lanes >> 32, (uint32_t) BLT_GOLDEN);

	return low_times(lanes, (uint32_t) BLT_GOLDEN) + (crossed << 32);
}

/* The homes of four keys, with each bucket given as its first bit. */
typedef struct LaneHomes
{
	Lanes fingerprints;
	Lanes starts[2];
} LaneHomes;

/* Follows blt_home step by step. */
AVX2_INLINE LaneHomes
homes_of(const BltTable *table, Lanes hashes)
{
	const Lanes doublings = in_each_lane(table->doublings);
	const uint32_t first_buckets = table->buckets >> table->doublings;
	Lanes mixed = times_golden(hashes);
	Lanes prefix = mixed >> in_each_lane(64 - table->first_bits);
	Lanes was_zero = (Lanes) (prefix == 0) & 1;
	Lanes fingerprints = mixed >> in_each_lane(64 - table->bits) |
						 was_zero << in_each_lane(table->bits - table->first_bits);
	Lanes bucket =
		(low_times(hashes >> 32, table->buckets) + (low_times(hashes, table->buckets) >> 32)) >> 32;
	Lanes other;

	mixed = times_golden(prefix | was_zero);
	mixed = times_golden(mixed ^ mixed >> 32);
	other = (low_times(mixed >> 32, first_buckets) >> 32 | 1) - (bucket >> doublings);
	other += other >> 32 & first_buckets;
	if (table->doublings > 0)
		other = other << doublings | ((bucket ^ (mixed & UINT32_MAX) << doublings >> 32) &
									  ((UINT64_C(1) << table->doublings) - 1));
	return (LaneHomes){
		fingerprints,
		{low_times(bucket, BLT_SLOTS * table->bits), low_times(other, BLT_SLOTS * table->bits)}};
}

/* Four loads, because a gather is slower on many processors. */
AVX2_INLINE Lanes
load_from_bits(const uint8_t *slots, const Lanes *starts, unsigned skipped)
{
	const uint64_t *at = (const uint64_t *) starts;
	Lanes words = {
		blt_load64(slots + (at[0] + skipped) / 8), blt_load64(slots + (at[1] + skipped) / 8),
		blt_load64(slots + (at[2] + skipped) / 8), blt_load64(slots + (at[3] + skipped) / 8)};

	return words >> ((*starts + skipped) & 7);
}

/* Follows blt_slots_match. Bit i of the result is the answer for lane i. */
AVX2_INLINE unsigned
homes_match(const BltTable *table, const uint8_t *slots, const LaneHomes *homes, unsigned per_load)
{
	Lanes wanted = homes->fingerprints;
	Lanes borrows = {0};
	uint64_t ones = 1;

#pragma GCC unroll 2
	for (unsigned copies = 1; copies < per_load; copies *= 2)
	{
		ones |= ones << copies * table->bits;
		wanted |= wanted << in_each_lane((uint64_t) copies * table->bits);
	}
#pragma GCC unroll 8
	for (unsigned slot = 0; slot < 2 * BLT_SLOTS; slot += per_load)
	{
		Lanes difference = wanted ^ load_from_bits(slots, &homes->starts[slot / BLT_SLOTS],
												   slot % BLT_SLOTS * table->bits);

		borrows |= (difference - ones) & ~difference;
	}
	return (unsigned) _mm256_movemask_pd((__m256d) ((borrows & ones << (table->bits - 1)) != 0));
}

AVX2_INLINE void
avx2_probe_table(const BltTable *table, const uint8_t *body, const uint64_t *hashes, size_t groups,
				 bool *found, unsigned per_load)
{
	const uint8_t *slots = body + table->offset;
	LaneHomes homes[BLT_BATCH / LANES];

	for (size_t i = 0; i < groups; i++)
	{
		homes[i] =
			homes_of(table, (Lanes) _mm256_loadu_si256((const __m256i *) (hashes + LANES * i)));
#pragma GCC unroll 8
		for (size_t lane = 0; lane < 2 * (size_t) LANES; lane++)
			__builtin_prefetch(slots + homes[i].starts[lane / LANES][lane % LANES] / 8);
	}
	for (size_t i = 0; i < groups; i++)
	{
		uint8_t *answers = (uint8_t *) found + LANES * i;

		/* The product spreads four bits over four bytes. */
		blt_store32(answers,
					blt_load32(answers) |
						(homes_match(table, slots, &homes[i], per_load) * 0x204081 & 0x01010101));
	}
}

static BLT_TARGET_AVX2 void
avx2_probe_batch(const BltValue *value, const uint64_t *hashes, size_t groups, bool *found)
{
	PROBE_EACH_TABLE(avx2_probe_table, value, hashes, groups, found);
}

#endif

void
blt_cuckoo_probe_batch(BltValue *value, const uint64_t *hashes, size_t count, bool *found)
{
	size_t done = 0;

	BLT_ASSERT(value->bytes != NULL && count <= BLT_BATCH);
	memset(found, 0, count);
#if defined(BLT_HAVE_AVX2)
	if (blt_simd_active)
	{
		avx2_probe_batch(value, hashes, count / LANES, found);
		done = count / LANES * LANES;
	}
#endif
	PROBE_EACH_TABLE(probe_table, value, hashes + done, count - done, found + done);
}
