/* Finds an index in which a scan node could look a runtime filter's keys up. */
#ifndef BLT_RUNTIME_INDEXES_H
#define BLT_RUNTIME_INDEXES_H

#include "nodes/pathnodes.h"

#include "executor/runtime/filter.h"

/*
 * A finished plan no longer says what the planner knew of a table: which indexes are valid, whose
 * predicates hold, and which conditions row security lets an index see. So that is noted while its
 * paths are made.
 */
typedef struct BltTables
{
	List *erefs;
	List *rels;
	int last; /* the index of the one that was found last */
} BltTables;

extern void blt_note_table(BltTables *tables, RelOptInfo *rel, const RangeTblEntry *entry);

/* Returns false if the table was noted, and the planner was left no sequential scan of it. */
extern bool blt_may_scan_table(BltTables *tables, const RangeTblEntry *entry);

/* Sets the placement's index and its conditions, if there is one. Its key is over the table. */
extern void blt_find_index(BltTables *tables, const RangeTblEntry *entry, BltPlacement *placement);

/*
 * If the placement stands above a B-tree scan that is in the order of its key, this lets it move
 * the scan on from key to key. "key" is over the scan's inputs.
 */
extern void blt_find_index_order(BltTables *tables, const RangeTblEntry *entry, const BltKey *key,
								 BltPlacement *placement);

#endif
