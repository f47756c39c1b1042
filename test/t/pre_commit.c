/*
 * A library for 039_index_pre_commit.pl. It runs a statement in a pre-commit callback, and inserts
 * rows without the executor.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/table.h"
#include "access/tableam.h"
#include "access/xact.h"
#include "catalog/index.h"
#include "executor/executor.h"
#include "executor/spi.h"
#include "fmgr.h"
#include "utils/guc.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

PG_MODULE_MAGIC;

PGDLLEXPORT void _PG_init(void);

/*
 * insert_in_c(table, rows, with_estate) adds the keys from 1 to "rows" to a table of one integer
 * with one index. With "with_estate" it makes an EState, and leaves it to the end of the
 * transaction.
 */
PG_FUNCTION_INFO_V1(insert_in_c);
Datum
insert_in_c(PG_FUNCTION_ARGS)
{
	MemoryContext caller_context = MemoryContextSwitchTo(TopTransactionContext);
	Relation table = table_open(PG_GETARG_OID(0), RowExclusiveLock);
	Relation index = index_open(linitial_oid(RelationGetIndexList(table)), RowExclusiveLock);
	IndexInfo *info = BuildIndexInfo(index);
	TupleTableSlot *slot = table_slot_create(table, NULL);

	if (PG_GETARG_BOOL(2))
		CreateExecutorState();
	for (int key = 1; key <= PG_GETARG_INT32(1); key++)
	{
		Datum value = Int32GetDatum(key);
		bool isnull = false;

		ExecClearTuple(slot);
		slot->tts_values[0] = value;
		slot->tts_isnull[0] = isnull;
		simple_table_tuple_insert(table, ExecStoreVirtualTuple(slot));
		index_insert(index, &value, &isnull, &slot->tts_tid, table, UNIQUE_CHECK_NO, false, info);
	}
	ExecDropSingleTupleTableSlot(slot);
	index_close(index, RowExclusiveLock);
	table_close(table, NoLock);
	MemoryContextSwitchTo(caller_context);
	PG_RETURN_VOID();
}

/* Runs the statement that the setting pre_commit.statement holds, if there is one. */
static void
on_transaction(XactEvent event, void *argument)
{
	const char *statement = GetConfigOption("pre_commit.statement", true, false);

	if ((event != XACT_EVENT_PRE_COMMIT && event != XACT_EVENT_PRE_PREPARE) || statement == NULL ||
		*statement == '\0')
		return;
	PushActiveSnapshot(GetTransactionSnapshot());
	SPI_connect();
	SPI_execute(statement, false, 0);
	SPI_finish();
	PopActiveSnapshot();
}

void
_PG_init(void)
{
	RegisterXactCallback(on_transaction, NULL);
}
