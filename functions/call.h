/* What the SQL functions read from their calls, and keep in fn_extra from one call to the next. */
#ifndef BLT_FUNCTIONS_CALL_H
#define BLT_FUNCTIONS_CALL_H

#include "core/filter.h"
#include "filter/prober.h"
#include "keys/array.h"

/* The fn_extra of a function that takes a key, or an array of keys. */
typedef struct BltKeyCall
{
	BltProber prober;
	BltElementType element; /* if it takes an array */
	bool warned;			/* of a rate over twice the target */
} BltKeyCall;

extern BltKeyCall *blt_new_key_call(FunctionCallInfo fcinfo, const BltReader *reader,
									int key_argument, bool is_array);

/* For a function whose given argument is a key. */
static inline BltKeyCall *
blt_key_call(FunctionCallInfo fcinfo, const BltReader *reader, int key_argument)
{
	BltKeyCall *call = fcinfo->flinfo->fn_extra;

	return likely(call != NULL) ? call : blt_new_key_call(fcinfo, reader, key_argument, false);
}

/* For one whose given argument is an array of keys. Unless that is NULL, starts "keys" on it. */
extern BltKeyCall *blt_array_call(FunctionCallInfo fcinfo, const BltReader *reader,
								  int keys_argument, BltKeyArray *keys);

/* The flag of blt_warn_if_overfull, for a function that has no other use for fn_extra. */
extern bool *blt_warned_flag(FunctionCallInfo fcinfo);

/*
 * Reads fpr and then capacity from one argument on, and the layout from another. Those that the
 * function lacks get their defaults. Raises 22023 for a bad one.
 */
extern BltShape blt_shape_arguments(FunctionCallInfo fcinfo, int fpr_argument, int layout_argument);

#endif
