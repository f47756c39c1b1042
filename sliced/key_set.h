/* The keys of a lookup, hashed for each family of filter that it meets. */
#ifndef BLT_SLICED_KEY_SET_H
#define BLT_SLICED_KEY_SET_H

#include "nodes/pg_list.h"

#include "keys/array.h"

/* The hashes of so many of the first keys come before all others. */
#define BLT_FIRST_KEYS 16

typedef struct BltKeyHashes
{
	BltFamily family;
	bool is_refused; /* probing such a filter with one of the keys would raise an error */
	size_t count;
	uint64 *hashes; /* roughly in the order of the keys; some may repeat */
} BltKeyHashes;

typedef struct BltKeySet
{
	Datum array;
	Oid type;
	Oid collation;
	BltElementType element;
	bool is_empty;	/* it has no key that is not NULL */
	List *families; /* of BltKeyHashes */
} BltKeySet;

/* The set's hashes live in the memory context that is current when they are asked for. */
extern void blt_key_set_init(BltKeySet *keys, Datum array, Oid collation);

/* Returns NULL if the family is new to the set. */
extern const BltKeyHashes *blt_key_set_find(const BltKeySet *keys, const BltFamily *family);

/* Adds a family. This may read the catalog, so the caller holds no buffer lock. */
extern const BltKeyHashes *blt_key_set_add(BltKeySet *keys, const BltFamily *family);

#endif
