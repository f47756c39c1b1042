/* Any bytes as a stored bloom, under a good checksum. */
#include "core/bloom/bloom.h"
#include "test/fuzz/filter_harness.h"

static void
mend(BltBuffer *body)
{
	BltValue value;

	if (!mend_layer_directory(body, 1))
		return;
	value = blt_view(&blt_bloom_reader, body->bytes, body->size);
	for (size_t i = 0; i < blt_layer_count(&value); i++)
	{
		BltLayer layer = blt_layer(&value, i);

		blt_bloom_finish_layer(body, i, &layer);
	}
}

static void
try_intersecting_and_importing(Subject *subject)
{
	BltLayer layer = blt_layer(&subject->value, 0);
	BltBuffer both = new_buffer();
	BltBuffer imported = new_buffer();

	if (!blt_same_geometry(&subject->value, &subject->value))
		return;
	CHECK(blt_bloom_intersect(&both, &subject->value, &subject->value) == BLT_OK);
	check_result(subject, &blt_bloom_reader, &both);

	if (layer.layout == BLT_LAYOUT_CLASSIC)
		return;
	CHECK(blt_bloom_from_blocks(&imported, subject->value.bytes + layer.offset, layer.size) ==
		  BLT_OK);
	check_result(subject, &blt_bloom_reader, &imported);
}

int
LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	fuzz_filter(&(FilterTarget){&blt_bloom_type, mend, try_intersecting_and_importing}, bytes,
				size);
	return 0;
}
