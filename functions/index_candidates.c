/*
 * The function behind the view bloomtype_index_candidates. It finds the indexes that could be done
 * without, and keeps those whose stand-in would be much smaller. It holds each lock only briefly.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/relation.h"
#include "access/transam.h"
#include "access/xlog.h"
#include "catalog/index.h"
#include "catalog/pg_authid.h"
#include "catalog/pg_constraint.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_namespace.h"
#include "miscadmin.h"
#include "storage/bufmgr.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/memutils.h"
#include "utils/rel.h"
#include "utils/rls.h"

#include "functions/filters_off.h"
#include "functions/rows.h"
#include "functions/stand_in.h"
#include "planner/estimates/index_size.h"

/* A judgement: a smaller saving is not worth the work, nor what the index gives up. */
#define LEAST_SAVED_BYTES (256 * 1024)
#define LEAST_SAVED_SHARE 0.25

typedef struct Candidate
{
	Oid index;
	Oid table;
	int64 bytes;
	int64 estimated_bytes;
	BltStandIn stand_in;
} Candidate;

/* Returns the valid OIDs that "pick" finds in the rows of a catalog. */
static List *
list_from_catalog(Oid catalog, Oid (*pick)(HeapTuple row))
{
	Relation relation = relation_open(catalog, AccessShareLock);
	SysScanDesc scan = systable_beginscan(relation, InvalidOid, false, NULL, 0, NULL);
	List *found = NIL;
	HeapTuple row;

	while ((row = systable_getnext(scan)) != NULL)
		if (OidIsValid(pick(row)))
			found = lappend_oid(found, pick(row));
	systable_endscan(scan);
	relation_close(relation, AccessShareLock);
	return found;
}

/* A partition's index cannot be dropped alone, so its parent stands for it. */
static Oid
pick_index(HeapTuple tuple)
{
	const FormData_pg_class *row = (Form_pg_class) GETSTRUCT(tuple);

	return (row->relkind == RELKIND_INDEX || row->relkind == RELKIND_PARTITIONED_INDEX) &&
				   !row->relispartition && row->relpersistence != RELPERSISTENCE_TEMP &&
				   row->oid >= FirstNormalObjectId && row->relnamespace != PG_TOAST_NAMESPACE
			   ? row->oid
			   : InvalidOid;
}

static Oid
pick_referenced_index(HeapTuple tuple)
{
	const FormData_pg_constraint *row = (Form_pg_constraint) GETSTRUCT(tuple);

	return row->contype == CONSTRAINT_FOREIGN ? row->conindid : InvalidOid;
}

/* Opens an index and its table, or returns NULL if it is gone. Every command locks the table first.
 */
static Relation
open_index(Oid oid, Relation *table)
{
	const Oid table_oid = IndexGetRelation(oid, true);
	Relation index;

	*table = OidIsValid(table_oid) ? try_relation_open(table_oid, AccessShareLock) : NULL;
	index = *table != NULL ? try_relation_open(oid, AccessShareLock) : NULL;
	if (index == NULL && *table != NULL)
		relation_close(*table, AccessShareLock);
	return index;
}

static void
close_index(Relation index, Relation table)
{
	relation_close(index, AccessShareLock);
	relation_close(table, AccessShareLock);
}

/*
 * Does something need this very index? A primary key is the replica identity by default, and
 * REFRESH MATERIALIZED VIEW CONCURRENTLY needs a unique index.
 */
static bool
is_needed(Relation table, Relation index, const List *referenced)
{
	const FormData_pg_index *row = index->rd_index;

	return row->indisclustered || row->indisreplident ||
		   (row->indisprimary && table->rd_rel->relreplident == REPLICA_IDENTITY_DEFAULT) ||
		   (row->indisunique && (table->rd_rel->relkind == RELKIND_MATVIEW ||
								 list_member_oid(referenced, row->indexrelid)));
}

/* Adds up the sizes of an index and of its partitions. Returns false if any of them is needed. */
static bool
measure(Candidate *candidate, const List *referenced)
{
	ListCell *cell;

	foreach (cell, find_all_inheritors(candidate->index, NoLock, NULL))
	{
		Relation table;
		Relation index = open_index(lfirst_oid(cell), &table);
		bool may_go;

		if (index == NULL)
			continue;
		may_go = index->rd_index->indisvalid && !is_needed(table, index, referenced) &&
				 (RelationIsPermanent(index) || !RecoveryInProgress());
		if (may_go && index->rd_rel->relkind == RELKIND_INDEX)
		{
			candidate->bytes += (int64) RelationGetNumberOfBlocks(index) * BLCKSZ;
			candidate->estimated_bytes +=
				(int64) blt_estimate_index_size(table, index, candidate->stand_in.each_column);
		}
		close_index(index, table);
		if (!may_go)
			return false;
	}
	return true;
}

