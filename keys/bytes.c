/*
 * Encodes a key as its canonical bytes. Keys of one family that are equal in SQL must get the same
 * bytes, and stored filters depend on them, so no encoding may ever change.
 */
#include "postgres.h"

#include "keys/bytes.h"

#include <math.h>
#include <sys/socket.h>

#include "catalog/pg_conversion.h"
#include "catalog/pg_namespace.h"
#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "utils/builtins.h"
#include "utils/inet.h"
#include "utils/numeric.h"
#include "utils/timestamp.h"
#include "utils/uuid.h"

#include "compat/server.h"
#include "keys/literal.h"

#define CANONICAL_NAN32 UINT32_C(0x7FC00000)
#define CANONICAL_NAN64 UINT64_C(0x7FF8000000000000)

static void
point_at(BltKeyBytes *bytes, const void *data, size_t size)
{
	bytes->data = data;
	bytes->size = size;
}

/* The low "size" bytes of a number, little-endian. */
static void
put_number(BltKeyBytes *bytes, uint64 number, size_t size)
{
	blt_store64(bytes->room, number);
	point_at(bytes, bytes->room, size);
}

static void
encode_int2(Datum key, BltKeyBytes *bytes)
{
	put_number(bytes, (int64) DatumGetInt16(key), 8);
}

static void
encode_int4(Datum key, BltKeyBytes *bytes)
{
	put_number(bytes, (int64) DatumGetInt32(key), 8);
}

/* Also both timestamps, which count microseconds from the year 2000, and time, from midnight. */
static void
encode_int8(Datum key, BltKeyBytes *bytes)
{
	put_number(bytes, DatumGetInt64(key), 8);
}

static void
encode_date(Datum key, BltKeyBytes *bytes)
{
	put_number(bytes, (uint32) DatumGetInt32(key), 4);
}

/* As "=" sees it, with months of 30 days and days of 24 hours: whole days, then the rest. */
static void
encode_interval(Datum key, BltKeyBytes *bytes)
{
	const Interval *span = DatumGetIntervalP(key);
	int64 days = (int64) span->month * DAYS_PER_MONTH + span->day + span->time / USECS_PER_DAY;
	int64 rest = span->time % USECS_PER_DAY;

	if (rest < 0)
	{
		days--;
		rest += USECS_PER_DAY;
	}
	blt_store64(bytes->room, days);
	blt_store64(bytes->room + 8, rest);
	point_at(bytes, bytes->room, 16);
}

static void
encode_oid(Datum key, BltKeyBytes *bytes)
{
	put_number(bytes, DatumGetObjectId(key), 4);
}

static void
encode_boolean(Datum key, BltKeyBytes *bytes)
{
	put_number(bytes, DatumGetBool(key), 1);
}

static void
encode_numeric(Datum key, BltKeyBytes *bytes)
{
	char *digits = numeric_normalize(DatumGetNumeric(key));
	char *end;
	int64 whole;

	errno = 0;
	whole = strtoll(digits, &end, 10);
	if (*end == '\0' && errno == 0)
		put_number(bytes, whole, 8);
	else
		point_at(bytes, digits, strlen(digits));
}

static void
encode_real(Datum key, BltKeyBytes *bytes)
{
	float4 number = DatumGetFloat4(key);
	uint32 bits;

	memcpy(&bits, &number, sizeof(bits));
	put_number(bytes, isnan(number) ? CANONICAL_NAN32 : number == 0 ? 0 : bits, 4);
}

static void
encode_double(Datum key, BltKeyBytes *bytes)
{
	float8 number = DatumGetFloat8(key);

	put_number(bytes,
			   isnan(number) ? CANONICAL_NAN64
			   : number == 0 ? 0
							 : blt_double_bits(number),
			   8);
}

static void
encode_bytea(Datum key, BltKeyBytes *bytes)
{
	bytea *plain = DatumGetByteaPP(key);

	point_at(bytes, VARDATA_ANY(plain), VARSIZE_ANY_EXHDR(plain));
}

bool
blt_text_is_converted(void)
{
	return GetDatabaseEncoding() != PG_UTF8 && GetDatabaseEncoding() != PG_SQL_ASCII;
}

static bool
is_ascii(const uint8 *text, size_t size)
{
	uint8 all = 0;

	for (size_t i = 0; i < size; i++)
		all |= text[i];
	return !IS_HIGHBIT_SET(all);
}

/* Uses the built-in conversion: pg_server_to_any would take whichever search_path finds first. */
static void
convert_to_utf8(BltKeyBytes *bytes)
{
	static Oid conversion = InvalidOid;
	size_t room = bytes->size * MAX_CONVERSION_GROWTH + 1;
	char *utf8;

	if (!blt_text_is_converted() || is_ascii(bytes->data, bytes->size))
		return;
	if (!OidIsValid(conversion))
		conversion = FindDefaultConversion(PG_CATALOG_NAMESPACE, GetDatabaseEncoding(), PG_UTF8);
	if (!OidIsValid(conversion))
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("cannot convert a key from encoding %s to UTF8", GetDatabaseEncodingName()));

	utf8 = MemoryContextAllocHuge(CurrentMemoryContext, room);
	OidFunctionCall6(conversion, Int32GetDatum(GetDatabaseEncoding()), Int32GetDatum(PG_UTF8),
					 CStringGetDatum(bytes->data), CStringGetDatum(utf8),
					 Int32GetDatum(bytes->size), BoolGetDatum(false));
	point_at(bytes, utf8, strlen(utf8));
}

