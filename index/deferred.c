/*
 * New entries wait in memory, because a WAL record costs as much for one entry as for hundreds, and
 * a large batch can pass the upper runs by. No other session can see their rows yet, so it is
 * enough to write them:
 *
 * - before this process reads the index, or starts parallel workers, which might;
 * - before a utility command, which may start workers too, or copy the index's file;
 * - when they fill their share of work_mem;
 * - before commit or PREPARE, or much earlier if this library may not be told of that.
 *
 * The entries of an aborted subtransaction are dropped, since VACUUM may free their rows at once. A
 * flush that fails keeps its entries, and writing some of them twice does no harm.
 *
 * Entries belong to a file, and not to an index's OID. A file can change with no warning:
 * extensions and logical replication change it with no command, and a command's own triggers make
 * entries after it has begun. So each flush looks at what has become of the file (follow_file):
 *
 * - Another index has it. pg_repack and pg_squeeze swap files, and ALTER COLUMN TYPE may give a
 *   dropped index's file to a new one. The entries are written there.
 * - SET TABLESPACE has copied it. The entries are written to the copy.
 * - A build has replaced it, or the index was dropped. The entries are not needed.
 *
 * Waiting entries hold no lock on their index, just as an INSERT into a B-tree leaves none. The
 * lock on the table leaves other sessions only SET TABLESPACE, which is the second case. A flush
 * does lock the index, so it waits for such a move, as the next INSERT into a B-tree would.
 *
 * In the last two cases a rollback to a savepoint can bring the file back, so entries that are
 * older than the savepoint are set aside for that event.
 */
#include "postgres.h"

#include "index/deferred.h"

#include "access/relation.h"
#include "access/xact.h"
#include "common/hashfn.h"
#include "executor/executor.h"
#include "lib/ilist.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "storage/predicate.h"
#include "tcop/utility.h"
#include "utils/hsearch.h"
#include "utils/memutils.h"
#include "utils/portal.h"
#include "utils/resowner.h"

#include "compat/index_am.h"
#include "index/conflicts.h"
#include "index/file.h"
#include "index/merge.h"

/* The most entries that a short statement, or the commit after it, may have to write. */
#define SHORT_FLUSH_ENTRIES 4096

/* The entries that one subtransaction has made for one file. */
typedef struct Deferred
{
	BltFile file; /* the hash key */
	dlist_node link;
	BltEntryList entries;
	SubTransactionId subtransaction;
	bool bulk; /* a bulk load has made some of the entries */

	/* What the catalog said when the first entry was made. */
	Oid index;
	Oid access_method;
	Oid table;
	BltFile table_file;

	/* If this is valid, the entries are set aside until that subtransaction is rolled back. */
	SubTransactionId set_aside_in;
} Deferred;

/* How many Deferreds were made for an index. It tells a reader when to look for an older file's. */
typedef struct IndexCount
{
	Oid index; /* the hash key */
	int count;
} IndexCount;

static HTAB *by_file;
static HTAB *counts;
static dlist_head all = DLIST_STATIC_INIT(all);
static MemoryContext entry_context;

/* A cache in front of by_file, which spares most entries a hash_search. */
static Deferred *recent[64];

/* The memory of all Deferreds but those set aside, which no flush could free. */
static size_t waiting_bytes;

/* Another library's callback may insert rows after ours has run. Their entries cannot wait. */
static bool committing;

/* This library was loaded in the current transaction, perhaps by such a callback. */
static bool may_have_loaded_in_commit;

static ExecutorRun_hook_type next_executor_run;
static ExecutorFinish_hook_type next_executor_finish;
static ProcessUtility_hook_type next_process_utility;

static bool
is_set_aside(const Deferred *deferred)
{
	return deferred->set_aside_in != InvalidSubTransactionId;
}

static size_t
bytes_of(const Deferred *deferred)
{
	return sizeof(Deferred) + sizeof(IndexCount) + deferred->entries.bytes;
}

static Deferred **
recent_slot(BltFile file)
{
	return &recent[file.number % lengthof(recent)];
}

