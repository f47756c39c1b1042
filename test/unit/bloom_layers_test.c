/* Bloom filters that grow, and their unions and intersections. */
#include "core/bloom/bloom.h"
#include "core/simd.h"
#include "test/unit/filter_support.h"

static const BltFilterType *const bloom = &blt_bloom_type;

static void
check_growth(BltBuffer *body, Keys held, size_t more, double target)
{
	CHECK(stats_of(bloom, body).fpr <= target);
	CHECK(add_keys(bloom, body, KEYS(held.count, more)) == BLT_OK);
	check_holds(bloom, body, KEYS(0, held.count + more));
	CHECK(stats_of(bloom, body).fpr < 2 * target && stats_of(bloom, body).target_fpr == target);
	CHECK(checked_rate(bloom, body, 20000) < 2 * target);
}

static void
growing_10000_fold_stays_under_twice_the_target(void)
{
	const BltShape shapes[] = {
		FIXED(0.5, 1, 0),  FIXED(0.3, 2, BLT_LAYOUT_BLOCKED),  FIXED(0.1, 3, 0),
		FIXED(0.01, 8, 0), FIXED(0.03, 1, BLT_LAYOUT_PARQUET), FIXED(0.001, 1, 0),
		FIXED(1e-6, 1, 0), FIXED(1e-9, 1, BLT_LAYOUT_BLOCKED), FIXED(1e-9, 1, 0)};

	for (size_t i = 0; i < LENGTH(shapes); i++)
	{
		BltBuffer body = build_filter(bloom, shapes[i], NO_KEYS);

		check_growth(&body, NO_KEYS, 10000 * shapes[i].capacity, shapes[i].fpr);
		CHECK(stats_of(bloom, &body).layers > 1 && stats_of(bloom, &body).layers <= 10);
		free(body.bytes);
	}
}

static void
a_union_within_its_target_grows_within_twice_that(void)
{
	BltBuffer a = build_filter(bloom, FIXED(0.01, 500, 0), KEYS(0, 430));
	BltBuffer b = build_filter(bloom, FIXED(0.01, 501, 0), KEYS(430, 430));
	BltBuffer c = build_filter(bloom, FIXED(0.01, 502, 0), NO_KEYS);
	BltBuffer tight = build_filter(bloom, FIXED(1e-5, 10, 0), NO_KEYS);
	BltBuffer two = union_of(bloom, &a, &b);
	BltBuffer three = union_of(bloom, &two, &c);
	BltBuffer mixed;

	CHECK(add_keys(bloom, &tight, KEYS(860, 140)) == BLT_OK);
	mixed = union_of(bloom, &tight, &two);
	check_growth(&three, KEYS(0, 860), 30000, 0.01);
	check_growth(&mixed, KEYS(0, 1000), 10000, 0.01);
	free_bodies((BltBuffer[]){a, b, c, tight, two, three, mixed}, 7);
}

static void
a_filter_does_not_grow_before_its_capacity(void)
{
	for (size_t capacity = 1; capacity < 3000; capacity += 1 + capacity / 10)
	{
		double fpr = (double[]){0.5, 0.05, 0.01, 1e-4, 1e-9}[capacity % 5];
		BltBuffer body = build_filter(bloom, FIXED(fpr, capacity, 0), NO_KEYS);

		CHECK(add_keys(bloom, &body, KEYS(capacity * 5000, capacity)) == BLT_OK);
		CHECK(stats_of(bloom, &body).layers == 1);
		free(body.bytes);
	}
}

static void
adding_tells_which_keys_are_new_whatever_the_batches(void)
{
	BltBuffer batched = build_filter(bloom, FIXED(0.1, 1, 0), NO_KEYS);
	BltBuffer singly = copy_of(&batched);
	uint64_t seed = 1;

	for (int batch = 0; batch < 4; batch++)
	{
		uint64_t hashes[BLT_BATCH];
		bool added[BLT_BATCH];

		for (size_t i = 0; i < BLT_BATCH; i++)
			hashes[i] = blt_hash_integer((int64_t) (next_random(&seed) % 1500));
		CHECK(bloom->dynamic->add(&batched, hashes, BLT_BATCH, added) == BLT_OK);
		for (size_t i = 0; i < BLT_BATCH; i++)
		{
			BltBuffer before = copy_of(&singly);
			BltValue value = checked_view(bloom->reader, &before);

			CHECK(added[i] == !bloom->reader->probe(&value, hashes[i]));
			CHECK(add_hashes(bloom, &singly, &hashes[i], 1) == BLT_OK);
			CHECK(added[i] == !same_bytes(&before, &singly));
			free(before.bytes);
		}
	}
	CHECK(same_bytes(&batched, &singly) && stats_of(bloom, &singly).layers > 2);
	free_bodies((BltBuffer[]){batched, singly}, 2);
}

