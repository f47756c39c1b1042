/* Gives core/ a buffer that is already laid out as a varlena, so that a result is never copied. */
#include "postgres.h"

#include "storage/result.h"

#include "compat/server.h"
#include "storage/stored.h"

static size_t
body_offset(const BltResult *result)
{
	return (char *) result->body.bytes - result->varlena;
}

/* A body that is sized once gets just that much. One that grows again gets room to spare. */
static void
enlarge(BltBuffer *body, size_t room)
{
	BltResult *result = (BltResult *) body;
	size_t offset = body_offset(result);

	room = Max(room, Min(body->room + body->room / 2, body->limit));
	result->varlena = repalloc(result->varlena, offset + room);
	body->bytes = (uint8 *) result->varlena + offset;
	body->room = room;
}

static void
adopt(BltResult *result, const BltReader *reader, const BltFamily *family, char *varlena,
	  size_t body_size)
{
	result->reader = reader;
	result->varlena = varlena;
	result->body = (BltBuffer){.bytes = (uint8 *) varlena + VARHDRSZ + blt_header_size(family),
							   .size = body_size,
							   .room = body_size,
							   .limit = BLT_MAX_VALUE_BYTES - blt_outside_size(family, 0),
							   .enlarge = enlarge};
}

void
blt_result_init(BltResult *result, const BltReader *reader, const BltFamily *family)
{
	adopt(result, reader, family, palloc(VARHDRSZ + blt_header_size(family)), 0);
	blt_write_header((uint8 *) result->varlena + VARHDRSZ, reader, family);
}

void
blt_result_copy(BltResult *result, const BltReader *reader, const BltFamily *family,
				const BltValue *value)
{
	Assert(value->bytes != NULL);
	blt_result_init(result, reader, family);
	if (value->size > result->body.limit)
		blt_refuse_size(reader, blt_outside_size(family, value->size), BLT_SHARD_HINT);
	enlarge(&result->body, value->size);
	blt_copy(result->body.bytes, value->bytes, value->size);
	result->body.size = value->size;
}

void
blt_result_open(BltResult *result, const BltReader *reader, const BltFamily *family, Datum datum)
{
	BltValue value;
	void *copy = blt_open_whole(reader, datum, &value);

	if (copy != NULL && blt_same_family(family, &value.family))
		adopt(result, reader, family, copy, value.size);
	else
		blt_result_copy(result, reader, family, &value);
}

void
blt_refuse_size(const BltReader *reader, uint64 bytes, const char *hint)
{
	ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
			errmsg("%s would take " UINT64_FORMAT " bytes, and a value holds at most %d",
				   reader->name, bytes, BLT_MAX_VALUE_BYTES),
			hint != NULL ? errhint("%s", hint) : 0);
}

void
blt_result_check(const BltResult *result, BltStatus status, const char *hint)
{
	if (status == BLT_TOO_BIG)
		blt_refuse_size(result->reader,
						result->body.refused + (BLT_MAX_VALUE_BYTES - result->body.limit), hint);
	if (status == BLT_TOO_MANY_LAYERS)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("%s would have too many layers", result->reader->name),
				errhint("Build filters with one explicit fpr and a capacity for all their keys."));
	if (status != BLT_OK)
		elog(ERROR, "unexpected status %d while building a %s", status, result->reader->name);
}

BltValue
blt_result_view(const BltResult *result)
{
	return blt_view(result->reader, result->body.bytes, result->body.size);
}

Datum
blt_result_datum(BltResult *result)
{
	Assert(result->body.size <= result->body.room && result->body.size <= result->body.limit);
	SET_VARSIZE(result->varlena, body_offset(result) + result->body.size);
	return PointerGetDatum(result->varlena);
}
