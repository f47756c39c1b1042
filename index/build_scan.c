/*
 * Reading and hashing a table's rows for a new index.
 *
 * This is most of a build, so parallel workers share it with the leader. Each worker sends its
 * entries through a queue, which the leader empties between its own batches. Only the leader sorts,
 * so a parallel build takes the memory of a serial one, and writes the same pages.
 */
#include "postgres.h"

#include "index/build_scan.h"

#include "access/genam.h"
#include "access/parallel.h"
#include "access/table.h"
#include "access/tableam.h"
#include "access/xact.h"
#include "catalog/index.h"
#include "executor/instrument.h"
#include "miscadmin.h"
#include "optimizer/optimizer.h"
#include "storage/proc.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "compat/index_am.h"
#include "index/columns.h"
#include "index/duplicates.h"

#define BATCH_ENTRIES 1024

/* A batch is for one of the two sorters. A worker sends it as it is, less its unused end. */
typedef struct Batch
{
	bool is_of_keys;
	size_t count;
	BltEntry entries[BATCH_ENTRIES];
} Batch;

/* A worker fills its queue while the leader writes to its temporary file. */
#define QUEUE_SIZE ((Size) 1024 * 1024)

#define KEY_SHARED 1
#define KEY_TABLE_SCAN 2
#define KEY_QUEUES 3

/* What a worker leaves for the leader when it has finished. */
typedef struct WorkerResult
{
	BltBuildCounts counts;
	bool broken_hot_chain;
	BufferUsage buffers;
	WalUsage wal;
} WorkerResult;

/* The part of the shared memory that tells the workers what to read, and takes their results. */
typedef struct Shared
{
	Oid table;
	Oid index;
	bool concurrent;
	bool checks_keys;
	BltLayout layout;
	WorkerResult results[FLEXIBLE_ARRAY_MEMBER];
} Shared;

/* The state of one process, leader or worker, while it reads its share of the table. */
typedef struct BuildScan
{
	BltLayout layout;
	bool checks_keys;
	BltSorter *sorter; /* NULL in a worker */
	BltSorter *key_sorter;
	shm_mq_handle **queues; /* the leader's from each worker, or a worker's one to the leader */
	int queue_count;
	MemoryContext context;
	MemoryContext row_context;
	BltBuildCounts counts;
	uint64 tid; /* of the row at hand */
	Batch entries;
	Batch keys;
} BuildScan;

PGDLLEXPORT void blt_build_worker_main(dsm_segment *segment, shm_toc *contents);

static void
sort_batch(BuildScan *scan, const Batch *batch)
{
	blt_sorter_add(batch->is_of_keys ? scan->key_sorter : scan->sorter, batch->entries,
				   batch->count);
}

/* Moves what the workers have sent into the sorter. With "wait", it goes on until they end. */
static void
receive_batches(BuildScan *scan, bool wait)
{
	for (int i = 0; i < scan->queue_count; i++)
	{
		Size size;
		void *batch;

		while (shm_mq_receive(scan->queues[i], &size, &batch, !wait) == SHM_MQ_SUCCESS)
			sort_batch(scan, batch);
	}
}

/* Sends a worker's batch to the leader. */
static void
send_batch(BuildScan *scan, const Batch *batch)
{
	if (blt_shm_mq_send(scan->queues[0], offsetof(Batch, entries) + batch->count * sizeof(BltEntry),
						batch) != SHM_MQ_SUCCESS)
		elog(ERROR, "the leader of a bloomtype index build has gone");
}

/* Empties the batch towards the sorter. The leader also takes in what the workers have sent. */
static void
pass_batch(BuildScan *scan, Batch *batch)
{
	MemoryContext caller_context = MemoryContextSwitchTo(scan->context);

	if (scan->sorter == NULL)
		send_batch(scan, batch);
	else
	{
		sort_batch(scan, batch);
		receive_batches(scan, false);
	}
	if (batch->is_of_keys)
		scan->counts.keys += batch->count;
	else
		scan->counts.entries += batch->count;
	batch->count = 0;
	MemoryContextSwitchTo(caller_context);
}

static void
add_to_batch(BuildScan *scan, Batch *batch, uint64 hash)
{
	batch->entries[batch->count++] = (BltEntry){hash, scan->tid};
	if (batch->count == BATCH_ENTRIES)
		pass_batch(scan, batch);
}

