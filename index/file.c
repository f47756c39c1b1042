/*
 * Finding the index that has a file. The server's RelidByRelfilenode is of no use for that, since
 * it passes over temporary relations.
 */
#include "postgres.h"

#include "index/file.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/namespace.h"
#include "utils/fmgroids.h"

/* Returns the index of this access method that has the file, or InvalidOid if none has. */
static Oid
index_with_file(BltFile file, Oid access_method)
{
	Relation catalog = table_open(RelationRelationId, AccessShareLock);
	ScanKeyData keys[2];
	SysScanDesc scan;
	HeapTuple tuple;
	Oid found = InvalidOid;

	ScanKeyInit(&keys[0], Anum_pg_class_reltablespace, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(file.tablespace));
	ScanKeyInit(&keys[1], Anum_pg_class_relfilenode, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(file.number));
	scan = systable_beginscan(catalog, ClassTblspcRelfilenodeIndexId, true, NULL, 2, keys);
	while ((tuple = systable_getnext(scan)) != NULL)
	{
		const FormData_pg_class *row = (Form_pg_class) GETSTRUCT(tuple);

		if (row->relam == access_method &&
			(file.is_temporary ? isTempNamespace(row->relnamespace)
							   : row->relpersistence != RELPERSISTENCE_TEMP))
			found = row->oid;
	}
	systable_endscan(scan);
	table_close(catalog, AccessShareLock);
	return found;
}

/* No other session can change the heir's file, since this one has updated its row in pg_class. */
Relation
blt_open_heir(Relation index, BltFile file)
{
	Oid heir = index_with_file(file, index->rd_rel->relam);

	if (!OidIsValid(heir))
		ereport(ERROR, errcode(ERRCODE_OBJECT_IN_USE),
				errmsg("the file of index \"%s\" was replaced while rows were being inserted",
					   RelationGetRelationName(index)),
				errhint("Insert the rows in one statement, and replace the file in another."));
	return RelationIdGetRelation(heir);
}
