/* Any bytes as the body of a bitset in either format, under a good header and checksum. */
#include <stdlib.h>

#include "core/simd.h"
#include "test/unit/bitset_model.h"
#include "test/unit/support.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static void
try_body(const uint8_t *bytes, size_t size)
{
	static const BltFamily numbers = {.kind = BLT_KIND_NUMBER};
	static ModelRange ranges[] = {{INT64_MIN, -5000}, {1, 3}, {70, 70}, {500, 4000}};
	BltBuffer other = model_encode(&(Model){ranges, 4});
	BltValue other_value = blt_view(&blt_bitset_reader, other.bytes, other.size);
	size_t stored_size = BLT_HEADER_BYTES + size;
	uint8_t *outside = malloc(stored_size + BLT_CHECKSUM_BYTES);
	BltBuffer body = {.bytes = (uint8_t *) bytes, .size = size};
	BltValue value;

	blt_write_header(outside, &blt_bitset_reader, &numbers);
	memcpy(outside + BLT_HEADER_BYTES, bytes, size);
	if (size >= BLT_MIN_BODY_BYTES)
		blt_write_version(outside, &blt_bitset_reader, bytes);
	blt_store64(outside + stored_size, blt_checksum(outside, stored_size));

	/* The checks then read the caller's exact allocation, so that ASan sees any step outside. */
	if (blt_validate(&blt_bitset_reader, outside, stored_size + BLT_CHECKSUM_BYTES, &value)
			.phrase == NULL)
	{
		Model model = model_decode(bytes);

		check_set(&body, &model);
		check_operations(&body, &other);
		check_operations(&other, &body);
		free(model.ranges);
	}
	else if (blt_open(&blt_bitset_reader, outside, stored_size, &value).phrase == NULL)
	{
		value = blt_view(&blt_bitset_reader, bytes, size);
		run_on_damaged(&value, &other_value);
	}
	free(outside);
	free(other.bytes);
}

/* Mutation seldom keeps the metadata true, so it is also made to agree with what follows it. */
static void
try_with_meta_mended(const uint8_t *bytes, size_t size)
{
	uint32_t segments = bytes[0];
	uint32_t words;
	uint8_t *body;
	Model model;
	uint64_t cardinality = 0;

	if (size < 36 + 20 * (size_t) segments)
		return;
	words = (uint32_t) (size - 36 - 12 * (size_t) segments) / 8;
	size = 36 + 12 * (size_t) segments + 8 * (size_t) words;
	for (size_t at = 32 + 8 * (size_t) words, end = 0; at < size; at += 12)
	{
		if (blt_load32(bytes + at) > words || (end > 0 && blt_load32(bytes + at) < end))
			return;
		if (at + 4 < size && bytes[at + 4] % 64 > 1)
			return;
		end = blt_load32(bytes + at) + 1;
	}

	body = memcpy(malloc(size), bytes, size);
	blt_store32(body, segments);
	blt_store32(body + 4, words);
	model = model_decode(body);
	for (size_t i = 0; i < model.count; i++)
		cardinality += (uint64_t) model.ranges[i].high - (uint64_t) model.ranges[i].low + 1;
	blt_store64(body + 8, cardinality);
	blt_store64(body + 16, model.count > 0 ? model.ranges[0].low : 0);
	blt_store64(body + 24, model.count > 0 ? model.ranges[model.count - 1].high : 0);
	try_body(body, size);
	free(model.ranges);
	free(body);
}

int
LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	if (size > 0)
	{
		blt_simd_enable(bytes[size - 1] % 2 == 0);
		try_body(bytes, size);
		try_with_meta_mended(bytes, size);
	}
	return 0;
}
