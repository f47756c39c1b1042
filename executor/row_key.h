/* Computes a runtime filter's key from one row of a node's child. */
#ifndef BLT_ROW_KEY_H
#define BLT_ROW_KEY_H

#include "executor/executor.h"

#include "executor/runtime_plan.h"
#include "keys/join_key.h"

typedef struct BltKeyPart
{
	BltJoinKey key;
	AttrNumber column; /* 0 if it is an expression */
	ExprState *expression;
} BltKeyPart;

typedef struct BltRowKey
{
	BltKeyPart *parts;
	int part_count;
	bool is_integer_column;
} BltRowKey;

extern void blt_row_key_init(BltRowKey *key, const BltFilterPlan *plan, PlanState *node);

/* Is it one integer, and no hash? */
static inline bool
blt_row_key_is_integer(const BltRowKey *key)
{
	return key->part_count == 1 && key->parts[0].key.hash == NULL;
}

extern bool blt_compute_row_key(const BltRowKey *key, ExprContext *context, TupleTableSlot *row,
								int64 *result);

/* False if a part is NULL. Like a hash join, it computes no part after that one. */
static inline bool
blt_row_key(const BltRowKey *key, ExprContext *context, TupleTableSlot *row, int64 *result)
{
	bool is_null;

	if (!key->is_integer_column)
		return blt_compute_row_key(key, context, row, result);
	slot_getsomeattrs(row, key->parts->column);
	is_null = row->tts_isnull[key->parts->column - 1];
	if (!is_null)
		*result = blt_integer_key(row->tts_values[key->parts->column - 1], key->parts->key.length);
	return !is_null;
}

#endif
