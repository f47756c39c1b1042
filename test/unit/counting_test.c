/* Counting Bloom filters. */
#include "core/bloom/bloom.h"
#include "core/bloom/counters.h"
#include "core/simd.h"
#include "test/unit/filter_support.h"

static const BltFilterType *const counting = &blt_counting_bloom_type;

#define FOR_EACH_LAYOUT(layout)                                                                    \
	for (BltLayout layout = BLT_LAYOUT_BLOCKED; (layout) <= BLT_LAYOUT_PARQUET; (layout)++)

static uint64_t
copies_of(const BltBuffer *body, int64_t key)
{
	BltValue value = checked_view(counting->reader, body);

	return counting->dynamic->count(&value, blt_hash_integer(key));
}

static void
counters_stick_at_their_ceiling(void)
{
	FOR_EACH_LAYOUT(layout)
	for (uint32_t copies = 1; copies <= 33; copies++)
	{
		BltShape shape = FIXED(0.01, 10000, layout);
		BltBuffer added = build_filter(counting, shape, NO_KEYS);
		BltBuffer built = build_with_copies(counting, shape, KEYS(0, 1), copies);

		for (uint32_t i = 0; i < copies; i++)
			CHECK(add_keys(counting, &added, KEYS(0, 1)) == BLT_OK);
		CHECK(same_bytes(&added, &built) && copies_of(&added, 0) == (copies < 15 ? copies : 15));
		for (uint32_t i = 0; i < copies; i++)
			remove_keys(counting, &added, KEYS(0, 1));
		CHECK(copies_of(&added, 0) == (copies < 15 ? 0 : 15));
		free_bodies((BltBuffer[]){added, built}, 2);
	}
}

static void
the_most_copies_do_not_wrap(void)
{
	BltBuffer body = build_with_copies(counting, SELF_SIZED(0.01, 9), KEYS(0, 9), UINT32_MAX);

	for (int64_t key = 0; key < 9; key++)
		CHECK(copies_of(&body, key) == 15);
	free(body.bytes);
}

static void
building_inserting_and_adding_give_the_same_bytes(void)
{
	FOR_EACH_LAYOUT(layout)
	{
		BltShape shape = FIXED(0.01, 100, layout);
		BltBuffer built = build_with_copies(counting, shape, KEYS(0, 300), 3);
		BltBuffer inserted = build_filter(counting, shape, NO_KEYS);
		BltBuffer added = copy_of(&inserted);
		uint64_t *hashes = sorted_hashes(KEYS(0, 300));

		for (int i = 0; i < 3; i++)
		{
			counting->dynamic->insert(&inserted, hashes, 300);
			CHECK(add_keys(counting, &added, KEYS(0, 300)) == BLT_OK);
		}
		counting->dynamic->recount(&inserted);
		CHECK(same_bytes(&built, &inserted) && same_bytes(&built, &added));
		free(hashes);
		free_bodies((BltBuffer[]){built, inserted, added}, 3);
	}
}

static void
removal_undoes_adding_and_spares_keys_ruled_out(void)
{
	FOR_EACH_LAYOUT(layout)
	{
		BltShape shape = FIXED(1e-7, 1000, layout);
		BltBuffer body = build_filter(counting, shape, KEYS(0, 1000));
		BltBuffer half = build_filter(counting, shape, KEYS(0, 500));

		remove_keys(counting, &body, KEYS(500, 5000));
		CHECK(same_bytes(&body, &half));
		free_bodies((BltBuffer[]){body, half}, 2);
	}
}

static void
it_agrees_with_a_multiset(void)
{
	for (uint64_t seed = 0; seed < 18; seed++)
	{
		double fpr = (double[]){0.5, 0.05, 1e-4}[seed % 3];
		uint64_t capacity = (uint64_t[]){1, 150, 5000}[seed / 3 % 3];
		BltShape shape = FIXED(fpr, capacity, seed < 9 ? BLT_LAYOUT_BLOCKED : BLT_LAYOUT_CLASSIC);

		free(run_against_multiset(counting, (MultisetTrial){shape, 300, 15, seed}).bytes);
	}
}

