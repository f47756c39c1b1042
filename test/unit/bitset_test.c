/* Building, probing and combining bitsets, against a model of ranges. */
#include <stdlib.h>

#include "core/bitset/id_lists.h"
#include "core/bitset/word_stats.h"
#include "core/simd.h"
#include "test/unit/bitset_model.h"
#include "test/unit/support.h"

static uint64_t seed = 5;

static uint64_t
below(uint64_t bound)
{
	return next_random(&seed) % bound;
}

/* Stretches of empty, full, nearly so and mixed words, of lengths around those that matter. */
static void
random_words(uint8_t *words, size_t count)
{
	static const size_t lengths[] = {1, 1, 1, 2, 2, 3, 4, 14, 15, 16, 17, 63, 64, 65, 130};

	for (size_t done = 0; done < count;)
	{
		size_t length = lengths[below(sizeof(lengths) / sizeof(*lengths))];
		uint64_t kind = below(7);

		for (; length > 0 && done < count; length--, done++)
		{
			uint64_t bit = UINT64_C(1) << (below(2) ? below(64) : 63 * below(2));
			uint64_t choices[] = {0, 0, UINT64_MAX, UINT64_MAX, bit, ~bit, bit * 0x1D3};

			blt_store64(words + 8 * done, choices[kind]);
		}
	}
}

/* A random set of up to 400 words, that begins or ends at the word if that is an end of bigint. */
static BltBuffer
random_bitmap(int64_t near, Model *model)
{
	uint8_t words[8 * 400];
	size_t count = below(400);
	int64_t first = near == INT64_MAX / 64	 ? near + 1 - (int64_t) count
					: near == INT64_MIN / 64 ? near
											 : near + (int64_t) below(80);
	BltBuffer set = new_buffer();

	random_words(words, count);
	*model = (Model){0};
	for (int64_t bit = 0; bit < (int64_t) count * 64; bit++)
	{
		int64_t low = bit;

		while (bit < (int64_t) count * 64 && words[bit / 8] >> bit % 8 & 1)
			bit++;
		if (bit > low)
			model_add(model, first * 64 + low, first * 64 + (bit - 1));
	}
	CHECK(blt_bitset_from_bitmap(first, words, count, &set) == BLT_OK);
	return set;
}

static void
bitmaps_match_the_model(void)
{
	static const int64_t places[] = {0, -200, INT64_C(1) << 40, INT64_MIN / 64, INT64_MAX / 64};

	for (int round = 0; round < 100; round++)
	{
		Model x;
		Model y;
		BltBuffer a;
		BltBuffer b;

		blt_simd_enable(round % 2 == 0);
		a = random_bitmap(places[round % 5], &x);
		b = random_bitmap(places[below(8) > 0 ? (uint64_t) round % 5 : below(5)], &y);
		check_set(&a, &x);
		check_operations(&a, &b);
		check_operations(&a, &a);
		check_shift(&a, (int64_t) below(200000) - 100000);
		free(a.bytes);
		free(b.bytes);
		free(x.ranges);
		free(y.ranges);
	}
}

/* Of any magnitude, and often at the edge of a word or of bigint. */
static int64_t
random_id(void)
{
	uint64_t id = (uint64_t) ((int64_t) next_random(&seed) >> below(64));

	if (below(2))
		id = (id & ~UINT64_C(63)) - below(2);
	return (int64_t) (below(8) == 0 ? id ^ (UINT64_C(1) << 63) : id);
}

static Model
random_ranges(size_t count, uint64_t one_long_in)
{
	Model model = {0};

	while (model.count < count)
	{
		int64_t low = random_id();
		int64_t high =
			below(one_long_in) == 0 ? random_id() : (int64_t) (low + below(2) * below(1200));

		if (low <= high)
			model_add(&model, low, high);
	}
	model_tidy(&model);
	return model;
}

