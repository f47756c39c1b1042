/* The ways in which cuckoo filters lose keys or waste space, one test each. */
#include "core/cuckoo/cuckoo.h"
#include "core/simd.h"
#include "test/unit/filter_support.h"

static const BltFilterType *const cuckoo = &blt_cuckoo_type;

static BltBuffer
empty_filter(double fpr, uint64_t capacity)
{
	return build_filter(cuckoo, FIXED(fpr, capacity, 0), NO_KEYS);
}

static BltTable
table_of(const BltBuffer *body, size_t index)
{
	BltValue value = blt_view(cuckoo->reader, body->bytes, body->size);

	return blt_table(&value, index);
}

static uint64_t
copies_of(const BltBuffer *body, uint64_t hash)
{
	BltValue value = checked_view(cuckoo->reader, body);

	return cuckoo->dynamic->count(&value, hash);
}

static bool
look_alike(const BltTable *table, uint64_t a, uint64_t b)
{
	BltHome first = blt_home(table, a);
	BltHome second = blt_home(table, b);

	return first.fingerprint == second.fingerprint &&
		   (first.buckets[0] == second.buckets[0] || first.buckets[0] == second.buckets[1]);
}

static uint64_t
next_look_alike(const BltTable *table, uint64_t hash, uint64_t *seed)
{
	for (;;)
	{
		uint64_t other = next_random(seed);

		if (look_alike(table, hash, other))
			return other;
	}
}

static void
a_failed_insert_moves_nothing(void)
{
	BltBuffer body = empty_filter(1e-4, 300);
	BltTable table = table_of(&body, 0);
	uint64_t seed = 1;

	for (size_t failures = 0; failures < 50;)
	{
		BltHome home = blt_home(&table, next_random(&seed));
		BltBuffer before = copy_of(&body);
		bool placed = blt_table_place(&table, body.bytes, &home);

		CHECK(same_bytes(&before, &body) == !placed);
		failures += !placed;
		free(before.bytes);
	}
	free(body.bytes);
}

static void
a_full_filter_grows_and_drops_nothing(void)
{
	BltBuffer body = empty_filter(1e-6, 10);

	for (size_t key = 0; key < 400; key++)
	{
		CHECK(add_keys(cuckoo, &body, KEYS(key, 1)) == BLT_OK);
		check_holds(cuckoo, &body, KEYS(0, key + 1));
	}
	CHECK(stats_of(cuckoo, &body).layers > 2);
	CHECK(stats_of(cuckoo, &body).cardinality == 400);
	free(body.bytes);
}

static void
keys_that_look_alike_are_both_kept(void)
{
	for (uint64_t trial = 0, seed = 2; trial < 20; trial++)
	{
		BltBuffer added = empty_filter(0.1, 20);
		BltTable table = table_of(&added, 0);
		uint64_t one = next_random(&seed);
		uint64_t other = next_look_alike(&table, one, &seed);
		uint64_t pair[] = {one < other ? one : other, one < other ? other : one};
		BltBuffer built =
			build_from_run(cuckoo, FIXED(0.1, 20, 0), (BltHashRun){pair, (uint32_t[]){1, 1}, 2});
		BltBuffer *bodies[] = {&added, &built};

		CHECK(add_hashes(cuckoo, &added, pair, 2) == BLT_OK);
		for (size_t i = 0; i < LENGTH(bodies); i++)
		{
			remove_hashes(cuckoo, bodies[i], &one, 1);
			CHECK(copies_of(bodies[i], other) == 1);
			remove_hashes(cuckoo, bodies[i], &other, 1);
			CHECK(copies_of(bodies[i], other) == 0);
			free(bodies[i]->bytes);
		}
	}
}

