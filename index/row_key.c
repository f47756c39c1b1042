/* This file reads a row's key from the table, as the executor formed it for the index. */
#include "postgres.h"

#include "index/row_key.h"

#include "access/tableam.h"
#include "access/xact.h"
#include "catalog/index.h"
#include "executor/executor.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/resowner.h"

#include "index/classes.h"
#include "index/page.h"

BltRowKey *
blt_row_key_create(Relation table, Relation index, MemoryContext parent)
{
	MemoryContext caller_context = MemoryContextSwitchTo(parent);
	EState *state = CreateExecutorState();
	BltRowKey *key;

	/* An IndexInfo is freed only with its context, and a statement may make one for each row. */
	MemoryContextSwitchTo(state->es_query_cxt);
	key = palloc0(sizeof(BltRowKey));
	key->state = state;
	key->index = index;

	/* The caller's IndexInfo will not do, since its expressions belong to the caller's EState. */
	key->info = BuildIndexInfo(index);
	key->fetch = table_index_fetch_begin(table);
	key->slot = table_slot_create(table, NULL);
	key->predicate = ExecPrepareQual(key->info->ii_Predicate, key->state);
	GetPerTupleExprContext(key->state)->ecxt_scantuple = key->slot;
	MemoryContextSwitchTo(caller_context);
	return key;
}

void
blt_row_key_free(BltRowKey *key)
{
	ExecDropSingleTupleTableSlot(key->slot);
	table_index_fetch_end(key->fetch);
	FreeExecutorState(key->state);
}

/*
 * Forms the key of the row in the slot, or returns false if a partial index leaves the row out. An
 * entry can lead to such a row, since VACUUM may have freed its slot after the entry was read.
 */
static bool
form_key(BltRowKey *key)
{
	MemoryContext caller_context;

	if (!ExecQual(key->predicate, GetPerTupleExprContext(key->state)))
		return false;
	caller_context = MemoryContextSwitchTo(GetPerTupleMemoryContext(key->state));
	FormIndexDatum(key->info, key->slot, key->state, key->values, key->isnull);
	MemoryContextSwitchTo(caller_context);
	return true;
}

static bool
is_external(TupleDesc descriptor, const Datum *values, const bool *isnull, int column)
{
	return !isnull[column] && TupleDescAttr(descriptor, column)->attlen == -1 &&
		   VARATT_IS_EXTERNAL(DatumGetPointer(values[column]));
}

/*
 * Tells whether the row in the slot has TOAST data that no snapshot protects. That is so while
 * another transaction is inserting it: ON CONFLICT deletes the data as it takes the row back, and
 * after a rollback VACUUM may.
 */
static bool
may_lose_toast(TupleTableSlot *slot, Snapshot snapshot)
{
	if (snapshot->snapshot_type != SNAPSHOT_DIRTY || !TransactionIdIsValid(snapshot->xmin))
		return false;
	slot_getallattrs(slot);
	for (int i = 0; i < slot->tts_nvalid; i++)
		if (is_external(slot->tts_tupleDescriptor, slot->tts_values, slot->tts_isnull, i))
			return true;
	return false;
}

/* Brings the key's values into memory, so that comparing them reads no TOAST data. */
static void
fetch_values(BltRowKey *key)
{
	MemoryContext caller_context = MemoryContextSwitchTo(GetPerTupleMemoryContext(key->state));

	for (int i = 0; i < IndexRelationGetNumberOfKeyAttributes(key->index); i++)
		if (is_external(RelationGetDescr(key->index), key->values, key->isnull, i))
			key->values[i] = PointerGetDatum(PG_DETOAST_DATUM(key->values[i]));
	MemoryContextSwitchTo(caller_context);
}

/*
 * Does as form_key, but also returns false if the row and its TOAST data go meanwhile. The server
 * reports missing data only by an error, so this takes a subtransaction. To wait for the inserter
 * instead would make keys that only share their bits wait for each other.
 */
