/* Computes the keys that are hashed, given by an expression, or made of several columns. */
#include "postgres.h"

#include "executor/runtime/row_key.h"

#include "nodes/nodeFuncs.h"
#include "utils/lsyscache.h"

void
blt_row_key_init(BltRowKey *key, const BltKey *plan, PlanState *node)
{
	key->part_count = list_length(plan->expressions);
	key->parts = palloc0(key->part_count * sizeof(BltKeyPart));
	for (int i = 0; i < key->part_count; i++)
	{
		BltKeyPart *part = &key->parts[i];
		Expr *expression = list_nth(plan->expressions, i);

		blt_join_key_init(&part->key, exprType((Node *) expression),
						  list_nth_oid(plan->hash_functions, i), list_nth_oid(plan->collations, i));
		part->is_by_value = get_typbyval(exprType((Node *) expression));
		if (IsA(expression, Var))
			part->column = ((Var *) expression)->varattno;
		else
			part->expression = ExecInitExpr(expression, node);
		Assert(part->column > 0 || part->expression != NULL);
	}
	key->is_integer_column = blt_row_key_is_integer(key) && key->parts->column > 0;
}

bool
blt_compute_row_key(const BltRowKey *key, ExprContext *context, TupleTableSlot *row, int64 *result)
{
	MemoryContext caller = MemoryContextSwitchTo(context->ecxt_per_tuple_memory);
	bool is_null = false;

	*result = 0;
	for (int i = 0; i < key->part_count && !is_null; i++)
	{
		const BltKeyPart *part = &key->parts[i];
		const Datum datum = blt_key_part(part, context, row, &is_null);

		if (!is_null)
			*result = blt_combine_join_keys(*result, blt_join_key(&part->key, datum));
	}
	MemoryContextSwitchTo(caller);
	ResetExprContext(context);
	return !is_null;
}
