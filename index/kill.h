/* A scan's removal of the entries whose rows it has found dead. */
#ifndef BLT_INDEX_KILL_H
#define BLT_INDEX_KILL_H

#include "access/genam.h"

#include "index/conditions.h"

/*
 * Removes the entries of a condition, or with NULL all entries, that have one of these sorted TIDs
 * and a dead row. The TIDs are only a hint, and are overwritten. This never waits for a writer and
 * never extends the file. It leaves the entries to VACUUM if they are too few to be worth a write.
 */
extern void blt_kill_entries(IndexScanDesc descriptor, const BltCondition *condition, uint64 *tids,
							 size_t count);

/* The same for a bitmap scan, which is told of no dead row, and passes all TIDs that it found. */
extern void blt_kill_if_mostly_dead(IndexScanDesc descriptor, const BltCondition *condition,
									uint64 *tids, size_t count);

/* The test that the last function makes first, given a sorted, even sample of so many TIDs. */
extern bool blt_seems_mostly_dead(IndexScanDesc descriptor, const BltCondition *condition,
								  uint64 total, const uint64 *sample, size_t count);

#endif
