/*
 * CREATE INDEX: sorts the table's layers by family and shape, so that each shape's groups are as
 * wide as memory allows, and writes them into a few runs.
 */
#include "postgres.h"

#include "access/tableam.h"
#include "catalog/pg_operator.h"
#include "catalog/pg_type.h"
#include "executor/tuptable.h"
#include "miscadmin.h"
#include "utils/memutils.h"
#include "utils/tuplesort.h"

#include "compat/server.h"
#include "sliced/am.h"
#include "sliced/records.h"
#include "sliced/run_writer.h"

/* The shares of maintenance_work_mem for the sort, one group's layers, and one run's TIDs. */
#define SORT_SHARE 0.5
#define GROUP_SHARE 0.3
#define TIDS_SHARE 0.1

/* VACUUM needs room for a copy of a run to clear it of dead columns, so there are several. */
#define RUNS 8
#define SMALLEST_RUN_BYTES (4.0 * 1024 * 1024)

/* The columns of the sort, of which all but the last are its key. */
enum
{
	SHAPE,
	TID,
	RECORD,
	SORT_COLUMNS
};

typedef struct Build
{
	Relation index;
	double memory;
	MemoryContext scratch; /* for a row, and later for a group */

	Tuplesortstate *sort;
	TupleTableSlot *slot;
	double rows;
	double bytes;

	BltSlicedMeta meta;
	BltRunWriter writer;
	bool is_writing;
	BltRunInputs inputs;
} Build;

static TupleDesc
begin_sort(Build *build)
{
	TupleDesc columns = CreateTemplateTupleDesc(SORT_COLUMNS);
	AttrNumber keys[] = {SHAPE + 1, TID + 1};
	Oid operators[] = {Int8LessOperator, Int8LessOperator};
	Oid collations[lengthof(keys)] = {InvalidOid};
	bool nulls_first[lengthof(keys)] = {false};

	TupleDescInitEntry(columns, SHAPE + 1, "shape", INT8OID, -1, 0);
	TupleDescInitEntry(columns, TID + 1, "tid", INT8OID, -1, 0);
	TupleDescInitEntry(columns, RECORD + 1, "record", BYTEAOID, -1, 0);
	build->sort =
		tuplesort_begin_heap(columns, lengthof(keys), keys, operators, collations, nulls_first,
							 Max((int) (maintenance_work_mem * SORT_SHARE), 64), NULL, 0);
	build->slot = MakeSingleTupleTableSlot(columns, &TTSOpsVirtual);
	return columns;
}

static void
sort_row(Relation index, ItemPointer tid, Datum *values, bool *isnull, bool is_alive, void *state)
{
	Build *build = state;
	TupleTableSlot *slot = build->slot;
	MemoryContext caller;
	StringInfoData bytes;
	BltRecords records;

	if (isnull[0])
		return;
	caller = MemoryContextSwitchTo(build->scratch);
	initStringInfo(&bytes);
	blt_append_records(&bytes, values[0], tid);
	for (records = blt_records_in(bytes.data, bytes.len); blt_next_record(&records);)
	{
		const size_t size = records.next - records.start;
		bytea *record = palloc(VARHDRSZ + size);

		SET_VARSIZE(record, VARHDRSZ + size);
		memcpy(VARDATA(record), records.start, size);
		ExecClearTuple(slot);
		memset(slot->tts_isnull, false, SORT_COLUMNS);
		slot->tts_values[SHAPE] = Int64GetDatum((int64) blt_hash_of_group(&records.group));
		slot->tts_values[TID] = Int64GetDatum((int64) records.group.tid);
		slot->tts_values[RECORD] = PointerGetDatum(record);
		tuplesort_puttupleslot(build->sort, ExecStoreVirtualTuple(slot));
	}
	build->rows++;
	build->bytes += bytes.len;
	MemoryContextSwitchTo(caller);
	MemoryContextReset(build->scratch);
}

/* Nobody else uses the index yet, so a run may have all the pages after the last one's. */
static void
begin_run(Build *build)
{
	const BlockNumber start = RelationGetNumberOfBlocks(build->index);
	const BltStream stream = {++build->meta.generation, {{start, MaxBlockNumber - start}}};

	blt_run_writer_begin(&build->writer, build->index, &stream);
	build->is_writing = true;
}

