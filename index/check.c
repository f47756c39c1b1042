/*
 * The work of bloomtype_index_check. One pass verifies every page, and that each is in exactly one
 * run or is free. Another seeks every row of the table, in the way that a query seeks it.
 * The keys of a unique index are then compared as its build compares them.
 */
#include "postgres.h"

#include "index/check.h"

#include "access/tableam.h"
#include "catalog/index.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "utils/memutils.h"

#include "index/columns.h"
#include "index/duplicates.h"
#include "index/reader.h"
#include "index/tree.h"
#include "index/writer.h"

typedef struct StructureCheck
{
	BltIndexView view;
	bool *seen; /* for each block */
	BlockNumber failed;
	BltEntry *entries; /* of a leaf */

	/* Of the run at hand. */
	const BltRun *run;
	uint64 count;
	BltEntry last;
} StructureCheck;

/* Claims a block. Returns false if it is beyond the index, or something else has claimed it. */
static bool
visit(StructureCheck *check, BlockNumber block)
{
	CHECK_FOR_INTERRUPTS();
	if (block >= check->view.meta.pages || check->seen[block])
		return false;
	check->failed = block;
	return check->seen[block] = true;
}

/* Checks a page and all below it: their order, and each downlink. Sets *first to the first entry.
 */
static bool
check_tree(StructureCheck *check, BlockNumber block, int height, BltEntry *first)
{
	BltDownlink downlinks[BLT_MAX_DOWNLINKS];
	int count;

	if (!visit(check, block))
		return false;
	if (height == 0)
	{
		count = blt_read_leaf(&check->view, check->run, block, check->entries);
		if (count < 1 || !blt_entry_less(check->last, check->entries[0]))
			return false;
		*first = check->entries[0];
		check->last = check->entries[count - 1];
		check->count += count;
		return true;
	}
	count = blt_read_directory(&check->view, check->run, height, block, downlinks);
	for (int i = 0; i < count; i++)
	{
		BltEntry bound = blt_downlink_entry(downlinks[i]);

		check->failed = block;
		if (!blt_entry_less(check->last, bound) ||
			!check_tree(check, downlinks[i].block, height - 1, first))
			return false;
		check->failed = block;
		if (height == 1 ? !blt_entry_equal(*first, bound) : blt_entry_less(*first, bound))
			return false;
	}
	if (count > 0)
		*first = blt_downlink_entry(downlinks[0]);
	return count > 0;
}

static bool
check_free_list(StructureCheck *check)
{
	BlockNumber items[BLT_MAX_FREE_LIST_ITEMS];

	for (BlockNumber block = check->view.meta.free_list; block != InvalidBlockNumber;
		 block = items[0])
	{
		int count = visit(check, block) ? blt_read_free_list(&check->view, block, items) : -1;

		if (count < 1)
			return false;
		for (int i = 1; i < count; i++)
			if (!visit(check, items[i]))
				return false;
	}
	return true;
}

/* Checks the index as of one commit. On failure, check->failed is the page at fault. */
static bool
check_view(StructureCheck *check)
{
	const BltMeta *meta = &check->view.meta;

	visit(check, BLT_META_BLOCK);
	for (int i = 0; i < meta->run_count; i++)
	{
		BltEntry first;

		check->run = &meta->runs[i];
		check->count = 0;
		check->last = (BltEntry){0, 0};
		if (!check_tree(check, check->run->root, check->run->height, &first) ||
			check->count != check->run->entries)
			return false;
	}
	if (!check_free_list(check))
		return false;
	for (check->failed = 0; check->failed < meta->pages; check->failed++)
		if (!check->seen[check->failed])
			return false;
	return true;
}

/* Writers wait meanwhile. Recovery does not, so on a standby this may have to start again. */
void
blt_index_check_structure(Relation index)
{
	StructureCheck check = {.entries = palloc(BLT_LEAF_MAX_ENTRIES * sizeof(BltEntry))};

	LockPage(index, BLT_META_BLOCK, ShareLock);
	blt_view_init(&check.view, index);
	blt_pending_read(&check.view, check.entries);
	for (;;)
	{
		bool sound;

		if (RelationGetNumberOfBlocks(index) < check.view.meta.pages)
			blt_index_damaged(index, RelationGetNumberOfBlocks(index));
		check.seen = palloc_extended(check.view.meta.pages, MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO);
		sound = check_view(&check);
		pfree(check.seen);
		if (sound)
			break;
		blt_view_recover(&check.view, check.failed);
	}
	UnlockPage(index, BLT_META_BLOCK, ShareLock);
	pfree(check.entries);
}

typedef struct RowCheck
{
	BltIndexReader reader;
	BltTidWindow window;
	MemoryContext row_context;
	BltSorter *keys; /* NULL unless the index is unique */
	uint64 tid;		 /* of the row at hand */
} RowCheck;

/* Looks up one hash of the row at hand, through a window that admits only that row. */
static void
check_hash(uint64 hash, void *state)
{
	RowCheck *check = state;

	blt_window_reset(&check->window, check->tid, check->tid + 1, 2);
	blt_index_lookup(&check->reader, hash, &check->window);
	if (check->window.count == 0)
		ereport(ERROR, errcode(ERRCODE_INDEX_CORRUPTED),
				errmsg("index \"%s\" lacks an entry for row (%u,%u)",
					   RelationGetRelationName(check->reader.view.index), blt_tid_block(check->tid),
					   blt_tid_offset(check->tid)),
				errhint("Please REINDEX it."));
}

static void
check_row(Relation index, ItemPointer tid, Datum *values, bool *isnull, bool alive, void *state)
{
	RowCheck *check = state;
	MemoryContext caller_context = MemoryContextSwitchTo(check->row_context);
	uint64 key;

	check->tid = blt_tid_from_pointer(tid);
	key = blt_index_hash_row(index, blt_index_layout(index), values, isnull, check_hash, check);
	MemoryContextSwitchTo(caller_context);
	if (blt_key_must_be_unique(index, isnull))
		blt_sorter_add(check->keys, &(BltEntry){key, check->tid}, 1);
	MemoryContextReset(check->row_context);
}

void
blt_index_check_rows(Relation table, Relation index, Snapshot snapshot)
{
	IndexInfo *info = BuildIndexInfo(index);
	RowCheck check = {0};
	const char *duplicate;

	/* As in amcheck: scan as CREATE INDEX CONCURRENTLY does, which waits for nobody. */
	info->ii_Concurrent = true;
	info->ii_ExclusionOps = NULL;
	info->ii_ExclusionProcs = NULL;
	info->ii_ExclusionStrats = NULL;

	if (index->rd_index->indisunique)
		check.keys = blt_sorter_begin((size_t) maintenance_work_mem * 1024);
	blt_index_reader_init(&check.reader, index);
	blt_window_init(&check.window);
	check.row_context =
		AllocSetContextCreate(CurrentMemoryContext, "bloomtype index row", ALLOCSET_DEFAULT_SIZES);
	table_index_build_scan(table, index, info, true, false, check_row, &check,
						   table_beginscan_strat(table, snapshot, 0, NULL, true, true));
	MemoryContextDelete(check.row_context);
	blt_index_reader_end(&check.reader);
	pfree(check.window.tids);

	duplicate = check.keys != NULL ? blt_find_duplicate(table, index, check.keys, false) : NULL;
	if (duplicate != NULL)
		ereport(
			ERROR, errcode(ERRCODE_INDEX_CORRUPTED),
			errmsg("unique index \"%s\" has two rows with one key", RelationGetRelationName(index)),
			errdetail("%s", duplicate), errhint("Delete one of the rows, and REINDEX it."));
}
