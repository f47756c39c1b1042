/*
 * The values on disk that this transaction probes. Each is read by slices until those have cost as
 * much as reading all of it would, and from then on is kept in memory, if there is room.
 */
#ifndef BLT_STORAGE_CACHE_H
#define BLT_STORAGE_CACHE_H

#include "core/value.h"

typedef struct BltChunkScan BltChunkScan;

/* Finding one slice takes about as long as reading this much of a value in order. */
#define BLT_SLICE_COST_BYTES ((size_t) 24 * 1024)

/* What a caller remembers, to find its last value again without a lookup. Start it zeroed. */
typedef struct BltCacheHint
{
	struct BltCacheEntry *entry;
	uint64 epoch;
} BltCacheHint;

/*
 * Opens a value that is out of line or compressed, for about this many probes. The result is good
 * until the next call.
 *
 * "scan" may be NULL. If not, a value that is new to the cache may leave a scan there, which makes
 * its probes cheaper. The caller ends that scan after the last of them, and before it opens
 * another value.
 */
extern BltValue *blt_cache_open(const BltReader *reader, struct varlena *stored, size_t probes,
								BltCacheHint *hint, BltChunkScan **scan);

extern void blt_cache_end_scan(BltChunkScan *scan);

/*
 * Notes that a caller who can bypass the cache has met this value, and reads nothing. Returns true
 * if the value is in memory, or has been met often enough that it should be.
 */
extern bool blt_cache_note_visit(const BltReader *reader, struct varlena *stored);

/* Defines bloomtype.cache_size. Call it once, when the library is loaded. */
extern void blt_cache_init(void);

#endif
