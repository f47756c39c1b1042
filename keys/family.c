/* Finds the key family of a SQL type, and refuses types whose equal values could hash apart. */
#include "postgres.h"

#include "keys/family.h"

#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "keys/hint.h"

const BltKeyType *
blt_checked_key_type(Oid type, Oid collation)
{
	const BltKeyType *key_type = blt_key_type(type);

	if (key_type == NULL)
		key_type = blt_key_type(getBaseType(type));
	if (key_type == NULL)
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
				errmsg("type %s cannot be a filter's key", format_type_be(type)),
				errhint("%s", blt_hint_for_type(getBaseType(type))));

	if ((key_type->kind == BLT_KIND_TEXT || key_type->kind == BLT_KIND_CHAR) &&
		OidIsValid(collation) && !get_collation_isdeterministic(collation))
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("a filter's key cannot have the nondeterministic collation \"%s\"",
					   get_collation_name(collation)),
				errdetail("Equal keys could differ in their bytes, and be missed."),
				errhint("%s", blt_hint_for_collation()));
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

void
blt_refuse_key(const BltFamily *key, const BltFamily *filter)
{
	ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
			errmsg("cannot use a key of family %s with a filter of %s keys", blt_family_name(key),
				   blt_family_name(filter)),
			errhint("%s", blt_hint_for_mismatch(key, filter)));
}
