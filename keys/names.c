/* The names of key families, as messages and T_info show them. */
#include "postgres.h"

#include "keys/names.h"

#include "lib/stringinfo.h"

static const char *const kind_names[BLT_KIND_COUNT] = {
	[BLT_KIND_NONE] = "no",
	[BLT_KIND_NUMBER] = "number",
	[BLT_KIND_TEXT] = "text",
	[BLT_KIND_CHAR] = "char",
	[BLT_KIND_REAL] = "real",
	[BLT_KIND_DOUBLE] = "double",
	[BLT_KIND_BYTEA] = "bytea",
	[BLT_KIND_UUID] = "uuid",
	[BLT_KIND_INET] = "inet",
	[BLT_KIND_MACADDR] = "macaddr",
	[BLT_KIND_BOOLEAN] = "boolean",
	[BLT_KIND_DATE] = "date",
	[BLT_KIND_TIMESTAMP] = "timestamp",
	[BLT_KIND_TIMESTAMPTZ] = "timestamptz",
	[BLT_KIND_ROW] = "row",
	[BLT_KIND_INT32] = "int32",
	[BLT_KIND_TIME] = "time",
	[BLT_KIND_INTERVAL] = "interval",
	[BLT_KIND_OID] = "oid",
};

const char *
blt_kind_name(BltKind kind)
{
	Assert(kind < BLT_KIND_COUNT);
	return kind_names[kind];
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
