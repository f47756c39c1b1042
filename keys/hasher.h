/* Turns the keys of one SQL type into hashes, for a filter of some family. */
#ifndef BLT_KEYS_HASHER_H
#define BLT_KEYS_HASHER_H

#include "keys/bytes.h"

typedef struct BltHasher
{
	/* Both may allocate in the current memory context. Set a family first. */
	uint64 (*hash)(struct BltHasher *hasher, Datum key);
	void (*hash_many)(struct BltHasher *hasher, const Datum *keys, size_t count, uint64 *hashes);

	BltFamily family; /* that keys are read as */
	bool infallible;  /* no key of the type can make it raise an error */

	const BltKeyType *key_type; /* NULL for rows */
	struct BltRowField *fields; /* of the last row */
	bool exact;
} BltHasher;

/* Raises for a type that no filter takes. An exact hasher gives an integer's own bits. */
extern void blt_hasher_init(BltHasher *hasher, Oid type, Oid collation, bool exact,
							MemoryContext context);

/* The family that this key would give a filter. Rows of type "record" can differ in it. */
extern void blt_family_of_key(const BltHasher *hasher, Datum key, BltFamily *family);

extern void blt_hasher_change_family(BltHasher *hasher, const BltFamily *family);

/* Raises if the keys cannot be read as this family. With no family, every key hashes to zero. */
static inline void
blt_hasher_set_family(BltHasher *hasher, const BltFamily *family)
{
	if (unlikely(family->kind != hasher->family.kind ||
				 (family->kind == BLT_KIND_ROW && !blt_same_family(family, &hasher->family))))
		blt_hasher_change_family(hasher, family);
}

/* The same, but if *family is none yet, this key fixes it first. */
static inline void
blt_hasher_adopt_family(BltHasher *hasher, BltFamily *family, Datum key)
{
	if (unlikely(family->kind == BLT_KIND_NONE))
		blt_family_of_key(hasher, key, family);
	blt_hasher_set_family(hasher, family);
}

#endif
