/*
 * A list of new entries, as a chain of small chunks of one size. An array that doubles could take
 * twice the memory that it uses, and thrice while it moves. Chunks waste next to nothing, and one
 * that a list frees serves any other list, so the memory of many lists is simply their sum.
 */
#include "postgres.h"

#include "index/entry_list.h"

#include "miscadmin.h"

/* An entry in the 96 bits that it needs. */
typedef struct PackedEntry
{
	uint32 hash_high; /* the leading 32 bits */
	uint32 block;
	uint16 hash_low;
	uint16 offset;
} PackedEntry;

#define HASH_LOW_BITS (BLT_ENTRY_BITS - 32)

/* A chunk is small, so that thousands of partitions can each have one. palloc does not round it. */
#define CHUNK_SIZE 512
#define CHUNK_ENTRIES 41

/* What palloc adds to each allocation, at most. */
#define ALLOCATION_OVERHEAD 24

struct BltEntryChunk
{
	BltEntryChunk *next;
	uint32 count;
	PackedEntry entries[CHUNK_ENTRIES];
};

StaticAssertDecl(sizeof(BltEntryChunk) <= CHUNK_SIZE, "a chunk fits in its size class");

void
blt_entry_list_append(BltEntryList *list, BltEntry entry, MemoryContext context)
{
	BltEntryChunk *chunk = list->last;

	if (chunk == NULL || chunk->count == CHUNK_ENTRIES)
	{
		chunk = MemoryContextAlloc(context, sizeof(BltEntryChunk));
		chunk->next = NULL;
		chunk->count = 0;
		*(list->last != NULL ? &list->last->next : &list->first) = chunk;
		list->last = chunk;
		list->bytes += CHUNK_SIZE + ALLOCATION_OVERHEAD;
	}
	chunk->entries[chunk->count++] = (PackedEntry){.hash_high = entry.prefix >> HASH_LOW_BITS,
												   .hash_low = (uint16) entry.prefix,
												   .block = blt_tid_block(entry.tid),
												   .offset = blt_tid_offset(entry.tid)};
	list->count++;
}

void
blt_entry_list_free(BltEntryList *list)
{
	while (list->first != NULL)
	{
		BltEntryChunk *chunk = list->first;

		list->first = chunk->next;
		pfree(chunk);
	}
	*list = (BltEntryList){0};
}

BltEntryListScan
blt_entry_list_scan(const BltEntryList *list, uint32 range, uint32 ranges)
{
	Assert(range < ranges);
	return (BltEntryListScan){.chunk = list->first,
							  .least = ((uint64) range << 32) / ranges,
							  .greatest = ((uint64) (range + 1) << 32) / ranges - 1};
}

size_t
blt_entry_list_read(BltEntryListScan *scan, BltEntry *entries, size_t room)
{
	uint32 least = scan->least;
	uint32 width = scan->greatest - least;
	size_t count = 0;

	for (; scan->chunk != NULL; scan->chunk = scan->chunk->next, scan->position = 0)
	{
		const BltEntryChunk *chunk = scan->chunk;
		uint8 chosen[CHUNK_ENTRIES];
		uint32 chosen_count = 0;

		CHECK_FOR_INTERRUPTS();

		/* No CPU could predict which hashes are in the range, so this loop has no branch on it. */
#pragma GCC unroll 8
		for (uint32 i = scan->position; i < chunk->count; i++)
		{
			chosen[chosen_count] = i;
			chosen_count += chunk->entries[i].hash_high - least <= width;
		}
		for (uint32 i = 0; i < chosen_count; i++)
		{
			const PackedEntry *packed = &chunk->entries[chosen[i]];

			if (count == room)
			{
				scan->position = chosen[i];
				return count;
			}
			entries[count++] =
				(BltEntry){(uint64) packed->hash_high << HASH_LOW_BITS | packed->hash_low,
						   blt_tid(packed->block, packed->offset)};
		}
	}
	return count;
}
