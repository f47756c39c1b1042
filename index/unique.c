/*
 * This file keeps keys unique as rows are inserted.
 *
 * An inserter locks its key's hash, looks for a live row with the key, writes its entries if there
 * is none, and unlocks. Of two sessions with one key, the second therefore finds the first's entry.
 * It then waits for that transaction, with no lock held and no entry written, so the first has
 * nothing to wait for in turn. A B-tree gets the same from its lock on the key's leaf.
 *
 * An entry only shows that a row may have the key, so each such row is read and compared.
 */
#include "postgres.h"

#include "index/unique.h"

#include "access/relscan.h"
#include "access/tableam.h"
#include "access/xact.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "storage/predicate.h"
#include "utils/snapmgr.h"

#include "compat/index_am.h"
#include "index/columns.h"
#include "index/conflicts.h"
#include "index/kill.h"
#include "index/merge.h"
#include "index/reader.h"
#include "index/row_key.h"

struct BltUniqueInserter
{
	Relation table;
	Relation index;
	MemoryContext context;
	BltIndexReader reader;
	BltTidWindow window;
	BltRowKey *other; /* made when the first row must be read */
};

/* The row that is being inserted. */
typedef struct NewRow
{
	const Datum *values;
	const bool *isnull;
	uint64 tid;
	uint64 key; /* its hash */
	BltEntryList entries;
} NewRow;

BltUniqueInserter *
blt_unique_begin(Relation table, Relation index, MemoryContext context)
{
	MemoryContext caller_context = MemoryContextSwitchTo(context);
	BltUniqueInserter *inserter = palloc(sizeof(BltUniqueInserter));

	inserter->table = table;
	inserter->index = index;
	inserter->context = context;
	inserter->other = NULL;
	blt_index_reader_init(&inserter->reader, index);
	inserter->reader.wants_new_entries = true;
	blt_window_init(&inserter->window);
	MemoryContextSwitchTo(caller_context);
	return inserter;
}

void
blt_unique_end(BltUniqueInserter *inserter)
{
	if (inserter->other != NULL)
		blt_row_key_free(inserter->other);
	blt_index_reader_end(&inserter->reader);
	pfree(inserter->window.tids);
	pfree(inserter);
}

static void
add_hash(uint64 hash, void *state)
{
	NewRow *row = state;

	blt_entry_list_append(&row->entries, (BltEntry){hash, row->tid}, CurrentMemoryContext);
}

/* The lock on a key is a tuple lock on the index, with the 48 bits of the hash for a TID. */
static LOCKTAG
lock_of(Relation index, uint64 hash)
{
	LOCKTAG tag;

	SET_LOCKTAG_TUPLE(tag, index->rd_lockInfo.lockRelId.dbId, RelationGetRelid(index),
					  blt_tid_block(hash), blt_tid_offset(hash));
	return tag;
}

/*
 * Removes the entries of the dead rows at the window's front, as a scan would. A row that is
 * updated all the time may be found through another index, and then no scan of this one meets them.
 */
static void
kill_dead(BltUniqueInserter *inserter, NewRow *row, size_t count)
{
	IndexScanDescData descriptor = {.heapRelation = inserter->table,
									.indexRelation = inserter->index};
	BltCondition condition = {.hashes = &row->key, .count = 1};

	/* A pin of ours would keep the rows' pages from being pruned. */
	blt_row_key_release(inserter->other);
	blt_kill_entries(&descriptor, &condition, inserter->window.tids, count);
}

/* Does the work of find_conflict for the TIDs of one window. */
static bool
find_in_window(BltUniqueInserter *inserter, NewRow *row, Snapshot dirty, ItemPointer found)
{
	BltTidWindow *window = &inserter->window;
	size_t dead = 0;

	if (inserter->other == NULL)
		inserter->other = blt_row_key_create(inserter->table, inserter->index, inserter->context);
	for (size_t i = 0; i < window->count; i++)
	{
		uint64 tid = window->tids[i];
		bool all_dead = false;

		CHECK_FOR_INTERRUPTS();
		if (tid != row->tid && blt_row_key_read(inserter->other, tid, dirty, &all_dead) &&
			blt_row_key_equals(inserter->other, row->values, row->isnull))
		{
			*found = inserter->other->slot->tts_tid;
			blt_row_key_release(inserter->other);
			return true;
		}
		if (all_dead)
			window->tids[dead++] = tid;
	}
	kill_dead(inserter, row, dead);
	return false;
}

