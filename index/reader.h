/* Reading the whole index while others change it: the TIDs of one hash, or every entry. */
#ifndef BLT_INDEX_READER_H
#define BLT_INDEX_READER_H

#include "index/meta.h"
#include "index/tid_window.h"

/* A reader looks up hashes, and keeps between lookups what makes the next one cheaper. */
typedef struct BltIndexReader
{
	BltIndexView view;

	/* An MVCC snapshot has no use for entries that are made after the reader's first lookup. */
	bool wants_new_entries;

	MemoryContext context;
	uint64 lookups;
	BltEntry *pending; /* a sorted copy of the list, or NULL */
	size_t pending_count;
} BltIndexReader;

extern void blt_index_reader_init(BltIndexReader *reader, Relation index);
extern void blt_index_reader_end(BltIndexReader *reader);

/*
 * Adds to the window every TID that had this hash at the reader's first lookup, or if it wants new
 * entries at this one, unless it has been removed as dead since. Some may come twice.
 */
extern void blt_index_lookup(BltIndexReader *reader, uint64 hash, BltTidWindow *window);

/* The same without a window. The callback gets the TIDs a few at a time, and in no order. */
typedef void (*BltTidCallback)(const uint64 *tids, size_t count, void *state);
extern void blt_index_lookup_all(BltIndexReader *reader, uint64 hash, BltTidCallback callback,
								 void *state);

/* A walk passes over the pending list and then each run's leaves, with a lookup's promise. */
typedef struct BltIndexWalk
{
	BltIndexView view;
	int bits; /* of the run that it is in */
	int level;
	BltEntry from; /* where it goes on in that run */

	/* What the last call has read. */
	BltEntry *entries;
	int count;
} BltIndexWalk;

/* Starts a walk, and reads the pending list into it. */
extern void blt_walk_begin(BltIndexWalk *walk, Relation index);

/* Moves to the start of the next run, or returns false if there is none. */
extern bool blt_walk_next_run(BltIndexWalk *walk);

/* Reads the next leaf of the run, or returns false at the run's end. */
extern bool blt_walk_next_leaf(BltIndexWalk *walk);

/* Lets the walk pass over the entries of its run that are less than this one. */
static inline void
blt_walk_skip_to(BltIndexWalk *walk, BltEntry entry)
{
	if (blt_entry_less(walk->from, entry))
		walk->from = entry;
}

/* Reads the next leaf of this run or a later one, or returns false at the end of the index. */
extern bool blt_walk_next(BltIndexWalk *walk);

extern void blt_walk_end(BltIndexWalk *walk);

/* Brings the view up to date after a page failed it. If it already was, the page is damaged. */
extern void blt_view_recover(BltIndexView *view, BlockNumber failed);

#endif
