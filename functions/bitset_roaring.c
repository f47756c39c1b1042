/* A bitset to and from the two portable Roaring formats. */
#include "postgres.h"

#include "compat/server.h"
#include "core/bitset/roaring.h"
#include "functions/other_forms.h"
#include "storage/bitset_datum.h"

/* What a bytea holds, in round figures. */
#define MAX_ROARING_BYTES 1000000000

/* Tells what bytes that were refused probably are, if that is not a damaged bitmap. */
static BltOtherForm
other_form(const uint8 *bytes, size_t size, BltRoaringWidth width)
{
	BltRoaringForm form = blt_guess_roaring_form(bytes, size);
	BltValue set;

	if (form == blt_portable_form(width))
		return (BltOtherForm){NULL, NULL};
	if (form != BLT_FORM_UNKNOWN)
		return blt_describe_roaring_form(form);
	if (blt_open_header(&blt_bitset_reader, bytes, size, &set).phrase == NULL)
		return (BltOtherForm){"it looks like a bitset", "Read it with bytes::bitset."};
	return blt_describe_text_as_bytes((const char *) bytes, size);
}

static Datum
from_roaring(bytea *input, BltRoaringWidth width)
{
	const uint8 *bytes = (const uint8 *) VARDATA_ANY(input);
	size_t size = VARSIZE_ANY_EXHDR(input);
	BltResult result;
	BltStatus status;
	const char *fault;

	blt_begin_set(&result);
	status = blt_bitset_from_roaring(bytes, size, width, &result.body, &fault);
	if (fault != NULL)
	{
		BltOtherForm other = other_form(bytes, size, width);

		ereport(ERROR, errcode(ERRCODE_INVALID_BINARY_REPRESENTATION),
				errmsg("invalid %d-bit Roaring bitmap: %s", (int) width,
					   other.phrase != NULL ? other.phrase : fault),
				other.phrase != NULL ? errhint("%s", other.hint) : 0);
	}
	return blt_end_set(&result, status);
}

PG_FUNCTION_INFO_V1(blt_bitset_read_roaring);
Datum
blt_bitset_read_roaring(PG_FUNCTION_ARGS)
{
	return from_roaring(PG_GETARG_BYTEA_PP(0), BLT_ROARING_32);
}

PG_FUNCTION_INFO_V1(blt_bitset_read_roaring64);
Datum
blt_bitset_read_roaring64(PG_FUNCTION_ARGS)
{
	return from_roaring(PG_GETARG_BYTEA_PP(0), BLT_ROARING_64);
}

static void
enlarge(BltBuffer *buffer, size_t room)
{
	buffer->room = Max(room, Min(2 * buffer->room, buffer->limit));
	buffer->bytes = repalloc(buffer->bytes, buffer->room);
}

static Datum
to_roaring(BltValue *set, BltRoaringWidth width)
{
	BltBuffer out = {.bytes = palloc(VARHDRSZ),
					 .size = VARHDRSZ,
					 .room = VARHDRSZ,
					 .limit = VARHDRSZ + MAX_ROARING_BYTES,
					 .enlarge = enlarge};
	BltStatus status = blt_bitset_to_roaring(set, width, &out);

	blt_check_set(set);
	if (status != BLT_OK)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("Roaring bitmap would take more than %d bytes", MAX_ROARING_BYTES),
				errhint("Convert the set in parts, with bitset_slice."));
	SET_VARSIZE(out.bytes, out.size);
	return PointerGetDatum(out.bytes);
}

PG_FUNCTION_INFO_V1(blt_bitset_write_roaring);
Datum
blt_bitset_write_roaring(PG_FUNCTION_ARGS)
{
	BltValue set = blt_whole_set(PG_GETARG_DATUM(0));
	BltBitsetMeta meta = blt_bitset_meta(&set);

	if (meta.min < 0 || meta.max > PG_UINT32_MAX)
		ereport(ERROR, errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
				errmsg("member " INT64_FORMAT
					   " of bitset is out of range for a 32-bit Roaring bitmap",
					   (int64) (meta.min < 0 ? meta.min : meta.max)),
				errdetail("Its members are from 0 to %u.", PG_UINT32_MAX),
				errhint("Use bitset_to_roaring64."));
	return to_roaring(&set, BLT_ROARING_32);
}

PG_FUNCTION_INFO_V1(blt_bitset_write_roaring64);
Datum
blt_bitset_write_roaring64(PG_FUNCTION_ARGS)
{
	BltValue set = blt_whole_set(PG_GETARG_DATUM(0));

	return to_roaring(&set, BLT_ROARING_64);
}
