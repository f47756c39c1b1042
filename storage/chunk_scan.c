/*
 * Keeps one scan of a TOAST index open for all the chunks that a first probe reads.
 *
 * This repeats some of heap_fetch_toast_slice, so it has to pay for itself. For one key against
 * many stored blooms of 1.3 MB in shared buffers (the query of "bench/run stored"), the server's
 * reader takes 1.25 times as long: 5.8 microseconds a filter against 4.6, on PostgreSQL 15.
 *
 * A scan of a table keeps it open from value to value. Values that were written in turn have
 * neighbouring entries in the index, so it walks along those and needs no search at all.
 */
#include "postgres.h"

#include "storage/chunk_scan.h"

#include "access/detoast.h"
#include "access/genam.h"
#include "access/heaptoast.h"
#include "access/table.h"
#include "access/tableam.h"
#include "access/toast_internals.h"
#include "miscadmin.h"
#include "utils/fmgroids.h"

#include "compat/server.h"
#include "compat/toast.h"

/* The columns of a TOAST table. Its index has the first two. */
enum
{
	VALUE_ID = 1,
	CHUNK_NUMBER,
	CHUNK_DATA
};

/* Stepping over this many entries of the index costs about as much as two searches. */
#define MOST_STEPS 32

/* After a walk that did not reach its value, so many values are searched for one by one. */
#define SEARCHES_AFTER_FAILED_WALK 64

typedef struct BltChunkScan
{
	MemoryContext memory;
	Relation table;
	Relation *indexes;
	int index_count;
	SnapshotData snapshot;
	SysScanDesc rows; /* finds one chunk, and holds the pin on its page */

	Oid value_id;
	size_t value_size;
	int32 chunk_number;
	const uint8 *chunk; /* the one of that number, in a pinned page; or NULL */

	/* Where the first chunks of the value lie, if the walk has listed them. */
	ItemPointerData listed[MOST_STEPS];
	int listed_count;

	SysScanDesc walk; /* reads the index alone, and is NULL until it is needed */
	bool is_walking;  /* its range goes on past the value that it last listed */
	int searches_left;
} BltChunkScan;

BltChunkScan *
blt_chunk_scan_begin(const struct varlena *pointer)
{
	struct varatt_external external;
	BltChunkScan *scan;
	Relation table;
	ScanKeyData keys[2];
	int valid;

	VARATT_EXTERNAL_GET_POINTER(external, pointer);
	table = table_open(external.va_toastrelid, AccessShareLock);
	if (table->rd_tableam != GetHeapamTableAmRoutine())
	{
		table_close(table, AccessShareLock);
		return NULL;
	}

	scan = palloc0(sizeof(*scan));
	scan->memory = CurrentMemoryContext;
	scan->table = table;
	scan->value_id = external.va_valueid;
	scan->value_size = VARATT_EXTERNAL_GET_EXTSIZE(external);
	blt_init_toast_snapshot(&scan->snapshot);
	ScanKeyInit(&keys[0], VALUE_ID, BTEqualStrategyNumber, F_OIDEQ, ObjectIdGetDatum(InvalidOid));
	ScanKeyInit(&keys[1], CHUNK_NUMBER, BTEqualStrategyNumber, F_INT4EQ, Int32GetDatum(0));
	valid = toast_open_indexes(table, AccessShareLock, &scan->indexes, &scan->index_count);
	scan->rows = systable_beginscan_ordered(table, scan->indexes[valid], &scan->snapshot,
											lengthof(keys), keys);
	return scan;
}

/* Starts the walk at the scan's value. It ends there too, unless it is to go on to later values. */
static void
start_walk(BltChunkScan *scan, bool goes_on)
{
	MemoryContext caller = MemoryContextSwitchTo(scan->memory);
	ScanKeyData key;

	ScanKeyInit(&key, VALUE_ID, goes_on ? BTGreaterEqualStrategyNumber : BTEqualStrategyNumber,
				goes_on ? F_OIDGE : F_OIDEQ, ObjectIdGetDatum(scan->value_id));
	if (scan->walk == NULL)
		scan->walk =
			systable_beginscan_ordered(scan->table, scan->rows->irel, &scan->snapshot, 1, &key);
	scan->walk->iscan->xs_want_itup = true;
	index_rescan(scan->walk->iscan, &key, 1, NULL, 0);
	scan->is_walking = goes_on;
	MemoryContextSwitchTo(caller);
}

/* Walks on over the value's entries. Returns false unless it soon finds all of them. */
static bool
list_chunks(BltChunkScan *scan, int count)
{
	IndexScanDesc entries = scan->walk->iscan;

	scan->listed_count = 0;
	for (int steps = 0; steps < count + MOST_STEPS; steps++)
	{
		ItemPointer tid = index_getnext_tid(entries, ForwardScanDirection);
		bool is_null;

		if (tid == NULL)
			break;
		if (DatumGetObjectId(index_getattr(entries->xs_itup, VALUE_ID, entries->xs_itupdesc,
										   &is_null)) == scan->value_id)
			scan->listed[scan->listed_count++] = *tid;
		if (scan->listed_count == count)
			return true;
	}
	return false;
}

