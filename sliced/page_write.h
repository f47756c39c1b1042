/* Changing and logging the pages of a sliced index, and making its file longer. */
#ifndef BLT_SLICED_PAGE_WRITE_H
#define BLT_SLICED_PAGE_WRITE_H

#include "index/page.h"

/* Fills a page that the caller has locked, and logs an image of it. */
extern void blt_sliced_write_page(Relation index, Buffer buffer, uint8 kind, uint64 generation,
								  const void *body, size_t size);

/* Puts bytes in the body of a locked page, which then has this size, and logs the difference. */
extern void blt_sliced_change_page(Relation index, Buffer buffer, size_t offset, const void *bytes,
								   size_t length, size_t body_size);

/* Trades the share lock on a page, under which it was verified, for an exclusive one. */
static inline void
blt_sliced_lock_for_change(Buffer buffer)
{
	LockBuffer(buffer, BUFFER_LOCK_UNLOCK);
	LockBuffer(buffer, BUFFER_LOCK_EXCLUSIVE);
}

/* Makes the file at least this long. */
extern void blt_sliced_extend(Relation index, BlockNumber pages);

/* The same, but returns false if the file cannot grow. The caller holds no buffer lock. */
extern bool blt_sliced_try_extend(Relation index, BlockNumber pages);

#endif
