/*
 * The bitset type: making sets, changing them, and combining, comparing and counting two of them.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "common/int.h"
#include "mb/pg_wchar.h"
#include "utils/array.h"

#include "compat/server.h"
#include "core/bitset/list.h"
#include "filter/bitset_builder.h"
#include "functions/bitset_operands.h"
#include "functions/exports.h"
#include "functions/other_forms.h"
#include "storage/bitset_datum.h"

/* How much of a malformed list an error shows, from the fault on. */
#define EXCERPT_BYTES 24

/* The hex of the least Roaring bitmap has this many digits, and that of a bitset has more. */
#define LEAST_HEX_DIGITS (2 * BLT_ROARING_LEAST_BYTES)

BLT_EXPORT_VALUE(bitset, &blt_bitset_reader);

static int
errhint_list(BltListFault fault, char at_fault)
{
	if (fault.kind == BLT_LIST_THOUSANDS)
		return errhint("Write 1000000 for 1,000,000. If these are members that are padded with "
					   "zeros, put a space after each comma.");
	if (IS_HIGHBIT_SET(at_fault))
		return errhint("That character is not ASCII.");
	return fault.kind == BLT_LIST_MALFORMED ? errhint("A list is written like {1, 3, 10..20}.") : 0;
}

/* Returns only if the error could be saved in "escontext". */
static Datum
report_list_fault(const char *text, BltListFault fault, Node *escontext)
{
	const char *rest = text + fault.offset;
	int length = (int) strnlen(rest, EXCERPT_BYTES + MAX_MULTIBYTE_CHAR_LEN);
	int shown = pg_mbcliplen(rest, length, EXCERPT_BYTES);
	BltOtherForm hex = blt_describe_bare_hex(text, LEAST_HEX_DIGITS);

	if (hex.phrase != NULL)
		ereturn(escontext, (Datum) 0, errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
				errmsg("invalid input for type bitset: %s", hex.phrase), errhint("%s", hex.hint));
	ereturn(
		escontext, (Datum) 0,
		errcode(fault.kind == BLT_LIST_OUT_OF_RANGE ? ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE
													: ERRCODE_INVALID_TEXT_REPRESENTATION),
		length == 0
			? errmsg("invalid input for type bitset at end of input")
			: errmsg("invalid input for type bitset at character %zu: \"%.*s\"%s%s",
					 fault.offset + 1, shown, rest, shown < length ? "..." : "",
					 fault.kind == BLT_LIST_THOUSANDS ? " seems to have thousands separators" : ""),
		errdetail("%s.", fault.sentence), errhint_list(fault, *rest));
}

static void
add_listed_range(void *builder, int64_t low, int64_t high)
{
	blt_set_builder_add_range(builder, low, high);
}

PG_FUNCTION_INFO_V1(blt_bitset_in);
Datum
blt_bitset_in(PG_FUNCTION_ARGS)
{
	const char *text = PG_GETARG_CSTRING(0);
	BltSetBuilder *builder;
	BltListFault fault;

	if (blt_is_hex_form(text))
		return blt_in(fcinfo, &blt_bitset_reader);
	builder = blt_set_builder(BLT_BITSET_UNION, CurrentMemoryContext);
	fault = blt_parse_list(text, add_listed_range, builder);
	if (fault.sentence != NULL)
		return report_list_fault(text, fault, fcinfo->context);
	return blt_as_restored(blt_set_builder_result(builder));
}

/* For an integer[] or a bigint[] of any shape. NULL elements take no room among its data. */
static Datum
set_of_array(Datum datum)
{
	ArrayType *array = DatumGetArrayTypeP(datum);
	const char *end = (const char *) array + ARR_SIZE(array);
	const char *element = ARR_DATA_PTR(array);
	BltSetBuilder *builder = blt_set_builder(BLT_BITSET_UNION, CurrentMemoryContext);

	if (ARR_ELEMTYPE(array) == INT4OID)
		for (; element < end; element += sizeof(int32))
			blt_set_builder_add(builder, *(const int32 *) element);
	else
		for (; element < end; element += sizeof(int64))
			blt_set_builder_add(builder, *(const int64 *) element);
	return blt_set_builder_result(builder);
}

