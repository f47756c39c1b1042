/* CREATE INDEX: hashes every row, sorts the entries, and writes them as one run. */
#include "postgres.h"

#include "index/build.h"

#include "access/xloginsert.h"
#include "miscadmin.h"

#include "index/build_scan.h"
#include "index/deferred.h"
#include "index/merge.h"
#include "index/options.h"
#include "index/packer.h"
#include "index/sorter.h"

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
	}
}

/* Starts an empty fork with a metapage for so many entries, and returns the bits that it keeps. */
static int
write_metapage(Relation index, ForkNumber fork, uint64 entries)
{
	int option = blt_index_bits_option(index);
	int bits = option != 0 ? option : blt_default_bits(entries);
	Buffer buffer = ReadBufferExtended(index, fork, P_NEW, RBM_ZERO_AND_LOCK, NULL);

	if (BufferGetBlockNumber(buffer) != BLT_META_BLOCK)
		elog(ERROR, "index \"%s\" already contains data", RelationGetRelationName(index));
	START_CRIT_SECTION();
	blt_meta_init(BufferGetPage(buffer), bits, option != 0);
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

IndexBuildResult *
blt_index_build(Relation table, Relation index, IndexInfo *info)
{
	IndexBuildResult *result = palloc(sizeof(IndexBuildResult));
	BltSorter *sorter;
	BltBuildCounts counts;

	blt_deferred_before_build(index);

	/* The last quarter is for the pages being packed, and the lists of pages and batches. */
	sorter = blt_sorter_begin((size_t) maintenance_work_mem * 1024 / 4 * 3);
	counts = blt_build_scan(table, index, info, sorter);
	result->heap_tuples = counts.table_rows;
	result->index_tuples = counts.indexed_rows;

	write_run(index, sorter, write_metapage(index, MAIN_FORKNUM, counts.entries));
	return result;
}

void
blt_index_build_empty(Relation index)
{
	write_metapage(index, INIT_FORKNUM, 0);
}
