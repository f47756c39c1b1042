/* Parquet's filter header, against bytes worked out from the Thrift and Parquet specifications. */
#include <stdlib.h>

#include "core/parquet/header.h"
#include "core/parquet/thrift.h"
#include "test/unit/support.h"

#define SIZE_32 "\x15\x40"
#define KNOWN "\x1c\x1c\x00\x00"
#define OTHER "\x1c\x2c\x00\x00"
#define FIELDS SIZE_32 KNOWN KNOWN KNOWN
#define END "\x00"

#define LITERAL(text) (const uint8_t *) (text), sizeof(text) - 1
#define ACCEPTS(text, blocks_size) CHECK(accepts(LITERAL(text), blocks_size))
#define MALFORMED(text, phrase) CHECK(refuses(LITERAL(text), phrase, false))
#define UNSUPPORTED(text, phrase) CHECK(refuses(LITERAL(text), phrase, true))

/* Reads from an exact allocation, so that ASan sees a read past the end. */
static BltParquetHeader
read_copy(const uint8_t *bytes, size_t size)
{
	uint8_t *copy = malloc(size > 0 ? size : 1);
	BltParquetHeader header;

	CHECK(copy != NULL);
	header = blt_parquet_read_header(memcpy(copy, bytes, size), size);
	free(copy);
	return header;
}

static bool
refuses(const uint8_t *bytes, size_t size, const char *phrase, bool unsupported)
{
	BltParquetHeader header = read_copy(bytes, size);

	return header.fault != NULL && strstr(header.fault, phrase) != NULL &&
		   header.unsupported == unsupported;
}

/* The bytes are exactly one header, and so no shorter piece of them is. */
static bool
accepts(const uint8_t *bytes, size_t size, size_t blocks_size)
{
	BltParquetHeader header = read_copy(bytes, size);

	for (size_t cut = 0; cut < size; cut++)
		CHECK(refuses(bytes, cut, "cut short", false));
	return header.fault == NULL && header.size == size && header.blocks_size == blocks_size;
}

static void
writes_the_usual_encoding(void)
{
	uint8_t header[BLT_PARQUET_HEADER_ROOM];

	CHECK(blt_parquet_write_header(header, 32) == 15);
	CHECK(memcmp(header, LITERAL(FIELDS END)) == 0);
	CHECK(blt_parquet_write_header(header, 1024) == 16);
	CHECK(memcmp(header, LITERAL("\x15\x80\x10" KNOWN KNOWN KNOWN END)) == 0);
	CHECK(blt_parquet_write_header(header, INT32_MAX - 31) == BLT_PARQUET_HEADER_ROOM);
	CHECK(memcmp(header, LITERAL("\x15\xc0\xff\xff\xff\x0f" KNOWN KNOWN KNOWN END)) == 0);
}

static void
reads_what_it_writes(void)
{
	uint8_t header[BLT_PARQUET_HEADER_ROOM];

	for (int bits = 6; bits <= 30; bits++)
		for (int32_t size = (1 << bits) - 32; size <= (1 << bits) + 32; size += 32)
			CHECK(accepts(header, blt_parquet_write_header(header, size), (size_t) size));
}

static void
reads_other_encodings(void)
{
	/* Long field headers, in reverse order. */
	ACCEPTS("\x0c\x08\x0c\x02\x00\x00\x0c\x06\x1c\x00\x00\x0c\x04\x1c\x00\x00\x05\x02\xc0\x01" END,
			96);
	/* A size and a field id with padding. */
	ACCEPTS("\x05\x82\x80\x00\xc0\x80\x80\x80\x00" KNOWN KNOWN KNOWN END, 32);
	/* The size twice. */
	ACCEPTS(FIELDS "\x05\x02\x80\x01" END, 64);
	/* Field -1 and field 0 first. */
	ACCEPTS("\x03\x01\x07\x11" FIELDS END, 32);
	/* A field inside the empty struct of a known choice. */
	ACCEPTS(SIZE_32 KNOWN "\x1c\x1c\x16\x02\x00\x00" KNOWN END, 32);
	/* Unknown lists: empty with no type, of booleans under each type number, short in long form. */
	ACCEPTS(FIELDS "\x19\x00\x19\x21\x01\x02\x19\x22\x01\x00\x19\xf3\x01\x00" END, 32);
	/* The largest i64, and the last field id. */
	ACCEPTS(FIELDS "\x16\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01\x01\xfe\xff\x03" END, 32);
}

static void
refuses_other_filters(void)
{
	UNSUPPORTED(SIZE_32 OTHER KNOWN KNOWN END, "algorithm");
	UNSUPPORTED(SIZE_32 KNOWN OTHER KNOWN END, "hash");
	UNSUPPORTED(SIZE_32 KNOWN KNOWN OTHER END, "compression");
	UNSUPPORTED("\x15\x22" KNOWN KNOWN "\x1c\x25\x06\x00" END, "compression");
}

