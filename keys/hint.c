/*
 * What to write instead of a key that was refused. Users follow a hint to the letter, so each must
 * keep equal keys equal: a cast or a rewrite that parts them loses rows. A filter may be stored, so
 * a rewrite must also give the same key after a restore, in a later version and on another
 * platform. PostgreSQL's hashes, OIDs and rules of case do not. sql/filter_hints.sql takes the SQL
 * out of each hint, and checks it against "=".
 */
#include "postgres.h"

#include "keys/hint.h"

#include "catalog/pg_type.h"
#include "parser/parse_coerce.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "keys/bytes.h"

#define ON_BOTH_SIDES ", both where keys are added and where they are probed."
#define IN_A_COLUMN                                                                                \
	"in a plain text column with a deterministic collation, and let both the query and the "       \
	"filter use that column."

/* The type to cast to, for a family that a hint may name. */
static const char *const cast_types[BLT_KIND_COUNT] = {
	[BLT_KIND_NUMBER] = "numeric",
	[BLT_KIND_TEXT] = "text",
	[BLT_KIND_CHAR] = "bpchar",
	[BLT_KIND_REAL] = "real",
	[BLT_KIND_DOUBLE] = "double precision",
	[BLT_KIND_BYTEA] = "bytea",
	[BLT_KIND_UUID] = "uuid",
	[BLT_KIND_INET] = "inet",
	[BLT_KIND_MACADDR] = "macaddr",
	[BLT_KIND_BOOLEAN] = "boolean",
	[BLT_KIND_DATE] = "date",
	[BLT_KIND_TIMESTAMP] = "timestamp",
	[BLT_KIND_TIMESTAMPTZ] = "timestamptz",
	[BLT_KIND_INT32] = "bigint",
	[BLT_KIND_TIME] = "time",
	[BLT_KIND_INTERVAL] = "interval",
	[BLT_KIND_OID] = "oid",
};

/*
 * The pairs of families that "=" compares, and a family in which their equal keys are the same.
 * That is the filter's own only if a key can equal at most one of the filter's keys, and the cast
 * gives that one. A double precision, say, equals many bigints.
 */
static const struct
{
	BltKind filter;
	BltKind key;
	BltKind common;
} comparisons[] = {
	{BLT_KIND_NUMBER, BLT_KIND_REAL, BLT_KIND_DOUBLE},
	{BLT_KIND_NUMBER, BLT_KIND_DOUBLE, BLT_KIND_DOUBLE},
	{BLT_KIND_NUMBER, BLT_KIND_OID, BLT_KIND_OID},
	{BLT_KIND_INT32, BLT_KIND_REAL, BLT_KIND_INT32},
	{BLT_KIND_INT32, BLT_KIND_DOUBLE, BLT_KIND_INT32},
	{BLT_KIND_REAL, BLT_KIND_NUMBER, BLT_KIND_REAL},
	{BLT_KIND_REAL, BLT_KIND_DOUBLE, BLT_KIND_REAL},
	{BLT_KIND_DOUBLE, BLT_KIND_NUMBER, BLT_KIND_DOUBLE},
	{BLT_KIND_DOUBLE, BLT_KIND_REAL, BLT_KIND_DOUBLE},
	{BLT_KIND_OID, BLT_KIND_NUMBER, BLT_KIND_OID},
	{BLT_KIND_TEXT, BLT_KIND_CHAR, BLT_KIND_CHAR},
	{BLT_KIND_BYTEA, BLT_KIND_TEXT, BLT_KIND_BYTEA}, /* a literal, or an untyped parameter */
	{BLT_KIND_DATE, BLT_KIND_TIMESTAMP, BLT_KIND_DATE},
	{BLT_KIND_DATE, BLT_KIND_TIMESTAMPTZ, BLT_KIND_TIMESTAMPTZ},
	{BLT_KIND_TIMESTAMP, BLT_KIND_DATE, BLT_KIND_TIMESTAMP},
	{BLT_KIND_TIMESTAMP, BLT_KIND_TIMESTAMPTZ, BLT_KIND_TIMESTAMPTZ},
	{BLT_KIND_TIMESTAMPTZ, BLT_KIND_DATE, BLT_KIND_TIMESTAMPTZ},
	{BLT_KIND_TIMESTAMPTZ, BLT_KIND_TIMESTAMP, BLT_KIND_TIMESTAMPTZ},
	{BLT_KIND_TIME, BLT_KIND_INTERVAL, BLT_KIND_INTERVAL},
	{BLT_KIND_INTERVAL, BLT_KIND_TIME, BLT_KIND_INTERVAL},
};

/* Is it a type of this extension? They all share one output function. */
static bool
is_own_type(Oid type)
{
	char *library;
	char *symbol;
	Oid output;
	bool is_varlena;

	getTypeOutputInfo(type, &output, &is_varlena);
	fmgr_symbol(output, &library, &symbol);
	return library != NULL && strcmp(symbol, "blt_out") == 0;
}