static void
ranges_match_the_model(void)
{
	for (int round = 0; round < 200; round++)
	{
		bool many = round % 50 == 0;
		Model x = random_ranges(many ? 3000 : below(30), many ? UINT64_MAX : 10);
		Model y = random_ranges(below(30), 10);
		BltBuffer a = model_encode(&x);
		BltBuffer b = model_encode(&y);

		check_set(&a, &x);
		check_operations(&a, &b);
		check_operations(&b, &a);
		check_shift(&a, random_id());
		free(a.bytes);
		free(b.bytes);
		free(x.ranges);
		free(y.ranges);
	}
}

/* A few chunks side by side, each of its own kind: ids or ranges, from a handful to nearly all. */
static Model
random_chunks(int64_t first_key)
{
	static const uint64_t gaps[] = {2, 24, 40, 300, 3000, 9000, 70000};
	static const uint64_t lengths[] = {1, 1, 1, 2, 5, 70, 2500, 400000};
	Model model = {0};
	int64_t id = first_key * 65536 + (int64_t) below(2);

	for (int64_t key = first_key; key < first_key + 4; key++)
	{
		uint64_t gap = gaps[below(sizeof(gaps) / sizeof(*gaps))];
		uint64_t length = lengths[below(sizeof(lengths) / sizeof(*lengths))];
		size_t most = model.count + (gap == 2 ? 3000 : 6000);

		for (; id < (key + 1) * 65536 && model.count < most; id += 2 + (int64_t) below(gap))
		{
			int64_t low = id;

			id += (int64_t) below(length);
			model_add(&model, low, id);
		}
		if (below(2))
			model_add(&model, key * 65536 + 65535 - (int64_t) below(2) * 700, key * 65536 + 65535);
		id = id > (key + 1) * 65536 ? id : (key + 1) * 65536;
	}
	model_tidy(&model);
	return model;
}

static void
chunks_of_every_form_match_the_model(void)
{
	for (int round = 0; round < 36; round++)
	{
		Model x = random_chunks(-2);
		Model y = random_chunks(-2 + (int64_t) below(2));
		BltBuffer a;
		BltBuffer b;

		blt_simd_enable(round % 3 != 0);
		a = model_encode(&x);
		b = model_encode(&y);
		check_set(&a, &x);
		check_operations(&a, &b);
		check_shift(&a, (int64_t) below(200000) - 100000);
		free(a.bytes);
		free(b.bytes);
		free(x.ranges);
		free(y.ranges);
	}
}

static void
ids_in_any_order_match_the_model(void)
{
	for (int round = 0; round < 128; round++)
	{
		size_t count = below(round % 3 == 0 ? 60 : 1500);
		int64_t *ids = malloc((2 * count + 1) * sizeof(*ids));
		uint64_t origin = (uint64_t) random_id();
		Model model = {0};
		BltBuffer set = new_buffer();

		for (size_t i = 0; i < count; i++)
		{
			ids[i] = (int64_t) (origin + (next_random(&seed) >> round % 64));
			model_add(&model, ids[i], ids[i]);
		}
		model_tidy(&model);
		blt_bitset_sort(ids, count, ids + count);
		CHECK(blt_bitset_is_sorted(ids, count));
		CHECK(blt_bitset_from_sorted(ids, count, &set) == BLT_OK);
		check_set(&set, &model);
		free(ids);
		free(model.ranges);
		free(set.bytes);
	}
	CHECK(!blt_bitset_is_sorted((int64_t[]){0, 64, 63}, 3));
}

static void
any_run_is_small(void)
{
	for (int64_t low = -65; low <= 1; low++)
		for (int64_t length = 1; length < INT64_MAX / 2; length += length < 1200 ? 7 : length)
		{
			BltBuffer set = model_encode(&(Model){&(ModelRange){low, low + length - 1}, 1});

			CHECK(set.size <= 140);
			free(set.bytes);
		}
}

