/* The SQL functions that make a filter: T_agg's support functions, T_build and T_empty. */
#include "postgres.h"

#include "functions/build.h"

#include "catalog/pg_aggregate.h"
#include "catalog/pg_type.h"
#include "nodes/execnodes.h"
#include "nodes/nodeFuncs.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "filter/builder.h"
#include "filter/shape.h"
#include "functions/aggregate_arguments.h"
#include "functions/call.h"
#include "keys/family.h"

/* The arguments of T_agg's transition function. */
enum
{
	STEP_STATE,
	STEP_KEY,
	STEP_FPR,
	STEP_CAPACITY,
	STEP_LAYOUT
};

typedef struct StepExtra
{
	BltHasher hasher;
	bool shape_can_vary;
	BltSpillFile *spill;
} StepExtra;

typedef struct FinalExtra
{
	BltAggregateArguments *arguments;
	bool warned;
} FinalExtra;

MemoryContext
blt_aggregate_context(FunctionCallInfo fcinfo)
{
	MemoryContext context;

	if (!AggCheckCallContext(fcinfo, &context))
		elog(ERROR, "aggregate support function called outside an aggregate");
	return context;
}

BltSpillFile *
blt_aggregate_spill_file(FunctionCallInfo fcinfo, BltSpillFile **file)
{
	AggState *node = (AggState *) fcinfo->context;

	if (AggCheckCallContext(fcinfo, NULL) != AGG_CONTEXT_AGGREGATE ||
		node->curaggcontext != node->hashcontext)
		return NULL;
	if (*file == NULL)
		*file = blt_spill_file(node, fcinfo->flinfo->fn_mcxt);
	return *file;
}

static bool
shape_can_vary(FunctionCallInfo fcinfo)
{
	Aggref *call = AggGetAggref(fcinfo);

	for (int argument = STEP_FPR; argument < PG_NARGS(); argument++)
		if (call == NULL || !IsA(list_nth_node(TargetEntry, call->args, argument - 1)->expr, Const))
			return true;
	return false;
}

static Oid
transition_function(Oid aggregate)
{
	return GetSysCacheOid1(AGGFNOID, Anum_pg_aggregate_aggtransfn, ObjectIdGetDatum(aggregate));
}

/*
 * The key's own collation. That of the call mixes in the layout's, which can override or cancel a
 * nondeterministic one. A window does not say which of its calls this is, so the worst one counts.
 */
static Oid
key_collation(FunctionCallInfo fcinfo)
{
	Aggref *aggregate = AggGetAggref(fcinfo);
	Node *call = fcinfo->flinfo->fn_expr;
	ListCell *cell;

	if (aggregate != NULL)
		return exprCollation((Node *) linitial_node(TargetEntry, aggregate->args)->expr);
	if (AggCheckCallContext(fcinfo, NULL) != AGG_CONTEXT_WINDOW)
		return call != NULL && IsA(call, FuncExpr)
				   ? exprCollation(linitial(((FuncExpr *) call)->args))
				   : PG_GET_COLLATION();

	foreach (cell, ((WindowAggState *) fcinfo->context)->funcs)
	{
		WindowFunc *other = ((WindowFuncExprState *) lfirst(cell))->wfunc;
		Oid collation = transition_function(other->winfnoid) == fcinfo->flinfo->fn_oid
							? exprCollation(linitial(other->args))
							: InvalidOid;

		if (OidIsValid(collation) && !get_collation_isdeterministic(collation))
			return collation;
	}
	return InvalidOid;
}

static StepExtra *
step_extra(FunctionCallInfo fcinfo)
{
	FmgrInfo *function = fcinfo->flinfo;

	if (function->fn_extra == NULL)
	{
		StepExtra *extra = MemoryContextAllocZero(function->fn_mcxt, sizeof(StepExtra));

		blt_hasher_init(&extra->hasher, get_fn_expr_argtype(function, STEP_KEY),
						key_collation(fcinfo), false, function->fn_mcxt);
		extra->shape_can_vary = shape_can_vary(fcinfo);
		function->fn_extra = extra;
	}
	return function->fn_extra;
}

/* The group's builder, which is started with this shape or must have it already. */
static BltBuilder *
builder_of_shape(FunctionCallInfo fcinfo, const BltFilterType *type, const BltShape *shape,
				 BltSpillFile **spill)
{
	BltBuilder *builder;

	if (PG_ARGISNULL(STEP_STATE))
	{
		builder = blt_builder(type, shape, blt_aggregate_context(fcinfo));
		builder->spill = blt_aggregate_spill_file(fcinfo, spill);
		return builder;
	}
	builder = (BltBuilder *) PG_GETARG_POINTER(STEP_STATE);
	if (!blt_same_shape(shape, &builder->shape))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("the parameters of %s_agg must be the same for every row of a group",
					   type->reader->name),
				errhint("Use constants, or add the parameters to GROUP BY."));
	return builder;
}

static pg_noinline BltBuilder *
checked_builder(FunctionCallInfo fcinfo, const BltFilterType *type)
{
	BltShape shape = blt_shape_arguments(fcinfo, STEP_FPR, STEP_LAYOUT);

	return builder_of_shape(fcinfo, type, &shape, &step_extra(fcinfo)->spill);
}

