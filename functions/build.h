/* The SQL functions that make a filter: T_agg's parts, T_build and T_empty. */
#ifndef BLT_FUNCTIONS_BUILD_H
#define BLT_FUNCTIONS_BUILD_H

#include "compat/server.h"
#include "core/filter.h"
#include "filter/spill.h"

extern Datum blt_agg_step(FunctionCallInfo fcinfo, const BltFilterType *type);
extern Datum blt_agg_combine(FunctionCallInfo fcinfo, const BltFilterType *type);
extern Datum blt_agg_final(FunctionCallInfo fcinfo, const BltFilterType *type);
extern Datum blt_build(FunctionCallInfo fcinfo, const BltFilterType *type);
extern Datum blt_empty(FunctionCallInfo fcinfo, const BltFilterType *type);

/* Where an aggregate's support function keeps its state. */
extern MemoryContext blt_aggregate_context(FunctionCallInfo fcinfo);

/*
 * The file for a new state of a hash aggregation, or NULL in any other. It is made on first use and
 * kept in *file, which must last as long as the function's FmgrInfo.
 */
extern BltSpillFile *blt_aggregate_spill_file(FunctionCallInfo fcinfo, BltSpillFile **file);

#endif
