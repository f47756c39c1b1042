/*
 * The heap's own scan finds each page's visible rows, with its serializable checks. This node only
 * moves that scan's position past the rows that its probes reject.
 */
#include "postgres.h"

#include "planner/batch_scan.h"

#include "access/heapam.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "storage/bufmgr.h"
#include "utils/memutils.h"

#include "planner/page_probe.h"

typedef struct Condition
{
	ExprState *expression;
	BltPageProbe *probe; /* NULL unless it may be batched */
} Condition;

typedef struct BatchScan
{
	CustomScanState node;
	Condition *conditions;
	int condition_count;

	BltPageProbe **by_pages; /* those at that stage; the one that rejects most comes first */
	int by_pages_count;
	MemoryContext filter_memory;

	Buffer last_buffer;
	BlockNumber judged; /* the page that these are for */
	bool wanted[MaxHeapTuplesPerPage];
	BltPageRows rows;
} BatchScan;

static void
begin(CustomScanState *node, EState *state, int flags)
{
	BatchScan *scan = (BatchScan *) node;
	CustomScan *plan = (CustomScan *) node->ss.ps.plan;
	Relation table = node->ss.ss_currentRelation;

	/* The executor has set up a virtual slot, and a projection that relies on that. */
	node->ss.ps.subPlan = NIL;
	ExecInitScanTupleSlot(state, &node->ss, RelationGetDescr(table), table_slot_callbacks(table));
	ExecAssignScanProjectionInfo(&node->ss);

	scan->condition_count = list_length(plan->custom_exprs);
	scan->conditions = palloc0(scan->condition_count * sizeof(Condition));
	scan->by_pages = palloc(scan->condition_count * sizeof(BltPageProbe *));
	for (int i = 0; i < scan->condition_count; i++)
	{
		Condition *condition = &scan->conditions[i];
		Expr *clause = list_nth(plan->custom_exprs, i);

		condition->expression = ExecInitExpr(clause, &node->ss.ps);
		if (list_nth_int(plan->custom_private, i))
		{
			condition->probe = palloc(sizeof(BltPageProbe));
			blt_page_probe_init(condition->probe, clause, &node->ss);
		}
	}
	scan->filter_memory =
		AllocSetContextCreate(CurrentMemoryContext, "bloomtype batch scan", ALLOCSET_SMALL_SIZES);
	scan->judged = InvalidBlockNumber;
}

static inline bool
rejects_more(const BltPageProbe *a, const BltPageProbe *b)
{
	return (double) a->rows_passed * b->rows_seen < (double) b->rows_passed * a->rows_seen;
}

static void
judge_page(BatchScan *scan, HeapScanDesc heap)
{
	MemoryContext caller =
		MemoryContextSwitchTo(scan->node.ss.ps.ps_ExprContext->ecxt_per_tuple_memory);
	Page page = BufferGetPage(heap->rs_cbuf);
	BltPageProbe **probes = scan->by_pages;
	BltPageRows *rows = &scan->rows;
	const size_t visible = heap->rs_ntuples;

	for (size_t i = 0; i < visible; i++)
	{
		rows->tuples[i] =
			(HeapTupleHeader) PageGetItem(page, PageGetItemId(page, heap->rs_vistuples[i]));
		rows->left[i] = (uint16) i;
	}
	rows->count = visible;

	/* Pages that were read in order tend to lie in neighbouring buffers. */
	rows->likely_next =
		heap->rs_cbuf == scan->last_buffer + 1 ? (const char *) page + BLCKSZ : NULL;
	scan->last_buffer = heap->rs_cbuf;
	memset(rows->unsure, false, visible);

	for (int i = 0; i < scan->by_pages_count; i++)
	{
		BltPageProbe *probe = probes[i];

		blt_page_probe_apply(probe, rows);
		if (i > 0 && rejects_more(probe, probes[i - 1]))
		{
			probes[i] = probes[i - 1];
			probes[i - 1] = probe;
		}
	}
	memcpy(scan->wanted, rows->unsure, visible);
	for (size_t i = 0; i < rows->count; i++)
		scan->wanted[rows->left[i]] = true;
	scan->judged = heap->rs_cblock;
	MemoryContextSwitchTo(caller);
}

/* The scan stands on a rejected row. Moves it to the last of those that follow on this page. */
static void
skip_rejected(BatchScan *scan, HeapScanDesc heap, ScanDirection direction)
{
	int first = heap->rs_cindex;
	int last = first;

	if (ScanDirectionIsForward(direction))
	{
		const bool *next = memchr(scan->wanted + first, true, heap->rs_ntuples - first);

		last = (next != NULL ? (int) (next - scan->wanted) : (int) heap->rs_ntuples) - 1;
	}
	else
		while (last > 0 && !scan->wanted[last - 1])
			last--;
	heap->rs_cindex = last;

	/* For a table, this macro adds to seq_tup_read, as a plain scan would have. */
	pgstat_count_index_tuples(heap->rs_base.rs_rd, abs(last - first));
	InstrCountFiltered2(scan, abs(last - first) + 1);
}

/* With no page of visible rows to work on, as under an unusual snapshot, probes stay by rows. */
static void
advance_probe(BatchScan *scan, BltPageProbe *probe, bool gave_null)
{
	TableScanDesc heap = scan->node.ss.ss_currentScanDesc;

	if (heap == NULL || (heap->rs_flags & SO_ALLOW_PAGEMODE) == 0)
		return;
	blt_page_probe_advance(probe, scan->node.ss.ps.ps_ExprContext, gave_null, scan->filter_memory);
	if (probe->stage == BLT_PROBE_BY_PAGES)
	{
		scan->by_pages[scan->by_pages_count++] = probe;
		scan->judged = InvalidBlockNumber;
	}
}

