/*
 * The page-at-a-time scan. The heap's own scan finds each page's visible rows, with its
 * serializable checks. This file goes through those rows itself, past the ones that a filter
 * removes.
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
	scan->tuple.t_tableOid = RelationGetRelid(table);
}

void
blt_page_scan_add_filter(BltPageScan *scan, BltScanFilter *filter)
{
	filter->pass_rate = 0.5F;
	filter->cost = Max(filter->cost, 1);
	scan->filters = lappend(scan->filters, filter);
}

/* Lists the rows from this one on for the filters, which is put off until one of them is ready. */
static void
list_rows(BltPageScan *scan, int first)
{
	const BltPage *page = &scan->page;
	Page contents = BufferGetPage(page->buffer);
	BltPageRows *rows = &scan->rows;

	for (int i = first; i < page->count; i++)
	{
		rows->tuples[i] =
			(HeapTupleHeader) PageGetItem(contents, PageGetItemId(contents, page->offsets[i]));
		rows->left[i - first] = (uint16) i;
	}

	/* Pages that were read in order tend to lie in neighbouring buffers. */
	rows->likely_next =
		page->buffer == scan->last_buffer + 1 ? (const char *) contents + BLCKSZ : NULL;
	scan->last_buffer = page->buffer;
}

/* Lists only the rows that the filters have left so far. */
static void
list_rows_again(BltPageScan *scan, int first)
{
	BltPageRows *rows = &scan->rows;

	list_rows(scan, first);
	rows->count = 0;
	for (int i = first; i < scan->page.count; i++)
		if (scan->passes_all || (scan->passed[i] && !rows->untested[i]))
			rows->left[rows->count++] = (uint16) i;
}

/*
 * Gives the page's rows from this one on to each filter that is ready and has not tested them. One
 * that does better than the last moves ahead. Returns whether any is pending.
 */
static pg_noinline bool
filter_page(BltPageScan *scan, int first, bool is_new_page)
{
	ExprContext *memory = scan->node->ps.ps_ExprContext;
	MemoryContext caller = MemoryContextSwitchTo(memory->ecxt_per_tuple_memory);
	List *filters = scan->filters;
	BltPageRows *rows = &scan->rows;
	const size_t visible = scan->page.count;
	bool is_listed = !is_new_page;
	bool has_pending = false;

	if (is_new_page)
	{
		rows->count = visible - first;
		memset(rows->untested, false, visible);
		for (int i = 0; i < list_length(filters); i++)
			((BltScanFilter *) list_nth(filters, i))->has_tested_page = false;
	}
	else
		list_rows_again(scan, first);

	for (int i = 0; i < list_length(filters) && rows->count > 0; i++)
	{
		BltScanFilter *filter = list_nth(filters, i);
		const size_t given = rows->count;
		BltFilterState state;

		if (filter->has_tested_page)
			continue;
		state = filter->state(filter, given);

		has_pending |= state == BLT_FILTER_PENDING;
		if (state != BLT_FILTER_READY)
			continue;
		if (!is_listed)
			list_rows(scan, first);
		is_listed = true;
		filter->probe_page(filter, rows);
		filter->has_tested_page = true;
		filter->pass_rate +=
			PAGE_WEIGHT * ((float) rows->count / (float) given - filter->pass_rate);
		if (i > 0 && blt_filter_goes_first(filter, list_nth(filters, i - 1)))
		{
			lfirst(list_nth_cell(filters, i)) = list_nth(filters, i - 1);
			lfirst(list_nth_cell(filters, i - 1)) = filter;
		}
	}
	scan->passes_all = rows->count == visible - first;
	if (!scan->passes_all)
	{
		memcpy(scan->passed, rows->untested, visible);
		for (size_t i = 0; i < rows->count; i++)
			scan->passed[rows->left[i]] = true;
	}
	MemoryContextSwitchTo(caller);
	ResetExprContext(memory);
	return has_pending;
}

/*
 * Has the heap's scan go on to its next page with a visible row, as if it had given all of this
 * one's.
 */
