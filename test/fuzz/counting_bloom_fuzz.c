/* Any bytes as a stored counting_bloom, under a good checksum. */
#include "core/bloom/bloom.h"
#include "core/bloom/counters.h"
#include "test/fuzz/filter_harness.h"

static void
mend(BltBuffer *body)
{
	if (mend_layer_directory(body, 4))
		blt_counting_bloom_type.dynamic->recount(body);
}

static void
try_casting(Subject *subject)
{
	BltBuffer plain = new_buffer();

	CHECK(blt_counters_to_bloom(&plain, &subject->value) == BLT_OK);
	check_result(subject, &blt_bloom_reader, &plain);
}

int
LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	fuzz_filter(&(FilterTarget){&blt_counting_bloom_type, mend, try_casting}, bytes, size);
	return 0;
}
