/* Puts the nodes that build and use runtime filters into a finished plan. */
#ifndef BLT_RUNTIME_NODES_H
#define BLT_RUNTIME_NODES_H

#include "nodes/plannodes.h"

/* "filters" is a list of BltRuntimeFilter. New nodes take the ids that follow the last one. */
extern void blt_add_filter_nodes(PlannedStmt *statement, List *filters, int last_plan_node_id);

#endif
