/*
 * The page-at-a-time scan. The heap's own scan finds each page's visible rows, with its
 * serializable checks. This only moves that scan's position within a page, past the rows that a
 * filter removes.
 */
#include "postgres.h"

#include "executor/page_scan.h"

#include "miscadmin.h"
#include "pgstat.h"
#include "storage/bufmgr.h"

#include "compat/executor.h"

/* The weight of one page in a filter's pass rate. */
#define PAGE_WEIGHT 0.125F

void
blt_page_scan_begin(BltPageScan *scan, ScanState *node, List *outputs)
{
	Relation table = node->ss_currentRelation;

	Assert(table->rd_tableam == GetHeapamTableAmRoutine());
	if (outputs == NIL)
		blt_ensure_heap_slot(node);
	else
	{
		/* The executor has given the scan slot the columns of the outputs, and no projection. */
		ExecInitScanTupleSlot(node->ps.state, node, RelationGetDescr(table),
							  &TTSOpsBufferHeapTuple);
		node->ps.resultops = &TTSOpsVirtual;
		node->ps.ps_ProjInfo =
			ExecBuildProjectionInfo(outputs, node->ps.ps_ExprContext, node->ps.ps_ResultTupleSlot,
									&node->ps, RelationGetDescr(table));
	}
	scan->node = node;
	scan->block = InvalidBlockNumber;
}

void
blt_page_scan_add_filter(BltPageScan *scan, BltScanFilter *filter)
{
	filter->pass_rate = 0.5F;
	filter->cost = 1;
	scan->filters = lappend(scan->filters, filter);
}

/* Lists the page's visible rows for the filters, which is put off until one of them is ready. */
static void
list_visible_rows(BltPageScan *scan, HeapScanDesc heap)
{
	Page page = BufferGetPage(heap->rs_cbuf);
	BltPageRows *rows = &scan->rows;
	const size_t visible = heap->rs_ntuples;

	for (size_t i = 0; i < visible; i++)
	{
		rows->tuples[i] =
			(HeapTupleHeader) PageGetItem(page, PageGetItemId(page, heap->rs_vistuples[i]));
		rows->left[i] = (uint16) i;
	}

	/* Pages that were read in order tend to lie in neighbouring buffers. */
	rows->likely_next =
		heap->rs_cbuf == scan->last_buffer + 1 ? (const char *) page + BLCKSZ : NULL;
	scan->last_buffer = heap->rs_cbuf;
}

/* Gives the page to each filter that is ready. One that does better than the last moves ahead. */
static void
filter_page(BltPageScan *scan, HeapScanDesc heap)
{
	ExprContext *memory = scan->node->ps.ps_ExprContext;
	MemoryContext caller = MemoryContextSwitchTo(memory->ecxt_per_tuple_memory);
	List *filters = scan->filters;
	BltPageRows *rows = &scan->rows;
	const size_t visible = heap->rs_ntuples;
	bool is_listed = false;

	rows->count = visible;
	memset(rows->untested, false, visible);
	for (int i = 0; i < list_length(filters) && rows->count > 0; i++)
	{
		BltScanFilter *filter = list_nth(filters, i);
		const size_t given = rows->count;

		if (filter->state(filter, given) != BLT_FILTER_READY)
			continue;
		if (!is_listed)
			list_visible_rows(scan, heap);
		is_listed = true;
		filter->probe_page(filter, rows);
		filter->pass_rate +=
			PAGE_WEIGHT * ((float) rows->count / (float) given - filter->pass_rate);
		if (i > 0 && blt_filter_goes_first(filter, list_nth(filters, i - 1)))
		{
			lfirst(list_nth_cell(filters, i)) = list_nth(filters, i - 1);
			lfirst(list_nth_cell(filters, i - 1)) = filter;
		}
	}
	scan->passes_all = rows->count == visible;
	if (!scan->passes_all)
	{
		memcpy(scan->passed, rows->untested, visible);
		for (size_t i = 0; i < rows->count; i++)
			scan->passed[rows->left[i]] = true;
	}
	scan->block = heap->rs_cblock;
	MemoryContextSwitchTo(caller);
	ResetExprContext(memory);
}

