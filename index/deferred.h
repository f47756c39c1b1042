/* New entries that a statement keeps in memory, so as to write many at once. */
#ifndef BLT_INDEX_DEFERRED_H
#define BLT_INDEX_DEFERRED_H

#include "utils/relcache.h"

#include "core/postings/entry.h"

/* Installs the callbacks and hooks that write the entries in time. Call it once. */
extern void blt_deferred_init(void);

/*
 * Keeps an entry, which has a whole hash, to be written later. If VACUUM could remove its row
 * before this subtransaction ends, or another session must see it, the caller flushes at once.
 * "statement_context" is the IndexInfo's ii_Context. Returns true if entries may have been written,
 * in which case the row's are not all written together.
 */
extern bool blt_defer_entry(Relation index, BltEntry entry, MemoryContext statement_context);

/* Writes the entries that wait for this index. Whoever reads the index calls this first. */
extern void blt_deferred_flush(Relation index);

/* A build calls this first. It reads every row itself, so no waiting entry may reach its file. */
extern void blt_deferred_before_build(Relation index);

#endif
