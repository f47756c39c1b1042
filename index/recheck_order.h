/* Keeps a bitmap's recheck from computing a partial index's expression for rows that it lacks. */
#ifndef BLT_INDEX_RECHECK_ORDER_H
#define BLT_INDEX_RECHECK_ORDER_H

#include "nodes/execnodes.h"

/* Puts the scan's compiled recheck in a safe order, and returns its clauses in that order. */
extern List *blt_order_recheck(BitmapHeapScanState *scan);

#endif
