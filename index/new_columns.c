/*
 * Refusing a new index that has a column which cannot be indexed, or that cannot be unique.
 *
 * The build would be the natural place, but some indexes have none: a partitioned one, and one to
 * which ALTER COLUMN TYPE gives the old index's file. The server calls nothing of the access method
 * for those, so this takes the object access hook. Without it such an index would be accepted, and
 * every later insert, lookup or new partition would fail.
 */
#include "postgres.h"

#include "index/new_columns.h"

#include "access/amapi.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/objectaccess.h"
#include "lib/stringinfo.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "compat/index_am.h"
#include "index/build.h"
#include "index/classes.h"

static object_access_hook_type next_object_access;

static bool
is_bloomtype_index(Relation relation)
{
	char kind = relation->rd_rel->relkind;

	return (kind == RELKIND_INDEX || kind == RELKIND_PARTITIONED_INDEX) &&
		   GetIndexAmRoutineByAmId(relation->rd_rel->relam, false)->ambuild == blt_index_build;
}

/* Returns a column of pg_index that has an OID for each of the index's keys. */
static const Oid *
oids_of(HeapTuple tuple, AttrNumber attribute, Relation catalog)
{
	bool isnull;
	Datum vector = heap_getattr(tuple, attribute, RelationGetDescr(catalog), &isnull);

	Assert(!isnull);
	return ((oidvector *) DatumGetPointer(vector))->values;
}

/* Raises the error for a unique index on a server that cannot use one. */
static void
refuse_unique(const FormData_pg_index *index)
{
	StringInfoData columns;

	initStringInfo(&columns);
	for (int i = 0; i < index->indnkeyatts; i++)
		appendStringInfo(&columns, "%s%s WITH =", i > 0 ? ", " : "",
						 index->indkey.values[i] != InvalidAttrNumber ? blt_name_in_hint(index, i)
																	  : "(expression)");
	ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg("a unique bloomtype index needs PostgreSQL 18 or later"),
			errdetail("On this server it would break every ON CONFLICT on its table."),
			errhint("Use ALTER TABLE %s ADD EXCLUDE USING bloomtype (%s).",
					DatumGetCString(
						DirectFunctionCall1(regclassout, ObjectIdGetDatum(index->indrelid))),
					columns.data));
}

static void
check_column(const FormData_pg_index *index, int column, Oid type, Oid collation, Oid class)
{
	Oid family = get_opclass_family(class);

	blt_resolve_column(index, column, type, collation, family, get_opclass_input_type(class));
	if (index->indisunique && !blt_family_has_equality(family))
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
				errmsg("the operator class of index column %d cannot keep keys unique", column + 1),
				errdetail("A class of its family has no equality for exactly its own type."),
				errhint("If the class is bloomtype's, run ALTER EXTENSION bloomtype UPDATE."));
}

/*
 * The index's relcache entry has no operator classes or collations yet, and the current command
 * cannot see the row of pg_index that it has just made. SnapshotSelf can.
 */
static void
check_columns(Relation index)
{
	Relation catalog = table_open(IndexRelationId, AccessShareLock);
	ScanKeyData key;
	SysScanDesc scan;
	HeapTuple tuple;
	const FormData_pg_index *row;

	ScanKeyInit(&key, Anum_pg_index_indexrelid, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(RelationGetRelid(index)));
	scan = systable_beginscan(catalog, IndexRelidIndexId, true, SnapshotSelf, 1, &key);
	tuple = systable_getnext(scan);
	if (tuple == NULL)
		elog(ERROR, "could not find the pg_index row of index %u", RelationGetRelid(index));
	row = (Form_pg_index) GETSTRUCT(tuple);
	if (row->indisunique && !BLT_SERVER_TAKES_UNIQUE)
		refuse_unique(row);
	for (int i = 0; i < row->indnkeyatts; i++)
		check_column(row, i, TupleDescAttr(RelationGetDescr(index), i)->atttypid,
					 oids_of(tuple, Anum_pg_index_indcollation, catalog)[i],
					 oids_of(tuple, Anum_pg_index_indclass, catalog)[i]);
	systable_endscan(scan);
	table_close(catalog, AccessShareLock);
}

static void
on_object_access(ObjectAccessType access, Oid class, Oid object, int column, void *argument)
{
	Relation relation;

	if (next_object_access != NULL)
		next_object_access(access, class, object, column, argument);
	if (access != OAT_POST_CREATE || class != RelationRelationId || column != 0)
		return;
	relation = RelationIdGetRelation(object);
	if (!RelationIsValid(relation))
		return;
	if (is_bloomtype_index(relation))
		check_columns(relation);
	RelationClose(relation);
}

void
blt_new_columns_init(void)
{
	next_object_access = object_access_hook;
	object_access_hook = on_object_access;
}
