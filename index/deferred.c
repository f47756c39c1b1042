/*
 * A WAL record costs as much for one entry as for hundreds, and a large batch can pass the upper
 * runs by. So a transaction defers its entries. Nobody else can see their rows yet, so it is enough
 * to write them:
 *
 * - before this process reads the index, or starts parallel workers, which might;
 * - before a command that could replace the index's file, since that may be rolled back;
 * - before commit or PREPARE.
 *
 * Logical replication truncates with no command. The entries for the old file are then set aside,
 * in case of a rollback to a savepoint.
 *
 * The entries of an aborted subtransaction are dropped, since VACUUM may free their rows at once.
 * A flush that fails keeps its entries. Writing some of them twice does no harm.
 */
#include "postgres.h"

#include "index/deferred.h"

#include "access/genam.h"
#include "access/xact.h"
#include "catalog/objectaccess.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "storage/predicate.h"
#include "tcop/utility.h"
#include "utils/hsearch.h"
#include "utils/memutils.h"
#include "utils/resowner.h"

#include "index/merge.h"

#define FIRST_ROOM 16

/* The most that a short statement, or the commit after it, may have to write. */
#define SHORT_FLUSH_ENTRIES 4096

typedef struct Deferred
{
	Oid index;
	SubTransactionId subtransaction; /* that made all of the entries */
	bool bulk;
	size_t count;
	size_t room;
	BltEntry *entries; /* in TopTransactionContext */
} Deferred;

/* Entries for a file that a subtransaction has replaced. Its rollback brings the file back. */
typedef struct SetAside
{
	Deferred deferred;
	SubTransactionId replaced_in;
} SetAside;

static HTAB *by_index;
static List *set_aside; /* oldest first; in TopTransactionContext */
static Deferred *last_used;
static size_t total; /* of all counts */

/* Another library's callback may insert rows after ours has run. */
static bool committing;

static ExecutorRun_hook_type next_executor_run;
static ProcessUtility_hook_type next_process_utility;
static object_access_hook_type next_object_access;

static Deferred *
find(Relation index)
{
	Oid oid = RelationGetRelid(index);

	if (last_used == NULL || last_used->index != oid)
		last_used = total > 0 ? hash_search(by_index, &oid, HASH_FIND, NULL) : NULL;
	return last_used;
}

static Deferred *
attach(Deferred detached)
{
	Deferred *deferred = hash_search(by_index, &detached.index, HASH_ENTER, NULL);

	*deferred = detached;
	total += detached.count;
	return deferred;
}

static void
detach(Deferred *deferred)
{
	total -= deferred->count;
	last_used = NULL;
	hash_search(by_index, &deferred->index, HASH_REMOVE, NULL);
}

static void
forget(Deferred *deferred)
{
	pfree(deferred->entries);
	detach(deferred);
}

static void
check_conflicts(const Deferred *deferred, Relation index)
{
	Relation table;

	if (!IsolationIsSerializable())
		return;
	for (size_t i = 0; i < deferred->count; i++)
		CheckForSerializableConflictIn(index, NULL,
									   blt_predicate_block(deferred->entries[i].prefix));

	/* Since the rows were inserted, DROP INDEX CONCURRENTLY may have moved locks to the table. */
	table = RelationIdGetRelation(index->rd_index->indrelid);
	CheckForSerializableConflictIn(table, NULL, InvalidBlockNumber);
	RelationClose(table);
}

static void
flush(Deferred *deferred, Relation index)
{
	blt_index_add(index, deferred->entries, deferred->count);

	/* A reader locks first and reads second, so it has either seen an entry or left a lock. */
	check_conflicts(deferred, index);
	forget(deferred);
}

static void
open_and_flush(Deferred *deferred)
{
	Relation index = index_open(deferred->index, NoLock);

	flush(deferred, index);
	index_close(index, NoLock);
}

/* Flushes each index that has at least so many entries. */
static void
flush_all(size_t least)
{
	HASH_SEQ_STATUS status;
	Deferred *deferred;

	if (total == 0)
		return;
	hash_seq_init(&status, by_index);
	while ((deferred = hash_seq_search(&status)) != NULL)
		if (deferred->count >= least)
			open_and_flush(deferred);
}

/* A subtransaction's children have higher numbers. */
static void
forget_since(SubTransactionId first)
{
	HASH_SEQ_STATUS status;
	Deferred *deferred;

	if (total == 0)
		return;
	hash_seq_init(&status, by_index);
	while ((deferred = hash_seq_search(&status)) != NULL)
		if (deferred->subtransaction >= first)
			forget(deferred);
}

/* This allocates nothing, since by_index had them all when the subtransaction began. */
static void
restore_since(SubTransactionId first)
{
	while (set_aside != NIL && ((SetAside *) llast(set_aside))->replaced_in >= first)
	{
		const SetAside *last = llast(set_aside);

		if (last->deferred.subtransaction < first)
			attach(last->deferred);
		set_aside = list_delete_last(set_aside);
	}
}

