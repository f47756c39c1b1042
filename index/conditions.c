/*
 * This file turns a scan's keys into the hashes to look up. The executor rechecks every row, so a
 * key may be weakened or left out. Keys that no row can meet are recognized here, by themselves or
 * in combination, so that the scan reads nothing for them.
 */
#include "postgres.h"

#include "index/conditions.h"

#include "access/xact.h"
#include "miscadmin.h"
#include "utils/rel.h"

#include "index/classes.h"
#include "index/columns.h"
#include "index/tid_window.h"

/* So many lookups of whole keys cost less than most intersections of their columns would. */
#define FEW_COMBINATIONS 1024

/* A condition whose hashes are still being gathered, in any order. */
typedef struct HashList
{
	BltCondition condition;
	size_t room;
} HashList;

static HashList
empty_list(int column)
{
	return (HashList){{.hashes = palloc(8 * sizeof(uint64)), .column = column}, 8};
}

static void
append_hash(uint64 hash, void *state)
{
	HashList *list = state;

	if (list->condition.count == list->room)
	{
		list->room *= 2;
		list->condition.hashes = repalloc_huge(list->condition.hashes, list->room * sizeof(uint64));
	}
	list->condition.hashes[list->condition.count++] = hash;
}

static BltCondition
condition_of(HashList list)
{
	list.condition.count = blt_sort_distinct(list.condition.hashes, list.condition.count);
	return list.condition;
}

static BltCondition
one_hash(uint64 hash, int column)
{
	BltCondition condition = {.hashes = palloc(sizeof(uint64)), .count = 1, .column = column};

	condition.hashes[0] = hash;
	return condition;
}

/* The hashes of a value's elements, or BLT_MARKER_NO_ELEMENTS. */
static BltCondition
elements_of(const BltIndexColumn *column, Datum value)
{
	HashList list = empty_list(column->hasher.column);

	blt_index_hash_value(column, value, append_hash, &list);
	return condition_of(list);
}

/* The hashes of the values that "column = value" or "column = ANY (values)" names. */
static BltCondition
values_of(const BltIndexColumn *column, const ScanKeyData *key)
{
	HashList list;
	ArrayIterator iterator;
	Datum value;
	bool isnull;

	if (!(key->sk_flags & SK_SEARCHARRAY))
		return one_hash(blt_index_hash_value(column, key->sk_argument, NULL, NULL),
						column->hasher.column);
	list = empty_list(column->hasher.column);
	iterator = array_create_iterator(DatumGetArrayTypeP(key->sk_argument), 0, NULL);
	while (array_iterate(iterator, &value, &isnull))
	{
		CHECK_FOR_INTERRUPTS();
		if (!isnull)
			append_hash(blt_index_hash_value(column, value, NULL, NULL), &list);
	}
	return condition_of(list);
}

/* Adds the condition, and returns false if no row can meet it. */
static bool
require(BltConditions *conditions, BltCondition condition)
{
	conditions->items[conditions->count++] = condition;
	return condition.count > 0;
}

/*
 * Finds the hashes that a column with elements is searched for, when an operator compares it with
 * this value. A matching row has one of them under &&, and all of them under = and @>. Returns
 * false if the operator is true for no row.
 */
static bool
hashes_of_operand(const BltIndexColumn *column, StrategyNumber strategy, Datum operand,
				  BltCondition *result)
{
	/* For @> and &&, an array's NULL element equals nothing. Only = takes two NULLs for equal. */
	if (column->kind == BLT_COLUMN_ARRAY && strategy == BLT_STRATEGY_CONTAINS &&
		array_contains_nulls(DatumGetArrayTypeP(operand)))
		return false;
	*result = elements_of(column, operand);
	if (strategy != BLT_STRATEGY_EQUAL && result->count == 1 &&
		result->hashes[0] == blt_index_marker(BLT_MARKER_NO_ELEMENTS, result->column))
		result->count = 0;
	return result->count > 0 || strategy == BLT_STRATEGY_CONTAINS;
}

/*
 * Adds "column op ANY (operands)" on a column with elements. It becomes one condition, to which
 * each operand gives hashes that its matching rows cannot all lack.
 */
static bool
add_any_operand(BltConditions *conditions, const BltIndexColumn *column, const ScanKeyData *key)
{
	ArrayIterator iterator = array_create_iterator(DatumGetArrayTypeP(key->sk_argument), 0, NULL);
	HashList any = empty_list(column->hasher.column);
	Datum value;
	bool isnull;

	while (array_iterate(iterator, &value, &isnull))
	{
		BltCondition operand;

		CHECK_FOR_INTERRUPTS();
		if (isnull || !hashes_of_operand(column, key->sk_strategy, value, &operand))
			continue;

		/* A value may contain an operand that has no elements, whatever its own are. */
		if (operand.count == 0)
			return true;
		if (key->sk_strategy != BLT_STRATEGY_OVERLAPS)
			operand.count = 1;
		for (size_t i = 0; i < operand.count; i++)
			append_hash(operand.hashes[i], &any);
		pfree(operand.hashes);
	}
	return require(conditions, condition_of(any));
}

