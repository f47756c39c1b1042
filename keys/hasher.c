/*
 * Turns a Datum into the hash of its canonical bytes. The method is chosen once for a type and a
 * family, and the common types have short cuts that give the same hash.
 */
#include "postgres.h"

#include "keys/hasher.h"

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "lib/stringinfo.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"
#include "utils/uuid.h"

#include "compat/server.h"
#include "core/hash.h"
#include "keys/family.h"

/* A field's type as it was last seen, and what that resolved to. */
typedef struct BltRowField
{
	Oid type;
	Oid collation;
	const BltKeyType *key_type;
} BltRowField;

static TupleDesc
description_of(HeapTupleHeader row)
{
	return lookup_rowtype_tupdesc(HeapTupleHeaderGetTypeId(row), HeapTupleHeaderGetTypMod(row));
}

void
blt_family_of_key(const BltHasher *hasher, Datum key, BltFamily *family)
{
	TupleDesc description;

	if (hasher->key_type != NULL)
	{
		*family = (BltFamily){.kind = hasher->key_type->kind};
		return;
	}
	description = description_of(DatumGetHeapTupleHeader(key));
	blt_family_of_row(description, family);
	ReleaseTupleDesc(description);
}

static __attribute__((noreturn)) void
refuse_key(const BltHasher *hasher, Datum key, const BltFamily *family)
{
	BltFamily own;

	blt_family_of_key(hasher, key, &own);
	blt_refuse_key(&own, family);
}

/* Appends one field of a row, or returns false if it does not fit the family. */
static bool
append_field(StringInfo out, BltRowField *field, Form_pg_attribute attribute, BltKind wanted,
			 Datum value, bool is_null)
{
	BltKeyBytes bytes;
	uint8 field_header[5] = {!is_null};

	if (field->type != attribute->atttypid || field->collation != attribute->attcollation)
		*field = (BltRowField){attribute->atttypid, attribute->attcollation,
							   blt_checked_key_type(attribute->atttypid, attribute->attcollation)};
	if (!blt_can_read_as(field->key_type->kind, wanted) && !(is_null && field->type == UNKNOWNOID))
		return false;
	if (is_null)
	{
		appendBinaryStringInfo(out, (const char *) field_header, 1);
		return true;
	}
	blt_key_bytes(field->key_type, wanted, value, &bytes);
	blt_store32(field_header + 1, bytes.size);
	appendBinaryStringInfo(out, (const char *) field_header, sizeof(field_header));
	appendBinaryStringInfo(out, bytes.data, bytes.size);
	return true;
}

static uint64
hash_of_row(BltHasher *hasher, Datum key)
{
	HeapTupleHeader row = DatumGetHeapTupleHeader(key);
	HeapTupleData tuple = {.t_len = HeapTupleHeaderGetDatumLength(row), .t_data = row};
	TupleDesc description = description_of(row);
	Datum values[MaxTupleAttributeNumber];
	bool nulls[MaxTupleAttributeNumber];
	StringInfoData bytes;
	int count = 0;
	uint64 hash;

	initStringInfo(&bytes);
	heap_deform_tuple(&tuple, description, values, nulls);
	for (int i = 0; i < description->natts; i++)
	{
		Form_pg_attribute attribute = TupleDescAttr(description, i);

		if (attribute->attisdropped)
			continue;
		if (count == hasher->family.field_count ||
			!append_field(&bytes, &hasher->fields[count], attribute, hasher->family.fields[count],
						  values[i], nulls[i]))
			refuse_key(hasher, key, &hasher->family);
		count++;
	}
	ReleaseTupleDesc(description);
	if (count != hasher->family.field_count || hasher->family.kind != BLT_KIND_ROW)
		refuse_key(hasher, key, &hasher->family);
	hash = blt_hash(bytes.data, bytes.len);
	pfree(bytes.data);
	return hash;
}

static uint64
hash_of_scalar(const BltHasher *hasher, Datum key)
{
	BltKeyBytes bytes;

	blt_key_bytes(hasher->key_type, hasher->family.kind, key, &bytes);
	return blt_hash(bytes.data, bytes.size);
}

static inline __attribute__((flatten)) uint64
hash_of_uuid(Datum key)
{
	return blt_hash(DatumGetUUIDP(key)->data, UUID_LEN);
}