/* Also the casts from arrays, which are declared strict. */
PG_FUNCTION_INFO_V1(blt_bitset_build);
Datum
blt_bitset_build(PG_FUNCTION_ARGS)
{
	return PG_ARGISNULL(0) ? blt_range_datum(1, 0) : set_of_array(PG_GETARG_DATUM(0));
}

PG_FUNCTION_INFO_V1(blt_bitset_range);
Datum
blt_bitset_range(PG_FUNCTION_ARGS)
{
	return blt_range_datum(PG_GETARG_INT64(0), PG_GETARG_INT64(1));
}

/* A NULL set stays unknown, and a NULL id or array changes nothing. */
static bool
nothing_to_change(FunctionCallInfo fcinfo)
{
	fcinfo->isnull = PG_ARGISNULL(0);
	return PG_ARGISNULL(0) || PG_ARGISNULL(1);
}

static Datum
change_one(FunctionCallInfo fcinfo, BltBitsetOp op)
{
	Datum set = PG_GETARG_DATUM(0);
	Datum id;

	if (nothing_to_change(fcinfo))
		return set;
	id = blt_range_datum(PG_GETARG_INT64(1), PG_GETARG_INT64(1));
	if (blt_pair_any(fcinfo, BLT_BITSET_INTERSECTION, set, id) == (op == BLT_BITSET_UNION))
		return set;
	return blt_pair_combine(fcinfo, op, set, id);
}

static Datum
change_all(FunctionCallInfo fcinfo, BltBitsetOp op)
{
	if (nothing_to_change(fcinfo))
		return PG_GETARG_DATUM(0);
	return blt_pair_combine(fcinfo, op, PG_GETARG_DATUM(0), set_of_array(PG_GETARG_DATUM(1)));
}

static Datum
combine_arguments(FunctionCallInfo fcinfo, BltBitsetOp op)
{
	return blt_pair_combine(fcinfo, op, PG_GETARG_DATUM(0), PG_GETARG_DATUM(1));
}

PG_FUNCTION_INFO_V1(blt_bitset_add);
Datum
blt_bitset_add(PG_FUNCTION_ARGS)
{
	return change_one(fcinfo, BLT_BITSET_UNION);
}

PG_FUNCTION_INFO_V1(blt_bitset_remove);
Datum
blt_bitset_remove(PG_FUNCTION_ARGS)
{
	return change_one(fcinfo, BLT_BITSET_DIFFERENCE);
}

PG_FUNCTION_INFO_V1(blt_bitset_add_all);
Datum
blt_bitset_add_all(PG_FUNCTION_ARGS)
{
	return change_all(fcinfo, BLT_BITSET_UNION);
}

PG_FUNCTION_INFO_V1(blt_bitset_remove_all);
Datum
blt_bitset_remove_all(PG_FUNCTION_ARGS)
{
	return change_all(fcinfo, BLT_BITSET_DIFFERENCE);
}

PG_FUNCTION_INFO_V1(blt_bitset_union);
Datum
blt_bitset_union(PG_FUNCTION_ARGS)
{
	return combine_arguments(fcinfo, BLT_BITSET_UNION);
}

PG_FUNCTION_INFO_V1(blt_bitset_intersection);
Datum
blt_bitset_intersection(PG_FUNCTION_ARGS)
{
	return combine_arguments(fcinfo, BLT_BITSET_INTERSECTION);
}

PG_FUNCTION_INFO_V1(blt_bitset_difference);
Datum
blt_bitset_difference(PG_FUNCTION_ARGS)
{
	return combine_arguments(fcinfo, BLT_BITSET_DIFFERENCE);
}

PG_FUNCTION_INFO_V1(blt_bitset_symmetric_difference);
Datum
blt_bitset_symmetric_difference(PG_FUNCTION_ARGS)
{
	return combine_arguments(fcinfo, BLT_BITSET_SYMMETRIC_DIFFERENCE);
}

PG_FUNCTION_INFO_V1(blt_bitset_is_subset);
Datum
blt_bitset_is_subset(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(
		!blt_pair_any(fcinfo, BLT_BITSET_DIFFERENCE, PG_GETARG_DATUM(0), PG_GETARG_DATUM(1)));
}

