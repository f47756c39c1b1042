#include "postgres.h"

#include "pg/probe.h"

#include "pg/key_array.h"

static inline void
end_scan(BltChunkScan *scan)
{
	if (unlikely(scan != NULL))
		blt_cache_end_scan(scan);
}

static pg_attribute_always_inline bool
answer(BltSite *site, const BltReader *reader, BltValue *value, Datum key)
{
	bool found;

	blt_hasher_aim(&site->hasher, &value->family);
	found = reader->probe(value, site->hasher.hash(&site->hasher, key));
	blt_site_check(site, value);
	return found;
}

/* Apart, so that probes of a value in memory do not pay for the scan. */
static pg_noinline bool
answer_from_disk(BltSite *site, Datum filter, Datum key)
{
	BltChunkScan *scan = NULL;
	bool found = answer(site, site->reader, blt_site_open_scanning(site, filter, 1, &scan), key);

	end_scan(scan);
	return found;
}

static pg_attribute_always_inline Datum
probe(FunctionCallInfo fcinfo, const BltReader *reader, int filter_argument, int key_argument)
{
	BltSite *site = blt_site(fcinfo, reader, key_argument);
	Datum filter = PG_GETARG_DATUM(filter_argument);
	Datum key = PG_GETARG_DATUM(key_argument);

	if (VARATT_IS_EXTERNAL_ONDISK(DatumGetPointer(filter)))
		PG_RETURN_BOOL(answer_from_disk(site, filter, key));
	PG_RETURN_BOOL(answer(site, reader, blt_site_open(site, filter, 1), key));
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

void
blt_probe_hashes(BltSite *site, BltValue *value, const uint64 *hashes, size_t count, bool *found)
{
	if (value->bytes != NULL)
		site->reader->probe_batch(value, hashes, count, found);
	else
		for (size_t i = 0; i < count; i++)
			found[i] = site->reader->probe(value, hashes[i]);
	blt_site_check(site, value);
}

Datum
blt_contains_each(FunctionCallInfo fcinfo, const BltReader *reader)
{
	BltSite *site = blt_array_site(fcinfo, reader, 1);
	BltChunkScan *scan = NULL;
	BltKeyArray keys;
	ArrayType *array;
	BltValue *value;
	BltFamily family;
	bool *answers;

	blt_key_array_init(&keys, site, PG_GETARG_DATUM(1));
	array = blt_answer_array(&keys, &answers);
	value = blt_site_open_scanning(site, PG_GETARG_DATUM(0), Max(keys.length, 1), &scan);
	family = value->family;
	blt_key_array_aim_or_adopt(&keys, &family);
	for (; blt_key_array_next(&keys); answers += keys.count)
		blt_probe_hashes(site, value, keys.hashes, keys.count, answers);
	end_scan(scan);
	PG_RETURN_ARRAYTYPE_P(array);
}

Datum
blt_count(FunctionCallInfo fcinfo, const BltFilterType *type)
{
	BltSite *site = blt_site(fcinfo, type->reader, 1);
	BltChunkScan *scan = NULL;
	BltValue *value = blt_site_open_scanning(site, PG_GETARG_DATUM(0), 1, &scan);
	uint64 copies;

	blt_hasher_aim(&site->hasher, &value->family);
	copies = type->count(value, site->hasher.hash(&site->hasher, PG_GETARG_DATUM(1)));
	blt_site_check(site, value);
	end_scan(scan);
	PG_RETURN_INT64(copies);
}
