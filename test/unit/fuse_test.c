/* The binary fuse filter: every size builds and holds its keys, at its rate and within its size. */
#include <math.h>

#include "core/fuse/fuse.h"
#include "test/unit/filter_support.h"

static const BltFilterType *const type = &blt_binary_fuse_type;

static BltBuffer
build(double fpr, Keys keys)
{
	return build_filter(type, SELF_SIZED(fpr, keys.count), keys);
}

static bool
was_reseeded(const BltBuffer *body)
{
	return blt_fuse_of(body->bytes).seed != 0;
}

/* Returns whether the first attempt failed. */
static bool
check_build(double fpr, Keys keys)
{
	BltBuffer body = build(fpr, keys);
	bool reseeded = was_reseeded(&body);

	check_holds(type, &body, keys);
	CHECK(stats_of(type, &body).cardinality == (double) keys.count);
	CHECK(body.size == type->body_size(&SELF_SIZED(fpr, keys.count)));
	free(body.bytes);
	return reseeded;
}

static void
no_keys(void)
{
	BltBuffer body = build_filter(type, FIXED(0.5, 1000, 0), NO_KEYS);
	BltStats stats = stats_of(type, &body);

	CHECK(body.size == BLT_FUSE_META_BYTES);
	CHECK(stats.cardinality == 0 && stats.fpr == 0 && stats.target_fpr == 0.5);
	CHECK(count_found(type, &body, KEYS(-1000, 2000)) == 0);
	free(body.bytes);
}

static void
few_keys_mostly_peel_at_once(void)
{
	for (size_t count = 1; count <= 64; count++)
	{
		size_t failures = 0;

		for (size_t set = 0; set < 200; set++)
			failures += check_build(0.001, KEYS(100 * set, count));
		CHECK(failures < 40);
	}
}

static void
every_size_to_1500(void)
{
	size_t failures = 0;

	for (size_t count = 1; count <= 1500; count++)
		failures += check_build(ldexp(1, -1 - (int) (count % 29)), KEYS(count * count, count));
	CHECK(failures > 0 && failures < 100);
}

/* Other builders have failed just past a size at which the segments change. */
static void
both_sides_of_each_change_of_segments(void)
{
	size_t builds = 0;
	size_t failures = 0;

	for (size_t count = 1500; count < 50000; count++)
		if (blt_fuse_sized(0.01, count).segments != blt_fuse_sized(0.01, count + 1).segments)
		{
			failures += check_build(0.01, KEYS(count * count, count));
			failures += check_build(0.01, KEYS(count * count + count, count + 1));
			builds += 2;
		}
	CHECK(builds >= 40 && failures < builds / 5);
}

/* Up to the 64 million keys that an aggregate takes, and on to all that can be counted. */
static void
sizes_keep_their_bounds(void)
{
	for (uint64_t keys = 1; keys < 3000000000; keys += 1 + keys / 20000)
	{
		BltFuse fuse = blt_fuse_sized(0.5, keys);
		double bits = 8.0 * (double) blt_outside_size(&(BltFamily){0}, blt_fuse_size(&fuse));

		CHECK(fuse.segment_length <= BLT_FUSE_MAX_SEGMENT_LENGTH);
		CHECK((double) blt_fuse_slot_count(&fuse) > 1.1 * (double) keys);
		CHECK(keys < 1000 || (double) blt_fuse_slot_count(&fuse) <= 1.3 * (double) keys);
		CHECK(keys < 1000000 || bits <= 1.13 * (double) keys);
	}
}

static void
fingerprints_are_as_narrow_as_the_rate_allows(void)
{
	for (unsigned bits = 1; bits < 30; bits++)
	{
		double rate = ldexp(1, -(int) bits);

		CHECK(blt_fuse_fingerprint_bits(rate) == bits);
		CHECK(blt_fuse_fingerprint_bits(nextafter(rate, 0)) == bits + 1);
		CHECK(blt_fuse_fingerprint_bits(nextafter(2 * rate, 0)) == bits);
	}
	CHECK(blt_fuse_fingerprint_bits(BLT_MIN_FPR) == 30);
}

static void
rates(void)
{
	static const size_t counts[] = {1, 2, 3, 10, 1000, 30000};
	static const double targets[] = {0.5, 0.1, 0.01, 0x1p-8, 0.001, 1e-9};

	for (size_t i = 0; i < LENGTH(counts); i++)
		for (size_t j = 0; j < LENGTH(targets); j++)
		{
			BltBuffer body = build(targets[j], KEYS(0, counts[i]));

			CHECK(stats_of(type, &body).fpr <= targets[j]);
			checked_rate(type, &body, 200000);
			free(body.bytes);
		}
}

static void
a_million_keys(void)
{
	BltBuffer body = build(0.001, KEYS(0, 1000000));

	check_holds(type, &body, KEYS(0, 1000000));
	checked_rate(type, &body, 1000000);
	free(body.bytes);
}

