/* A scan's own copies of the pages that it reads again and again. */
#ifndef BLT_INDEX_PAGE_COPIES_H
#define BLT_INDEX_PAGE_COPIES_H

#include "storage/block.h"
#include "storage/bufpage.h"

typedef struct BltPageCopies BltPageCopies;

/* The copies last until they are freed, or until the parent context goes. */
extern BltPageCopies *blt_copies_create(MemoryContext parent);
extern void blt_copies_free(BltPageCopies *copies);

/* Counts a lookup in a view of this generation, and drops the copies of any other. */
extern void blt_copies_count_lookup(BltPageCopies *copies, uint64 generation);

/* Returns the copy of a block, or NULL if there is none of this generation. */
extern Page blt_copies_find(const BltPageCopies *copies, uint64 generation, BlockNumber block);

/* Copies a sound page if that is likely to pay. Each lookup reads one of so many such "peers". */
extern void blt_copies_offer(BltPageCopies *copies, uint64 generation, BlockNumber block, Page page,
							 uint64 peers);

#endif
