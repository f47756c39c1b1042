/* Reads the bounds of one column from a partition's constraint, which includes its parents'. */
#include "postgres.h"

#include "planner/partition_bounds.h"

#include "access/stratnum.h"
#include "access/table.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/array.h"
#include "utils/lsyscache.h"
#include "utils/partcache.h"
#include "utils/typcache.h"

#include "keys/join_key.h"
#include "planner/equalities.h"
#include "planner/key_expr.h"

typedef struct Column
{
	AttrNumber number;
	Oid type;
	Oid hash_function;
	Oid collation;
	BltJoinKey key;
} Column;

/* What a condition allows of the column's keys. NULL has no key. */
typedef struct Bounds
{
	int64 least;
	int64 greatest;
	bool lists_values;
	List *values;
} Bounds;

static const Bounds any_key = {PG_INT64_MIN, PG_INT64_MAX, false, NIL};
static const Bounds no_key = {PG_INT64_MAX, PG_INT64_MIN, true, NIL};

static Const *
make_bigint(int64 value)
{
	return makeConst(INT8OID, -1, InvalidOid, sizeof(int64), Int64GetDatum(value), false,
					 FLOAT8PASSBYVAL);
}

static Bounds
unite(Bounds a, Bounds b)
{
	const bool lists_values = a.lists_values && b.lists_values;

	return (Bounds){Min(a.least, b.least), Max(a.greatest, b.greatest), lists_values,
					lists_values ? list_concat(a.values, b.values) : NIL};
}

static Bounds
intersect(Bounds a, Bounds b)
{
	return (Bounds){Max(a.least, b.least), Min(a.greatest, b.greatest),
					a.lists_values || b.lists_values, b.lists_values ? b.values : a.values};
}

static bool
is_column(Expr *expression, const Column *column)
{
	const Var *var = (Var *) blt_key_without_casts(expression, false);

	return IsA(var, Var) && var->varattno == column->number;
}

/* Is the type's default order that of its keys? */
static bool
is_ordered_as_integer(const Column *column)
{
	switch (column->type)
	{
		case INT2OID:
		case INT4OID:
		case INT8OID:
		case DATEOID:
		case TIMEOID:
		case TIMESTAMPOID:
		case TIMESTAMPTZOID:
			return !OidIsValid(column->hash_function);
		default:
			return false;
	}
}

static Bounds
bounds_of_comparison(Oid comparison, Oid collation, const Const *constant, const Column *column)
{
	BltKeyHashing hashing;
	int64 key;

	if (!IsA(constant, Const) || constant->constisnull ||
		getBaseType(constant->consttype) != column->type)
		return any_key;
	if (blt_operator_hashing(comparison, column->type, collation, &hashing))
	{
		if (!blt_hashes_alike(&hashing, BLT_OUTER, column->hash_function, column->collation))
			return any_key;
		key = blt_join_key(&column->key, constant->constvalue);
		return (Bounds){key, key, true, list_make1(make_bigint(key))};
	}
	if (!is_ordered_as_integer(column))
		return any_key;
	key = blt_join_key(&column->key, constant->constvalue);
	switch (get_op_opfamily_strategy(
		comparison, lookup_type_cache(column->type, TYPECACHE_BTREE_OPFAMILY)->btree_opf))
	{
		case BTLessStrategyNumber:
			return key > PG_INT64_MIN ? (Bounds){PG_INT64_MIN, key - 1, false, NIL} : no_key;
		case BTLessEqualStrategyNumber:
			return (Bounds){PG_INT64_MIN, key, false, NIL};
		case BTGreaterEqualStrategyNumber:
			return (Bounds){key, PG_INT64_MAX, false, NIL};
		case BTGreaterStrategyNumber:
			return key < PG_INT64_MAX ? (Bounds){key + 1, PG_INT64_MAX, false, NIL} : no_key;
		default:
			return any_key;
	}
}

static Bounds
bounds_of_array(const ScalarArrayOpExpr *test, const Column *column)
{
	const Const *constant = (Const *) eval_const_expressions(NULL, lsecond(test->args));
	Bounds bounds = no_key;
	Const element;
	ArrayIterator elements;

	if (!test->useOr || !is_column(linitial(test->args), column) || !IsA(constant, Const) ||
		constant->constisnull)
		return any_key;
	element = *constant;
	element.consttype = get_element_type(constant->consttype);
	elements = array_create_iterator(DatumGetArrayTypeP(constant->constvalue), 0, NULL);
	while (array_iterate(elements, &element.constvalue, &element.constisnull))
		bounds =
			unite(bounds, bounds_of_comparison(test->opno, test->inputcollid, &element, column));
	return bounds;
}

/*
 * A default partition's own constraint is a NOT, and must be left unread: it widens when a sibling
 * is dropped, and the partitions below it are not told.
 */
static Bounds
bounds_of(Expr *condition, const Column *column)
{
	Bounds bounds = is_orclause(condition) ? no_key : any_key;
	const OpExpr *comparison = (OpExpr *) condition;
	ListCell *cell;

	if (is_orclause(condition) || is_andclause(condition))
		foreach (cell, ((BoolExpr *) condition)->args)
			bounds = (is_orclause(condition) ? unite : intersect)(bounds,
																  bounds_of(lfirst(cell), column));
	else if (IsA(condition, NullTest) && ((NullTest *) condition)->nulltesttype == IS_NULL &&
			 !((NullTest *) condition)->argisrow &&
			 is_column(((NullTest *) condition)->arg, column))
		bounds = no_key;
	else if (IsA(condition, ScalarArrayOpExpr))
		bounds = bounds_of_array((ScalarArrayOpExpr *) condition, column);
	else if (IsA(condition, OpExpr) && is_column(linitial(comparison->args), column))
		bounds = bounds_of_comparison(comparison->opno, comparison->inputcollid,
									  llast(comparison->args), column);
	return bounds;
}

void
blt_find_partition_bounds(Oid table, const Var *var, BltFilterPlan *probe)
{
	Relation relation = table_open(table, NoLock);
	List *constraint = RelationGetPartitionQual(relation);
	Column column = {.number = var->varattno,
					 .hash_function = linitial_oid(probe->hash_functions),
					 .collation = linitial_oid(probe->collations)};
	Bounds bounds;

	table_close(relation, NoLock);
	if (constraint == NIL)
		return;
	column.type = getBaseType(var->vartype);
	blt_join_key_init(&column.key, column.type, column.hash_function, column.collation);
	bounds = bounds_of(make_andclause(constraint), &column);
	if (bounds.least != any_key.least || bounds.greatest != any_key.greatest)
		probe->range = list_make2(make_bigint(bounds.least), make_bigint(bounds.greatest));
	probe->values = bounds.values;
}
