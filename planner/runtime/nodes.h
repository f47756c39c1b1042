/* Puts the nodes that build and use runtime filters into a finished plan. */
#ifndef BLT_RUNTIME_NODES_H
#define BLT_RUNTIME_NODES_H

#include "nodes/extensible.h"

/* "filters" is a list of BltRuntimeFilter. New nodes take the ids that follow the last one. */
extern void blt_add_filter_nodes(PlannedStmt *statement, List *filters, int last_plan_node_id);

/* Returns the scan node in this place, having replaced a Seq Scan or Bitmap Heap Scan if need be.
 */
extern CustomScan *blt_replace_scan(Plan **place, const CustomScanMethods *methods);

#endif
