/*
 * A filter as the index takes it in: a record for each layer, which is the entry of a group of one
 * column followed by that layer's bits. The pending list is a series of such records.
 */
#ifndef BLT_SLICED_RECORDS_H
#define BLT_SLICED_RECORDS_H

#include "lib/stringinfo.h"
#include "storage/itemptr.h"

#include "core/sliced/group.h"

/* Appends the records of a bloom. */
extern void blt_append_records(StringInfo records, Datum filter, ItemPointer tid);

/* A record in memory, and the bytes from it on. */
typedef struct BltRecords
{
	const uint8 *next;
	const uint8 *end;

	BltGroup group;
	const uint8 *start;
	const uint8 *bits;
} BltRecords;

static inline BltRecords
blt_records_in(const void *bytes, size_t size)
{
	return (BltRecords){.next = bytes, .end = (const uint8 *) bytes + size};
}

/* Moves to the next record. Returns false unless there is a sound one. */
extern bool blt_next_record(BltRecords *records);

#endif
