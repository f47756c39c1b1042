/*
 * The outside forms of every type: text, binary and bytea. All input passes one validator. Errors
 * of text input are soft where the server has that, for pg_input_is_valid and COPY's ON_ERROR.
 */
#include "postgres.h"

#include "functions/io.h"

#include <ctype.h>

#include "lib/stringinfo.h"
#include "libpq/pqformat.h"
#include "mb/pg_wchar.h"
#include "utils/builtins.h"

#include "compat/server.h"
#include "core/parquet/header.h"
#include "functions/other_forms.h"
#include "storage/bitset_datum.h"
#include "storage/stored.h"

#define HEX_PREFIX "\\x"
#define WHITE_SPACE " \t\n\r\f\v"

/* Functions that take "escontext" save an error there if they can, and then return false. */

static bool
check_outside_size(const BltReader *reader, size_t size, Node *escontext)
{
	if (size > BLT_MAX_VALUE_BYTES)
		ereturn(escontext, false, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("invalid input for type %s: it has %zu bytes, and a value holds at most %d",
					   reader->name, size, BLT_MAX_VALUE_BYTES));
	return true;
}

/* Tells what bytes that were refused probably are. */
static BltOtherForm
other_form(const uint8 *bytes, size_t size)
{
	/* Java's empty sets are so short that a value which was cut short is more likely. */
	BltRoaringForm form =
		size < BLT_HEADER_BYTES ? BLT_FORM_UNKNOWN : blt_guess_roaring_form(bytes, size);

	if (size >= strlen(HEX_PREFIX) && memcmp(bytes, HEX_PREFIX, strlen(HEX_PREFIX)) == 0)
		return (BltOtherForm){"these are the bytes of the text form", "Send it as a string."};
	if (blt_parquet_read_header(bytes, size).fault == NULL)
		return (BltOtherForm){"it is a filter from a Parquet file",
							  "Read it with bloom_from_parquet."};
	if (form != BLT_FORM_UNKNOWN)
		return blt_describe_roaring_form(form);
	return blt_describe_text_as_bytes((const char *) bytes, size);
}

static bool
validate(const BltReader *reader, const void *bytes, size_t size, int sqlstate, Node *escontext)
{
	BltValue value;
	BltFault fault;
	BltOtherForm other;

	if (!check_outside_size(reader, size, escontext))
		return false;
	fault = blt_validate(reader, bytes, size, &value);
	if (fault.phrase == NULL)
		return true;

	/* Ask this first: another format's bytes can pass for our header, even a later release's. */
	other = other_form(bytes, size);
	if (other.phrase != NULL)
		ereturn(escontext, false, errcode(sqlstate),
				errmsg("invalid input for type %s: %s", reader->name, other.phrase),
				errhint("%s", other.hint));
	if (fault.newer)
		ereturn(escontext, false, blt_errnewer(reader, fault));
	ereturn(escontext, false, errcode(sqlstate),
			errmsg("invalid input for type %s: %s", reader->name, fault.phrase));
}

static Datum
from_binary(const BltReader *reader, const char *bytes, size_t size)
{
	struct varlena *value;

	validate(reader, bytes, size, ERRCODE_INVALID_BINARY_REPRESENTATION, NULL);
	size -= BLT_CHECKSUM_BYTES;
	value = palloc(VARHDRSZ + size);
	SET_VARSIZE(value, VARHDRSZ + size);
	blt_copy(VARDATA(value), bytes, size);
	return blt_in_stored_format(value);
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

/* Returns only if the error could be saved. A key can be all digits too, but is shorter. */
static Datum
refuse_without_prefix(const BltReader *reader, const char *text, Node *escontext)
{
	BltOtherForm hex = blt_describe_bare_hex(
		text, 2 * (BLT_HEADER_BYTES + BLT_MIN_BODY_BYTES + BLT_CHECKSUM_BYTES));

	ereturn(escontext, (Datum) 0, errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
			errmsg("invalid input for type %s: it does not begin with \"\\x\"", reader->name),
			hex.phrase != NULL ? errhint("%s", hex.hint)
							   : errhint("To make a filter of keys, use %s_build or %s_agg.",
										 reader->name, reader->name));
}

static char *
decode_pairs(char *out, const char *digits, size_t count)
{
	for (size_t done = 0; done < count; done += BLT_YIELD_BYTES)
		out += hex_decode(digits + done, blt_next_piece(done, count), out);
	return out;
}

/* White space may stand anywhere, as where a long line was wrapped. */
static bool
decode_hex(const BltReader *reader, const char *text, char *bytes, size_t *size, Node *escontext)
{
	char *out = bytes;
	char split_pair[2] = {0};

	while (*(text += strspn(text, WHITE_SPACE)) != '\0')
	{
		size_t run = leading_digits(text);
		const char *end = text + run;

		if (run == 0)
			ereturn(escontext, false, errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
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
		ereturn(escontext, false, errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
				errmsg("invalid input for type %s: it has an odd number of digits", reader->name));
	*size = out - bytes;
	return true;
}

Datum
blt_in(FunctionCallInfo fcinfo, const BltReader *reader)
{
	const char *text = PG_GETARG_CSTRING(0);
	Node *escontext = fcinfo->context;
	struct varlena *value;
	size_t size;

	if (!blt_is_hex_form(text))
		return refuse_without_prefix(reader, text, escontext);
	text += strspn(text, WHITE_SPACE) + strlen(HEX_PREFIX);
	size = strlen(text) / 2;
	if (size > BLT_MAX_VALUE_BYTES &&
		!check_outside_size(reader, leading_digits(text) / 2, escontext))
		return (Datum) 0;

	value = palloc(VARHDRSZ + size);
	if (!decode_hex(reader, text, VARDATA(value), &size, escontext) ||
		!validate(reader, VARDATA(value), size, ERRCODE_INVALID_TEXT_REPRESENTATION, escontext))
		return (Datum) 0;
	SET_VARSIZE(value, VARHDRSZ + size - BLT_CHECKSUM_BYTES);
	return blt_in_stored_format(value);
}

PG_FUNCTION_INFO_V1(blt_out);
Datum
blt_out(PG_FUNCTION_ARGS)
{
	bytea *value = blt_in_format1(PG_GETARG_DATUM(0));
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
	bytea *value = blt_in_format1(PG_GETARG_DATUM(0));
	size_t size = VARSIZE_ANY_EXHDR(value);
	bytea *output = palloc(VARHDRSZ + size + BLT_CHECKSUM_BYTES);
	uint8 *bytes = (uint8 *) VARDATA(output);

	SET_VARSIZE(output, VARHDRSZ + size + BLT_CHECKSUM_BYTES);
	blt_copy(bytes, VARDATA_ANY(value), size);
	blt_store64(bytes + size, blt_checksum(bytes, size));
	PG_FREE_IF_COPY(value, 0);
	PG_RETURN_BYTEA_P(output);
}
