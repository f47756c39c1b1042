/* Under SERIALIZABLE, a writer's check of its new entries against the scans' predicate locks. */
#ifndef BLT_INDEX_CONFLICTS_H
#define BLT_INDEX_CONFLICTS_H

#include "storage/block.h"
#include "utils/relcache.h"

#include "core/postings/entry.h"

/* Returns the block number that stands for a hash in predicate locks. It is no real page. */
static inline BlockNumber
blt_predicate_block(uint64 hash)
{
	return (BlockNumber) blt_hash_prefix(hash, 31);
}

/* Returns a hash that stands for two together, in this order. */
extern uint64 blt_combine_hashes(uint64 earlier, uint64 hash);

/* A writer's pass over entries that it has written. It sets the index, and zeroes the rest. */
typedef struct BltConflictCheck
{
	Relation index;
	uint64 tid;	   /* of the row at hand */
	int entries;   /* of that row so far */
	uint64 first;  /* the hash of its first entry */
	uint64 prefix; /* the hashes of its entries so far, combined */
} BltConflictCheck;

/*
 * Reports an entry to the transactions that have looked for its row. Entries must come in the order
 * of blt_index_hash_row, and all of a row's entries must have been written before the first.
 */
extern void blt_check_entry_conflicts(BltConflictCheck *check, BltEntry entry);

/* Does so for a whole row. A row whose entries were written in parts needs this after the last. */
extern void blt_check_row_conflicts(Relation index, const Datum *values, const bool *isnull);

#endif