static bool
add_elements_key(BltConditions *conditions, const BltIndexColumn *column, const ScanKeyData *key,
				 BltCondition *allowed)
{
	BltCondition operand;

	if (key->sk_flags & SK_SEARCHARRAY)
		return add_any_operand(conditions, column, key);
	if (!hashes_of_operand(column, key->sk_strategy, key->sk_argument, &operand))
		return false;
	if (key->sk_strategy == BLT_STRATEGY_OVERLAPS)
		return require(conditions, operand);
	if (key->sk_strategy == BLT_STRATEGY_EQUAL)
		*allowed = operand;
	for (size_t i = 0; i < Min(operand.count, BLT_MAX_REQUIRED_ELEMENTS); i++)
		require(conditions, one_hash(operand.hashes[i], operand.column));
	return true;
}

/*
 * Adds the conditions of one key, or returns false if no row can meet it. If the key shows every
 * hash that a matching row can have in its column, *allowed is set to those.
 */
static bool
add_key(BltConditions *conditions, Relation index, const ScanKeyData *key, BltCondition *allowed)
{
	int number = key->sk_attno - 1;
	BltIndexColumn column = blt_index_column(index, number);

	if (key->sk_flags & SK_SEARCHNULL)
	{
		*allowed = one_hash(blt_index_marker(BLT_MARKER_NULL, number), number);
		return require(conditions, *allowed);
	}

	/* IS NOT NULL cannot narrow the scan, and an operator is never true for a NULL argument. */
	if (key->sk_flags & SK_ISNULL)
		return (key->sk_flags & SK_SEARCHNOTNULL) != 0;
	if (!blt_serves_strategy(column.kind, key->sk_strategy))
		return true;
	if (column.kind != BLT_COLUMN_SCALAR)
		return add_elements_key(conditions, &column, key, allowed);
	if (OidIsValid(key->sk_subtype) && key->sk_subtype != index->rd_opcintype[number])
		blt_hash_as_type(&column, index->rd_opfamily[number], key->sk_subtype);
	*allowed = values_of(&column, key);
	return require(conditions, *allowed);
}

/* Drops the hashes of a condition that are not allowed, and returns whether any is left. */
static bool
keep_allowed(BltCondition *condition, const BltCondition *allowed)
{
	size_t count = 0;

	for (size_t i = 0; i < condition->count; i++)
		if (blt_sorted_contains(allowed->hashes, allowed->count, condition->hashes[i]))
			condition->hashes[count++] = condition->hashes[i];
	condition->count = count;
	return count > 0;
}

/* Whether two keys are on one column, and so may narrow or contradict each other. */
static bool
share_column(const ScanKeyData *keys, int key_count, int first, int second)
{
	return first >= 0 && second < key_count && keys[first].sk_attno == keys[second].sk_attno;
}

/*
 * Narrows the conditions of a column to the hashes that one of its keys allows, as in
 * "k IN (1, 2) AND k IN (2, 3)". Returns false if that leaves one of them with none.
 */
static bool
narrow_column(BltConditions *conditions, Relation index, const ScanKeyData *key)
{
	BltCondition scratch[BLT_MAX_REQUIRED_ELEMENTS];
	BltCondition allowed = {0};

	CHECK_FOR_INTERRUPTS();

	/* The key is hashed anew, since its own conditions may have been narrowed or left out. */
	add_key(&(BltConditions){.items = scratch}, index, key, &allowed);
	for (int i = 0; i < conditions->count && allowed.count > 0; i++)
		if (conditions->items[i].column == allowed.column &&
			!keep_allowed(&conditions->items[i], &allowed))
			return false;
	return true;
}

