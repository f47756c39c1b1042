/*
 * The distinct hashes of a build, and if wanted how often each came. It takes about 16 bytes for
 * each, 20 with copies, and gives them in an order that does not depend on how they came.
 */
#ifndef BLT_FILTER_DISTINCT_HASHES_H
#define BLT_FILTER_DISTINCT_HASHES_H

#include "core/filter.h"

/* A large set is kept in parts by its hashes' top bits, so that each is sorted within the cache. */
#define BLT_PART_BITS 6
#define BLT_PARTS (1 << BLT_PART_BITS)

typedef struct BltHashPart
{
	uint64 *hashes; /* those before "sorted" are distinct and ascend; the rest are as they came */
	uint32 *copies; /* of the sorted ones */
	uint32 sorted;
	uint32 count;
	uint32 room;
} BltHashPart;

typedef struct BltDistinctHashes
{
	BltHashPart whole;	/* while the set is small */
	BltHashPart *parts; /* after that */
	uint64 distinct;	/* so far sorted: exact only after blt_distinct_hashes_runs */
	bool counts_copies;
	MemoryContext context;
} BltDistinctHashes;

extern void blt_distinct_hashes_init(BltDistinctHashes *set, bool counts_copies,
									 MemoryContext context);
extern void blt_distinct_hashes_add(BltDistinctHashes *set, const uint64 *hashes, size_t count);
extern void blt_distinct_hashes_add_run(BltDistinctHashes *set, const BltHashRun *run);

/* Writes at most BLT_PARTS runs, which are good until the set next changes. Returns how many. */
extern size_t blt_distinct_hashes_runs(BltDistinctHashes *set, BltHashRun *runs);

extern void blt_distinct_hashes_free(BltDistinctHashes *set);

#endif
