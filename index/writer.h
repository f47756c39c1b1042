/* One atomic change to the runs: the lock that writers share, free pages, and the commit. */
#ifndef BLT_INDEX_WRITER_H
#define BLT_INDEX_WRITER_H

#include "index/meta.h"

typedef struct BltBlockList
{
	BlockNumber *blocks;
	int count;
	int room;
} BltBlockList;

/* A writer holds the index's writer lock, and prepares one commit. */
typedef struct BltIndexWriter
{
	BltIndexView view; /* as it will be committed, and with that generation */
	BlockNumber file_pages;
	BltBlockList available; /* free in the last commit */
	BltBlockList released;	/* in use in the last commit, and so not to be written yet */
	bool may_use_reserve;	/* set by VACUUM, whose removals give back the pages that they take */
	MemoryContext context;
	MemoryContext caller_context;
} BltIndexWriter;

/*
 * Waits for the index's writer lock. Until blt_index_writer_end, the current memory context is a
 * temporary one, and the caller must take no other heavyweight lock, and so read no catalog.
 */
extern void blt_index_writer_begin(BltIndexWriter *writer, Relation index);

/* The same for a caller that must not wait. It returns false if another process has the lock. */
extern bool blt_index_writer_try_begin(BltIndexWriter *writer, Relation index);

/* Waits until the writer that is at work has ended. All who wait so wake at once, and not in turn.
 */
extern void blt_index_await_writer(Relation index);

/* How many more pages the writer can fill without extending the file, counted up to "enough". */
extern int blt_index_writer_free_pages(const BltIndexWriter *writer, int enough);

/* Extends the file, if need be, so that the index has its reserve of free pages. */
extern void blt_index_writer_fill_reserve(BltIndexWriter *writer);

/* Writes a new page, which nothing can reach before the commit. */
extern BlockNumber blt_index_writer_add_page(BltIndexWriter *writer, BltPageRole role,
											 const void *body, size_t size);

/* The page becomes free with the commit. */
extern void blt_index_writer_release_page(BltIndexWriter *writer, BlockNumber block);

/*
 * Publishes the writer's view, and drops so many of the oldest pending entries. A writer commits at
 * most once. Unless it may use the reserve, it fails rather than leave the index without one.
 */
extern void blt_index_writer_commit(BltIndexWriter *writer, int merged_pending);

/* Gives up the lock. Without a commit, as after an error or a crash, the index has not changed. */
extern void blt_index_writer_end(BltIndexWriter *writer);

/*
 * Calls "work", and returns false if one of its writers could not extend the file, as on a full
 * disk. That writer is then ended without a commit. Any other error is raised as usual. While it
 * writes a page, "work" must hold no buffer or lock but the writer's, since none is released.
 */
extern bool blt_index_write_if_room(void (*work)(void *state), void *state);

/*
 * Copies a page of the free list: the next page's block, and then the free blocks. Returns how many
 * numbers that makes, or -1 if the page is not what the view expects.
 */
#define BLT_MAX_FREE_LIST_ITEMS (BLT_BODY_ROOM / sizeof(BlockNumber))
extern int blt_read_free_list(const BltIndexView *view, BlockNumber block, BlockNumber *items);

#endif
