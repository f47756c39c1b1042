/* bitset_agg, and the union, intersection and xor of sets. The state of each is a builder. */
#include "postgres.h"

#include "filter/bitset_builder.h"
#include "functions/build.h"
#include "storage/bitset_datum.h"
#include "storage/stored.h"

static BltSetBuilder *
state_argument(FunctionCallInfo fcinfo, int argument)
{
	return PG_ARGISNULL(argument) ? NULL : (BltSetBuilder *) PG_GETARG_POINTER(argument);
}

/* The call site keeps the spill file of its groups in fn_extra. */
static pg_noinline BltSetBuilder *
new_state(FunctionCallInfo fcinfo, BltBitsetOp op)
{
	BltSetBuilder *builder = blt_set_builder(op, blt_aggregate_context(fcinfo));
	BltSpillFile *file = fcinfo->flinfo->fn_extra;

	builder->spill = blt_aggregate_spill_file(fcinfo, &file);
	fcinfo->flinfo->fn_extra = file;
	return builder;
}

/* A group has no state until its first input that is not NULL. */
static inline BltSetBuilder *
started_state(FunctionCallInfo fcinfo, BltBitsetOp op)
{
	return likely(!PG_ARGISNULL(0)) ? state_argument(fcinfo, 0) : new_state(fcinfo, op);
}

static inline Datum
unchanged_state(FunctionCallInfo fcinfo)
{
	fcinfo->isnull = PG_ARGISNULL(0);
	return PG_GETARG_DATUM(0);
}

static Datum
set_step(FunctionCallInfo fcinfo, BltBitsetOp op)
{
	BltSetBuilder *builder;
	BltValue set;

	if (PG_ARGISNULL(1))
		return unchanged_state(fcinfo);
	builder = started_state(fcinfo, op);
	blt_open_whole(&blt_bitset_reader, PG_GETARG_DATUM(1), &set);
	blt_set_builder_add_set(builder, &set);
	PG_RETURN_POINTER(builder);
}

static Datum
combine_states(FunctionCallInfo fcinfo, BltBitsetOp op)
{
	BltSetBuilder *builder;
	BltValue set;

	if (PG_ARGISNULL(1))
		return unchanged_state(fcinfo);
	builder = started_state(fcinfo, op);
	set = blt_set_builder_view(state_argument(fcinfo, 1));
	blt_set_builder_merge(builder, &set);
	PG_RETURN_POINTER(builder);
}

PG_FUNCTION_INFO_V1(blt_bitset_agg_step);
Datum
blt_bitset_agg_step(PG_FUNCTION_ARGS)
{
	BltSetBuilder *builder;

	if (PG_ARGISNULL(1))
		return unchanged_state(fcinfo);
	builder = started_state(fcinfo, BLT_BITSET_UNION);
	blt_set_builder_add(builder, PG_GETARG_INT64(1));
	PG_RETURN_POINTER(builder);
}

PG_FUNCTION_INFO_V1(blt_bitset_union_step);
Datum
blt_bitset_union_step(PG_FUNCTION_ARGS)
{
	return set_step(fcinfo, BLT_BITSET_UNION);
}

PG_FUNCTION_INFO_V1(blt_bitset_intersection_step);
Datum
blt_bitset_intersection_step(PG_FUNCTION_ARGS)
{
	return set_step(fcinfo, BLT_BITSET_INTERSECTION);
}

PG_FUNCTION_INFO_V1(blt_bitset_union_combine);
Datum
blt_bitset_union_combine(PG_FUNCTION_ARGS)
{
	return combine_states(fcinfo, BLT_BITSET_UNION);
}

PG_FUNCTION_INFO_V1(blt_bitset_intersection_combine);
Datum
blt_bitset_intersection_combine(PG_FUNCTION_ARGS)
{
	return combine_states(fcinfo, BLT_BITSET_INTERSECTION);
}

PG_FUNCTION_INFO_V1(blt_bitset_xor_step);
Datum
blt_bitset_xor_step(PG_FUNCTION_ARGS)
{
	return set_step(fcinfo, BLT_BITSET_SYMMETRIC_DIFFERENCE);
}

PG_FUNCTION_INFO_V1(blt_bitset_xor_combine);
Datum
blt_bitset_xor_combine(PG_FUNCTION_ARGS)
{
	return combine_states(fcinfo, BLT_BITSET_SYMMETRIC_DIFFERENCE);
}

/*
 * Also the serial function, as a state travels as its set. No rows give the empty set, but
 * for the intersection it is declared strict.
 */
PG_FUNCTION_INFO_V1(blt_bitset_agg_final);
Datum
blt_bitset_agg_final(PG_FUNCTION_ARGS)
{
	BltSetBuilder *builder = state_argument(fcinfo, 0);

	return builder != NULL ? blt_set_builder_result(builder) : blt_range_datum(1, 0);
}

/* The state holds one set and is only read, so its operation is of no account. */
PG_FUNCTION_INFO_V1(blt_bitset_agg_deserialize);
Datum
blt_bitset_agg_deserialize(PG_FUNCTION_ARGS)
{
	BltSetBuilder *builder = blt_set_builder(BLT_BITSET_UNION, CurrentMemoryContext);
	BltValue set;

	blt_open_whole(&blt_bitset_reader, PG_GETARG_DATUM(0), &set);
	blt_set_builder_merge(builder, &set);
	PG_RETURN_POINTER(builder);
}
