/* The pages of the index, and reading them safely. docs/formats.md has their bytes. */
#ifndef BLT_INDEX_PAGE_H
#define BLT_INDEX_PAGE_H

#include "storage/bufmgr.h"
#include "utils/rel.h"

#include "core/postings/leaf.h"

#define BLT_INDEX_VERSION 1
#define BLT_META_BLOCK 0

typedef enum BltPageKind
{
	BLT_PAGE_META = 1,
	BLT_PAGE_DIRECTORY = 2,
	BLT_PAGE_LEAF = 3,
	BLT_PAGE_FREE_LIST = 4
} BltPageKind;

/* What a page must be, as known to whoever points at it. */
typedef struct BltPageRole
{
	uint8 kind;
	uint8 bits;	  /* of its run, or 0 */
	uint8 height; /* of a directory page above the leaves, or 0 */
} BltPageRole;

/* This header follows PostgreSQL's own, and is followed by the page's body. */
typedef struct BltPageHeader
{
	uint32 checksum; /* of the rest of this header and the body */
	uint8 version;
	BltPageRole role;
	uint64 generation; /* of the commit that the page was written for */
} BltPageHeader;

#define BLT_BODY_START (SizeOfPageHeaderData + sizeof(BltPageHeader))
#define BLT_BODY_ROOM (BLCKSZ - BLT_BODY_START)

/*
 * An item of a directory page: a child, and the first entry below it. If the child is a directory
 * page, that entry may have been removed since. It still follows all that earlier children have.
 */
typedef struct BltDownlink
{
	uint64 high; /* the prefix, then the upper 16 bits of the TID */
	uint32 low;	 /* the rest of the TID */
	BlockNumber block;
} BltDownlink;

/* How far pages are filled. Tests can build with tiny ones, to get deep trees from few rows. */
#ifdef BLT_INDEX_TINY_PAGES
#define BLT_LEAF_ROOM 160
#define BLT_FANOUT 4
#define BLT_FREE_LIST_BLOCKS 5
#else
#define BLT_LEAF_ROOM BLT_BODY_ROOM
#define BLT_FANOUT (BLT_BODY_ROOM / sizeof(BltDownlink))
#define BLT_FREE_LIST_BLOCKS 255
#endif

static inline BltPageHeader *
blt_page_header(Page page)
{
	return (BltPageHeader *) (page + SizeOfPageHeaderData);
}

static inline void *
blt_page_body(Page page)
{
	return page + BLT_BODY_START;
}

static inline size_t
blt_page_body_size(Page page)
{
	return ((PageHeader) page)->pd_lower - BLT_BODY_START;
}

static inline BltDownlink
blt_downlink(BltEntry first, BlockNumber block)
{
	return (BltDownlink){first.prefix << 16 | first.tid >> 32, (uint32) first.tid, block};
}

static inline BltEntry
blt_downlink_entry(BltDownlink downlink)
{
	return (BltEntry){downlink.high >> 16, (downlink.high & 0xFFFF) << 32 | downlink.low};
}

static inline uint64
blt_tid_from_pointer(ItemPointer pointer)
{
	return blt_tid(ItemPointerGetBlockNumber(pointer), ItemPointerGetOffsetNumber(pointer));
}

static inline void
blt_tid_to_pointer(uint64 tid, ItemPointer pointer)
{
	ItemPointerSet(pointer, blt_tid_block(tid), blt_tid_offset(tid));
}

/* The checksum covers the block's number, so a sound page in the wrong place fails it. */
extern uint32 blt_page_checksum(Page page, BlockNumber block, size_t body_size);

/* The slot for the checksum that this process last verified for a page. Pages may share a slot. */
extern uint32 *blt_verified_checksum(Relation index, BlockNumber block);

/* Formats a page around a copy of the body. */
extern void blt_page_fill(Page page, BlockNumber block, BltPageRole role, uint64 generation,
						  const void *body, size_t size);

/*
 * Returns the page with a share lock, or InvalidBuffer unless it is sound, has this role, and is of
 * this generation or an earlier one. The caller knows whether that means reuse or damage.
 *
 * With "trust", the checksum is not computed again if this process has lately found it right.
 */
extern Buffer blt_page_read(Relation index, BlockNumber block, BltPageRole role, uint64 generation,
							bool trust);

/* The same for a page that is pinned already. On failure the pin is given up. */
extern bool blt_page_lock(Relation index, Buffer buffer, BltPageRole role, uint64 generation,
						  bool trust);

/* Raises XX002, and names the block. */
extern void blt_index_damaged(Relation index, BlockNumber block) __attribute__((noreturn));

#endif
