/* Walks an array of keys in hashed batches, and collects an answer for each key. */
#ifndef BLT_KEYS_ARRAY_H
#define BLT_KEYS_ARRAY_H

#include "utils/arrayaccess.h"

#include "core/value.h"
#include "keys/hasher.h"

/* As get_typlenbyvalalign gives it. */
typedef struct BltElementType
{
	int16 length;
	bool by_value;
	char alignment;
} BltElementType;

typedef struct BltKeyArray
{
	BltHasher *hasher;
	BltElementType element;
	AnyArrayType *array;
	array_iter iterator;
	int length; /* with the NULLs */
	int next;

	/* The batch, which leaves out NULLs. */
	size_t count;
	uint64 hashes[BLT_BATCH];
} BltKeyArray;

extern void blt_key_array_init(BltKeyArray *keys, BltHasher *hasher, BltElementType element,
							   Datum array);

/*
 * Sets the hasher's family, which the first key fixes if none has yet. An array with no
 * keys suits any family: drivers send an empty list as text[].
 */
extern void blt_key_array_adopt_family(BltKeyArray *keys, BltFamily *family);

/* Hashes the next batch, as keys of the hasher's family. False when none is left. */
extern bool blt_key_array_next(BltKeyArray *keys);

/*
 * A boolean[] of the keys' dimensions and NULLs, with room at *answers for one answer to each other
 * key. Call it before the first batch.
 */
extern ArrayType *blt_answer_array(const BltKeyArray *keys, bool **answers);

#endif
