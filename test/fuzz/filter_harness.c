#include "test/fuzz/filter_harness.h"

#include <math.h>

#include "core/bloom/layers.h"
#include "core/simd.h"

void
check_result(const Subject *subject, const BltReader *reader, BltBuffer *result)
{
	if (subject->valid)
	{
		BltValue value = checked_view(reader, result);
		bool found[SAMPLE_KEYS];

		reader->probe_batch(&value, subject->hashes, SAMPLE_KEYS, found);
		for (size_t i = 0; i < SAMPLE_KEYS; i++)
			CHECK(found[i] || !subject->found[i]);
	}
	free(result->bytes);
}

static void
try_reading(Subject *subject)
{
	const BltFilterType *type = subject->type;
	BltStats stats;

	type->reader->stats(&subject->value, &stats);
	CHECK(stats.fpr >= 0 && stats.fpr <= 1 && stats.layers > 0);
	CHECK(stats.capacity > 0 || type->dynamic == NULL);
	CHECK(stats.cardinality >= 0 && isfinite(stats.cardinality));

	type->reader->probe_batch(&subject->value, subject->hashes, SAMPLE_KEYS, subject->found);
	for (size_t i = 0; i < SAMPLE_KEYS; i++)
	{
		uint64_t hash = subject->hashes[i];
		bool found = subject->found[i];

		CHECK(type->reader->probe(&subject->value, hash) == found);
		CHECK(i >= 4 || probe_by_slices(type->reader, &subject->value, hash) == found);
		CHECK(type->dynamic == NULL || type->dynamic->count == NULL ||
			  (type->dynamic->count(&subject->value, hash) > 0) == found);
		CHECK(!subject->valid || !found || stats.cardinality > 0);
	}
}

static void
try_merging(const Subject *subject, const BltBuffer *other)
{
	const BltFilterType *type = subject->type;
	BltValue values[] = {subject->value, blt_view(type->reader, other->bytes, other->size),
						 subject->value};
	BltBuffer merged = new_buffer();
	BltBuffer swapped = new_buffer();

	if (type->dynamic->merge == NULL || type->dynamic->merge(&merged, values, 2) != BLT_OK)
		return;
	CHECK(type->dynamic->merge(&swapped, values + 1, 2) == BLT_OK);
	CHECK(!subject->valid || same_bytes(&merged, &swapped));
	free(swapped.bytes);
	check_result(subject, type->reader, &merged);
}

/* Adds keys, some of them twice, and takes them out again. */
static void
try_adding(const Subject *subject, uint64_t seed)
{
	const BltFilterType *type = subject->type;
	BltBuffer body = copy_of(&subject->body);
	uint64_t hashes[100];

	for (size_t i = 0; i < LENGTH(hashes); i++)
		hashes[i] = i < 20 ? subject->hashes[i / 2] : next_random(&seed);
	body.limit = body.size + next_random(&seed) % 4096;
	if (add_hashes(type, &body, hashes, LENGTH(hashes)) != BLT_OK || !subject->valid)
	{
		free(body.bytes);
		return;
	}

	BltValue value = checked_view(type->reader, &body);

	for (size_t i = 0; i < LENGTH(hashes); i++)
		CHECK(type->reader->probe(&value, hashes[i]));
	try_merging(subject, &body);
	if (type->dynamic->remove != NULL)
		remove_hashes(type, &body, hashes, LENGTH(hashes));
	check_result(subject, type->reader, &body);
}

/* These keys were never added, so they may hide others, but they must leave a valid value. */
static void
try_removing(const Subject *subject)
{
	BltBuffer body = copy_of(&subject->body);

	remove_hashes(subject->type, &body, subject->hashes, SAMPLE_KEYS);
	if (subject->valid)
		checked_view(subject->type->reader, &body);
	free(body.bytes);
}

static void
try_stored(const FilterTarget *target, const uint8_t *bytes, size_t size)
{
	const BltReader *reader = target->type->reader;
	uint8_t *outside = memcpy(malloc(size + BLT_CHECKSUM_BYTES), bytes, size);
	uint64_t seed = blt_checksum(bytes, size);
	Subject subject = {.type = target->type, .hashes = {0, UINT64_MAX}};
	BltValue opened;

	blt_store64(outside + size, seed);
	subject.valid =
		blt_validate(reader, outside, size + BLT_CHECKSUM_BYTES, &opened).phrase == NULL;
	free(outside);
	if (blt_open(reader, bytes, size, &opened).phrase != NULL)
	{
		CHECK(!subject.valid);
		return;
	}

	/* The first keys of the seed files, then random ones. */
	for (size_t i = 2; i < SAMPLE_KEYS; i++)
		subject.hashes[i] = i < 16 ? blt_hash_integer((int64_t) i - 2) : next_random(&seed);
	blt_simd_enable(seed % 2 == 0);
	subject.value = opened;
	subject.body = (BltBuffer){.bytes = (uint8_t *) opened.bytes, .size = opened.size};

	try_reading(&subject);
	if (target->type->dynamic != NULL)
	{
		try_merging(&subject, &subject.body);
		try_adding(&subject, seed);
		if (target->type->dynamic->remove != NULL)
			try_removing(&subject);
	}
	if (target->try_more != NULL)
		target->try_more(&subject);
}

void
fuzz_filter(const FilterTarget *target, const uint8_t *bytes, size_t size)
{
	BltValue value;
	BltBuffer body;
	BltBuffer form;

	try_stored(target, bytes, size);
	if (blt_open_header(target->type->reader, bytes, size, &value).phrase != NULL)
		return;

	body =
		copy_of(&(BltBuffer){.bytes = (uint8_t *) bytes + size - value.size, .size = value.size});
	body.limit = MOST_MENDED_BYTES;
	target->mend(&body);
	form = outside_form(target->type->reader, &value.family, &body);

	/* Without its checksum, so that ASan sees a read past the body. */
	form.size -= BLT_CHECKSUM_BYTES;
	form.enlarge(&form, form.size);
	if (form.size != size || memcmp(form.bytes, bytes, size) != 0)
		try_stored(target, form.bytes, form.size);
	free(form.bytes);
	free(body.bytes);
}

bool
mend_layer_directory(BltBuffer *body, unsigned cell_bits)
{
	BltValue value = {.meta = body->bytes};
	size_t layers = blt_layer_count(&value);
	size_t directory_end = BLT_AT_DIRECTORY + layers * BLT_LAYER_ENTRY_BYTES;
	uint64_t end = blt_directory_size(layers);

	memset(body->bytes + directory_end, 0, end - directory_end);
	blt_write_layer_count(body, layers, cell_bits);
	for (size_t i = 0; i < layers; i++)
	{
		BltLayer layer = blt_layer(&value, i);

		layer.offset = end;
		end += layer.size;
		blt_write_layer(body, i, &layer);
	}
	return layers > 0 && blt_resize(body, end) == BLT_OK;
}
