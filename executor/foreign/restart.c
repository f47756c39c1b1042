/*
 * The join holds the one outer row that it has read, and has done nothing with it. So that row can
 * be dropped, and the side read from its start. planner/foreign/README says what the side may have.
 */
#include "postgres.h"

#include "executor/foreign/restart.h"

#include "executor/executor.h"
#include "executor/hashjoin.h"
#include "miscadmin.h"

#include "executor/foreign/scan.h"

/* Lists the nodes that the rescan will start again, which no hash join's inner side is among. */
static List *
list_nodes(List *nodes, PlanState *node)
{
	check_stack_depth();
	if (node == NULL)
		return nodes;
	if (IsA(node, AppendState))
		for (int i = 0; i < ((AppendState *) node)->as_nplans; i++)
			nodes = list_nodes(nodes, ((AppendState *) node)->appendplans[i]);
	return list_nodes(lappend(nodes, node), IsA(node, SubqueryScanState)
												? ((SubqueryScanState *) node)->subplan
												: outerPlanState(node));
}

void
blt_restart_outer_side(HashJoinState *join)
{
	List *nodes;
	List *joins_with_rows = NIL;
	bool would_gain = false;
	ListCell *cell;

	if (TupIsNull(join->hj_FirstOuterTupleSlot) || join->hj_HashTable->totalTuples == 0)
		return;
	nodes = list_nodes(NIL, outerPlanState(join));
	foreach (cell, nodes)
	{
		HashJoinState *lower = lfirst(cell);

		if (!IsA(lower, HashJoinState) || lower->hj_HashTable == NULL)
			continue;

		/*
		 * A table in batches would be built again, from a side that was planned to run once. With
		 * an empty one the join has stopped, and would now read all of its outer side.
		 */
		if (lower->hj_HashTable->nbatch > 1 || lower->hj_HashTable->totalTuples == 0)
			return;
		if (lower->hj_OuterNotEmpty)
			joins_with_rows = lappend(joins_with_rows, lower);
	}
	foreach (cell, nodes)
		would_gain = would_gain || blt_foreign_scan_would_restart(lfirst(cell));
	if (!would_gain)
		return;

	join->hj_FirstOuterTupleSlot = NULL;
	ExecReScan(outerPlanState(join));

	/*
	 * Placements wait for these joins to have had an outer row, which the rescan has made them
	 * forget. This join is about to forget it too, so the scans must decide now.
	 */
	foreach (cell, joins_with_rows)
		((HashJoinState *) lfirst(cell))->hj_OuterNotEmpty = true;
	foreach (cell, nodes)
		blt_foreign_scan_decide(lfirst(cell));
}
