/*
 * Reads a portable Roaring bitmap from outside, and checks all of it. Its containers lie one after
 * the other. Other readers go by their offsets, and would find other members if those were wrong.
 */
#include "core/bitset/roaring.h"
#include "core/bitset/writer.h"

#define CUT_SHORT "it is cut short"
#define BAD_COUNT "a container does not have as many members as its header says"

/* Containers, or buckets, between yields. */
#define YIELD_STEPS 256

/* Functions that return a bool give false once they have recorded a fault. */
typedef struct Input
{
	const uint8_t *at;
	const uint8_t *end;
	const char *fault;
	BltWriter *writer; /* NULL to pass over containers unread */
	uint32_t steps;
} Input;

static bool
fail(Input *input, const char *phrase)
{
	input->fault = phrase;
	return false;
}

static bool
take(Input *input, size_t size, const uint8_t **bytes)
{
	*bytes = input->at;
	if (size > (size_t) (input->end - input->at))
		return fail(input, CUT_SHORT);
	if (++input->steps % YIELD_STEPS == 0)
		blt_yield();
	input->at += size;
	return true;
}

/* Runs may touch, which the ranges of a chunk may not. Such a container goes by way of a bitmap. */
static bool
put_runs(Input *input, BltChunk chunk, uint32_t members)
{
	uint8_t words[BLT_CHUNK_BYTES];
	uint32_t end = 0;
	uint32_t found = 0;
	bool touch = false;

	for (size_t i = 0; i < chunk.count; i++)
	{
		uint32_t low = blt_id_at(chunk.data, 2 * i);
		uint32_t length = blt_id_at(chunk.data, 2 * i + 1) + 1;

		if (low < end)
			return fail(input, "the runs of a container overlap or are out of order");
		touch |= i > 0 && low == end;
		end = low + length;
		found += length;
	}
	if (end > BLT_CHUNK_IDS)
		return fail(input, "a run goes past the end of its container");
	if (found != members)
		return fail(input, BAD_COUNT);
	if (touch)
		chunk = blt_chunk_as_words(&chunk, 0, BLT_CHUNK_WORDS, words);
	return blt_writer_put(input->writer, &chunk);
}

static bool
read_container(Input *input, int64_t key, uint32_t members, bool is_runs)
{
	BltChunk chunk = blt_chunk(key, BLT_CHUNK_OF_IDS, NULL, members);
	size_t size = BLT_ID_BYTES * (size_t) members;

	if (is_runs)
	{
		if (!take(input, 2, &chunk.data))
			return false;
		chunk = blt_chunk(key, BLT_CHUNK_OF_RANGES, NULL, blt_load16(chunk.data));
		size = BLT_RANGE_BYTES * (size_t) chunk.count;
	}
	else if (members > BLT_ROARING_MAX_ARRAY)
	{
		chunk = blt_words_chunk(key, 0, NULL, BLT_CHUNK_WORDS);
		size = BLT_CHUNK_BYTES;
	}

	if (!take(input, size, &chunk.data) || input->writer == NULL)
		return input->fault == NULL;
	if (is_runs)
		return put_runs(input, chunk, members);
	if (blt_chunk_members(&chunk) != members)
		return fail(input, BAD_COUNT);
	return blt_writer_put(input->writer, &chunk) ||
		   fail(input, "the members of a container repeat or are out of order");
}

static bool
read_bitmap(Input *input, int32_t bucket)
{
	const uint8_t *start = input->at;
	bool has_runs;
	size_t count;
	BltRoaringLayout layout;

	if (input->end - start < BLT_ROARING_LEAST_BYTES)
		return fail(input, CUT_SHORT);
	has_runs = blt_load16(start) == BLT_ROARING_RUN_COOKIE;
	if (!has_runs && blt_load32(start) != BLT_ROARING_COOKIE)
		return fail(input, "it lacks the cookie of the portable format");
	count = has_runs ? (size_t) blt_load16(start + 2) + 1 : blt_load32(start + 4);
	if (count > BLT_ROARING_BUCKET_CHUNKS)
		return fail(input, "it claims more containers than there are keys");
	layout = blt_roaring_layout(count, has_runs);
	if (!take(input, layout.containers, &start))
		return false;

	for (size_t i = 0; i < count; i++)
	{
		const uint8_t *description = start + layout.descriptions + 4 * i;
		uint16_t key = blt_load16(description);

		if (i > 0 && key <= blt_load16(description - 4))
			return fail(input, "its containers repeat or are out of order");
		if (layout.offsets < layout.containers &&
			blt_load32(start + layout.offsets + 4 * i) != (size_t) (input->at - start))
			return fail(input, "a container is not at the offset that its header gives");
		if (!read_container(input, (int64_t) bucket * BLT_ROARING_BUCKET_CHUNKS + key,
							blt_load16(description + 2) + 1,
							has_runs && (start[4 + i / 8] >> i % 8 & 1)))
			return false;
	}
	return true;
}

/* Gives the writer the buckets of negative ids, or the others, and passes over the rest. */
static void
read_buckets(Input *input, BltWriter *writer, bool negative)
{
	const uint8_t *bytes;
	int64_t previous = -1;

	if (!take(input, BLT_ROARING_COUNT_BYTES, &bytes))
		return;
	for (uint64_t left = blt_load64(bytes); left > 0 && input->fault == NULL; left--)
	{
		uint32_t bucket;

		if (!take(input, BLT_ROARING_KEY_BYTES, &bytes))
			return;
		bucket = blt_load32(bytes);
		input->writer = ((int32_t) bucket < 0) == negative ? writer : NULL;
		if (bucket <= previous)
			fail(input, "its buckets repeat or are out of order");
		else
			read_bitmap(input, (int32_t) bucket);
		previous = bucket;
	}
}

BltStatus
blt_bitset_from_roaring(const uint8_t *bytes, size_t size, BltRoaringWidth width, BltBuffer *out,
						const char **fault)
{
	BltWriter writer;
	Input input = {.at = bytes, .end = bytes + size, .writer = &writer};

	blt_writer_begin(&writer, out, blt_unmarked_size(true, 1, size + size / 16));
	if (width == BLT_ROARING_32)
		read_bitmap(&input, 0);
	else
	{
		read_buckets(&input, &writer, true);
		input.at = bytes;
		if (input.fault == NULL)
			read_buckets(&input, &writer, false);
	}
	*fault =
		input.fault == NULL && input.at < input.end ? "more bytes follow its end" : input.fault;
	return blt_writer_finish(&writer);
}