/* Growth moves the layers a megabyte at a time. */
static void
growth_moves_a_large_layer_intact(void)
{
	const size_t size = 2 * BLT_YIELD_BYTES + 64;
	uint8_t *bits = malloc(size);
	BltBuffer body = new_buffer();
	BltValue value;
	uint64_t seed = 2;

	for (size_t at = 0; at < size; at += 8)
	{
		uint64_t word = next_random(&seed);

		blt_store64(bits + at, word | word >> 1 | word >> 2 | word >> 3 | 1);
	}
	CHECK(blt_bloom_from_blocks(&body, bits, size) == BLT_OK);
	blt_store64(body.bytes + BLT_AT_DIRECTORY + BLT_LAYER_FPR, blt_double_bits(0.01));
	CHECK(add_keys(bloom, &body, KEYS(0, 100)) == BLT_OK);
	check_holds(bloom, &body, KEYS(0, 100));
	value = checked_view(bloom->reader, &body);
	CHECK(blt_layer_count(&value) == 2 && memcmp(body.bytes + value.meta_size, bits, size) == 0);
	free(bits);
	free(body.bytes);
}

static void
growth_uses_the_last_room_and_then_stops(void)
{
	BltBuffer body = build_filter(bloom, FIXED(0.01, 1000, 0), NO_KEYS);

	body.limit = 4000;
	CHECK(add_keys(bloom, &body, KEYS(0, 2000)) == BLT_OK);
	check_holds(bloom, &body, KEYS(0, 2000));
	CHECK(add_keys(bloom, &body, KEYS(2000, 5000)) == BLT_TOO_BIG);
	CHECK(body.room <= body.limit && body.refused > body.limit);
	free(body.bytes);
}

static void
a_union_of_one_shape_is_one_build(void)
{
	for (BltLayout layout = BLT_LAYOUT_DEFAULT; layout <= BLT_LAYOUT_PARQUET; layout++)
	{
		BltShape shape = FIXED(0.01, 1000, layout);
		BltBuffer a = build_filter(bloom, shape, KEYS(0, 600));
		BltBuffer b = build_filter(bloom, shape, KEYS(400, 600));
		BltBuffer all = build_filter(bloom, shape, KEYS(0, 1000));
		BltBuffer merged = union_of(bloom, &a, &b);

		CHECK(same_bytes(&merged, &all));
		free_bodies((BltBuffer[]){a, b, all, merged}, 4);
	}
}

/* Folds runs of the parts into one, at random, until one is left. */
static BltBuffer
merge_in_random_order(const BltBuffer *parts, size_t count, uint64_t *seed)
{
	BltBuffer pool[32];

	for (size_t i = 0; i < count; i++)
		pool[i] = copy_of(&parts[i]);
	while (count > 1)
	{
		size_t taken = 2 + next_random(seed) % (count < 4 ? count - 1 : 3);
		BltBuffer inputs[4];
		BltValue values[4];

		for (size_t i = 0; i < taken; i++)
		{
			BltBuffer *drawn = &pool[next_random(seed) % count];

			inputs[i] = *drawn;
			values[i] = checked_view(bloom->reader, drawn);
			*drawn = pool[--count];
		}
		pool[count] = new_buffer();
		CHECK(bloom->dynamic->merge(&pool[count++], values, taken) == BLT_OK);
		free_bodies(inputs, taken);
	}
	return pool[0];
}

static void
a_union_does_not_depend_on_order_or_repeats(void)
{
	const BltShape shapes[] = {FIXED(0.01, 100, 0), SELF_SIZED(0.01, 100), FIXED(1e-4, 100, 0),
							   FIXED(0.01, 10, 0), FIXED(0.01, 100, BLT_LAYOUT_PARQUET)};
	BltBuffer parts[20];
	BltBuffer first;
	uint64_t seed = 3;

	for (size_t i = 0; i < 15; i++)
	{
		parts[i] = build_filter(bloom, shapes[i % LENGTH(shapes)], NO_KEYS);
		CHECK(add_keys(bloom, &parts[i], KEYS(100 * i, 100)) == BLT_OK);
	}
	for (size_t i = 15; i < LENGTH(parts); i++)
		parts[i] = copy_of(&parts[i - 15]);

	first = merge_in_random_order(parts, 15, &seed);
	check_holds(bloom, &first, KEYS(0, 1500));
	for (size_t trial = 0; trial < 100; trial++)
	{
		BltBuffer again = merge_in_random_order(parts, 15 + trial % 6, &seed);

		CHECK(same_bytes(&first, &again));
		free(again.bytes);
	}
	free(first.bytes);
	free_bodies(parts, LENGTH(parts));
}