/* Finds what the keys require of each column's entries, or returns false if no row can match. */
static bool
conditions_on_columns(Relation index, const ScanKeyData *keys, int key_count,
					  BltConditions *conditions)
{
	BltCondition allowed;
	size_t room = 1;

	for (int i = 0; i < key_count; i++)
		room += blt_index_column(index, keys[i].sk_attno - 1).kind != BLT_COLUMN_SCALAR
					? BLT_MAX_REQUIRED_ELEMENTS
					: 1;
	*conditions = (BltConditions){.items = palloc(room * sizeof(BltCondition))};
	for (int i = 0; i < key_count; i++)
		if (!add_key(conditions, index, &keys[i], &allowed))
			return false;

	/* The executor gives the keys in the order of their columns. */
	for (int i = 0; i < key_count; i++)
	{
		bool follows = share_column(keys, key_count, i - 1, i);

		/* IS NULL is the only key that a NULL meets, and the only one that nothing else meets. */
		if (follows && ((keys[i - 1].sk_flags ^ keys[i].sk_flags) & SK_SEARCHNULL))
			return false;
		if ((follows || share_column(keys, key_count, i, i + 1)) &&
			!narrow_column(conditions, index, &keys[i]))
			return false;
	}
	return true;
}

bool
blt_looks_up_whole_keys(BltLayout layout, double values, double combinations)
{
	/* Here the other way is to read every row, so only memory sets a limit. */
	if (layout == BLT_LAYOUT_KEY)
		return combinations <= Max(4 * values, work_mem * 1024.0 / sizeof(uint64));
	return layout == BLT_LAYOUT_BOTH && combinations <= Max(4 * values, FEW_COMBINATIONS);
}

/*
 * Finds a list of hashes, one of which a matching row's value in this column must have. Returns
 * false if no key gives such a list.
 */
static bool
find_values(Relation index, const ScanKeyData *keys, int key_count, const BltConditions *conditions,
			int number, BltCondition *values)
{
	BltIndexColumn column = blt_index_column(index, number);

	/* A scalar's entry is its value's hash, and all conditions on it are the same once narrowed. */
	if (column.kind == BLT_COLUMN_SCALAR)
	{
		for (int i = 0; i < conditions->count; i++)
			if (conditions->items[i].column == number)
			{
				*values = conditions->items[i];
				return true;
			}
		return false;
	}
	for (const ScanKeyData *key = keys; key < keys + key_count; key++)
	{
		if (key->sk_attno - 1 != number)
			continue;
		if (key->sk_flags & SK_SEARCHNULL)
			*values = one_hash(blt_index_marker(BLT_MARKER_NULL, number), number);
		else if (!(key->sk_flags & SK_ISNULL) && key->sk_strategy == BLT_STRATEGY_EQUAL)
			*values = values_of(&column, key);
		else
			continue;
		return true;
	}
	return false;
}

/* Returns the condition that has each combination of the columns' values as a whole key. */
static BltCondition
combine(const BltCondition *values, int columns, size_t combinations)
{
	BltCondition whole = {.hashes = palloc_extended(combinations * sizeof(uint64), MCXT_ALLOC_HUGE),
						  .column = BLT_WHOLE_KEY};

	/* The digits of a combination's number choose a value for each column. */
	for (size_t number = 0; number < combinations; number++)
	{
		uint64 key[INDEX_MAX_KEYS];
		size_t rest = number;

		CHECK_FOR_INTERRUPTS();
		for (int i = 0; i < columns; i++)
		{
			key[i] = values[i].hashes[rest % values[i].count];
			rest /= values[i].count;
		}
		whole.hashes[number] = blt_index_hash_key(key, columns);
	}
	whole.count = blt_sort_distinct(whole.hashes, combinations);
	return whole;
}

/* Replaces the conditions with one on the whole key, and returns true, if that is the better way.
 */
static bool
use_whole_key(Relation index, BltLayout layout, const ScanKeyData *keys, int key_count,
			  BltConditions *conditions)
{
	int columns = IndexRelationGetNumberOfKeyAttributes(index);
	BltCondition values[INDEX_MAX_KEYS];
	double total = 0;
	double combinations = 1;

	for (int i = 0; i < columns; i++)
	{
		if (!find_values(index, keys, key_count, conditions, i, &values[i]))
			return false;
		total += (double) values[i].count;
		combinations *= (double) values[i].count;
	}

	/* Locks on the leading columns conflict with fewer rows than one on the whole index would. */
	if (!blt_looks_up_whole_keys(layout, total, combinations) ||
		(layout == BLT_LAYOUT_BOTH && IsolationIsSerializable() &&
		 combinations > BLT_MAX_LOCKED_HASHES))
		return false;
	conditions->items[0] = combine(values, columns, (size_t) combinations);
	conditions->count = 1;
	return true;
}

bool
blt_conditions_of_keys(Relation index, const ScanKeyData *keys, int key_count,
					   BltConditions *conditions)
{
	BltLayout layout = blt_index_layout(index);

	if (!conditions_on_columns(index, keys, key_count, conditions))
		return false;
	if (layout != BLT_LAYOUT_COLUMNS &&
		!use_whole_key(index, layout, keys, key_count, conditions) && layout == BLT_LAYOUT_KEY)
		conditions->count = 0;
	return true;
}