static void
a_union_adds_copies_up_to_the_ceiling(void)
{
	FOR_EACH_LAYOUT(layout)
	for (uint32_t pair = 0; pair < 15 * 15; pair++)
	{
		BltShape shape = FIXED(0.01, 30, layout);
		BltBuffer a = build_with_copies(counting, shape, KEYS(0, 20), 1 + pair / 15);
		BltBuffer b = build_with_copies(counting, shape, KEYS(0, 20), 1 + pair % 15);
		BltBuffer sum = build_with_copies(counting, shape, KEYS(0, 20), 2 + pair / 15 + pair % 15);
		BltBuffer merged = union_of(counting, &a, &b);

		CHECK(same_bytes(&merged, &sum));
		free_bodies((BltBuffer[]){a, b, sum, merged}, 4);
	}
}

static void
a_union_needs_one_geometry_and_ignores_order(void)
{
	BltBuffer a = build_filter(counting, FIXED(0.01, 1000, 0), KEYS(0, 500));
	BltBuffer b = build_filter(counting, SELF_SIZED(0.01, 1001), KEYS(500, 500));
	BltBuffer larger = build_filter(counting, FIXED(0.01, 2000, 0), NO_KEYS);
	BltBuffer a_b = union_of(counting, &a, &b);
	BltBuffer b_a = union_of(counting, &b, &a);
	BltBuffer refused = new_buffer();
	BltValue values[] = {checked_view(counting->reader, &a),
						 checked_view(counting->reader, &larger)};

	CHECK(same_bytes(&a_b, &b_a));
	check_holds(counting, &a_b, KEYS(0, 1000));
	CHECK(!counting->dynamic->can_merge(&values[0], &values[1]));
	CHECK(counting->dynamic->merge(&refused, values, 2) == BLT_OTHER_SHAPE);
	free_bodies((BltBuffer[]){a, b, larger, a_b, b_a}, 5);
}

/* The last capacity takes several of the pieces that the cast works in. */
static void
the_cast_gives_the_bloom_of_the_same_keys(void)
{
	FOR_EACH_LAYOUT(layout)
	for (uint32_t copies = 1; copies <= 16; copies++)
	{
		BltShape shape = FIXED(0.01, copies < 16 ? 100 * copies : 300000, layout);
		BltBuffer counters = build_with_copies(counting, shape, KEYS(0, 700), copies);
		BltBuffer plain = build_filter(&blt_bloom_type, shape, KEYS(0, 700));
		BltBuffer cast = new_buffer();
		BltValue value = checked_view(counting->reader, &counters);

		CHECK(blt_counters_to_bloom(&cast, &value) == BLT_OK);
		CHECK(same_bytes(&cast, &plain) && (cast.size - 56) * 4 == counters.size - 56);
		CHECK(count_found(counting, &counters, KEYS(-1000, 1700)) ==
			  count_found(&blt_bloom_type, &plain, KEYS(-1000, 1700)));
		free_bodies((BltBuffer[]){counters, plain, cast}, 3);
	}
}

static void
measured_rates_meet_their_targets(void)
{
	const double rates[] = {0.1, 0.01};

	for (size_t i = 0; i < LENGTH(rates); i++)
	{
		BltBuffer body = build_filter(counting, SELF_SIZED(rates[i], 20000), KEYS(0, 20000));

		CHECK(checked_rate(counting, &body, 100000) <= 1.2 * rates[i]);
		free(body.bytes);
	}
}

int
main(void)
{
	blt_simd_enable(true);
	RUN(counters_stick_at_their_ceiling);
	RUN(the_most_copies_do_not_wrap);
	RUN(building_inserting_and_adding_give_the_same_bytes);
	RUN(removal_undoes_adding_and_spares_keys_ruled_out);
	RUN(it_agrees_with_a_multiset);
	RUN(a_union_adds_copies_up_to_the_ceiling);
	RUN(a_union_needs_one_geometry_and_ignores_order);
	RUN(the_cast_gives_the_bloom_of_the_same_keys);
	RUN(measured_rates_meet_their_targets);
	return finish_tests();
}
