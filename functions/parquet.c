/* Bloom filters as they lie in Parquet files: a Thrift header, then the blocks. */
#include "postgres.h"

#include "utils/builtins.h"

#include "compat/server.h"
#include "core/bloom/bloom.h"
#include "core/bloom/layers.h"
#include "core/parquet/header.h"
#include "keys/family.h"
#include "storage/result.h"
#include "storage/stored.h"

#define FILE_MAGIC "PAR1"

/* The families whose keys are hashed as Parquet hashes them. */
static const struct
{
	const char *name;
	BltKind kind;
} key_types[] = {
	{"int32", BLT_KIND_INT32},	{"int64", BLT_KIND_NUMBER}, {"string", BLT_KIND_TEXT},
	{"binary", BLT_KIND_BYTEA}, {"uuid", BLT_KIND_UUID},
};

static BltKind
parse_key_type(const char *name)
{
	for (size_t i = 0; i < lengthof(key_types); i++)
		if (pg_strcasecmp(name, key_types[i].name) == 0)
			return key_types[i].kind;
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("unrecognized Parquet key type \"%s\"", name),
			errhint("Use \"int32\", \"int64\", \"string\", \"binary\" or \"uuid\"."));
}

/* What the bytes of a malformed filter probably are. */
static const char *
malformed_hint(const uint8_t *bytes, size_t size)
{
	BltValue value;

	if (size >= strlen(FILE_MAGIC) && memcmp(bytes, FILE_MAGIC, strlen(FILE_MAGIC)) == 0)
		return "This is the start of a Parquet file. Pass the bloom_filter_length bytes at a "
			   "column chunk's bloom_filter_offset.";
	if (blt_validate(&blt_bloom_reader, bytes, size, &value).phrase == NULL)
		return "This is the binary form of a bloom value. Cast it to bloom.";
	return "Pass the bloom_filter_length bytes at a column chunk's bloom_filter_offset.";
}

/*
 * Extra bytes are refused like missing ones. The format has no checksum, and blocks read under a
 * wrong size would hide keys.
 */
static BltParquetHeader
read_header(const uint8_t *bytes, size_t size)
{
	BltParquetHeader header = blt_parquet_read_header(bytes, size);

	if (header.unsupported)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("unsupported kind of Parquet bloom filter"),
				errdetail("The header %s.", header.fault));
	if (header.fault != NULL || header.size + header.blocks_size != size)
		ereport(ERROR, errcode(ERRCODE_INVALID_BINARY_REPRESENTATION),
				errmsg("malformed Parquet bloom filter"),
				header.fault != NULL
					? errdetail("The header %s.", header.fault)
					: errdetail("By its header it has %zu bytes, but %zu were given.",
								header.size + header.blocks_size, size),
				errhint("%s", malformed_hint(bytes, size)));
	return header;
}

PG_FUNCTION_INFO_V1(blt_bloom_from_parquet);
Datum
blt_bloom_from_parquet(PG_FUNCTION_ARGS)
{
	BltFamily family = {.kind = parse_key_type(text_to_cstring(PG_GETARG_TEXT_PP(1)))};
	bytea *input = PG_GETARG_BYTEA_PP(0);
	const uint8_t *bytes = (const uint8_t *) VARDATA_ANY(input);
	BltParquetHeader header = read_header(bytes, VARSIZE_ANY_EXHDR(input));
	BltResult result;
	BltStatus status;

	blt_result_init(&result, &blt_bloom_reader, &family);
	status = blt_bloom_from_blocks(&result.body, bytes + header.size, header.blocks_size);
	blt_result_check(&result, status, "Write the file with smaller row groups.");
	PG_FREE_IF_COPY(input, 0);
	return blt_result_datum(&result);
}

static void
check_family_exports(const BltFamily *family)
{
	for (size_t i = 0; i < lengthof(key_types); i++)
		if (family->kind == key_types[i].kind)
			return;
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("cannot export a filter of %s keys to Parquet", blt_family_name(family)),
			errdetail("A Parquet reader would hash these keys differently."),
			errhint("Build the filter from integer, text, bytea or uuid keys."));
}

/* Why the filter's shape does not export, as a sentence, or NULL. */
static const char *
shape_fault(const BltValue *value)
{
	BltLayer layer = blt_layer(value, 0);

	if (blt_layer_count(value) > 1)
		return psprintf("It has %u layers, and a Parquet filter has one.",
						(unsigned) blt_layer_count(value));
	if (layer.layout == BLT_LAYOUT_CLASSIC)
		return "Its layout is classic.";
	if ((layer.size & (layer.size - 1)) != 0)
		return psprintf("Its blocks take %zu bytes, which is not a power of two.",
						(size_t) layer.size);
	return NULL;
}

static bytea *
with_header(const uint8_t *blocks, size_t size)
{
	bytea *output = palloc(VARHDRSZ + BLT_PARQUET_HEADER_ROOM + size);
	uint8_t *bytes = (uint8_t *) VARDATA(output);
	size_t header_size = blt_parquet_write_header(bytes, (int32_t) size);

	blt_copy(bytes + header_size, blocks, size);
	SET_VARSIZE(output, VARHDRSZ + header_size + size);
	return output;
}

PG_FUNCTION_INFO_V1(blt_bloom_to_parquet);
Datum
blt_bloom_to_parquet(PG_FUNCTION_ARGS)
{
	static const uint8_t empty_block[BLT_PARQUET_BLOCK_BYTES] = {0};
	BltValue value;
	void *copy = blt_open_whole(&blt_bloom_reader, PG_GETARG_DATUM(0), &value);
	const char *fault = shape_fault(&value);
	BltLayer layer = blt_layer(&value, 0);
	bytea *output;

	/* A filter with no family is empty, so one empty block can stand for any shape of it. */
	if (value.family.kind != BLT_KIND_NONE)
		check_family_exports(&value.family);
	else if (fault != NULL)
		PG_RETURN_BYTEA_P(with_header(empty_block, sizeof(empty_block)));

	if (fault != NULL)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("cannot export a filter of this shape to Parquet"), errdetail("%s", fault),
				errhint("Build it with layout 'parquet' and room for all its keys, as in "
						"bloom_agg(key, 0.01, NULL, 'parquet')."));
	output = with_header(value.bytes + layer.offset, layer.size);
	if (copy != NULL)
		pfree(copy);
	PG_RETURN_BYTEA_P(output);
}
