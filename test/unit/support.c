#include "test/unit/support.h"

#include <stdio.h>
#include <stdlib.h>

static int tests_run = 0;

void
check_failed(const char *file, int line, const char *condition)
{
	fprintf(stderr, "%s:%d: check failed: %s\n", file, line, condition);
	abort();
}

void
run_test(const char *name, void (*test)(void))
{
	test();
	printf("ok %d - %s\n", ++tests_run, name);
	fflush(stdout);
}

int
finish_tests(void)
{
	printf("1..%d\n", tests_run);
	return tests_run > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

uint64_t
next_random(uint64_t *state)
{
	uint64_t mixed = *state += UINT64_C(0xD1B54A32D192ED03);

	for (int round = 0; round < 2; round++)
		mixed = (mixed ^ (mixed >> 32)) * UINT64_C(0xD6E8FEB86659FD93);
	return mixed ^ (mixed >> 32);
}

static void
enlarge_exactly(BltBuffer *buffer, size_t room)
{
	uint8_t *moved = realloc(buffer->bytes, room);

	CHECK(moved != NULL);
	buffer->bytes = moved;
	buffer->room = room;
}

BltBuffer
new_buffer(void)
{
	return (BltBuffer){.limit = BLT_MAX_VALUE_BYTES - BLT_HEADER_BYTES - BLT_CHECKSUM_BYTES,
					   .enlarge = enlarge_exactly};
}

bool
same_bytes(const BltBuffer *a, const BltBuffer *b)
{
	return a->size == b->size && memcmp(a->bytes, b->bytes, a->size) == 0;
}

BltValue
checked_view(const BltReader *reader, const BltBuffer *buffer)
{
	BltValue value = blt_view(reader, buffer->bytes, buffer->size);

	CHECK(value.meta_size <= value.size);
	CHECK(reader->check_meta(&value) == NULL);
	CHECK(reader->check_body(&value) == NULL);
	return value;
}

typedef struct SlicedValue
{
	BltValue value;
	const uint8_t *body;
	uint8_t *slice;
} SlicedValue;

static const uint8_t *
fetch_slice(BltValue *value, size_t offset, size_t length)
{
	SlicedValue *sliced = (SlicedValue *) value;

	CHECK(length > 0 && offset <= value->size && length <= value->size - offset);
	free(sliced->slice);
	sliced->slice = malloc(length);
	CHECK(sliced->slice != NULL);
	return memcpy(sliced->slice, sliced->body + offset, length);
}

bool
probe_by_slices(const BltReader *reader, const BltValue *whole, uint64_t hash)
{
	SlicedValue sliced = {.value = *whole, .body = whole->bytes};
	uint8_t *meta = malloc(whole->meta_size);
	bool found;

	CHECK(meta != NULL);
	sliced.value.meta = memcpy(meta, whole->meta, whole->meta_size);
	sliced.value.bytes = NULL;
	sliced.value.fetch = fetch_slice;
	found = reader->probe(&sliced.value, hash);
	CHECK(sliced.value.fault == NULL);
	free(sliced.slice);
	free(meta);
	return found;
}
