/* Compares a column of a page's rows with values: as integers, as bytes, or by a function. */
#include "postgres.h"

#include "executor/condition_filter.h"

#include "access/nbtree.h"
#include "catalog/pg_operator.h"
#include "catalog/pg_opfamily.h"
#include "catalog/pg_type.h"
#include "executor/executor.h"

#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "utils/array.h"
#include "utils/datum.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/typcache.h"

#include "compat/server.h"
#include "executor/runtime/conditions.h"
#include "keys/join_key.h"

/* These are multiples of testing an integer in a bitmap, and are judgements. */
#define BYTES_COST 1.5F
#define FUNCTION_COST 5.0F
#define WALKED_COLUMN_COST 0.4F

/* What a removed row saves, in the same units: forming it, and coming to its first condition. */
#define ROW_COST 10.0F

#define PAGES_BETWEEN_SAMPLES 64
#define MOST_LISTED_VALUES 8

typedef enum Method
{
	BY_INTEGERS,
	BY_BYTES,
	BY_FUNCTION
} Method;

struct BltConditionFilter
{
	BltScanFilter base;
	ScanState *node;
	BltSimpleCondition condition;
	BltKeyColumn column;
	BltKeyColumn other_column; /* its number is 0 if the condition has a value instead */

	Method method;
	bool holds_if[3]; /* the column's integer is less than the other, equal to it, or greater */
	int16 other_length;
	FunctionCallInfo call;

	ExprState *value;
	bool value_may_fail;
	const bool *is_reached;
	bool is_moved_ahead;
	bool awaits_full_run; /* since it is stable, and a setting may change between fetches */
	uint32 pages;

	MemoryContext memory;

	/* A row passes if it meets the condition with any of these, of which none is NULL. */
	bool has_values;
	Datum *values;
	int value_count;
};

static Var *
column_of(Expr *expression)
{
	while (IsA(expression, RelabelType))
		expression = ((RelabelType *) expression)->arg;
	return IsA(expression, Var) && ((Var *) expression)->varattno > 0 ? (Var *) expression : NULL;
}

/* Returns the length of a list that is written out, or INT_MAX for any other array. */
static int
list_length_of(const Expr *array)
{
	const ArrayType *values;

	if (IsA(array, ArrayExpr) && !((const ArrayExpr *) array)->multidims)
		return list_length(((const ArrayExpr *) array)->elements);
	if (!IsA(array, Const) || ((const Const *) array)->constisnull)
		return INT_MAX;
	values = DatumGetArrayTypeP(((const Const *) array)->constvalue);
	return ArrayGetNItems(ARR_NDIM(values), ARR_DIMS(values));
}

/* A dear operator gains little by the page, and would lose much by going ahead of a cheap one. */
static bool
is_cheap(const BltSimpleCondition *simple)
{
	const Oid function = get_opcode(simple->operator_id);
	Oid left;
	Oid right;

	op_input_types(simple->operator_id, &left, &right);
	if (function == F_TEXTEQ || function == F_TEXTNE || function == F_BPCHAREQ ||
		function == F_BPCHARNE)
		return OidIsValid(simple->collation) && get_collation_isdeterministic(simple->collation);
	return left == NUMERICOID ||
		   (!OidIsValid(simple->collation) && get_typlen(left) > 0 && get_typlen(right) > 0);
}

bool
blt_match_simple_condition(Expr *condition, BltSimpleCondition *simple)
{
	const bool is_negated = is_notclause(condition);
	const OpExpr *plain = (OpExpr *) condition;
	const ScalarArrayOpExpr *any = (ScalarArrayOpExpr *) condition;

	const NullTest *null_test = (NullTest *) condition;
	const BooleanTest *truth = (BooleanTest *) condition;

	if (IsA(condition, NullTest))
	{
		*simple = (BltSimpleCondition){column_of(null_test->arg), .null_test = null_test};
		return simple->column != NULL && !null_test->argisrow;
	}
	if (IsA(condition, BooleanTest) &&
		(truth->booltesttype == IS_TRUE || truth->booltesttype == IS_FALSE))
		*simple = (BltSimpleCondition){
			column_of(truth->arg), (Expr *) makeBoolConst(truth->booltesttype == IS_TRUE, false),
			BooleanEqualOperator};
	else if (IsA(condition, OpExpr) && list_length(plain->args) == 2)
	{
		const bool is_commuted = column_of(linitial(plain->args)) == NULL;

		*simple = (BltSimpleCondition){column_of(list_nth(plain->args, is_commuted)),
									   list_nth(plain->args, !is_commuted), plain->opno,
									   plain->inputcollid, is_commuted};
		if (column_of(simple->other) != NULL)
			simple->other = (Expr *) column_of(simple->other);
	}
	else if (IsA(condition, ScalarArrayOpExpr) && any->useOr &&
			 list_length_of(lsecond(any->args)) <= MOST_LISTED_VALUES)
		*simple = (BltSimpleCondition){column_of(linitial(any->args)), lsecond(any->args),
									   any->opno, any->inputcollid, .is_any = true};
	else
		*simple =
			(BltSimpleCondition){column_of(is_negated ? get_notclausearg(condition) : condition),
								 (Expr *) makeBoolConst(!is_negated, false), BooleanEqualOperator};
	return simple->column != NULL && op_strict(simple->operator_id) && is_cheap(simple);
}

