/*
 * Adding entries to the runs, and merging the runs by levels.
 *
 * The runs that keep the same bits form levels, each several times larger than the one above. A run
 * that is over its capacity gives a stretch of its entries to the run below, and next time the
 * stretch after that. Each such step is a commit of its own, so there is never a merge in progress
 * to keep track of, no need for room for a second copy of a run, and no long wait for other
 * writers.
 *
 * An entry cannot get more bits. When the index outgrows them, new entries start a new set of
 * levels with more, and the old set drains into its lowest run.
 */
#include "postgres.h"

#include "index/merge.h"

#include <math.h>

#include "utils/memutils.h"

#include "core/postings/sorted.h"
#include "index/tree.h"

/* A larger ratio between levels means fewer runs to look in, and more rewriting of each entry. */
#ifdef BLT_INDEX_TINY_PAGES
#define GREATEST_RATIO 4.0
#define LEAST_DEFAULT_BITS 16
#else
#define GREATEST_RATIO 20.0
#define LEAST_DEFAULT_BITS 26
#endif

/* Each insert into a unique index is a lookup too, which shifts that balance. */
#define GREATEST_UNIQUE_RATIO (2 * GREATEST_RATIO)

/* By default a run has 2^2 prefixes for each entry, or more. */
#define SPARE_BITS 2

/* Each new set of levels costs every lookup a run, so it gets room to grow for a while. */
#define GROWTH_BITS 2

/* VACUUM merges a run away if the one below is this small, or not this many times larger. */
#define CHEAP_ENTRIES (8 * BLT_EDIT_ENTRIES)
#define WORTHWHILE_RATIO 32

/* The levels that the runs with the newest bits should form. */
typedef struct Levels
{
	double entries; /* in all of them, which is also the capacity of level 0 */
	int count;
	double ratio; /* between the capacities of two neighbours */
} Levels;

/*
 * Returns how many entries an insert may sort or move at once. Each is in memory twice meanwhile,
 * and together they take a sixth of work_mem. With less than a leaf's worth, a step would spend
 * more on its commit than on its entries.
 */
static size_t
work_space_entries(void)
{
	size_t bytes = Min((size_t) work_mem * 1024 / 6, MaxAllocSize);

	return Max(bytes / (2 * sizeof(BltEntry)), BLT_LEAF_MAX_ENTRIES);
}

int
blt_default_bits(uint64 entries)
{
	int bits = (int) blt_bit_length(Max(entries, 1) - 1) + SPARE_BITS;

	return Min(Max(bits, LEAST_DEFAULT_BITS), BLT_MAX_BITS);
}

static uint64
entries_with_bits(const BltMeta *meta, int bits)
{
	uint64 entries = 0;

	for (int i = 0; i < meta->run_count; i++)
		if (meta->runs[i].bits == bits)
			entries += meta->runs[i].entries;
	return entries;
}

/* Plans the fewest levels that lead from the pending list to all entries, with even ratios. */
static Levels
plan_levels(const BltIndexView *view, size_t incoming)
{
	const BltMeta *meta = &view->meta;
	double greatest = view->index->rd_index->indisunique ? GREATEST_UNIQUE_RATIO : GREATEST_RATIO;
	Levels levels = {.entries = (double) (entries_with_bits(meta, meta->bits) + incoming)};
	double span = Max(levels.entries / BLT_PENDING_LIMIT, 2);

	levels.count = Min((int) ceil(log(span) / log(greatest)), BLT_MAX_LEVELS);
	levels.ratio = pow(span, 1.0 / levels.count);
	return levels;
}

static double
capacity(const Levels *levels, int level)
{
	return levels->entries / pow(levels->ratio, level);
}

/* A run with outgrown bits gets no new entries, and is to be emptied into level 0 of its set. */
static bool
is_draining(const BltMeta *meta, const BltRun *run)
{
	return run->bits != meta->bits && run->level > 0;
}

/* Raises the bits of new entries in the view, if so many more would outgrow the present ones. */
static void
follow_growth(BltIndexView *view, size_t incoming)
{
	BltMeta *meta = &view->meta;

	if (meta->bits_are_fixed ||
		blt_default_bits(entries_with_bits(meta, meta->bits) + incoming) <= meta->bits)
		return;

	/* One set of levels drains at a time, which keeps the runs within BLT_MAX_RUNS. */
	for (int i = 0; i < meta->run_count; i++)
		if (is_draining(meta, &meta->runs[i]))
			return;
	meta->bits =
		Min(blt_default_bits(blt_view_entries(view) + incoming) + GROWTH_BITS, BLT_MAX_BITS);
}

/* Returns the level of the smallest run that so many entries would fill no more than half. */
static int
level_for(const BltIndexView *view, size_t incoming)
{
	Levels levels = plan_levels(view, incoming);
	int level = levels.count - 1;

	while (level > 0 && capacity(&levels, level) < 2.0 * incoming)
		level--;
	return level;
}

