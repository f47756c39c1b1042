#include "postgres.h"

#include "planner/planner.h"

#include "utils/guc.h"

static bool enable_batch_scan = true;

void
blt_planner_init(const BltProbeFunctions *const *types)
{
	DefineCustomBoolVariable("bloomtype.enable_batch_scan", "Enables batch scans.", NULL,
							 &enable_batch_scan, true, PGC_USERSET, 0, NULL, NULL, NULL);
}

PG_FUNCTION_INFO_V1(blt_probe_support);
Datum
blt_probe_support(PG_FUNCTION_ARGS)
{
	PG_RETURN_POINTER(NULL);
}

PG_FUNCTION_INFO_V1(blt_probe_sel);
Datum
blt_probe_sel(PG_FUNCTION_ARGS)
{
	PG_RETURN_FLOAT8(0.05);
}

PG_FUNCTION_INFO_V1(blt_probe_joinsel);
Datum
blt_probe_joinsel(PG_FUNCTION_ARGS)
{
	PG_RETURN_FLOAT8(0.01);
}
