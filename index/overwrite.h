/* Removing entries from a leaf where it lies, which takes no free page. */
#ifndef BLT_INDEX_OVERWRITE_H
#define BLT_INDEX_OVERWRITE_H

#include "index/writer.h"

/*
 * Removes from a run those of the sorted entries that belong in the same leaf as the first, and
 * returns how many of them that is, at least one. Entries that the leaf lacks are passed over. This
 * is the writer's commit, and must be its only work.
 */
extern size_t blt_overwrite_leaf(BltIndexWriter *writer, int bits, int level, const BltEntry *dead,
								 size_t count);

#endif
