/* What EXPLAIN shows of runtime filters, where they are built and where they remove rows. */
#ifndef BLT_RUNTIME_EXPLAIN_H
#define BLT_RUNTIME_EXPLAIN_H

#include "compat/executor.h"
#include "executor/runtime/placement_state.h"

extern void blt_explain_filters(CustomScanState *node, const BltRuntimeFilterState *filters,
								int count, List *ancestors, ExplainState *explain);
/* Shows how a node has read its table, and the indexes that it has used. */
extern void blt_explain_access(const BltPlacementState *placements, int count,
							   ExplainState *explain);
extern void blt_explain_placements(CustomScanState *node, const BltPlacementState *placements,
								   int count, List *ancestors, ExplainState *explain);

#endif
