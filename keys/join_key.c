/* Says which keys of joins are integers, and prepares the hash function of the others. */
#include "postgres.h"

#include "keys/join_key.h"

#include "catalog/pg_type.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

bool
blt_compares_integers(Oid function)
{
	switch (function)
	{
		case F_INT2EQ:
		case F_INT24EQ:
		case F_INT28EQ:
		case F_INT42EQ:
		case F_INT4EQ:
		case F_INT48EQ:
		case F_INT82EQ:
		case F_INT84EQ:
		case F_INT8EQ:
		case F_DATE_EQ:
		case F_TIME_EQ:
		case F_TIMESTAMP_EQ:
		case F_TIMESTAMPTZ_EQ:
		case F_OIDEQ:
		case F_ENUM_EQ:
		case F_BOOLEQ:
		case F_CHAREQ:
			return true;
		default:
			return false;
	}
}

bool
blt_is_ordered_as_integer(Oid type, Oid family)
{
	return (type == INT2OID || type == INT4OID || type == INT8OID || type == DATEOID ||
			type == TIMEOID || type == TIMESTAMPOID || type == TIMESTAMPTZOID) &&
		   family == lookup_type_cache(type, TYPECACHE_BTREE_OPFAMILY)->btree_opf;
}

void
blt_join_key_init(BltJoinKey *key, Oid type, Oid hash_function, Oid collation)
{
	*key = (BltJoinKey){.collation = collation, .length = get_typlen(type)};
	if (!OidIsValid(hash_function))
	{
		Assert(key->length == 1 || key->length == 2 || key->length == 4 || key->length == 8);
		return;
	}
	key->hash = palloc(sizeof(FmgrInfo));
	fmgr_info(hash_function, key->hash);
}
