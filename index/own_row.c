/* This file reads a row's header. Only the heap is known to have one. */
#include "postgres.h"

#include "index/own_row.h"

#include "access/htup_details.h"
#include "access/tableam.h"
#include "access/xact.h"
#include "storage/bufmgr.h"
#include "utils/memutils.h"

/* Copies the header, or returns false if the slot has no row. */
static bool
read_header(Relation table, ItemPointer tid, HeapTupleHeader header)
{
	/* With a strategy, reading the page does not take it out of the ring of a COPY. */
	static BufferAccessStrategy strategy;
	const OffsetNumber offset = ItemPointerGetOffsetNumber(tid);
	Buffer buffer;
	Page page;
	bool has_row;

	if (strategy == NULL)
	{
		MemoryContext caller_context = MemoryContextSwitchTo(TopMemoryContext);

		strategy = GetAccessStrategy(BAS_BULKREAD);
		MemoryContextSwitchTo(caller_context);
	}
	buffer = ReadBufferExtended(table, MAIN_FORKNUM, ItemPointerGetBlockNumber(tid), RBM_NORMAL,
								strategy);
	page = BufferGetPage(buffer);
	LockBuffer(buffer, BUFFER_LOCK_SHARE);
	has_row = offset <= PageGetMaxOffsetNumber(page) && ItemIdIsNormal(PageGetItemId(page, offset));
	if (has_row)
		memcpy(header, PageGetItem(page, PageGetItemId(page, offset)), SizeofHeapTupleHeader);
	UnlockReleaseBuffer(buffer);
	return has_row;
}

bool
blt_is_own_row(Relation table, ItemPointer tid)
{
	HeapTupleHeaderData header;

	return table->rd_tableam == GetHeapamTableAmRoutine() && read_header(table, tid, &header) &&
		   TransactionIdIsCurrentTransactionId(HeapTupleHeaderGetXmin(&header));
}

bool
blt_may_be_speculative(Relation table, ItemPointer tid)
{
	HeapTupleHeaderData header;

	return table->rd_tableam != GetHeapamTableAmRoutine() ||
		   (read_header(table, tid, &header) && HeapTupleHeaderIsSpeculative(&header));
}
