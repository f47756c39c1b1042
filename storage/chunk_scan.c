/*
 * Keeps one scan of a TOAST index open for all the chunks that a first probe reads.
 *
 * This repeats some of heap_fetch_toast_slice, so it has to pay for itself. For one key against
 * many stored blooms of 1.3 MB in shared buffers (the query of "bench/run stored"), the server's
 * reader takes 1.25 times as long: 5.8 microseconds a filter against 4.6, on PostgreSQL 15.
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

typedef struct BltChunkScan
{
	Relation table;
	Relation *indexes;
	int index_count;
	SysScanDesc rows;
	SnapshotData snapshot;
	ScanKeyData keys[2];
	size_t value_size;
	const uint8 *chunk; /* the one that the keys name, in a pinned page; or NULL */
} BltChunkScan;

BltChunkScan *
blt_chunk_scan_begin(const struct varlena *pointer)
{
	struct varatt_external external;
	BltChunkScan *scan;
	Relation table;
	int valid;

	VARATT_EXTERNAL_GET_POINTER(external, pointer);
	table = table_open(external.va_toastrelid, AccessShareLock);
	if (table->rd_tableam != GetHeapamTableAmRoutine())
	{
		table_close(table, AccessShareLock);
		return NULL;
	}

	scan = palloc0(sizeof(*scan));
	scan->table = table;
	scan->value_size = VARATT_EXTERNAL_GET_EXTSIZE(external);
	blt_init_toast_snapshot(&scan->snapshot);
	ScanKeyInit(&scan->keys[0], VALUE_ID, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(external.va_valueid));
	ScanKeyInit(&scan->keys[1], CHUNK_NUMBER, BTEqualStrategyNumber, F_INT4EQ, Int32GetDatum(0));
	valid = toast_open_indexes(table, AccessShareLock, &scan->indexes, &scan->index_count);
	scan->rows = systable_beginscan_ordered(table, scan->indexes[valid], &scan->snapshot,
											lengthof(scan->keys), scan->keys);
	return scan;
}

static const uint8 *
seek(BltChunkScan *scan, int32 number)
{
	size_t size = Min(TOAST_MAX_CHUNK_SIZE, scan->value_size - number * TOAST_MAX_CHUNK_SIZE);
	TupleDesc columns = RelationGetDescr(scan->table);
	HeapTuple row;
	Datum values[CHUNK_DATA];
	bool nulls[CHUNK_DATA];
	Pointer data;

	CHECK_FOR_INTERRUPTS();
	scan->keys[1].sk_argument = Int32GetDatum(number);
	index_rescan(scan->rows->iscan, scan->keys, lengthof(scan->keys), NULL, 0);
	row = systable_getnext_ordered(scan->rows, ForwardScanDirection);
	if (row == NULL)
		return NULL;

	heap_deform_tuple(row, columns, values, nulls);
	data = DatumGetPointer(values[CHUNK_DATA - 1]);
	if (nulls[CHUNK_DATA - 1] || DatumGetInt32(values[CHUNK_NUMBER - 1]) != number ||
		VARATT_IS_EXTENDED(data) || VARSIZE(data) - VARHDRSZ != size)
		return NULL;
	return (const uint8 *) VARDATA(data);
}

const uint8 *
blt_chunk_scan_read(BltChunkScan *scan, size_t offset, size_t length, bool *sought)
{
	int32 number = offset / TOAST_MAX_CHUNK_SIZE;
	size_t within = offset % TOAST_MAX_CHUNK_SIZE;

	Assert(offset + length <= scan->value_size);
	if (within + length > TOAST_MAX_CHUNK_SIZE)
		return NULL;
	if (scan->chunk == NULL || DatumGetInt32(scan->keys[1].sk_argument) != number)
	{
		scan->chunk = seek(scan, number);
		*sought = true;
	}
	return scan->chunk != NULL ? scan->chunk + within : NULL;
}

void
blt_chunk_scan_end(BltChunkScan *scan)
{
	systable_endscan_ordered(scan->rows);
	toast_close_indexes(scan->indexes, scan->index_count, AccessShareLock);
	table_close(scan->table, AccessShareLock);
	pfree(scan);
}
