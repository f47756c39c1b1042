/* The handler of bloomtype_sliced, and the function of the operator that its scans are given. */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/datum.h"
#include "utils/memutils.h"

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

/* The keys of a call site's last call, with their hashes for the families met since. */
typedef struct KnownKeys
{
	MemoryContext memory;
	BltKeySet keys; /* its array is 0 while there are none */
} KnownKeys;

/* A recheck gives the same keys for row after row, so they are hashed only when they change. */
static KnownKeys *
keys_of_call(FunctionCallInfo fcinfo)
{
	KnownKeys *known = fcinfo->flinfo->fn_extra;
	const Datum array = PointerGetDatum(PG_GETARG_ARRAYTYPE_P(1));
	MemoryContext caller;

	if (known == NULL)
	{
		known = MemoryContextAllocZero(fcinfo->flinfo->fn_mcxt, sizeof(KnownKeys));
		known->memory =
			AllocSetContextCreate(fcinfo->flinfo->fn_mcxt, "bloomtype keys", ALLOCSET_SMALL_SIZES);
		fcinfo->flinfo->fn_extra = known;
	}
	if (known->keys.array != 0 && datumIsEqual(known->keys.array, array, false, -1))
		return known;
	known->keys.array = 0;
	MemoryContextReset(known->memory);
	caller = MemoryContextSwitchTo(known->memory);
	blt_key_set_init(&known->keys, datumCopy(array, false, -1), PG_GET_COLLATION());
	MemoryContextSwitchTo(caller);
	return known;
}

static const BltKeyHashes *
hashes_for_family(KnownKeys *known, const BltFamily *family)
{
	const BltKeyHashes *hashes = blt_key_set_find(&known->keys, family);
	MemoryContext caller;

	if (hashes != NULL)
		return hashes;
	caller = MemoryContextSwitchTo(known->memory);
	hashes = blt_key_set_add(&known->keys, family);
	MemoryContextSwitchTo(caller);
	return hashes;
}

/* A plan that was made from @> names this, but never calls it. */
PG_FUNCTION_INFO_V1(blt_bloom_may_contain_any);
Datum
blt_bloom_may_contain_any(PG_FUNCTION_ARGS)
{
	struct varlena *stored = PG_GETARG_RAW_VARLENA_P(0);
	BltCacheHint hint = {0};
	BltValue in_memory;
	BltValue *value = &in_memory;
	const BltKeyHashes *hashes;
	KnownKeys *known = keys_of_call(fcinfo);

	if (known->keys.is_empty)
		PG_RETURN_BOOL(false);
	if (VARATT_IS_EXTERNAL_ONDISK(stored))
		value = blt_cache_open(&blt_bloom_reader, stored, 1, &hint, NULL);
	else
		blt_open_whole(&blt_bloom_reader, PointerGetDatum(stored), value);

	hashes = hashes_for_family(known, &value->family);
	for (size_t i = 0; !hashes->is_refused && i < hashes->count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		if (blt_bloom_reader.probe(value, hashes->hashes[i]))
			PG_RETURN_BOOL(true);
	}
	PG_RETURN_BOOL(hashes->is_refused);
}
