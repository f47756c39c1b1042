/* What the SQL functions read from their calls, and keep in fn_extra from one call to the next. */
#include "postgres.h"

#include "functions/call.h"

#include "catalog/pg_type.h"
#include "utils/lsyscache.h"

#include "filter/shape.h"

BltKeyCall *
blt_new_key_call(FunctionCallInfo fcinfo, const BltReader *reader, int key_argument, bool is_array)
{
	Oid type = reader->exact ? INT8OID : get_fn_expr_argtype(fcinfo->flinfo, key_argument);
	MemoryContext context = fcinfo->flinfo->fn_mcxt;
	BltKeyCall call = {0};

	if (is_array && !reader->exact)
		type = get_base_element_type(type);
	blt_prober_init(&call.prober, reader, type, PG_GET_COLLATION(), context);
	if (is_array)
		get_typlenbyvalalign(type, &call.element.length, &call.element.by_value,
							 &call.element.alignment);
	fcinfo->flinfo->fn_extra =
		memcpy(MemoryContextAlloc(context, sizeof(call)), &call, sizeof(call));
	return fcinfo->flinfo->fn_extra;
}

BltKeyCall *
blt_array_call(FunctionCallInfo fcinfo, const BltReader *reader, int keys_argument,
			   BltKeyArray *keys)
{
	BltKeyCall *call = fcinfo->flinfo->fn_extra;

	if (call == NULL)
		call = blt_new_key_call(fcinfo, reader, keys_argument, true);
	if (!PG_ARGISNULL(keys_argument))
		blt_key_array_init(keys, &call->prober.hasher, call->element,
						   PG_GETARG_DATUM(keys_argument));
	return call;
}

bool *
blt_warned_flag(FunctionCallInfo fcinfo)
{
	if (fcinfo->flinfo->fn_extra == NULL)
		fcinfo->flinfo->fn_extra = MemoryContextAllocZero(fcinfo->flinfo->fn_mcxt, sizeof(bool));
	return fcinfo->flinfo->fn_extra;
}

BltShape
blt_shape_arguments(FunctionCallInfo fcinfo, int fpr_argument, int layout_argument)
{
	int capacity_argument = fpr_argument + 1;
	BltShape shape = {.fpr = BLT_DEFAULT_FPR};

	if (fpr_argument < PG_NARGS())
	{
		if (PG_ARGISNULL(fpr_argument))
			ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("fpr must not be null"));
		shape.fpr = blt_checked_fpr(PG_GETARG_FLOAT8(fpr_argument));
	}
	if (capacity_argument < PG_NARGS() && !PG_ARGISNULL(capacity_argument))
	{
		shape.capacity = blt_checked_capacity(PG_GETARG_INT64(capacity_argument));
		shape.fixed = true;
	}
	if (layout_argument < PG_NARGS() && !PG_ARGISNULL(layout_argument))
		shape.layout = blt_parse_layout(PG_GETARG_TEXT_PP(layout_argument));
	return shape;
}