static void
add_hash(uint64 hash, void *state)
{
	BuildScan *scan = state;

	add_to_batch(scan, &scan->entries, hash);
}

/* The table scan calls this for each row that the index must have. */
static void
add_row(Relation index, ItemPointer tid, Datum *values, bool *isnull, bool alive, void *state)
{
	BuildScan *scan = state;
	MemoryContext caller_context = MemoryContextSwitchTo(scan->row_context);
	uint64 key;

	scan->tid = blt_tid_from_pointer(tid);
	scan->counts.indexed_rows++;
	key = blt_index_hash_row(index, scan->layout, values, isnull, add_hash, scan);
	if (scan->checks_keys && alive && blt_key_must_be_unique(index, isnull))
		add_to_batch(scan, &scan->keys, key);
	MemoryContextSwitchTo(caller_context);
	MemoryContextReset(scan->row_context);
}

/* Reads this process's share of a parallel scan, or the whole table if "shared" is NULL. */
static void
read_rows(BuildScan *scan, Relation table, Relation index, IndexInfo *info,
		  ParallelTableScanDesc shared)
{
	scan->checks_keys = info->ii_Unique;
	scan->keys.is_of_keys = true;
	scan->context = CurrentMemoryContext;
	scan->row_context =
		AllocSetContextCreate(CurrentMemoryContext, "bloomtype index row", ALLOCSET_DEFAULT_SIZES);
	scan->counts.table_rows =
		table_index_build_scan(table, index, info, true, !IsParallelWorker(), add_row, scan,
							   shared != NULL ? table_beginscan_parallel(table, shared) : NULL);
	pass_batch(scan, &scan->entries);
	pass_batch(scan, &scan->keys);
	MemoryContextDelete(scan->row_context);
}

/* A parallel worker starts here. The server finds this function by its name. */
void
blt_build_worker_main(dsm_segment *segment, shm_toc *contents)
{
	Shared *shared = shm_toc_lookup(contents, KEY_SHARED, false);
	WorkerResult *result = &shared->results[ParallelWorkerNumber];
	char *queues = shm_toc_lookup(contents, KEY_QUEUES, false);
	shm_mq *queue = (shm_mq *) (queues + ParallelWorkerNumber * QUEUE_SIZE);
	shm_mq_handle *handle;
	BuildScan scan = {.layout = shared->layout, .queues = &handle, .queue_count = 1};

	/* A worker takes the same locks as the leader has. */
	LOCKMODE table_lock = shared->concurrent ? ShareUpdateExclusiveLock : ShareLock;
	LOCKMODE index_lock = shared->concurrent ? RowExclusiveLock : AccessExclusiveLock;
	Relation table = table_open(shared->table, table_lock);
	Relation index = index_open(shared->index, index_lock);
	IndexInfo *info = BuildIndexInfo(index);

	shm_mq_set_sender(queue, MyProc);
	handle = shm_mq_attach(queue, segment, NULL);
	info->ii_Concurrent = shared->concurrent;
	info->ii_Unique = shared->checks_keys;

	InstrStartParallelQuery();
	read_rows(&scan, table, index, info, shm_toc_lookup(contents, KEY_TABLE_SCAN, false));
	InstrEndParallelQuery(&result->buffers, &result->wal);
	result->counts = scan.counts;
	result->broken_hot_chain = info->ii_BrokenHotChain;

	shm_mq_detach(handle);
	index_close(index, index_lock);
	table_close(table, table_lock);
}

/* Allocates shared memory that the workers can look up by this key. */
static void *
share(ParallelContext *context, uint64 key, Size size)
{
	void *chunk = shm_toc_allocate(context->toc, size);

	shm_toc_insert(context->toc, key, chunk);
	return chunk;
}

