/* The index's handler, bloomtype_index_info and bloomtype_index_check. */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/relation.h"
#include "access/transam.h"
#include "access/xact.h"
#include "access/xlog.h"
#include "catalog/index.h"
#include "catalog/objectaddress.h"
#include "catalog/pg_authid.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/snapmgr.h"

#include "compat/index_am.h"
#include "index/am.h"
#include "index/build.h"
#include "index/check.h"
#include "index/deferred.h"
#include "index/meta.h"
#include "sliced/check.h"

PG_FUNCTION_INFO_V1(blt_index_handler);
Datum
blt_index_handler(PG_FUNCTION_ARGS)
{
	PG_RETURN_POINTER(blt_index_routine());
}

/* Raises an error unless the relation is a bloomtype index whose pages this session can read. */
static void
require_readable(Relation index)
{
	const char *name = RelationGetRelationName(index);

	if (index->rd_rel->relkind == RELKIND_PARTITIONED_INDEX)
		ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
				errmsg("index \"%s\" is partitioned, and has no pages of its own", name),
				errhint("Call this for each leaf that pg_partition_tree lists."));
	if (index->rd_rel->relkind != RELKIND_INDEX ||
		(index->rd_indam->ambuild != blt_index_build && !blt_is_sliced_index(index)))
		ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
				errmsg("\"%s\" is not a bloomtype index", name));
	if (RELATION_IS_OTHER_TEMP(index))
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("cannot access temporary indexes of other sessions"));
	if (!index->rd_index->indisvalid)
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("index \"%s\" is not valid", name),
				errhint("Wait until it is built, or REINDEX it."));
	if (!RelationIsPermanent(index) && RecoveryInProgress())
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("cannot access unlogged index \"%s\" during recovery", name));
}

/*
 * Opens an index and its table for a user who may read the table, and writes the entries that this
 * transaction has deferred. It locks the table first, as every command does, to avoid deadlocks.
 */
static Relation
open_index(Oid oid, Relation *table)
{
	Oid table_oid = IndexGetRelation(oid, true);
	Relation index;

	if (OidIsValid(table_oid) &&
		pg_class_aclcheck(table_oid, GetUserId(), ACL_SELECT) != ACLCHECK_OK &&
		!has_privs_of_role(GetUserId(), ROLE_PG_STAT_SCAN_TABLES))
		aclcheck_error(ACLCHECK_NO_PRIV, get_relkind_objtype(get_rel_relkind(table_oid)),
					   get_rel_name(table_oid));
	*table = OidIsValid(table_oid) ? try_relation_open(table_oid, AccessShareLock) : NULL;
	index = try_relation_open(oid, AccessShareLock);
	if (index != NULL)
		require_readable(index);
	if (index == NULL || *table == NULL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
				errmsg("index with OID %u does not exist", oid));
	if (!blt_is_sliced_index(index))
		blt_deferred_flush(index);
	return index;
}

/* Makes the row that bloomtype_index_info returns. */
static HeapTuple
describe(const BltIndexView *view, TupleDesc columns)
{
	Datum values[] = {Int64GetDatum((int64) blt_view_entries(view)),
					  Int64GetDatum((int64) RelationGetNumberOfBlocks(view->index) * BLCKSZ),
					  Int32GetDatum(view->meta.run_count),
					  Int32GetDatum(view->pending),
					  Float8GetDatum(blt_view_false_rows(view)),
					  Int32GetDatum(view->meta.bits)};
	bool isnull[lengthof(values)] = {0};

	return heap_form_tuple(BlessTupleDesc(columns), values, isnull);
}

PG_FUNCTION_INFO_V1(blt_index_info);
Datum
blt_index_info(PG_FUNCTION_ARGS)
{
	Relation table;
	Relation index = open_index(PG_GETARG_OID(0), &table);
	BltIndexView view;
	TupleDesc columns;
	HeapTuple row;

	if (get_call_result_type(fcinfo, NULL, &columns) != TYPEFUNC_COMPOSITE)
		elog(ERROR, "return type must be a row type");
	if (blt_is_sliced_index(index))
		row = blt_sliced_describe(index, columns);
	else
	{
		blt_view_init(&view, index);
		blt_view_refresh(&view);
		row = describe(&view, columns);
	}
	relation_close(index, AccessShareLock);
	relation_close(table, AccessShareLock);
	PG_RETURN_DATUM(HeapTupleGetDatum(row));
}

/*
 * An index need not have the rows that only a snapshot older than itself sees. The check would take
 * those for lost, so it refuses such a snapshot, as the planner does.
 */
static void
require_usable(Relation index, Snapshot snapshot)
{
	if (IsolationUsesXactSnapshot() && index->rd_index->indcheckxmin &&
		!TransactionIdPrecedes(HeapTupleHeaderGetXmin(index->rd_indextuple->t_data),
							   snapshot->xmin))
		ereport(ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
				errmsg("index \"%s\" is too new for this transaction's snapshot",
					   RelationGetRelationName(index)));
}

PG_FUNCTION_INFO_V1(blt_index_check);
Datum
blt_index_check(PG_FUNCTION_ARGS)
{
	Relation table;
	Relation index = open_index(PG_GETARG_OID(0), &table);
	Snapshot snapshot = RegisterSnapshot(GetTransactionSnapshot());
	Oid user;
	int security;
	int settings;

	require_usable(index, snapshot);
	if (!blt_is_sliced_index(index))
		blt_index_check_structure(index);

	/* The index's expressions are the owner's code, so they run as the owner. */
	GetUserIdAndSecContext(&user, &security);
	SetUserIdAndSecContext(table->rd_rel->relowner, security | SECURITY_RESTRICTED_OPERATION);
	settings = NewGUCNestLevel();
	blt_restrict_search_path();
	if (blt_is_sliced_index(index))
		blt_sliced_check(table, index, snapshot);
	else
		blt_index_check_rows(table, index, snapshot);
	AtEOXact_GUC(false, settings);
	SetUserIdAndSecContext(user, security);

	UnregisterSnapshot(snapshot);
	relation_close(index, AccessShareLock);
	relation_close(table, AccessShareLock);
	PG_RETURN_VOID();
}