/* The estimate comes from statistics, so it is only for those who may see all of the table. */
static bool
may_see(Oid table)
{
	bool is_missing = false;

	return has_privs_of_role(GetUserId(), ROLE_PG_STAT_SCAN_TABLES) ||
		   (pg_class_aclcheck_ext(table, GetUserId(), ACL_SELECT, &is_missing) == ACLCHECK_OK &&
			check_enable_rls(table, InvalidOid, true) != RLS_ENABLED);
}

static int64
saving(const Candidate *candidate)
{
	return candidate->bytes - candidate->estimated_bytes;
}

/* The candidate has its index and table. This fills in the rest, if it returns true. */
static bool
consider(Candidate *candidate, const List *referenced)
{
	Relation table;
	Relation index = may_see(candidate->table) ? open_index(candidate->index, &table) : NULL;
	bool is_worthwhile;

	if (index == NULL)
		return false;
	is_worthwhile = blt_find_stand_in(table, index, &candidate->stand_in) &&
					measure(candidate, referenced) && saving(candidate) >= LEAST_SAVED_BYTES &&
					(double) saving(candidate) >= LEAST_SAVED_SHARE * (double) candidate->bytes;
	close_index(index, table);
	return is_worthwhile;
}

static int
compare_savings(const ListCell *left, const ListCell *right)
{
	const Candidate *a = lfirst(left);
	const Candidate *b = lfirst(right);

	return saving(a) != saving(b) ? (saving(a) < saving(b)) - (saving(a) > saving(b))
								  : (a->index > b->index) - (a->index < b->index);
}

/* Returns those of one table, or of all if it is invalid, the greatest saving first. */
static List *
find_candidates(Oid only_table)
{
	const List *referenced = list_from_catalog(ConstraintRelationId, pick_referenced_index);
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "bloomtype candidate", ALLOCSET_DEFAULT_SIZES);
	List *candidates = NIL;
	ListCell *cell;

	foreach (cell, list_from_catalog(RelationRelationId, pick_index))
	{
		Candidate found = {lfirst_oid(cell), IndexGetRelation(lfirst_oid(cell), true)};
		MemoryContext caller = MemoryContextSwitchTo(scratch);
		const bool is_candidate =
			(!OidIsValid(only_table) || found.table == only_table) && consider(&found, referenced);

		MemoryContextSwitchTo(caller);
		if (is_candidate)
		{
			found.stand_in.statement = pstrdup(found.stand_in.statement);
			found.stand_in.gives_up = pstrdup(found.stand_in.gives_up);
			candidates = lappend(candidates, memcpy(palloc(sizeof(found)), &found, sizeof(found)));
		}
		MemoryContextReset(scratch);
		CHECK_FOR_INTERRUPTS();
	}
	list_sort(candidates, compare_savings);
	return candidates;
}

static Datum
make_row(const void *member, TupleDesc columns)
{
	const Candidate *candidate = member;
	Datum values[] = {ObjectIdGetDatum(candidate->index),
					  ObjectIdGetDatum(candidate->table),
					  Int64GetDatum(candidate->bytes),
					  Int64GetDatum(candidate->estimated_bytes),
					  CStringGetTextDatum(candidate->stand_in.gives_up),
					  CStringGetTextDatum(candidate->stand_in.statement)};
	bool nulls[lengthof(values)] = {false};

	Assert(columns->natts == lengthof(values));
	return HeapTupleGetDatum(heap_form_tuple(columns, values, nulls));
}

static List *
list_rows(FunctionCallInfo fcinfo)
{
	blt_say_if_filters_are_off("The indexes that this view proposes work without them.");
	return find_candidates(PG_ARGISNULL(0) ? InvalidOid : PG_GETARG_OID(0));
}

PG_FUNCTION_INFO_V1(blt_index_candidates);
Datum
blt_index_candidates(PG_FUNCTION_ARGS)
{
	return blt_return_rows(fcinfo, list_rows, make_row);
}
