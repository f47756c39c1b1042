/* The methods of the filter node, and those that it shares with the scan node. */
#include "postgres.h"

#include "executor/runtime/filter_node.h"

#include "miscadmin.h"

#include "executor/runtime/explain.h"
#include "executor/runtime/partitions.h"
#include "executor/runtime/pass_through.h"

#define ROWS_BETWEEN_ORDERINGS 2048

uint64 blt_placements_begun;

bool
blt_check_partition_bounds(BltFilterNode *node)
{
	int i = -1;

	while (!node->skips_partition && (i = bms_next_member(node->unchecked_bounds, i)) >= 0)
	{
		BltPlacementState *placement = &node->placements[i];

		if (blt_placement_keys(placement) == NULL)
			continue;
		if (blt_may_remove_by_values(placement, false) &&
			blt_keys_rule_out_partition(placement->known, placement->key.parts,
										placement->plan.partitions, node->node.ss.ps.state))
		{
			blt_rely_on_guards(&placement->conditions);
			node->skips_partition = placement->counts.skipped_partition = true;
		}
		else
			node->unchecked_bounds = bms_del_member(node->unchecked_bounds, i);
	}
	if (bms_is_empty(node->unchecked_bounds))
	{
		bms_free(node->unchecked_bounds);
		node->unchecked_bounds = NULL;
	}
	return node->skips_partition;
}

/* One pass of a bubble sort is enough, since the rates change slowly. */
static pg_noinline void
improve_order(BltFilterNode *node)
{
	for (int i = node->placement_count - 1; i > 0; i--)
	{
		BltPlacementState *later = node->order[i];

		if (blt_filter_goes_first(&later->base, &node->order[i - 1]->base))
		{
			node->order[i] = node->order[i - 1];
			node->order[i - 1] = later;
		}
	}
}

/* Returns false if no later row of the child can pass. */
static pg_noinline bool
seek_past(BltFilterNode *node, TupleTableSlot *row)
{
	const bool is_first = node->seek.bound == NULL;
	const bool has_more = blt_seek_next_key(&node->seek, node->seeker, outerPlanState(node), row);

	node->placements->counts.scans[BLT_ACCESS_INDEX] += is_first && node->seek.bound != NULL;
	return has_more;
}

static TupleTableSlot *
execute(PlanState *state)
{
	BltFilterNode *node = (BltFilterNode *) state;
	int wasted_rows = 0; /* since the last row that passed, or the last seek */

	if (blt_skips_partition(node))
		return NULL;
	for (;;)
	{
		TupleTableSlot *row = ExecProcNode(outerPlanState(state));
		int passed = 0;

		if (TupIsNull(row))
			return row;
		if (unlikely(++node->rows_read % ROWS_BETWEEN_ORDERINGS == 0))
			improve_order(node);
		while (passed < node->placement_count &&
			   blt_placement_passes_row(node->order[passed], state->ps_ExprContext, row))
			passed++;
		if (passed == node->placement_count)
			return row;
		if (node->order[passed]->is_past_keys)
			return NULL;
		if (node->order[passed] == node->seeker)
			wasted_rows += blt_cost_of_scanned_row(&node->seek, outerPlanState(state));
		if (wasted_rows >= node->rows_before_seek)
		{
			if (!seek_past(node, row))
				return NULL;
			wasted_rows = 0;
		}
		CHECK_FOR_INTERRUPTS();
	}
}

void
blt_placements_begin(BltFilterNode *node)
{
	const List *packed = ((CustomScan *) node->node.ss.ps.plan)->custom_private;

	/* EvalPlanQual has a plan of its own for one row, in which nothing is filtered. */
	if (node->node.ss.ps.state->es_epq_active != NULL)
		return;
	node->placement_count = list_length(packed) - 1;
	blt_placements_begun += node->placement_count;
	node->placements = palloc0(node->placement_count * sizeof(BltPlacementState));
	node->order = palloc(node->placement_count * sizeof(BltPlacementState *));
	for (int i = 0; i < node->placement_count; i++)
	{
		blt_placement_begin(&node->placements[i], list_nth(packed, i + 1), &node->node.ss);
		node->order[i] = &node->placements[i];
	}
	blt_placements_rescan(node);
}

void
blt_placements_rescan(BltFilterNode *node)
{
	node->skips_partition = false;
	for (int i = 0; i < node->placement_count; i++)
	{
		blt_placement_rescan(&node->placements[i]);
		if (node->placements[i].plan.partitions != NIL)
			node->unchecked_bounds = bms_add_member(node->unchecked_bounds, i);
	}
}

static void
begin(CustomScanState *state, EState *executor, int flags)
{
	BltFilterNode *node = (BltFilterNode *) state;

	blt_pass_through_begin(state, flags, execute);
	blt_placements_begin(node);
	for (int i = 0; i < node->placement_count && node->seeker == NULL; i++)
		if (OidIsValid(node->placements[i].plan.index))
			node->seeker = &node->placements[i];

	/* Tests have few rows. */
	node->rows_before_seek =
		blt_runtime_filter_seed != 0 ? 1 + blt_runtime_filter_seed % 3 : BLT_ROWS_BEFORE_SEEK;
}

static void
rescan(CustomScanState *state)
{
	blt_placements_rescan((BltFilterNode *) state);
	blt_index_seek_rescan(&((BltFilterNode *) state)->seek, outerPlanState(state));
	blt_pass_through_rescan(state);
}

Size
blt_placements_estimate_dsm(CustomScanState *state, ParallelContext *context)
{
	return MAXALIGN(((BltFilterNode *) state)->placement_count * sizeof(BltSharedPlacement));
}

void
blt_placements_initialize_worker(CustomScanState *state, shm_toc *contents, void *shared)
{
	BltFilterNode *node = (BltFilterNode *) state;

	for (int i = 0; i < node->placement_count; i++)
		blt_placement_attach(&node->placements[i], (BltSharedPlacement *) shared + i,
							 state->ss.ps.state->es_query_dsa);
}

void
blt_placements_initialize_dsm(CustomScanState *state, ParallelContext *context, void *shared)
{
	for (int i = 0; i < ((BltFilterNode *) state)->placement_count; i++)
		blt_shared_placement_init((BltSharedPlacement *) shared + i);
	blt_placements_initialize_worker(state, NULL, shared);
}

void
blt_placements_shut_down(CustomScanState *state)
{
	BltFilterNode *node = (BltFilterNode *) state;

	for (int i = 0; i < node->placement_count; i++)
		blt_placement_detach(&node->placements[i]);
}

void
blt_placements_explain(CustomScanState *state, List *ancestors, ExplainState *explain)
{
	BltFilterNode *node = (BltFilterNode *) state;

	if (node->placement_count == 0)
		return;
	blt_explain_placements(state, node->placements, node->placement_count, ancestors, explain);
	blt_explain_access(node->placements, node->placement_count, explain);
}

Node *
blt_create_filter_node(void)
{
	static const CustomExecMethods methods = {
		.CustomName = "BloomtypeProbe",
		.BeginCustomScan = begin,
		.EndCustomScan = blt_pass_through_end,
		.ReScanCustomScan = rescan,
		.EstimateDSMCustomScan = blt_placements_estimate_dsm,
		.InitializeDSMCustomScan = blt_placements_initialize_dsm,
		.InitializeWorkerCustomScan = blt_placements_initialize_worker,
		.ShutdownCustomScan = blt_placements_shut_down,
		.ExplainCustomScan = blt_placements_explain,
	};

	return (Node *) blt_create_custom_state(sizeof(BltFilterNode), &methods);
}
