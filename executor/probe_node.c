/* The probe's methods as a CustomScan. */
#include "postgres.h"

#include "executor/probe_node.h"

#include "miscadmin.h"

#include "executor/pass_through.h"
#include "executor/runtime_explain.h"

#define ROWS_BETWEEN_ORDERINGS 2048

static pg_noinline bool
is_partition_ruled_out(BltProbeNode *node)
{
	bool is_undecided = false;

	for (int i = 0; i < node->probe_count; i++)
	{
		if (blt_probe_rules_out_partition(&node->probes[i]))
			return true;
		is_undecided |= !node->probes[i].has_checked_bounds;
	}
	node->may_skip_partition = is_undecided;
	return false;
}

static pg_noinline void
improve_order(BltProbeNode *node)
{
	for (int i = node->probe_count - 1; i > 0; i--)
	{
		BltRuntimeProbe *later = node->order[i];

		if (blt_filter_goes_first(&later->base, &node->order[i - 1]->base))
		{
			node->order[i] = node->order[i - 1];
			node->order[i - 1] = later;
		}
	}
}

static TupleTableSlot *
execute_on_child(PlanState *state)
{
	BltProbeNode *node = (BltProbeNode *) state;

	if (unlikely(node->may_skip_partition) && is_partition_ruled_out(node))
		return NULL;
	for (;;)
	{
		TupleTableSlot *row = ExecProcNode(outerPlanState(state));
		int passed = 0;

		if (TupIsNull(row))
			return row;
		if (unlikely(++node->rows_read % ROWS_BETWEEN_ORDERINGS == 0))
			improve_order(node);
		while (passed < node->probe_count &&
			   blt_probe_passes_row(node->order[passed], state->ps_ExprContext, row))
			passed++;
		if (passed == node->probe_count)
			return row;
		CHECK_FOR_INTERRUPTS();
	}
}

static TupleTableSlot *
next_row_of_table(ScanState *state)
{
	BltProbeNode *node = (BltProbeNode *) state;

	if (unlikely(node->may_skip_partition) && is_partition_ruled_out(node))
		return ExecClearTuple(state->ss_ScanTupleSlot);
	return blt_page_scan_next(node->pages);
}

static TupleTableSlot *
execute_on_table(PlanState *state)
{
	return ExecScan((ScanState *) state, next_row_of_table, blt_page_scan_recheck);
}

/* For a scan with no condition and no projection, which ExecScan would only slow down. */
static TupleTableSlot *
execute_on_bare_table(PlanState *state)
{
	CHECK_FOR_INTERRUPTS();
	return next_row_of_table((ScanState *) state);
}

static void
begin(CustomScanState *state, EState *executor, int flags)
{
	BltProbeNode *node = (BltProbeNode *) state;
	const CustomScan *plan = (CustomScan *) state->ss.ps.plan;

	/* EvalPlanQual has a plan of its own for one row, in which nothing is filtered. */
	node->probe_count = executor->es_epq_active == NULL ? blt_count_filter_plans(plan) : 0;
	node->probes = palloc(node->probe_count * sizeof(BltRuntimeProbe));
	node->order = palloc(node->probe_count * sizeof(BltRuntimeProbe *));
	node->may_skip_partition = true;
	if (outerPlan(plan) != NULL)
		blt_pass_through_begin(state, flags, execute_on_child);
	else
	{
		node->pages = palloc0(sizeof(BltPageScan));
		blt_page_scan_begin(node->pages, &state->ss, node->probe_count);
		state->ss.ps.ExecProcNode = state->ss.ps.qual == NULL && state->ss.ps.ps_ProjInfo == NULL &&
											executor->es_epq_active == NULL
										? execute_on_bare_table
										: execute_on_table;
	}
	for (int i = 0; i < node->probe_count; i++)
	{
		const BltFilterPlan filter = blt_get_filter_plan(plan, i);

		blt_probe_init(&node->probes[i], &filter, &state->ss);
		node->order[i] = &node->probes[i];
		if (node->pages != NULL)
			blt_page_scan_add_filter(node->pages, &node->probes[i].base);
	}
}