static Deferred *
start_deferring(Relation index)
{
	Deferred fresh = {.index = RelationGetRelid(index),
					  .subtransaction = GetCurrentSubTransactionId(),
					  .room = FIRST_ROOM};
	ResourceOwner caller_owner = CurrentResourceOwner;

	if (by_index == NULL)
		by_index = hash_create("bloomtype deferred entries", 16,
							   &(HASHCTL){.keysize = sizeof(Oid), .entrysize = sizeof(Deferred)},
							   HASH_ELEM | HASH_BLOBS);

	/* The executor gives up its own lock when the statement ends, and a portal when it fails. */
	CurrentResourceOwner = CurTransactionResourceOwner;
	LockRelationOid(fresh.index, RowExclusiveLock);
	CurrentResourceOwner = caller_owner;
	fresh.entries = MemoryContextAlloc(TopTransactionContext, FIRST_ROOM * sizeof(BltEntry));
	return attach(fresh);
}

void
blt_deferred_add(Relation index, BltEntry entry, bool bulk)
{
	size_t limit = Min((size_t) work_mem * 1024, MaxAllocSize / 2) / sizeof(BltEntry);
	Deferred *deferred = find(index);

	if (deferred != NULL && deferred->subtransaction != GetCurrentSubTransactionId())
	{
		flush(deferred, index);
		deferred = NULL;
	}
	if (deferred == NULL)
		deferred = start_deferring(index);
	if (deferred->count == deferred->room)
	{
		deferred->entries = repalloc(deferred->entries, 2 * deferred->room * sizeof(BltEntry));
		deferred->room *= 2;
	}
	deferred->entries[deferred->count++] = entry;
	deferred->bulk |= bulk;
	total++;

	if (committing || (!deferred->bulk && deferred->count > SHORT_FLUSH_ENTRIES))
		flush(deferred, index);
	else if (total >= limit)
		flush_all(total / hash_get_num_entries(by_index));
}

void
blt_deferred_flush(Relation index)
{
	Deferred *deferred = find(index);

	if (deferred != NULL)
		flush(deferred, index);
}

/* Some are left if a trigger of the command made them, or if there was no command. */
void
blt_deferred_discard(Relation index)
{
	Deferred *deferred = find(index);
	MemoryContext caller_context;
	SetAside *aside;

	if (deferred == NULL)
		return;
	check_conflicts(deferred, index);
	if (deferred->subtransaction >= GetCurrentSubTransactionId())
	{
		forget(deferred);
		return;
	}
	caller_context = MemoryContextSwitchTo(TopTransactionContext);
	aside = palloc(sizeof(SetAside));
	*aside = (SetAside){*deferred, GetCurrentSubTransactionId()};
	set_aside = lappend(set_aside, aside);
	MemoryContextSwitchTo(caller_context);
	detach(deferred);
}

static void
on_transaction(XactEvent event, void *argument)
{
	committing = event == XACT_EVENT_PRE_COMMIT || event == XACT_EVENT_PRE_PREPARE;
	if (committing)
		flush_all(0);
	else
	{
		forget_since(TopSubTransactionId);
		set_aside = NIL;
	}
}

static void
on_subtransaction(SubXactEvent event, SubTransactionId own, SubTransactionId parent, void *argument)
{
	if (event != SUBXACT_EVENT_ABORT_SUB)
		return;
	forget_since(own);
	restore_since(own);
}

#if PG_VERSION_NUM >= 180000
#define RUN_PARAMETERS uint64 count
#define RUN_ARGUMENTS count
#else
#define RUN_PARAMETERS uint64 count, bool once
#define RUN_ARGUMENTS count, once
#endif

static void
on_executor_run(QueryDesc *query, ScanDirection direction, RUN_PARAMETERS)
{
	if (query->plannedstmt->parallelModeNeeded)
		flush_all(0);
	next_executor_run(query, direction, RUN_ARGUMENTS);
}

static void
on_utility(PlannedStmt *statement, const char *text, bool read_only_tree,
		   ProcessUtilityContext context, ParamListInfo parameters, QueryEnvironment *environment,
		   DestReceiver *destination, QueryCompletion *completion)
{
	/* The first kind also runs in a failed transaction, and the second is often an INSERT. */
	if (!IsA(statement->utilityStmt, TransactionStmt) && !IsA(statement->utilityStmt, ExecuteStmt))
		flush_all(0);
	next_process_utility(statement, text, read_only_tree, context, parameters, environment,
						 destination, completion);
}

/* An index can be dropped with no command, and ALTER TABLE can give a new index an old file. */
static void
on_object_access(ObjectAccessType access, Oid class, Oid object, int column, void *argument)
{
	if (access == OAT_DROP)
		flush_all(0);
	if (next_object_access != NULL)
		next_object_access(access, class, object, column, argument);
}

void
blt_deferred_init(void)
{
	RegisterXactCallback(on_transaction, NULL);
	RegisterSubXactCallback(on_subtransaction, NULL);
	next_executor_run = ExecutorRun_hook != NULL ? ExecutorRun_hook : standard_ExecutorRun;
	ExecutorRun_hook = on_executor_run;
	next_process_utility =
		ProcessUtility_hook != NULL ? ProcessUtility_hook : standard_ProcessUtility;
	ProcessUtility_hook = on_utility;
	next_object_access = object_access_hook;
	object_access_hook = on_object_access;
}