/* Tests the conditions in order; if the row is "judged", all but the probes that took its page. */
static inline bool
meets_conditions(BatchScan *scan, TupleTableSlot *slot, bool judged)
{
	ExprContext *row = scan->node.ss.ps.ps_ExprContext;

	row->ecxt_scantuple = slot;
	for (int i = 0; i < scan->condition_count; i++)
	{
		BltPageProbe *probe = scan->conditions[i].probe;
		bool is_null;
		Datum result;

		if (judged && probe != NULL && probe->stage == BLT_PROBE_BY_PAGES)
			continue;
		result = ExecEvalExprSwitchContext(scan->conditions[i].expression, row, &is_null);
		if (probe != NULL && probe->stage <= BLT_PROBE_HAS_FILTER)
			advance_probe(scan, probe, is_null);
		if (is_null || !DatumGetBool(result))
		{
			InstrCountFiltered2(scan, probe != NULL);
			InstrCountFiltered1(scan, probe == NULL);
			return false;
		}
	}
	return true;
}

static TupleTableSlot *
next_row(ScanState *node)
{
	BatchScan *scan = (BatchScan *) node;
	EState *state = node->ps.state;
	TupleTableSlot *slot = node->ss_ScanTupleSlot;
	HeapScanDesc heap;
	HeapTuple tuple;

	/* A parallel scan has been started by now, unless it is to run without workers. */
	if (node->ss_currentScanDesc == NULL)
		node->ss_currentScanDesc =
			table_beginscan(node->ss_currentRelation, state->es_snapshot, 0, NULL);
	heap = (HeapScanDesc) node->ss_currentScanDesc;

	while ((tuple = heap_getnext(&heap->rs_base, state->es_direction)) != NULL)
	{
		bool judged = scan->by_pages_count > 0;

		if (judged && heap->rs_cblock != scan->judged)
			judge_page(scan, heap);
		if (judged && !scan->wanted[heap->rs_cindex])
			skip_rejected(scan, heap, state->es_direction);
		else if (meets_conditions(scan, ExecStoreBufferHeapTuple(tuple, slot, heap->rs_cbuf),
								  judged && !scan->rows.unsure[heap->rs_cindex]))
			return slot;
		ResetExprContext(node->ps.ps_ExprContext);
		CHECK_FOR_INTERRUPTS();
	}
	scan->judged = InvalidBlockNumber;
	return ExecClearTuple(slot);
}

/* For EvalPlanQual, which brings a newer version of a row. */
static bool
recheck(ScanState *node, TupleTableSlot *slot)
{
	return meets_conditions((BatchScan *) node, slot, false);
}

static TupleTableSlot *
execute(CustomScanState *node)
{
	return ExecScan(&node->ss, next_row, recheck);
}

static void
end(CustomScanState *node)
{
	if (node->ss.ss_currentScanDesc != NULL)
		table_endscan(node->ss.ss_currentScanDesc);
}

/* The filters may have changed, so every probe starts over. */
static void
rescan(CustomScanState *node)
{
	BatchScan *scan = (BatchScan *) node;

	for (int i = 0; i < scan->condition_count; i++)
		if (scan->conditions[i].probe != NULL)
			scan->conditions[i].probe->stage = BLT_PROBE_UNTRIED;
	scan->by_pages_count = 0;
	scan->judged = InvalidBlockNumber;
	MemoryContextReset(scan->filter_memory);
	if (node->ss.ss_currentScanDesc != NULL)
		table_rescan(node->ss.ss_currentScanDesc, NULL);
	ExecScanReScan(&node->ss);
}

static Size
estimate_shared(CustomScanState *node, ParallelContext *context)
{
	return table_parallelscan_estimate(node->ss.ss_currentRelation, node->ss.ps.state->es_snapshot);
}

static void
join_shared(CustomScanState *node, shm_toc *contents, void *shared)
{
	node->ss.ss_currentScanDesc = table_beginscan_parallel(node->ss.ss_currentRelation, shared);
}

static void
start_shared(CustomScanState *node, ParallelContext *context, void *shared)
{
	table_parallelscan_initialize(node->ss.ss_currentRelation, shared,
								  node->ss.ps.state->es_snapshot);
	join_shared(node, NULL, shared);
}

static void
restart_shared(CustomScanState *node, ParallelContext *context, void *shared)
{
	table_parallelscan_reinitialize(node->ss.ss_currentRelation, shared);
}

static const CustomExecMethods exec_methods = {
	.CustomName = BLT_BATCH_SCAN_NAME,
	.BeginCustomScan = begin,
	.ExecCustomScan = execute,
	.EndCustomScan = end,
	.ReScanCustomScan = rescan,
	.EstimateDSMCustomScan = estimate_shared,
	.InitializeDSMCustomScan = start_shared,
	.ReInitializeDSMCustomScan = restart_shared,
	.InitializeWorkerCustomScan = join_shared,
	.ExplainCustomScan = blt_explain_batch_scan,
};

static Node *
create_state(CustomScan *plan)
{
	BatchScan *scan = (BatchScan *) newNode(sizeof(BatchScan), T_CustomScanState);

	scan->node.methods = &exec_methods;
	return (Node *) scan;
}

const CustomScanMethods blt_batch_scan_methods = {BLT_BATCH_SCAN_NAME, create_state};