/* Moves the scan to the last of the removed rows that follow its position on this page. */
static inline void
skip_removed(BltPageScan *scan, HeapScanDesc heap, ScanDirection direction)
{
	const int first = (int) heap->rs_cindex;
	const int end = (int) heap->rs_ntuples;
	int last = first;

	if (ScanDirectionIsForward(direction))
	{
		const bool *next = memchr(scan->passed + first + 1, true, end - first - 1);

		last = (next != NULL ? (int) (next - scan->passed) : end) - 1;
	}
	else
		while (last > 0 && !scan->passed[last - 1])
			last--;
	heap->rs_cindex = last;

	/* For a table, this macro adds to seq_tup_read, as a plain scan would have. */
	pgstat_count_index_tuples(heap->rs_base.rs_rd, abs(last - first));
	InstrCountFiltered2(scan->node, abs(last - first));
}

/* Does what heap_getnextslot would, when the next row is on the same page. */
static inline TupleTableSlot *
step_within_page(HeapScanDesc heap, TupleTableSlot *slot)
{
	Page page = BufferGetPage(heap->rs_cbuf);
	const OffsetNumber offset = heap->rs_vistuples[++heap->rs_cindex];
	ItemId item = PageGetItemId(page, offset);

	Assert(heap->rs_cindex < heap->rs_ntuples && ItemIdIsNormal(item));
	heap->rs_ctup.t_data = (HeapTupleHeader) PageGetItem(page, item);
	heap->rs_ctup.t_len = ItemIdGetLength(item);
	ItemPointerSet(&heap->rs_ctup.t_self, heap->rs_cblock, offset);
	pgstat_count_heap_getnext(heap->rs_base.rs_rd);
	return ExecStoreBufferHeapTuple(&heap->rs_ctup, slot, heap->rs_cbuf);
}

/* Has the heap's scan go on, to later pages if need be, until it comes to a row that passes. */
static pg_noinline TupleTableSlot *
next_by_heap_scan(BltPageScan *scan)
{
	ScanState *node = scan->node;
	EState *state = node->ps.state;
	HeapScanDesc heap;

	/* A parallel scan has been started by now, unless it is to run without workers. */
	if (unlikely(node->ss_currentScanDesc == NULL))
		node->ss_currentScanDesc =
			table_beginscan(node->ss_currentRelation, state->es_snapshot, 0, NULL);
	heap = (HeapScanDesc) node->ss_currentScanDesc;

	for (;;)
	{
		if (unlikely(
				!heap_getnextslot(&heap->rs_base, state->es_direction, node->ss_ScanTupleSlot)))
			break;

		/* Under an unusual snapshot there is no page of visible rows, and nothing is filtered. */
		if (heap->rs_cblock != scan->block && (heap->rs_base.rs_flags & SO_ALLOW_PAGEMODE) != 0)
			filter_page(scan, heap);
		if (scan->block == InvalidBlockNumber || scan->passes_all || scan->passed[heap->rs_cindex])
			return node->ss_ScanTupleSlot;
		InstrCountFiltered2(node, 1);
		skip_removed(scan, heap, state->es_direction);
		CHECK_FOR_INTERRUPTS();
	}
	scan->block = InvalidBlockNumber;
	return NULL;
}

TupleTableSlot *
blt_page_scan_next(BltPageScan *scan)
{
	ScanState *node = scan->node;
	HeapScanDesc heap = (HeapScanDesc) node->ss_currentScanDesc;
	const ScanDirection direction = node->ps.state->es_direction;

	if (unlikely(scan->block == InvalidBlockNumber))
		return next_by_heap_scan(scan);
	Assert(scan->block == heap->rs_cblock);
	if (!scan->passes_all)
		skip_removed(scan, heap, direction);
	if (likely(ScanDirectionIsForward(direction) && heap->rs_cindex + 1 < heap->rs_ntuples))
		return step_within_page(heap, node->ss_ScanTupleSlot);
	return next_by_heap_scan(scan);
}

void
blt_page_scan_rescan(BltPageScan *scan)
{
	scan->block = InvalidBlockNumber;
	if (scan->node->ss_currentScanDesc != NULL)
		table_rescan(scan->node->ss_currentScanDesc, NULL);
	ExecScanReScan(scan->node);
}