/* Sets up a queue for each worker, starts as many as the server allows, and keeps their queues. */
static void
launch_workers(BuildScan *scan, ParallelContext *context, char *queues)
{
	scan->queues = palloc(context->nworkers * sizeof(shm_mq_handle *));
	for (int i = 0; i < context->nworkers; i++)
	{
		shm_mq *queue = shm_mq_create(queues + i * QUEUE_SIZE, QUEUE_SIZE);

		shm_mq_set_receiver(queue, MyProc);
		scan->queues[i] = shm_mq_attach(queue, context->seg, NULL);
	}
	LaunchParallelWorkers(context);
	scan->queue_count = context->nworkers_launched;
	for (int i = 0; i < scan->queue_count; i++)
		shm_mq_set_handle(scan->queues[i], context->worker[i].bgwhandle);
}

/*
 * Waits for the workers' last entries, and adds their counts to the leader's. The error of a worker
 * that has failed, or never started, is raised here at the latest.
 */
static void
finish_workers(BuildScan *scan, ParallelContext *context, Shared *shared, IndexInfo *info)
{
	receive_batches(scan, true);
	WaitForParallelWorkersToFinish(context);
	for (int i = 0; i < scan->queue_count; i++)
	{
		WorkerResult *result = &shared->results[i];

		scan->counts.table_rows += result->counts.table_rows;
		scan->counts.indexed_rows += result->counts.indexed_rows;
		scan->counts.entries += result->counts.entries;
		scan->counts.keys += result->counts.keys;
		info->ii_BrokenHotChain |= result->broken_hot_chain;
		InstrAccumParallelQuery(&result->buffers, &result->wal);
	}
}

/* Reads the table with up to so many workers. The leader reads too, so it can do without any. */
static void
read_rows_in_parallel(BuildScan *scan, Relation table, Relation index, IndexInfo *info, int workers)
{
	Snapshot snapshot =
		info->ii_Concurrent ? RegisterSnapshot(GetTransactionSnapshot()) : SnapshotAny;
	Size shared_size = offsetof(Shared, results) + workers * sizeof(WorkerResult);
	Size scan_size = table_parallelscan_estimate(table, snapshot);
	ParallelTableScanDesc table_scan;
	ParallelContext *context;
	Shared *shared;

	EnterParallelMode();
	context = CreateParallelContext("$libdir/bloomtype", "blt_build_worker_main", workers);
	shm_toc_estimate_chunk(&context->estimator, shared_size);
	shm_toc_estimate_chunk(&context->estimator, scan_size);
	shm_toc_estimate_chunk(&context->estimator, workers * QUEUE_SIZE);
	shm_toc_estimate_keys(&context->estimator, 3);
	InitializeParallelDSM(context);

	shared = memset(share(context, KEY_SHARED, shared_size), 0, shared_size);
	shared->table = RelationGetRelid(table);
	shared->index = RelationGetRelid(index);
	shared->concurrent = info->ii_Concurrent;
	shared->checks_keys = info->ii_Unique;
	shared->layout = scan->layout;
	table_scan = share(context, KEY_TABLE_SCAN, scan_size);
	table_parallelscan_initialize(table, table_scan, snapshot);

	launch_workers(scan, context, share(context, KEY_QUEUES, workers * QUEUE_SIZE));
	ereport(DEBUG1, errmsg_internal("%d parallel workers help to read table \"%s\"",
									scan->queue_count, RelationGetRelationName(table)));
	read_rows(scan, table, index, info, table_scan);
	finish_workers(scan, context, shared, info);

	if (info->ii_Concurrent)
		UnregisterSnapshot(snapshot);
	DestroyParallelContext(context);
	ExitParallelMode();
}

BltBuildCounts
blt_build_scan(Relation table, Relation index, IndexInfo *info, BltLayout layout, BltSorter *sorter,
			   BltSorter *keys)
{
	BuildScan scan = {.layout = layout, .sorter = sorter, .key_sorter = keys};

	/*
	 * Before PostgreSQL 17 the server plans workers only for a B-tree, so this asks for itself. The
	 * build after a TRUNCATE gets none: it has nothing to read, and may have no snapshot to share.
	 */
	int workers = RelationGetNumberOfBlocks(table) > 0 && ActiveSnapshotSet() && !IsInParallelMode()
					  ? plan_create_index_workers(RelationGetRelid(table), RelationGetRelid(index))
					  : 0;

	if (workers > 0)
		read_rows_in_parallel(&scan, table, index, info, workers);
	else
		read_rows(&scan, table, index, info, NULL);
	return scan.counts;
}
