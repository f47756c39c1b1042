/* A false Assert, and a call of a false BLT_ASSERT, for scripts/test-checks. */
#include "postgres.h"

#include "fmgr.h"

extern void blt_planted_in_core(bool holds);

PG_FUNCTION_INFO_V1(blt_planted);
Datum
blt_planted(PG_FUNCTION_ARGS)
{
	Assert(PG_GETARG_BOOL(0));
	blt_planted_in_core(PG_GETARG_BOOL(1));
	PG_RETURN_VOID();
}
