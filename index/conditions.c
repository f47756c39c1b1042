/* From scan keys to hashes. Every row is rechecked, so a key may be weakened, or left out. */
#include "postgres.h"

#include "index/conditions.h"

#include "utils/builtins.h"
#include "utils/rel.h"

#include "index/am.h"
#include "index/tid_window.h"
#include "keys/index_hash.h"

/* Of an array that a row must contain. More would hardly narrow the search. */
#define MAX_REQUIRED_ELEMENTS 32

static void
append_hash(uint64 hash, void *state)
{
	BltCondition *condition = state;

	condition->hashes[condition->count++] = hash;
}

static BltCondition
any_element(Datum datum, BltIndexHash hash, int column)
{
	ArrayType *array = DatumGetArrayTypeP(datum);
	size_t length = ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array));
	BltCondition condition = {.hashes = palloc(length * sizeof(uint64))};

	blt_index_hash_elements(array, hash, column, append_hash, &condition);
	condition.count = blt_sort_distinct(condition.hashes, condition.count);
	return condition;
}

static void
require_hash(BltConditions *conditions, uint64 hash)
{
	BltCondition *condition = &conditions->items[conditions->count++];

	*condition = (BltCondition){.hashes = palloc(sizeof(uint64))};
	append_hash(hash, condition);
}

static bool
require_any(BltConditions *conditions, BltCondition condition)
{
	conditions->items[conditions->count++] = condition;
	return condition.count > 0;
}

static bool
add_array_key(BltConditions *conditions, const ScanKeyData *key, BltIndexHash hash, int column)
{
	BltCondition elements;

	/* ANY over arrays, which takes a domain to write. */
	if (key->sk_flags & SK_SEARCHARRAY)
		return true;
	elements = any_element(key->sk_argument, hash, column);
	if (key->sk_strategy == BLT_STRATEGY_OVERLAPS)
		return require_any(conditions, elements);
	if (key->sk_strategy == BLT_STRATEGY_EQUAL && elements.count == 0)
		require_hash(conditions, blt_index_marker(BLT_MARKER_NO_ELEMENTS, column));
	for (size_t i = 0; i < Min(elements.count, MAX_REQUIRED_ELEMENTS); i++)
		require_hash(conditions, elements.hashes[i]);
	return true;
}

static bool
add_key(BltConditions *conditions, Relation index, const ScanKeyData *key)
{
	int column = key->sk_attno - 1;
	BltIndexColumn indexed = blt_index_column(index, column);
	BltIndexHash hash = indexed.hash;

	if (key->sk_flags & SK_SEARCHNULL)
		require_hash(conditions, blt_index_marker(BLT_MARKER_NULL, column));
	if (key->sk_flags & SK_ISNULL)
		return (key->sk_flags & (SK_SEARCHNULL | SK_SEARCHNOTNULL)) != 0;
	if (indexed.is_array)
		return add_array_key(conditions, key, hash, column);

	if (OidIsValid(key->sk_subtype))
		hash = blt_index_hash_of_type(key->sk_subtype);
	if (hash == NULL)
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
				errmsg("a bloomtype index cannot look up a key of type %s",
					   format_type_be(key->sk_subtype)));
	if (key->sk_flags & SK_SEARCHARRAY)
		return require_any(conditions, any_element(key->sk_argument, hash, column));
	require_hash(conditions, hash(key->sk_argument, column));
	return true;
}

bool
blt_conditions_of_keys(Relation index, const ScanKeyData *keys, int key_count,
					   BltConditions *conditions)
{
	size_t room = 0;

	for (int i = 0; i < key_count; i++)
		room += blt_index_column(index, keys[i].sk_attno - 1).is_array ? MAX_REQUIRED_ELEMENTS : 1;
	*conditions = (BltConditions){.items = palloc(room * sizeof(BltCondition))};
	for (int i = 0; i < key_count; i++)
		if (!add_key(conditions, index, &keys[i]))
			return false;
	return true;
}
