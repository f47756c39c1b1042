/* The sizes that rates and capacities give, against the formulas of docs/formats.md. */
#include <math.h>

#include "core/bloom/bloom.h"
#include "core/bloom/counters.h"
#include "core/bloom/shape.h"
#include "core/cuckoo/cuckoo.h"
#include "test/unit/filter_support.h"

/* Blocks hold a Poisson number of keys, and two keys can share the 32 bits behind a pattern. */
static double
blocked_rate(double bits_a_key)
{
	double load = 256 / bits_a_key;
	double chance = exp(-load);
	double clear = 1;
	double rate = load / 0x1p32;

	for (int keys = 1; keys < 400; keys++)
	{
		double set;

		chance *= load / keys;
		clear *= 31.0 / 32;
		set = (1 - clear) * (1 - clear);
		rate += chance * set * set * set * set;
	}
	return rate;
}

static double
blocked_cost(double fpr)
{
	double low = 2;
	double high = 512;

	for (int i = 0; i < 50; i++)
		*(blocked_rate((low + high) / 2) > fpr ? &low : &high) = (low + high) / 2;
	return high;
}

static double
classic_cost(double fpr, int probes)
{
	return -probes / log1p(-pow(fpr, 1.0 / probes));
}

/* With its margin this capacity is 2^38 - 1 keys, so a block count shows the cost exactly. */
static uint64_t
cost_in_1024ths(double fpr, BltLayout layout)
{
	const uint64_t capacity = ((UINT64_C(1) << 19) - 1) * ((UINT64_C(1) << 19) - 1);
	uint64_t blocks = blt_bloom_geometry(fpr, capacity, layout).blocks;

	return (blocks + (1 << 19)) >> 20;
}

static void
the_cost_table_follows_from_its_formulas(void)
{
	for (int row = 0; row <= 29 * 4; row++)
	{
		int exponent = 30 - row / 4;
		int probes = exponent - (row % 4 >= 2);
		double fpr = ldexp(1 + row % 4 / 4.0, -exponent);

		CHECK(blt_bloom_geometry(fpr, 1, BLT_LAYOUT_CLASSIC).probes == probes);
		CHECK(cost_in_1024ths(fpr, BLT_LAYOUT_CLASSIC) == ceil(1024 * classic_cost(fpr, probes)));
		CHECK(cost_in_1024ths(fpr, BLT_LAYOUT_BLOCKED) == ceil(1024 * blocked_cost(fpr)));
	}
}

static void
rates_between_rows_get_enough_bits_and_few_more(void)
{
	for (int step = 0; step <= 1000; step++)
	{
		double fpr = BLT_MAX_FPR * pow(BLT_MIN_FPR / BLT_MAX_FPR, step / 1000.0);
		int probes = blt_bloom_geometry(fpr, 1, BLT_LAYOUT_CLASSIC).probes;
		double classic = (double) cost_in_1024ths(fpr, BLT_LAYOUT_CLASSIC) / 1024;
		double blocked = (double) cost_in_1024ths(fpr, BLT_LAYOUT_BLOCKED) / 1024;

		/* The next row may have one probe fewer, and a cost that is a shade lower for it. */
		CHECK(classic >= 0.998 * classic_cost(fpr, probes));
		CHECK(classic <= 1.03 * classic_cost(fpr, probes));
		CHECK(blocked_rate(blocked) <= fpr && blocked_rate(blocked / 1.005) > fpr);
	}
}

static void
the_rates_of_grown_layers_get_enough_bits(void)
{
	for (int step = 1; step < 100; step++)
	{
		double fpr = ldexp(pow(0.8, step), -30);
		BltGeometry geometry = blt_bloom_geometry(fpr, 1000000, BLT_LAYOUT_DEFAULT);

		CHECK(geometry.layout == BLT_LAYOUT_CLASSIC && geometry.probes <= BLT_MAX_PROBES);
		CHECK((double) geometry.blocks * 256 / 1e6 >= classic_cost(fpr, geometry.probes));
	}
}