static void
encode_text(Datum key, BltKeyBytes *bytes)
{
	encode_bytea(key, bytes);
	convert_to_utf8(bytes);
}

/* A name, or a quoted literal in a row. */
static void
encode_string(Datum key, BltKeyBytes *bytes)
{
	point_at(bytes, DatumGetCString(key), strlen(DatumGetCString(key)));
	convert_to_utf8(bytes);
}

static void
encode_char(Datum key, BltKeyBytes *bytes)
{
	encode_text(key, bytes);
	while (bytes->size > 0 && ((const char *) bytes->data)[bytes->size - 1] == ' ')
		bytes->size--;
}

static void
encode_uuid(Datum key, BltKeyBytes *bytes)
{
	point_at(bytes, DatumGetUUIDP(key)->data, UUID_LEN);
}

static void
encode_macaddr(Datum key, BltKeyBytes *bytes)
{
	const macaddr *address = DatumGetMacaddrP(key);
	const uint8 octets[] = {address->a, address->b, address->c, address->d, address->e, address->f};

	point_at(bytes, memcpy(bytes->room, octets, sizeof(octets)), sizeof(octets));
}

/* The server's own numbers for the address families differ between platforms. */
static void
encode_inet(Datum key, BltKeyBytes *bytes)
{
	inet *address = DatumGetInetPP(key);

	bytes->room[0] = ip_family(address) == PGSQL_AF_INET ? 4 : 6;
	bytes->room[1] = ip_bits(address);
	memcpy(bytes->room + 2, ip_addr(address), ip_addrsize(address));
	point_at(bytes, bytes->room, 2 + ip_addrsize(address));
}

static const BltKeyType key_types[] = {
	{INT8OID, BLT_KIND_NUMBER, encode_int8},
	{INT4OID, BLT_KIND_NUMBER, encode_int4},
	{INT2OID, BLT_KIND_NUMBER, encode_int2},
	{NUMERICOID, BLT_KIND_NUMBER, encode_numeric},
	{TEXTOID, BLT_KIND_TEXT, encode_text},
	{VARCHAROID, BLT_KIND_TEXT, encode_text},
	{NAMEOID, BLT_KIND_TEXT, encode_string},
	{UNKNOWNOID, BLT_KIND_TEXT, encode_string},
	{BPCHAROID, BLT_KIND_CHAR, encode_char},
	{FLOAT4OID, BLT_KIND_REAL, encode_real},
	{FLOAT8OID, BLT_KIND_DOUBLE, encode_double},
	{BYTEAOID, BLT_KIND_BYTEA, encode_bytea},
	{UUIDOID, BLT_KIND_UUID, encode_uuid},
	{INETOID, BLT_KIND_INET, encode_inet},
	{CIDROID, BLT_KIND_INET, encode_inet},
	{MACADDROID, BLT_KIND_MACADDR, encode_macaddr},
	{BOOLOID, BLT_KIND_BOOLEAN, encode_boolean},
	{DATEOID, BLT_KIND_DATE, encode_date},
	{TIMESTAMPOID, BLT_KIND_TIMESTAMP, encode_int8},
	{TIMESTAMPTZOID, BLT_KIND_TIMESTAMPTZ, encode_int8},
	{TIMEOID, BLT_KIND_TIME, encode_int8},
	{INTERVALOID, BLT_KIND_INTERVAL, encode_interval},
	{OIDOID, BLT_KIND_OID, encode_oid},
};

const BltKeyType *
blt_key_type(Oid type)
{
	for (size_t i = 0; i < lengthof(key_types); i++)
		if (key_types[i].type == type)
			return &key_types[i];
	return NULL;
}

bool
blt_can_read_as(BltKind own, BltKind wanted)
{
	return own == wanted || (own == BLT_KIND_NUMBER && wanted == BLT_KIND_INT32) ||
		   (own == BLT_KIND_TEXT && wanted != BLT_KIND_BYTEA && wanted != BLT_KIND_ROW);
}

/* Parquet keeps signed and unsigned 32-bit columns in the same four bytes. */
static void
narrow_to_int32(BltKeyBytes *bytes)
{
	int64 whole;

	if (bytes->data != bytes->room)
		return;
	whole = (int64) blt_load64(bytes->room);
	if (whole >= PG_INT32_MIN && whole <= PG_UINT32_MAX)
		bytes->size = 4;
}

void
blt_key_bytes(const BltKeyType *type, BltKind wanted, Datum key, BltKeyBytes *bytes)
{
	Assert(blt_can_read_as(type->kind, wanted));
	if (type->kind == BLT_KIND_TEXT && wanted != BLT_KIND_TEXT)
	{
		Oid literal_type;

		key = blt_read_literal(type->encode == encode_string ? DatumGetCString(key)
															 : TextDatumGetCString(key),
							   wanted, &literal_type);
		type = blt_key_type(literal_type);
	}
	type->encode(key, bytes);
	if (wanted == BLT_KIND_INT32)
		narrow_to_int32(bytes);
}
