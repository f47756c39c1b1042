#include "postgres.h"

#include "pg/io.h"

#include <ctype.h>

#include "lib/stringinfo.h"
#include "libpq/pqformat.h"
#include "mb/pg_wchar.h"
#include "utils/builtins.h"

#include "core/parquet_header.h"
#include "pg/compat.h"
#include "pg/result.h"
#include "pg/stored.h"

#define HEX_PREFIX "\\x"
#define WHITE_SPACE " \t\n\r\f\v"

static void
check_outside_size(const BltReader *reader, size_t size)
{
	if (size > BLT_MAX_VALUE_BYTES)
		blt_refuse_size(reader, size, NULL);
}

/* Adds a hint if bytes that were refused are a filter in another form. */
static int
hint_at_other_form(const void *bytes, size_t size)
{
	if (size >= strlen(HEX_PREFIX) && memcmp(bytes, HEX_PREFIX, strlen(HEX_PREFIX)) == 0)
		return errhint("These are the bytes of the text form. Send it as a string.");
	if (blt_parquet_read_header(bytes, size).fault == NULL)
		return errhint("This is a filter from a Parquet file. Read it with bloom_from_parquet.");
	return 0;
}

static void
validate(const BltReader *reader, const void *bytes, size_t size, int sqlstate)
{
	BltValue value;
	BltFault fault;

	check_outside_size(reader, size);
	fault = blt_validate(reader, bytes, size, &value);
	if (fault.newer)
		blt_check_opened(reader, fault);
	if (fault.phrase != NULL)
		ereport(ERROR, errcode(sqlstate),
				errmsg("invalid input for type %s: %s", reader->name, fault.phrase),
				hint_at_other_form(bytes, size));
}

static Datum
from_binary(const BltReader *reader, const char *bytes, size_t size)
{
	struct varlena *value;

	validate(reader, bytes, size, ERRCODE_INVALID_BINARY_REPRESENTATION);
	size -= BLT_CHECKSUM_BYTES;
	value = palloc(VARHDRSZ + size);
	SET_VARSIZE(value, VARHDRSZ + size);
	blt_copy(VARDATA(value), bytes, size);
	return PointerGetDatum(value);
}

Datum
blt_recv(FunctionCallInfo fcinfo, const BltReader *reader)
{
	StringInfo message = (StringInfo) PG_GETARG_POINTER(0);
	int size = message->len - message->cursor;

	return from_binary(reader, pq_getmsgbytes(message, size), size);
}

Datum
blt_from_bytea(FunctionCallInfo fcinfo, const BltReader *reader)
{
	bytea *input = PG_GETARG_BYTEA_PP(0);

	return from_binary(reader, VARDATA_ANY(input), VARSIZE_ANY_EXHDR(input));
}

bool
blt_is_hex_form(const char *text)
{
	return pg_strncasecmp(text + strspn(text, WHITE_SPACE), HEX_PREFIX, strlen(HEX_PREFIX)) == 0;
}

/* Like strspn, but a gigabyte of digits does not hold up a cancel. */
static size_t
leading_digits(const char *text)
{
	size_t count = 0;

	while (isxdigit((unsigned char) text[count]))
		if (++count % BLT_YIELD_BYTES == 0)
			blt_yield();
	return count;
}

/* Is it a value's digits alone? A key can be all digits too, but is shorter. */
static bool
is_bare_hex(const char *text)
{
	size_t digits = leading_digits(text);

	return text[digits] == '\0' &&
		   digits / 2 >= BLT_HEADER_BYTES + BLT_PREFIX_BYTES + BLT_CHECKSUM_BYTES;
}

static char *
decode_pairs(char *out, const char *digits, size_t count)
{
	for (size_t done = 0; done < count; done += BLT_YIELD_BYTES)
		out += hex_decode(digits + done, blt_next_piece(done, count), out);
	return out;
}

