/* Hashes the elements of an array in batches, and forms an array of answers in the same shape. */
#include "postgres.h"

#include "keys/array.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/memutils.h"

void
blt_key_array_init(BltKeyArray *keys, BltHasher *hasher, BltElementType element, Datum array)
{
	keys->hasher = hasher;
	keys->element = element;
	keys->array = DatumGetAnyArrayP(array);
	keys->length = ArrayGetNItems(AARR_NDIM(keys->array), AARR_DIMS(keys->array));
	keys->next = 0;
	array_iter_setup(&keys->iterator, keys->array);
}

/* Gives the element at a place; an iterator must visit them in order. False if it is NULL. */
static inline bool
read_element(const BltKeyArray *keys, array_iter *iterator, int place, Datum *key)
{
	bool is_null;

	*key = array_iter_next(iterator, &is_null, place, keys->element.length, keys->element.by_value,
						   keys->element.alignment);
	return !is_null;
}

void
blt_key_array_adopt_family(BltKeyArray *keys, BltFamily *family)
{
	array_iter iterator = keys->iterator;
	Datum key;

	for (int place = 0; place < keys->length; place++)
		if (read_element(keys, &iterator, place, &key))
		{
			blt_hasher_adopt_family(keys->hasher, family, key);
			return;
		}
}

bool
blt_key_array_next(BltKeyArray *keys)
{
	BltHasher *hasher = keys->hasher;
	Datum batch[BLT_BATCH];
	MemoryContext scratch;
	MemoryContext caller;

	CHECK_FOR_INTERRUPTS();
	for (keys->count = 0; keys->count < BLT_BATCH && keys->next < keys->length; keys->next++)
		keys->count += read_element(keys, &keys->iterator, keys->next, &batch[keys->count]);
	if (keys->count == 0)
		return false;

	scratch = AllocSetContextCreate(CurrentMemoryContext, "bloomtype keys", ALLOCSET_DEFAULT_SIZES);
	caller = MemoryContextSwitchTo(scratch);
	hasher->hash_many(hasher, batch, keys->count, keys->hashes);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
	return true;
}

/* Made in place: construct_md_array would first need a Datum, eight bytes, for each answer. */
ArrayType *
blt_answer_array(const BltKeyArray *keys, bool **answers)
{
	int dimensions = AARR_NDIM(keys->array);
	bool has_nulls = AARR_HASNULL(keys->array);
	size_t overhead = has_nulls ? ARR_OVERHEAD_WITHNULLS(dimensions, keys->length)
								: ARR_OVERHEAD_NONULLS(dimensions);
	ArrayType *array = palloc0(overhead + keys->length);
	bits8 *present = (bits8 *) (ARR_DIMS(array) + 2 * dimensions); /* the null bitmap, if any */
	array_iter iterator = keys->iterator;
	int count = has_nulls ? 0 : keys->length;
	Datum key;

	Assert(keys->next == 0);
	array->ndim = dimensions;
	array->dataoffset = has_nulls ? (int32) overhead : 0;
	array->elemtype = BOOLOID;
	memcpy(ARR_DIMS(array), AARR_DIMS(keys->array), dimensions * sizeof(int));
	memcpy(ARR_LBOUND(array), AARR_LBOUND(keys->array), dimensions * sizeof(int));
	for (int place = 0; has_nulls && place < keys->length; place++)
		if (read_element(keys, &iterator, place, &key))
		{
			present[place / 8] |= 1 << place % 8;
			count++;
		}
	SET_VARSIZE(array, overhead + count);
	*answers = (bool *) ARR_DATA_PTR(array);
	return array;
}