/* Returns the entries for the file that the index has now, or NULL. */
static Deferred *
find(Relation index)
{
	BltFile file = blt_file_of(index);
	Deferred **slot = recent_slot(file);

	if (*slot == NULL || !blt_has_file(index, (*slot)->file))
		*slot = dlist_is_empty(&all) ? NULL : hash_search(by_file, &file, HASH_FIND, NULL);
	return *slot;
}

/* Files nearly always differ in their numbers, which are quicker to hash than the whole key. */
static uint32
hash_file(const void *file, Size size)
{
	return murmurhash32(((const BltFile *) file)->number);
}

static void
create_tables(void)
{
	/* Small blocks keep the context's size close to what is allocated in it. */
	entry_context = AllocSetContextCreate(TopMemoryContext, "bloomtype deferred entries", 0,
										  (Size) 8 * 1024, (Size) 64 * 1024);
	counts = hash_create("bloomtype deferred indexes", 16,
						 &(HASHCTL){.keysize = sizeof(Oid), .entrysize = sizeof(IndexCount)},
						 HASH_ELEM | HASH_BLOBS);
	by_file = hash_create(
		"bloomtype deferred files", 16,
		&(HASHCTL){.keysize = sizeof(BltFile), .entrysize = sizeof(Deferred), .hash = hash_file},
		HASH_ELEM | HASH_FUNCTION);
}

/*
 * Keeps other sessions from rebuilding, swapping or dropping the index until this subtransaction's
 * entries are gone. They would all need a lock on the table that conflicts with this one.
 *
 * The inserter has the lock already, so this takes no room in the lock table. But its lock may
 * belong to a cursor, which gives it up on failure while the rows of earlier fetches stay.
 */
static void
hold_table_lock(Relation index)
{
	ResourceOwner caller_owner = CurrentResourceOwner;

	CurrentResourceOwner = CurTransactionResourceOwner;
	LockRelationOid(index->rd_index->indrelid, RowExclusiveLock);
	CurrentResourceOwner = caller_owner;
}

/* Makes an empty Deferred for the index's file, which must have none. */
static Deferred *
start_deferring(Relation index)
{
	Deferred fresh = {.file = blt_file_of(index),
					  .subtransaction = GetCurrentSubTransactionId(),
					  .index = RelationGetRelid(index),
					  .access_method = index->rd_rel->relam,
					  .table = index->rd_index->indrelid};
	Relation table;
	IndexCount *counted;
	Deferred *deferred;
	bool found;

	if (by_file == NULL)
		create_tables();
	hold_table_lock(index);
	table = RelationIdGetRelation(fresh.table);
	fresh.table_file = blt_file_of(table);
	RelationClose(table);

	/* If memory runs out between these two, a count of zero is left, which misleads nobody. */
	counted = hash_search(counts, &fresh.index, HASH_ENTER, &found);
	if (!found)
		counted->count = 0;
	deferred = hash_search(by_file, &fresh.file, HASH_ENTER, &found);
	Assert(!found);

	counted->count++;
	*deferred = fresh;
	dlist_push_tail(&all, &deferred->link);
	*recent_slot(deferred->file) = deferred;
	waiting_bytes += bytes_of(deferred);
	return deferred;
}

/* Frees a Deferred. This cannot fail, so an abort may call it. */
static void
forget(Deferred *deferred)
{
	IndexCount *counted = hash_search(counts, &deferred->index, HASH_FIND, NULL);

	if (--counted->count == 0)
		hash_search(counts, &deferred->index, HASH_REMOVE, NULL);
	if (!is_set_aside(deferred))
		waiting_bytes -= bytes_of(deferred);
	blt_entry_list_free(&deferred->entries);
	dlist_delete(&deferred->link);
	*recent_slot(deferred->file) = NULL;
	hash_search(by_file, &deferred->file, HASH_REMOVE, NULL);
	if (dlist_is_empty(&all))
	{
		Assert(waiting_bytes == 0);
		MemoryContextReset(entry_context);
	}
}