/* Cuts the hashes to prefixes, in place, and sorts. Returns the number of distinct entries. */
static size_t
sort_for_run(BltEntry *entries, size_t count, int bits)
{
	BltEntry *scratch = palloc(count * sizeof(BltEntry));

	for (size_t i = 0; i < count; i++)
		entries[i].prefix = blt_hash_prefix(entries[i].prefix, bits);
	count = blt_entries_sort(entries, scratch, count);
	pfree(scratch);
	return count;
}

/*
 * Moves the pending list, and a few more entries, into a run. It is all one commit: were the lock
 * given up, VACUUM could remove a pending entry that this process would then bring back.
 */
static void
merge_pending(BltIndexWriter *writer, const BltEntry *more, size_t more_count)
{
	BltMeta *meta = &writer->view.meta;
	BltEntry *entries = palloc((BLT_MAX_PENDING + more_count) * sizeof(BltEntry));
	BltIndexView committed;
	size_t count;
	int pending;

	blt_view_init(&committed, writer->view.index);
	count = pending = blt_pending_read(&committed, entries);
	for (size_t i = 0; i < more_count; i++)
		entries[count++] = more[i];
	if (count == 0)
		return;
	follow_growth(&writer->view, count);
	count = sort_for_run(entries, count, meta->bits);
	blt_run_edit_all(writer, meta->bits, level_for(&writer->view, count), BLT_RUN_ADD, entries,
					 count);
	blt_index_writer_commit(writer, pending);
}

/* Adds sorted entries to a run in bounded steps, and lets other writers in between them. */
static void
add_in_steps(Relation index, BltRun run, const BltEntry *entries, size_t count)
{
	for (size_t done = 0; done < count;)
	{
		BltIndexWriter writer;

		/* An edit limits what it reads, but would take any number of changes to a single leaf. */
		blt_index_writer_begin(&writer, index);
		done += blt_run_edit(&writer, run.bits, run.level, BLT_RUN_ADD, entries + done,
							 Min(count - done, BLT_EDIT_ENTRIES));
		blt_index_writer_commit(&writer, 0);
		blt_index_writer_end(&writer);
	}
}

/*
 * Moves one stretch of a run down a level, and commits. The stretch has about "most" entries or
 * fewer. Returns the number moved.
 */
static size_t
move_down(BltIndexWriter *writer, BltRun run, size_t most)
{
	BltMeta *meta = &writer->view.meta;
	BltRun below = blt_run_get(meta, run.bits, run.level - 1);

	/*
	 * One edit rewrites BLT_EDIT_ENTRIES entries of the run below, and this is how many of ours lie
	 * among them. The stretch at the cursor has been filling longest, so it has twice the mean.
	 */
	size_t among = BLT_EDIT_ENTRIES * Min(2.0 * run.entries / (below.entries + 1), 1.0) + 1;
	size_t wanted = Min(among, most);
	BltEntry *entries = palloc((wanted + BLT_LEAF_MAX_ENTRIES) * sizeof(BltEntry));
	BltEntry from = {Min(run.cursor, BLT_ENTRY_END - 1), 0};
	size_t count = 0;
	size_t moved;

	while (count < wanted && !blt_entry_equal(from, BLT_AFTER_ALL))
	{
		BlockNumber failed;
		int read = blt_tree_read(&writer->view, &run, &from, entries + count, &failed);

		if (read < 0)
			blt_index_damaged(writer->view.index, failed);
		count += read;
		if (count == 0 && blt_entry_equal(from, BLT_AFTER_ALL))
			from = (BltEntry){0, 0};
	}
	moved = blt_run_edit(writer, below.bits, below.level, BLT_RUN_ADD, entries, count);
	if (moved < count)
		from = entries[moved];
	run.cursor = from.prefix % BLT_ENTRY_END;
	blt_run_put(meta, &run);
	blt_run_edit_all(writer, run.bits, run.level, BLT_RUN_REMOVE, entries, moved);
	blt_index_writer_commit(writer, 0);
	return moved;
}

/* Returns the run that is furthest over its capacity, or else one that is draining, or NULL. */
static const BltRun *
run_to_move(const BltIndexView *view)
{
	const BltMeta *meta = &view->meta;
	Levels levels = plan_levels(view, 0);
	const BltRun *chosen = NULL;
	double worst = 1;

	for (int i = 0; i < meta->run_count; i++)
	{
		const BltRun *run = &meta->runs[i];
		double load = (double) run->entries / capacity(&levels, run->level);

		if (run->level == 0)
			continue;
		if (is_draining(meta, run) || run->level >= levels.count)
			chosen = chosen != NULL ? chosen : run;
		else if (load > worst)
		{
			chosen = run;
			worst = load;
		}
	}
	return chosen;
}

/*
 * The number of steps is limited, so that a short statement never pays for a backlog. A large batch
 * gets enough of them for several times the rewriting that its entries will cause.
 */
