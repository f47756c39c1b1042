/* Reads Thrift's compact protocol from bytes that cannot be trusted. */
#include "core/parquet/thrift.h"

#include "core/host.h"

/* In a list's first byte, this count says that the real one follows. */
#define LONG_LIST 15

static void skip_value(BltThrift *input, BltThriftType type, int depth);

void
blt_thrift_fail(BltThrift *input, const char *phrase)
{
	if (input->fault == NULL)
		input->fault = phrase;
	input->left = 0;
}

static bool
skip_bytes(BltThrift *input, size_t count)
{
	if (count > input->left)
	{
		blt_thrift_fail(input, "is cut short");
		return false;
	}
	if (input->left / BLT_YIELD_BYTES != (input->left - count) / BLT_YIELD_BYTES)
		blt_yield();
	input->at += count;
	input->left -= count;
	return true;
}

static uint8_t
read_byte(BltThrift *input)
{
	return skip_bytes(input, 1) ? input->at[-1] : 0;
}

/* An unsigned number of at most "width" bits: seven to a byte, the lowest first. */
static uint64_t
read_varint(BltThrift *input, int width)
{
	uint64_t number = 0;

	for (int shift = 0; shift < width; shift += 7)
	{
		uint8_t byte = read_byte(input);
		uint64_t bits = byte & 0x7F;

		if (width - shift < 7 && bits >> (width - shift) != 0)
			break;
		number |= bits << shift;
		if (byte < 0x80)
			return input->fault == NULL ? number : 0;
	}
	blt_thrift_fail(input, "has a number too large for its type");
	return 0;
}

/* Lengths and counts are 32-bit signed numbers that may not be negative. */
static uint32_t
read_count(BltThrift *input)
{
	return (uint32_t) read_varint(input, 31);
}

int32_t
blt_thrift_read_i32(BltThrift *input)
{
	uint32_t zigzag = (uint32_t) read_varint(input, 32);
	int32_t half = (int32_t) (zigzag >> 1);

	return zigzag & 1 ? -half - 1 : half;
}

bool
blt_thrift_next_field(BltThrift *input, BltThriftField *field)
{
	uint8_t byte = read_byte(input);
	int step = byte >> 4;

	if (byte == 0)
		return false;
	field->type = byte & 0x0F;
	field->id = step != 0 ? field->id + step : blt_thrift_read_i32(input);
	if (field->id < INT16_MIN || field->id > INT16_MAX)
		blt_thrift_fail(input, "has a field number out of range");
	return input->fault == NULL;
}

static void
skip_field(BltThrift *input, const BltThriftField *field, int depth)
{
	/* A boolean field is all in its header. */
	if (field->type != BLT_THRIFT_TRUE && field->type != BLT_THRIFT_FALSE)
		skip_value(input, field->type, depth);
}

static void
skip_struct(BltThrift *input, int depth)
{
	BltThriftField field = {0};

	while (blt_thrift_next_field(input, &field))
		skip_field(input, &field, depth);
}

/* Every element takes a byte or more, so the input bounds these loops whatever the count says. */
static void
skip_list(BltThrift *input, int depth)
{
	uint8_t byte = read_byte(input);
	uint32_t count = byte >> 4 == LONG_LIST ? read_count(input) : (uint32_t) byte >> 4;

	for (; count > 0 && input->fault == NULL; count--)
		skip_value(input, byte & 0x0F, depth);
}

static void
skip_map(BltThrift *input, int depth)
{
	uint32_t count = read_count(input);
	uint8_t types = count > 0 ? read_byte(input) : 0;

	for (; count > 0 && input->fault == NULL; count--)
	{
		skip_value(input, types >> 4, depth);
		skip_value(input, types & 0x0F, depth);
	}
}

/* "depth" counts the structs and containers that the skip has entered. */
static void
skip_value(BltThrift *input, BltThriftType type, int depth)
{
	if (depth == BLT_THRIFT_MAX_DEPTH && type >= BLT_THRIFT_LIST && type <= BLT_THRIFT_STRUCT)
	{
		blt_thrift_fail(input, "is nested too deeply");
		return;
	}
	switch (type)
	{
		case BLT_THRIFT_TRUE:
		case BLT_THRIFT_FALSE:
		case BLT_THRIFT_I8:
			skip_bytes(input, 1);
			break;
		case BLT_THRIFT_I16:
		case BLT_THRIFT_I32:
			read_varint(input, 32);
			break;
		case BLT_THRIFT_I64:
			read_varint(input, 64);
			break;
		case BLT_THRIFT_DOUBLE:
			skip_bytes(input, 8);
			break;
		case BLT_THRIFT_UUID:
			skip_bytes(input, 16);
			break;
		case BLT_THRIFT_BINARY:
			skip_bytes(input, read_count(input));
			break;
		case BLT_THRIFT_LIST:
		case BLT_THRIFT_SET:
			skip_list(input, depth + 1);
			break;
		case BLT_THRIFT_MAP:
			skip_map(input, depth + 1);
			break;
		case BLT_THRIFT_STRUCT:
			skip_struct(input, depth + 1);
			break;
		default:
			blt_thrift_fail(input, "has a value of no Thrift type");
	}
}

void
blt_thrift_skip_field(BltThrift *input, const BltThriftField *field)
{
	skip_field(input, field, 0);
}
