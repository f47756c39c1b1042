/* The methods of the node that builds a CTE's filter. */
#include "postgres.h"

#include "executor/runtime/cte_node.h"

#include "access/xact.h"

#include "executor/runtime/conditions.h"
#include "executor/runtime/pass_through.h"

typedef struct CteNode
{
	CustomScanState node;
	bool is_started;
} CteNode;

/*
 * Some of the joins may never run. Their keys would then be read in vain for a caller that wants a
 * few rows, and under SERIALIZABLE would add predicate locks.
 */
static TupleTableSlot *
execute(PlanState *state)
{
	CteNode *node = (CteNode *) state;

	if (unlikely(!node->is_started) && blt_is_full_run && !IsolationIsSerializable() &&
		state->state->es_epq_active == NULL)
		blt_run_to_end(innerPlanState(state));
	node->is_started = true;
	return ExecProcNode(outerPlanState(state));
}

static void
begin(CustomScanState *state, EState *executor, int flags)
{
	blt_pass_through_begin(state, flags, execute);
	innerPlanState(state) = ExecInitNode(innerPlan(state->ss.ps.plan), executor, flags);
}

static Node *
create_state(CustomScan *plan)
{
	/* The filter depends on no parameter, so a rescan keeps it. */
	static const CustomExecMethods methods = {
		.CustomName = "BloomtypeCteFilter",
		.BeginCustomScan = begin,
		.EndCustomScan = blt_pass_through_end,
		.ReScanCustomScan = blt_pass_through_rescan,
	};

	return (Node *) blt_create_custom_state(sizeof(CteNode), &methods);
}

const CustomScanMethods blt_cte_methods = {"BloomtypeCteFilter", create_state};
