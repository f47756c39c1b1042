/* Going through the groups of a sliced index while others change it. sliced/README has the rules.
 */
#ifndef BLT_SLICED_WALK_H
#define BLT_SLICED_WALK_H

#include "core/sliced/group.h"
#include "sliced/meta.h"

/* A part is the pending list or a run, and a reader of its groups. */
typedef struct BltPart
{
	BltSlicedRun run; /* of the pending list, only the stream and the totals */
	BltStreamReader reader;

	/* The current group, and where its matrix and the TIDs of its columns lie in the stream. */
	BltGroup group;
	uint64 matrix_offset;
	uint64 tid_offset;

	uint8 *directory; /* a copy of a run's, to which the groups' fields point */
	uint32 directory_read;
	bool is_pending;
	uint8 entry[BLT_MAX_GROUP_ENTRY_BYTES]; /* a copy of the pending list's current one */
} BltPart;

extern void blt_part_begin_run(BltPart *part, Relation index, const BltSlicedRun *run);

/* Moves to the next group. Returns false at the end, and once the reader has failed. */
extern bool blt_part_next(BltPart *part);

/* Copies the TIDs of the current group's columns. That of a dead column is zero. */
extern void blt_part_read_tids(BltPart *part, uint64 *tids);

/*
 * Calls "visit" for enough parts to cover every column that the index has now. A part may be
 * replaced at any time. If that makes its reader fail, or the visitor sets has_failed, its columns
 * come again in another part. Raises XX002 if a reader fails in a part that is still there.
 */
extern void blt_sliced_walk(Relation index, void (*visit)(BltPart *part, void *state), void *state);

/* Is the part's stream still one of the metapage's? */
extern bool blt_part_is_listed(const BltPart *part, const BltSlicedMeta *meta);

#endif