/* XXH64 of an integer can be inverted, so a user can have any hashes at all. */
static void
chosen_hashes(void)
{
	static const uint64_t steps[] = {1, UINT64_C(1) << 20, UINT64_C(1) << 32, UINT64_C(1) << 50};
	static const size_t counts[] = {2, 255, 256, 257, 513, 16000};
	static uint64_t hashes[16000];

	for (size_t i = 0; i < LENGTH(steps) * LENGTH(counts); i++)
	{
		size_t count = counts[i % LENGTH(counts)];
		BltBuffer body;
		BltValue value;

		for (size_t key = 0; key < count; key++)
			hashes[key] = key * steps[i / LENGTH(counts)];
		body = build_from_run(type, SELF_SIZED(1e-9, count), (BltHashRun){hashes, NULL, count});
		value = checked_view(type->reader, &body);
		CHECK(was_reseeded(&body));
		for (size_t key = 0; key < count; key++)
			CHECK(type->reader->probe(&value, hashes[key]));
		free(body.bytes);
	}
}

static void
too_big_takes_no_memory(void)
{
	uint64_t *hashes = sorted_hashes(KEYS(0, 1000));
	BltBuffer body = new_buffer();

	body.limit = 1000;
	CHECK(type->build(&body, &SELF_SIZED(0.01, 1000), &(BltHashRun){hashes, NULL, 1000}, 1) ==
		  BLT_TOO_BIG);
	CHECK(body.room == 0 && body.refused > 1000);
	free(hashes);
}

static void
check_refused(const BltBuffer *sound, size_t at, uint8_t byte, const char *words)
{
	BltBuffer body = copy_of(sound);
	BltValue value = blt_view(type->reader, body.bytes, body.size);
	const char *phrase;

	body.bytes[at] = byte;
	phrase = type->reader->check_meta(&value);
	if (phrase == NULL)
		phrase = type->reader->check_body(&value);
	CHECK(phrase != NULL && strstr(phrase, words) != NULL);
	free(body.bytes);
}

static void
damage(void)
{
	BltBuffer body = build(0.01, KEYS(0, 100));
	BltBuffer empty = build(0.01, NO_KEYS);

	check_refused(&body, BLT_FUSE_AT_SEGMENTS, 0, "no segments");
	check_refused(&body, BLT_FUSE_AT_SEGMENTS, 2, "add up");
	check_refused(&body, BLT_FUSE_AT_SEGMENTS + 3, 255, "add up");
	check_refused(&body, BLT_FUSE_AT_SEGMENT_LENGTH, 0, "more keys than slots");
	check_refused(&body, BLT_FUSE_AT_SEGMENT_LENGTH + 2, 1, "segment length");
	check_refused(&body, BLT_FUSE_AT_FPR + 7, 0x7f, "target rate");
	check_refused(&body, BLT_FUSE_AT_KEYS, 0, "no keys");
	check_refused(&body, BLT_FUSE_AT_KEYS + 1, 1, "more keys than slots");
	check_refused(&body, BLT_FUSE_AT_FINGERPRINT_BITS, 6, "fingerprint width");
	check_refused(&body, BLT_FUSE_AT_FINGERPRINT_BITS, 33, "fingerprint width");
	check_refused(&body, BLT_FUSE_AT_SEED - 1, 1, "padding");
	check_refused(&body, body.size - 1, 1, "padding");
	check_refused(&body, body.size - 8, 0x80, "padding");
	check_refused(&empty, BLT_FUSE_AT_KEYS, 1, "no segments");
	check_refused(&empty, BLT_FUSE_AT_SEGMENT_LENGTH, 1, "no keys");
	check_refused(&empty, BLT_FUSE_AT_SEED, 1, "no keys");
	free(body.bytes);
	free(empty.bytes);
}

static size_t yields;

static void
count_yield(void)
{
	yields++;
}

/* Adding, peeling and assigning each pass over all the keys. */
static void
a_build_yields(void)
{
	BltBuffer body;

	blt_yield_hook = count_yield;
	body = build(0.01, KEYS(0, 200000));
	blt_yield_hook = NULL;
	CHECK(yields >= 3 * 200000 / 16384);
	free(body.bytes);
}

int
main(void)
{
	RUN(no_keys);
	RUN(few_keys_mostly_peel_at_once);
	RUN(every_size_to_1500);
	RUN(both_sides_of_each_change_of_segments);
	RUN(sizes_keep_their_bounds);
	RUN(fingerprints_are_as_narrow_as_the_rate_allows);
	RUN(rates);
	RUN(a_million_keys);
	RUN(chosen_hashes);
	RUN(too_big_takes_no_memory);
	RUN(damage);
	RUN(a_build_yields);
	return finish_tests();
}
