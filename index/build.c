/* CREATE INDEX: hashes every row, sorts the entries, and writes them as one run. */
#include "postgres.h"

#include "access/tableam.h"
#include "access/xloginsert.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "index/am.h"
#include "index/deferred.h"
#include "index/merge.h"
#include "index/packer.h"
#include "index/sorter.h"
#include "keys/index_hash.h"

typedef struct Build
{
	BltSorter *sorter;
	MemoryContext row_context;
	uint64 tid; /* of the row at hand */
	uint64 entries;
	double rows;
} Build;

static void
add_hash(uint64 hash, void *state)
{
	Build *build = state;

	blt_sorter_add(build->sorter, (BltEntry){hash, build->tid});
	build->entries++;
}

static void
add_row(Relation index, ItemPointer tid, Datum *values, bool *isnull, bool alive, void *state)
{
	Build *build = state;
	MemoryContext caller_context = MemoryContextSwitchTo(build->row_context);

	build->tid = blt_tid_from_pointer(tid);
	build->rows++;
	blt_index_hash_row(index, values, isnull, add_hash, build);
	MemoryContextSwitchTo(caller_context);
	MemoryContextReset(build->row_context);
}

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

/* Returns the bits that the index keeps. */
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
	Build build = {0};

	/* Refuses a column that cannot be indexed, even if the table is empty. */
	blt_index_column(index, 0);
	blt_deferred_discard(index);

	/* The rest is for the pages being packed, and the lists of pages and batches. */
	build.sorter = blt_sorter_begin((size_t) maintenance_work_mem * 1024 / 4 * 3);
	build.row_context =
		AllocSetContextCreate(CurrentMemoryContext, "bloomtype index row", ALLOCSET_DEFAULT_SIZES);
	result->heap_tuples =
		table_index_build_scan(table, index, info, true, true, add_row, &build, NULL);
	result->index_tuples = build.rows;
	MemoryContextDelete(build.row_context);

	write_run(index, build.sorter, write_metapage(index, MAIN_FORKNUM, build.entries));
	return result;
}

void
blt_index_build_empty(Relation index)
{
	write_metapage(index, INIT_FORKNUM, 0);
}
