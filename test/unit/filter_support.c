#include "test/unit/filter_support.h"

#include <math.h>

#include "core/simd.h"

static size_t
batch_at(size_t done, size_t count)
{
	return count - done < BLT_BATCH ? count - done : BLT_BATCH;
}

static uint64_t *
hashes_of(Keys keys)
{
	uint64_t *hashes = calloc(keys.count + 1, sizeof(uint64_t));

	for (size_t i = 0; i < keys.count; i++)
		hashes[i] = blt_hash_integer(keys.first + (int64_t) i);
	return hashes;
}

static int
compare_hashes(const void *a, const void *b)
{
	uint64_t first = *(const uint64_t *) a;
	uint64_t second = *(const uint64_t *) b;

	return (first > second) - (first < second);
}

uint64_t *
sorted_hashes(Keys keys)
{
	uint64_t *hashes = hashes_of(keys);

	qsort(hashes, keys.count, sizeof(uint64_t), compare_hashes);
	return hashes;
}

BltBuffer
build_from_run(const BltFilterType *type, BltShape shape, BltHashRun run)
{
	BltBuffer body = new_buffer();
	size_t cut = run.count / 3;
	BltHashRun runs[] = {
		{run.hashes, run.copies, cut},
		{NULL, NULL, 0},
		{run.hashes + cut, run.copies != NULL ? run.copies + cut : NULL, run.count - cut}};

	if (type->scratch_size != NULL)
		body.scratch = malloc(type->scratch_size(&shape));
	CHECK(type->build(&body, &shape, runs, run.count > 0 ? LENGTH(runs) : 0) == BLT_OK);
	free(body.scratch);
	body.scratch = NULL;
	return body;
}

BltBuffer
build_with_copies(const BltFilterType *type, BltShape shape, Keys keys, uint32_t copies)
{
	uint64_t *hashes = sorted_hashes(keys);
	uint32_t *each = calloc(keys.count + 1, sizeof(uint32_t));
	BltBuffer body;

	for (size_t i = 0; i < keys.count; i++)
		each[i] = copies;
	body = build_from_run(type, shape, (BltHashRun){hashes, each, keys.count});
	free(each);
	free(hashes);
	return body;
}

BltBuffer
build_filter(const BltFilterType *type, BltShape shape, Keys keys)
{
	return build_with_copies(type, shape, keys, 1);
}

BltBuffer
copy_of(const BltBuffer *body)
{
	BltBuffer copy = new_buffer();

	CHECK(blt_resize(&copy, body->size) == BLT_OK);
	blt_copy(copy.bytes, body->bytes, body->size);
	return copy;
}

BltBuffer
union_of(const BltFilterType *type, const BltBuffer *a, const BltBuffer *b)
{
	BltValue values[] = {checked_view(type->reader, a), checked_view(type->reader, b)};
	BltBuffer body = new_buffer();

	CHECK(type->dynamic->merge(&body, values, 2) == BLT_OK);
	return body;
}

void
free_bodies(const BltBuffer *bodies, size_t count)
{
	for (size_t i = 0; i < count; i++)
		free(bodies[i].bytes);
}

BltStatus
add_hashes(const BltFilterType *type, BltBuffer *body, const uint64_t *hashes, size_t count)
{
	BltStatus status = BLT_OK;
	bool added[BLT_BATCH];

	for (size_t done = 0; done < count && status == BLT_OK; done += BLT_BATCH)
		status = type->dynamic->add(body, hashes + done, batch_at(done, count), added);
	if (status == BLT_OK && type->dynamic->seal != NULL)
		type->dynamic->seal(body);
	return status;
}

void
remove_hashes(const BltFilterType *type, BltBuffer *body, const uint64_t *hashes, size_t count)
{
	for (size_t done = 0; done < count; done += BLT_BATCH)
		type->dynamic->remove(body, hashes + done, batch_at(done, count));
	if (type->dynamic->seal != NULL)
		type->dynamic->seal(body);
	if (type->dynamic->shrink != NULL)
		type->dynamic->shrink(body);
}

BltStatus
add_keys(const BltFilterType *type, BltBuffer *body, Keys keys)
{
	uint64_t *hashes = hashes_of(keys);
	BltStatus status = add_hashes(type, body, hashes, keys.count);

	free(hashes);
	return status;
}

void
remove_keys(const BltFilterType *type, BltBuffer *body, Keys keys)
{
	uint64_t *hashes = hashes_of(keys);

	remove_hashes(type, body, hashes, keys.count);
	free(hashes);
}

