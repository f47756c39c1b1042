/*
 * A stream: bytes that fill a few extents of pages, in order. The pending list is one, and so is
 * each run. Every page carries the stream's generation, which no other stream ever has.
 */
#ifndef BLT_SLICED_STREAM_H
#define BLT_SLICED_STREAM_H

#include "core/bloom/blocks.h"
#include "index/page.h"

/* These kinds of page follow those of the bloomtype index, whose page header they share. */
#define BLT_PAGE_SLICED_META 16
#define BLT_PAGE_SLICED_STREAM 17

/* The bytes of a stream on each page. No block of a filter, and no TID, lies on two pages. */
#define BLT_STREAM_PAGE_BYTES (BLT_BODY_ROOM - BLT_BODY_ROOM % BLT_BLOCK_BYTES)

#define BLT_STREAM_EXTENTS 4

typedef struct BltExtent
{
	BlockNumber start;
	uint32 pages; /* zero if the extent is not used */
} BltExtent;

typedef struct BltStream
{
	uint64 generation; /* zero if there is no stream */
	BltExtent extents[BLT_STREAM_EXTENTS];
} BltStream;

static inline uint64
blt_pages_for(uint64 bytes)
{
	return (bytes + BLT_STREAM_PAGE_BYTES - 1) / BLT_STREAM_PAGE_BYTES;
}

extern uint64 blt_stream_pages(const BltStream *stream);

/* The block that has this offset, or InvalidBlockNumber if it is past the stream's pages. */
extern BlockNumber blt_stream_block(const BltStream *stream, uint64 offset);

/* Gives up the pages past these bytes. */
extern void blt_stream_trim(BltStream *stream, uint64 bytes);

/*
 * A reader keeps a share lock on the page that it read last. Release it before taking any other
 * lock, and before work that may be long.
 *
 * A page that is not the stream's has been used again, or is damaged; the metapage tells which.
 * From such a page on, the reader has failed and gives only zeros.
 */
typedef struct BltStreamReader
{
	Relation index;
	BltStream stream;
	bool trusts_checksums; /* as blt_page_read describes */
	bool has_failed;
	BlockNumber block; /* that it read last, or failed at */

	Buffer buffer;
	const uint8 *bytes; /* the stream's bytes on that page, from "start" to "end" */
	uint64 start;
	uint64 end;
} BltStreamReader;

extern BltStreamReader blt_stream_reader(Relation index, const BltStream *stream);

/* Returns the bytes at an offset, and lowers *length to those that are on the same page. */
extern const uint8 *blt_stream_view(BltStreamReader *reader, uint64 offset, size_t *length);

extern void blt_stream_copy(BltStreamReader *reader, uint64 offset, size_t length, void *to);
extern void blt_stream_release(BltStreamReader *reader);

/*
 * Writes bytes at the end of a stream, which is at "offset", and logs them. Each page is written
 * once for each call, so a caller with many small pieces gathers a page's worth first.
 */
extern void blt_stream_append(Relation index, const BltStream *stream, uint64 offset,
							  const uint8 *bytes, size_t size);

/* Zeroes the TIDs at these ascending offsets of a stream that cannot be replaced meanwhile. */
extern void blt_stream_clear_tids(Relation index, const BltStream *stream, const uint64 *offsets,
								  size_t count);

#endif
