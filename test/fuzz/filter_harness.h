/* What the fuzz targets of the filter types share. */
#ifndef BLT_TEST_FILTER_HARNESS_H
#define BLT_TEST_FILTER_HARNESS_H

#include "test/unit/filter_support.h"

/* Mending gives up on a directory that asks for more. */
#define MOST_MENDED_BYTES 16384

#define SAMPLE_KEYS 43

/* A value whose metadata has passed its check. */
typedef struct Subject
{
	const BltFilterType *type;
	BltBuffer body;
	BltValue value;
	bool valid; /* if not, operations must be safe, but their results can be anything */
	uint64_t hashes[SAMPLE_KEYS];
	bool found[SAMPLE_KEYS];
} Subject;

typedef struct FilterTarget
{
	const BltFilterType *type;

	/* Makes offsets, size and tallies agree with the rest of a body that holds its directory. */
	void (*mend)(BltBuffer *body);

	/* Runs the operations that only this type has, if any. */
	void (*try_more)(Subject *subject);
} FilterTarget;

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

/* The bytes are a header and a body. They are tried as they are, then mended. */
extern void fuzz_filter(const FilterTarget *target, const uint8_t *bytes, size_t size);

/* If the subject is valid, so must the result be, and hold the subject's keys. Frees the result. */
extern void check_result(const Subject *subject, const BltReader *reader, BltBuffer *result);

/* The part of mending that bloom and counting_bloom share: all but the tallies. */
extern bool mend_layer_directory(BltBuffer *body, unsigned cell_bits);

#endif
