/* What EXPLAIN shows of runtime filters, where they are built and where they are probed. */
#ifndef BLT_RUNTIME_EXPLAIN_H
#define BLT_RUNTIME_EXPLAIN_H

#include "executor/explain_compat.h"
#include "executor/runtime_probe.h"

extern void blt_explain_sources(CustomScanState *node, const BltRuntimeSource *sources, int count,
								List *ancestors, ExplainState *explain);
extern void blt_explain_probes(CustomScanState *node, const BltRuntimeProbe *probes, int count,
							   List *ancestors, ExplainState *explain);

#endif