/* An extension's type has no fixed OID, and may be in any schema. */
static bool
is_citext(Oid type)
{
	Oid input;
	Oid parameter;

	getTypeInputInfo(type, &input, &parameter);
	return strcmp(get_func_name(input), "citextin") == 0;
}

/* Tells whether this is a range type whose bounds can be the fields of a key. */
static bool
is_range_of_keys(Oid type)
{
	return type_is_range(type) && blt_key_type(getBaseType(get_range_subtype(type))) != NULL;
}

const char *
blt_hint_for_type(Oid type)
{
	if (type_is_array(type))
		return "To test every element, write f @> ALL (array), or ANY for some. To add the "
			   "elements, use unnest, or a function that takes an array of keys.";
	if (type_is_rowtype(type))
		return "A row cannot be a field of a key. List all the fields in one ROW(...).";
	if (is_own_type(type))
		return "A filter is probed with keys, not with another filter or set.";
	if (type_is_enum(type))
		return "Use x::text" ON_BOTH_SIDES " Build a stored filter again if a label is renamed.";

	/* citext folds case by the database's locale, whose rules agree with all others only in ASCII.
	 */
	if (is_citext(type))
		return "If all keys are ASCII, use lower(x::text COLLATE \"C\")" ON_BOTH_SIDES
			   " Otherwise keep a lower-case copy " IN_A_COLUMN;

	/* Each value of these has one spelling, under any settings. */
	if (type == BITOID || type == VARBITOID || type == MACADDR8OID)
		return "Use x::text" ON_BOTH_SIDES;
	if (type == PG_LSNOID)
		return "Use (x - '0/0'::pg_lsn)" ON_BOTH_SIDES;

	/* The binary forms are part of the protocol. The casts of money depend on lc_monetary. */
	if (type == MONEYOID)
		return "Use cash_send(x)" ON_BOTH_SIDES;
	if (type == TIMETZOID)
		return "Use timetz_send(x)" ON_BOTH_SIDES;
	if (type == CHAROID)
		return "Use charsend(x)" ON_BOTH_SIDES;

	if (is_range_of_keys(type))
		return "Use ROW(lower(x), upper(x), lower_inc(x), upper_inc(x), isempty(x))" ON_BOTH_SIDES;
	if (type_is_multirange(type) && is_range_of_keys(get_multirange_range(type)))
		return "Use ROW(lower(x), upper(x))" ON_BOTH_SIDES
			   " Multiranges with the same ends then look alike.";
	if (type == JSONBOID)
		return "Make a key of the fields that identify the value, each cast to its own type, as in "
			   "ROW(x->>'name', (x->>'number')::numeric). A cast of the whole to text will not do: "
			   "1 and 1.0 are equal.";

	/* These are regclass and its like. */
	if (IsBinaryCoercible(type, OIDOID))
		return "A restore changes an object's OID, and its text depends on search_path. Use the "
			   "names of its schema and of the object itself, from the catalog.";
	return "Make a key that is the same for all values that should match. A cast to text may not "
		   "be: equal values can be spelled differently.";
}

/*
 * No rewrite will do. The collation may ignore accents, width or punctuation as well as case, and
 * its rules change with the version of its library.
 */
const char *
blt_hint_for_collation(void)
{
	return "Keep a normalized copy of the text " IN_A_COLUMN;
}

static const char *
hint_for_kinds(BltKind key, BltKind filter)
{
	for (size_t i = 0; i < lengthof(comparisons); i++)
	{
		BltKind common = comparisons[i].common;

		if (comparisons[i].filter != filter || comparisons[i].key != key)
			continue;
		if (common == filter)
			return psprintf("Cast the key to %s.", cast_types[common]);
		return psprintf(
			"Build the filter from keys cast to %s%s.%s Casting only this key could "
			"miss keys that equal it.",
			cast_types[common],
			common == BLT_KIND_TIMESTAMPTZ ? ", under the TimeZone in which it will be probed" : "",
			common == key ? "" : " Cast this key likewise.");
	}
	if (filter == BLT_KIND_TEXT)
		return psprintf("If the filter was filled from quoted literals or untyped parameters, "
						"create it with key_type '%s'. Cast the key to text only if the query "
						"compares it as text.",
						cast_types[key]);
	return "Probe with the very expression that the query compares with the filter's keys.";
}

const char *
blt_hint_for_mismatch(const BltFamily *key, const BltFamily *filter)
{
	if (filter->kind != BLT_KIND_ROW)
		return key->kind == BLT_KIND_ROW ? "Probe with a single value, not a row."
										 : hint_for_kinds(key->kind, filter->kind);
	if (key->field_count == filter->field_count)
		for (int i = 0; i < key->field_count; i++)
			if (!blt_can_read_as(key->fields[i], filter->fields[i]))
				return psprintf("Field %d differs. %s", i + 1,
								hint_for_kinds(key->fields[i], filter->fields[i]));
	return "Write the key as ROW(...), with the fields that the filter was built from.";
}