static void
set_aside(Deferred *deferred)
{
	if (is_set_aside(deferred))
		return;
	deferred->set_aside_in = GetCurrentSubTransactionId();
	waiting_bytes -= bytes_of(deferred);
}

/*
 * Under SERIALIZABLE, reports the entries to the transactions that have looked for their keys. It
 * comes after the write: a reader locks first and reads second, so it has either seen an entry or
 * left a lock. Predicate locks go by OID, so they stay with the index that the entries were made
 * for.
 */
static void
check_conflicts(const Deferred *deferred)
{
	Relation relation;

	if (!IsolationIsSerializable())
		return;
	relation = try_relation_open(deferred->index, AccessShareLock);
	if (relation != NULL)
	{
		BltEntryListScan scan = blt_entry_list_scan(&deferred->entries, 0, 1);
		BltConflictCheck check = {.index = relation};
		BltEntry entries[64];
		size_t count;

		while ((count = blt_entry_list_read(&scan, entries, lengthof(entries))) > 0)
			for (size_t i = 0; i < count; i++)
				blt_check_entry_conflicts(&check, entries[i]);
		relation_close(relation, AccessShareLock);
	}

	/* Dropping or rebuilding an index, as may have happened since, moves its locks to the table. */
	relation = try_relation_open(deferred->table, NoLock);
	if (relation != NULL)
	{
		CheckForSerializableConflictIn(relation, NULL, InvalidBlockNumber);
		relation_close(relation, NoLock);
	}
}

/* Writes the entries to the index that has their file, and frees them. */
static void
flush_to(Deferred *deferred, Relation index)
{
	size_t unpaid = blt_index_add(index, &deferred->entries);

	check_conflicts(deferred);

	/* The merging needs memory too, so the entries go first. */
	forget(deferred);
	blt_index_pay_for(index, unpaid);
}

/*
 * An index has a new file that no build made, and no index has its old one. This makes sure that
 * the entries suit the new file. They do while the table keeps its own file, or if SET TABLESPACE
 * has moved both. Anything else takes two changes with no flush between them, such as a copy and
 * then a swap. Nothing shows where the entries belong then, and an error is better than a lost row.
 */
static void
require_copy(const Deferred *deferred, Relation index)
{
	Relation table = relation_open(deferred->table, NoLock);

	if (!blt_has_file(table, deferred->table_file) &&
		(blt_file_of(table).tablespace == deferred->table_file.tablespace ||
		 blt_file_of(index).tablespace == deferred->file.tablespace))
		ereport(
			ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("the file of index \"%s\" was replaced twice before new entries were written",
				   RelationGetRelationName(index)),
			errhint("Insert the rows in one transaction, and replace the files in another."));
	relation_close(table, NoLock);
}

/* Flushes entries whose index has another file by now. "index" is NULL if it was dropped. */
static void
follow_file(Deferred *deferred, Relation index)
{
	Oid heir = blt_index_with_file(deferred->file, deferred->access_method);
	size_t unpaid = 0;

	if (OidIsValid(heir))
	{
		/* Only this transaction can have handed the file on, and its locks keep the file there. */
		Relation other = relation_open(heir, RowExclusiveLock);

		Assert(blt_has_file(other, deferred->file));
		flush_to(deferred, other);
		relation_close(other, RowExclusiveLock);
		return;
	}
	if (index != NULL && !is_set_aside(deferred))
	{
		require_copy(deferred, index);
		unpaid = blt_index_add(index, &deferred->entries);
	}
	check_conflicts(deferred);

	/*
	 * If any rollback that brings the file back takes the rows away too, the entries are done with.
	 * But a dropped index's file may be about to get an heir.
	 */
	if (index != NULL && deferred->subtransaction >= GetCurrentSubTransactionId())
		forget(deferred);
	else
		set_aside(deferred);
	blt_index_pay_for(index, unpaid);
}