/*
 * Looks for another row that has the key, and is live or may become so. If there is one, the dirty
 * snapshot names the transaction that is inserting or deleting it, if any is.
 */
static bool
find_conflict(BltUniqueInserter *inserter, NewRow *row, Snapshot dirty, ItemPointer found)
{
	BltTidWindow *window = &inserter->window;

	for (uint64 start = 0; start != BLT_ENTRY_END; start = window->end)
	{
		blt_window_reset(window, start, BLT_ENTRY_END, (size_t) work_mem * 1024 / sizeof(uint64));
		blt_index_lookup(&inserter->reader, row->key, window);
		window->count = blt_sort_distinct(window->tids, window->count);
		if (window->count > 0 && find_in_window(inserter, row, dirty, found))
			return true;
	}
	return false;
}

/* Under SERIALIZABLE, reports the row to the transactions that have looked for its key. */
static void
check_readers(const BltUniqueInserter *inserter, const NewRow *row)
{
	if (!IsolationIsSerializable())
		return;
	blt_check_row_conflicts(inserter->index, row->values, row->isnull);

	/* DROP INDEX CONCURRENTLY may have moved the locks to the table since the row went in. */
	CheckForSerializableConflictIn(inserter->table, NULL, InvalidBlockNumber);
}

static void
raise_violation(const BltUniqueInserter *inserter, const NewRow *row)
{
	const char *name = RelationGetRelationName(inserter->index);
	char *key;

	/* A transaction that has looked for the key and not seen it must get 40001, and retry. */
	check_readers(inserter, row);
	key = blt_describe_key(inserter->index, row->values, row->isnull);
	ereport(ERROR, errcode(ERRCODE_UNIQUE_VIOLATION),
			errmsg("duplicate key value violates unique constraint \"%s\"", name),
			key != NULL ? errdetail("Key %s already exists.", key) : 0,
			errtableconstraint(inserter->table, name));
}

/* CREATE INDEX CONCURRENTLY inserts rows that its snapshot sees, which may be dead by now. */
static bool
is_live(Relation table, ItemPointerData tid)
{
	return table_index_fetch_tuple_check(table, &tid, SnapshotSelf, NULL);
}

bool
blt_unique_insert(BltUniqueInserter *inserter, const Datum *values, const bool *isnull,
				  ItemPointer tid, IndexUniqueCheck mode)
{
	Relation index = inserter->index;
	NewRow row = {.values = values, .isnull = isnull, .tid = blt_tid_from_pointer(tid)};
	LOCKTAG lock;
	bool conflicts;
	size_t unpaid;

	/* Only a deferrable constraint has the third mode, and only a B-tree can back one. */
	if (mode != UNIQUE_CHECK_YES && mode != UNIQUE_CHECK_PARTIAL)
		elog(ERROR, "a bloomtype index cannot back a deferrable constraint");
	row.key = blt_index_hash_row(index, blt_index_layout(index), values, isnull, add_hash, &row);
	lock = lock_of(index, row.key);
	for (;;)
	{
		SnapshotData dirty;
		ItemPointerData other;
		TransactionId writer;

		InitDirtySnapshot(dirty);
		LockAcquire(&lock, ExclusiveLock, false, false);
		conflicts = find_conflict(inserter, &row, &dirty, &other);
		if (!conflicts || mode == UNIQUE_CHECK_PARTIAL)
			break;
		writer = TransactionIdIsValid(dirty.xmin) ? dirty.xmin : dirty.xmax;
		if (!TransactionIdIsValid(writer))
		{
			if (is_live(inserter->table, *tid))
				raise_violation(inserter, &row);
			break;
		}
		LockRelease(&lock, ExclusiveLock, false);
		if (dirty.speculativeToken != 0)
			SpeculativeInsertionWait(writer, dirty.speculativeToken);
		else
			XactLockTableWait(writer, inserter->table, &other, XLTW_InsertIndex);
	}
	unpaid = blt_index_add(index, &row.entries);
	LockRelease(&lock, ExclusiveLock, false);

	check_readers(inserter, &row);
	blt_index_pay_for(index, unpaid);
	return !conflicts;
}
