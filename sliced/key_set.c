/*
 * Hashes keys without raising the errors of a probe. Whether a text is a number, a date or a UUID
 * is known only to that type's input function, which before PostgreSQL 16 can say so only by
 * raising an error. So such errors are caught, and the query's own condition raises them again if
 * it reaches such a filter.
 */
#include "postgres.h"

#include "sliced/key_set.h"

#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/resowner.h"

#include "index/tid_window.h"

#define BATCH_GROWTH 4

void
blt_key_set_init(BltKeySet *keys, Datum array, Oid collation)
{
	ArrayType *flat = DatumGetArrayTypeP(array);
	const int length = ArrayGetNItems(ARR_NDIM(flat), ARR_DIMS(flat));
	const bits8 *present = ARR_NULLBITMAP(flat);

	*keys = (BltKeySet){.array = PointerGetDatum(flat),
						.type = ARR_ELEMTYPE(flat),
						.collation = collation,
						.is_empty = true};
	get_typlenbyvalalign(keys->type, &keys->element.length, &keys->element.by_value,
						 &keys->element.alignment);
	for (int i = 0; i < length && keys->is_empty; i++)
		keys->is_empty = present != NULL && (present[i / 8] >> i % 8 & 1) == 0;
}

const BltKeyHashes *
blt_key_set_find(const BltKeySet *keys, const BltFamily *family)
{
	ListCell *cell;

	foreach (cell, keys->families)
	{
		const BltKeyHashes *known = lfirst(cell);

		if (blt_same_family(&known->family, family))
			return known;
	}
	return NULL;
}

/*
 * Rising hashes read a matrix in order. But ANY tries keys in the order given, and a filter that
 * has one of the first needs no others. So they are sorted in batches, which grow. Returns how many
 * are left once each batch has lost its repeats.
 */
static size_t
sort_in_batches(uint64 *hashes, size_t count)
{
	size_t kept = 0;

	for (size_t start = 0, end = BLT_FIRST_KEYS; start < count; start = end, end *= BATCH_GROWTH)
	{
		const size_t distinct = blt_sort_distinct(hashes + start, Min(end, count) - start);

		memmove(hashes + kept, hashes + start, distinct * sizeof(uint64));
		kept += distinct;
	}
	return kept;
}

static void
hash_keys(const BltKeySet *keys, BltKeyHashes *result)
{
	BltHasher hasher;
	BltKeyArray array;

	blt_hasher_init(&hasher, keys->type, keys->collation, false, CurrentMemoryContext);

	/* The commonest refusal is known without the cost of an error. */
	result->is_refused = hasher.key_type != NULL && result->family.kind != BLT_KIND_NONE &&
						 !blt_can_read_as(hasher.key_type->kind, result->family.kind);
	if (result->is_refused)
		return;
	blt_hasher_set_family(&hasher, &result->family);
	blt_key_array_init(&array, &hasher, keys->element, keys->array);
	result->hashes = MemoryContextAllocHuge(CurrentMemoryContext, array.length * sizeof(uint64));
	for (; blt_key_array_next(&array); result->count += array.count)
		memcpy(result->hashes + result->count, array.hashes, array.count * sizeof(uint64));
	result->count = sort_in_batches(result->hashes, result->count);
}

/* These are the errors that a key's type or its value can cause, and no cancel or lack of memory.
 */
static bool
is_refusal(int code)
{
	return ERRCODE_TO_CATEGORY(code) == ERRCODE_DATA_EXCEPTION ||
		   code == ERRCODE_DATATYPE_MISMATCH || code == ERRCODE_FEATURE_NOT_SUPPORTED ||
		   code == ERRCODE_PROGRAM_LIMIT_EXCEEDED;
}

/*
 * A parallel query can start no subtransaction, and this needs none. Hashing runs only built-in
 * functions that change nothing, and all that it can hold when it fails is a reference to a cache
 * entry or a row type. A resource owner of its own releases those.
 */
const BltKeyHashes *
blt_key_set_add(BltKeySet *keys, const BltFamily *family)
{
	BltKeyHashes *result = palloc0(sizeof(BltKeyHashes));
	MemoryContext memory = CurrentMemoryContext;
	ResourceOwner caller = CurrentResourceOwner;
	ResourceOwner owner = ResourceOwnerCreate(caller, "bloomtype keys");

	result->family = *family;
	CurrentResourceOwner = owner;
	PG_TRY();
	{
		hash_keys(keys, result);
	}
	PG_CATCH();
	{
		CurrentResourceOwner = caller;
		if (!is_refusal(geterrcode()))
			PG_RE_THROW();
		MemoryContextSwitchTo(memory);
		FlushErrorState();
		result->is_refused = true;
	}
	PG_END_TRY();
	CurrentResourceOwner = caller;
	ResourceOwnerRelease(owner, RESOURCE_RELEASE_BEFORE_LOCKS, !result->is_refused, false);
	ResourceOwnerRelease(owner, RESOURCE_RELEASE_LOCKS, !result->is_refused, false);
	ResourceOwnerRelease(owner, RESOURCE_RELEASE_AFTER_LOCKS, !result->is_refused, false);
	ResourceOwnerDelete(owner);
	keys->families = lappend(keys->families, result);
	return result;
}
