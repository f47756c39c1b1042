/*
 * Runs whose sizes are within the same power of eight form a level, and a level of eight is merged.
 *
 * A merge needs free pages for its whole result, and the file never shrinks. So a result is at most
 * a quarter of the index, and at most what an insert may be kept waiting for. Such limits are
 * dropped only when the metapage's list is nearly full.
 */
#include "postgres.h"

#include "sliced/merge_choice.h"

#include <float.h>

#include "miscadmin.h"
#include "port/pg_bitutils.h"

#define LEVEL_BITS 3
#define FEWEST_MERGED 4

#define SMALL_MERGE_BYTES (1024.0 * 1024)
#define LARGEST_INSERT_MERGE_BYTES (32.0 * 1024 * 1024)
#define LARGEST_SHARE_OF_INDEX 0.25

/* A merge holds the TID of each column twice, in arrays that may be half empty. */
#define MEMORY_PER_COLUMN (3 * sizeof(uint64))

/* VACUUM rewrites a run once this share of its columns is dead. */
#define DEAD_SHARE 0.2

typedef struct Limits
{
	double bytes;
	double columns;
} Limits;

static double
live_bytes(const BltSlicedRun *run)
{
	return (double) blt_run_size(run) * (run->totals.columns - run->dead) / run->totals.columns;
}

static int
level_of(const BltSlicedRun *run)
{
	return pg_leftmost_one_pos64(blt_pages_for((uint64) live_bytes(run)) | 1) / LEVEL_BITS;
}

static int
compare_sizes(const void *a, const void *b)
{
	return (live_bytes(a) > live_bytes(b)) - (live_bytes(a) < live_bytes(b));
}

/* Counts how many of these runs, from the first on, one merge can take. */
static int
count_within(const BltSlicedRun *runs, Limits left)
{
	int count = 0;

	for (; count < BLT_MOST_MERGED; count++)
	{
		left.bytes -= live_bytes(&runs[count]);
		left.columns -= runs[count].totals.columns;
		if (left.bytes < 0 || left.columns < 0)
			break;
	}
	return count;
}

/* Chooses the smallest runs of the lowest level that is full. */
static int
choose(const BltSlicedMeta *meta, double most_bytes, BltSlicedRun *chosen)
{
	const double share = blt_sliced_summarize(meta).size * LARGEST_SHARE_OF_INDEX;
	const Limits limits = {Min(most_bytes, Max(share, SMALL_MERGE_BYTES)),
						   maintenance_work_mem * 1024.0 / MEMORY_PER_COLUMN};
	const bool is_crowded = meta->run_count >= BLT_SLICED_MAX_RUNS * 3 / 4;
	const bool is_full = meta->run_count == BLT_SLICED_MAX_RUNS;
	BltSlicedRun runs[BLT_SLICED_MAX_RUNS];

	memcpy(runs, meta->runs, meta->run_count * sizeof(BltSlicedRun));
	qsort(runs, meta->run_count, sizeof(BltSlicedRun), compare_sizes);
	for (int first = 0; first + BLT_MOST_MERGED <= meta->run_count; first++)
		if (is_full || level_of(&runs[first]) == level_of(&runs[first + BLT_MOST_MERGED - 1]))
		{
			const int count = is_crowded ? BLT_MOST_MERGED : count_within(runs + first, limits);

			if (count < FEWEST_MERGED)
				continue;
			memcpy(chosen, runs + first, count * sizeof(BltSlicedRun));
			return count;
		}
	return 0;
}

int
blt_choose_merge_for_insert(const BltSlicedMeta *meta, BltSlicedRun *chosen)
{
	return choose(meta, LARGEST_INSERT_MERGE_BYTES, chosen);
}

/* The run with the least left comes first, since it needs the least room and may free the most. */
int
blt_choose_merge_for_vacuum(const BltSlicedMeta *meta, BltSlicedRun *chosen)
{
	int count = 0;

	for (const BltSlicedRun *run = meta->runs; run < meta->runs + meta->run_count; run++)
		if (run->dead >= DEAD_SHARE * run->totals.columns &&
			(count == 0 || live_bytes(run) < live_bytes(chosen)))
		{
			*chosen = *run;
			count = 1;
		}
	return count > 0 ? count : choose(meta, DBL_MAX, chosen);
}
