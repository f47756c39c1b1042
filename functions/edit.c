/* The SQL functions that add keys to a filter and remove them. */
#include "postgres.h"

#include "functions/edit.h"

#include "access/htup_details.h"
#include "funcapi.h"
#include "utils/builtins.h"

#include "filter/edit.h"
#include "functions/call.h"

/* A NULL filter stays unknown, and a NULL key or array changes nothing. */
static bool
nothing_to_edit(FunctionCallInfo fcinfo)
{
	fcinfo->isnull = PG_ARGISNULL(0);
	return PG_ARGISNULL(0) || PG_ARGISNULL(1);
}

static Datum
edit_one(FunctionCallInfo fcinfo, const BltFilterType *type, bool removes)
{
	Datum key = PG_GETARG_DATUM(1);
	BltKeyCall *call;
	uint64 hash;
	bool added;
	BltEdit edit;

	if (nothing_to_edit(fcinfo))
		return PG_GETARG_DATUM(0);
	call = blt_key_call(fcinfo, type->reader, 1);
	blt_edit_start(&edit, type, &call->prober, removes, PG_GETARG_DATUM(0), 1);
	blt_hasher_adopt_family(&call->prober.hasher, &edit.family, key);
	hash = call->prober.hasher.hash(&call->prober.hasher, key);
	blt_edit_apply(&edit, &hash, 1, &added);
	return blt_edit_finish(&edit, &call->warned);
}

/* If "added" is given, sets it to a boolean[] of whether each key changed the filter. */
static Datum
edit_all(FunctionCallInfo fcinfo, const BltFilterType *type, bool removes, Datum *added)
{
	bool unwanted[BLT_BATCH];
	bool *answers = unwanted;
	BltKeyCall *call;
	BltKeyArray keys;
	BltEdit edit;

	if (nothing_to_edit(fcinfo))
		return PG_GETARG_DATUM(0);
	call = blt_array_call(fcinfo, type->reader, 1, &keys);
	if (added != NULL)
		*added = PointerGetDatum(blt_answer_array(&keys, &answers));
	blt_edit_start(&edit, type, &call->prober, removes, PG_GETARG_DATUM(0), Max(keys.length, 1));
	blt_key_array_adopt_family(&keys, &edit.family);
	for (; blt_key_array_next(&keys); answers += added != NULL ? keys.count : 0)
		blt_edit_apply(&edit, keys.hashes, keys.count, answers);
	return blt_edit_finish(&edit, &call->warned);
}

Datum
blt_add(FunctionCallInfo fcinfo, const BltFilterType *type)
{
	return edit_one(fcinfo, type, false);
}

Datum
blt_remove(FunctionCallInfo fcinfo, const BltFilterType *type)
{
	return edit_one(fcinfo, type, true);
}

Datum
blt_add_all(FunctionCallInfo fcinfo, const BltFilterType *type)
{
	return edit_all(fcinfo, type, false, NULL);
}

Datum
blt_remove_all(FunctionCallInfo fcinfo, const BltFilterType *type)
{
	return edit_all(fcinfo, type, true, NULL);
}

/*
 * The row (filter, added), where "added" may be NULL. heap_form_tuple gives only its header, since
 * that function's copy of a large filter could not be cancelled.
 */
static Datum
filter_and_answers(TupleDesc columns, const struct varlena *filter, const struct varlena *added)
{
	Datum stand_in = PointerGetDatum(cstring_to_text(""));
	HeapTupleHeader header =
		heap_form_tuple(columns, (Datum[]){stand_in, stand_in}, (bool[]){false, added == NULL})
			->t_data;
	size_t filter_end = header->t_hoff + VARSIZE(filter);
	size_t added_at = att_align_nominal(filter_end, TupleDescAttr(columns, 1)->attalign);
	size_t size = added != NULL ? added_at + VARSIZE(added) : filter_end;
	char *row = memcpy(palloc(size), header, header->t_hoff);

	HeapTupleHeaderSetDatumLength((HeapTupleHeader) row, size);
	blt_copy(row + header->t_hoff, filter, VARSIZE(filter));
	if (added != NULL)
	{
		memset(row + filter_end, 0, added_at - filter_end);
		blt_copy(row + added_at, added, VARSIZE(added));
	}
	return PointerGetDatum(row);
}

Datum
blt_add_each(FunctionCallInfo fcinfo, const BltFilterType *type)
{
	Datum added = PointerGetDatum(NULL);
	Datum filter = edit_all(fcinfo, type, false, &added);
	TupleDesc columns;

	if (fcinfo->isnull)
		PG_RETURN_NULL();
	get_call_result_type(fcinfo, NULL, &columns);
	return filter_and_answers(BlessTupleDesc(columns), PG_DETOAST_DATUM(filter),
							  (struct varlena *) DatumGetPointer(added));
}