static void
the_set_of_all_ids_is_not_empty(void)
{
	Model all = {&(ModelRange){INT64_MIN, INT64_MAX}, 1};
	BltBuffer set = model_encode(&all);
	BltValue value = set_view(&set);
	BltBuffer none = model_encode(&(Model){0});
	BltBuffer low = model_encode(&(Model){&(ModelRange){INT64_MIN, 4}, 1});
	BltBuffer high = model_encode(&(Model){&(ModelRange){5, INT64_MAX}, 1});
	BltStats stats;

	check_set(&set, &all);
	check_operations(&set, &set);
	check_operations(&set, &none);
	check_operations(&low, &high);
	check_operations(&set, &high);
	blt_bitset_reader.stats(&value, &stats);
	CHECK(stats.cardinality == 18446744073709551616.0);
	CHECK(!blt_bitset_at_most(&value, UINT64_MAX));
	free(set.bytes);
	free(none.bytes);
	free(low.bytes);
	free(high.bytes);
}

/*
 * Every even spacing of ids: at most 2 bytes a member, a bit for each id of the span, and some
 * entries.
 */
static void
size_is_bounded_by_members_and_by_span(void)
{
	int64_t ids[500];

	for (int64_t step = 1; step < 400; step++)
	{
		BltBuffer set = new_buffer();

		for (int64_t i = 0; i < 500; i++)
			ids[i] = i * step - 1000;
		CHECK(blt_bitset_from_sorted(ids, 500, &set) == BLT_OK);
		CHECK(set.size <= 44 + 5 * 12 + 2 * 500);
		CHECK(set.size <= 96 + 500 * (size_t) step / 8);
		free(set.bytes);
	}
}

static BltBuffer
spaced_ids(int64_t first, int64_t step, size_t count)
{
	Model model = {0};
	BltBuffer set;

	for (int64_t i = 0; i < (int64_t) count; i++)
		model_add(&model, first + i * step, first + i * step);
	set = model_encode(&model);
	free(model.ranges);
	return set;
}

static void
a_result_past_the_limit_is_refused(void)
{
	BltBuffer a = spaced_ids(0, 10000, 100);
	BltBuffer b = spaced_ids(5000, 10000, 100);
	BltBuffer run = model_encode(&(Model){&(ModelRange){0, 1000000}, 1});
	BltValue x = set_view(&a);
	BltValue y = set_view(&b);
	BltValue all = set_view(&run);
	BltBuffer out = new_buffer();

	/* Format 1 decides: it takes 20 bytes for each of these members, and format 2 about 2. */
	out.limit = 36 + 200 * 20 - 1;
	CHECK(blt_bitset_combine(BLT_BITSET_UNION, &x, &y, &out) == BLT_TOO_BIG);
	CHECK(out.refused == out.limit + 1 && out.room <= out.limit);

	/* A result that outgrows its inputs stops at the limit. */
	CHECK(blt_bitset_combine(BLT_BITSET_DIFFERENCE, &all, &y, &out) == BLT_TOO_BIG);
	CHECK(out.refused == 36 + 202 * 20 && out.room <= out.limit);

	out.limit++;
	CHECK(blt_bitset_combine(BLT_BITSET_UNION, &x, &y, &out) == BLT_OK);
	free(a.bytes);
	free(b.bytes);
	free(run.bytes);
	free(out.bytes);
}

static size_t
most_slices(BltBuffer built, int format, int64_t step, int64_t count)
{
	BltBuffer set = in_format(format, &built);
	SlicedSet sliced = sliced_set(set_view(&set));
	size_t most = 0;

	for (int64_t i = 0; i < count; i++)
	{
		sliced.reads = 0;
		CHECK(blt_bitset_reader.probe(&sliced.value, i * step));
		most = sliced.reads > most ? sliced.reads : most;
	}
	free(sliced.slice);
	free(built.bytes);
	free(set.bytes);
	return most;
}

static void
a_probe_reads_few_slices(void)
{
	Model skewed = {0};

	for (int format = 1; format <= 2; format++)
	{
		CHECK(most_slices(spaced_ids(0, 3, 20000), format, 3, 20000) == 1);
		CHECK(most_slices(spaced_ids(0, 1000, 20000), format, 1000, 20000) == 2);
	}

	/* One far id spoils every guess. Seven halvings reach one slice of entries. */
	for (int64_t i = 0; i < 20000; i++)
		model_add(&skewed, i * 1000, i * 1000);
	model_add(&skewed, INT64_MAX, INT64_MAX);
	CHECK(most_slices(model_encode(&skewed), 1, 1000, 20000) <= 3 * 7 + 2);
	free(skewed.ranges);
}

