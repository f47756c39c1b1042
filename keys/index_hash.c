/*
 * Turning a Datum into the index's hash, and refusing the types that have none. Values that an
 * operator family calls equal are hashed from the same bytes, whatever their types. The column's
 * number is the seed, so that the columns of one index can share its runs.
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
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/timestamp.h"
#include "utils/typcache.h"
#include "utils/uuid.h"

#include "core/hash.h"
#include "core/postings/entry.h"
#include "compat/index_am.h"
#include "compat/server.h"
#include "keys/bytes.h"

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

/* Returns the column's name for a hint, or "x" for an expression. */
static const char *
name_in_hint(const FormData_pg_index *index, int column)
{
	AttrNumber attribute = index->indkey.values[column];

	if (attribute == InvalidAttrNumber)
		return "x";
	return quote_identifier(get_attname(index->indrelid, attribute, false));
}

/* Suggests an expression to index in place of a column whose type has no hash. */
static const char *
hint_for_type(Oid type, bool is_array, const char *name)
{
	char category;
	bool preferred;

	get_type_category_preferred(type, &category, &preferred);
	if (is_array)
		return "Index an immutable function that turns the array into one of text, and use the "
			   "same expression in queries.";
	if (category == TYPCATEGORY_STRING)
		return psprintf("Index the expression (lower(%s::text)) if case does not matter, or else "
						"(%s::text), and use the same expression in queries.",
						name, name);
	if (category == TYPCATEGORY_COMPOSITE)
		return psprintf("Index its fields, as in ((%s).field).", name);
	if (category == TYPCATEGORY_RANGE)
		return psprintf("Index the expressions (lower(%s)) and (upper(%s)), and use them in "
						"queries.",
						name, name);
	return psprintf("Index the expression (%s::text), and use the same expression in queries. "
					"Equal values must then be spelled alike.",
					name);
}

static const char *
hint_for_collation(bool is_array, const char *name)
{
	if (is_array)
		return "Index an immutable function that gives one spelling of each element, with COLLATE "
			   "\"C\", and use the same expression in queries.";
	return psprintf("Index one spelling of equal keys, such as (lower(%s) COLLATE \"C\"), and use "
					"the same expression in queries.",
					name);
}

BltIndexColumn
blt_index_resolve_column(const FormData_pg_index *index, int column, Oid declared, Oid collation,
						 Oid family)
{
	Oid type = getBaseType(declared);
	Oid equality = lookup_type_cache(type, TYPECACHE_EQ_OPR)->eq_opr;
	BltIndexColumn resolved = {.is_array = type_is_array(type)};

	if (resolved.is_array)
		type = getBaseType(get_element_type(type));

	/* A type hashes as the one whose equality it uses: varchar as text, but citext not. */
	resolved.hash =
		blt_index_hash_of_type(lookup_type_cache(type, TYPECACHE_BTREE_OPFAMILY)->btree_opintype);
	if (resolved.hash == NULL)
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
				errmsg("a bloomtype index cannot have a key of type %s", format_type_be(declared)),
				errhint("%s", hint_for_type(type, resolved.is_array, name_in_hint(index, column))));
	if (!op_in_opfamily(equality, family))
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
				errmsg("the operator class of index column %d does not serve type %s", column + 1,
					   format_type_be(declared)),
				errhint("Leave the operator class out."));
	if (OidIsValid(collation) && !get_collation_isdeterministic(collation))
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("a bloomtype index cannot have the nondeterministic collation \"%s\"",
					   get_collation_name(collation)),
				errdetail("Equal keys could differ in their bytes, and be missed."),
				errhint("%s", hint_for_collation(resolved.is_array, name_in_hint(index, column))));
	return resolved;
}

BltIndexColumn
blt_index_column(Relation index, int column)
{
	/* A catalog lookup may clear rd_amcache, so it is set last, and read only by copying. */
	if (index->rd_amcache == NULL)
	{
		BltIndexColumn columns[INDEX_MAX_KEYS];
		int count = IndexRelationGetNumberOfKeyAttributes(index);
		size_t size = count * sizeof(BltIndexColumn);

		for (int i = 0; i < count; i++)
		{
			columns[i] = blt_index_resolve_column(
				index->rd_index, i, TupleDescAttr(RelationGetDescr(index), i)->atttypid,
				index->rd_indcollation[i], index->rd_opfamily[i]);

			/* Only an index that enforces a constraint has its keys printed. */
			if (index->rd_index->indisexclusion || index->rd_index->indisunique)
				blt_make_enum_key_printable(index, i);
		}
		index->rd_amcache = memcpy(MemoryContextAlloc(index->rd_indexcxt, size), columns, size);
	}
	return ((BltIndexColumn *) index->rd_amcache)[column];
}

int
blt_index_hash_elements(ArrayType *array, BltIndexHash hash, int column, BltHashCallback callback,
						void *state)
{
	ArrayIterator iterator = array_create_iterator(array, 0, NULL);
	Datum element;
	bool isnull;
	int count = 0;

	while (array_iterate(iterator, &element, &isnull))
	{
		CHECK_FOR_INTERRUPTS();
		if (isnull)
			continue;
		callback(hash(element, column), state);
		count++;
	}
	array_free_iterator(iterator);
	return count;
}

void
blt_index_hash_row(Relation index, const Datum *values, const bool *isnull,
				   BltHashCallback callback, void *state)
{
	for (int i = 0; i < IndexRelationGetNumberOfKeyAttributes(index); i++)
	{
		BltIndexColumn column = blt_index_column(index, i);

		if (isnull[i])
			callback(blt_index_marker(BLT_MARKER_NULL, i), state);
		else if (!column.is_array)
			callback(column.hash(values[i], i), state);
		else if (blt_index_hash_elements(DatumGetArrayTypeP(values[i]), column.hash, i, callback,
										 state) == 0)
			callback(blt_index_marker(BLT_MARKER_NO_ELEMENTS, i), state);
	}
}
