/* Any bytes as a stored binary_fuse, under a good checksum, and as the hashes of a build. */
#include <math.h>

#include "core/fuse/fuse.h"
#include "test/fuzz/filter_harness.h"

static void
mend(BltBuffer *body)
{
	BltFuse fuse = blt_fuse_of(body->bytes);

	if (fuse.segment_length <= BLT_FUSE_MAX_SEGMENT_LENGTH &&
		blt_resize(body, blt_fuse_size(&fuse)) == BLT_OK && body->size >= BLT_FUSE_META_BYTES + 8)
		blt_store64(body->bytes + body->size - 8, body->bytes[body->size - 8] & 1);
}

static int
compare_hashes(const void *a, const void *b)
{
	return (*(const uint64_t *) a > *(const uint64_t *) b) -
		   (*(const uint64_t *) a < *(const uint64_t *) b);
}

/* Such hashes crowd a few slots, as no keys that were really hashed would. */
static void
try_building(const uint8_t *bytes, size_t size)
{
	uint64_t hashes[BLT_BATCH];
	bool found[BLT_BATCH];
	size_t count = size / 8 < BLT_BATCH ? size / 8 : BLT_BATCH;
	size_t distinct = 0;
	BltBuffer body;
	BltValue value;

	for (size_t i = 0; i < count; i++)
		hashes[i] = blt_load64(bytes + 8 * i);
	qsort(hashes, count, sizeof(uint64_t), compare_hashes);
	for (size_t i = 0; i < count; i++)
		if (distinct == 0 || hashes[i] != hashes[distinct - 1])
			hashes[distinct++] = hashes[i];

	body = build_from_run(&blt_binary_fuse_type,
						  SELF_SIZED(ldexp(1, -1 - (int) (size % 29)), distinct),
						  (BltHashRun){hashes, NULL, distinct});
	value = checked_view(&blt_binary_fuse_reader, &body);
	blt_fuse_probe_batch(&value, hashes, distinct, found);
	CHECK(memchr(found, false, distinct) == NULL);
	free(body.bytes);
}

int
LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	fuzz_filter(&(FilterTarget){&blt_binary_fuse_type, mend, NULL}, bytes, size);
	try_building(bytes, size);
	return 0;
}