/* Pass a constant for the length of the column, so that each gets its own loop. */
static pg_attribute_always_inline void
compare_integers(const BltConditionFilter *filter, const Datum *keys, int length, size_t count,
				 const Datum *others, size_t stride, bool *found)
{
	for (size_t i = 0; i < count; i++)
	{
		const int64 key = blt_integer_key(keys[i], length);
		const int64 other = blt_integer_key(others[i * stride], filter->other_length);

		found[i] |= filter->holds_if[(key >= other) + (key > other)];
	}
}

static void
compare_bytes(const Datum *keys, size_t count, const Datum *others, size_t stride, bool *found)
{
	for (size_t i = 0; i < count; i++)
	{
		const Pointer key = DatumGetPointer(keys[i]);
		const Pointer other = DatumGetPointer(others[i * stride]);
		const size_t length = VARSIZE_ANY_EXHDR(key);

		found[i] |= length == VARSIZE_ANY_EXHDR(other) &&
					(length == 0 || (*VARDATA_ANY(key) == *VARDATA_ANY(other) &&
									 memcmp(VARDATA_ANY(key), VARDATA_ANY(other), length) == 0));
	}
}

static void
call_function(const BltConditionFilter *filter, const Datum *keys, size_t count,
			  const Datum *others, size_t stride, bool *found)
{
	FunctionCallInfo call = filter->call;

	for (size_t i = 0; i < count; i++)
	{
		if (found[i])
			continue;
		call->args[filter->condition.is_commuted].value = keys[i];
		call->args[!filter->condition.is_commuted].value = others[i * stride];
		call->isnull = false;
		found[i] = DatumGetBool(FunctionCallInvoke(call)) && !call->isnull;
	}
}

/* Marks the keys that meet the condition with their others. With a stride of 0 all share one. */
static pg_attribute_always_inline void
compare(const BltConditionFilter *filter, const Datum *keys, size_t count, const Datum *others,
		size_t stride, bool *found)
{
	if (filter->method == BY_FUNCTION)
		call_function(filter, keys, count, others, stride, found);
	else if (filter->method == BY_BYTES)
		compare_bytes(keys, count, others, stride, found);
	else if (filter->column.length == sizeof(int32))
		compare_integers(filter, keys, sizeof(int32), count, others, stride, found);
	else
		compare_integers(filter, keys, filter->column.length, count, others, stride, found);
}

/* Reads both columns of the rows that have both. */
static void
read_pairs(const BltConditionFilter *filter, BltPageRows *rows, Datum *keys, Datum *others)
{
	Datum by_row[MaxHeapTuplesPerPage];

	blt_read_page_keys(&filter->other_column, rows, others);
	for (size_t i = 0; i < rows->count; i++)
		by_row[rows->left[i]] = others[i];
	blt_read_page_keys(&filter->column, rows, keys);
	for (size_t i = 0; i < rows->count; i++)
		others[i] = by_row[rows->left[i]];
}

static size_t
count_untested(const BltPageRows *rows, const uint16 *indexes, size_t count)
{
	size_t untested = 0;

	for (size_t i = 0; i < count; i++)
		untested += rows->untested[indexes[i]];
	return untested;
}

