/*
 * The batch scan: a sequential scan that probes all the visible rows of a page at once.
 *
 * Its plan has no qual. custom_exprs holds every condition, in the order in which a plain scan
 * would test them. custom_private holds for each the description of a probe, or NIL.
 */
#ifndef BLT_BATCH_SCAN_H
#define BLT_BATCH_SCAN_H

#include "nodes/extensible.h"

#include "filter/prober.h"

#define BLT_BATCH_SCAN_NAME "BloomtypeBatchScan"

extern const CustomScanMethods blt_batch_scan_methods;

/* A plan may go to another process, so it gives a type by its place among those registered. */
extern void blt_batch_scan_register_type(const BltReader *reader);

/* The condition is a call of an operator or a function, and the filter one of its arguments. */
extern List *blt_describe_batched_probe(const BltReader *reader, Expr *condition, Expr *filter,
										AttrNumber column, Oid key_type);

/* The scan counts rows that its probes remove in nfiltered2, and the others in nfiltered1. */
extern void blt_explain_batch_scan(CustomScanState *scan, List *ancestors,
								   struct ExplainState *explain);

#endif
