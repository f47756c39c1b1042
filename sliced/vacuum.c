/*
 * VACUUM zeroes the TIDs of dead rows where they lie, which takes no space. Their columns go when
 * their run is next written.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "compat/index_api.h"
#include "sliced/am.h"
#include "sliced/merge.h"
#include "sliced/walk.h"

typedef struct Removal
{
	Relation index;
	IndexBulkDeleteCallback is_dead;
	void *state;
	IndexBulkDeleteResult *stats;
	uint64 *tids; /* has room for the widest group's */
} Removal;

/* Appends where the part has TIDs that have died, and returns how many are dead in all. */
static uint32
find_dead(Removal *removal, BltPart *part, StringInfo offsets)
{
	uint32 dead = 0;

	while (blt_part_next(part))
	{
		blt_part_read_tids(part, removal->tids);
		blt_stream_release(&part->reader);
		for (uint32 i = 0; i < part->group.matrix.width; i++)
		{
			const uint64 offset = part->tid_offset + i * sizeof(uint64);
			ItemPointerData pointer;

			if (removal->tids[i] != 0)
			{
				blt_tid_to_pointer(removal->tids[i], &pointer);
				if (!removal->is_dead(&pointer, removal->state))
					continue;
				appendBinaryStringInfo(offsets, (const char *) &offset, sizeof(offset));
			}
			dead++;
		}
	}
	blt_stream_release(&part->reader);
	return dead;
}

/*
 * Under the writer lock, no insert can be copying the part. The metapage changes before the TIDs
 * do, which is how a snapshot that is too old finds out.
 */
static void
clear_dead(Removal *removal, BltPart *part, const StringInfoData *offsets, uint32 dead)
{
	const size_t count = offsets->len / sizeof(uint64);
	BltSlicedMeta meta;
	Buffer buffer;

	blt_sliced_lock_writer(removal->index);
	buffer = blt_sliced_meta_lock(removal->index, &meta);
	if (blt_part_is_listed(part, &meta))
	{
		if (!part->is_pending)
			meta.runs[blt_sliced_find_run(&meta, part->run.stream.generation)].dead = dead;
		blt_sliced_meta_write(removal->index, buffer, &meta);
		blt_stream_clear_tids(removal->index, &part->run.stream, (const uint64 *) offsets->data,
							  count);
		removal->stats->tuples_removed += (double) count;
	}
	else
	{
		UnlockReleaseBuffer(buffer);
		part->reader.has_failed = true;
	}
	blt_sliced_unlock_writer(removal->index);
}

static void
remove_from(BltPart *part, void *removal)
{
	StringInfoData offsets;
	uint32 dead;

	blt_vacuum_delay_point();
	initStringInfo(&offsets);
	dead = find_dead(removal, part, &offsets);
	if (offsets.len > 0 && !part->reader.has_failed)
		clear_dead(removal, part, &offsets, dead);
	pfree(offsets.data);
}

IndexBulkDeleteResult *
blt_sliced_bulk_delete(IndexVacuumInfo *info, IndexBulkDeleteResult *stats,
					   IndexBulkDeleteCallback is_dead, void *state)
{
	Removal removal = {info->index, is_dead, state, stats != NULL ? stats : palloc0(sizeof(*stats)),
					   palloc(BLT_MAX_GROUP_WIDTH * sizeof(uint64))};

	blt_sliced_walk(info->index, remove_from, &removal);
	pfree(removal.tids);
	return removal.stats;
}

IndexBulkDeleteResult *
blt_sliced_vacuum_cleanup(IndexVacuumInfo *info, IndexBulkDeleteResult *stats)
{
	BltSlicedMeta meta;
	BltSlicedSummary summary;

	if (info->analyze_only)
		return stats;
	blt_sliced_tidy(info->index);
	blt_sliced_meta_read(info->index, &meta);
	summary = blt_sliced_summarize(&meta);

	/* The index counts layers, of which a row may have several. */
	if (stats == NULL)
		stats = palloc0(sizeof(*stats));
	stats->num_index_tuples =
		info->num_heap_tuples >= 0 ? Min(summary.columns, info->num_heap_tuples) : summary.columns;
	stats->estimated_count = info->estimated_count;
	stats->num_pages = RelationGetNumberOfBlocks(info->index);
	return stats;
}