bool
blt_chunk_scan_move(BltChunkScan *scan, const struct varlena *pointer)
{
	struct varatt_external external;
	int count;
	bool is_near;

	VARATT_EXTERNAL_GET_POINTER(external, pointer);
	if (external.va_toastrelid != RelationGetRelid(scan->table))
		return false;
	count = (VARATT_EXTERNAL_GET_EXTSIZE(external) - 1) / TOAST_MAX_CHUNK_SIZE + 1;
	is_near = external.va_valueid > scan->value_id &&
			  external.va_valueid - scan->value_id <= MOST_STEPS / count;
	scan->value_id = external.va_valueid;
	scan->value_size = VARATT_EXTERNAL_GET_EXTSIZE(external);
	scan->chunk = NULL;
	scan->listed_count = 0;
	if (count > MOST_STEPS)
	{
		scan->is_walking = false;
		return true;
	}

	if (is_near && scan->is_walking)
	{
		if (list_chunks(scan, count))
			return true;
		scan->searches_left = SEARCHES_AFTER_FAILED_WALK;
	}

	/* A range makes the B-tree read a whole leaf, which pays only if the next values are on it. */
	start_walk(scan, is_near && scan->searches_left == 0);
	scan->searches_left -= scan->searches_left > 0;
	list_chunks(scan, count);
	return true;
}

void
blt_chunk_scan_pause(BltChunkScan *scan)
{
	ExecClearTuple(scan->rows->slot);
	index_rescan(scan->rows->iscan, NULL, scan->rows->iscan->numberOfKeys, NULL, 0);
	if (scan->walk != NULL)
		index_rescan(scan->walk->iscan, NULL, 1, NULL, 0);
	scan->chunk = NULL;
	scan->is_walking = false;
	scan->value_id = InvalidOid;
}

/* Returns the data of the row in the slot, or NULL unless that is the chunk, and of its size. */
static const uint8 *
checked_chunk(const BltChunkScan *scan, int32 number)
{
	size_t size = Min(TOAST_MAX_CHUNK_SIZE, scan->value_size - number * TOAST_MAX_CHUNK_SIZE);
	TupleTableSlot *row = scan->rows->slot;
	Pointer data;

	slot_getsomeattrs(row, CHUNK_DATA);
	data = DatumGetPointer(row->tts_values[CHUNK_DATA - 1]);
	if (row->tts_isnull[CHUNK_DATA - 1] ||
		DatumGetObjectId(row->tts_values[VALUE_ID - 1]) != scan->value_id ||
		DatumGetInt32(row->tts_values[CHUNK_NUMBER - 1]) != number || VARATT_IS_EXTENDED(data) ||
		VARSIZE(data) - VARHDRSZ != size)
		return NULL;
	return (const uint8 *) VARDATA(data);
}

static const uint8 *
seek(BltChunkScan *scan, int32 number)
{
	IndexScanDesc entries = scan->rows->iscan;
	ScanKeyData keys[2];

	CHECK_FOR_INTERRUPTS();

	/* The list is only a guess, since the index may hold entries of dead rows as well. */
	if (number < scan->listed_count)
	{
		bool has_more = false;

		if (table_index_fetch_tuple(entries->xs_heapfetch, &scan->listed[number], &scan->snapshot,
									scan->rows->slot, &has_more, NULL))
			return checked_chunk(scan, number);
	}

	memcpy(keys, entries->keyData, sizeof(keys));
	keys[0].sk_argument = ObjectIdGetDatum(scan->value_id);
	keys[1].sk_argument = Int32GetDatum(number);
	index_rescan(entries, keys, lengthof(keys), NULL, 0);
	if (systable_getnext_ordered(scan->rows, ForwardScanDirection) == NULL)
		return NULL;
	return checked_chunk(scan, number);
}

const uint8 *
blt_chunk_scan_read(BltChunkScan *scan, size_t offset, size_t length, bool *sought)
{
	int32 number = offset / TOAST_MAX_CHUNK_SIZE;
	size_t within = offset % TOAST_MAX_CHUNK_SIZE;

	Assert(offset + length <= scan->value_size);
	if (within + length > TOAST_MAX_CHUNK_SIZE)
		return NULL;
	if (scan->chunk == NULL || scan->chunk_number != number)
	{
		scan->chunk_number = number;
		scan->chunk = seek(scan, number);
		*sought = true;
	}
	return scan->chunk != NULL ? scan->chunk + within : NULL;
}

void
blt_chunk_scan_end(BltChunkScan *scan)
{
	if (scan->walk != NULL)
		systable_endscan_ordered(scan->walk);
	systable_endscan_ordered(scan->rows);
	toast_close_indexes(scan->indexes, scan->index_count, AccessShareLock);
	table_close(scan->table, AccessShareLock);
	pfree(scan);
}
