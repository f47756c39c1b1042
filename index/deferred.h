/* New entries that a transaction keeps in memory, so as to write many at once. */
#ifndef BLT_INDEX_DEFERRED_H
#define BLT_INDEX_DEFERRED_H

#include "utils/relcache.h"

#include "core/postings/entry.h"

extern void blt_deferred_init(void);

/*
 * The entry has a whole hash, and a row that VACUUM cannot remove before this subtransaction ends.
 * For any other row, flush at once. "bulk" says that the statement is long enough to bear a long
 * flush.
 */
extern void blt_deferred_add(Relation index, BltEntry entry, bool bulk);

/* Writes what is kept for this index. */
extern void blt_deferred_flush(Relation index);

/* For an index that is being built anew from its table. */
extern void blt_deferred_discard(Relation index);

/* What stands for a hash in predicate locks. It is no page of the index. */
static inline uint32
blt_predicate_block(uint64 hash)
{
	return (uint32) blt_hash_prefix(hash, 31);
}

#endif
