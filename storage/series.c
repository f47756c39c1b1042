/*
 * Reads one value after another through a single scan of their TOAST table, and keeps none of them.
 *
 * That is several times faster than a first probe through the cache, and slower than a later one.
 * So the cache is told of a sample of the values, chosen by their ids so that each pass over a
 * table picks the same. While the sampled values are ones that this transaction keeps coming back
 * to, their neighbours are taken to be so too, and all go through the cache.
 */
#include "postgres.h"

#include "storage/series.h"

#include "access/detoast.h"
#include "access/heaptoast.h"
#include "common/hashfn.h"

#include "compat/server.h"
#include "storage/chunk_scan.h"
#include "storage/stored.h"

#define VALUES_PER_SAMPLE 32

/* Told of two probes, the cache reads a small value whole at once. */
#define PROBES_OF_CACHED_VALUE 2

static const uint8 *
read_bytes(BltValueSeries *series, size_t offset, size_t length)
{
	StringInfo joined = &series->joined;
	bool sought;

	resetStringInfo(joined);
	while (joined->len < length)
	{
		size_t at = offset + joined->len;
		size_t piece = Min(length - joined->len, TOAST_MAX_CHUNK_SIZE - at % TOAST_MAX_CHUNK_SIZE);
		const uint8 *bytes = blt_chunk_scan_read(series->scan, at, piece, &sought);

		/* The server's reader reports what is wrong with a chunk. */
		if (bytes == NULL)
			return (const uint8 *) VARDATA(detoast_attr_slice(series->stored, offset, length));
		if (piece == length)
			return bytes;
		appendBinaryStringInfo(joined, (const char *) bytes, piece);
	}
	return (const uint8 *) joined->data;
}

static const uint8 *
read_start(void *series, size_t length)
{
	return read_bytes(series, 0, length);
}

static const uint8_t *
fetch(BltValue *value, size_t offset, size_t length)
{
	BltValueSeries *series = (BltValueSeries *) value;

	return read_bytes(series, series->size - value->size + offset, length);
}

void
blt_series_begin(BltValueSeries *series, const BltReader *reader)
{
	*series = (BltValueSeries){.reader = reader, .memory = CurrentMemoryContext};
	initStringInfo(&series->meta);
	initStringInfo(&series->joined);
}

/* Brings the scan to a value. Returns false if no such scan can read it. */
static bool
move_to(BltValueSeries *series, const struct varlena *stored)
{
	MemoryContext caller;

	if (series->scan != NULL && blt_chunk_scan_move(series->scan, stored))
		return true;
	blt_series_end(series);
	caller = MemoryContextSwitchTo(series->memory);
	series->scan = blt_chunk_scan_begin(stored);
	MemoryContextSwitchTo(caller);
	return series->scan != NULL;
}

BltValue *
blt_series_open(BltValueSeries *series, struct varlena *stored)
{
	BltValue *value = &series->value;
	struct varatt_external pointer;

	Assert(VARATT_IS_EXTERNAL_ONDISK(stored));
	VARATT_EXTERNAL_GET_POINTER(pointer, stored);
	if (!series->is_started || murmurhash32(pointer.va_valueid) % VALUES_PER_SAMPLE == 0)
		series->uses_cache = blt_cache_note_visit(series->reader, stored);
	series->is_started = true;
	if (series->uses_cache || VARATT_EXTERNAL_IS_COMPRESSED(pointer) || !move_to(series, stored))
		return blt_cache_open(series->reader, stored, PROBES_OF_CACHED_VALUE, &series->hint, NULL);

	series->stored = stored;
	series->size = VARATT_EXTERNAL_GET_EXTSIZE(pointer);
	blt_open_meta_from(series->reader, read_start, series, series->size, value);
	resetStringInfo(&series->meta);
	appendBinaryStringInfo(&series->meta, (const char *) value->meta, value->meta_size);
	value->meta = (const uint8 *) series->meta.data;
	value->fetch = fetch;
	return value;
}

void
blt_series_pause(BltValueSeries *series)
{
	if (series->stored != NULL && series->scan != NULL)
		blt_chunk_scan_pause(series->scan);
	series->stored = NULL;
}

void
blt_series_restart(BltValueSeries *series)
{
	blt_series_pause(series);
	series->is_started = false;
}

void
blt_series_end(BltValueSeries *series)
{
	if (series->scan != NULL)
		blt_chunk_scan_end(series->scan);
	series->scan = NULL;
}
