/* The slow paths of a prober: opening a value that it has not just seen, and reporting damage. */
#include "postgres.h"

#include "filter/prober.h"

#include "access/detoast.h"

#include "storage/stored.h"

void
blt_prober_init(BltProber *prober, const BltReader *reader, Oid key_type, Oid collation,
				MemoryContext context)
{
	*prober =
		(BltProber){.reader = reader, .size = SIZE_MAX, .checked = MemoryContextAlloc(context, 0)};
	blt_hasher_init(&prober->hasher, key_type, collation, reader->exact, context);
}

BltValue *
blt_prober_open_other(BltProber *prober, struct varlena *raw, size_t probes)
{
	size_t checked_size;

	if (VARATT_IS_EXTERNAL_INDIRECT(raw))
	{
		struct varatt_indirect indirect;

		VARATT_EXTERNAL_GET_POINTER(indirect, raw);
		return blt_prober_open(prober, PointerGetDatum(indirect.pointer), probes);
	}
	if (VARATT_IS_COMPRESSED(raw))
		return blt_cache_open(prober->reader, raw, probes, &prober->hint, NULL);

	prober->size = SIZE_MAX;
	blt_open_whole(prober->reader, PointerGetDatum(raw), &prober->value);
	checked_size = VARSIZE_ANY_EXHDR(raw) - prober->value.size + prober->value.meta_size;
	if (checked_size != prober->checked_size)
		prober->checked = repalloc(prober->checked, checked_size);
	prober->checked_size = checked_size;
	memcpy(prober->checked, VARDATA_ANY(raw), checked_size);
	prober->size = VARSIZE_ANY_EXHDR(raw);
	return &prober->value;
}

void
blt_prober_raise_fault(const BltProber *prober, BltValue *value)
{
	const char *phrase = value->fault;

	value->fault = NULL;
	blt_check_stored(prober->reader, phrase);
}

void
blt_probe_hashes(BltProber *prober, BltValue *value, const uint64 *hashes, size_t count,
				 bool *found)
{
	Assert(count <= BLT_BATCH);
	Assert(value->bytes != NULL || value->fetch != NULL);
	if (value->bytes != NULL)
		prober->reader->probe_batch(value, hashes, count, found);
	else
		for (size_t i = 0; i < count; i++)
			found[i] = prober->reader->probe(value, hashes[i]);
	blt_prober_check(prober, value);
}
