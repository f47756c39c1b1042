/*
 * Adds hashes to a filter or removes them. The filter is probed as it is stored until a key changes
 * it, and only then is copied, since an UPDATE does not store an unchanged Datum again.
 */
#include "postgres.h"

#include "filter/edit.h"

#include "filter/overfull.h"
#include "storage/stored.h"

void
blt_edit_start(BltEdit *edit, const BltFilterType *type, BltProber *prober, bool removes,
			   Datum filter, size_t key_count)
{
	Assert(type->dynamic != NULL && (!removes || type->dynamic->remove != NULL));
	Assert(prober->reader == type->reader && key_count >= 1);
	*edit = (BltEdit){.type = type, .prober = prober, .removes = removes, .original = filter};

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
changes_original(BltEdit *edit, const uint64 *hashes, size_t count)
{
	bool found[BLT_BATCH];

	if (edit->type->counts_copies && !edit->removes)
		return true;
	blt_probe_hashes(edit->prober, edit->value, hashes, count, found);
	return memchr(found, edit->removes, count) != NULL;
}

void
blt_edit_apply(BltEdit *edit, const uint64 *hashes, size_t count, bool *added)
{
	BltResult *result = &edit->result;

	Assert(count <= BLT_BATCH && edit->family.kind != BLT_KIND_NONE);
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
		edit->type->dynamic->remove(&result->body, hashes, count);
	else
		blt_result_check(result, edit->type->dynamic->add(&result->body, hashes, count, added),
						 BLT_SHARD_HINT);
}

Datum
blt_edit_finish(BltEdit *edit, bool *warned)
{
	BltValue changed;

	if (edit->value != NULL)
	{
		blt_warn_if_overfull(edit->type->reader, edit->value, warned);
		return edit->original;
	}
	if (edit->type->dynamic->seal != NULL)
		edit->type->dynamic->seal(&edit->result.body);
	if (edit->removes && edit->type->dynamic->shrink != NULL)
		edit->type->dynamic->shrink(&edit->result.body);
	changed = blt_result_view(&edit->result);
	blt_warn_if_overfull(edit->type->reader, &changed, warned);
	return blt_result_datum(&edit->result);
}
