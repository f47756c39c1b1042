/*
 * New entries wait in memory, because a WAL record costs as much for one entry as for hundreds, and
 * a large batch can pass the upper runs by. No other session can see their rows yet, so it is
 * enough to write them:
 *
 * - when their statement ends (statement.c);
 * - before this process reads the index, or starts parallel workers, which might;
 * - before a utility command, which may start workers too, or wants the index unused;
 * - when they fill their share of work_mem;
 * - before commit or PREPARE, which only a statement that C code has never ended can reach.
 *
 * They cannot outlast the statement, since its lock on the index does not. To keep the lock would
 * hold up another session's ALTER INDEX, and to take it again would wait for one. Either could
 * deadlock where a B-tree does not.
 *
 * Waiting entries share the statement's lock, and keep the index open. So no session can drop,
 * rebuild or move it. But this transaction can swap its file in the catalog, as pg_repack and
 * pg_squeeze do. Entries belong to a file, and are written to whichever index has that by then.
 *
 * The entries of an aborted subtransaction are dropped, since VACUUM may free their rows at once. A
 * flush that fails keeps its entries, and writing some of them twice does no harm.
 */
#include "postgres.h"

#include "index/deferred.h"

#include "access/relation.h"
#include "access/xact.h"
#include "commands/copy.h"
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
#include "index/statement.h"

/* The entries that one subtransaction has made for one file. */
typedef struct Deferred
{
	BltFile file;			   /* the hash key */
	dlist_node link;		   /* in "all" */
	dlist_node statement_link; /* in its statement's list, or in "due" */
	Relation index;			   /* that the entries were made for */
	BltEntryList entries;
	SubTransactionId subtransaction;
} Deferred;

static HTAB *by_file;
static dlist_head all = DLIST_STATIC_INIT(all);
static MemoryContext entry_context;

/* The Deferreds that have no statement to wait for. */
static dlist_head due = DLIST_STATIC_INIT(due);

/* A cache in front of by_file, which spares most entries a hash_search. */
static Deferred *recent[64];

/* The memory of all Deferreds. */
static size_t waiting_bytes;

/* A flush is under way, or has failed and may hold its locks until the rollback. */
static bool flushing;

/* Another library's callback may insert rows after ours has run. */
static bool committing;

/* This library was loaded in the current transaction, perhaps by such a callback. */
static bool may_have_loaded_in_commit;

static ExecutorRun_hook_type next_executor_run;
static ProcessUtility_hook_type next_process_utility;

static size_t
bytes_of(const Deferred *deferred)
{
	return sizeof(Deferred) + deferred->entries.bytes;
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
create_table(void)
{
	/* Small blocks keep the context's size close to what is allocated in it. */
	entry_context = AllocSetContextCreate(TopMemoryContext, "bloomtype deferred entries", 0,
										  (Size) 8 * 1024, (Size) 64 * 1024);
	by_file = hash_create(
		"bloomtype deferred files", 16,
		&(HASHCTL){.keysize = sizeof(BltFile), .entrysize = sizeof(Deferred), .hash = hash_file},
		HASH_ELEM | HASH_FUNCTION);
}

/*
 * Makes an empty Deferred for the index's file, which must have none, and puts it in the list.
 *
 * A statement closes its indexes a moment before it ends, so the Deferred opens and locks the index
 * for itself. The inserter has that lock already, so this neither waits nor takes room in the lock
 * table. Both belong to the transaction, since any lesser owner could be released first.
 */
static Deferred *
start_deferring(Relation index, dlist_head *list)
{
	ResourceOwner caller_owner = CurrentResourceOwner;
	Deferred fresh = {
		.file = blt_file_of(index), .index = index, .subtransaction = GetCurrentSubTransactionId()};
	Deferred *deferred;
	bool found;

	if (by_file == NULL)
		create_table();
	CurrentResourceOwner = TopTransactionResourceOwner;
	LockRelation(index, RowExclusiveLock);
	RelationIncrementReferenceCount(index);
	CurrentResourceOwner = caller_owner;

	deferred = hash_search(by_file, &fresh.file, HASH_ENTER, &found);
	Assert(!found);
	*deferred = fresh;
	dlist_push_tail(&all, &deferred->link);
	dlist_push_tail(list, &deferred->statement_link);
	*recent_slot(deferred->file) = deferred;
	waiting_bytes += bytes_of(deferred);
	return deferred;
}

static void
free_entries(Deferred *deferred)
{
	waiting_bytes -= deferred->entries.bytes;
	blt_entry_list_free(&deferred->entries);
}

/* Frees a Deferred, and lets go of its index. This cannot fail, so an abort may call it. */
static void
forget(Deferred *deferred)
{
	ResourceOwner caller_owner = CurrentResourceOwner;

	CurrentResourceOwner = TopTransactionResourceOwner;
	relation_close(deferred->index, RowExclusiveLock);
	CurrentResourceOwner = caller_owner;

	free_entries(deferred);
	waiting_bytes -= bytes_of(deferred);
	dlist_delete(&deferred->link);
	dlist_delete(&deferred->statement_link);
	*recent_slot(deferred->file) = NULL;
	hash_search(by_file, &deferred->file, HASH_REMOVE, NULL);
	if (dlist_is_empty(&all))
	{
		Assert(waiting_bytes == 0);
		MemoryContextReset(entry_context);
	}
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
	BltEntryListScan scan = blt_entry_list_scan(&deferred->entries, 0, 1);
	BltConflictCheck check = {.index = deferred->index};
	BltEntry entries[64];
	Relation table;
	size_t count;

	while ((count = blt_entry_list_read(&scan, entries, lengthof(entries))) > 0)
		for (size_t i = 0; i < count; i++)
			blt_check_entry_conflicts(&check, entries[i]);

	/* DROP INDEX CONCURRENTLY may have moved the index's locks to the table since. */
	table = RelationIdGetRelation(deferred->index->rd_index->indrelid);
	CheckForSerializableConflictIn(table, NULL, InvalidBlockNumber);
	RelationClose(table);
}

/* Writes the entries to the index that has their file, and frees them. */
static void
flush(Deferred *deferred)
{
	Relation heir = NULL;
	Relation index = deferred->index;
	size_t unpaid;

	flushing = true;
	if (!blt_has_file(index, deferred->file))
		index = heir = blt_open_heir(index, deferred->file);
	unpaid = blt_index_add(index, &deferred->entries);
	if (IsolationIsSerializable())
		check_conflicts(deferred);

	/* The merging needs memory too, so the entries go first. */
	free_entries(deferred);
	blt_index_pay_for(index, unpaid);
	if (heir != NULL)
		RelationClose(heir);
	forget(deferred);
	flushing = false;
}

static void
flush_all(void)
{
	while (!dlist_is_empty(&all))
		flush(dlist_head_element(Deferred, link, &all));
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
		size_t mean = waiting_bytes / hash_get_num_entries(by_file);
		dlist_mutable_iter iterator;

		dlist_foreach_modify(iterator, &all)
		{
			Deferred *deferred = dlist_container(Deferred, link, iterator.cur);

			if (bytes_of(deferred) >= mean)
				flush(deferred);
		}
	}
}

