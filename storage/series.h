/* Opens a series of values that lie out of line, such as a column's, for one probe each. */
#ifndef BLT_STORAGE_SERIES_H
#define BLT_STORAGE_SERIES_H

#include "lib/stringinfo.h"

#include "storage/cache.h"

typedef struct BltValueSeries
{
	BltValue value; /* comes first, so that its fetch can find the rest */
	const BltReader *reader;
	MemoryContext memory;
	BltChunkScan *scan; /* NULL until it is needed */

	struct varlena *stored; /* the value that is open */
	size_t size;			/* of its header and body */
	StringInfoData meta;	/* a copy of its metadata */
	StringInfoData joined;	/* the last read that spanned chunks */

	bool is_started;
	bool uses_cache;
	BltCacheHint hint;
} BltValueSeries;

/* The series lives in the current memory context. */
extern void blt_series_begin(BltValueSeries *series, const BltReader *reader);

/*
 * Opens a value that is out of line. The result is good until the next call, or until anyone opens
 * a value in the cache. Reads may allocate in the current memory context.
 */
extern BltValue *blt_series_open(BltValueSeries *series, struct varlena *stored);

/* Gives up the series' pins, which must be done before control leaves the plan node. */
extern void blt_series_pause(BltValueSeries *series);

/* The same, before another pass over the values. */
extern void blt_series_restart(BltValueSeries *series);

extern void blt_series_end(BltValueSeries *series);

#endif
