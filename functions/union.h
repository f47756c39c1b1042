/* The SQL functions that merge filters: T_union, and T_union_agg's parts. */
#ifndef BLT_FUNCTIONS_UNION_H
#define BLT_FUNCTIONS_UNION_H

#include "compat/server.h"
#include "core/filter.h"

extern Datum blt_union(FunctionCallInfo fcinfo, const BltFilterType *type);

/* Also the combine function: a state travels as the union so far. */
extern Datum blt_union_step(FunctionCallInfo fcinfo, const BltFilterType *type);
extern Datum blt_union_final(FunctionCallInfo fcinfo, const BltFilterType *type);

#endif
