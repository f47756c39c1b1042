/*
 * This file turns a Datum into the index's hashes. Values that an operator family calls equal are
 * hashed from the same bytes, whatever their types. The column's number is the seed, so that the
 * columns of one index can share its runs.
 *
 * These are not quite the bytes of a stored filter. An index never leaves its database, so it can
 * take text in the server's encoding and an enum by its OID; and "real = double precision" is an
 * operator that it must serve.
 */
#include "postgres.h"

#include "keys/index_hash.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/jsonb.h"
#include "utils/timestamp.h"
#include "utils/uuid.h"

#include "core/hash.h"
#include "core/postings/entry.h"
#include "compat/server.h"
#include "keys/bytes.h"

/* No column and no marker has this seed. */
#define WHOLE_KEY_SEED (UINT64_C(3) << 32)

BLT_INLINE uint64
hash_of_bytes(const void *bytes, size_t size, uint64 seed)
{
	return XXH64(bytes, size, seed) >> (64 - BLT_ENTRY_BITS);
}

static __attribute__((flatten)) uint64
hash_of_integer(int64 number, int column)
{
	uint8 bytes[8];

	blt_store64(bytes, (uint64) number);
	return hash_of_bytes(bytes, sizeof(bytes), column);
}

/* Hashes the canonical bytes that a stored filter takes for this type. */
static uint64
hash_as_filter_key(Oid type, Datum key, int column)
{
	BltKeyBytes bytes;

	blt_key_type(type)->encode(key, &bytes);
	return hash_of_bytes(bytes.data, bytes.size, column);
}

static uint64
hash_of_boolean(Datum key, int column)
{
	return hash_of_integer(DatumGetBool(key), column);
}

static uint64
hash_of_int2(Datum key, int column)
{
	return hash_of_integer(DatumGetInt16(key), column);
}

static uint64
hash_of_int4(Datum key, int column)
{
	return hash_of_integer(DatumGetInt32(key), column);
}

static uint64
hash_of_int8(Datum key, int column)
{
	return hash_of_integer(DatumGetInt64(key), column);
}

static uint64
hash_of_oid(Datum key, int column)
{
	return hash_of_integer(DatumGetObjectId(key), column);
}

static uint64
hash_of_numeric(Datum key, int column)
{
	return hash_as_filter_key(NUMERICOID, key, column);
}

static uint64
hash_of_float8(Datum key, int column)
{
	return hash_as_filter_key(FLOAT8OID, key, column);
}

static uint64
hash_of_float4(Datum key, int column)
{
	return hash_of_float8(Float8GetDatum(DatumGetFloat4(key)), column);
}

static uint64
hash_of_inet(Datum key, int column)
{
	return hash_as_filter_key(INETOID, key, column);
}

static uint64
hash_of_macaddr(Datum key, int column)
{
	return hash_as_filter_key(MACADDROID, key, column);
}

static __attribute__((flatten)) uint64
hash_of_uuid(Datum key, int column)
{
	return hash_of_bytes(DatumGetUUIDP(key)->data, UUID_LEN, column);
}

static uint64
hash_of_varlena(Datum key, int column)
{
	bytea *plain = DatumGetByteaPP(key);

	return hash_of_bytes(VARDATA_ANY(plain), VARSIZE_ANY_EXHDR(plain), column);
}

/* Trailing spaces do not count when values of char(n) are compared. */
static uint64
hash_of_bpchar(Datum key, int column)
{
	BpChar *plain = DatumGetBpCharPP(key);
	char *characters = VARDATA_ANY(plain);

	return hash_of_bytes(characters, bpchartruelen(characters, VARSIZE_ANY_EXHDR(plain)), column);
}

static uint64
hash_of_name(Datum key, int column)
{
	const char *name = NameStr(*DatumGetName(key));

	return hash_of_bytes(name, strlen(name), column);
}

/* Intervals compare by their length, with 30 days to a month and 24 hours to a day. */
static uint64
hash_of_interval(Datum key, int column)
{
	const Interval *interval = DatumGetIntervalP(key);
	int64 days = (int64) interval->month * 30 + interval->day + interval->time / USECS_PER_DAY;
	int64 microseconds = interval->time % USECS_PER_DAY;
	uint8 bytes[16];

	if (microseconds < 0)
	{
		microseconds += USECS_PER_DAY;
		days--;
	}
	blt_store64(bytes, (uint64) days);
	blt_store64(bytes + 8, (uint64) microseconds);
	return hash_of_bytes(bytes, sizeof(bytes), column);
}

BltIndexHash
blt_index_hash_of_type(Oid type)
{
	switch (type)
	{
		case BOOLOID:
			return hash_of_boolean;
		case INT2OID:
			return hash_of_int2;
		case INT4OID:
		case DATEOID:
			return hash_of_int4;
		case INT8OID:
		case TIMEOID:
		case TIMESTAMPOID:
		case TIMESTAMPTZOID:
			return hash_of_int8;
		case OIDOID:
		case ANYENUMOID:
			return hash_of_oid;
		case NUMERICOID:
			return hash_of_numeric;
		case FLOAT4OID:
			return hash_of_float4;
		case FLOAT8OID:
			return hash_of_float8;
		case INETOID:
			return hash_of_inet;
		case MACADDROID:
			return hash_of_macaddr;
		case UUIDOID:
			return hash_of_uuid;
		case TEXTOID:
		case BYTEAOID:
			return hash_of_varlena;
		case BPCHAROID:
			return hash_of_bpchar;
		case NAMEOID:
			return hash_of_name;
		case INTERVALOID:
			return hash_of_interval;
		default:
			return NULL;
	}
}