static void
probe_page(BltScanFilter *base, BltPageRows *rows)
{
	const BltConditionFilter *filter = (BltConditionFilter *) base;
	const bool is_counted = filter->node->ps.instrument != NULL;
	const char *next_page = blt_take_next_page(rows);
	const size_t given_count = rows->count;
	uint16 given[MaxHeapTuplesPerPage];
	Datum keys[MaxHeapTuplesPerPage];
	Datum others[MaxHeapTuplesPerPage];
	bool found[MaxHeapTuplesPerPage];

	if (is_counted)
		memcpy(given, rows->left, given_count * sizeof(uint16));
	memset(found, false, given_count);
	blt_prefetch_quarter(next_page, 0);
	if (filter->other_column.number > 0)
		read_pairs(filter, rows, keys, others);
	else
		blt_read_page_keys(&filter->column, rows, keys);
	blt_prefetch_quarter(next_page, 1);
	if (filter->other_column.number > 0)
		compare(filter, keys, rows->count, others, 1, found);
	for (int i = 0; i < filter->value_count; i++)
		compare(filter, keys, rows->count, &filter->values[i], 0, found);
	blt_prefetch_quarter(next_page, 2);
	blt_keep_found_rows(rows, found);
	blt_prefetch_quarter(next_page, 3);
	if (is_counted)
		InstrCountFiltered1(filter->node,
							given_count - rows->count - count_untested(rows, given, given_count));
}

static void
probe_page_for_nulls(BltScanFilter *base, BltPageRows *rows)
{
	const BltConditionFilter *filter = (BltConditionFilter *) base;
	const bool wants_null = filter->condition.null_test->nulltesttype == IS_NULL;
	const char *next_page = blt_take_next_page(rows);
	const size_t given = rows->count;
	bool found[MaxHeapTuplesPerPage];

	for (size_t quarter = 0; quarter < 4; quarter++)
	{
		blt_prefetch_quarter(next_page, quarter);
		for (size_t i = given * quarter / 4; i < given * (quarter + 1) / 4; i++)
			found[i] =
				blt_column_is_null(&filter->column, rows->tuples[rows->left[i]]) == wants_null;
	}
	blt_keep_found_rows(rows, found);
	InstrCountFiltered1(filter->node, given - rows->count);
}

/* Keeps a copy of the value, or of each element of the array, that is plain and not NULL. */
static void
keep_values(BltConditionFilter *filter, Datum value)
{
	const Oid other_type = exprType((Node *) filter->condition.other);
	const Oid type = filter->condition.is_any ? get_base_element_type(other_type) : other_type;
	bool *nulls = NULL;
	int count = 1;
	int16 length;
	bool is_by_value;
	char alignment;

	get_typlenbyvalalign(type, &length, &is_by_value, &alignment);
	if (filter->condition.is_any)
		deconstruct_array(DatumGetArrayTypePCopy(value), type, length, is_by_value, alignment,
						  &filter->values, &nulls, &count);
	else
	{
		filter->values = palloc(sizeof(Datum));
		filter->values[0] = length == -1 ? PointerGetDatum(PG_DETOAST_DATUM_COPY(value))
										 : datumCopy(value, is_by_value, length);
	}
	for (int i = 0; i < count; i++)
		if (nulls == NULL || !nulls[i])
			filter->values[filter->value_count++] = filter->values[i];
}

/* A bare parameter can be read once it has a value. Until then, that would run its initplan. */
static bool
may_compute_value(const BltConditionFilter *filter)
{
	const Param *param = (Param *) filter->condition.other;
	const ParamExecData *params = filter->node->ps.ps_ExprContext->ecxt_param_exec_vals;

	return !filter->value_may_fail || *filter->is_reached ||
		   (IsA(param, Param) && params[param->paramid].execPlan == NULL);
}

static BltFilterState
state_for_page(BltScanFilter *base, size_t rows)
{
	BltConditionFilter *filter = (BltConditionFilter *) base;
	MemoryContext caller;
	Datum value;
	bool is_null;

	if (filter->awaits_full_run && !blt_is_full_run)
		return BLT_FILTER_ABANDONED;
	if (filter->is_moved_ahead && (1 - base->pass_rate) * ROW_COST < base->cost &&
		filter->pages++ % PAGES_BETWEEN_SAMPLES != 0)
		return BLT_FILTER_ABANDONED;
	if (likely(filter->has_values || filter->value == NULL))
		return BLT_FILTER_READY;
	if (!may_compute_value(filter))
		return BLT_FILTER_PENDING;
	value = ExecEvalExpr(filter->value, filter->node->ps.ps_ExprContext, &is_null);
	caller = MemoryContextSwitchTo(filter->memory);
	if (!is_null)
		keep_values(filter, value);
	MemoryContextSwitchTo(caller);
	filter->has_values = true;
	return BLT_FILTER_READY;
}

