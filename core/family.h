/* Key families: which keys a filter holds, and so how a key becomes bytes. */
#ifndef BLT_FAMILY_H
#define BLT_FAMILY_H

#include "core/bytes.h"

/* These numbers are stored. */
typedef enum BltKind
{
	BLT_KIND_NONE = 0,
	BLT_KIND_NUMBER = 1,
	BLT_KIND_TEXT = 2,
	BLT_KIND_CHAR = 3,
	BLT_KIND_REAL = 4,
	BLT_KIND_DOUBLE = 5,
	BLT_KIND_BYTEA = 6,
	BLT_KIND_UUID = 7,
	BLT_KIND_INET = 8,
	BLT_KIND_MACADDR = 9,
	BLT_KIND_BOOLEAN = 10,
	BLT_KIND_DATE = 11,
	BLT_KIND_TIMESTAMP = 12,
	BLT_KIND_TIMESTAMPTZ = 13,
	BLT_KIND_ROW = 14,
	BLT_KIND_INT32 = 15,
	BLT_KIND_TIME = 16,
	BLT_KIND_INTERVAL = 17,
	BLT_KIND_OID = 18,
	BLT_KIND_COUNT
} BltKind;

/* Twice the columns of an index, and small enough to keep in every group of an aggregate. */
#define BLT_MAX_FIELDS 64

typedef struct BltFamily
{
	uint8_t kind;
	uint8_t field_count; /* zero unless a row */
	uint8_t fields[BLT_MAX_FIELDS];
} BltFamily;

static inline bool
blt_same_family(const BltFamily *a, const BltFamily *b)
{
	return a->kind == b->kind && a->field_count == b->field_count &&
		   memcmp(a->fields, b->fields, a->field_count) == 0;
}

#endif
