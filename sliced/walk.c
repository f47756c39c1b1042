/* Reads the groups of one part, and goes from part to part. */
#include "postgres.h"

#include "sliced/walk.h"

#include "nodes/pg_list.h"
#include "utils/memutils.h"

void
blt_part_begin_run(BltPart *part, Relation index, const BltSlicedRun *run)
{
	*part = (BltPart){.run = *run,
					  .reader = blt_stream_reader(index, &run->stream),
					  .tid_offset = run->totals.size};
}

static void
begin_pending(BltPart *part, Relation index, const BltSlicedMeta *meta)
{
	*part = (BltPart){.run = {.stream = meta->pending, .totals = meta->pending_totals},
					  .is_pending = true,
					  .reader = blt_stream_reader(index, &meta->pending)};
}

/* Fails the reader unless the condition holds. Returns whether it can go on. */
static bool
expect(BltPart *part, bool condition)
{
	part->reader.has_failed |= !condition;
	return !part->reader.has_failed;
}

/* In the pending list, each entry is followed by its matrix. */
static bool
next_pending(BltPart *part, uint64 offset)
{
	size_t size;

	if (offset == part->run.totals.size)
		return false;
	blt_stream_copy(&part->reader, offset, BLT_GROUP_ENTRY_BYTES, part->entry);
	size = blt_group_entry_size(part->entry);
	blt_stream_copy(&part->reader, offset + BLT_GROUP_ENTRY_BYTES, size - BLT_GROUP_ENTRY_BYTES,
					part->entry + BLT_GROUP_ENTRY_BYTES);
	part->tid_offset = offset + BLT_GROUP_AT_TID;
	part->matrix_offset = offset + size;
	return expect(part, blt_read_group(part->entry, size, &part->group) > 0 &&
							part->group.matrix.width == 1);
}

/* In a run, the matrices and the TIDs are both in the order of the directory. */
static bool
next_in_run(BltPart *part, uint64 offset)
{
	const BltSlicedRun *run = &part->run;
	const uint64 tids_end = run->totals.size + (uint64) run->totals.columns * sizeof(uint64);
	size_t size;

	if (part->directory == NULL)
	{
		part->directory = MemoryContextAllocHuge(CurrentMemoryContext, run->directory_size);
		blt_stream_copy(&part->reader, blt_run_directory_offset(run), run->directory_size,
						part->directory);
	}
	part->matrix_offset = offset;
	part->tid_offset += part->group.matrix.width * sizeof(uint64);
	if (part->directory_read == run->directory_size)
	{
		expect(part, offset == run->totals.size && part->tid_offset == tids_end);
		return false;
	}
	size = blt_read_group(part->directory + part->directory_read,
						  run->directory_size - part->directory_read, &part->group);
	part->directory_read += size;
	return expect(part, size > 0 && part->tid_offset + part->group.matrix.width * sizeof(uint64) <=
										tids_end);
}

bool
blt_part_next(BltPart *part)
{
	const uint64 offset = part->matrix_offset + blt_matrix_size(&part->group.matrix);

	if (part->reader.has_failed || !(part->is_pending ? next_pending : next_in_run)(part, offset))
		return false;
	return expect(part, part->matrix_offset + blt_matrix_size(&part->group.matrix) <=
							part->run.totals.size);
}

void
blt_part_read_tids(BltPart *part, uint64 *tids)
{
	blt_stream_copy(&part->reader, part->tid_offset, part->group.matrix.width * sizeof(uint64),
					tids);
	for (uint32 i = 0; i < part->group.matrix.width; i++)
		tids[i] = BLT_LE64(tids[i]);
}

bool
blt_part_is_listed(const BltPart *part, const BltSlicedMeta *meta)
{
	return part->run.stream.generation == meta->pending.generation ||
		   blt_sliced_find_run(meta, part->run.stream.generation) >= 0;
}

typedef struct Walk
{
	Relation index;
	void (*visit)(BltPart *part, void *state);
	void *state;
	BltSlicedMeta meta;
	List *visited; /* of the runs' generations */
} Walk;

/* Returns false, with a newer copy of the metapage, if the part has been replaced. */
static bool
visit_part(Walk *walk, BltPart *part)
{
	walk->visit(part, walk->state);
	blt_stream_release(&part->reader);
	if (part->directory != NULL)
		pfree(part->directory);
	if (!part->reader.has_failed)
		return true;
	blt_sliced_meta_read(walk->index, &walk->meta);
	if (blt_part_is_listed(part, &walk->meta))
		blt_index_damaged(walk->index, part->reader.block);
	return false;
}

static bool
was_visited(const Walk *walk, uint64 generation)
{
	ListCell *cell;

	foreach (cell, walk->visited)
		if (*(uint64 *) lfirst(cell) == generation)
			return true;
	return false;
}

/* The parts that will be replaced soonest come first: the pending list, then the newest runs. */
void
blt_sliced_walk(Relation index, void (*visit)(BltPart *part, void *state), void *state)
{
	Walk walk;
	BltPart part;
	uint64 horizon;
	int next;

	walk.index = index;
	walk.visit = visit;
	walk.state = state;
	walk.visited = NIL;
	blt_sliced_meta_read(index, &walk.meta);
	horizon = walk.meta.generation;
	if (walk.meta.pending_totals.size > 0)
	{
		begin_pending(&part, index, &walk.meta);
		visit_part(&walk, &part);
	}

	for (next = walk.meta.run_count; next > 0;)
	{
		const BltSlicedRun *run = &walk.meta.runs[--next];

		if (run->oldest > horizon || was_visited(&walk, run->stream.generation))
			continue;
		blt_part_begin_run(&part, index, run);
		if (visit_part(&walk, &part))
			walk.visited = lappend(walk.visited, memcpy(palloc(sizeof(uint64)),
														&run->stream.generation, sizeof(uint64)));
		else
			next = walk.meta.run_count;
	}
	list_free_deep(walk.visited);
}