static void
refuses_malformed_headers(void)
{
	MALFORMED(END, "no size");
	MALFORMED("\x16\x40" KNOWN KNOWN KNOWN END, "no size");
	MALFORMED(SIZE_32 END, "no algorithm");
	MALFORMED(SIZE_32 KNOWN "\x1c\x00" KNOWN END, "no hash");
	MALFORMED(SIZE_32 KNOWN "\x15\x00" KNOWN END, "no hash");
	MALFORMED(SIZE_32 KNOWN "\x1c\x15\x00\x00" KNOWN END, "no hash");
	MALFORMED(SIZE_32 OTHER KNOWN END, "no compression");
	MALFORMED(SIZE_32 "\x1c\x1c\x00\x1c\x00\x00" KNOWN KNOWN END, "more than one member");
	MALFORMED("\x15\x00" KNOWN KNOWN KNOWN END, "multiple of 32");
	MALFORMED("\x15\x3f" KNOWN KNOWN KNOWN END, "multiple of 32");
	MALFORMED("\x15\x42" KNOWN KNOWN KNOWN END, "multiple of 32");
	MALFORMED("\x15\xff\xff\xff\xff\x0f" KNOWN KNOWN KNOWN END, "multiple of 32");
	MALFORMED("\x15\xc0\x80\x80\x80\x10" KNOWN KNOWN KNOWN END, "too large");
	MALFORMED("\x15\xc0\x80\x80\x80\x80\x00" KNOWN KNOWN KNOWN END, "too large");
	MALFORMED(FIELDS "\x16\xff\xff\xff\xff\xff\xff\xff\xff\xff\x02" END, "too large");
	MALFORMED(FIELDS "\x18\x80\x80\x80\x80\x08" END, "too large");
	MALFORMED(FIELDS "\x01\x80\x80\x04" END, "field number");
	MALFORMED(FIELDS "\x01\xfe\xff\x03\x11" END, "field number");
	MALFORMED(FIELDS "\x1e" END, "no Thrift type");
	MALFORMED(FIELDS "\x10" END, "no Thrift type");
	MALFORMED(FIELDS "\x19\x10" END, "no Thrift type");
	MALFORMED(FIELDS "\x19\xfc\xff\xff\xff\xff\x07" END, "cut short");
	MALFORMED(FIELDS "\x1b\xff\xff\xff\xff\x07\x11" END, "cut short");
}

static void
put(BltBuffer *out, const uint8_t *bytes, size_t size)
{
	CHECK(blt_resize(out, out->size + size) == BLT_OK);
	memcpy(out->bytes + out->size - size, bytes, size);
}

static void
put_byte(BltBuffer *out, uint64_t number)
{
	uint8_t byte = (uint8_t) number;

	put(out, &byte, 1);
}

static void
put_varint(BltBuffer *out, uint64_t number)
{
	for (; number > 127; number /= 128)
		put_byte(out, 128 + number % 128);
	put_byte(out, number);
}

/* The known fields, then an unknown one that is "count" bytes of 0x19: lists of one list. */
static BltBuffer
nested_lists(int count)
{
	BltBuffer out = new_buffer();

	put(&out, LITERAL(FIELDS));
	for (int i = 0; i < count; i++)
		put_byte(&out, 0x19);
	put(&out, LITERAL("\x03" END));
	return out;
}

static void
limits_nesting(void)
{
	BltBuffer deepest = nested_lists(BLT_THRIFT_MAX_DEPTH);
	BltBuffer too_deep = nested_lists(BLT_THRIFT_MAX_DEPTH + 1);

	CHECK(accepts(deepest.bytes, deepest.size, 32));
	CHECK(refuses(too_deep.bytes, too_deep.size, "too deeply", false));
	free(deepest.bytes);
	free(too_deep.bytes);
}

static int yields = 0;

static void
count_yield(void)
{
	yields++;
}

static void
yields_in_a_long_header(void)
{
	BltBuffer out = new_buffer();

	put(&out, LITERAL(FIELDS "\x19\xfc"));
	put_varint(&out, 3 * BLT_YIELD_BYTES);
	CHECK(blt_resize(&out, out.size + 3 * BLT_YIELD_BYTES + 1) == BLT_OK);
	blt_yield_hook = count_yield;
	CHECK(blt_parquet_read_header(out.bytes, out.size).size == out.size);
	blt_yield_hook = NULL;
	CHECK(yields >= 3);
	free(out.bytes);
}

/* A writer of random valid Thrift, which shares no code with the reader. */

static uint64_t seed = 1;

static uint64_t
below(uint64_t limit)
{
	return next_random(&seed) % limit;
}

