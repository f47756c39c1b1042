/* Which family a SQL type belongs to, and the errors for keys that fit none or the wrong one. */
#ifndef BLT_KEYS_FAMILY_H
#define BLT_KEYS_FAMILY_H

#include "access/tupdesc.h"

#include "keys/bytes.h"
#include "keys/names.h"

/* For any type but a row. Raises 42804 or 0A000 if equal keys might not have equal bytes. */
extern const BltKeyType *blt_checked_key_type(Oid type, Oid collation);

extern void blt_family_of_row(TupleDesc row, BltFamily *family);

/* For a key_type argument: any key type, or a named composite of them. */
extern void blt_family_of_type(Oid type, BltFamily *family);

extern void blt_refuse_key(const BltFamily *key, const BltFamily *filter) __attribute__((noreturn));

#endif
