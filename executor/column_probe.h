/*
 * A scan's probe of a column of filters with one key, as in "column @> key".
 *
 * Each row is tested in the probe's place among the scan's conditions. Only there is the key
 * computed, hashed for a new family, or a value read from out of line, so errors and reads come
 * just where a plain scan would have them. Ahead of that, a page at a time, the probe removes the
 * rows whose filter is in line and of a family that it has met.
 */
#ifndef BLT_COLUMN_PROBE_H
#define BLT_COLUMN_PROBE_H

#include "nodes/execnodes.h"

#include "executor/scan_filter.h"
#include "filter/prober.h"
#include "storage/series.h"

typedef struct BltColumnProbe
{
	BltScanFilter base;
	const BltReader *reader;
	BltKeyColumn column;
	ExprState *expression; /* of the key */
	Oid collation;
	BltValueSeries series;

	/* The rest holds for one pass over the table. */
	MemoryContext memory;
	bool is_computed;
	Datum key;
	bool key_is_null;
	BltProber *prober;	/* NULL until the key has met a filter */
	List *hashes;		/* the key's, for each family that it has met */
	bool has_met_plain; /* a filter that is not out of line */
} BltColumnProbe;

/* The caller resets "memory" whenever it calls blt_column_probe_reset. */
extern BltColumnProbe *blt_column_probe_begin(ScanState *scan, const BltReader *reader, Expr *key,
											  Oid collation, AttrNumber column,
											  MemoryContext memory);

/* Returns whether the probe is true of the scan tuple. */
extern bool blt_column_probe_test(BltColumnProbe *probe, ExprContext *row);

/* Gives up all pins. Call it before the scan returns, since a cursor need never come back. */
static inline void
blt_column_probe_pause(BltColumnProbe *probe)
{
	blt_series_pause(&probe->series);
}

/* Starts a new pass, whose key may be another. */
extern void blt_column_probe_reset(BltColumnProbe *probe);
extern void blt_column_probe_end(BltColumnProbe *probe);

#endif
