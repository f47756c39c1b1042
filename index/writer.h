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

typedef struct BltIndexWriter
{
	BltIndexView view; /* as it will be committed, and with that generation */
	BlockNumber file_pages;
	BltBlockList available; /* free in the last commit */
	BltBlockList released;	/* in use in the last commit, and so not to be written yet */
	MemoryContext context;
	MemoryContext caller_context;
} BltIndexWriter;

/*
 * Waits for the index's writer lock. Until blt_index_writer_end, the current memory context is a
 * temporary one, and the caller must take no other heavyweight lock, and so read no catalog.
 */
extern void blt_index_writer_begin(BltIndexWriter *writer, Relation index);

/* Writes a new page, which nothing can reach before the commit. */
extern BlockNumber blt_index_writer_add_page(BltIndexWriter *writer, BltPageRole role,
											 const void *body, size_t size);

/* The page becomes free with the commit. */
extern void blt_index_writer_release_page(BltIndexWriter *writer, BlockNumber block);

/* At most once. It also drops so many of the oldest pending entries. */
extern void blt_index_writer_commit(BltIndexWriter *writer, int merged_pending);

/* Without a commit, as after an error or a crash, nothing has changed. */
extern void blt_index_writer_end(BltIndexWriter *writer);

/*
 * Copies a page of the free list: the next page's block, and then the free blocks. Returns how many
 * numbers that makes, or -1 if the page is not what the view expects.
 */
#define BLT_MAX_FREE_LIST_ITEMS (BLT_BODY_ROOM / sizeof(BlockNumber))
extern int blt_read_free_list(const BltIndexView *view, BlockNumber block, BlockNumber *items);

#endif
