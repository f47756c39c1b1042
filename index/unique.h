/* Inserting a row whose key no other row may have. */
#ifndef BLT_INDEX_UNIQUE_H
#define BLT_INDEX_UNIQUE_H

#include "access/genam.h"

/* What one statement's inserts into one unique index keep between rows. */
typedef struct BltUniqueInserter BltUniqueInserter;

extern BltUniqueInserter *blt_unique_begin(Relation table, Relation index, MemoryContext context);
extern void blt_unique_end(BltUniqueInserter *inserter);

/*
 * Writes a row's entries, and returns whether its key is known to be unique. If another row has the
 * key, UNIQUE_CHECK_YES waits for that row's fate, and raises 23505 if it stays. The other mode,
 * UNIQUE_CHECK_PARTIAL, only returns false. Garbage is left in the current memory context.
 */
extern bool blt_unique_insert(BltUniqueInserter *inserter, const Datum *values, const bool *isnull,
							  ItemPointer tid, IndexUniqueCheck mode);

#endif
