/* What differs between PostgreSQL 14 and 18 for plan nodes, the executor's hooks and EXPLAIN. */
#ifndef BLT_COMPAT_EXECUTOR_H
#define BLT_COMPAT_EXECUTOR_H

#include "commands/explain.h"
#include "executor/executor.h"

#if PG_VERSION_NUM >= 180000
#include "commands/explain_format.h"
#include "commands/explain_state.h"

#define BLT_EXECUTOR_RUN_PARAMETERS QueryDesc *query, ScanDirection direction, uint64 count
#define BLT_EXECUTOR_RUN_ARGUMENTS query, direction, count
#else
#define BLT_EXECUTOR_RUN_PARAMETERS                                                                \
	QueryDesc *query, ScanDirection direction, uint64 count, bool execute_once
#define BLT_EXECUTOR_RUN_ARGUMENTS query, direction, count, execute_once
#endif

/*
 * A custom scan of a heap needs a slot that can hold a row in a buffer. From PostgreSQL 16 it asks
 * for one when its state is created. Earlier servers always give it a virtual slot, so it replaces
 * that when it begins, along with the projection that was compiled for it.
 */
static inline void
blt_ask_for_heap_slot(CustomScanState *node)
{
#if PG_VERSION_NUM >= 160000
	node->slotOps = &TTSOpsBufferHeapTuple;
#endif
}

static inline void
blt_ensure_heap_slot(ScanState *node)
{
#if PG_VERSION_NUM < 160000
	node->ps.subPlan = NIL;
	ExecInitScanTupleSlot(node->ps.state, node, node->ss_ScanTupleSlot->tts_tupleDescriptor,
						  &TTSOpsBufferHeapTuple);
	ExecAssignScanProjectionInfo(node);
#endif
}

#endif