/* Returns the operator's strategy if it orders both of its arguments as integers, and else 0. */
static int
integer_strategy(Oid operator_id)
{
	Oid left;
	Oid right;
	Oid family;

	op_input_types(operator_id, &left, &right);
	family = lookup_type_cache(left, TYPECACHE_BTREE_OPFAMILY)->btree_opf;
	if (blt_compares_integers(get_opcode(operator_id)))
		return BTEqualStrategyNumber;
	return blt_is_ordered_as_integer(left, family) &&
				   (left == right || family == INTEGER_BTREE_FAM_OID)
			   ? get_op_opfamily_strategy(operator_id, family)
			   : InvalidStrategy;
}

static void
choose_method(BltConditionFilter *filter)
{
	const BltSimpleCondition *condition = &filter->condition;
	const Oid function = get_opcode(condition->operator_id);
	const Oid negator = get_negator(condition->operator_id);
	const Oid other_type = exprType((Node *) condition->other);
	const int strategy = integer_strategy(condition->operator_id);
	const bool is_unequal =
		OidIsValid(negator) && integer_strategy(negator) == BTEqualStrategyNumber;

	if (strategy != InvalidStrategy || is_unequal)
	{
		filter->method = BY_INTEGERS;
		filter->other_length =
			get_typlen(condition->is_any ? get_base_element_type(other_type) : other_type);
		filter->holds_if[condition->is_commuted ? 2 : 0] =
			is_unequal || strategy < BTEqualStrategyNumber;
		filter->holds_if[1] =
			!is_unequal && strategy != BTLessStrategyNumber && strategy != BTGreaterStrategyNumber;
		filter->holds_if[condition->is_commuted ? 0 : 2] =
			is_unequal || strategy > BTEqualStrategyNumber;
		filter->base.cost = 1;
	}
	else if (function == F_TEXTEQ)
	{
		filter->method = BY_BYTES;
		filter->base.cost = BYTES_COST;
	}
	else
	{
		FmgrInfo *info = palloc(sizeof(FmgrInfo));

		fmgr_info(function, info);
		filter->method = BY_FUNCTION;
		filter->call = palloc0(SizeForFunctionCallInfo(2));
		InitFunctionCallInfoData(*filter->call, info, 2, condition->collation, NULL, NULL);
		filter->base.cost = FUNCTION_COST;
	}
}

/* Returns the column, whose values are left for the scan to test if they are toasted. */
static BltKeyColumn
open_column(BltConditionFilter *filter, const Var *var)
{
	BltKeyColumn column =
		blt_key_column_of(RelationGetDescr(filter->node->ss_currentRelation), var->varattno);

	column.skips_toasted = true;
	filter->base.cost += WALKED_COLUMN_COST * (float) blt_columns_to_walk(&column);
	return column;
}

BltScanFilter *
blt_create_condition_filter(ScanState *node, Expr *condition, bool value_may_fail,
							const bool *is_reached, bool is_moved_ahead, bool awaits_full_run,
							MemoryContext memory)
{
	BltConditionFilter *filter = palloc(sizeof(BltConditionFilter));

	*filter = (BltConditionFilter){.base = {state_for_page, probe_page},
								   .node = node,
								   .value_may_fail = value_may_fail,
								   .is_reached = is_reached,
								   .is_moved_ahead = is_moved_ahead,
								   .awaits_full_run = awaits_full_run,
								   .memory = memory};
	if (!blt_match_simple_condition(condition, &filter->condition))
		elog(ERROR, "a condition of a bloomtype scan is not simple");
	if (filter->condition.null_test != NULL)
	{
		filter->base = (BltScanFilter){state_for_page, probe_page_for_nulls, .cost = 1};
		filter->column = blt_key_column_of(RelationGetDescr(node->ss_currentRelation),
										   filter->condition.column->varattno);
		return &filter->base;
	}
	choose_method(filter);
	if (filter->condition.is_any)
		filter->base.cost *= (float) list_length_of(filter->condition.other);
	filter->column = open_column(filter, filter->condition.column);
	if (IsA(filter->condition.other, Var))
		filter->other_column = open_column(filter, (Var *) filter->condition.other);
	else
		filter->value = ExecInitExpr(filter->condition.other, &node->ps);
	return &filter->base;
}

void
blt_condition_filter_reset(BltScanFilter *filter)
{
	((BltConditionFilter *) filter)->has_values = false;
	((BltConditionFilter *) filter)->value_count = 0;
}
