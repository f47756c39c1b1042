/* Bloom filters of one layer: their bits, their rates and their kernels. */
#include <math.h>

#include "core/bloom/bloom.h"
#include "core/simd.h"
#include "test/unit/filter_support.h"

static const BltFilterType *const bloom = &blt_bloom_type;
static const BltLayout layouts[] = {BLT_LAYOUT_BLOCKED, BLT_LAYOUT_CLASSIC, BLT_LAYOUT_PARQUET};

static void
set_bit(uint8_t *bytes, uint64_t bit)
{
	bytes[bit / 8] |= (uint8_t) (1 << bit % 8);
}

/* Parquet's split-block filter, with nothing taken from core/. */
static void
parquet_model_insert(uint8_t *bytes, uint64_t blocks, uint64_t hash)
{
	static const uint64_t salts[] = {1203114875, 1150766481, 2284105051, 2729912477,
									 1884591559, 770785867,	 2667333959, 1550580529};
	const uint64_t two_to_32 = UINT64_C(1) << 32;
	uint64_t block = hash / two_to_32 * blocks / two_to_32;

	for (uint64_t word = 0; word < 8; word++)
		set_bit(bytes,
				256 * block + 32 * word + hash % two_to_32 * salts[word] % two_to_32 / (1 << 27));
}

static void
classic_model_insert(uint8_t *bytes, uint64_t blocks, int probes, uint64_t hash)
{
	for (uint64_t cells = 256 * blocks; probes > 0; probes--)
	{
		set_bit(bytes, ((hash >> 32) * cells + ((hash & UINT32_MAX) * cells >> 32)) >> 32);
		hash *= UINT64_C(11400714819323198485);
	}
}

static void
check_against_model(BltShape shape)
{
	Keys keys = KEYS(1, shape.capacity);
	BltBuffer body = build_filter(bloom, shape, keys);
	BltLayer layer = blt_only_layer(&body);
	uint8_t *model = calloc(layer.blocks, 32);

	for (int64_t key = 1; key <= (int64_t) keys.count; key++)
		if (shape.layout == BLT_LAYOUT_CLASSIC)
			classic_model_insert(model, layer.blocks, layer.probes, blt_hash_integer(key));
		else
			parquet_model_insert(model, layer.blocks, blt_hash_integer(key));
	CHECK(body.size == bloom->body_size(&shape) && body.size == 56 + (size_t) layer.blocks * 32);
	CHECK(memcmp(body.bytes + 56, model, body.size - 56) == 0);
	check_holds(bloom, &body, keys);
	free(model);
	free(body.bytes);
}

static void
vector_and_scalar_bits_are_the_models(void)
{
	for (int vectors = 0; vectors < 2; vectors++)
	{
		blt_simd_enable(vectors);
		for (size_t i = 0; i < LENGTH(layouts); i++)
			for (uint64_t capacity = 1; capacity < 3000; capacity += 1 + capacity / 3)
				check_against_model(FIXED(capacity % 2 ? 0.01 : 1e-7, capacity, layouts[i]));
	}
}

static void
vector_and_scalar_tallies_are_the_models(void)
{
	uint8_t bits[3 * BLT_BLOCK_BYTES];
	uint64_t seed = 1;

	for (int trial = 0; trial <= 512; trial++)
	{
		BltTally model = {0, 0};

		memset(bits, 0, sizeof(bits));
		for (size_t block = 0; block < 3; block++)
		{
			uint64_t patterns = 1;

			for (size_t word = 0; word < 8; word++)
			{
				uint64_t before = model.set_bits;

				for (size_t bit = 0; bit < 32; bit++)
					if ((int) (next_random(&seed) % 512) < trial)
					{
						set_bit(bits, 256 * block + 32 * word + bit);
						model.set_bits++;
					}
				patterns *= model.set_bits - before;
			}
			model.patterns += patterns;
		}
		for (int vectors = 0; vectors < 2; vectors++)
		{
			BltTally tally;

			blt_simd_enable(vectors);
			tally = blt_block_kernels[blt_simd_active].tally(bits, 3);
			CHECK(tally.set_bits == model.set_bits && tally.patterns == model.patterns);
		}
	}
}

static void
building_inserting_and_adding_give_the_same_bytes(void)
{
	for (size_t i = 0; i < LENGTH(layouts); i++)
	{
		BltShape shape = FIXED(0.01, 3000, layouts[i]);
		BltBuffer built = build_filter(bloom, shape, KEYS(0, 3000));
		BltBuffer inserted = build_filter(bloom, shape, NO_KEYS);
		BltBuffer added = copy_of(&inserted);
		uint64_t hashes[3000];

		for (size_t key = 0; key < LENGTH(hashes); key++)
			hashes[key] = blt_hash_integer((int64_t) (2999 - key));
		for (size_t done = 0, batch = 0; done < LENGTH(hashes); done += batch++)
			bloom->dynamic->insert(&inserted, hashes + done,
								   done + batch < 3000 ? batch : 3000 - done);
		bloom->dynamic->recount(&inserted);
		CHECK(add_keys(bloom, &added, KEYS(0, 3000)) == BLT_OK);
		CHECK(same_bytes(&built, &inserted) && same_bytes(&built, &added));
		free(built.bytes);
		free(inserted.bytes);
		free(added.bytes);
	}
}