static void
self_sized_layers_stand_side_by_side_up_to_1024(void)
{
	static BltBuffer parts[1025];
	static BltValue values[LENGTH(parts)];
	BltBuffer merged = new_buffer();
	BltBuffer refused = new_buffer();

	for (size_t i = 0; i < LENGTH(parts); i++)
	{
		parts[i] = build_filter(bloom, SELF_SIZED(0.01, 1), KEYS(i, 1));
		values[i] = checked_view(bloom->reader, &parts[i]);
	}
	CHECK(bloom->dynamic->merge(&refused, values, 1025) == BLT_TOO_MANY_LAYERS &&
		  refused.bytes == NULL);
	refused.limit = 50000;
	CHECK(bloom->dynamic->merge(&refused, values, 1024) == BLT_TOO_BIG && refused.bytes == NULL);
	CHECK(bloom->dynamic->merge(&merged, values, 1024) == BLT_OK);
	CHECK(stats_of(bloom, &merged).layers == 1024);
	CHECK(count_found(bloom, &merged, KEYS(900, 125)) == 124);
	CHECK(add_keys(bloom, &merged, KEYS(2000, 100)) == BLT_TOO_MANY_LAYERS);
	free(merged.bytes);
	free_bodies(parts, LENGTH(parts));
}

static void
the_rates_of_layers_add_up(void)
{
	BltBuffer merged = build_filter(bloom, SELF_SIZED(0.01, 2000), KEYS(0, 2000));

	for (size_t i = 1; i < 30; i++)
	{
		BltBuffer pair[] = {merged,
							build_filter(bloom, SELF_SIZED(0.01, 2000), KEYS(2000 * i, 2000))};

		merged = union_of(bloom, &pair[0], &pair[1]);
		free_bodies(pair, 2);
	}
	CHECK(checked_rate(bloom, &merged, 10000) > 0.19 && stats_of(bloom, &merged).fpr < 0.26);
	free(merged.bytes);
}

static void
an_intersection_reports_what_both_report(void)
{
	for (BltLayout layout = BLT_LAYOUT_BLOCKED; layout <= BLT_LAYOUT_PARQUET; layout++)
	{
		BltBuffer bodies[] = {build_filter(bloom, FIXED(0.1, 1000, layout), KEYS(0, 1000)),
							  build_filter(bloom, FIXED(0.10001, 1000, layout), KEYS(700, 1000)),
							  build_filter(bloom, FIXED(0.1, 3000, layout), NO_KEYS), new_buffer(),
							  new_buffer()};
		BltValue a = checked_view(bloom->reader, &bodies[0]);
		BltValue b = checked_view(bloom->reader, &bodies[1]);
		BltValue larger = checked_view(bloom->reader, &bodies[2]);
		BltValue both;

		CHECK(blt_same_geometry(&a, &b) && !blt_same_geometry(&a, &larger));
		CHECK(blt_bloom_intersect(&bodies[3], &a, &b) == BLT_OK);
		CHECK(blt_bloom_intersect(&bodies[4], &b, &a) == BLT_OK);
		CHECK(same_bytes(&bodies[3], &bodies[4]));
		both = checked_view(bloom->reader, &bodies[3]);
		for (int64_t key = -2000; key < 2000; key++)
		{
			uint64_t hash = blt_hash_integer(key);

			CHECK(bloom->reader->probe(&both, hash) ==
				  (bloom->reader->probe(&a, hash) && bloom->reader->probe(&b, hash)));
		}
		free_bodies(bodies, LENGTH(bodies));
	}
}

int
main(void)
{
	blt_simd_enable(true);
	RUN(growing_10000_fold_stays_under_twice_the_target);
	RUN(a_union_within_its_target_grows_within_twice_that);
	RUN(a_filter_does_not_grow_before_its_capacity);
	RUN(adding_tells_which_keys_are_new_whatever_the_batches);
	RUN(growth_moves_a_large_layer_intact);
	RUN(growth_uses_the_last_room_and_then_stops);
	RUN(a_union_of_one_shape_is_one_build);
	RUN(a_union_does_not_depend_on_order_or_repeats);
	RUN(self_sized_layers_stand_side_by_side_up_to_1024);
	RUN(the_rates_of_layers_add_up);
	RUN(an_intersection_reports_what_both_report);
	return finish_tests();
}
