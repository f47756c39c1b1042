/* Where new entries go, and when and how far runs are merged. Nothing here is part of the format.
 */
#ifndef BLT_INDEX_MERGE_H
#define BLT_INDEX_MERGE_H

#include "index/edit.h"

/* The bits that an index of so many entries keeps, unless it is told. */
extern int blt_default_bits(uint64 entries);

/* Adds entries with whole hashes, in any order, and does the merging that they must pay for. */
extern void blt_index_add(Relation index, const BltEntry *entries, size_t count);

/* Moves the pending list into a run. */
extern void blt_index_merge_pending(Relation index);

/* Applies sorted entries to a run, and lets other writers in between its steps. */
extern void blt_index_edit(Relation index, int bits, int level, BltRunEdit edit,
						   const BltEntry *changes, size_t count);

/* For VACUUM: merges away each run where that is worth its cost. It calls "pause" between steps. */
extern void blt_index_compact(Relation index, void (*pause)(void));

#endif
