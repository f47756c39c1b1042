/* Compares the keys of rows in a merge join's own order. */
#include "postgres.h"

#include "executor/runtime/greatest_key.h"

#include "utils/datum.h"
#include "utils/memutils.h"

BltGreatestKey *
blt_greatest_key_begin(Oid less_than, Oid collation)
{
	BltGreatestKey *greatest = palloc0(sizeof(BltGreatestKey));

	greatest->order.ssup_cxt = CurrentMemoryContext;
	greatest->order.ssup_collation = collation;
	PrepareSortSupportFromOrderingOp(less_than, &greatest->order);
	greatest->memory =
		AllocSetContextCreate(CurrentMemoryContext, "bloomtype greatest key", ALLOCSET_SMALL_SIZES);
	return greatest;
}

static bool
compare(BltGreatestKey *greatest, const BltKeyPart *part, ExprContext *context, TupleTableSlot *row,
		bool keeps_greater)
{
	MemoryContext caller = MemoryContextSwitchTo(context->ecxt_per_tuple_memory);
	bool is_null;
	const Datum value = blt_key_part(part, context, row, &is_null);
	const bool is_greater =
		!greatest->has_value ||
		ApplySortComparator(value, false, greatest->value, false, &greatest->order) > 0;

	Assert(!is_null);
	if (is_greater && keeps_greater)
	{
		MemoryContextReset(greatest->memory);
		MemoryContextSwitchTo(greatest->memory);
		greatest->value = datumCopy(value, part->is_by_value, part->key.length);
		greatest->has_value = true;
	}
	MemoryContextSwitchTo(caller);
	ResetExprContext(context);
	return is_greater;
}

void
blt_greatest_key_add(BltGreatestKey *greatest, const BltRowKey *key, ExprContext *context,
					 TupleTableSlot *row)
{
	compare(greatest, key->parts, context, row, true);
}

bool
blt_is_past_greatest_key(BltGreatestKey *greatest, const BltRowKey *key, ExprContext *context,
						 TupleTableSlot *row)
{
	return compare(greatest, key->parts, context, row, false);
}
