/*
 * Moves a B-tree scan on to a filter's next key, past the rows that the filter would remove.
 *
 * A plan often reads a whole index for its order, as below a window or DISTINCT ON, and a filter
 * then removes nearly all of it. If the scan is in the order of the filter's key, it can jump ahead
 * and still be in order. It jumps only after a run of removed rows that has cost as much as a jump,
 * so there is no estimate that could be wrong.
 */
#ifndef BLT_RUNTIME_INDEX_SEEK_H
#define BLT_RUNTIME_INDEX_SEEK_H

#include "access/skey.h"

#include "executor/runtime/placement_state.h"

/* A descent of a B-tree takes about as long as this many rows of an index-only scan. */
#define BLT_ROWS_BEFORE_SEEK 16

/* A row that is fetched from another page of the table than the last counts as so many of those. */
#define BLT_ROWS_PER_PAGE_FETCH 6

typedef struct BltIndexSeek
{
	MemoryContext memory; /* has what follows, which is set up by the first seek of each scan */
	Datum *values;		  /* in the order of the scan */
	int count;
	int next;
	ScanKey bound;

	BlockNumber last_block;

	/* The index scan's own keys, which it gets back before it is scanned again. */
	ScanKey own_keys;
	int own_key_count;
} BltIndexSeek;

/* Returns what the scan has spent on the row that it gave last, in rows of an index-only scan. */
static inline int
blt_cost_of_scanned_row(BltIndexSeek *seek, const PlanState *scan)
{
	const BlockNumber last_block = seek->last_block;

	seek->last_block =
		ItemPointerGetBlockNumberNoCheck(&((const ScanState *) scan)->ss_ScanTupleSlot->tts_tid);
	return IsA(scan, IndexScanState) && seek->last_block != last_block ? BLT_ROWS_PER_PAGE_FETCH
																	   : 1;
}

/*
 * The placement has just removed this row, which came from the scan. Returns false if there is no
 * later key, so that the rest of the scan need not be read.
 */
extern bool blt_seek_next_key(BltIndexSeek *seek, BltPlacementState *placement, PlanState *scan,
							  TupleTableSlot *row);

extern void blt_index_seek_rescan(BltIndexSeek *seek, PlanState *scan);

#endif