/* 40 MB, so that the writer has had to thin out its marks. Every fourth id is a member. */
static void
a_position_reads_little_of_a_large_set(void)
{
	const size_t words = 5000000;
	uint8_t *bitmap = memset(malloc(8 * words), 0x11, 8 * words);
	BltBuffer set = new_buffer();
	SlicedSet sliced;

	CHECK(blt_bitset_from_bitmap(0, bitmap, words, &set) == BLT_OK);
	sliced = sliced_set(set_view(&set));
	for (int round = 0; round < 200; round++)
	{
		uint64_t position = below(16 * words);

		sliced.bytes_read = 0;
		CHECK(blt_bitset_select(&sliced.value, position) == (int64_t) position * 4);
		CHECK(blt_bitset_count_below(&sliced.value, (int64_t) position * 4) == position);
		CHECK(sliced.bytes_read < 100000);
	}
	free(sliced.slice);
	free(bitmap);
	free(set.bytes);
}

/*
 * Ascending ids of one chunk, often with its first and its last, which the vector kernels set
 * apart.
 */
static BltChunk
random_id_list(uint8_t *room)
{
	uint64_t gap = 1 + below(4);
	uint64_t most = 1 + below(below(4) == 0 ? 4000 : 40);
	size_t count = 0;

	for (uint64_t id = below(2); count < most; id += 1 + below(gap))
		blt_store16(room + BLT_ID_BYTES * count++, id);
	if (below(2))
		blt_store16(room + BLT_ID_BYTES * count++, UINT16_MAX);
	return blt_chunk(0, BLT_CHUNK_OF_IDS, room, count);
}

static void
vector_and_scalar_merges_agree(void)
{
	static uint8_t lists[2][BLT_CHUNK_BYTES];
	static BltChunkRoom rooms[2];

	for (int round = 0; round < 8000; round++)
	{
		BltChunk a = random_id_list(lists[0]);
		BltChunk b = below(10) == 0 ? a : random_id_list(lists[1]);
		size_t counts[2];

		for (int vector = 0; vector < 2; vector++)
		{
			blt_simd_enable(vector);
			counts[vector] = blt_combine_ids(round % 4, &a, &b, &rooms[vector]);
		}
		CHECK(counts[0] == counts[1]);
		CHECK(memcmp(rooms[0].result, rooms[1].result, BLT_ID_BYTES * counts[0]) == 0);
	}
}

static void
vector_and_scalar_stats_agree(void)
{
	uint8_t words[8 * BLT_STATS_WORDS];

	for (size_t round = 0; round < 5000; round++)
	{
		size_t count = round % (BLT_STATS_WORDS + 1);
		BltWordStats vector;
		BltWordStats scalar;

		random_words(words, count);
		blt_simd_enable(true);
		vector = blt_word_stats(words, count);
		blt_simd_enable(false);
		scalar = blt_word_stats(words, count);
		CHECK(memcmp(&vector, &scalar, sizeof(vector)) == 0);
	}
}

int
main(void)
{
	RUN(bitmaps_match_the_model);
	RUN(ranges_match_the_model);
	RUN(chunks_of_every_form_match_the_model);
	RUN(ids_in_any_order_match_the_model);
	RUN(any_run_is_small);
	RUN(the_set_of_all_ids_is_not_empty);
	RUN(size_is_bounded_by_members_and_by_span);
	RUN(a_result_past_the_limit_is_refused);
	RUN(a_probe_reads_few_slices);
	RUN(a_position_reads_little_of_a_large_set);
	RUN(vector_and_scalar_merges_agree);
	RUN(vector_and_scalar_stats_agree);
	return finish_tests();
}