/* The batch again with the other kernels, and some of its keys singly and by slices. */
static void
check_other_ways(const BltReader *reader, BltValue *value, const uint64_t *hashes, size_t count,
				 const bool *found)
{
	bool was_active = blt_simd_active;
	bool again[BLT_BATCH];

	for (int vectors = 0; vectors < 2; vectors++)
	{
		blt_simd_enable(vectors);
		reader->probe_batch(value, hashes, count, again);
		CHECK(memcmp(found, again, count) == 0);
		for (size_t i = 0; i < count; i++)
			CHECK(reader->probe(value, hashes[i]) == found[i]);
	}
	blt_simd_enable(was_active);
	for (size_t i = 0; i < count; i += 64)
		CHECK(probe_by_slices(reader, value, hashes[i]) == found[i]);
}

size_t
count_found(const BltFilterType *type, const BltBuffer *body, Keys keys)
{
	BltValue value = checked_view(type->reader, body);
	uint64_t *hashes = hashes_of(keys);
	size_t total = 0;

	for (size_t done = 0; done < keys.count; done += BLT_BATCH)
	{
		size_t count = batch_at(done, keys.count);
		bool found[BLT_BATCH];

		type->reader->probe_batch(&value, hashes + done, count, found);
		for (size_t i = 0; i < count; i++)
			total += found[i];
		if (done / BLT_BATCH % 64 == 0)
			check_other_ways(type->reader, &value, hashes + done, count, found);
	}
	free(hashes);
	return total;
}

void
check_holds(const BltFilterType *type, const BltBuffer *body, Keys keys)
{
	CHECK(count_found(type, body, keys) == keys.count);
}

BltStats
stats_of(const BltFilterType *type, const BltBuffer *body)
{
	BltValue value = blt_view(type->reader, body->bytes, body->size);
	BltStats stats;

	type->reader->stats(&value, &stats);
	return stats;
}

double
checked_rate(const BltFilterType *type, const BltBuffer *body, size_t probes)
{
	double found = (double) count_found(type, body, KEYS(-(int64_t) probes, probes));
	double expected = stats_of(type, body).fpr * (double) probes;

	CHECK(fabs(found - expected) <= 4 * sqrt(expected) + 0.03 * expected + 1);
	return found / (double) probes;
}

BltBuffer
outside_form(const BltReader *reader, const BltFamily *family, const BltBuffer *body)
{
	BltBuffer form = new_buffer();
	size_t header_size = blt_header_size(family);
	size_t stored_size = header_size + body->size;

	CHECK(blt_resize(&form, blt_outside_size(family, body->size)) == BLT_OK);
	blt_write_header(form.bytes, reader, family);
	blt_copy(form.bytes + header_size, body->bytes, body->size);
	blt_store64(form.bytes + stored_size, blt_checksum(form.bytes, stored_size));
	return form;
}

static void
check_counts(const BltFilterType *type, const BltBuffer *body, const uint32_t *copies,
			 MultisetTrial trial)
{
	BltValue value = checked_view(type->reader, body);

	for (size_t key = 0; key < trial.universe; key++)
	{
		uint64_t hash = blt_hash_integer((int64_t) key);
		uint64_t count = type->dynamic->count(&value, hash);

		CHECK(count >= copies[key] || count == trial.ceiling);
		CHECK(type->reader->probe(&value, hash) == (count > 0));
	}
}

BltBuffer
run_against_multiset(const BltFilterType *type, MultisetTrial trial)
{
	const size_t rounds = 40;
	size_t built = trial.shape.capacity < trial.universe ? trial.shape.capacity : trial.universe;
	BltBuffer body = build_with_copies(type, trial.shape, KEYS(0, built / 2), 2);
	uint32_t *copies = calloc(trial.universe, sizeof(uint32_t));
	uint64_t *held = calloc((rounds + 1) * trial.universe, sizeof(uint64_t));
	uint64_t *hashes = calloc((rounds + 1) * trial.universe, sizeof(uint64_t));
	size_t held_count = 0;

	for (; held_count < built / 2 * 2; held_count++)
		copies[held[held_count] = held_count / 2]++;

	/* Keys come from a widening range, so that growth and removal take turns. */
	for (size_t round = 1; round <= rounds; round++)
	{
		size_t range = 1 + (trial.universe - 1) * round / rounds;
		size_t count = next_random(&trial.seed) % range;

		for (size_t i = 0; i < count; i++)
		{
			uint64_t key = next_random(&trial.seed) % range;

			copies[held[held_count++] = key]++;
			hashes[i] = blt_hash_integer((int64_t) key);
		}
		CHECK(add_hashes(type, &body, hashes, count) == BLT_OK);

		count = round == rounds ? held_count : next_random(&trial.seed) % (held_count + 1);
		for (size_t i = 0; i < count; i++)
		{
			uint64_t *key = &held[next_random(&trial.seed) % held_count];

			copies[*key]--;
			hashes[i] = blt_hash_integer((int64_t) *key);
			*key = held[--held_count];
		}
		remove_hashes(type, &body, hashes, count);
		check_counts(type, &body, copies, trial);
	}
	free(hashes);
	free(held);
	free(copies);
	return body;
}