/* White space may stand anywhere, as where a long line was wrapped. Returns the size. */
static size_t
decode_hex(const BltReader *reader, const char *text, char *bytes)
{
	char *out = bytes;
	char split_pair[2] = {0};

	while (*(text += strspn(text, WHITE_SPACE)) != '\0')
	{
		size_t run = leading_digits(text);
		const char *end = text + run;

		if (run == 0)
			ereport(ERROR, errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
					errmsg("invalid input for type %s: \"%.*s\" is not a hexadecimal digit",
						   reader->name, pg_encoding_mblen_bounded(GetDatabaseEncoding(), text),
						   text));
		if (split_pair[0] != '\0')
		{
			split_pair[1] = *text++;
			out = decode_pairs(out, split_pair, 2);
			run--;
		}
		out = decode_pairs(out, text, run - run % 2);
		split_pair[0] = run % 2 != 0 ? end[-1] : '\0';
		text = end;
	}
	if (split_pair[0] != '\0')
		ereport(ERROR, errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
				errmsg("invalid input for type %s: it has an odd number of digits", reader->name));
	return out - bytes;
}

Datum
blt_in(FunctionCallInfo fcinfo, const BltReader *reader)
{
	const char *text = PG_GETARG_CSTRING(0);
	struct varlena *value;
	size_t size;

	if (!blt_is_hex_form(text))
		ereport(ERROR, errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
				errmsg("invalid input for type %s: it does not begin with \"\\x\"", reader->name),
				is_bare_hex(text) ? errhint("Put \"\\x\" before the hex digits.")
								  : errhint("To make a filter of keys, use %s_build or %s_agg.",
											reader->name, reader->name));
	text += strspn(text, WHITE_SPACE) + strlen(HEX_PREFIX);
	size = strlen(text) / 2;
	if (size > BLT_MAX_VALUE_BYTES)
		check_outside_size(reader, leading_digits(text) / 2);

	value = palloc(VARHDRSZ + size);
	size = decode_hex(reader, text, VARDATA(value));
	validate(reader, VARDATA(value), size, ERRCODE_INVALID_TEXT_REPRESENTATION);
	SET_VARSIZE(value, VARHDRSZ + size - BLT_CHECKSUM_BYTES);
	return PointerGetDatum(value);
}

PG_FUNCTION_INFO_V1(blt_out);
Datum
blt_out(PG_FUNCTION_ARGS)
{
	bytea *value = PG_GETARG_BYTEA_PP(0);
	const char *bytes = VARDATA_ANY(value);
	size_t size = VARSIZE_ANY_EXHDR(value);
	char *text = palloc(sizeof(HEX_PREFIX) + 2 * (size + BLT_CHECKSUM_BYTES));
	char *out = text + strlcpy(text, HEX_PREFIX, sizeof(HEX_PREFIX));
	uint8 checksum[BLT_CHECKSUM_BYTES];

	for (size_t done = 0; done < size; done += BLT_YIELD_BYTES)
		out += hex_encode(bytes + done, blt_next_piece(done, size), out);
	blt_store64(checksum, blt_checksum((const uint8 *) bytes, size));
	out += hex_encode((const char *) checksum, sizeof(checksum), out);
	*out = '\0';
	PG_FREE_IF_COPY(value, 0);
	PG_RETURN_CSTRING(text);
}

PG_FUNCTION_INFO_V1(blt_send);
Datum
blt_send(PG_FUNCTION_ARGS)
{
	bytea *value = PG_GETARG_BYTEA_PP(0);
	size_t size = VARSIZE_ANY_EXHDR(value);
	bytea *output = palloc(VARHDRSZ + size + BLT_CHECKSUM_BYTES);
	uint8 *bytes = (uint8 *) VARDATA(output);

	SET_VARSIZE(output, VARHDRSZ + size + BLT_CHECKSUM_BYTES);
	blt_copy(bytes, VARDATA_ANY(value), size);
	blt_store64(bytes + size, blt_checksum(bytes, size));
	PG_FREE_IF_COPY(value, 0);
	PG_RETURN_BYTEA_P(output);
}
