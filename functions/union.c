/* The SQL functions that merge filters: T_union, and T_union_agg's support functions. */
#include "postgres.h"

#include "functions/union.h"

#include "filter/builder.h"
#include "filter/union.h"
#include "functions/build.h"
#include "functions/call.h"

Datum
blt_union(FunctionCallInfo fcinfo, const BltFilterType *type)
{
	BltUnion *merging = blt_union_start(type, CurrentMemoryContext, NULL);

	blt_union_add(merging, PG_GETARG_DATUM(0));
	blt_union_add(merging, PG_GETARG_DATUM(1));
	return blt_union_result(merging, blt_warned_flag(fcinfo));
}

Datum
blt_union_step(FunctionCallInfo fcinfo, const BltFilterType *type)
{
	BltUnion *merging;

	if (PG_ARGISNULL(1))
	{
		fcinfo->isnull = PG_ARGISNULL(0);
		return PG_GETARG_DATUM(0);
	}
	if (PG_ARGISNULL(0))
	{
		BltSpillFile *spill = fcinfo->flinfo->fn_extra;

		merging = blt_union_start(type, blt_aggregate_context(fcinfo),
								  blt_aggregate_spill_file(fcinfo, &spill));
		fcinfo->flinfo->fn_extra = spill;
	}
	else
		merging = (BltUnion *) PG_GETARG_POINTER(0);
	blt_union_add_copy(merging, PG_GETARG_DATUM(1));
	PG_RETURN_POINTER(merging);
}

PG_FUNCTION_INFO_V1(blt_union_serialize);
Datum
blt_union_serialize(PG_FUNCTION_ARGS)
{
	bool warned = true;

	return blt_union_result((const BltUnion *) PG_GETARG_POINTER(0), &warned);
}

Datum
blt_union_final(FunctionCallInfo fcinfo, const BltFilterType *type)
{
	if (PG_ARGISNULL(0))
		return blt_default_empty(type);
	return blt_union_result((const BltUnion *) PG_GETARG_POINTER(0), blt_warned_flag(fcinfo));
}
