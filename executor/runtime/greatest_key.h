/*
 * The greatest of a merge join's outer keys, if they are not integers. The join stops at the first
 * inner row beyond it, so a placement that removes such a row must end its stream there.
 */
#ifndef BLT_RUNTIME_GREATEST_KEY_H
#define BLT_RUNTIME_GREATEST_KEY_H

#include "utils/sortsupport.h"

#include "executor/runtime/row_key.h"

typedef struct BltGreatestKey
{
	SortSupportData order;
	MemoryContext memory; /* has only the value */
	bool has_value;
	Datum value;
} BltGreatestKey;

extern BltGreatestKey *blt_greatest_key_begin(Oid less_than, Oid collation);

/* In both of these, the key has one part, which is not NULL in this row. */
extern void blt_greatest_key_add(BltGreatestKey *greatest, const BltRowKey *key,
								 ExprContext *context, TupleTableSlot *row);
extern bool blt_is_past_greatest_key(BltGreatestKey *greatest, const BltRowKey *key,
									 ExprContext *context, TupleTableSlot *row);

#endif