uint64
blt_index_marker(BltIndexMarker marker, int column)
{
	return hash_of_bytes("", 0, (uint64) marker << 32 | column);
}

/* The function's result is hashed again, since it may be weak in the upper bits, which are kept. */
uint64
blt_index_hash(const BltIndexHasher *hasher, Datum key)
{
	if (hasher->built_in != NULL)
		return hasher->built_in(key, hasher->column);
	if (hasher->as_text == NAMEOID)
		key = DirectFunctionCall1(name_text, key);
	else if (hasher->as_text == BPCHAROID)
		key = DirectFunctionCall1(rtrim1, key);
	return hash_of_int8(
		FunctionCall2Coll(hasher->function, hasher->collation, key, Int64GetDatum(0)),
		hasher->column);
}

/* Adds a hash to that of a sequence. The parts are hashes already, so little mixing is needed. */
static uint64
fold(uint64 sequence, uint64 hash)
{
	return ((sequence << 23 | sequence >> 41) ^ hash) * BLT_GOLDEN;
}

uint64
blt_index_hash_array(const BltIndexHasher *hasher, Datum array, BltHashCallback callback,
					 void *state)
{
	ArrayIterator iterator = array_create_iterator(DatumGetArrayTypeP(array), 0, NULL);
	bool has_elements = false;
	uint64 whole = 0;
	Datum element;
	bool isnull;

	while (array_iterate(iterator, &element, &isnull))
	{
		uint64 hash = isnull ? blt_index_marker(BLT_MARKER_NULL, hasher->column)
							 : blt_index_hash(hasher, element);

		CHECK_FOR_INTERRUPTS();
		whole = fold(whole, hash);
		if (isnull)
			continue;
		callback(hash, state);
		has_elements = true;
	}
	array_free_iterator(iterator);
	if (!has_elements)
		callback(blt_index_marker(BLT_MARKER_NO_ELEMENTS, hasher->column), state);
	return whole;
}

/* Each kind of scalar has a seed of its own, so that 1, "1" and true differ. */
static uint64
hash_of_scalar(const JsonbValue *value, uint64 path)
{
	BltKeyBytes bytes;

	switch (value->type)
	{
		case jbvString:
			return hash_of_bytes(value->val.string.val, value->val.string.len, path + 1);
		case jbvNumeric:
			blt_key_type(NUMERICOID)->encode(NumericGetDatum(value->val.numeric), &bytes);
			return hash_of_bytes(bytes.data, bytes.size, path + 2);
		case jbvBool:
			return hash_of_bytes("", 0, path + (value->val.boolean ? 3 : 4));
		default:
			Assert(value->type == jbvNull);
			return hash_of_bytes("", 0, path + 5);
	}
}

/*
 * A scalar's path is the keys of the objects around it. Arrays are no part of it, since @> takes
 * their elements in any order, and lets an array at the top contain a bare scalar.
 */
uint64
blt_index_hash_jsonb(int column, Datum document, BltHashCallback callback, void *state)
{
	JsonbIterator *iterator = JsonbIteratorInit(&DatumGetJsonbP(document)->root);
	size_t room = 16;
	uint64 *outer = palloc(room * sizeof(uint64)); /* the path of each container that is open */
	size_t depth = 0;
	uint64 path = blt_hash_integer(column); /* of the next value */
	bool has_elements = false;
	uint64 whole = 0;
	JsonbIteratorToken token;
	JsonbValue value;

	while ((token = JsonbIteratorNext(&iterator, &value, false)) != WJB_DONE)
	{
		uint64 hash;

		CHECK_FOR_INTERRUPTS();
		if (token == WJB_BEGIN_ARRAY || token == WJB_BEGIN_OBJECT)
		{
			if (depth == room)
				outer = repalloc(outer, (room *= 2) * sizeof(uint64));
			outer[depth++] = path;
			hash = token == WJB_BEGIN_ARRAY ? 1 : 2;
		}
		else if (token == WJB_END_ARRAY || token == WJB_END_OBJECT)
		{
			path = outer[--depth];
			hash = 3;
		}
		else if (token == WJB_KEY)
			hash = path = XXH64(value.val.string.val, value.val.string.len, outer[depth - 1]);
		else
		{
			hash = hash_of_scalar(&value, path);
			callback(hash, state);
			has_elements = true;
		}
		whole = fold(whole, hash);
	}
	pfree(outer);
	if (!has_elements)
		callback(blt_index_marker(BLT_MARKER_NO_ELEMENTS, column), state);
	return whole;
}

uint64
blt_index_hash_key(const uint64 *values, int count)
{
	uint8 bytes[INDEX_MAX_KEYS * sizeof(uint64)] = {0};

	Assert(count <= INDEX_MAX_KEYS);
	for (int i = 0; i < count; i++)
		blt_store64(bytes + i * sizeof(uint64), values[i]);
	return hash_of_bytes(bytes, count * sizeof(uint64), WHOLE_KEY_SEED);
}
