/*
 * The scan node: a sequential scan of a heap that tests all the visible rows of a page at once. Its
 * filters come from probes among the query's conditions, from joins, or from both.
 *
 * The plan has no qual. custom_exprs holds every condition, in the order in which a plain scan
 * would test them. custom_private holds what blt_describe_scan gives, and then the placements of
 * runtime filters. If there is a custom_scan_tlist, the node projects that and not its target list.
 * PostgreSQL would compile a qual or a projection for the wrong kind of slot, before version 16.
 */
#ifndef BLT_SCAN_NODE_H
#define BLT_SCAN_NODE_H

#include "nodes/extensible.h"

#include "filter/prober.h"

/*
 * EXPLAIN calls the node BloomtypeBatchScan if it has a probe from SQL, and else BloomtypeProbe.
 * The second name also stands for the filter node, which is told apart by having a child.
 */
extern const CustomScanMethods blt_batch_scan_methods;
extern const CustomScanMethods blt_probe_methods;

/* A plan may go to another process, so it gives a type by its place among those registered. */
extern void blt_register_batched_type(const BltReader *reader);

/* The condition is a call of an operator or a function, and the filter is one of its arguments. */
extern List *blt_describe_batched_probe(const BltReader *reader, Expr *condition, Expr *filter,
										AttrNumber column, Oid key_type);

/*
 * "probes" has the description of a probe or NIL for each condition, or is NIL altogether. A
 * partial scan shares out its table's pages among processes. The plan's parallel_aware does not
 * tell that, as every node with a placement below a Gather sets it in order to get shared memory.
 */
static inline List *
blt_describe_scan(List *probes, bool is_partial)
{
	return list_make2(probes, makeInteger(is_partial));
}

#endif
