/* Reading a bitset's members: as rows, as an array, and the figures that its metadata holds. */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "funcapi.h"
#include "nodes/supportnodes.h"
#include "optimizer/optimizer.h"
#include "utils/array.h"
#include "utils/memutils.h"

#include "compat/server.h"
#include "core/bitset/members.h"
#include "storage/stored.h"

#define MAX_ARRAY_MEMBERS ((MaxAllocSize - ARR_OVERHEAD_NONULLS(1)) / sizeof(int64))

typedef struct MemberRows
{
	BltValue set;
	BltMembers members;
} MemberRows;

static BltBitsetMeta
meta_of(Datum datum)
{
	BltValue set;

	blt_open_meta(&blt_bitset_reader, datum, &set);
	return blt_bitset_meta(&set);
}

PG_FUNCTION_INFO_V1(blt_bitset_cardinality);
Datum
blt_bitset_cardinality(PG_FUNCTION_ARGS)
{
	BltBitsetMeta meta = meta_of(PG_GETARG_DATUM(0));

	if (meta.segments > 0 && meta.cardinality - 1 >= (uint64) PG_INT64_MAX)
		ereport(ERROR, (errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
						errmsg("cardinality of bitset is out of range for type bigint")));
	PG_RETURN_INT64((int64) meta.cardinality);
}

PG_FUNCTION_INFO_V1(blt_bitset_min);
Datum
blt_bitset_min(PG_FUNCTION_ARGS)
{
	BltBitsetMeta meta = meta_of(PG_GETARG_DATUM(0));

	if (meta.segments == 0)
		PG_RETURN_NULL();
	PG_RETURN_INT64(meta.min);
}

PG_FUNCTION_INFO_V1(blt_bitset_max);
Datum
blt_bitset_max(PG_FUNCTION_ARGS)
{
	BltBitsetMeta meta = meta_of(PG_GETARG_DATUM(0));

	if (meta.segments == 0)
		PG_RETURN_NULL();
	PG_RETURN_INT64(meta.max);
}

/* One row a call, so that a LIMIT above it stops the work. */
PG_FUNCTION_INFO_V1(blt_bitset_member_rows);
Datum
blt_bitset_member_rows(PG_FUNCTION_ARGS)
{
	FuncCallContext *call;
	MemberRows *rows;
	int64_t id;

	if (SRF_IS_FIRSTCALL())
	{
		MemoryContext caller;

		call = SRF_FIRSTCALL_INIT();
		caller = MemoryContextSwitchTo(call->multi_call_memory_ctx);
		call->user_fctx = rows = palloc(sizeof(*rows));
		blt_open_whole(&blt_bitset_reader, PG_GETARG_DATUM(0), &rows->set);
		blt_members_open(&rows->members, &rows->set, PG_INT64_MIN);
		MemoryContextSwitchTo(caller);
	}
	call = SRF_PERCALL_SETUP();
	rows = call->user_fctx;
	if (blt_next_members(&rows->members, &id, 1) == 1)
		SRF_RETURN_NEXT(call, Int64GetDatum(id));
	blt_check_stored(&blt_bitset_reader, rows->set.fault);
	SRF_RETURN_DONE(call);
}

/* Tells the planner the number of rows, where the set is known. */
PG_FUNCTION_INFO_V1(blt_bitset_members_support);
Datum
blt_bitset_members_support(PG_FUNCTION_ARGS)
{
	SupportRequestRows *request = (SupportRequestRows *) PG_GETARG_POINTER(0);
	Const *argument;
	BltValue set;
	BltStats stats;

	if (!IsA(request, SupportRequestRows) || request->root == NULL || !IsA(request->node, FuncExpr))
		PG_RETURN_POINTER(NULL);
	argument = (Const *) estimate_expression_value(request->root,
												   linitial(((FuncExpr *) request->node)->args));
	if (!IsA(argument, Const) || argument->constisnull)
		PG_RETURN_POINTER(NULL);

	blt_open_meta(&blt_bitset_reader, argument->constvalue, &set);
	blt_bitset_reader.stats(&set, &stats);
	request->rows = stats.cardinality;
	PG_RETURN_POINTER(request);
}

/* Its elements are left for the caller to fill. */
static ArrayType *
new_bigint_array(size_t count)
{
	Size size = ARR_OVERHEAD_NONULLS(1) + count * sizeof(int64);
	ArrayType *array = palloc(size);

	memset(array, 0, ARR_OVERHEAD_NONULLS(1));
	SET_VARSIZE(array, size);
	array->ndim = 1;
	array->elemtype = INT8OID;
	ARR_DIMS(array)[0] = (int) count;
	ARR_LBOUND(array)[0] = 1;
	return array;
}

PG_FUNCTION_INFO_V1(blt_bitset_to_array);
Datum
blt_bitset_to_array(PG_FUNCTION_ARGS)
{
	BltValue set;
	BltMembers members;
	ArrayType *array;
	size_t size;
	size_t found = 0;
	int64_t extra;

	blt_open_meta(&blt_bitset_reader, PG_GETARG_DATUM(0), &set);
	if (!blt_bitset_at_most(&set, MAX_ARRAY_MEMBERS))
		ereport(ERROR, (errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
						errmsg("bitset has too many members for an array"),
						errdetail("An array of bigint holds at most %zu.", MAX_ARRAY_MEMBERS),
						errhint("Use bitset_members() to read them as rows.")));
	size = blt_bitset_meta(&set).cardinality * sizeof(int64);
	if (size == 0)
		PG_RETURN_ARRAYTYPE_P(construct_empty_array(INT8OID));

	blt_open_whole(&blt_bitset_reader, PG_GETARG_DATUM(0), &set);
	blt_members_open(&members, &set, PG_INT64_MIN);
	array = new_bigint_array(size / sizeof(int64));
	for (size_t done = 0; done < size; done += BLT_YIELD_BYTES)
		found += blt_next_members(&members, (int64_t *) (ARR_DATA_PTR(array) + done),
								  blt_next_piece(done, size) / sizeof(int64));
	if (found != size / sizeof(int64) || blt_next_members(&members, &extra, 1) > 0)
		set.fault = "its count of members is wrong";
	blt_check_stored(&blt_bitset_reader, set.fault);
	PG_RETURN_ARRAYTYPE_P(array);
}
