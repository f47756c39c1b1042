/*
 * Probes values of one type with keys of one SQL type. A SQL function, a scan and the planner each
 * keep a prober, which remembers the value that it last opened.
 *
 * Open a value, set the hasher to the value's family, hash the keys, and probe.
 */
#ifndef BLT_FILTER_PROBER_H
#define BLT_FILTER_PROBER_H

#include "compat/server.h"
#include "keys/hasher.h"
#include "storage/cache.h"

typedef struct BltProber
{
	const BltReader *reader;
	BltHasher hasher;
	BltCacheHint hint;

	/*
	 * The last value in memory, and a copy of its header and metadata. An address may hold another
	 * value by the next call, but any value of this size that starts so passes the same checks.
	 */
	BltValue value;
	size_t size;
	uint8 *checked;
	size_t checked_size;
} BltProber;

extern void blt_prober_init(BltProber *prober, const BltReader *reader, Oid key_type, Oid collation,
							MemoryContext context);

extern BltValue *blt_prober_open_other(BltProber *prober, struct varlena *raw, size_t probes);

/*
 * Opens a value for about this many probes, at least one. It is good until any prober opens one.
 * "scan" is as for blt_cache_open.
 */
static inline BltValue *
blt_prober_open_scanning(BltProber *prober, Datum datum, size_t probes, BltChunkScan **scan)
{
	struct varlena *raw = (struct varlena *) DatumGetPointer(datum);

	Assert(probes >= 1);
	if (VARATT_IS_EXTERNAL_ONDISK(raw))
		return blt_cache_open(prober->reader, raw, probes, &prober->hint, scan);
	if (VARATT_IS_EXTERNAL(raw) || VARATT_IS_COMPRESSED(raw) ||
		VARSIZE_ANY_EXHDR(raw) != prober->size ||
		memcmp(VARDATA_ANY(raw), prober->checked, prober->checked_size) != 0)
		return blt_prober_open_other(prober, raw, probes);
	prober->value.meta = prober->value.bytes =
		(uint8 *) VARDATA_ANY(raw) + (prober->size - prober->value.size);
	return &prober->value;
}

static inline BltValue *
blt_prober_open(BltProber *prober, Datum datum, size_t probes)
{
	return blt_prober_open_scanning(prober, datum, probes, NULL);
}

extern void blt_prober_raise_fault(const BltProber *prober, BltValue *value);

/* Call it after probing: raises XX001 if a probe met damage. */
static inline void
blt_prober_check(const BltProber *prober, BltValue *value)
{
	if (unlikely(value->fault != NULL))
		blt_prober_raise_fault(prober, value);
}

/* For at most BLT_BATCH keys, and a value that the prober has just opened. Checks for damage. */
extern void blt_probe_hashes(BltProber *prober, BltValue *value, const uint64 *hashes, size_t count,
							 bool *found);

#endif
