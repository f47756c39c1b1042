/*
 * Writes a new run into free pages, and then lists it in place of its sources with one change to
 * the metapage. Until then, an error or a crash leaves the index as it was.
 */
#include "postgres.h"

#include "sliced/merge.h"

#include "utils/memutils.h"

#include "sliced/merge_choice.h"
#include "sliced/page_write.h"
#include "sliced/run_writer.h"
#include "sliced/space.h"
#include "sliced/walk.h"

/* Every lookup reads all of the pending list, so that is kept to a small share of the index. */
#define PAGES_PER_PENDING_PAGE 16
#define FEWEST_PENDING_PAGES 4

/* The making of one run. It has a memory context of its own, which is the current one. */
typedef struct Job
{
	Relation index;
	bool is_vacuum;
	MemoryContext caller;
	BltRunInputs inputs;
	BltSlicedRun run; /* it has no columns if all were dead */
	BltSlicedMeta meta;
} Job;

static Job *
begin_job(Relation index, bool is_vacuum)
{
	MemoryContext caller = MemoryContextSwitchTo(AllocSetContextCreate(
		CurrentMemoryContext, "bloomtype sliced run", ALLOCSET_DEFAULT_SIZES));
	Job *job = palloc0(sizeof(Job));

	job->index = index;
	job->is_vacuum = is_vacuum;
	job->caller = caller;
	return job;
}

static void
end_job(Job *job)
{
	MemoryContextDelete(MemoryContextSwitchTo(job->caller));
}

/* Finds pages for the inputs' run. The caller holds the writer lock. */
static BltStream
allocate(Job *job, uint64 size)
{
	blt_sliced_meta_read(job->index, &job->meta);
	return blt_sliced_allocate(job->index, &job->meta, blt_pages_for(size));
}

/* Writes the run. Only VACUUM goes on after a full disk, for which this returns false. */
static bool
write_run(Job *job, const BltStream *stream, uint64 oldest, bool is_paced)
{
	BltRunWriter writer;

	if (job->is_vacuum && !blt_sliced_try_extend(job->index, blt_stream_end(stream)))
		return false;
	blt_run_writer_begin(&writer, job->index, stream);
	writer.is_paced = is_paced;
	blt_run_writer_add(&writer, &job->inputs);
	blt_run_writer_end(&writer);
	job->run = writer.run;
	job->run.oldest = oldest;
	return true;
}

static void
list_run(Job *job)
{
	BltSlicedMeta *meta = &job->meta;

	meta->generation = Max(meta->generation, job->run.stream.generation);
	if (job->run.totals.columns == 0)
		return;
	Assert(meta->run_count < BLT_SLICED_MAX_RUNS);
	meta->runs[meta->run_count++] = job->run;
}

/* Merging */

/* Adds a run's groups to the inputs. Their matrices are read later, by the part's reader. */
static void
add_source(Job *job, BltPart *part, const BltSlicedRun *run)
{
	blt_part_begin_run(part, job->index, run);
	while (blt_part_next(part))
	{
		uint64 *tids = palloc(part->group.matrix.width * sizeof(uint64));

		blt_part_read_tids(part, tids);
		blt_add_input(&job->inputs, (BltRunInput){.group = part->group,
												  .tids = tids,
												  .reader = &part->reader,
												  .offset = part->matrix_offset});
	}
	blt_stream_release(&part->reader);
}

/* Keeps other writers off the pages of a run that VACUUM will write without the writer lock. */
static BltStream
reserve(Job *job, uint64 size)
{
	BltStream stream;
	Buffer buffer;

	blt_sliced_lock_writer(job->index);
	stream = allocate(job, size);
	buffer = blt_sliced_meta_lock(job->index, &job->meta);
	job->meta.generation = stream.generation;
	job->meta.reserved = stream;
	blt_sliced_meta_write(job->index, buffer, &job->meta);
	blt_sliced_unlock_writer(job->index);
	return stream;
}

/* Lists the run in place of its sources, unless one has been replaced since it was chosen. */
static bool
replace_sources(Job *job, const BltPart *sources, int count, bool is_written)
{
	BltSlicedMeta *meta = &job->meta;
	Buffer buffer = blt_sliced_meta_lock(job->index, meta);
	bool replaces = is_written;

	for (int i = 0; i < count; i++)
		if (!blt_part_is_listed(&sources[i], meta))
			replaces = false;
		else if (sources[i].reader.has_failed)
			blt_index_damaged(job->index, sources[i].reader.block);
	for (int i = 0; replaces && i < count; i++)
	{
		int place = blt_sliced_find_run(meta, sources[i].run.stream.generation);

		meta->run_count--;
		memmove(&meta->runs[place], &meta->runs[place + 1],
				(meta->run_count - place) * sizeof(BltSlicedRun));
	}
	if (replaces)
		list_run(job);
	if (job->is_vacuum)
		meta->reserved = (BltStream){0};
	blt_sliced_meta_write(job->index, buffer, meta);
	return replaces;
}

