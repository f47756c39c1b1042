/* Finds an index in which a scan node could look a runtime filter's keys up. */
#ifndef BLT_RUNTIME_INDEXES_H
#define BLT_RUNTIME_INDEXES_H

#include "nodes/pathnodes.h"
#include "utils/hsearch.h"

#include "executor/runtime/filter.h"

/*
 * A finished plan no longer says what the planner knew of a table: which indexes are valid, whose
 * predicates hold, and which conditions row security lets an index see. So that is noted while its
 * paths are made, in a table that starts out NULL.
 */
extern void blt_note_table(HTAB **tables, RelOptInfo *rel, const RangeTblEntry *entry);

/* Sets the placement's index and its conditions, if there is one. Its key is over the table. */
extern void blt_find_index(HTAB *tables, const RangeTblEntry *entry, BltPlacement *placement);

/*
 * If the placement stands above a B-tree scan that is in the order of its key, this lets it move
 * the scan on from key to key. "key" is over the scan's inputs.
 */
extern void blt_find_index_order(HTAB *tables, const RangeTblEntry *entry, const BltKey *key,
								 BltPlacement *placement);

#endif
