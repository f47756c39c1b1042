/* What a CustomScan does if the rows that it gives are those of its one child, as they are. */
#ifndef BLT_PASS_THROUGH_H
#define BLT_PASS_THROUGH_H

#include "executor/executor.h"

/* "execute" is called directly, which saves each row a call through the node's methods. */
static inline void
blt_pass_through_begin(CustomScanState *node, int flags, ExecProcNodeMtd execute)
{
	PlanState *self = &node->ss.ps;

	outerPlanState(self) = ExecInitNode(outerPlan(self->plan), self->state, flags);
	self->resultops = ExecGetResultSlotOps(outerPlanState(self), &self->resultopsfixed);
	self->resultopsset = true;
	self->ExecProcNode = execute;
}

/* A child whose parameters have changed is rescanned when it is next read. */
static inline void
blt_pass_through_rescan(CustomScanState *node)
{
	if (outerPlanState(node)->chgParam == NULL)
		ExecReScan(outerPlanState(node));
}

static inline void
blt_pass_through_end(CustomScanState *node)
{
	ExecEndNode(outerPlanState(node));
}

#endif