static inline __attribute__((flatten)) uint64
hash_of_bytes(Datum key)
{
	struct varlena *plain = (struct varlena *) DatumGetPointer(key);

	if (unlikely(VARATT_IS_EXTERNAL(plain) || VARATT_IS_COMPRESSED(plain)))
		plain = pg_detoast_datum_packed(plain);
	return blt_hash(VARDATA_ANY(plain), VARSIZE_ANY_EXHDR(plain));
}

/* A filter with no family is empty, but still refuses a row that no filter could take. */
static uint64
check_only(const BltHasher *hasher, Datum key)
{
	BltFamily own;

	blt_family_of_key(hasher, key, &own);
	return 0;
}

typedef struct Method
{
	uint64 (*hash)(BltHasher *hasher, Datum key);
	void (*hash_many)(BltHasher *hasher, const Datum *keys, size_t count, uint64 *hashes);
} Method;

#define DEFINE_METHOD(name, expression)                                                            \
	static inline uint64 name##_one(BltHasher *hasher, Datum key)                                  \
	{                                                                                              \
		return expression;                                                                         \
	}                                                                                              \
	static void name##_many(BltHasher *hasher, const Datum *keys, size_t count, uint64 *hashes)    \
	{                                                                                              \
		for (size_t i = 0; i < count; i++)                                                         \
			hashes[i] = name##_one(hasher, keys[i]);                                               \
	}                                                                                              \
	static const Method name = {name##_one, name##_many}

DEFINE_METHOD(of_no_family, check_only(hasher, key));
DEFINE_METHOD(of_row, hash_of_row(hasher, key));
DEFINE_METHOD(of_scalar, hash_of_scalar(hasher, key));

/* Short cuts to what of_scalar gives. */
DEFINE_METHOD(of_int4, blt_hash_integer(DatumGetInt32(key)));
DEFINE_METHOD(of_int8, blt_hash_integer(DatumGetInt64(key)));
DEFINE_METHOD(of_uuid, hash_of_uuid(key));
DEFINE_METHOD(of_bytes, hash_of_bytes(key));

DEFINE_METHOD(exact_int2, (int64) DatumGetInt16(key));
DEFINE_METHOD(exact_int4, (int64) DatumGetInt32(key));
DEFINE_METHOD(exact_int8, DatumGetInt64(key));

/* For keys that are read as their own kind. */
static Method
own_method(const BltHasher *hasher)
{
	switch (hasher->key_type->type)
	{
		case INT2OID:
			return hasher->exact ? exact_int2 : of_scalar;
		case INT4OID:
			return hasher->exact ? exact_int4 : of_int4;
		case INT8OID:
		case TIMEOID:
		case TIMESTAMPOID:
		case TIMESTAMPTZOID:
			return hasher->exact ? exact_int8 : of_int8;
		case UUIDOID:
			return of_uuid;
		case BYTEAOID:
			return of_bytes;
		case TEXTOID:
		case VARCHAROID:
			return blt_text_is_converted() ? of_scalar : of_bytes;
		default:
			return of_scalar;
	}
}

static bool
cannot_fail(BltKind own, BltKind wanted)
{
	if (wanted == BLT_KIND_NONE || (own != BLT_KIND_TEXT && own != BLT_KIND_CHAR))
		return true;
	return own == wanted && !blt_text_is_converted();
}

void
blt_hasher_change_family(BltHasher *hasher, const BltFamily *family)
{
	const BltKeyType *type = hasher->key_type;
	Method method;

	if (family->kind == BLT_KIND_NONE)
		method = of_no_family;
	else if (type == NULL)
		method = of_row;
	else if (!blt_can_read_as(type->kind, family->kind))
		refuse_key(hasher, (Datum) 0, family);
	else
		method = type->kind == family->kind ? own_method(hasher) : of_scalar;

	hasher->hash = method.hash;
	hasher->hash_many = method.hash_many;
	hasher->family = *family;
	hasher->infallible = type != NULL && cannot_fail(type->kind, family->kind);
}

void
blt_hasher_init(BltHasher *hasher, Oid type, Oid collation, bool exact, MemoryContext context)
{
	if (!OidIsValid(type))
		elog(ERROR, "could not determine the type of a filter's key");
	*hasher = (BltHasher){.family.kind = BLT_KIND_COUNT, .exact = exact};
	if (blt_key_type(type) == NULL && type_is_rowtype(type))
		hasher->fields = MemoryContextAllocZero(context, BLT_MAX_FIELDS * sizeof(BltRowField));
	else
		hasher->key_type = blt_checked_key_type(type, collation);
}