Datum
blt_agg_step(FunctionCallInfo fcinfo, const BltFilterType *type)
{
	BltBuilder *builder = (BltBuilder *) PG_GETARG_POINTER(STEP_STATE);
	StepExtra *extra = fcinfo->flinfo->fn_extra;
	Datum key = PG_GETARG_DATUM(STEP_KEY);

	if (unlikely(PG_ARGISNULL(STEP_STATE) || extra == NULL || extra->shape_can_vary))
	{
		builder = checked_builder(fcinfo, type);
		extra = fcinfo->flinfo->fn_extra;
	}
	if (!PG_ARGISNULL(STEP_KEY))
	{
		blt_hasher_adopt_family(&extra->hasher, &builder->family, key);
		blt_builder_add(builder, extra->hasher.hash(&extra->hasher, key));
	}
	PG_RETURN_POINTER(builder);
}

PG_FUNCTION_INFO_V1(blt_agg_serialize);
Datum
blt_agg_serialize(PG_FUNCTION_ARGS)
{
	PG_RETURN_BYTEA_P(blt_builder_serialize((BltBuilder *) PG_GETARG_POINTER(0)));
}

/* A deserialized state goes only to a combine function, so it stays as it is, but for alignment. */
PG_FUNCTION_INFO_V1(blt_agg_deserialize);
Datum
blt_agg_deserialize(PG_FUNCTION_ARGS)
{
	PG_RETURN_POINTER(PG_GETARG_BYTEA_P_COPY(0));
}

Datum
blt_agg_combine(FunctionCallInfo fcinfo, const BltFilterType *type)
{
	const bytea *other = (const bytea *) PG_GETARG_POINTER(1);
	BltSpillFile *spill = fcinfo->flinfo->fn_extra;
	BltBuilder *builder;
	BltFamily family;
	BltShape shape;

	if (PG_ARGISNULL(1))
	{
		fcinfo->isnull = PG_ARGISNULL(STEP_STATE);
		return PG_GETARG_DATUM(STEP_STATE);
	}
	blt_serialized_builder_peek(other, &shape, &family);
	builder = builder_of_shape(fcinfo, type, &shape, &spill);
	fcinfo->flinfo->fn_extra = spill;
	if (builder->family.kind == BLT_KIND_NONE)
		builder->family = family;
	if (family.kind != BLT_KIND_NONE && !blt_same_family(&family, &builder->family))
		blt_refuse_key(&family, &builder->family);
	blt_builder_absorb(builder, other);
	PG_RETURN_POINTER(builder);
}

static Datum
filter_of_no_rows(const BltFilterType *type, BltAggregateArguments *arguments)
{
	BltShape shape =
		blt_shape_or_defaults(type, blt_evaluate_argument(arguments, STEP_FPR - 1, FLOAT8OID),
							  blt_evaluate_argument(arguments, STEP_CAPACITY - 1, INT8OID),
							  blt_evaluate_argument(arguments, STEP_LAYOUT - 1, TEXTOID));
	BltResult result;

	blt_start_empty(&result, type, &shape, &(BltFamily){0});
	return blt_result_datum(&result);
}

Datum
blt_agg_final(FunctionCallInfo fcinfo, const BltFilterType *type)
{
	FinalExtra *extra = fcinfo->flinfo->fn_extra;

	if (extra == NULL)
	{
		extra = MemoryContextAllocZero(fcinfo->flinfo->fn_mcxt, sizeof(FinalExtra));
		extra->arguments = blt_aggregate_arguments(fcinfo);
		fcinfo->flinfo->fn_extra = extra;
	}
	if (PG_ARGISNULL(0))
		return filter_of_no_rows(type, extra->arguments);
	return blt_builder_result((BltBuilder *) PG_GETARG_POINTER(0), &extra->warned);
}

/* A NULL array, which array_agg gives for no rows, has no keys. */
Datum
blt_build(FunctionCallInfo fcinfo, const BltFilterType *type)
{
	BltKeyCall *call;
	BltKeyArray keys;
	BltBuilder *builder;
	BltShape shape;
	Datum filter;

	if (fcinfo->flinfo->fn_extra == NULL)
		fcinfo->fncollation = key_collation(fcinfo);
	call = blt_array_call(fcinfo, type->reader, 0, &keys);
	shape = blt_shape_arguments(fcinfo, 1, 3);
	builder = blt_builder(type, &shape, CurrentMemoryContext);
	if (!PG_ARGISNULL(0))
	{
		blt_key_array_adopt_family(&keys, &builder->family);
		while (blt_key_array_next(&keys))
			for (size_t i = 0; i < keys.count; i++)
				blt_builder_add(builder, keys.hashes[i]);
	}
	filter = blt_builder_result(builder, &call->warned);
	blt_distinct_hashes_free(&builder->set);
	return filter;
}

Datum
blt_empty(FunctionCallInfo fcinfo, const BltFilterType *type)
{
	BltShape shape = blt_shape_arguments(fcinfo, 0, 3);
	BltFamily family = {0};
	BltResult result;

	if (!shape.fixed)
		shape = (BltShape){shape.fpr, BLT_DEFAULT_CAPACITY, shape.layout, true};
	if (!PG_ARGISNULL(2))
		blt_family_of_type(PG_GETARG_OID(2), &family);
	blt_start_empty(&result, type, &shape, &family);
	return blt_result_datum(&result);
}
