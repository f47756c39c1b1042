/* Computes a runtime filter's key from one row of a node's child. */
#ifndef BLT_RUNTIME_ROW_KEY_H
#define BLT_RUNTIME_ROW_KEY_H

#include "executor/executor.h"

#include "executor/runtime/filter.h"
#include "keys/join_key.h"

/* One column of a key. */
typedef struct BltKeyPart
{
	BltJoinKey key;
	bool is_by_value;
	AttrNumber column; /* 0 if it is an expression */
	ExprState *expression;
} BltKeyPart;

typedef struct BltRowKey
{
	BltKeyPart *parts;
	int part_count;
	bool is_integer_column; /* the commonest key, which has a fast path */
} BltRowKey;

extern void blt_row_key_init(BltRowKey *key, const BltKey *plan, PlanState *node);

/* Is the key one integer, and no hash? */
static inline bool
blt_row_key_is_integer(const BltRowKey *key)
{
	return key->part_count == 1 && key->parts[0].key.hash == NULL;
}

static inline Datum
blt_key_part(const BltKeyPart *part, ExprContext *context, TupleTableSlot *row, bool *is_null)
{
	context->ecxt_outertuple = row;
	return part->column > 0 ? slot_getattr(row, part->column, is_null)
							: ExecEvalExpr(part->expression, context, is_null);
}

extern bool blt_compute_row_key(const BltRowKey *key, ExprContext *context, TupleTableSlot *row,
								int64 *result);

/* Returns false if a column of the key is NULL, as then the row joins nothing. */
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
