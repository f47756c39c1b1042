#include "postgres.h"

#include "pg/key_family.h"

#include "catalog/pg_type.h"
#include "lib/stringinfo.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "pg/io.h"

static const struct
{
	const char *name;
	const char *cast; /* where the name is no type's, or not the one to cast to */
} kinds[BLT_KIND_COUNT] = {
	[BLT_KIND_NONE] = {"no", NULL},
	[BLT_KIND_NUMBER] = {"number", "bigint or numeric"},
	[BLT_KIND_TEXT] = {"text", NULL},
	[BLT_KIND_CHAR] = {"char", "bpchar"},
	[BLT_KIND_REAL] = {"real", NULL},
	[BLT_KIND_DOUBLE] = {"double", "double precision"},
	[BLT_KIND_BYTEA] = {"bytea", NULL},
	[BLT_KIND_UUID] = {"uuid", NULL},
	[BLT_KIND_INET] = {"inet", NULL},
	[BLT_KIND_MACADDR] = {"macaddr", NULL},
	[BLT_KIND_BOOLEAN] = {"boolean", NULL},
	[BLT_KIND_DATE] = {"date", NULL},
	[BLT_KIND_TIMESTAMP] = {"timestamp", NULL},
	[BLT_KIND_TIMESTAMPTZ] = {"timestamptz", NULL},
	[BLT_KIND_ROW] = {"row", NULL},
	[BLT_KIND_INT32] = {"int32", "integer"},
};

const char *
blt_kind_name(BltKind kind)
{
	return kinds[kind].name;
}

const char *
blt_family_name(const BltFamily *family)
{
	StringInfoData name;

	if (family->kind != BLT_KIND_ROW)
		return blt_kind_name(family->kind);
	initStringInfo(&name);
	appendStringInfoString(&name, "row(");
	for (int i = 0; i < family->field_count; i++)
		appendStringInfo(&name, "%s%s", i > 0 ? ", " : "", blt_kind_name(family->fields[i]));
	appendStringInfoChar(&name, ')');
	return name.data;
}

/* Is it a type of this extension? They all share one output function. */
static bool
is_own_type(Oid type)
{
	FmgrInfo function;
	Oid output;
	bool is_varlena;

	getTypeOutputInfo(type, &output, &is_varlena);
	fmgr_info(output, &function);
	return function.fn_addr == blt_out;
}

static const char *
rewrite_for(Oid type)
{
	char category;
	bool preferred;

	get_type_category_preferred(type, &category, &preferred);
	if (category == TYPCATEGORY_ARRAY || type == RECORDARRAYOID)
		return "To test every element, write f @> ALL (array), or ANY for some. To add the "
			   "elements, use unnest, or a function that takes an array of keys.";
	if (category == TYPCATEGORY_STRING)
		return "Use lower(x::text) if case does not matter, or else x::text, both where keys are "
			   "added and where they are probed.";
	if (type_is_rowtype(type))
		return "A row cannot be a field of a key. List all the fields in one ROW(...).";
	if (type == INTERVALOID)
		return "Use extract(epoch FROM justify_interval(x)), both where keys are added and where "
			   "they are probed.";
	if (is_own_type(type))
		return "A filter is probed with keys, not with another filter or set.";
	return "Use x::text, both where keys are added and where they are probed. Equal values must "
		   "then be spelled alike.";
}

const BltKeyType *
blt_checked_key_type(Oid type, Oid collation)
{
	const BltKeyType *key_type = blt_key_type(type);

	if (key_type == NULL)
		key_type = blt_key_type(getBaseType(type));
	if (key_type == NULL)
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
				errmsg("type %s cannot be a filter's key", format_type_be(type)),
				errhint("%s", rewrite_for(getBaseType(type))));

	if ((key_type->kind == BLT_KIND_TEXT || key_type->kind == BLT_KIND_CHAR) &&
		OidIsValid(collation) && !get_collation_isdeterministic(collation))
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("a filter's key cannot have the nondeterministic collation \"%s\"",
					   get_collation_name(collation)),
				errdetail("Equal keys could differ in their bytes, and be missed."),
				errhint("Reduce equal keys to one spelling, as in lower(x::text) COLLATE \"C\"."));
	return key_type;
}

void
blt_family_of_row(TupleDesc row, BltFamily *family)
{
	*family = (BltFamily){.kind = BLT_KIND_ROW};
	for (int i = 0; i < row->natts; i++)
	{
		Form_pg_attribute field = TupleDescAttr(row, i);

		if (field->attisdropped)
			continue;
		if (family->field_count == BLT_MAX_FIELDS)
			ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
					errmsg("a row key can have at most %d fields", BLT_MAX_FIELDS));
		family->fields[family->field_count++] =
			blt_checked_key_type(field->atttypid, field->attcollation)->kind;
	}
}

void
blt_family_of_type(Oid type, BltFamily *family)
{
	TupleDesc row;

	if (type == RECORDOID || get_typtype(type) == '\0')
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
				errmsg("key_type must name a key's type, or a composite type of such fields"));
	if (!type_is_rowtype(type))
	{
		*family = (BltFamily){.kind = blt_checked_key_type(type, get_typcollation(type))->kind};
		return;
	}
	row = lookup_rowtype_tupdesc_domain(type, -1, false);
	blt_family_of_row(row, family);
	ReleaseTupleDesc(row);
}

static const char *
mismatch_hint(const BltFamily *filter)
{
	if (filter->kind == BLT_KIND_ROW)
		return "Write the key as ROW(...), with fields of those families.";
	if (filter->kind == BLT_KIND_TEXT)
		return "Cast the key to text. Or, if the filter was filled from quoted literals or untyped "
			   "parameters, cast those, or create it with a key_type.";
	return psprintf("Cast the key to %s.", kinds[filter->kind].cast != NULL
											   ? kinds[filter->kind].cast
											   : kinds[filter->kind].name);
}

void
blt_refuse_key(const BltFamily *key, const BltFamily *filter)
{
	ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
			errmsg("cannot use a key of family %s with a filter of %s keys", blt_family_name(key),
				   blt_family_name(filter)),
			errhint("%s", mismatch_hint(filter)));
}
