/*
 * The batch scan: a sequential scan that probes all the visible rows of a page at once.
 *
 * Its plan has no qual. custom_exprs holds every condition, in the order in which a plain scan
 * would test them, and custom_private says of each whether it may be batched.
 */
#ifndef BLT_BATCH_SCAN_H
#define BLT_BATCH_SCAN_H

#include "nodes/extensible.h"

#define BLT_BATCH_SCAN_NAME "BloomtypeBatchScan"

extern const CustomScanMethods blt_batch_scan_methods;

/* The scan counts rows that its probes remove in nfiltered2, and the others in nfiltered1. */
extern void blt_explain_batch_scan(CustomScanState *scan, List *ancestors,
								   struct ExplainState *explain);

#endif