/* Writes the entries wherever their file is by now. Afterwards they are freed, or set aside. */
static void
flush(Deferred *deferred)
{
	Relation index = try_relation_open(deferred->index, RowExclusiveLock);

	if (index != NULL && blt_has_file(index, deferred->file))
		flush_to(deferred, index);
	else
		follow_file(deferred, index);
	if (index != NULL)
		relation_close(index, RowExclusiveLock);
}

static void
flush_all(void)
{
	dlist_mutable_iter iterator;

	dlist_foreach_modify(iterator, &all)
	{
		flush(dlist_container(Deferred, link, iterator.cur));
	}
}

/*
 * Flushes the larger Deferreds until no more than so many bytes wait. The smaller ones go on
 * growing, since an entry costs less to write the more there are with it.
 */
static void
make_room(size_t bytes)
{
	while (waiting_bytes > bytes)
	{
		dlist_mutable_iter iterator;
		size_t waiting = 0;
		size_t mean;

		dlist_foreach_modify(iterator, &all)
		{
			waiting += !is_set_aside(dlist_container(Deferred, link, iterator.cur));
		}
		Assert(waiting > 0);
		mean = waiting_bytes / waiting;
		dlist_foreach_modify(iterator, &all)
		{
			Deferred *deferred = dlist_container(Deferred, link, iterator.cur);

			if (!is_set_aside(deferred) && bytes_of(deferred) >= mean)
				flush(deferred);
		}
	}
}

/*
 * The server does not call a callback for the event during which it was registered. So if another
 * library's pre-commit callback has loaded this one, no flush comes before the commit.
 *
 * Nothing shows that a commit has begun, but a client's running statement shows that none has: a
 * commit drops that portal, or takes its resource owner, before it calls any callback.
 */
static bool
may_miss_commit(void)
{
	if (unlikely(may_have_loaded_in_commit))
	{
		Portal portal = GetPortalByName("");

		if (PortalIsValid(portal) && portal->status == PORTAL_ACTIVE && portal->resowner != NULL)
			may_have_loaded_in_commit = false;
	}
	return may_have_loaded_in_commit;
}

bool
blt_deferred_add(Relation index, BltEntry entry, bool bulk)
{
	size_t limit = blt_memory_for_waiting_entries();
	Deferred *deferred = find(index);
	size_t old_bytes;

	/* One Deferred has the entries of one subtransaction and one index, and is not set aside. */
	if (deferred != NULL && (deferred->subtransaction != GetCurrentSubTransactionId() ||
							 deferred->index != RelationGetRelid(index) || is_set_aside(deferred)))
	{
		flush_to(deferred, index);
		deferred = NULL;
	}
	if (deferred == NULL)
		deferred = start_deferring(index);
	old_bytes = deferred->entries.bytes;
	blt_entry_list_append(&deferred->entries, entry, entry_context);
	waiting_bytes += deferred->entries.bytes - old_bytes;
	deferred->bulk |= bulk;

	if (committing || (!bulk && may_miss_commit()) ||
		(!deferred->bulk && deferred->entries.count > SHORT_FLUSH_ENTRIES))
		flush_to(deferred, index);
	else if (waiting_bytes > limit)
		make_room(limit / 4 * 3);
	else
		return false;
	return true;
}

void
blt_deferred_flush(Relation index)
{
	Oid oid = RelationGetRelid(index);
	Deferred *deferred = find(index);
	dlist_mutable_iter iterator;

	if (deferred != NULL)
		flush_to(deferred, index);
	if (dlist_is_empty(&all) || hash_search(counts, &oid, HASH_FIND, NULL) == NULL)
		return;

	/* Some entries were made for an earlier file of this index, of which it may have a copy. */
	dlist_foreach_modify(iterator, &all)
	{
		deferred = dlist_container(Deferred, link, iterator.cur);
		if (deferred->index == oid && !is_set_aside(deferred))
			follow_file(deferred, index);
	}
}