static void
end(CustomScanState *state)
{
	if (((BltProbeNode *) state)->pages != NULL)
		blt_page_scan_end(state);
	else
		blt_pass_through_end(state);
}

static void
rescan(CustomScanState *state)
{
	BltProbeNode *node = (BltProbeNode *) state;

	node->may_skip_partition = true;
	for (int i = 0; i < node->probe_count; i++)
		blt_probe_rescan(&node->probes[i]);
	if (node->pages != NULL)
		blt_page_scan_rescan(node->pages);
	else
		blt_pass_through_rescan(state);
}

static bool
is_parallel_scan(const CustomScanState *state)
{
	return blt_is_parallel_scan((CustomScan *) state->ss.ps.plan);
}

/* Its shared memory has the probes, and then the state of a parallel scan if it is one. */
static Size
size_of_probes(const CustomScanState *state)
{
	return MAXALIGN(((const BltProbeNode *) state)->probe_count * sizeof(BltSharedProbe));
}

static Size
estimate_dsm(CustomScanState *state, ParallelContext *context)
{
	return size_of_probes(state) +
		   (is_parallel_scan(state) ? blt_page_scan_estimate_dsm(state, context) : 0);
}

static void
attach_probes(CustomScanState *state, BltSharedProbe *shared)
{
	BltProbeNode *node = (BltProbeNode *) state;

	for (int i = 0; i < node->probe_count; i++)
		blt_probe_attach(&node->probes[i], &shared[i], state->ss.ps.state->es_query_dsa);
}

static void
initialize_dsm(CustomScanState *state, ParallelContext *context, void *shared)
{
	for (int i = 0; i < ((BltProbeNode *) state)->probe_count; i++)
		blt_shared_probe_init((BltSharedProbe *) shared + i);
	attach_probes(state, shared);
	if (is_parallel_scan(state))
		blt_page_scan_initialize_dsm(state, context, (char *) shared + size_of_probes(state));
}

static void
reinitialize_dsm(CustomScanState *state, ParallelContext *context, void *shared)
{
	if (is_parallel_scan(state))
		blt_page_scan_reinitialize_dsm(state, context, (char *) shared + size_of_probes(state));
}

static void
initialize_worker(CustomScanState *state, shm_toc *contents, void *shared)
{
	attach_probes(state, shared);
	if (is_parallel_scan(state))
		blt_page_scan_initialize_worker(state, contents, (char *) shared + size_of_probes(state));
}

static void
shut_down(CustomScanState *state)
{
	BltProbeNode *node = (BltProbeNode *) state;

	for (int i = 0; i < node->probe_count; i++)
		blt_probe_detach(&node->probes[i]);
}

static void
explain(CustomScanState *state, List *ancestors, ExplainState *output)
{
	BltProbeNode *node = (BltProbeNode *) state;

	blt_explain_probes(state, node->probes, node->probe_count, ancestors, output);
}

static const CustomExecMethods exec_methods = {
	.CustomName = BLT_PROBE_NAME,
	.BeginCustomScan = begin,
	.EndCustomScan = end,
	.ReScanCustomScan = rescan,
	.EstimateDSMCustomScan = estimate_dsm,
	.InitializeDSMCustomScan = initialize_dsm,
	.ReInitializeDSMCustomScan = reinitialize_dsm,
	.InitializeWorkerCustomScan = initialize_worker,
	.ShutdownCustomScan = shut_down,
	.ExplainCustomScan = explain,
};

static Node *
create_state(CustomScan *plan)
{
	BltProbeNode *node = (BltProbeNode *) newNode(sizeof(BltProbeNode), T_CustomScanState);

	node->node.methods = &exec_methods;
	return (Node *) node;
}

const CustomScanMethods blt_probe_methods = {BLT_PROBE_NAME, create_state};