/* "fine" is in the second layer, and also matches the entry that "coarse" has in the first. */
static void
removal_takes_the_finest_layer(void)
{
	BltFilterType keeping_layers = *cuckoo;
	BltDynamicOps no_shrink = *cuckoo->dynamic;
	BltBuffer body = empty_filter(0.1, 1);
	BltTable first = table_of(&body, 0);
	BltTable second;
	uint64_t seed = 3;
	uint64_t fine = next_random(&seed);
	uint64_t coarse = next_look_alike(&first, fine, &seed);
	size_t count = 0;

	while (stats_of(cuckoo, &body).layers == 1)
		CHECK(add_keys(cuckoo, &body, KEYS(count++, 1)) == BLT_OK);
	CHECK(add_hashes(cuckoo, &body, &fine, 1) == BLT_OK);
	no_shrink.shrink = NULL;
	keeping_layers.dynamic = &no_shrink;
	remove_keys(&keeping_layers, &body, KEYS(0, count));
	first = table_of(&body, 0);
	second = table_of(&body, 1);
	CHECK(first.occupied == 0 && second.occupied == 1 && !look_alike(&second, fine, coarse));

	for (count = 0; table_of(&body, 1).occupied < second.buckets * BLT_SLOTS;)
		CHECK(add_keys(cuckoo, &body, KEYS(count++, 1)) == BLT_OK);
	first = table_of(&body, 0);
	CHECK(add_hashes(cuckoo, &body, &coarse, 1) == BLT_OK);
	CHECK(table_of(&body, 0).occupied == first.occupied + 1);

	remove_hashes(cuckoo, &body, &fine, 1);
	CHECK(copies_of(&body, coarse) == 1);
	check_holds(cuckoo, &body, KEYS(0, count));
	free(body.bytes);
}

static void
each_layer_refines_the_first(void)
{
	uint64_t seed = 4;

	for (int trial = 0; trial < 100000; trial++)
	{
		unsigned bits = 8 + next_random(&seed) % 26;
		unsigned doublings = next_random(&seed) % 20;
		unsigned longer = 1 + next_random(&seed) % 23;
		uint32_t buckets = 2 + 2 * (next_random(&seed) % (UINT32_C(1) << 26 >> doublings));
		BltTable first = {.buckets = buckets, .bits = bits, .first_bits = bits};
		BltTable later = {0, buckets << doublings, 0, bits + longer, doublings, bits};
		uint64_t hash = trial < 100 ? (uint64_t) trial - 50 : next_random(&seed);
		BltHome coarse = blt_home(&first, hash);
		BltHome fine = blt_home(&later, hash);

		CHECK(coarse.fingerprint != 0 && fine.fingerprint >> longer == coarse.fingerprint);
		for (size_t side = 0; side < 2; side++)
		{
			CHECK(fine.buckets[side] >> doublings == coarse.buckets[side]);
			CHECK(blt_other_bucket(&later, fine.buckets[side], fine.fingerprint) ==
				  fine.buckets[!side]);
		}
	}
}

static void
a_repeated_key_costs_sixteen_bytes(void)
{
	BltBuffer body = build_filter(cuckoo, SELF_SIZED(1e-6, 100), KEYS(0, 100));
	BltBuffer original = copy_of(&body);
	BltBuffer built = build_with_copies(cuckoo, SELF_SIZED(1e-6, 100), KEYS(0, 100), 301);
	uint64_t hashes[30000];

	/* Even with no room to spare on the way. */
	for (size_t i = 0; i < LENGTH(hashes); i++)
		hashes[i] = blt_hash_integer((int64_t) i % 100);
	body.limit = original.size + (size_t) 100 * 16;
	CHECK(add_hashes(cuckoo, &body, hashes, LENGTH(hashes)) == BLT_OK);
	CHECK(body.size == body.limit && same_bytes(&body, &built));
	CHECK(copies_of(&body, hashes[7]) == 301);

	remove_hashes(cuckoo, &body, hashes, LENGTH(hashes));
	CHECK(same_bytes(&body, &original));
	CHECK(add_hashes(cuckoo, &original, hashes, LENGTH(hashes)) == BLT_OK);
	CHECK(same_bytes(&original, &built) && original.room < 4 * built.size);
	free(body.bytes);
	free(original.bytes);
	free(built.bytes);
}

