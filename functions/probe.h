/* Asking a value about keys. */
#ifndef BLT_FUNCTIONS_PROBE_H
#define BLT_FUNCTIONS_PROBE_H

#include "core/filter.h"
#include "filter/prober.h"

/* A type's SQL probes, by which the planner knows them whatever their names and schema. */
typedef struct BltProbeFunctions
{
	const BltReader *reader;
	PGFunction contains;
	PGFunction contained;
} BltProbeFunctions;

extern Datum blt_contains(FunctionCallInfo fcinfo, const BltReader *reader);
extern Datum blt_contained(FunctionCallInfo fcinfo, const BltReader *reader);
extern Datum blt_contains_each(FunctionCallInfo fcinfo, const BltReader *reader);
extern Datum blt_count(FunctionCallInfo fcinfo, const BltFilterType *type);

/* For at most BLT_BATCH keys, and a value that the site has just opened. */
extern void blt_probe_hashes(BltProber *prober, BltValue *value, const uint64 *hashes, size_t count,
							 bool *found);

#endif