static void
the_first_and_last_cells_work(void)
{
	const uint64_t hashes[] = {0, UINT32_MAX, UINT64_MAX - UINT32_MAX, UINT64_MAX};

	for (size_t i = 0; i < LENGTH(layouts); i++)
	{
		BltBuffer body = build_filter(bloom, FIXED(0.01, 777, layouts[i]), NO_KEYS);
		BltValue value;

		CHECK(add_hashes(bloom, &body, hashes, LENGTH(hashes)) == BLT_OK);
		value = checked_view(bloom->reader, &body);
		CHECK(body.bytes[56] != 0 && !blt_all_zero(body.bytes + body.size - 4, 4));
		for (size_t key = 0; key < LENGTH(hashes); key++)
			CHECK(probe_by_slices(bloom->reader, &value, hashes[key]));
		free(body.bytes);
	}
}

static void
cells_reach_the_top_of_the_largest_layer(void)
{
	for (size_t i = 0; i < LENGTH(layouts); i++)
	{
		BltLayer layer = {.blocks = BLT_MAX_VALUE_BYTES / 32, .layout = layouts[i], .probes = 8};
		uint32_t cells[8];

		blt_layer_cells(&layer, UINT64_MAX, cells);
		CHECK(cells[0] / 256 == layer.blocks - 1);
	}
}

static void
measured_rates_meet_their_targets(void)
{
	const double rates[] = {0.5, 0.3, 0.1, 0.03, 0.01, 0.001};
	const Keys keys = KEYS(0, 20000);

	for (size_t i = 0; i < 2; i++)
		for (size_t rate = 0; rate < LENGTH(rates); rate++)
		{
			BltBuffer body = build_filter(bloom, FIXED(rates[rate], keys.count, layouts[i]), keys);
			double measured = checked_rate(bloom, &body, (size_t) (500 / rates[rate]));

			CHECK(measured <= 1.2 * rates[rate] && measured >= 0.75 * rates[rate]);
			CHECK(fabs(stats_of(bloom, &body).cardinality / (double) keys.count - 1) < 0.02);
			free(body.bytes);
		}
}

/* A few blocks fill unevenly, which shows most at rates for which they are not the default. */
static void
small_filters_seldom_pass_their_target(void)
{
	size_t over_target[] = {0, 0};

	for (size_t capacity = 1; capacity <= 300; capacity++)
		for (size_t i = 0; i < 2; i++)
		{
			double fpr = (double[]){0.5, 0.1, 0.01, 1e-4, 1e-9}[capacity % 5];
			Keys keys = KEYS(1000 * capacity, capacity);
			BltBuffer body = build_filter(bloom, FIXED(fpr, capacity, layouts[i]), keys);
			BltStats stats = stats_of(bloom, &body);

			over_target[i] += stats.fpr > fpr;
			CHECK(fabs(stats.cardinality - (double) capacity) <= 0.5 + 0.2 * (double) capacity);
			free(body.bytes);
		}
	CHECK(over_target[0] < 15 && over_target[1] == 0);
}

static void
empty_and_saturated_filters_have_finite_stats(void)
{
	for (size_t i = 0; i < LENGTH(layouts); i++)
	{
		BltBuffer empty = build_filter(bloom, FIXED(0.01, 5, layouts[i]), NO_KEYS);
		BltBuffer full = build_filter(bloom, FIXED(0.01, 5, layouts[i]), KEYS(0, 2000));

		CHECK(checked_rate(bloom, &empty, 1000) == 0 && stats_of(bloom, &empty).cardinality == 0);
		CHECK(stats_of(bloom, &full).fpr == 1 && isfinite(stats_of(bloom, &full).cardinality));
		free(empty.bytes);
		free(full.bytes);
	}
}

static void
imported_blocks_hold_their_keys(void)
{
	for (size_t blocks = 1; blocks <= 9; blocks++)
	{
		uint8_t *bits = calloc(blocks, 32);
		BltBuffer body = new_buffer();

		for (int64_t key = 0; key < 100; key++)
			parquet_model_insert(bits, blocks, blt_hash_integer(key));
		CHECK(blt_bloom_from_blocks(&body, bits, blocks * 32) == BLT_OK);
		CHECK((blt_only_layer(&body).layout == BLT_LAYOUT_PARQUET) ==
			  (__builtin_popcountll(blocks) == 1));
		check_holds(bloom, &body, KEYS(0, 100));
		CHECK(add_keys(bloom, &body, KEYS(100, 1000)) == BLT_OK);
		check_holds(bloom, &body, KEYS(0, 1100));
		free(bits);
		free(body.bytes);
	}
}

/* The first capacity takes 2^32 blocks, which is zero in a layer's 32 bits. */
static void
a_shape_past_the_limit_takes_no_memory(void)
{
	const uint64_t capacities[] = {100000000000, 400000000, BLT_MAX_CAPACITY};

	for (size_t i = 0; i < LENGTH(capacities); i++)
	{
		BltShape shape = FIXED(0.01, capacities[i], BLT_LAYOUT_PARQUET);
		BltBuffer body = new_buffer();

		CHECK(bloom->build(&body, &shape, NULL, 0) == BLT_TOO_BIG);
		CHECK(body.bytes == NULL && body.refused == bloom->body_size(&shape));
	}
}

int
main(void)
{
	RUN(vector_and_scalar_bits_are_the_models);
	RUN(vector_and_scalar_tallies_are_the_models);
	blt_simd_enable(true);
	RUN(building_inserting_and_adding_give_the_same_bytes);
	RUN(the_first_and_last_cells_work);
	RUN(cells_reach_the_top_of_the_largest_layer);
	RUN(measured_rates_meet_their_targets);
	RUN(small_filters_seldom_pass_their_target);
	RUN(empty_and_saturated_filters_have_finite_stats);
	RUN(imported_blocks_hold_their_keys);
	RUN(a_shape_past_the_limit_takes_no_memory);
	return finish_tests();
}
