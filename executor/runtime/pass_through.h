/* What our CustomScans have in common, above all those that pass on their child's rows. */
#ifndef BLT_RUNTIME_PASS_THROUGH_H
#define BLT_RUNTIME_PASS_THROUGH_H

#include "executor/executor.h"
#include "nodes/extensible.h"

/* Allocates a zeroed struct of that size, which starts with a CustomScanState. */
static inline CustomScanState *
blt_create_custom_state(size_t size, const CustomExecMethods *methods)
{
	CustomScanState *state = (CustomScanState *) newNode(size, T_CustomScanState);

	state->methods = methods;
	return state;
}

/* The parent calls "execute" directly, which saves each row a call through the node's methods. */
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
	ExecEndNode(innerPlanState(node));
}

/* This is for a builder whose rows nobody needs. */
static inline void
blt_run_to_end(PlanState *node)
{
	for (TupleTableSlot *row = ExecProcNode(node); !TupIsNull(row);)
		row = ExecProcNode(node);
}

#endif
