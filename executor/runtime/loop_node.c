/* Weighs a nested loop's failed lookups against a scan of its inner table. */
#include "postgres.h"

#include "executor/runtime/loop_node.h"

#include "access/heapam.h"
#include "access/relscan.h"
#include "access/xact.h"

#include "executor/runtime/builder_node.h"
#include "executor/runtime/pass_through.h"

/*
 * Work is counted in scans of the inner table, as planner/cost.c has priced lookups. No forecast is
 * made until this much has been wasted on lookups that found nothing.
 */
#define LEAST_SAMPLE 0.0625

/* Forecasts are rough, so the scan must be expected to save this much. */
#define LEAST_GAIN 1.5

/* With fewer misses than this, the filter would be abandoned as soon as it was built. */
#define LEAST_SHARE_OF_MISSES 0.3

typedef struct LoopNode
{
	CustomScanState node;
	BltRuntimeFilterState *filter;
	NestLoopState *loop; /* NULL if there is nothing to decide */
	bool has_given_row;
	int64 buffers; /* that this process had read when it gave the row */

	uint64 lookups;
	uint64 misses;
	double wasted_work;
	double next_forecast; /* is made when that much has been wasted */
} LoopNode;

static inline int64
buffers_read(void)
{
	return pgBufferUsage.shared_blks_hit + pgBufferUsage.shared_blks_read +
		   pgBufferUsage.local_blks_hit + pgBufferUsage.local_blks_read;
}

/* Returns the sequential scan of a heap from which the node's rows flow one by one, or NULL. */
static HeapScanDesc
driving_scan(PlanState *node)
{
	TableScanDesc scan;

	while (outerPlanState(node) != NULL &&
		   (IsA(node, NestLoopState) || IsA(node, HashJoinState) || IsA(node, CustomScanState)))
		node = outerPlanState(node);
	if (!IsA(node, SeqScanState) && !IsA(node, CustomScanState))
		return NULL;
	scan = ((ScanState *) node)->ss_currentScanDesc;
	return scan != NULL && scan->rs_rd->rd_tableam == GetHeapamTableAmRoutine() &&
				   (scan->rs_flags & SO_TYPE_SEQSCAN) != 0
			   ? (HeapScanDesc) scan
			   : NULL;
}

/*
 * Estimates how many outer rows are still to come for each that has come, from how far their scan
 * has got. Where that is not known, it expects as many again.
 */
static double
rows_to_come(LoopNode *node)
{
	const HeapScanDescData *scan = driving_scan(&node->node.ss.ps);
	BlockNumber start;
	double done;

	if (!node->filter->plan.is_loop_read_to_end || scan == NULL ||
		scan->rs_cblock == InvalidBlockNumber)
		return 1;
	start = scan->rs_base.rs_parallel != NULL
				? ((ParallelBlockTableScanDesc) scan->rs_base.rs_parallel)->phs_startblock
				: scan->rs_startblock;
	done = 1.0 + scan->rs_cblock - start + (scan->rs_cblock < start ? scan->rs_nblocks : 0);
	return (scan->rs_nblocks - done) / done;
}

/*
 * Forecasts the work that later lookups will waste. Under Memoize, the first lookups read pages and
 * most later ones do not.
 */
static double
work_to_come(LoopNode *node)
{
	const double recurring = IsA(innerPlanState(node->loop), MemoizeState)
								 ? node->filter->plan.lookup_cost * (double) node->misses
								 : node->wasted_work;
	const double to_come = rows_to_come(node);

	return recurring * to_come + (node->wasted_work - recurring) * Min(to_come, 1);
}

static pg_noinline void
build(LoopNode *node)
{
	node->loop = NULL;
	if (blt_filter_begin_scan(node->filter))
		blt_run_to_end(innerPlanState(node));
}

/* One scan serves all the processes that share the filter, and each wastes about as much. */
static pg_noinline void
consider_building(LoopNode *node)
{
	const BltRuntimeFilterState *filter = node->filter;
	const int processes = filter->build.area != NULL ? filter->shared->processes : 1;

	node->next_forecast = 1.25 * node->wasted_work;

	/* Unlike a parallel hash join, the loop might need no shared memory but for its filter. */
	if (filter->build.area != NULL && filter->build.limit == 0)
		return;
	if (filter->plan.lookup_cost == 0 ||
		((double) node->misses >= LEAST_SHARE_OF_MISSES * (double) node->lookups &&
		 processes * work_to_come(node) >= LEAST_GAIN))
		build(node);
}

/* The loop asks for a row when it has finished with the last, so that lookup can now be judged. */
static TupleTableSlot *
execute(PlanState *state)
{
	LoopNode *node = (LoopNode *) state;
	TupleTableSlot *row;

	if (node->loop != NULL && unlikely(blt_filter_scan_has_begun(node->filter)))
		build(node);
	if (node->loop == NULL)
		return ExecProcNode(outerPlanState(state));
	node->lookups++;
	if (node->has_given_row &&
		(!node->loop->nl_MatchedOuter || node->filter->plan.lookup_cost == 0))
	{
		node->misses++;
		node->wasted_work +=
			node->filter->plan.lookup_cost +
			node->filter->plan.buffer_cost * (double) (buffers_read() - node->buffers);
		if (unlikely(node->wasted_work >= node->next_forecast))
			consider_building(node);
	}
	row = ExecProcNode(outerPlanState(state));
	node->has_given_row = !TupIsNull(row);
	node->buffers = buffers_read();
	return row;
}

void
blt_loop_node_link(PlanState *node, NestLoopState *loop)
{
	/* The scan would lock the whole table's predicate, where the lookups lock a few pages. */
	if (!IsolationIsSerializable())
		((LoopNode *) node)->loop = loop;
}

static void
begin(CustomScanState *state, EState *executor, int flags)
{
	LoopNode *node = (LoopNode *) state;

	blt_pass_through_begin(state, flags, execute);
	innerPlanState(state) = ExecInitNode(innerPlan(state->ss.ps.plan), executor, flags);
	node->filter = ((BltBuilderNode *) innerPlanState(state))->filters;
	node->next_forecast = node->filter->plan.lookup_cost > 0
							  ? LEAST_SAMPLE / (node->filter->plan.is_shared ? 2 : 1)
							  : 0;
}

/* The filter depends on no parameter, so it is kept. */
static void
rescan(CustomScanState *state)
{
	((LoopNode *) state)->has_given_row = false;
	blt_pass_through_rescan(state);
}

static Node *
create_state(CustomScan *plan)
{
	static const CustomExecMethods methods = {
		.CustomName = "BloomtypeLoopFilter",
		.BeginCustomScan = begin,
		.EndCustomScan = blt_pass_through_end,
		.ReScanCustomScan = rescan,
	};

	return (Node *) blt_create_custom_state(sizeof(LoopNode), &methods);
}

const CustomScanMethods blt_loop_methods = {"BloomtypeLoopFilter", create_state};