static void
end_run(Build *build)
{
	BltSlicedRun *run = &build->meta.runs[build->meta.run_count++];

	blt_run_writer_end(&build->writer);
	*run = build->writer.run;
	run->oldest = run->stream.generation;
	build->is_writing = false;
}

static double
run_bytes(const Build *build)
{
	return Max(build->bytes / RUNS, SMALLEST_RUN_BYTES);
}

/* Writes the layers that have gathered. Half of the metapage's list is left for later runs. */
static void
write_inputs(Build *build)
{
	const BltStreamTotals *totals = &build->writer.run.totals;

	if (!build->is_writing)
		begin_run(build);
	blt_sort_inputs(&build->inputs);
	blt_run_writer_add(&build->writer, &build->inputs);
	build->inputs = (BltRunInputs){0};
	MemoryContextReset(build->scratch);
	if (build->meta.run_count < BLT_SLICED_MAX_RUNS / 2 &&
		((double) totals->size >= run_bytes(build) * 3 / 4 ||
		 (double) totals->columns * sizeof(uint64) >= build->memory * TIDS_SHARE))
		end_run(build);
}

static void
write_sorted(Build *build, TupleTableSlot *slot)
{
	int64 shape = 0;
	double gathered = 0;

	while (tuplesort_gettupleslot(build->sort, true, false, slot, NULL))
	{
		MemoryContext caller;
		const bytea *record;
		size_t size;

		CHECK_FOR_INTERRUPTS();
		slot_getallattrs(slot);
		if (build->inputs.count > 0 &&
			(DatumGetInt64(slot->tts_values[SHAPE]) != shape ||
			 build->inputs.count == BLT_WIDEST_GROUP || gathered >= run_bytes(build) ||
			 (double) MemoryContextMemAllocated(build->scratch, false) >=
				 build->memory * GROUP_SHARE))
		{
			write_inputs(build);
			gathered = 0;
		}
		shape = DatumGetInt64(slot->tts_values[SHAPE]);
		record = (const bytea *) DatumGetPointer(slot->tts_values[RECORD]);
		size = VARSIZE_ANY_EXHDR(record);
		gathered += (double) size;
		caller = MemoryContextSwitchTo(build->scratch);
		blt_add_records(&build->inputs, memcpy(palloc(size), VARDATA_ANY(record), size), size);
		MemoryContextSwitchTo(caller);
	}
	if (build->inputs.count > 0)
		write_inputs(build);
	if (build->is_writing)
		end_run(build);
}

IndexBuildResult *
blt_sliced_build(Relation table, Relation index, IndexInfo *info)
{
	IndexBuildResult *result = palloc(sizeof(IndexBuildResult));
	Build *build = palloc0(sizeof(Build));
	TupleTableSlot *sorted;
	BltSlicedMeta empty;

	build->index = index;
	build->memory = maintenance_work_mem * 1024.0;

	/* Small blocks keep the context's size close to what it holds. */
	build->scratch =
		AllocSetContextCreate(CurrentMemoryContext, "bloomtype sliced build", 0,
							  ALLOCSET_DEFAULT_INITSIZE, (Size) 8 * ALLOCSET_DEFAULT_INITSIZE);
	blt_sliced_meta_create(index, MAIN_FORKNUM);
	blt_sliced_meta_read(index, &build->meta);

	sorted = MakeSingleTupleTableSlot(begin_sort(build), &TTSOpsMinimalTuple);
	result->heap_tuples =
		table_index_build_scan(table, index, info, true, true, sort_row, build, NULL);
	result->index_tuples = build->rows;
	tuplesort_performsort(build->sort);
	write_sorted(build, sorted);
	blt_sliced_meta_write(index, blt_sliced_meta_lock(index, &empty), &build->meta);

	ExecDropSingleTupleTableSlot(sorted);
	ExecDropSingleTupleTableSlot(build->slot);
	tuplesort_end(build->sort);
	MemoryContextDelete(build->scratch);
	pfree(build);
	return result;
}

void
blt_sliced_build_empty(Relation index)
{
	blt_sliced_meta_create(index, INIT_FORKNUM);
}