/* Makes the merge that is due, and returns whether it did. Only VACUUM lacks the writer lock. */
static bool
merge(Relation index, bool is_vacuum)
{
	Job *job = begin_job(index, is_vacuum);
	BltSlicedRun runs[BLT_MOST_MERGED];
	BltPart sources[BLT_MOST_MERGED];
	uint64 oldest = PG_UINT64_MAX;
	bool is_merged = false;
	int count;

	blt_sliced_meta_read(index, &job->meta);
	count =
		(is_vacuum ? blt_choose_merge_for_vacuum : blt_choose_merge_for_insert)(&job->meta, runs);
	for (int i = 0; i < count; i++)
	{
		add_source(job, &sources[i], &runs[i]);
		oldest = Min(oldest, runs[i].oldest);
	}
	if (count > 0)
	{
		const BltStream stream =
			(is_vacuum ? reserve : allocate)(job, blt_sort_inputs(&job->inputs));
		const bool is_written = write_run(job, &stream, oldest, is_vacuum);

		if (is_vacuum)
			blt_sliced_lock_writer(index);
		is_merged = replace_sources(job, sources, count, is_written);
		if (is_vacuum)
			blt_sliced_unlock_writer(index);
	}
	end_job(job);
	return is_merged;
}

void
blt_sliced_merge_once(Relation index)
{
	merge(index, false);
}

/* New runs */

/* Makes sure that the metapage can list one more run. */
static void
make_place(Job *job)
{
	blt_sliced_meta_read(job->index, &job->meta);
	if (job->meta.run_count == BLT_SLICED_MAX_RUNS)
		merge(job->index, false);
}

void
blt_sliced_add_run(Relation index, const void *records, size_t size)
{
	Job *job = begin_job(index, false);
	BltStream stream;
	Buffer buffer;

	make_place(job);
	blt_add_records(&job->inputs, records, size);
	stream = allocate(job, blt_sort_inputs(&job->inputs));
	write_run(job, &stream, stream.generation, false);
	buffer = blt_sliced_meta_lock(index, &job->meta);
	list_run(job);
	blt_sliced_meta_write(index, buffer, &job->meta);
	end_job(job);
}

/* Seals the pending list, so that appends wait for the writer lock, and makes inputs of it. */
static void
take_pending(Job *job)
{
	Buffer buffer = blt_sliced_meta_lock(job->index, &job->meta);
	BltStreamReader reader = blt_stream_reader(job->index, &job->meta.pending);
	const size_t size = job->meta.pending_totals.size;
	void *records;

	job->meta.is_sealed = true;
	blt_sliced_meta_write(job->index, buffer, &job->meta);
	records = palloc(size);
	blt_stream_copy(&reader, 0, size, records);
	blt_stream_release(&reader);
	if (!blt_add_records(&job->inputs, records, size) || reader.has_failed)
		blt_index_damaged(job->index, reader.block);
}

/* The new list keeps the old one's pages, unless it is due to be larger. */
static void
start_pending(Relation index, BltSlicedMeta *meta, size_t room)
{
	const uint64 share =
		blt_pages_for((uint64) blt_sliced_summarize(meta).size) / PAGES_PER_PENDING_PAGE;
	uint64 pages = FEWEST_PENDING_PAGES;

	while (pages < BLT_MOST_PENDING_PAGES && (2 * pages <= share || pages < blt_pages_for(room)))
		pages *= 2;
	if (pages > blt_stream_pages(&meta->pending))
	{
		meta->pending = (BltStream){0};
		meta->pending = blt_sliced_allocate(index, meta, pages);
	}
	meta->pending.generation = ++meta->generation;
	meta->pending_totals = (BltStreamTotals){0};
}

static void
flush(Relation index, size_t room, bool is_vacuum)
{
	Job *job = begin_job(index, is_vacuum);
	BltStream stream;
	Buffer buffer;
	bool is_written;

	make_place(job);
	take_pending(job);
	stream = allocate(job, blt_sort_inputs(&job->inputs));
	is_written = write_run(job, &stream, job->meta.pending.generation, false);
	buffer = blt_sliced_meta_lock(index, &job->meta);
	job->meta.is_sealed = false;
	if (is_written)
	{
		list_run(job);
		start_pending(index, &job->meta, room);
	}
	blt_sliced_meta_write(index, buffer, &job->meta);
	end_job(job);
}

void
blt_sliced_flush(Relation index, size_t room)
{
	flush(index, room, false);
}

/* A table has one VACUUM at a time, so a reservation that is there now is from one that failed. */
void
blt_sliced_tidy(Relation index)
{
	BltSlicedMeta meta;

	blt_sliced_lock_writer(index);
	blt_sliced_meta_read(index, &meta);
	if (meta.reserved.generation != 0)
	{
		Buffer buffer = blt_sliced_meta_lock(index, &meta);

		meta.reserved = (BltStream){0};
		blt_sliced_meta_write(index, buffer, &meta);
	}
	if (meta.pending_totals.size > 0 && meta.run_count < BLT_SLICED_MAX_RUNS)
		flush(index, 0, true);
	blt_sliced_unlock_writer(index);

	/* Each run is rewritten at most twice, and new ones that keep coming cannot hold VACUUM here.
	 */
	for (int merges = 0; merges < 2 * (meta.run_count + 1) && merge(index, true); merges++)
		continue;
}
