/*
 * Lets the keys choose how a scan node reads its table. Once a filter is ready, its keys are known,
 * so the choice rests on no estimate. It is made again in each scan.
 *
 * With no keys, nothing is read. With few, they are looked up in an index, and only the pages of
 * the bitmap are read; the bitmaps of several filters are ANDed.  Otherwise every page is tested.
 *
 * A scan that has a bitmap of its own makes that first, as PostgreSQL would. Its size is then known
 * too, and bounds what the keys' lookups may cost.
 */
#ifndef BLT_RUNTIME_INDEX_ACCESS_H
#define BLT_RUNTIME_INDEX_ACCESS_H

#include "executor/page_scan.h"
#include "executor/runtime/filter_node.h"
#include "executor/runtime/shared_lookups.h"

typedef struct BltIndexAccess
{
	struct BltIndexLookup *lookups; /* one for each placement */
	int undecided;					/* how many of those this scan has yet to weigh */
	double bitmap_cost;				/* of visiting the pages of the bitmap so far */
	bool is_bitmap_unmeasured;		/* it is the scan's own, and that cost is not known yet */
	double own_row_cost;			/* of each row of the scan's own bitmap, or 0 */
	BltAccess access;				/* that this scan has been counted under */
} BltIndexAccess;

extern void blt_index_access_begin(BltIndexAccess *access, BltFilterNode *node);
extern void blt_index_access_rescan(BltIndexAccess *access, BltFilterNode *node);

/* The scan calls this at the end of each run of its plan, and when it ends. */
extern void blt_index_access_close(BltIndexAccess *access, const BltFilterNode *node);

/* These follow the life of a Gather's shared memory. Only a partial scan is to be attached. */
extern Size blt_index_access_estimate_dsm(const BltFilterNode *node);
extern void blt_index_access_initialize_dsm(const BltFilterNode *node, BltSharedLookups *shared);
extern void blt_index_access_reinitialize_dsm(const BltFilterNode *node, BltSharedLookups *shared);
extern void blt_index_access_attach(BltIndexAccess *access, const BltFilterNode *node,
									BltSharedLookups *shared, int processes);

/* The scan calls this when its bitmap has no more pages. */
extern void blt_index_access_finish(BltIndexAccess *access, const BltFilterNode *node);

/* The scan calls this before each page. It returns false if no more rows need be read. */
extern bool blt_choose_access(BltIndexAccess *access, BltFilterNode *node, BltPageScan *scan);

#endif