static void
the_default_is_blocked_where_that_costs_little(void)
{
	const double blocked[] = {0.001, 0.002, 0.01, 0.03, 0.05};
	const double classic[] = {1e-9, 1e-6, 1e-4, 0.0005, 0.1, 0.5};

	for (size_t i = 0; i < LENGTH(blocked); i++)
		CHECK(blt_bloom_geometry(blocked[i], 1000, 0).layout == BLT_LAYOUT_BLOCKED);
	for (size_t i = 0; i < LENGTH(classic); i++)
		CHECK(blt_bloom_geometry(classic[i], 1000, 0).layout == BLT_LAYOUT_CLASSIC);
}

static void
parquet_takes_the_next_power_of_two(void)
{
	for (uint64_t capacity = 1; capacity <= BLT_MAX_CAPACITY; capacity += 1 + capacity / 7)
	{
		uint64_t blocked = blt_bloom_geometry(0.01, capacity, BLT_LAYOUT_BLOCKED).blocks;
		uint64_t parquet = blt_bloom_geometry(0.01, capacity, BLT_LAYOUT_PARQUET).blocks;

		CHECK(__builtin_popcountll(parquet) == 1 && parquet >= blocked && parquet / 2 < blocked);
	}
}

static double
bits_a_key(const BltFilterType *type, double fpr, uint64_t capacity)
{
	return (double) type->body_size(&FIXED(fpr, capacity, 0)) * 8 / (double) capacity;
}

static void
space_meets_its_targets(void)
{
	CHECK(bits_a_key(&blt_bloom_type, 0.01, 1000000) <= 10.7);
	CHECK(bits_a_key(&blt_bloom_type, 0.001, 1000000) <= 17.1);
	CHECK(bits_a_key(&blt_bloom_type, 0.0001, 1000000) <= 19.6);
	CHECK(bits_a_key(&blt_cuckoo_type, 0.002, 1000000) <= 12.9);
	CHECK(bits_a_key(&blt_cuckoo_type, 0.0001, 1000000) <= 18.3);
}

static void
the_largest_capacity_does_not_overflow(void)
{
	const BltFilterType *types[] = {&blt_bloom_type, &blt_counting_bloom_type, &blt_cuckoo_type};
	const double rates[] = {BLT_MIN_FPR, 0.01, BLT_MAX_FPR};

	for (size_t type = 0; type < LENGTH(types); type++)
		for (size_t i = 0; i < LENGTH(rates); i++)
			CHECK(fabs(bits_a_key(types[type], rates[i], BLT_MAX_CAPACITY) /
						   bits_a_key(types[type], rates[i], 100000000) -
					   1) < 0.001);
	CHECK(fabs((double) blt_counting_bloom_type.body_size(
				   &FIXED(BLT_MIN_FPR, BLT_MAX_CAPACITY, BLT_LAYOUT_BLOCKED)) /
				   BLT_MAX_CAPACITY * 2 / blocked_cost(BLT_MIN_FPR) -
			   1) < 0.005);
}

static void
square_roots_are_exact(void)
{
	CHECK(blt_square_root(0) == 0 && blt_square_root(UINT64_MAX) == UINT32_MAX);
	for (uint64_t root = 1; root <= UINT32_MAX; root += 1 + root / 100)
		CHECK(blt_square_root(root * root) == root && blt_square_root(root * root - 1) == root - 1);
}

int
main(void)
{
	RUN(the_cost_table_follows_from_its_formulas);
	RUN(rates_between_rows_get_enough_bits_and_few_more);
	RUN(the_rates_of_grown_layers_get_enough_bits);
	RUN(the_default_is_blocked_where_that_costs_little);
	RUN(parquet_takes_the_next_power_of_two);
	RUN(space_meets_its_targets);
	RUN(the_largest_capacity_does_not_overflow);
	RUN(square_roots_are_exact);
	return finish_tests();
}