static void
a_count_at_its_ceiling_sticks(void)
{
	uint64_t hash = blt_hash_integer(0);
	BltBuffer body = build_with_copies(cuckoo, SELF_SIZED(0.01, 1), KEYS(0, 1), UINT32_MAX - 1);

	remove_keys(cuckoo, &body, KEYS(0, 1));
	CHECK(copies_of(&body, hash) == UINT32_MAX - 2);
	for (int i = 0; i < 5; i++)
		CHECK(add_keys(cuckoo, &body, KEYS(0, 1)) == BLT_OK);
	for (int i = 0; i < 5; i++)
		remove_keys(cuckoo, &body, KEYS(0, 1));
	CHECK(copies_of(&body, hash) == UINT64_C(1) << 32);
	free(body.bytes);
}

static void
every_small_capacity_works(void)
{
	size_t grew = 0;

	for (size_t capacity = 1; capacity <= 1000; capacity++)
	{
		double fpr = (double[]){0.5, 0.01, 1e-4, 1e-9}[capacity % 4];
		Keys keys = KEYS(capacity * 1000, capacity);
		BltBuffer added = empty_filter(fpr, capacity);
		BltBuffer built = build_filter(cuckoo, SELF_SIZED(fpr, capacity), keys);

		CHECK(add_keys(cuckoo, &added, keys) == BLT_OK);
		check_holds(cuckoo, &added, keys);
		check_holds(cuckoo, &built, keys);
		grew += stats_of(cuckoo, &added).layers > 1;
		CHECK(stats_of(cuckoo, &built).layers == 1 && stats_of(cuckoo, &built).fpr <= fpr);
		remove_keys(cuckoo, &built, keys);
		CHECK(stats_of(cuckoo, &built).cardinality == 0);
		free(added.bytes);
		free(built.bytes);
	}
	CHECK(grew == 0);
}

static void
a_build_makes_room_for_keys_past_its_capacity(void)
{
	BltBuffer body = build_filter(cuckoo, FIXED(0.01, 10, 0), KEYS(0, 5000));
	BltStats stats = stats_of(cuckoo, &body);

	check_holds(cuckoo, &body, KEYS(0, 5000));
	CHECK(stats.layers == 1 && stats.capacity == 5000 && stats.fpr <= 0.01);
	free(body.bytes);
}

static void
the_two_buckets_pair_up_at_every_size(void)
{
	uint64_t seed = 5;

	for (uint32_t buckets = 2; buckets <= 600; buckets += 2)
		for (uint32_t bucket = 0; bucket < buckets; bucket++)
		{
			BltTable table = {.buckets = buckets, .bits = 12, .first_bits = 12};
			uint64_t fingerprint = 1 + next_random(&seed) % 4095;
			uint32_t other = blt_other_bucket(&table, bucket, fingerprint);

			CHECK(other < buckets && other != bucket);
			CHECK(blt_other_bucket(&table, other, fingerprint) == bucket);
		}
}

/* The allocation is exact, so ASan sees a read past the end. */
static void
the_last_slot_is_read_within_bounds(void)
{
	for (unsigned bits = BLT_MIN_FINGERPRINT_BITS; bits <= BLT_MAX_FINGERPRINT_BITS; bits++)
		for (uint32_t buckets = 2; buckets <= 16; buckets += 2)
		{
			BltTable table = {.buckets = buckets, .bits = bits, .first_bits = bits};
			size_t size = blt_table_size(buckets, bits);
			uint8_t *bytes = calloc(size, 1);
			uint64_t ones = (UINT64_C(1) << bits) - 1;

			for (uint32_t slot = 0; slot < buckets * BLT_SLOTS; slot++)
			{
				blt_set_slot(&table, bytes, slot / BLT_SLOTS, slot % BLT_SLOTS, ones);
				for (uint32_t index = 0; index < buckets; index++)
				{
					BltBucket bucket = blt_bucket_in(&table, bytes, index);

					CHECK(blt_bucket_has(&table, bucket, ones) == (index == slot / BLT_SLOTS));
					CHECK(!blt_bucket_has(&table, bucket, ones >> 1));
					CHECK(!blt_bucket_has(&table, bucket, ones - 1));
				}
				blt_set_slot(&table, bytes, slot / BLT_SLOTS, slot % BLT_SLOTS, 0);
			}
			CHECK(blt_all_zero(bytes, size));
			free(bytes);
		}
}

