/*
 * Describes and checks a sliced index. As amcheck does, the check puts a digest of every column in
 * a Bloom filter within maintenance_work_mem, and then looks there for each layer of the table.
 */
#include "postgres.h"

#include "sliced/check.h"

#include "access/htup_details.h"
#include "access/tableam.h"
#include "catalog/index.h"
#include "funcapi.h"
#include "lib/bloomfilter.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "sliced/am.h"
#include "sliced/records.h"
#include "sliced/space.h"
#include "sliced/walk.h"

bool
blt_is_sliced_index(Relation index)
{
	return index->rd_indam != NULL && index->rd_indam->ambuild == blt_sliced_build;
}

/* The last column, the bits of a hash, has no meaning here. */
HeapTuple
blt_sliced_describe(Relation index, TupleDesc columns)
{
	Datum values[6] = {0};
	bool isnull[lengthof(values)] = {[lengthof(values) - 1] = true};
	BltSlicedMeta meta;
	BltSlicedSummary summary;

	Assert(columns->natts == lengthof(values));
	blt_sliced_meta_read(index, &meta);
	summary = blt_sliced_summarize(&meta);
	values[0] = Int64GetDatum((int64) summary.columns);
	values[1] = Int64GetDatum((int64) RelationGetNumberOfBlocks(index) * BLCKSZ);
	values[2] = Int32GetDatum(meta.run_count);
	values[3] = Int32GetDatum(meta.pending_totals.columns);
	values[4] = Float8GetDatum(summary.false_rows);
	return heap_form_tuple(BlessTupleDesc(columns), values, isnull);
}

typedef struct Check
{
	bloom_filter *digests;
	MemoryContext scratch; /* for a group, and later for a row */
} Check;

/* A column's digest starts from its row and its shape, and takes in one block after another. */
static uint64
first_digest(const BltGroup *group, uint64 tid)
{
	return blt_hash_integer((int64) tid) ^ blt_hash_of_group(group);
}

static uint64
next_digest(uint64 digest, const uint8 *block)
{
	for (size_t at = 0; at < BLT_BLOCK_BYTES; at += sizeof(uint64))
		digest = blt_hash_integer((int64) (digest ^ blt_load64(block + at)));
	return digest;
}

static void
digest_group(Check *check, BltPart *part)
{
	const BltMatrix *matrix = &part->group.matrix;
	const size_t size = blt_stripe_size(matrix);
	uint64 *digests = palloc(matrix->width * sizeof(uint64));
	uint8 *stripe = palloc(size);
	uint8 *blocks = matrix->is_sliced ? palloc(size) : stripe;

	blt_part_read_tids(part, digests);
	for (size_t i = 0; i < matrix->width; i++)
		digests[i] = first_digest(&part->group, digests[i]);
	for (uint64 block = 0; block < matrix->blocks; block++)
	{
		blt_stream_copy(&part->reader, part->matrix_offset + block * size, size, stripe);
		if (matrix->is_sliced)
			blt_unslice_stripe(stripe, matrix->width, blocks);
		for (size_t i = 0; i < matrix->width; i++)
			digests[i] = next_digest(digests[i], blocks + i * BLT_BLOCK_BYTES);
	}
	for (size_t i = 0; i < matrix->width; i++)
		bloom_add_element(check->digests, (unsigned char *) &digests[i], sizeof(uint64));
}

static void
digest_part(BltPart *part, void *state)
{
	Check *check = state;

	part->reader.trusts_checksums = false;
	while (blt_part_next(part))
	{
		MemoryContext caller = MemoryContextSwitchTo(check->scratch);

		digest_group(check, part);
		MemoryContextSwitchTo(caller);
		MemoryContextReset(check->scratch);
	}
}

static void
check_row(Relation index, ItemPointer tid, Datum *values, bool *isnull, bool is_alive, void *state)
{
	Check *check = state;
	MemoryContext caller;
	StringInfoData bytes;

	if (isnull[0])
		return;
	caller = MemoryContextSwitchTo(check->scratch);
	initStringInfo(&bytes);
	blt_append_records(&bytes, values[0], tid);
	for (BltRecords records = blt_records_in(bytes.data, bytes.len); blt_next_record(&records);)
	{
		uint64 digest = first_digest(&records.group, records.group.tid);

		for (const uint8 *block = records.bits; block < records.next; block += BLT_BLOCK_BYTES)
			digest = next_digest(digest, block);
		if (bloom_lacks_element(check->digests, (unsigned char *) &digest, sizeof(digest)))
			ereport(ERROR, errcode(ERRCODE_INDEX_CORRUPTED),
					errmsg("index \"%s\" lacks the filter of row (%u,%u)",
						   RelationGetRelationName(index), ItemPointerGetBlockNumber(tid),
						   ItemPointerGetOffsetNumber(tid)),
					errhint("Please REINDEX it."));
	}
	MemoryContextSwitchTo(caller);
	MemoryContextReset(check->scratch);
}

void
blt_sliced_check(Relation table, Relation index, Snapshot snapshot)
{
	IndexInfo *info = BuildIndexInfo(index);
	BltSlicedMeta meta;
	Check check;

	blt_sliced_meta_read(index, &meta);
	blt_sliced_check_space(index, &meta);
	check.digests =
		bloom_create((int64) blt_sliced_summarize(&meta).columns * 4 + 1, maintenance_work_mem, 0);
	check.scratch = AllocSetContextCreate(CurrentMemoryContext, "bloomtype sliced check",
										  ALLOCSET_DEFAULT_SIZES);
	blt_sliced_walk(index, digest_part, &check);

	/* A concurrent build's scan waits for nobody, and takes the snapshot that it is given. */
	info->ii_Concurrent = true;
	table_index_build_scan(table, index, info, true, false, check_row, &check,
						   table_beginscan_strat(table, snapshot, 0, NULL, true, true));
	MemoryContextDelete(check.scratch);
	bloom_free(check.digests);
}
