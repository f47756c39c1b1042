/* Reading the tree of pages that holds one run. */
#ifndef BLT_INDEX_TREE_H
#define BLT_INDEX_TREE_H

#include "index/meta.h"

/* This bound is greater than every entry. */
#define BLT_AFTER_ALL ((BltEntry){BLT_ENTRY_END, 0})

/* For estimates: an entry takes about four bytes at the default bits. */
#define BLT_ENTRIES_PER_LEAF ((int) (BLT_LEAF_ROOM / 4))

/* What a page at this height of the run's tree must be. */
static inline BltPageRole
blt_tree_role(const BltRun *run, int height)
{
	return (BltPageRole){height > 0 ? BLT_PAGE_DIRECTORY : BLT_PAGE_LEAF, run->bits, height};
}

/* The last downlink whose first entry is not above the target, or else the first downlink. */
extern int blt_choose_downlink(const BltDownlink *downlinks, int count, BltEntry target);

/*
 * The functions below return -1 if a page is not what the view expects; *failed then has its
 * block. Either it has been reused since the view was taken, or it is damaged.
 */

/* Copies the downlinks of a directory page, up to BLT_MAX_DOWNLINKS, and returns their number. */
#define BLT_MAX_DOWNLINKS (BLT_BODY_ROOM / sizeof(BltDownlink))
extern int blt_read_directory(const BltIndexView *view, const BltRun *run, int height,
							  BlockNumber block, BltDownlink *downlinks);

/* Reads only the header of a leaf. It returns false where the others return -1. */
extern bool blt_read_leaf_shape(const BltIndexView *view, const BltRun *run, BlockNumber block,
								BltLeafShape *shape);

/* Decodes a leaf, of up to BLT_LEAF_MAX_ENTRIES, and returns their number. */
extern int blt_read_leaf(const BltIndexView *view, const BltRun *run, BlockNumber block,
						 BltEntry *entries);

/*
 * Decodes the entries from *from to the end of the leaf where that belongs, which may be none, and
 * returns their number. Moves *from to the next leaf's first entry, or to BLT_AFTER_ALL.
 */
extern int blt_tree_read(const BltIndexView *view, const BltRun *run, BltEntry *from,
						 BltEntry *entries, BlockNumber *failed);

/*
 * Finds, in one leaf, up to "room" TIDs that have from->prefix, from from->tid on. Returns their
 * number, and moves *from to where the search goes on: to another prefix if it is over.
 */
extern int blt_tree_find(const BltIndexView *view, const BltRun *run, BltEntry *from, uint64 *tids,
						 int room, BlockNumber *failed);

#endif
