/*
 * The rows that a builder has read ahead of its join. With all of a join's outer rows in hand,
 * their filter is ready before the inner side starts. They are never written to disk: if they do
 * not fit, the join goes on without that filter.
 */
#ifndef BLT_RUNTIME_ROWS_AHEAD_H
#define BLT_RUNTIME_ROWS_AHEAD_H

#include "executor/executor.h"

typedef struct BltRowsAhead
{
	double most_rows;
	size_t most_bytes;
	TupleTableSlot *slot;

	MemoryContext memory;
	List *rows;
	int next;
} BltRowsAhead;

/* The node gives rows in this slot and in its child's, so it must not promise one kind of slot. */
extern BltRowsAhead *blt_rows_ahead_begin(PlanState *node, double most_rows, size_t most_bytes);

/* Keeps a copy of the row. Returns false if there is no room for another. */
extern bool blt_keep_row_ahead(BltRowsAhead *ahead, TupleTableSlot *row);

/* Returns the next row that was kept, or NULL after the last, when it frees them all. */
extern TupleTableSlot *blt_next_row_ahead(BltRowsAhead *ahead);

extern void blt_forget_rows_ahead(BltRowsAhead *ahead);

#endif
