/* Learning when the statement that inserts into an index ends. */
#ifndef BLT_INDEX_STATEMENT_H
#define BLT_INDEX_STATEMENT_H

#include "lib/ilist.h"

/*
 * Returns a list that belongs to the statement whose IndexInfo has this ii_Context, or NULL if no
 * statement can be found. The list is empty at first. "on_end" gets it when the statement ends, in
 * success or failure, and must empty it before it does anything that can fail.
 */
extern dlist_head *blt_statement_list(MemoryContext context, void (*on_end)(dlist_head *list));

#endif
