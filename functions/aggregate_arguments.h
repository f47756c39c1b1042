/* The arguments of an aggregate call, for a final function whose group had no rows. */
#ifndef BLT_AGGREGATE_ARGUMENTS_H
#define BLT_AGGREGATE_ARGUMENTS_H

#include "fmgr.h"

typedef struct BltAggregateArguments BltAggregateArguments;

/*
 * Finds the call that a final function serves. The function must do this on its first call, whether
 * or not it has a state then, and keep the result, which lives as long as its FmgrInfo.
 */
extern BltAggregateArguments *blt_aggregate_arguments(FunctionCallInfo fcinfo);

/*
 * Evaluates an argument, counted from 0. Gives NULL if the call has no such argument of this type,
 * or if its value depends on a row.
 */
extern NullableDatum blt_evaluate_argument(BltAggregateArguments *arguments, int position,
										   Oid type);

#endif
