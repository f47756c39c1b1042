/*
 * VACUUM. It cleans the pending list and then the runs, which is the order in which entries move.
 * So an entry that a merge takes from under it is met again further on.
 *
 * VACUUM must succeed on a full disk. If the file cannot grow, it removes entries in steps that fit
 * the free pages, of which the writers keep a reserve, and it leaves the runs unmerged.
 */
#include "postgres.h"

#include "compat/index_api.h"
#include "index/am.h"
#include "index/merge.h"
#include "index/overwrite.h"
#include "index/reader.h"

/* Dead entries are removed when there are this many, or when this many leaves have some. */
#define DEAD_ENTRIES BLT_EDIT_ENTRIES
#define DEAD_LEAVES BLT_EDIT_LEAVES

typedef struct Vacuum
{
	IndexBulkDeleteCallback is_dead;
	void *callback_state;
	BltIndexWalk walk;
	BltEntry *dead; /* found in the walk's run, and sorted */
	size_t count;
	size_t removed; /* of those */
	bool disk_is_full;
} Vacuum;

static bool
has_dead_row(const Vacuum *vacuum, BltEntry entry)
{
	ItemPointerData tid;

	blt_tid_to_pointer(entry.tid, &tid);
	return vacuum->is_dead(&tid, vacuum->callback_state);
}

/*
 * Cleans the pending list, which the walk has just read, and returns the number of entries removed.
 * Whatever is appended later belongs to rows that are newer than VACUUM's list of dead ones.
 */
static int
clean_pending(const Vacuum *vacuum)
{
	const BltIndexWalk *walk = &vacuum->walk;
	uint64 tids[BLT_MAX_PENDING];
	BltIndexWriter writer;
	size_t count = 0;
	int removed;

	for (int i = 0; i < walk->count; i++)
		if (has_dead_row(vacuum, walk->entries[i]))
			tids[count++] = walk->entries[i].tid;
	if (count == 0)
		return 0;
	blt_index_writer_begin(&writer, walk->view.index);
	removed = blt_pending_remove(&writer.view, tids, blt_sort_distinct(tids, count));
	blt_index_writer_end(&writer);
	return removed;
}

/* How many leaves of the walk's run an edit can copy into the pages that are free. */
static int
leaves_that_fit(const BltIndexWriter *writer, const BltIndexWalk *walk)
{
	/* The edit also writes the directory pages above them, and a page of the free list. */
	int others = blt_run_get(&writer->view.meta, walk->bits, walk->level).height + 1;

	return blt_index_writer_free_pages(writer, BLT_EDIT_LEAVES + others) - others;
}

/* Removes some of the dead entries by an edit, which also packs thinned leaves together. */
static void
remove_by_copying(void *state)
{
	Vacuum *vacuum = state;
	const BltIndexWalk *walk = &vacuum->walk;
	BltIndexWriter writer;
	size_t count = 0;
	int leaves;

	blt_index_writer_begin(&writer, walk->view.index);
	writer.may_use_reserve = true;
	leaves = vacuum->disk_is_full ? leaves_that_fit(&writer, walk) : BLT_EDIT_LEAVES;
	if (leaves > 0)
	{
		count = blt_run_edit_leaves(&writer, walk->bits, walk->level, BLT_RUN_REMOVE,
									vacuum->dead + vacuum->removed, vacuum->count - vacuum->removed,
									leaves);
		blt_index_writer_commit(&writer, 0);
	}
	blt_index_writer_end(&writer);
	vacuum->removed += count;
}

/* Removes the dead entries of one leaf, in an index that is too small or too old for a reserve. */
static void
remove_by_overwriting(Vacuum *vacuum)
{
	const BltIndexWalk *walk = &vacuum->walk;
	BltIndexWriter writer;

	blt_index_writer_begin(&writer, walk->view.index);
	vacuum->removed +=
		blt_overwrite_leaf(&writer, walk->bits, walk->level, vacuum->dead + vacuum->removed,
						   vacuum->count - vacuum->removed);
	blt_index_writer_end(&writer);
}