void
blt_index_pay_for(Relation index, size_t count)
{
	BltIndexView view;

	if (count == 0)
		return;
	blt_view_init(&view, index);
	for (size_t steps = 4 + count * 64 / BLT_EDIT_ENTRIES; steps > 0; steps--)
	{
		BltIndexWriter writer;
		const BltRun *run;

		blt_view_refresh(&view);
		if (run_to_move(&view) == NULL)
			return;
		blt_index_writer_begin(&writer, index);
		run = run_to_move(&writer.view);
		if (run != NULL)
			move_down(&writer, *run, work_space_entries());
		blt_index_writer_end(&writer);
	}
}

/* Adds entries that the pending list could hold, and returns whether that took a merge. */
static bool
add_few(Relation index, const BltEntryList *list)
{
	BltEntry entries[BLT_PENDING_LIMIT];
	BltEntryListScan scan = blt_entry_list_scan(list, 0, 1);
	size_t count = blt_entry_list_read(&scan, entries, lengthof(entries));
	BltIndexWriter writer;
	bool merges;

	Assert(count == list->count);
	if (blt_pending_append(index, entries, count))
		return false;

	/* Whoever has the lock is likely to empty the pending list, and then one merge serves all. */
	if (!blt_index_writer_try_begin(&writer, index))
	{
		blt_index_await_writer(index);
		if (blt_pending_append(index, entries, count))
			return false;
		blt_index_writer_begin(&writer, index);
	}
	merges = !blt_pending_append(index, entries, count);
	if (merges)
		merge_pending(&writer, entries, count);
	blt_index_writer_end(&writer);
	return merges;
}

/* Chooses the bits and the level of the run that is to take so many entries. */
static BltRun
choose_run(Relation index, size_t count)
{
	BltIndexWriter writer;
	const BltMeta *meta = &writer.view.meta;
	int old_bits;

	blt_index_writer_begin(&writer, index);
	old_bits = meta->bits;
	follow_growth(&writer.view, count);
	if (meta->bits != old_bits)
		blt_index_writer_commit(&writer, 0);
	blt_index_writer_end(&writer);
	return blt_run_get(meta, meta->bits, level_for(&writer.view, count));
}

/*
 * Adds entries straight to a run. Their rows are not committed, so they need not all come at once.
 *
 * A sorted copy of the whole list would take several times its memory. So this sorts and adds one
 * range of hashes at a time, which still rewrites each leaf only once. Hashes are uniform, so a
 * range fits in the work space unless a key is in very many rows. It then comes in several parts.
 */
static void
add_many(Relation index, const BltEntryList *list)
{
	BltRun run = choose_run(index, list->count);
	size_t room = Min(list->count, work_space_entries());
	uint32 ranges = room == list->count ? 1 : list->count / (room - room / 16) + 1;
	BltEntry *entries = palloc(room * sizeof(BltEntry));

	for (uint32 range = 0; range < ranges; range++)
	{
		BltEntryListScan scan = blt_entry_list_scan(list, range, ranges);
		size_t count;

		while ((count = blt_entry_list_read(&scan, entries, room)) > 0)
			add_in_steps(index, run, entries, sort_for_run(entries, count, run.bits));
	}
	pfree(entries);
}

size_t
blt_index_add(Relation index, const BltEntryList *list)
{
	if (list->count <= BLT_PENDING_LIMIT)
		return add_few(index, list) ? list->count : 0;
	add_many(index, list);
	return list->count;
}

/*
 * Empties a run into the one below. It stops after as many entries as the run had at the start,
 * since inserts might keep the run from ever being empty.
 */
static void
drain(Relation index, BltRun start, void (*pause)(void))
{
	for (uint64 moved = 0; moved < start.entries;)
	{
		BltIndexWriter writer;
		BltRun run;

		pause();
		blt_index_writer_begin(&writer, index);
		run = blt_run_get(&writer.view.meta, start.bits, start.level);
		moved += run.entries > 0 ? move_down(&writer, run, BLT_EDIT_ENTRIES) : start.entries;
		blt_index_writer_end(&writer);
	}
}

void
blt_index_compact(Relation index, void (*pause)(void))
{
	BltIndexWriter writer;
	BltIndexView view;

	blt_index_writer_begin(&writer, index);
	merge_pending(&writer, NULL, 0);
	blt_index_writer_end(&writer);

	blt_view_init(&view, index);
	blt_view_refresh(&view);
	for (int position = 0; position < view.meta.run_count;)
	{
		BltRun run = view.meta.runs[position];

		if (run.level > 0)
		{
			uint64 below = blt_run_get(&view.meta, run.bits, run.level - 1).entries;

			if (is_draining(&view.meta, &run) || below <= CHEAP_ENTRIES ||
				below <= run.entries * WORTHWHILE_RATIO)
				drain(index, run, pause);
			blt_view_refresh(&view);
		}
		position = blt_run_position(&view.meta, run.bits, run.level - 1);
	}
}
