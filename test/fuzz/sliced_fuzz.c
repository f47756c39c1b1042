/* Any bytes as the entry of a group and its matrix: one that reads is safe to probe. */
#include <stdlib.h>

#include "core/sliced/group.h"
#include "test/unit/support.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static const uint8_t *
read_matrix(void *bytes, uint64_t offset, size_t *length)
{
	return (const uint8_t *) bytes + offset;
}

static void
probe(const BltMatrix *matrix, const uint8_t *bytes)
{
	uint8_t *copy = memcpy(malloc(blt_matrix_size(matrix)), bytes, blt_matrix_size(matrix));
	uint8_t *hits = calloc(1, blt_slice_size(matrix->width));
	uint8_t *scratch = malloc(blt_slice_size(matrix->width));
	bool any = false;

	for (int64_t key = 0; key < 8; key++)
		any |= blt_matrix_probe(matrix, read_matrix, copy, blt_hash_integer(key), hits, scratch);
	CHECK(any != blt_all_zero(hits, blt_slice_size(matrix->width)));
	CHECK(hits[(matrix->width - 1) / 8] >> ((matrix->width - 1) % 8 + 1) == 0);
	free(copy);
	free(hits);
	free(scratch);
}

int
LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	uint8_t entry[BLT_MAX_GROUP_ENTRY_BYTES];
	BltGroup group;
	const size_t entry_size = blt_read_group(bytes, size, &group);

	if (entry_size == 0)
		return 0;
	CHECK(blt_write_group(&group, entry) == entry_size);
	CHECK(memcmp(entry, bytes, BLT_GROUP_ENTRY_BYTES + group.field_count) == 0);
	if (group.matrix.blocks > 0 && blt_matrix_size(&group.matrix) <= size - entry_size)
		probe(&group.matrix, bytes + entry_size);
	return 0;
}