/* A statement's memory is also freed after an error. The rollback then deals with its entries. */
static void
on_statement_end(dlist_head *list)
{
	while (!dlist_is_empty(list))
		dlist_push_tail(&due, dlist_pop_head_node(list));
	while (!dlist_is_empty(&due) && IsTransactionState() && !flushing)
		flush(dlist_head_element(Deferred, statement_link, &due));
}

/*
 * Tells whether the transaction could commit with no further call of on_transaction. The server
 * does not call a callback for the event during which it was registered, so that is the case if
 * another library's pre-commit callback has loaded this one.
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
	return may_have_loaded_in_commit || committing;
}

/* A running COPY has an error context, whose state lies where the COPY opens its indexes. */
static bool
is_copy(MemoryContext statement_context)
{
	return error_context_stack != NULL && error_context_stack->callback == CopyFromErrorCallback &&
		   GetMemoryChunkContext(error_context_stack->arg) == statement_context;
}

/*
 * Returns the list in which new entries may wait. They wait only if some event is sure to write
 * them, and C code need not end its statement. COPY always does.
 */
static dlist_head *
list_for(MemoryContext statement_context)
{
	dlist_head *list = NULL;

	if (!may_miss_commit() || is_copy(statement_context))
		list = blt_statement_list(statement_context, on_statement_end);
	return list != NULL ? list : &due;
}

bool
blt_defer_entry(Relation index, BltEntry entry, MemoryContext statement_context)
{
	size_t limit = blt_memory_for_waiting_entries();
	Deferred *deferred = find(index);
	bool flushed = false;
	bool is_due = false;
	size_t old_bytes;

	/* One Deferred has the entries of one subtransaction and one index. */
	if (deferred != NULL &&
		(deferred->subtransaction != GetCurrentSubTransactionId() || deferred->index != index))
	{
		flush(deferred);
		deferred = NULL;
		flushed = true;
	}
	if (deferred == NULL)
	{
		dlist_head *list = list_for(statement_context);

		deferred = start_deferring(index, list);
		is_due = list == &due;
	}
	old_bytes = deferred->entries.bytes;
	blt_entry_list_append(&deferred->entries, entry, entry_context);
	waiting_bytes += deferred->entries.bytes - old_bytes;

	if (is_due)
		flush(deferred);
	else if (waiting_bytes > limit)
		make_room(limit / 4 * 3);
	else
		return flushed;
	return true;
}

void
blt_deferred_flush(Relation index)
{
	Deferred *deferred = find(index);

	if (deferred != NULL)
		flush(deferred);
}

void
blt_deferred_before_build(Relation index)
{
	Deferred *deferred = find(index);

	/* The server empties a file in place only if no rollback could want its contents back. */
	if (deferred != NULL)
		forget(deferred);

	/* A build may start workers with no command. */
	flush_all();
}

/* Undoes a subtransaction and its children, which are those with higher numbers. */
static void
roll_back_to(SubTransactionId first)
{
	dlist_mutable_iter iterator;

	flushing = false;
	dlist_foreach_modify(iterator, &all)
	{
		Deferred *deferred = dlist_container(Deferred, link, iterator.cur);

		if (deferred->subtransaction >= first)
			forget(deferred);
	}
}

static void
on_transaction(XactEvent event, void *argument)
{
	may_have_loaded_in_commit = false;
	committing = event == XACT_EVENT_PRE_COMMIT || event == XACT_EVENT_PRE_PREPARE;
	Assert(dlist_is_empty(&all) || (event != XACT_EVENT_COMMIT && event != XACT_EVENT_PREPARE));
	if (committing)
		flush_all();
	else
		roll_back_to(TopSubTransactionId);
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

/* The workers of another index's build evaluate its expressions, which may read this index. */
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
	next_process_utility =
		ProcessUtility_hook != NULL ? ProcessUtility_hook : standard_ProcessUtility;
	ProcessUtility_hook = on_utility;
}
