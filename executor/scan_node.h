/*
 * The scan node: a sequential scan of a heap that tests all the visible rows of a page at once. Its
 * filters come from probes among the query's conditions, from joins, or from both.
 *
 * The plan has no qual. custom_exprs holds every condition, in the order in which a plain scan
 * would test them. custom_private holds what blt_describe_scan gives, and then the placements of
 * runtime filters. If there is a custom_scan_tlist, the node projects that and not its target list.
 * PostgreSQL would compile a qual or a projection for the wrong kind of slot, before version 16.
 *
 * In place of a Bitmap Heap Scan, custom_plans holds the plan of its bitmap, and the conditions
 * start with those of the bitmap. The node then reads no row outside that bitmap.
 */
#ifndef BLT_SCAN_NODE_H
#define BLT_SCAN_NODE_H

#include "nodes/extensible.h"

#include "filter/prober.h"

/*
 * EXPLAIN calls the node BloomtypeProbe if its only probes are placements, and else
 * BloomtypeBatchScan. The second name also stands for the filter node, which is told apart by
 * having a child.
 */
extern const CustomScanMethods blt_batch_scan_methods;
extern const CustomScanMethods blt_probe_methods;

/* Is it a scan node whose only probes are placements? */
static inline bool
blt_is_filtered_scan(const Plan *node)
{
	return IsA(node, CustomScan) && ((const CustomScan *) node)->methods == &blt_probe_methods &&
		   outerPlan(node) == NULL;
}

/* A plan may go to another process, so it gives a type by its place among those registered. */
extern void blt_register_batched_type(const BltReader *reader);

/*
 * The condition is a call of an operator or a function, with a column and a fixed argument. The
 * column holds keys of "key_type", or filters if that is InvalidOid.
 */
extern List *blt_describe_batched_probe(const BltReader *reader, Expr *condition, Expr *fixed,
										AttrNumber column, Oid key_type);

/* How a scan that has no probe from SQL tests one of its conditions. */
typedef enum BltPageTest
{
	BLT_TEST_EACH_ROW,
	BLT_TEST_PAGES,
	BLT_TEST_PAGES_ONCE_REACHED /* its value may fail, so some row must have come to it first */
} BltPageTest;

/*
 * "probes" has the description of a probe or NIL for each condition, or is NIL altogether. A
 * partial scan shares out its table's pages among processes. The plan's parallel_aware does not
 * tell that, as every node with a placement below a Gather sets it in order to get shared memory.
 * The first "bitmap_conditions" are those of the scan's own bitmap.
 */
static inline List *
blt_describe_scan(List *probes, bool is_partial, int bitmap_conditions)
{
	return list_make4(probes, makeInteger(is_partial), NIL, makeInteger(bitmap_conditions));
}

static inline List *
blt_probes_of_scan(const CustomScan *scan)
{
	return linitial(linitial(scan->custom_private));
}

/* Gives a scan a BltPageTest for each of its conditions. */
static inline void
blt_set_page_tests(CustomScan *scan, List *tests)
{
	Assert(blt_probes_of_scan(scan) == NIL);
	lthird(linitial(scan->custom_private)) = tests;
}

#endif
