/*
 * This file turns a scan's keys into the hashes to look up. The executor rechecks every row, so a
 * key may be weakened or left out. Keys that no row can meet are recognized here, by themselves or
 * in combination, so that the scan reads nothing for them.
 */
#include "postgres.h"

#include "index/conditions.h"

#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/rel.h"

#include "index/am.h"
#include "index/tid_window.h"
#include "keys/index_hash.h"

static void
append_hash(uint64 hash, void *state)
{
	BltCondition *condition = state;

	condition->hashes[condition->count++] = hash;
}

static BltCondition
one_hash(uint64 hash, int column)
{
	BltCondition condition = {.hashes = palloc(sizeof(uint64)), .column = column};

	append_hash(hash, &condition);
	return condition;
}

/* The hashes of the array's elements. A NULL element has none. */
static BltCondition
any_element(ArrayType *array, BltIndexHash hash, int column)
{
	size_t length = ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array));
	BltCondition condition = {.hashes = palloc(length * sizeof(uint64)), .column = column};

	blt_index_hash_elements(array, hash, column, append_hash, &condition);
	condition.count = blt_sort_distinct(condition.hashes, condition.count);
	return condition;
}

/* Adds the condition, and returns false if no row can meet it. */
static bool
require(BltConditions *conditions, BltCondition condition)
{
	conditions->items[conditions->count++] = condition;
	return condition.count > 0;
}

/*
 * Finds the hashes that an array column is searched for, when an operator compares it with this
 * array. A matching row has one of them under &&, and all of them under = and @>. Returns false if
 * the operator is true for no row.
 */
static bool
hashes_of_operand(ArrayType *array, StrategyNumber strategy, BltIndexHash hash, int column,
				  BltCondition *result)
{
	/* For @> and &&, a NULL element equals nothing. Only = takes two NULLs for equal. */
	if (strategy == BLT_STRATEGY_CONTAINS && array_contains_nulls(array))
		return false;
	*result = any_element(array, hash, column);
	if (strategy == BLT_STRATEGY_EQUAL && result->count == 0)
		*result = one_hash(blt_index_marker(BLT_MARKER_NO_ELEMENTS, column), column);
	return result->count > 0 || strategy == BLT_STRATEGY_CONTAINS;
}

/*
 * Adds "column op ANY (arrays)" on an array column, which takes an array of a domain to write. It
 * becomes one condition, to which each array gives hashes that its matching rows cannot all lack.
 */
static bool
add_any_array_key(BltConditions *conditions, const ScanKeyData *key, BltIndexHash hash, int column)
{
	ArrayIterator iterator = array_create_iterator(DatumGetArrayTypeP(key->sk_argument), 0, NULL);
	size_t room = 16;
	BltCondition any = {.hashes = palloc(room * sizeof(uint64)), .column = column};
	Datum array;
	bool isnull;

	while (array_iterate(iterator, &array, &isnull))
	{
		BltCondition operand;

		CHECK_FOR_INTERRUPTS();
		if (isnull ||
			!hashes_of_operand(DatumGetArrayTypeP(array), key->sk_strategy, hash, column, &operand))
			continue;

		/* Every array contains the empty one, so the key cannot narrow the scan. */
		if (operand.count == 0)
			return true;
		if (key->sk_strategy != BLT_STRATEGY_OVERLAPS)
			operand.count = 1;
		if (any.count + operand.count > room)
		{
			room = 2 * (any.count + operand.count);
			any.hashes = repalloc_huge(any.hashes, room * sizeof(uint64));
		}
		for (size_t i = 0; i < operand.count; i++)
			append_hash(operand.hashes[i], &any);
		pfree(operand.hashes);
	}
	any.count = blt_sort_distinct(any.hashes, any.count);
	return require(conditions, any);
}

static bool
add_array_key(BltConditions *conditions, const ScanKeyData *key, BltIndexHash hash, int column,
			  BltCondition *allowed)
{
	BltCondition operand;

	if (key->sk_flags & SK_SEARCHARRAY)
		return add_any_array_key(conditions, key, hash, column);
	if (!hashes_of_operand(DatumGetArrayTypeP(key->sk_argument), key->sk_strategy, hash, column,
						   &operand))
		return false;
	if (key->sk_strategy == BLT_STRATEGY_OVERLAPS)
		return require(conditions, operand);
	if (key->sk_strategy == BLT_STRATEGY_EQUAL)
		*allowed = operand;
	for (size_t i = 0; i < Min(operand.count, BLT_MAX_REQUIRED_ELEMENTS); i++)
		require(conditions, one_hash(operand.hashes[i], column));
	return true;
}

/*
 * Adds the conditions of one key, or returns false if no row can meet it. If the key shows every
 * hash that a matching row can have in its column, *allowed is set to those.
 */
static bool
add_key(BltConditions *conditions, Relation index, const ScanKeyData *key, BltCondition *allowed)
{
	int column = key->sk_attno - 1;
	BltIndexColumn indexed = blt_index_column(index, column);
	BltIndexHash hash = indexed.hash;

	if (key->sk_flags & SK_SEARCHNULL)
	{
		*allowed = one_hash(blt_index_marker(BLT_MARKER_NULL, column), column);
		return require(conditions, *allowed);
	}

	/* IS NOT NULL cannot narrow the scan, and an operator is never true for a NULL argument. */
	if (key->sk_flags & SK_ISNULL)
		return (key->sk_flags & SK_SEARCHNOTNULL) != 0;
	if (indexed.is_array)
		return add_array_key(conditions, key, hash, column, allowed);

	if (OidIsValid(key->sk_subtype))
		hash = blt_index_hash_of_type(key->sk_subtype);
	if (hash == NULL)
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
				errmsg("a bloomtype index cannot look up a key of type %s",
					   format_type_be(key->sk_subtype)));
	*allowed = key->sk_flags & SK_SEARCHARRAY
				   ? any_element(DatumGetArrayTypeP(key->sk_argument), hash, column)
				   : one_hash(hash(key->sk_argument, column), column);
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

bool
blt_conditions_of_keys(Relation index, const ScanKeyData *keys, int key_count,
					   BltConditions *conditions)
{
	BltCondition allowed;
	size_t room = 0;

	for (int i = 0; i < key_count; i++)
		room +=
			blt_index_column(index, keys[i].sk_attno - 1).is_array ? BLT_MAX_REQUIRED_ELEMENTS : 1;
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
