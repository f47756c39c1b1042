/* What a call site that takes keys keeps from one call to the next. */
#ifndef BLT_SITE_H
#define BLT_SITE_H

#include "pg/cache.h"
#include "pg/compat.h"
#include "pg/hasher.h"

typedef struct BltSite
{
	const BltReader *reader;
	BltHasher hasher;
	BltCacheHint hint;

	/*
	 * The last value in memory, and a copy of its header and head. An address may hold another
	 * value by the next call, but any value of this size with this front passes the same checks.
	 */
	BltValue value;
	size_t size;
	uint8 *front;
	size_t front_size;

	/* The array type's element, where the site takes arrays of keys. */
	int16 element_length;
	bool element_by_value;
	char element_alignment;

	bool warned; /* of a rate over twice the target */
} BltSite;

extern void blt_site_init(BltSite *site, const BltReader *reader, Oid key_type, Oid collation,
						  MemoryContext context);

extern BltSite *blt_new_site(FunctionCallInfo fcinfo, const BltReader *reader, int key_argument,
							 bool is_array);

/* The site of a function whose given argument is a key. */
static inline BltSite *
blt_site(FunctionCallInfo fcinfo, const BltReader *reader, int key_argument)
{
	BltSite *site = fcinfo->flinfo->fn_extra;

	return likely(site != NULL) ? site : blt_new_site(fcinfo, reader, key_argument, false);
}

/* The same where it is an array of keys. */
static inline BltSite *
blt_array_site(FunctionCallInfo fcinfo, const BltReader *reader, int keys_argument)
{
	BltSite *site = fcinfo->flinfo->fn_extra;

	return site != NULL ? site : blt_new_site(fcinfo, reader, keys_argument, true);
}

extern BltValue *blt_site_open_other(BltSite *site, struct varlena *raw, size_t probes);

/*
 * Opens a value for about this many probes, at least one. It is good until any site opens one.
 * "scan" is as for blt_cache_open.
 */
static inline BltValue *
blt_site_open_scanning(BltSite *site, Datum datum, size_t probes, BltChunkScan **scan)
{
	struct varlena *raw = (struct varlena *) DatumGetPointer(datum);

	if (VARATT_IS_EXTERNAL_ONDISK(raw))
		return blt_cache_open(site->reader, raw, probes, &site->hint, scan);
	if (VARATT_IS_EXTERNAL(raw) || VARATT_IS_COMPRESSED(raw) ||
		VARSIZE_ANY_EXHDR(raw) != site->size ||
		memcmp(VARDATA_ANY(raw), site->front, site->front_size) != 0)
		return blt_site_open_other(site, raw, probes);
	site->value.head = site->value.bytes =
		(uint8 *) VARDATA_ANY(raw) + (site->size - site->value.size);
	return &site->value;
}

static inline BltValue *
blt_site_open(BltSite *site, Datum datum, size_t probes)
{
	return blt_site_open_scanning(site, datum, probes, NULL);
}

extern void blt_site_raise_fault(const BltSite *site, BltValue *value);

/* Call it after probing: raises XX001 if a probe met damage. */
static inline void
blt_site_check(const BltSite *site, BltValue *value)
{
	if (unlikely(value->fault != NULL))
		blt_site_raise_fault(site, value);
}

#endif
