/* Reading the whole index while others change it: the TIDs of one hash, or every entry. */
#ifndef BLT_INDEX_READER_H
#define BLT_INDEX_READER_H

#include "index/meta.h"
#include "index/tid_window.h"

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
 * entries at this one, unless VACUUM has removed it since. Some may come twice.
 */
extern void blt_index_lookup(BltIndexReader *reader, uint64 hash, BltTidWindow *window);

/* A pass over all entries, with the same promise: the pending list, then each run's leaves. */
typedef struct BltIndexWalk
{
	BltIndexView view;
	int bits; /* of the run that it is in */
	int level;
	BltEntry from;

	/* What the last call has read. */
	BltEntry *entries;
	int count;
} BltIndexWalk;

/* Reads the pending list. */
extern void blt_walk_begin(BltIndexWalk *walk, Relation index);

/* Each returns false when there is no more. */
extern bool blt_walk_next_run(BltIndexWalk *walk);
extern bool blt_walk_next_leaf(BltIndexWalk *walk);

/* The next leaf of this run or a later one. */
extern bool blt_walk_next(BltIndexWalk *walk);

extern void blt_walk_end(BltIndexWalk *walk);

/* Brings the view up to date after a page failed it. If it already was, the page is damaged. */
extern void blt_view_recover(BltIndexView *view, BlockNumber failed);

#endif
