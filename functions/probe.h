/* Asking a value about keys. */
#ifndef BLT_FUNCTIONS_PROBE_H
#define BLT_FUNCTIONS_PROBE_H

#include "compat/server.h"
#include "core/filter.h"

extern Datum blt_contains(FunctionCallInfo fcinfo, const BltReader *reader);
extern Datum blt_contained(FunctionCallInfo fcinfo, const BltReader *reader);
extern Datum blt_contains_each(FunctionCallInfo fcinfo, const BltReader *reader);
extern Datum blt_count(FunctionCallInfo fcinfo, const BltFilterType *type);

#endif
