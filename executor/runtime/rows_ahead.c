/* Keeps rows as MinimalTuples. A tuplestore would write them to disk past its limit. */
#include "postgres.h"

#include "executor/runtime/rows_ahead.h"

#include "utils/memutils.h"

BltRowsAhead *
blt_rows_ahead_begin(PlanState *node, double most_rows, size_t most_bytes)
{
	BltRowsAhead *ahead = palloc(sizeof(BltRowsAhead));

	/* The context's blocks stay small, so that the last one cannot go far past the limit. */
	*ahead = (BltRowsAhead){
		most_rows, most_bytes,
		ExecInitExtraTupleSlot(node->state, ExecGetResultType(outerPlanState(node)),
							   &TTSOpsMinimalTuple),
		AllocSetContextCreate(
			CurrentMemoryContext, "bloomtype rows read ahead", 0, ALLOCSET_SMALL_INITSIZE,
			Max(MAXALIGN(Min(most_bytes / 16, ALLOCSET_DEFAULT_MAXSIZE)), ALLOCSET_SMALL_MAXSIZE))};
	node->resultopsfixed = false;
	return ahead;
}

bool
blt_keep_row_ahead(BltRowsAhead *ahead, TupleTableSlot *row)
{
	MemoryContext caller = MemoryContextSwitchTo(ahead->memory);

	ahead->rows = lappend(ahead->rows, ExecCopySlotMinimalTuple(row));
	MemoryContextSwitchTo(caller);
	return list_length(ahead->rows) < ahead->most_rows &&
		   MemoryContextMemAllocated(ahead->memory, false) < ahead->most_bytes;
}

TupleTableSlot *
blt_next_row_ahead(BltRowsAhead *ahead)
{
	if (ahead->next < list_length(ahead->rows))
		return ExecStoreMinimalTuple(list_nth(ahead->rows, ahead->next++), ahead->slot, false);
	if (ahead->rows != NIL)
		blt_forget_rows_ahead(ahead);
	return NULL;
}

void
blt_forget_rows_ahead(BltRowsAhead *ahead)
{
	ExecClearTuple(ahead->slot);
	MemoryContextReset(ahead->memory);
	ahead->rows = NIL;
	ahead->next = 0;
}