/* Consecutive hashes have the same first bucket in any table, and few second ones at 8 bits. */
static void
keys_that_jam_every_table_are_kept(void)
{
	uint64_t hashes[3000];
	uint32_t copies[LENGTH(hashes)];
	BltBuffer body;
	BltValue value;

	for (size_t i = 0; i < LENGTH(hashes); i++)
	{
		hashes[i] = i;
		copies[i] = i % 100 == 0 ? 4000000 : 1;
	}
	body = build_from_run(cuckoo, SELF_SIZED(0.1, LENGTH(hashes)),
						  (BltHashRun){hashes, copies, LENGTH(hashes)});
	remove_hashes(cuckoo, &body, hashes + 1000, 2000);
	value = checked_view(cuckoo->reader, &body);
	CHECK(table_of(&body, 0).occupied < 1000);
	for (size_t i = 0; i < 1000; i++)
		CHECK(cuckoo->dynamic->count(&value, hashes[i]) >= copies[i]);
	free(body.bytes);
}

static void
it_agrees_with_a_multiset(void)
{
	for (uint64_t seed = 0; seed < 12; seed++)
	{
		double fpr = (double[]){0.5, 0.03, 0.01, 1e-6}[seed % 4];
		uint64_t capacity = (uint64_t[]){1, 13, 200}[seed % 3];
		BltBuffer body = run_against_multiset(
			cuckoo, (MultisetTrial){FIXED(fpr, capacity, 0), 1500, UINT64_MAX, seed});
		BltStats stats = stats_of(cuckoo, &body);

		CHECK(stats.layers == 1 && stats.cardinality == 0 && stats.fpr == 0);
		free(body.bytes);
	}
}

static void
removing_a_key_that_is_ruled_out_changes_nothing(void)
{
	BltBuffer body = build_with_copies(cuckoo, SELF_SIZED(1e-9, 500), KEYS(0, 500), 2);
	BltBuffer before = copy_of(&body);

	remove_keys(cuckoo, &body, KEYS(-5000, 5000));
	CHECK(same_bytes(&body, &before));
	free(body.bytes);
	free(before.bytes);
}

static void
a_steady_size_does_not_keep_growing(void)
{
	const size_t count = 2000;
	const size_t step = 100;
	const BltShape shapes[] = {SELF_SIZED(0.01, count), FIXED(0.01, count, 0), FIXED(0.01, 10, 0)};

	for (size_t i = 0; i < LENGTH(shapes); i++)
	{
		BltBuffer body = build_filter(cuckoo, shapes[i], NO_KEYS);
		uint32_t layers;
		size_t oldest = 0;

		CHECK(add_keys(cuckoo, &body, KEYS(0, count)) == BLT_OK);
		layers = stats_of(cuckoo, &body).layers;
		for (; oldest < 30 * count; oldest += step)
		{
			remove_keys(cuckoo, &body, KEYS(oldest, step));
			CHECK(add_keys(cuckoo, &body, KEYS(oldest + count, step)) == BLT_OK);
		}
		check_holds(cuckoo, &body, KEYS(oldest, count));
		CHECK(stats_of(cuckoo, &body).layers == layers);
		CHECK(blt_load32(body.bytes + BLT_AT_REPEAT_COUNT) < count / 50);
		free(body.bytes);
	}
}

