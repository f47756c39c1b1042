/* Returns the members of a list as the rows of a set-returning function, one for each call. */
#ifndef BLT_ROWS_H
#define BLT_ROWS_H

#include "funcapi.h"

/*
 * This is the whole body of such a function. It calls "list" once, in memory that lasts until the
 * last row. "make_row" turns a member into a row that has the function's OUT columns.
 */
static inline Datum
blt_return_rows(FunctionCallInfo fcinfo, List *(*list)(FunctionCallInfo fcinfo),
				Datum (*make_row)(const void *member, TupleDesc columns))
{
	FuncCallContext *calls;
	Datum row;

	if (SRF_IS_FIRSTCALL())
	{
		MemoryContext caller;

		calls = SRF_FIRSTCALL_INIT();
		caller = MemoryContextSwitchTo(calls->multi_call_memory_ctx);
		get_call_result_type(fcinfo, NULL, &calls->tuple_desc);
		BlessTupleDesc(calls->tuple_desc);
		calls->user_fctx = list(fcinfo);
		MemoryContextSwitchTo(caller);
	}
	calls = SRF_PERCALL_SETUP();
	if (calls->call_cntr == (uint64) list_length(calls->user_fctx))
		SRF_RETURN_DONE(calls);
	row = make_row(list_nth(calls->user_fctx, (int) calls->call_cntr), calls->tuple_desc);
	SRF_RETURN_NEXT(calls, row);
}

#endif
