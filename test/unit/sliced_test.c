/* Matrices against the Bloom filters that they are made of, and the entries of groups. */
#include <stdlib.h>

#include "core/bloom/bloom.h"
#include "core/simd.h"
#include "core/sliced/group.h"
#include "test/unit/support.h"

static const uint32_t widths[] = {1, 7, 8, 63, 64, 65, 127, 200, 1000};
#define WIDTHS (sizeof(widths) / sizeof(widths[0]))

static bool
bit_of(const uint8_t *bytes, size_t bit)
{
	return (bytes[bit / 8] >> bit % 8 & 1) != 0;
}

static void
slices_have_one_bit_of_each_column(void)
{
	uint64_t seed = 1;

	for (const uint32_t *width = widths; width < widths + WIDTHS; width++)
	{
		const size_t size = (size_t) *width * BLT_BLOCK_BYTES;
		const size_t slice_size = blt_slice_size(*width);
		uint8_t *blocks = malloc(size);
		uint8_t *again = malloc(size);
		uint8_t *slices = malloc(slice_size * BLT_BLOCK_BITS);

		blt_simd_enable(*width % 2 == 0);
		for (size_t i = 0; i < size; i++)
			blocks[i] = (uint8_t) next_random(&seed);
		blt_slice_stripe(blocks, *width, slices);
		for (size_t bit = 0; bit < BLT_BLOCK_BITS; bit++)
			for (size_t column = 0; column < 8 * slice_size; column++)
				CHECK(bit_of(slices + bit * slice_size, column) ==
					  (column < *width && bit_of(blocks + column * BLT_BLOCK_BYTES, bit)));
		blt_unslice_stripe(slices, *width, again);
		CHECK(memcmp(blocks, again, size) == 0);
		free(blocks);
		free(again);
		free(slices);
	}
}

/* Reads a matrix as if it lay on pages of three blocks. */
static const uint8_t *
read_pages(void *bytes, uint64_t offset, size_t *length)
{
	const size_t page = (size_t) 3 * BLT_BLOCK_BYTES;

	if (*length > page - offset % page)
		*length = page - offset % page;
	return (const uint8_t *) bytes + offset;
}

static uint8_t *
matrix_of(const BltMatrix *matrix, const BltValue *filters)
{
	uint8_t *bytes = malloc(blt_matrix_size(matrix));
	uint8_t *stripe = malloc((size_t) matrix->width * BLT_BLOCK_BYTES);

	for (size_t block = 0; block < matrix->blocks; block++)
	{
		uint8_t *to = bytes + block * blt_stripe_size(matrix);

		for (size_t i = 0; i < matrix->width; i++)
			memcpy((matrix->is_sliced ? stripe : to) + i * BLT_BLOCK_BYTES,
				   filters[i].bytes + blt_layer(&filters[i], 0).offset + block * BLT_BLOCK_BYTES,
				   BLT_BLOCK_BYTES);
		if (matrix->is_sliced)
			blt_slice_stripe(stripe, matrix->width, to);
	}
	free(stripe);
	return bytes;
}

/* Filter i has the keys from i to i + 39. */
static void
check_matrix(const BltShape *shape, uint32_t width, bool is_sliced)
{
	BltValue *filters = malloc(width * sizeof(BltValue));
	uint8_t *hits = malloc(blt_slice_size(width));
	uint8_t *scratch = malloc(blt_slice_size(width));
	BltLayer layer;
	BltMatrix matrix;
	uint8_t *bytes;

	for (uint32_t i = 0; i < width; i++)
	{
		BltBuffer body = new_buffer();
		uint64_t hashes[40];

		for (uint32_t key = 0; key < 40; key++)
			hashes[key] = blt_hash_integer(i + key);
		CHECK(blt_bloom_type.build(&body, shape, &(BltHashRun){hashes, NULL, 40}, 1) == BLT_OK);
		filters[i] = checked_view(&blt_bloom_reader, &body);
	}
	layer = blt_layer(&filters[0], 0);
	matrix = blt_group_of_layer(&filters[0], &layer, 1).matrix;
	matrix.width = width;
	matrix.is_sliced = is_sliced;
	bytes = matrix_of(&matrix, filters);

	for (int64_t key = -50; key < 250; key += 3)
	{
		const uint64_t hash = blt_hash_integer(key);
		bool expected = false;
		bool any;

		memset(hits, 0, blt_slice_size(width));
		any = blt_matrix_probe(&matrix, read_pages, bytes, hash, hits, scratch);
		for (size_t i = 0; i < 8 * blt_slice_size(width); i++)
		{
			CHECK(bit_of(hits, i) == (i < width && blt_bloom_reader.probe(&filters[i], hash)));
			expected |= bit_of(hits, i);
		}
		CHECK(any == expected);
	}
	for (uint32_t i = 0; i < width; i++)
		free((void *) filters[i].bytes);
	free(filters);
	free(hits);
	free(scratch);
	free(bytes);
}

static void
a_matrix_answers_as_its_filters_do(void)
{
	static const BltShape shapes[] = {{0.1, 40, BLT_LAYOUT_BLOCKED, true},
									  {0.01, 90, BLT_LAYOUT_PARQUET, true},
									  {0.4, 40, BLT_LAYOUT_CLASSIC, true},
									  {1e-6, 40, BLT_LAYOUT_CLASSIC, true}};

	for (size_t i = 0; i < sizeof(shapes) / sizeof(shapes[0]); i++)
		for (size_t j = 0; j < WIDTHS; j++)
		{
			blt_simd_enable(j % 2 == 0);
			check_matrix(&shapes[i], widths[j], false);
			check_matrix(&shapes[i], widths[j], true);
		}
}

static void
an_entry_has_the_documented_bytes(void)
{
	static const uint8_t fields[] = {BLT_KIND_NUMBER, BLT_KIND_TEXT};
	static const uint8_t expected[64] = {0x02, 0x01, 0, 0,			 2,	   13, 14, 2, 70,		0,
										 0,	   0,	 1, [22] = 0xE0, 0x3F, 3,  0,  9, [32] = 1, 2};
	const BltGroup group = {
		{0x102, 70, BLT_LAYOUT_CLASSIC, 13, true}, BLT_KIND_ROW, 2, fields, 0.5, 0x90003};
	uint8_t entry[BLT_MAX_GROUP_ENTRY_BYTES];
	BltGroup read;

	CHECK(blt_write_group(&group, entry) == sizeof(expected));
	CHECK(memcmp(entry, expected, sizeof(expected)) == 0);
	CHECK(blt_read_group(entry, sizeof(expected), &read) == sizeof(expected));
	CHECK(blt_compare_groups(&group, &read) == 0 && read.tid == group.tid);
	CHECK(blt_read_group(entry, sizeof(expected) - 1, &read) == 0);

	entry[33] = BLT_KIND_UUID;
	CHECK(blt_read_group(entry, sizeof(expected), &read) > 0);
	CHECK(blt_compare_groups(&group, &read) < 0);
	CHECK(blt_hash_of_group(&group) != blt_hash_of_group(&read));
}

int
main(void)
{
	RUN(slices_have_one_bit_of_each_column);
	RUN(a_matrix_answers_as_its_filters_do);
	RUN(an_entry_has_the_documented_bytes);
	return finish_tests();
}
