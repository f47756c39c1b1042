/*
 * A probe of the batch scan. It starts out evaluated row by row, in its place among the scan's
 * conditions, and takes whole pages only once that has succeeded. By then its filter has been
 * computed and found to suit the column, so that a page can raise no error that a plain scan would
 * not.
 */
#ifndef BLT_PAGE_PROBE_H
#define BLT_PAGE_PROBE_H

#include "nodes/execnodes.h"

#include "planner/page_keys.h"
#include "planner/probe_call.h"

typedef enum BltProbeStage
{
	BLT_PROBE_UNTRIED,
	BLT_PROBE_HAS_FILTER, /* but has met only NULL keys */
	BLT_PROBE_BY_ROWS,	  /* some key could raise an error */
	BLT_PROBE_BY_PAGES
} BltProbeStage;

typedef struct BltPageProbe
{
	BltProbeStage stage;
	const BltReader *reader;
	Oid key_type;
	BltKeyColumn column;

	ExprState *filter_expression;
	Datum filter;
	bool filter_is_null;
	BltSite site;

	uint64 rows_seen;
	uint64 rows_passed;
} BltPageProbe;

extern void blt_page_probe_init(BltPageProbe *probe, const Expr *clause, ScanState *scan);

/*
 * Call it after each evaluation of the probe by itself, until it has settled on rows or pages.
 * What it computes lives in the given memory.
 */
extern void blt_page_probe_advance(BltPageProbe *probe, ExprContext *row, bool gave_null,
								   MemoryContext memory);

/* Leaves only the rows that pass. It may allocate in the current memory context. */
extern void blt_page_probe_apply(BltPageProbe *probe, BltPageRows *rows);

#endif
