/*
 * What to write instead of a key that was refused. Users follow a hint to the letter, so each must
 * keep equal keys equal: a cast or a rewrite that parts them loses rows. sql/filter_hints.sql takes
 * the SQL out of each hint, and checks it against "=".
 */
#include "postgres.h"

#include "keys/hint.h"

#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/ruleutils.h"
#include "utils/typcache.h"

#include "keys/bytes.h"

#define ON_BOTH_SIDES ", both where keys are added and where they are probed."
#define HASH_MAY_CHANGE                                                                            \
	" That hash can change with a restore or an upgrade, so build a stored filter again after "    \
	"one."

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

static bool
is_hashable(Oid type)
{
	return OidIsValid(get_array_type(type)) &&
		   OidIsValid(lookup_type_cache(type, TYPECACHE_HASH_EXTENDED_PROC)->hash_extended_proc);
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

	/* citext folds case by the database's collation, whatever the column's is. */
	if (is_citext(type))
		return "Use lower(x::text COLLATE \"default\")" ON_BOTH_SIDES;

	/* Each value of these has one spelling, under any settings. */
	if (type == BITOID || type == VARBITOID || type == MACADDR8OID || type == PG_LSNOID)
		return "Use x::text" ON_BOTH_SIDES;

	/* Its casts depend on lc_monetary. */
	if (type == MONEYOID)
		return "Use cash_send(x)" ON_BOTH_SIDES;
	if (is_hashable(type))
		return "Use hash_array_extended(ARRAY[x], 0)" ON_BOTH_SIDES HASH_MAY_CHANGE;
	return "Make a key that is the same for all values that should match. A cast to text may not "
		   "be: equal values can be spelled differently.";
}

/*
 * lower() will not do: the collation may ignore accents, width or punctuation too. The cast is for
 * char(n), whose own extended hash can count trailing spaces under such a collation.
 */
const char *
blt_hint_for_collation(Oid collation)
{
	return psprintf(
		"Use hash_array_extended(ARRAY[x::text COLLATE %s], 0)" ON_BOTH_SIDES HASH_MAY_CHANGE,
		generate_collation_name(collation));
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
