/*
 * Turns a join's key into 64 bits, such that keys which the join finds equal give the same. A key
 * that is compared as an integer gives its value. Any other gives its hash by the function that the
 * join itself uses, so every type and collation that can be joined by hashing is served.
 */
#ifndef BLT_JOIN_KEY_H
#define BLT_JOIN_KEY_H

#include "fmgr.h"

#include "core/hash.h"

typedef struct BltJoinKey
{
	FmgrInfo *hash; /* NULL for an integer */
	Oid collation;
	int16 length; /* of an integer */
} BltJoinKey;

/* Is this equality function true just when two integers, of any widths, have the same value? */
extern bool blt_compares_integers(Oid function);

/* Does this B-tree family order the type as the integers that its values become are ordered? */
extern bool blt_is_ordered_as_integer(Oid type, Oid family);

/* "hash_function" is InvalidOid for a key that is compared as an integer. */
extern void blt_join_key_init(BltJoinKey *key, Oid type, Oid hash_function, Oid collation);

static inline int64
blt_integer_key(Datum datum, int length)
{
	return length == 4	 ? DatumGetInt32(datum)
		   : length == 8 ? DatumGetInt64(datum)
		   : length == 2 ? DatumGetInt16(datum)
						 : DatumGetChar(datum);
}

/* It may allocate in the current memory context. */
static inline int64
blt_join_key(const BltJoinKey *key, Datum datum)
{
	if (key->hash == NULL)
		return blt_integer_key(datum, key->length);
	return DatumGetUInt32(FunctionCall1Coll(key->hash, key->collation, datum));
}

/* Adds one more column to a key of several. */
static inline int64
blt_combine_join_keys(int64 earlier, int64 next)
{
	return (int64) ((uint64) earlier * BLT_GOLDEN + (uint64) next);
}

#endif