static int
random_type(int depth)
{
	return 1 + (int) below(depth < 3 ? BLT_THRIFT_UUID : BLT_THRIFT_BINARY);
}

static void
put_noise(BltBuffer *out, uint64_t count)
{
	while (count-- > 0)
		put_byte(out, below(256));
}

static void
put_field_header(BltBuffer *out, int *last_id, int id, int type)
{
	int step = id - *last_id;

	if (step >= 1 && step <= 15 && below(4) > 0)
		put_byte(out, (uint64_t) step * 16 + type);
	else
	{
		put_byte(out, (uint64_t) type);
		put_varint(out, (uint64_t) (id >= 0 ? 2 * id : -2 * id - 1));
	}
	*last_id = id;
}

static void put_value(BltBuffer *out, int type, int depth);

static void
put_unknown_fields(BltBuffer *out, int *last_id, int depth)
{
	for (uint64_t count = below(3); count > 0; count--)
	{
		int type = random_type(depth);

		put_field_header(out, last_id, below(4) > 0 ? 5 + (int) below(20) : -(int) below(32769),
						 type);
		if (type > BLT_THRIFT_FALSE)
			put_value(out, type, depth);
	}
}

static void
put_value(BltBuffer *out, int type, int depth)
{
	uint64_t count = below(6) > 0 ? below(3) : 14 + below(3);
	int element = random_type(depth + 1);
	int key = random_type(depth + 1);
	int last_id = 0;

	switch (type)
	{
		case BLT_THRIFT_TRUE:
		case BLT_THRIFT_FALSE:
			put_byte(out, below(3));
			break;
		case BLT_THRIFT_I8:
			put_noise(out, 1);
			break;
		case BLT_THRIFT_I16:
		case BLT_THRIFT_I32:
		case BLT_THRIFT_I64:
			put_varint(out, next_random(&seed) >> (64 - (16 << (type - BLT_THRIFT_I16))));
			break;
		case BLT_THRIFT_DOUBLE:
			put_noise(out, 8);
			break;
		case BLT_THRIFT_UUID:
			put_noise(out, 16);
			break;
		case BLT_THRIFT_BINARY:
			put_varint(out, count * 9);
			put_noise(out, count * 9);
			break;
		case BLT_THRIFT_LIST:
		case BLT_THRIFT_SET:
			put_byte(out, (count < 15 ? count : 15) * 16 + (uint64_t) element);
			if (count >= 15)
				put_varint(out, count);
			while (count-- > 0)
				put_value(out, element, depth + 1);
			break;
		case BLT_THRIFT_MAP:
			put_varint(out, count);
			if (count > 0)
				put_byte(out, (uint64_t) key * 16 + element);
			for (uint64_t i = 0; i < 2 * count; i++)
				put_value(out, i % 2 == 0 ? key : element, depth + 1);
			break;
		default:
			put_unknown_fields(out, &last_id, depth + 1);
			put_byte(out, 0);
	}
}

static void
put_random_header(BltBuffer *out, size_t blocks_size)
{
	int ids[] = {1, 2, 3, 4};
	int last_id = 0;

	for (uint64_t left = 4; left > 0; left--)
	{
		uint64_t pick = below(left);
		int id = ids[pick];
		int last_member = 0;

		ids[pick] = ids[left - 1];
		put_unknown_fields(out, &last_id, 0);
		put_field_header(out, &last_id, id, id == 1 ? BLT_THRIFT_I32 : BLT_THRIFT_STRUCT);
		if (id == 1)
			put_varint(out, 2 * blocks_size);
		else
		{
			put_field_header(out, &last_member, 1, BLT_THRIFT_STRUCT);
			put_value(out, BLT_THRIFT_STRUCT, 1);
			put_byte(out, 0);
		}
	}
	put_unknown_fields(out, &last_id, 0);
	put_byte(out, 0);
}

static void
reads_random_valid_headers(void)
{
	for (int round = 0; round < 3000; round++)
	{
		BltBuffer out = new_buffer();
		size_t blocks_size = 32 * (1 + below(1000000));
		size_t size;
		BltParquetHeader header;

		put_random_header(&out, blocks_size);
		size = out.size;
		put_noise(&out, below(40));
		header = read_copy(out.bytes, out.size);
		CHECK(header.fault == NULL && header.size == size && header.blocks_size == blocks_size);
		CHECK(refuses(out.bytes, below(size), "cut short", false));
		free(out.bytes);
	}
}

int
main(void)
{
	RUN(writes_the_usual_encoding);
	RUN(reads_what_it_writes);
	RUN(reads_other_encodings);
	RUN(refuses_other_filters);
	RUN(refuses_malformed_headers);
	RUN(limits_nesting);
	RUN(yields_in_a_long_header);
	RUN(reads_random_valid_headers);
	return finish_tests();
}
