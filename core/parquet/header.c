/* Reads and writes the Thrift header that precedes a Bloom filter in a Parquet file. */
#include "core/parquet/header.h"

#include "core/parquet/thrift.h"

/*
 * Field 1 is numBytes. Fields 2 to 4 are unions that choose the algorithm, the hash and the
 * compression. Parquet defines one choice for each: member 1, an empty struct.
 */
#define SIZE_FIELD 1
#define FIRST_CHOICE_FIELD 2
#define CHOICES 3
#define KNOWN_MEMBER 1

/* The header of a field whose id is one more than the last one's. */
#define NEXT_FIELD(type) (1 << 4 | (type))
#define END_OF_STRUCT 0

typedef enum Choice
{
	CHOICE_MISSING,
	CHOICE_KNOWN,
	CHOICE_OTHER
} Choice;

static const struct
{
	const char *missing;
	const char *other;
} choice_faults[CHOICES] = {
	{"names no algorithm", "names an algorithm other than BLOCK"},
	{"names no hash", "names a hash other than XXHASH"},
	{"names no compression", "names a compression other than UNCOMPRESSED"},
};

static Choice
read_choice(BltThrift *input)
{
	BltThriftField member = {0};
	Choice choice = CHOICE_OTHER;

	if (!blt_thrift_next_field(input, &member))
		return CHOICE_MISSING;
	if (member.id == KNOWN_MEMBER)
		choice = member.type == BLT_THRIFT_STRUCT ? CHOICE_KNOWN : CHOICE_MISSING;
	blt_thrift_skip_field(input, &member);
	if (blt_thrift_next_field(input, &member))
		blt_thrift_fail(input, "has a union with more than one member");
	return choice;
}

/* As in Thrift's own readers, a field of the wrong type is unknown, and the last repeat counts. */
BltParquetHeader
blt_parquet_read_header(const uint8_t *bytes, size_t size)
{
	BltThrift input = {.at = bytes, .left = size};
	BltThriftField field = {0};
	Choice choices[CHOICES] = {CHOICE_MISSING};
	bool sized = false;
	int32_t blocks_size = 0;

	while (blt_thrift_next_field(&input, &field))
	{
		int32_t choice = field.id - FIRST_CHOICE_FIELD;

		if (field.id == SIZE_FIELD && field.type == BLT_THRIFT_I32)
		{
			blocks_size = blt_thrift_read_i32(&input);
			sized = true;
		}
		else if (choice >= 0 && choice < CHOICES && field.type == BLT_THRIFT_STRUCT)
			choices[choice] = read_choice(&input);
		else
			blt_thrift_skip_field(&input, &field);
	}

	if (!sized)
		blt_thrift_fail(&input, "gives no size");
	for (int i = 0; i < CHOICES; i++)
		if (choices[i] == CHOICE_MISSING)
			blt_thrift_fail(&input, choice_faults[i].missing);
	if (input.fault != NULL)
		return (BltParquetHeader){.fault = input.fault};

	/* Before the size is checked: another algorithm or compression need not have whole blocks. */
	for (int i = 0; i < CHOICES; i++)
		if (choices[i] == CHOICE_OTHER)
			return (BltParquetHeader){.fault = choice_faults[i].other, .unsupported = true};
	if (blocks_size <= 0 || blocks_size % BLT_PARQUET_BLOCK_BYTES != 0)
		return (BltParquetHeader){.fault = "gives a size that is not a positive multiple of 32"};
	return (BltParquetHeader){.size = size - input.left, .blocks_size = (size_t) blocks_size};
}

size_t
blt_parquet_write_header(uint8_t *header, int32_t blocks_size)
{
	uint8_t *at = header;
	uint32_t zigzag = (uint32_t) blocks_size << 1;

	*at++ = NEXT_FIELD(BLT_THRIFT_I32);
	for (; zigzag >= 0x80; zigzag >>= 7)
		*at++ = (uint8_t) (zigzag | 0x80);
	*at++ = (uint8_t) zigzag;

	for (int i = 0; i < CHOICES; i++)
	{
		*at++ = NEXT_FIELD(BLT_THRIFT_STRUCT); /* the union */
		*at++ = NEXT_FIELD(BLT_THRIFT_STRUCT); /* its known member */
		*at++ = END_OF_STRUCT;
		*at++ = END_OF_STRUCT;
	}
	*at++ = END_OF_STRUCT;
	return (size_t) (at - header);
}