static void
load_space_and_rate_meet_their_targets(void)
{
	const struct
	{
		double fpr;
		size_t count;
		double bits_a_key;
	} cases[] = {{0.5, 50000, 8.5},		{0.0301, 10007, 8.5}, {0.01, 65537, 10.6},
				 {0.002, 100000, 12.9}, {1e-4, 77777, 18.3},  {1e-9, 20000, 34.7}};

	for (size_t i = 0; i < LENGTH(cases); i++)
	{
		double count = (double) cases[i].count;
		Keys keys = KEYS(0, cases[i].count);
		BltBuffer body = build_filter(cuckoo, SELF_SIZED(cases[i].fpr, keys.count), keys);

		check_holds(cuckoo, &body, keys);
		CHECK(count / table_of(&body, 0).buckets / BLT_SLOTS >= 0.95);
		CHECK((double) body.size * 8 / count <= cases[i].bits_a_key);
		CHECK(stats_of(cuckoo, &body).fpr <= cases[i].fpr);
		CHECK(stats_of(cuckoo, &body).cardinality == count);
		CHECK(checked_rate(cuckoo, &body, 400000) <= 1.2 * cases[i].fpr);
		free(body.bytes);
	}
}

static void
growth_stays_under_twice_the_target(void)
{
	/* The second is the lowest rate that eight bits serve, which leaves no slack. */
	const double rates[] = {0.5, 7.7 / 256, 0.002, 1e-9};

	for (size_t i = 0; i < LENGTH(rates); i++)
	{
		size_t capacity = (size_t[]){1, 7, 5, 2}[i];
		BltBuffer body = empty_filter(rates[i], capacity);
		Keys keys = KEYS(0, capacity * 10000);

		CHECK(add_keys(cuckoo, &body, keys) == BLT_OK);
		check_holds(cuckoo, &body, keys);
		CHECK(stats_of(cuckoo, &body).fpr < 2 * rates[i]);
		CHECK(checked_rate(cuckoo, &body, 100000) < 2 * rates[i]);
		free(body.bytes);
	}
}

static void
growth_stops_at_the_size_limit(void)
{
	BltBuffer body = empty_filter(1e-6, 100);
	BltBuffer huge = new_buffer();

	body.limit = 20000;
	CHECK(add_keys(cuckoo, &body, KEYS(0, 3000)) == BLT_OK);
	check_holds(cuckoo, &body, KEYS(0, 3000));
	CHECK(add_keys(cuckoo, &body, KEYS(3000, 10000)) == BLT_TOO_BIG);
	CHECK(body.room <= body.limit && body.refused > body.limit);
	free(body.bytes);

	CHECK(cuckoo->build(&huge, &FIXED(1e-9, BLT_MAX_CAPACITY, 0), NULL, 0) == BLT_TOO_BIG);
	CHECK(huge.bytes == NULL && huge.refused > BLT_MAX_CAPACITY * 33 / 8);
}

int
main(void)
{
	blt_simd_enable(true);
	RUN(a_failed_insert_moves_nothing);
	RUN(a_full_filter_grows_and_drops_nothing);
	RUN(keys_that_look_alike_are_both_kept);
	RUN(removal_takes_the_finest_layer);
	RUN(each_layer_refines_the_first);
	RUN(a_repeated_key_costs_sixteen_bytes);
	RUN(a_count_at_its_ceiling_sticks);
	RUN(every_small_capacity_works);
	RUN(a_build_makes_room_for_keys_past_its_capacity);
	RUN(the_two_buckets_pair_up_at_every_size);
	RUN(the_last_slot_is_read_within_bounds);
	RUN(keys_that_jam_every_table_are_kept);
	RUN(it_agrees_with_a_multiset);
	RUN(removing_a_key_that_is_ruled_out_changes_nothing);
	RUN(a_steady_size_does_not_keep_growing);
	RUN(load_space_and_rate_meet_their_targets);
	RUN(growth_stays_under_twice_the_target);
	RUN(growth_stops_at_the_size_limit);
	return finish_tests();
}
