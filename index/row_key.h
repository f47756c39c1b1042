/* The key of a row of the table. The index stores none, so whoever must be exact reads it there. */
#ifndef BLT_INDEX_ROW_KEY_H
#define BLT_INDEX_ROW_KEY_H

#include "access/skey.h"
#include "nodes/execnodes.h"

/* A place for the key of one row at a time. */
typedef struct BltRowKey
{
	Relation index;
	IndexInfo *info;
	EState *state;		  /* for expressions, and the memory of the row at hand */
	ExprState *predicate; /* NULL unless the index is partial */
	struct IndexFetchTableData *fetch;
	TupleTableSlot *slot;
	FmgrInfo *equality; /* of each column; set up at the first comparison */
	Datum values[INDEX_MAX_KEYS];
	bool isnull[INDEX_MAX_KEYS];
} BltRowKey;

/* Makes one that lives in this context, until blt_row_key_free. */
extern BltRowKey *blt_row_key_create(Relation table, Relation index, MemoryContext parent);
extern void blt_row_key_free(BltRowKey *key);

/*
 * Reads the key of the row that an entry with this TID leads to, or returns false if the snapshot
 * sees none that belongs in the index. In that case *all_dead, unless NULL, says whether no
 * snapshot sees any. The row's page stays pinned, which keeps the row from being pruned, until the
 * next read or blt_row_key_release.
 */
extern bool blt_row_key_read(BltRowKey *key, uint64 tid, Snapshot snapshot, bool *all_dead);
extern void blt_row_key_release(BltRowKey *key);

/* Compares the key that was read with another. Two NULLs count as equal. */
extern bool blt_row_key_equals(BltRowKey *key, const Datum *values, const bool *isnull);

/* Tells whether the key that was read meets all of these scan keys, none of which has an array. */
extern bool blt_row_key_meets(BltRowKey *key, ScanKey keys, int count);

#endif
