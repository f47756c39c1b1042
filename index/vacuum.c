/*
 * VACUUM. It goes through the runs in the order in which entries move, so an entry that a merge
 * takes from under it is met again further on.
 */
#include "postgres.h"

#include "commands/vacuum.h"

#include "index/am.h"
#include "index/merge.h"
#include "index/reader.h"

static void
delay(void)
{
#if PG_VERSION_NUM >= 180000
	vacuum_delay_point(false);
#else
	vacuum_delay_point();
#endif
}

/* Dead entries are removed when there are this many, or when this many leaves have some. */
#define DEAD_ENTRIES BLT_EDIT_ENTRIES
#define DEAD_LEAVES BLT_EDIT_LEAVES

/* Returns the number of entries removed. */
static uint64
clean_run(BltIndexWalk *walk, BltEntry *dead, IndexBulkDeleteCallback is_dead, void *state)
{
	uint64 removed = 0;

	for (bool more = true; more;)
	{
		size_t count = 0;

		for (int leaves = 0;
			 count < DEAD_ENTRIES && leaves < DEAD_LEAVES && (more = blt_walk_next_leaf(walk));)
		{
			size_t before = count;

			for (int i = 0; i < walk->count; i++)
			{
				ItemPointerData tid;

				blt_tid_to_pointer(walk->entries[i].tid, &tid);
				if (is_dead(&tid, state))
					dead[count++] = walk->entries[i];
			}
			leaves += count > before;
			delay();
		}
		blt_index_edit(walk->view.index, walk->bits, walk->level, BLT_RUN_REMOVE, dead, count);
		removed += count;
	}
	return removed;
}

/* An array has any number of entries, so for an index on one this is only a bound on its rows. */
static void
report_size(IndexVacuumInfo *info, IndexBulkDeleteResult *stats)
{
	BltIndexView view;

	blt_view_init(&view, info->index);
	blt_view_refresh(&view);
	stats->num_pages = RelationGetNumberOfBlocks(info->index);
	stats->num_index_tuples =
		(double) blt_view_entries(&view) / IndexRelationGetNumberOfKeyAttributes(info->index);
	if (!info->estimated_count)
		stats->num_index_tuples = Min(stats->num_index_tuples, info->num_heap_tuples);
}

IndexBulkDeleteResult *
blt_index_bulk_delete(IndexVacuumInfo *info, IndexBulkDeleteResult *stats,
					  IndexBulkDeleteCallback is_dead, void *state)
{
	BltEntry *dead = palloc((DEAD_ENTRIES + BLT_LEAF_MAX_ENTRIES) * sizeof(BltEntry));
	BltIndexWalk walk;

	if (stats == NULL)
		stats = palloc0(sizeof(IndexBulkDeleteResult));

	/* Whatever is pending after this belongs to rows that are newer than the caller's list. */
	blt_index_merge_pending(info->index);
	blt_walk_begin(&walk, info->index);
	while (blt_walk_next_run(&walk))
		stats->tuples_removed += (double) clean_run(&walk, dead, is_dead, state);
	blt_walk_end(&walk);
	pfree(dead);
	report_size(info, stats);
	return stats;
}

IndexBulkDeleteResult *
blt_index_vacuum_cleanup(IndexVacuumInfo *info, IndexBulkDeleteResult *stats)
{
	if (info->analyze_only)
		return stats;
	if (stats == NULL)
		stats = palloc0(sizeof(IndexBulkDeleteResult));
	blt_index_compact(info->index, delay);
	report_size(info, stats);
	return stats;
}
