/* A list of new entries in memory, which grows in small steps and is never copied whole. */
#ifndef BLT_INDEX_ENTRY_LIST_H
#define BLT_INDEX_ENTRY_LIST_H

#include "core/postings/entry.h"

typedef struct BltEntryChunk BltEntryChunk;

/* The entries have whole hashes, and keep the order in which they came. Zeros are an empty list. */
typedef struct BltEntryList
{
	BltEntryChunk *first;
	BltEntryChunk *last;
	size_t count;
	size_t bytes; /* the memory that the chunks take */
} BltEntryList;

extern void blt_entry_list_append(BltEntryList *list, BltEntry entry, MemoryContext context);
extern void blt_entry_list_free(BltEntryList *list);

/* A pass over those entries of a list whose hashes lie in one range. */
typedef struct BltEntryListScan
{
	const BltEntryChunk *chunk;
	uint32 position; /* in the chunk */
	uint32 least;	 /* the range, in the leading 32 bits of a hash */
	uint32 greatest;
} BltEntryListScan;

/* Divides all hashes into "ranges" equal ranges, in rising order from 0, and starts on one. */
extern BltEntryListScan blt_entry_list_scan(const BltEntryList *list, uint32 range, uint32 ranges);

/* Copies the scan's next entries, and returns how many. Fewer than "room" means the end. */
extern size_t blt_entry_list_read(BltEntryListScan *scan, BltEntry *entries, size_t room);

#endif
