/* Opens a Datum, whole or only as far as its metadata, and raises the errors for a damaged one. */
#include "postgres.h"

#include "storage/stored.h"

#include "access/detoast.h"
#include "access/heaptoast.h"

#include "compat/server.h"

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
blt_open_meta_from(const BltReader *reader, BltReadStart read, void *source, size_t size,
				   BltValue *value)
{
	const uint8 *start = read(source, Min(size, BLT_OPENING_BYTES));
	size_t header_size;

	blt_check_opened(reader, blt_open_header(reader, start, size, value));
	header_size = size - value->size;
	value->meta = read(source, header_size + value->meta_size) + header_size;
	value->bytes = NULL;
	value->fetch = NULL;
	blt_check_stored(reader, reader->check_meta(value));
}

/* A Datum, and as much of it as has been read. */
typedef struct FirstSlice
{
	Datum datum;
	struct varlena *slice;
} FirstSlice;

/* The first chunk costs no more than its first byte, and holds most metadata. */
static const uint8 *
read_start(void *source, size_t length)
{
	FirstSlice *first = source;

	if (first->slice == NULL || VARSIZE_ANY_EXHDR(first->slice) < length)
		first->slice = PG_DETOAST_DATUM_SLICE(first->datum, 0, Max(length, TOAST_MAX_CHUNK_SIZE));
	return (const uint8 *) VARDATA_ANY(first->slice);
}

void
blt_open_meta(const BltReader *reader, Datum datum, BltValue *value)
{
	FirstSlice first = {datum, NULL};
	Pointer raw = DatumGetPointer(datum);

	if (VARATT_IS_EXTERNAL(raw) || VARATT_IS_COMPRESSED(raw))
		blt_open_meta_from(reader, read_start, &first, blt_stored_size(datum), value);
	else
		blt_open_whole(reader, datum, value);
}