/* Removes at least one of the dead entries, by the best means that the disk allows. */
static void
remove_some(Vacuum *vacuum)
{
	size_t before = vacuum->removed;

	if (!vacuum->disk_is_full)
		vacuum->disk_is_full = !blt_index_write_if_room(remove_by_copying, vacuum);
	if (vacuum->removed == before)
		blt_index_write_if_room(remove_by_copying, vacuum);
	if (vacuum->removed == before)
		remove_by_overwriting(vacuum);
	Assert(vacuum->removed > before);
}

/* Cleans the run that the walk is in, and returns the number of entries removed. */
static uint64
clean_run(Vacuum *vacuum)
{
	BltIndexWalk *walk = &vacuum->walk;
	uint64 removed = 0;

	for (bool more = true; more;)
	{
		vacuum->count = vacuum->removed = 0;
		for (int leaves = 0; vacuum->count < DEAD_ENTRIES && leaves < DEAD_LEAVES &&
							 (more = blt_walk_next_leaf(walk));)
		{
			size_t before = vacuum->count;

			for (int i = 0; i < walk->count; i++)
				if (has_dead_row(vacuum, walk->entries[i]))
					vacuum->dead[vacuum->count++] = walk->entries[i];
			leaves += vacuum->count > before;
			blt_vacuum_delay_point();
		}
		while (vacuum->removed < vacuum->count)
			remove_some(vacuum);
		removed += vacuum->count;
	}
	return removed;
}

static int
entries_per_row(Relation index)
{
	BltLayout layout = blt_meta_layout(index);

	return (layout != BLT_LAYOUT_KEY ? IndexRelationGetNumberOfKeyAttributes(index) : 0) +
		   (layout != BLT_LAYOUT_COLUMNS);
}

/*
 * Fills in the index's size for pg_class. An array has any number of entries, so for an index on
 * one the number of tuples is only a bound on its rows.
 */
static void
report_size(IndexVacuumInfo *info, IndexBulkDeleteResult *stats)
{
	BltIndexView view;

	blt_view_init(&view, info->index);
	blt_view_refresh(&view);
	stats->num_pages = RelationGetNumberOfBlocks(info->index);
	stats->num_index_tuples = (double) blt_view_entries(&view) / entries_per_row(info->index);
	if (!info->estimated_count)
		stats->num_index_tuples = Min(stats->num_index_tuples, info->num_heap_tuples);
}

IndexBulkDeleteResult *
blt_index_bulk_delete(IndexVacuumInfo *info, IndexBulkDeleteResult *stats,
					  IndexBulkDeleteCallback is_dead, void *state)
{
	Vacuum vacuum = {.is_dead = is_dead,
					 .callback_state = state,
					 .dead = palloc((DEAD_ENTRIES + BLT_LEAF_MAX_ENTRIES) * sizeof(BltEntry))};

	if (stats == NULL)
		stats = palloc0(sizeof(IndexBulkDeleteResult));
	blt_walk_begin(&vacuum.walk, info->index);
	stats->tuples_removed += clean_pending(&vacuum);
	while (blt_walk_next_run(&vacuum.walk))
		stats->tuples_removed += (double) clean_run(&vacuum);
	blt_walk_end(&vacuum.walk);
	pfree(vacuum.dead);
	report_size(info, stats);
	return stats;
}

/* Restores the reserve, or gives an index its first, and then merges the runs that are worth it. */
static void
tidy(void *index)
{
	BltIndexWriter writer;

	blt_index_writer_begin(&writer, index);
	blt_index_writer_fill_reserve(&writer);
	blt_index_writer_end(&writer);
	blt_index_compact(index, blt_vacuum_delay_point);
}

IndexBulkDeleteResult *
blt_index_vacuum_cleanup(IndexVacuumInfo *info, IndexBulkDeleteResult *stats)
{
	if (info->analyze_only)
		return stats;
	if (stats == NULL)
		stats = palloc0(sizeof(IndexBulkDeleteResult));
	if (!blt_index_write_if_room(tidy, info->index))
		ereport(LOG,
				errmsg("could not extend index \"%s\", so VACUUM has not merged its runs",
					   RelationGetRelationName(info->index)),
				errhint("Check free disk space."));
	report_size(info, stats);
	return stats;
}
