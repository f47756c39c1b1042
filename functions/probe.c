/* The SQL functions that ask a value about keys: @>, <@, T_contains_each and T_count. */
#include "postgres.h"

#include "functions/probe.h"

#include "functions/call.h"

static inline void
end_scan(BltChunkScan *scan)
{
	if (unlikely(scan != NULL))
		blt_cache_end_scan(scan);
}

static pg_attribute_always_inline bool
answer(BltProber *prober, const BltReader *reader, BltValue *value, Datum key)
{
	bool found;

	blt_hasher_set_family(&prober->hasher, &value->family);
	found = reader->probe(value, prober->hasher.hash(&prober->hasher, key));
	blt_prober_check(prober, value);
	return found;
}

/* Apart, so that probes of a value in memory do not pay for the scan. */
static pg_noinline bool
answer_from_disk(BltProber *prober, Datum filter, Datum key)
{
	BltChunkScan *scan = NULL;
	bool found =
		answer(prober, prober->reader, blt_prober_open_scanning(prober, filter, 1, &scan), key);

	end_scan(scan);
	return found;
}

static pg_attribute_always_inline Datum
probe(FunctionCallInfo fcinfo, const BltReader *reader, int filter_argument, int key_argument)
{
	BltProber *prober = &blt_key_call(fcinfo, reader, key_argument)->prober;
	Datum filter = PG_GETARG_DATUM(filter_argument);
	Datum key = PG_GETARG_DATUM(key_argument);

	if (VARATT_IS_EXTERNAL_ONDISK(DatumGetPointer(filter)))
		PG_RETURN_BOOL(answer_from_disk(prober, filter, key));
	PG_RETURN_BOOL(answer(prober, reader, blt_prober_open(prober, filter, 1), key));
}

Datum
blt_contains(FunctionCallInfo fcinfo, const BltReader *reader)
{
	return probe(fcinfo, reader, 0, 1);
}

Datum
blt_contained(FunctionCallInfo fcinfo, const BltReader *reader)
{
	return probe(fcinfo, reader, 1, 0);
}

Datum
blt_contains_each(FunctionCallInfo fcinfo, const BltReader *reader)
{
	BltKeyArray keys;
	BltProber *prober = &blt_array_call(fcinfo, reader, 1, &keys)->prober;
	BltChunkScan *scan = NULL;
	ArrayType *array;
	BltValue *value;
	BltFamily family;
	bool *answers;

	array = blt_answer_array(&keys, &answers);
	value = blt_prober_open_scanning(prober, PG_GETARG_DATUM(0), Max(keys.length, 1), &scan);
	family = value->family;
	blt_key_array_adopt_family(&keys, &family);
	for (; blt_key_array_next(&keys); answers += keys.count)
		blt_probe_hashes(prober, value, keys.hashes, keys.count, answers);
	end_scan(scan);
	PG_RETURN_ARRAYTYPE_P(array);
}

Datum
blt_count(FunctionCallInfo fcinfo, const BltFilterType *type)
{
	BltProber *prober = &blt_key_call(fcinfo, type->reader, 1)->prober;
	BltChunkScan *scan = NULL;
	BltValue *value = blt_prober_open_scanning(prober, PG_GETARG_DATUM(0), 1, &scan);
	uint64 copies;

	blt_hasher_set_family(&prober->hasher, &value->family);
	copies = type->dynamic->count(value, prober->hasher.hash(&prober->hasher, PG_GETARG_DATUM(1)));
	blt_prober_check(prober, value);
	end_scan(scan);
	PG_RETURN_INT64(copies);
}