PG_FUNCTION_INFO_V1(blt_bitset_is_superset);
Datum
blt_bitset_is_superset(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(
		!blt_pair_any(fcinfo, BLT_BITSET_DIFFERENCE, PG_GETARG_DATUM(1), PG_GETARG_DATUM(0)));
}

PG_FUNCTION_INFO_V1(blt_bitset_overlaps);
Datum
blt_bitset_overlaps(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(
		blt_pair_any(fcinfo, BLT_BITSET_INTERSECTION, PG_GETARG_DATUM(0), PG_GETARG_DATUM(1)));
}

static Datum
combine_with_range(FunctionCallInfo fcinfo, BltBitsetOp op)
{
	return blt_pair_combine(fcinfo, op, PG_GETARG_DATUM(0),
							blt_range_datum(PG_GETARG_INT64(1), PG_GETARG_INT64(2)));
}

PG_FUNCTION_INFO_V1(blt_bitset_slice);
Datum
blt_bitset_slice(PG_FUNCTION_ARGS)
{
	return combine_with_range(fcinfo, BLT_BITSET_INTERSECTION);
}

PG_FUNCTION_INFO_V1(blt_bitset_flip);
Datum
blt_bitset_flip(PG_FUNCTION_ARGS)
{
	return combine_with_range(fcinfo, BLT_BITSET_SYMMETRIC_DIFFERENCE);
}

PG_FUNCTION_INFO_V1(blt_bitset_shift_members);
Datum
blt_bitset_shift_members(PG_FUNCTION_ARGS)
{
	BltValue set = blt_whole_set(PG_GETARG_DATUM(0));
	int64 by = PG_GETARG_INT64(1);
	int64 outermost = by < 0 ? blt_bitset_meta(&set).min : blt_bitset_meta(&set).max;
	int64 moved;
	BltResult result;
	BltStatus status;

	if (pg_add_s64_overflow(outermost, by, &moved))
		ereport(ERROR, errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
				errmsg("member " INT64_FORMAT " of bitset would move out of range for type bigint",
					   outermost));
	blt_begin_set(&result);
	status = blt_bitset_shift(&set, by, &result.body);
	blt_check_set(&set);
	return blt_end_set(&result, status);
}

static Datum
count_combination(FunctionCallInfo fcinfo, BltBitsetOp op)
{
	return blt_count_datum(blt_pair_counts(fcinfo, PG_GETARG_DATUM(0), PG_GETARG_DATUM(1)).of[op],
						   "cardinality");
}

PG_FUNCTION_INFO_V1(blt_bitset_union_cardinality);
Datum
blt_bitset_union_cardinality(PG_FUNCTION_ARGS)
{
	return count_combination(fcinfo, BLT_BITSET_UNION);
}

PG_FUNCTION_INFO_V1(blt_bitset_intersection_cardinality);
Datum
blt_bitset_intersection_cardinality(PG_FUNCTION_ARGS)
{
	return count_combination(fcinfo, BLT_BITSET_INTERSECTION);
}

PG_FUNCTION_INFO_V1(blt_bitset_difference_cardinality);
Datum
blt_bitset_difference_cardinality(PG_FUNCTION_ARGS)
{
	return count_combination(fcinfo, BLT_BITSET_DIFFERENCE);
}

PG_FUNCTION_INFO_V1(blt_bitset_xor_cardinality);
Datum
blt_bitset_xor_cardinality(PG_FUNCTION_ARGS)
{
	return count_combination(fcinfo, BLT_BITSET_SYMMETRIC_DIFFERENCE);
}

PG_FUNCTION_INFO_V1(blt_bitset_jaccard);
Datum
blt_bitset_jaccard(PG_FUNCTION_ARGS)
{
	BltBitsetCounts counts = blt_pair_counts(fcinfo, PG_GETARG_DATUM(0), PG_GETARG_DATUM(1));
	double either = blt_count_as_double(counts.of[BLT_BITSET_UNION]);

	PG_RETURN_FLOAT8(
		either == 0 ? 1 : blt_count_as_double(counts.of[BLT_BITSET_INTERSECTION]) / either);
}