void
blt_deferred_before_build(Relation index)
{
	Deferred *deferred = find(index);
	dlist_mutable_iter iterator;

	/* The server empties a file in place only if no rollback could want its contents back. */
	if (deferred != NULL)
	{
		check_conflicts(deferred);
		forget(deferred);
	}

	/*
	 * Setting the index's other entries aside keeps the new file from passing for a copy of theirs.
	 * Those of other indexes are written, since a build may start workers with no command.
	 */
	dlist_foreach_modify(iterator, &all)
	{
		deferred = dlist_container(Deferred, link, iterator.cur);
		if (deferred->index == RelationGetRelid(index))
			set_aside(deferred);
		flush(deferred);
	}
}

/* Undoes a subtransaction and its children, which are those with higher numbers. */
static void
roll_back_to(SubTransactionId first)
{
	dlist_mutable_iter iterator;

	dlist_foreach_modify(iterator, &all)
	{
		Deferred *deferred = dlist_container(Deferred, link, iterator.cur);

		if (deferred->subtransaction >= first)
			forget(deferred);
		else if (deferred->set_aside_in >= first)
		{
			deferred->set_aside_in = InvalidSubTransactionId;
			waiting_bytes += bytes_of(deferred);
		}
	}
}

static void
on_transaction(XactEvent event, void *argument)
{
	may_have_loaded_in_commit = false;
	committing = event == XACT_EVENT_PRE_COMMIT || event == XACT_EVENT_PRE_PREPARE;
	if (committing)
		flush_all();
	else
		roll_back_to(TopSubTransactionId); /* A commit leaves only what was set aside. */
}

static void
on_subtransaction(SubXactEvent event, SubTransactionId own, SubTransactionId parent, void *argument)
{
	if (event == SUBXACT_EVENT_ABORT_SUB)
		roll_back_to(own);
}

/*
 * Parallel workers see this transaction's rows, but not its memory. The server tells an index
 * nothing before it starts them, and a function in a worker can read any index, so this takes a
 * hook.
 */
static void
on_executor_run(QueryDesc *query, ScanDirection direction, BLT_EXECUTOR_RUN_PARAMETERS)
{
	if (query->plannedstmt->parallelModeNeeded)
		flush_all();
	next_executor_run(query, direction, BLT_EXECUTOR_RUN_ARGUMENTS);
}

/* A bulk load is too slow without batches, so it waits even if the commit may be missed. */
static void
on_executor_finish(QueryDesc *query)
{
	next_executor_finish(query);
	if (may_miss_commit() &&
		(query->operation != CMD_SELECT || query->plannedstmt->hasModifyingCTE))
		flush_all();
}

/*
 * The workers of another index's build evaluate its expressions, which may read this index. And
 * follow_file can trace one change to a file, but not a copy that a later command hands on.
 */
static void
on_utility(PlannedStmt *statement, const char *text, bool read_only_tree,
		   ProcessUtilityContext context, ParamListInfo parameters, QueryEnvironment *environment,
		   DestReceiver *destination, QueryCompletion *completion)
{
	/* The first kind also runs in a failed transaction, and the second is often an INSERT. */
	if (!IsA(statement->utilityStmt, TransactionStmt) && !IsA(statement->utilityStmt, ExecuteStmt))
		flush_all();
	next_process_utility(statement, text, read_only_tree, context, parameters, environment,
						 destination, completion);
}

void
blt_deferred_init(void)
{
	may_have_loaded_in_commit = IsTransactionState();
	RegisterXactCallback(on_transaction, NULL);
	RegisterSubXactCallback(on_subtransaction, NULL);
	next_executor_run = ExecutorRun_hook != NULL ? ExecutorRun_hook : standard_ExecutorRun;
	ExecutorRun_hook = on_executor_run;
	next_executor_finish =
		ExecutorFinish_hook != NULL ? ExecutorFinish_hook : standard_ExecutorFinish;
	ExecutorFinish_hook = on_executor_finish;
	next_process_utility =
		ProcessUtility_hook != NULL ? ProcessUtility_hook : standard_ProcessUtility;
	ProcessUtility_hook = on_utility;
}
