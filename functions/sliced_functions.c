/* The handler of bloomtype_sliced, and the function of the operator that its scans are given. */
#include "postgres.h"

#include "miscadmin.h"

#include "compat/server.h"
#include "core/bloom/bloom.h"
#include "sliced/am.h"
#include "sliced/key_set.h"
#include "storage/cache.h"
#include "storage/stored.h"

PG_FUNCTION_INFO_V1(blt_sliced_handler);
Datum
blt_sliced_handler(PG_FUNCTION_ARGS)
{
	PG_RETURN_POINTER(blt_sliced_routine());
}

/* A plan that the planner made from @> never calls this, since it rechecks with @> itself. */
PG_FUNCTION_INFO_V1(blt_bloom_may_contain_any);
Datum
blt_bloom_may_contain_any(PG_FUNCTION_ARGS)
{
	struct varlena *stored = PG_GETARG_RAW_VARLENA_P(0);
	BltCacheHint hint = {0};
	BltValue in_memory;
	BltValue *value = &in_memory;
	const BltKeyHashes *hashes;
	BltKeySet keys;

	blt_key_set_init(&keys, PG_GETARG_DATUM(1), PG_GET_COLLATION());
	if (keys.is_empty)
		PG_RETURN_BOOL(false);
	if (VARATT_IS_EXTERNAL_ONDISK(stored))
		value = blt_cache_open(&blt_bloom_reader, stored, 1, &hint, NULL);
	else
		blt_open_whole(&blt_bloom_reader, PointerGetDatum(stored), value);

	hashes = blt_key_set_add(&keys, &value->family);
	for (size_t i = 0; !hashes->is_refused && i < hashes->count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		if (blt_bloom_reader.probe(value, hashes->hashes[i]))
			PG_RETURN_BOOL(true);
	}
	PG_RETURN_BOOL(hashes->is_refused);
}