static bool
next_sequential_page(BltPageScan *scan, ScanDirection direction)
{
	ScanState *node = scan->node;
	HeapScanDesc heap;

	/* A parallel scan has been started by now, unless it is to run without workers. */
	if (unlikely(node->ss_currentScanDesc == NULL))
		node->ss_currentScanDesc =
			table_beginscan(node->ss_currentRelation, node->ps.state->es_snapshot, 0, NULL);
	heap = (HeapScanDesc) node->ss_currentScanDesc;
	if (scan->page.count > 0)
		heap->rs_cindex = ScanDirectionIsForward(direction) ? scan->page.count - 1 : 0;
	scan->has_ended = !heap_getnextslot(&heap->rs_base, direction, node->ss_ScanTupleSlot);
	if (scan->has_ended)
		return false;
	Assert((heap->rs_base.rs_flags & SO_ALLOW_PAGEMODE) != 0);
	scan->page =
		(BltPage){heap->rs_cbuf, heap->rs_cblock, heap->rs_vistuples, (int) heap->rs_ntuples};
	scan->pages_read++;

	/* For a table, this macro adds to seq_tup_read, as a plain scan would have. */
	pgstat_count_index_tuples(node->ss_currentRelation, scan->page.count - 1);
	return true;
}

static pg_noinline bool
next_page(BltPageScan *scan, ScanDirection direction)
{
	BltBitmapPages *bitmap = &scan->bitmap;
	bool has_page = false;

	CHECK_FOR_INTERRUPTS();
	if (scan->before_page != NULL && !scan->before_page(scan->node))
		return false;
	if (bitmap->bitmap == NULL ||
		(bitmap->shared != NULL && scan->node->ss_currentScanDesc != NULL && !scan->has_ended))
		has_page = next_sequential_page(scan, direction);
	if (!has_page &&
		(bitmap->bitmap == NULL || !blt_next_bitmap_page(bitmap, scan->node, &scan->page)))
	{
		if (bitmap->bitmap != NULL && scan->after_bitmap != NULL)
			scan->after_bitmap(scan->node);
		scan->page.count = 0;
		return false;
	}
	scan->row = ScanDirectionIsForward(direction) ? -1 : scan->page.count;

	/*
	 * A join takes one row before it builds its filter, which can then test the rest of the page.
	 */
	scan->is_to_be_filtered = filter_page(scan, 0, true) && scan->pages_given == 0;
	scan->pages_given++;
	return true;
}

/* Moves to the page's next row that has passed, and returns false if there is none. */
static inline bool
next_row_of_page(BltPageScan *scan, ScanDirection direction)
{
	const int end = scan->page.count;
	int row = scan->row + direction;

	if (!scan->passes_all && row >= 0 && row < end)
	{
		const bool *next =
			ScanDirectionIsForward(direction) ? memchr(scan->passed + row, true, end - row) : NULL;

		if (ScanDirectionIsForward(direction))
			row = next != NULL ? (int) (next - scan->passed) : end;
		while (row >= 0 && row < end && !scan->passed[row])
			row--;
		InstrCountFiltered2(scan->node, abs(row - scan->row) - 1);
	}
	scan->row = row;
	return row >= 0 && row < end;
}

TupleTableSlot *
blt_page_scan_next(BltPageScan *scan)
{
	const ScanDirection direction = scan->node->ps.state->es_direction;
	Page contents;
	ItemId item;

	/* A scan that may go back must test the rows that it has left behind, too. */
	if (unlikely(scan->is_to_be_filtered))
	{
		scan->is_to_be_filtered = false;
		filter_page(scan, scan->may_go_back ? 0 : scan->row + 1, false);
	}
	while (unlikely(!next_row_of_page(scan, direction)))
		if (!next_page(scan, direction))
			return ExecClearTuple(scan->node->ss_ScanTupleSlot);

	contents = BufferGetPage(scan->page.buffer);
	item = PageGetItemId(contents, scan->page.offsets[scan->row]);
	Assert(ItemIdIsNormal(item));
	scan->tuple.t_data = (HeapTupleHeader) PageGetItem(contents, item);
	scan->tuple.t_len = ItemIdGetLength(item);
	ItemPointerSet(&scan->tuple.t_self, scan->page.block, scan->page.offsets[scan->row]);
	return ExecStoreBufferHeapTuple(&scan->tuple, scan->node->ss_ScanTupleSlot, scan->page.buffer);
}

void
blt_page_scan_rescan(BltPageScan *scan)
{
	/* A sequential scan that has read nothing is as good as new. */
	if (scan->node->ss_currentScanDesc != NULL && (scan->pages_read > 0 || scan->has_ended))
		table_rescan(scan->node->ss_currentScanDesc, NULL);
	scan->page.count = 0;
	scan->pages_read = scan->pages_given = 0;
	scan->has_ended = scan->is_to_be_filtered = false;
	blt_forget_bitmap(&scan->bitmap);
	ExecScanReScan(scan->node);
}

void
blt_page_scan_end(BltPageScan *scan)
{
	blt_forget_bitmap(&scan->bitmap);
	if (scan->node->ss_currentScanDesc != NULL)
		table_endscan(scan->node->ss_currentScanDesc);
}
