/* CREATE INDEX: hashes every row, sorts the entries, and writes them as one run. */
#include "postgres.h"

#include "index/build.h"

#include "access/xloginsert.h"
#include "commands/progress.h"
#include "miscadmin.h"
#include "pgstat.h"

#include "index/build_scan.h"
#include "index/columns.h"
#include "index/deferred.h"
#include "index/duplicates.h"
#include "index/merge.h"
#include "index/options.h"
#include "index/packer.h"
#include "index/sorter.h"

typedef enum Phase
{
	PHASE_START = PROGRESS_CREATEIDX_SUBPHASE_INITIALIZE,
	PHASE_SCAN,
	PHASE_KEYS,
	PHASE_WRITE
} Phase;

char *
blt_index_build_phase_name(int64 phase)
{
	switch (phase)
	{
		case PHASE_START:
			return "initializing";
		case PHASE_SCAN:
			return "scanning table";
		case PHASE_KEYS:
			return "checking uniqueness";
		case PHASE_WRITE:
			return "sorting and writing entries";
		default:
			return NULL;
	}
}

/* Reports the start of a phase that has so many entries to go through, and no blocks yet. */
static void
report_phase(Phase phase, uint64 entries)
{
	static const int fields[] = {PROGRESS_CREATEIDX_SUBPHASE, PROGRESS_CREATEIDX_TUPLES_TOTAL,
								 PROGRESS_CREATEIDX_TUPLES_DONE, PROGRESS_SCAN_BLOCKS_TOTAL,
								 PROGRESS_SCAN_BLOCKS_DONE};
	int64 values[lengthof(fields)] = {phase, (int64) entries};

	pgstat_progress_update_multi_param(lengthof(fields), fields, values);
}

/* The sorter calls this. It passes entries on in parts, so the packer's buffer stays small. */
static void
pack_sorted(const BltEntry *entries, size_t count, void *packer)
{
	for (size_t done = 0; done < count;)
	{
		size_t step = Min(count - done, BLT_LEAF_MAX_ENTRIES / 2);

		memcpy(blt_packer_reserve(packer, step), entries + done, step * sizeof(BltEntry));
		blt_packer_advance(packer, step);
		done += step;
		pgstat_progress_update_param(PROGRESS_CREATEIDX_TUPLES_DONE,
									 (int64) ((BltPacker *) packer)->packed);
	}
}

/* Starts an empty fork with a metapage for so many entries, and returns the bits that it keeps. */
static int
write_metapage(Relation index, ForkNumber fork, BltLayout layout, uint64 entries)
{
	int option = blt_index_bits_option(index);
	int bits = option != 0 ? option : blt_default_bits(entries);
	Buffer buffer = ReadBufferExtended(index, fork, P_NEW, RBM_ZERO_AND_LOCK, NULL);

	if (BufferGetBlockNumber(buffer) != BLT_META_BLOCK)
		elog(ERROR, "index \"%s\" already contains data", RelationGetRelationName(index));
	START_CRIT_SECTION();
	blt_meta_init(BufferGetPage(buffer), bits, option != 0, layout);
	MarkBufferDirty(buffer);
	if (fork == INIT_FORKNUM || RelationNeedsWAL(index))
		log_newpage_buffer(buffer, true);
	END_CRIT_SECTION();
	UnlockReleaseBuffer(buffer);
	return bits;
}

/* Writes all of the sorter's entries as the run of level 0, in one commit. */
static void
write_run(Relation index, BltSorter *sorter, int bits)
{
	BltRun run = {.bits = bits};
	BltIndexWriter writer;
	BltPacker packer;

	blt_index_writer_begin(&writer, index);
	blt_packer_init(&packer, &writer, &run);
	blt_sorter_finish(sorter, bits, pack_sorted, &packer);
	blt_packer_flush(&packer);
	blt_pack_root(&writer, &run, 0, packer.leaves);
	run.entries = packer.packed;
	blt_run_put(&writer.view.meta, &run);
	blt_index_writer_commit(&writer, 0);
	blt_index_writer_end(&writer);
}

static void
require_unique(Relation table, Relation index, BltSorter *keys)
{
	const char *name = RelationGetRelationName(index);
	const char *duplicate = blt_find_duplicate(table, index, keys, true);

	if (duplicate != NULL)
		ereport(ERROR, errcode(ERRCODE_UNIQUE_VIOLATION),
				errmsg("could not create unique index \"%s\"", name), errdetail("%s", duplicate),
				errtableconstraint(table, name));
}

IndexBuildResult *
blt_index_build(Relation table, Relation index, IndexInfo *info)
{
	IndexBuildResult *result = palloc(sizeof(IndexBuildResult));
	BltLayout layout = blt_index_new_layout(index);

	/* The last quarter is for the pages being packed, and the lists of pages and batches. */
	size_t memory = (size_t) maintenance_work_mem * 1024 / 4 * 3 / (info->ii_Unique ? 2 : 1);
	BltSorter *sorter = blt_sorter_begin(memory);
	BltSorter *keys = info->ii_Unique ? blt_sorter_begin(memory) : NULL;
	BltBuildCounts counts;

	blt_deferred_before_build(index);
	report_phase(PHASE_SCAN, 0);
	counts = blt_build_scan(table, index, info, layout, sorter, keys);
	result->heap_tuples = counts.table_rows;
	result->index_tuples = counts.indexed_rows;
	if (keys != NULL)
	{
		report_phase(PHASE_KEYS, counts.keys);
		require_unique(table, index, keys);
	}
	report_phase(PHASE_WRITE, counts.entries);
	write_run(index, sorter, write_metapage(index, MAIN_FORKNUM, layout, counts.entries));

	/* Entries that are alike are written once, so fewer may have been counted. */
	pgstat_progress_update_param(PROGRESS_CREATEIDX_TUPLES_DONE, (int64) counts.entries);
	return result;
}

void
blt_index_build_empty(Relation index)
{
	write_metapage(index, INIT_FORKNUM, blt_index_new_layout(index), 0);
}
