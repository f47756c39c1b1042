#include "postgres.h"

#include "pg/stored.h"

#include "access/detoast.h"
#include "access/heaptoast.h"

#include "pg/compat.h"

void
blt_check_stored(const BltReader *reader, const char *phrase)
{
	if (phrase != NULL)
		ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED),
				errmsg("stored %s value is corrupt: %s", reader->name, phrase),
				errhint("Build it again from its keys."));
}

int
blt_errnewer(const BltReader *reader, BltFault fault)
{
	errcode(ERRCODE_FEATURE_NOT_SUPPORTED);
	errmsg("cannot read %s value: %s", reader->name, fault.phrase);
	return errhint("If a later release of bloomtype wrote it, upgrade to that release.");
}

void
blt_check_opened(const BltReader *reader, BltFault fault)
{
	if (fault.newer)
		ereport(ERROR, blt_errnewer(reader, fault));
	blt_check_stored(reader, fault.phrase);
}

size_t
blt_stored_size(Datum datum)
{
	return toast_raw_datum_size(datum) - VARHDRSZ;
}

void *
blt_open_whole(const BltReader *reader, Datum datum, BltValue *value)
{
	struct varlena *plain = PG_DETOAST_DATUM_PACKED(datum);

	blt_check_opened(reader, blt_open(reader, (const uint8 *) VARDATA_ANY(plain),
									  VARSIZE_ANY_EXHDR(plain), value));
	return (Pointer) plain != DatumGetPointer(datum) ? plain : NULL;
}

void
blt_open_front(const BltReader *reader, BltReadFront read, void *source, size_t size,
			   BltValue *value)
{
	const uint8 *start = read(source, Min(size, BLT_OPENING_BYTES));
	size_t header_size;

	blt_check_opened(reader, blt_open_header(reader, start, size, value));
	header_size = size - value->size;
	value->head = read(source, header_size + value->head_size) + header_size;
	value->bytes = NULL;
	value->fetch = NULL;
	blt_check_stored(reader, reader->check_head(value));
}

/* A Datum, and as much of its front as has been read. */
typedef struct Front
{
	Datum datum;
	struct varlena *slice;
} Front;

/* The first chunk costs no more than its first byte, and holds most heads. */
static const uint8 *
read_front(void *source, size_t length)
{
	Front *front = source;

	if (front->slice == NULL || VARSIZE_ANY_EXHDR(front->slice) < length)
		front->slice = PG_DETOAST_DATUM_SLICE(front->datum, 0, Max(length, TOAST_MAX_CHUNK_SIZE));
	return (const uint8 *) VARDATA_ANY(front->slice);
}

void
blt_open_head(const BltReader *reader, Datum datum, BltValue *value)
{
	Front front = {datum, NULL};
	Pointer raw = DatumGetPointer(datum);

	if (VARATT_IS_EXTERNAL(raw) || VARATT_IS_COMPRESSED(raw))
		blt_open_front(reader, read_front, &front, blt_stored_size(datum), value);
	else
		blt_open_whole(reader, datum, value);
}
