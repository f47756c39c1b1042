#include "postgres.h"

#include "functions/edit.h"

#include "access/htup_details.h"
#include "funcapi.h"
#include "utils/builtins.h"

#include "filter/shape.h"
#include "functions/probe.h"
#include "keys/array.h"
#include "storage/result.h"
#include "storage/stored.h"

/* A filter that is read as it is stored until a key changes it, and only then is copied. */
typedef struct Edit
{
	const BltFilterType *type;
	BltProber *prober;
	bool removes;
	Datum original;
	BltValue *value; /* the original's, until the first change */
	BltFamily family;
	BltResult result;
} Edit;

static void
start_edit(Edit *edit, const BltFilterType *type, BltProber *prober, bool removes, Datum filter,
		   size_t key_count)
{
	*edit = (Edit){.type = type, .prober = prober, .removes = removes, .original = filter};

	/*
	 * Keys that call for all of the value get a private copy: the cache would keep each version
	 * that a loop of updates leaves behind. Where every key changes it, the metadata is enough for
	 * now.
	 */
	if ((removes || !type->counts_copies) &&
		(key_count - 1) * BLT_SLICE_COST_BYTES >= blt_stored_size(filter))
		filter = PointerGetDatum(PG_DETOAST_DATUM_PACKED(filter));
	edit->value = blt_prober_open(prober, filter, 1);
	edit->family = edit->value->family;
}

static bool
changes_original(Edit *edit, const uint64 *hashes, size_t count)
{
	bool found[BLT_BATCH];

	if (edit->type->counts_copies && !edit->removes)
		return true;
	blt_probe_hashes(edit->prober, edit->value, hashes, count, found);
	return memchr(found, edit->removes, count) != NULL;
}

/* For added keys, sets added[i] to whether key i changed the filter. */
static void
apply(Edit *edit, const uint64 *hashes, size_t count, bool *added)
{
	BltResult *result = &edit->result;

	if (edit->value != NULL)
	{
		if (!changes_original(edit, hashes, count))
		{
			memset(added, false, count);
			return;
		}
		if (edit->value->bytes != NULL)
			blt_result_copy(result, edit->type->reader, &edit->family, edit->value);
		else
			blt_result_open(result, edit->type->reader, &edit->family, edit->original);
		edit->value = NULL;
	}
	if (edit->removes)
		edit->type->remove(&result->body, hashes, count);
	else
		blt_result_check(result, edit->type->add(&result->body, hashes, count, added),
						 BLT_SHARD_HINT);
}

static Datum
finish_edit(Edit *edit)
{
	BltValue changed;

	if (edit->value != NULL)
	{
		blt_warn_if_overfull(edit->type->reader, edit->value, &edit->prober->warned);
		return edit->original;
	}
	if (edit->type->seal != NULL)
		edit->type->seal(&edit->result.body);
	if (edit->removes && edit->type->shrink != NULL)
		edit->type->shrink(&edit->result.body);
	changed = blt_result_view(&edit->result);
	blt_warn_if_overfull(edit->type->reader, &changed, &edit->prober->warned);
	return blt_result_datum(&edit->result);
}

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
	BltProber *prober;
	uint64 hash;
	bool added;
	Edit edit;

	if (nothing_to_edit(fcinfo))
		return PG_GETARG_DATUM(0);
	prober = blt_key_call(fcinfo, type->reader, 1);
	start_edit(&edit, type, prober, removes, PG_GETARG_DATUM(0), 1);
	blt_hasher_adopt_family(&prober->hasher, &edit.family, key);
	hash = prober->hasher.hash(&prober->hasher, key);
	apply(&edit, &hash, 1, &added);
	return finish_edit(&edit);
}

/* If "added" is given, sets it to a boolean[] of whether each key changed the filter. */
static Datum
edit_all(FunctionCallInfo fcinfo, const BltFilterType *type, bool removes, Datum *added)
{
	bool unwanted[BLT_BATCH];
	bool *answers = unwanted;
	BltKeyArray keys;
	Edit edit;

	if (nothing_to_edit(fcinfo))
		return PG_GETARG_DATUM(0);
	blt_key_array_init(&keys, blt_array_call(fcinfo, type->reader, 1), PG_GETARG_DATUM(1));
	if (added != NULL)
		*added = PointerGetDatum(blt_answer_array(&keys, &answers));
	start_edit(&edit, type, keys.prober, removes, PG_GETARG_DATUM(0), Max(keys.length, 1));
	blt_key_array_adopt_family(&keys, &edit.family);
	for (; blt_key_array_next(&keys); answers += added != NULL ? keys.count : 0)
		apply(&edit, keys.hashes, keys.count, answers);
	return finish_edit(&edit);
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
