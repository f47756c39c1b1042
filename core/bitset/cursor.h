/*
 * The one reader of a set's members. It shows a body of either format as chunks, which point into
 * the body where they can. Whatever the body holds, their keys ascend, and each has from 1 item to
 * BLT_CHUNK_BYTES of data.
 */
#ifndef BLT_BITSET_CURSOR_H
#define BLT_BITSET_CURSOR_H

#include "core/bitset/chunk.h"

typedef struct BltCursor
{
	/* Good until the cursor moves or a slice is read. At the end, its key is BLT_END_KEY. */
	BltChunk chunk;

	BltValue *set;
	BltBitsetMeta meta;
	uint32_t steps;

	/* The segment at hand. */
	BltDirectoryEntry entry;
	int64_t end_word; /* of a bitmap or a run */
	uint32_t item;	  /* of a list: the first that was not shown */

	/* The one after it. */
	uint32_t next;
	int64_t next_word;

	/* The entries in memory: all, or a slice. */
	const uint8_t *entries;
	uint32_t entries_first;
	uint32_t entries_count;
	uint8_t slice[BLT_SLICE_ENTRIES * BLT_ENTRY_BYTES + BLT_START_BYTES];

	/* Of a set that is read by slices: the last slice of data, and how far to read ahead. */
	const uint8_t *data;
	uint64_t data_start;
	uint64_t data_end;
	uint64_t read_ahead;

	uint8_t room[BLT_CHUNK_BYTES];
} BltCursor;

/* Stands on the first chunk from that key on. The cursor must stay where it is in memory. */
extern void blt_cursor_open(BltCursor *cursor, BltValue *set, int64_t key);

/* Moves to the first chunk from a key that is past the present one. It cuts full chunks short. */
extern void blt_cursor_seek(BltCursor *cursor, int64_t key);

BLT_INLINE void
blt_cursor_next(BltCursor *cursor)
{
	blt_cursor_seek(cursor, cursor->chunk.end);
}

BLT_INLINE bool
blt_cursor_at_end(const BltCursor *cursor)
{
	return cursor->chunk.key == BLT_END_KEY;
}

#endif