static bool
form_key_unless_gone(BltRowKey *key, Snapshot snapshot)
{
	MemoryContext caller_context = CurrentMemoryContext;
	ResourceOwner caller_owner = CurrentResourceOwner;
	ErrorData *volatile error = NULL;
	volatile bool formed = false;

	BeginInternalSubTransaction(NULL);
	PG_TRY();
	{
		formed = form_key(key);
		if (formed)
			fetch_values(key);
		ReleaseCurrentSubTransaction();
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(GetPerTupleMemoryContext(key->state));
		error = CopyErrorData();
		FlushErrorState();
		RollbackAndReleaseCurrentSubTransaction();
	}
	PG_END_TRY();
	MemoryContextSwitchTo(caller_context);
	CurrentResourceOwner = caller_owner;

	if (error == NULL)
		return formed;
	if (error->sqlerrcode != ERRCODE_DATA_CORRUPTED ||
		table_tuple_satisfies_snapshot(key->fetch->rel, key->slot, snapshot))
		ReThrowError(error);
	return false;
}

/* All rows of a HOT chain that a snapshot can see have the same key, so the first one will do. */
bool
blt_row_key_read(BltRowKey *key, uint64 tid, Snapshot snapshot, bool *all_dead)
{
	ItemPointerData pointer;
	bool call_again = false;

	blt_tid_to_pointer(tid, &pointer);
	if (!table_index_fetch_tuple(key->fetch, &pointer, snapshot, key->slot, &call_again, all_dead))
		return false;
	ResetPerTupleExprContext(key->state);
	return may_lose_toast(key->slot, snapshot) ? form_key_unless_gone(key, snapshot)
											   : form_key(key);
}

void
blt_row_key_release(BltRowKey *key)
{
	ExecClearTuple(key->slot);
	table_index_fetch_reset(key->fetch);
}

/* Calls a comparison with the key's value on its left. Its garbage lasts until the next read. */
static bool
compare(const BltRowKey *key, int column, FmgrInfo *function, Oid collation, Datum other)
{
	MemoryContext caller_context = MemoryContextSwitchTo(GetPerTupleMemoryContext(key->state));
	bool result = DatumGetBool(FunctionCall2Coll(function, collation, key->values[column], other));

	MemoryContextSwitchTo(caller_context);
	return result;
}

static void
look_up_equality(BltRowKey *key, int columns)
{
	Relation index = key->index;
	MemoryContext context = key->state->es_query_cxt;
	FmgrInfo *equality = MemoryContextAlloc(context, columns * sizeof(FmgrInfo));

	for (int i = 0; i < columns; i++)
	{
		Oid type = index->rd_opcintype[i];
		Oid member = get_opfamily_member(index->rd_opfamily[i], type, type, BLT_STRATEGY_EQUAL);

		if (!OidIsValid(member))
			elog(ERROR, "operator family %u has no equality for type %u", index->rd_opfamily[i],
				 type);
		fmgr_info_cxt(get_opcode(member), &equality[i], context);
	}
	key->equality = equality;
}

bool
blt_row_key_equals(BltRowKey *key, const Datum *values, const bool *isnull)
{
	int columns = IndexRelationGetNumberOfKeyAttributes(key->index);

	if (key->equality == NULL)
		look_up_equality(key, columns);
	for (int i = 0; i < columns; i++)
		if (key->isnull[i] != isnull[i] ||
			(!isnull[i] &&
			 !compare(key, i, &key->equality[i], key->index->rd_indcollation[i], values[i])))
			return false;
	return true;
}

bool
blt_row_key_meets(BltRowKey *key, ScanKey keys, int count)
{
	for (ScanKey wanted = keys; wanted < keys + count; wanted++)
	{
		int column = wanted->sk_attno - 1;

		Assert(!(wanted->sk_flags & SK_SEARCHARRAY));
		if (key->isnull[column] != ((wanted->sk_flags & SK_SEARCHNULL) != 0))
			return false;
		if (!(wanted->sk_flags & SK_ISNULL) &&
			!compare(key, column, &wanted->sk_func, wanted->sk_collation, wanted->sk_argument))
			return false;
	}
	return true;
}
