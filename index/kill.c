/*
 * Each update of a row that is not HOT leaves a dead entry under the row's key. If only VACUUM
 * removed those, each lookup of a busy row would take longer than the last. So a scan that meets
 * many dead rows removes their entries. An entry has no room for a B-tree's "dead" mark.
 *
 * The executor's word that a row is dead (kill_prior_tuple) is not enough, for two reasons:
 *
 * - A standby may still see the row, and generic WAL raises no recovery conflict. So an entry goes
 *   only once pruning has made its line pointer LP_DEAD. Pruning's record does raise the conflict,
 *   and comes before ours.
 *
 * - A scan holds no pin, so VACUUM may have freed the slot since, and a new row with the same key
 *   may have taken it. So the line pointer is tested under the writer lock. VACUUM needs that lock
 *   to remove an entry, and frees no slot that still has one.
 */
#include "postgres.h"

#include "index/kill.h"

#include "access/heapam.h"
#include "access/relscan.h"
#include "access/tableam.h"
#include "access/xact.h"
#include "miscadmin.h"

#include "index/overwrite.h"
#include "index/reader.h"
#include "index/tree.h"

/*
 * A scan removes entries if it has this many for each leaf that it expects to rewrite. Rewriting a
 * leaf costs as much as some hundred visits to dead rows, which a few more scans would make.
 */
#ifdef BLT_INDEX_TINY_PAGES
#define DEAD_PER_LEAF 2
#else
#define DEAD_PER_LEAF 32
#endif

/*
 * A scan asks for pruning only where it is much needed, since that writes to the table and may
 * conflict with a standby's queries: if it has this many times the dead rows that are worth
 * removing, and on the pages that hold this many of them.
 */
#define PRUNE_FACTOR 8
#define PRUNE_ROWS_PER_PAGE 4

/* So many of a scan's dead rows are tested before all of them are. */
#define SAMPLE_SIZE 4

typedef struct Kill
{
	Relation table;
	Relation index;
	const uint64 *tids; /* sorted; their line pointers were dead a moment ago */
	size_t count;
	BltIndexWalk walk;
} Kill;

static bool
has_dead_line_pointer(Page page, uint64 tid)
{
	return blt_tid_offset(tid) <= PageGetMaxOffsetNumber(page) &&
		   ItemIdIsDead(PageGetItemId(page, blt_tid_offset(tid)));
}

/* Keeps those of the sorted TIDs whose line pointers are dead, and returns how many they are. */
static size_t
keep_dead(Relation table, uint64 *tids, size_t count)
{
	size_t kept = 0;

	for (size_t i = 0; i < count;)
	{
		BlockNumber block = blt_tid_block(tids[i]);
		Buffer buffer = ReadBuffer(table, block);
		Page page = BufferGetPage(buffer);

		LockBuffer(buffer, BUFFER_LOCK_SHARE);
		for (; i < count && blt_tid_block(tids[i]) == block; i++)
			if (has_dead_line_pointer(page, tids[i]))
				tids[kept++] = tids[i];
		UnlockReleaseBuffer(buffer);
		CHECK_FOR_INTERRUPTS();
	}
	return kept;
}

/*
 * Prunes the pages that hold many of these dead rows. By itself the heap prunes only a page that is
 * nearly full, so most rows that are deleted one by one, as from a queue, would stay until VACUUM.
 * PD_PAGE_FULL is the hint by which an update asks for pruning. It needs no WAL, and may be lost.
 */
static void
prune_pages(Relation table, const uint64 *tids, size_t count)
{
	for (size_t first = 0, end = 0; first < count; first = end)
	{
		BlockNumber block = blt_tid_block(tids[first]);
		Buffer buffer;
		int unpruned = 0;

		while (end < count && blt_tid_block(tids[end]) == block)
			end++;
		if (end - first < PRUNE_ROWS_PER_PAGE)
			continue;
		buffer = ReadBuffer(table, block);
		LockBuffer(buffer, BUFFER_LOCK_EXCLUSIVE);
		for (size_t i = first; i < end; i++)
			unpruned += !has_dead_line_pointer(BufferGetPage(buffer), tids[i]);
		if (unpruned >= PRUNE_ROWS_PER_PAGE)
			PageSetFull(BufferGetPage(buffer));
		LockBuffer(buffer, BUFFER_LOCK_UNLOCK);
		heap_page_prune_opt(table, buffer);
		ReleaseBuffer(buffer);
		CHECK_FOR_INTERRUPTS();
	}
}

/* Keeps those of the entries that the walk has read which have one of the TIDs. */
static void
keep_entries(BltIndexWalk *walk, const uint64 *tids, size_t count)
{
	int kept = 0;

	for (int i = 0; i < walk->count && count > 0; i++)
	{
		uint64 tid = walk->entries[i].tid;

		if (tid >= tids[0] && tid <= tids[count - 1] && blt_sorted_contains(tids, count, tid))
			walk->entries[kept++] = walk->entries[i];
	}
	walk->count = kept;
}

/* Sets *tids to the sorted TIDs of the walk's entries that are dead now. Needs the writer lock. */
static size_t
confirm_dead(const Kill *kill, uint64 **tids)
{
	*tids = palloc(kill->walk.count * sizeof(uint64));
	for (int i = 0; i < kill->walk.count; i++)
		(*tids)[i] = kill->walk.entries[i].tid;
	return keep_dead(kill->table, *tids, blt_sort_distinct(*tids, kill->walk.count));
}

/* Removes the dead rows from the pending list. Returns false if a writer is at work. */
static bool
kill_pending(Kill *kill)
{
	BltIndexWalk *walk = &kill->walk;
	BltIndexWriter writer;
	uint64 *dead;
	size_t count;

	keep_entries(walk, kill->tids, kill->count);
	if (walk->count == 0)
		return true;
	if (!blt_index_writer_try_begin(&writer, kill->index))
		return false;

	/*
	 * An append needs no writer lock, so the list is read again. A slot that has no entry in it now
	 * could be freed, and get a new one, between the test of its line pointer and the removal.
	 */
	walk->count = blt_pending_read(&walk->view, walk->entries);
	keep_entries(walk, kill->tids, kill->count);
	count = confirm_dead(kill, &dead);
	if (count > 0)
		blt_pending_remove(&writer.view, dead, count);
	blt_index_writer_end(&writer);
	return true;
}

/*
 * Removes the dead rows from the leaf that the walk has read. Returns false if a writer is at work.
 * Entries that a merge has moved meanwhile are left to the next scan.
 */
static bool
kill_in_leaf(Kill *kill)
{
	BltIndexWalk *walk = &kill->walk;
	BltIndexWriter writer;
	uint64 *dead;
	size_t count;

	keep_entries(walk, kill->tids, kill->count);
	if (walk->count == 0)
		return true;
	if (!blt_index_writer_try_begin(&writer, kill->index))
		return false;
	count = confirm_dead(kill, &dead);
	keep_entries(walk, dead, count);
	if (walk->count > 0)
		blt_overwrite_leaf(&writer, walk->bits, walk->level, walk->entries, walk->count);
	blt_index_writer_end(&writer);
	return true;
}

/* Cleans the leaves of the walk's run that may have entries from "first" to "last". */
static bool
kill_in_range(Kill *kill, BltEntry first, BltEntry last)
{
	blt_walk_skip_to(&kill->walk, first);
	while (!blt_entry_less(last, kill->walk.from) && blt_walk_next_leaf(&kill->walk))
		if (!kill_in_leaf(kill))
			return false;
	return true;
}

static bool
kill_in_run(Kill *kill, const BltCondition *condition)
{
	if (condition == NULL)
		return kill_in_range(kill, (BltEntry){0, 0}, BLT_AFTER_ALL);
	for (size_t i = 0; i < condition->count; i++)
	{
		uint64 prefix = blt_hash_prefix(condition->hashes[i], kill->walk.bits);

		if (!kill_in_range(kill, (BltEntry){prefix, kill->tids[0]},
						   (BltEntry){prefix, kill->tids[kill->count - 1]}))
			return false;
	}
	return true;
}

/* How many dead rows make it worth while to clean the leaves of a condition, or all leaves. */
static size_t
worthwhile_count(Relation index, const BltCondition *condition)
{
	BltIndexView view;

	if (condition != NULL)
		return DEAD_PER_LEAF * condition->count;
	blt_view_init(&view, index);
	blt_view_refresh(&view);
	return DEAD_PER_LEAF * (blt_view_entries(&view) / BLT_ENTRIES_PER_LEAF + 1);
}

/*
 * A standby cannot write. The processes of a parallel query share their heavyweight locks, so the
 * writer lock would not keep them apart. And only the heap is known to have line pointers.
 */
static bool
may_kill(IndexScanDesc descriptor, Relation table)
{
	return !descriptor->xactStartedInRecovery && !IsInParallelMode() &&
		   table->rd_tableam == GetHeapamTableAmRoutine();
}

/* Removes the entries of those TIDs whose line pointers are dead, if they are at least so many. */
static void
kill_if_enough(Relation table, Relation index, const BltCondition *condition, uint64 *tids,
			   size_t count, size_t least)
{
	Kill kill = {.table = table, .index = index, .tids = tids};
	bool going;

	kill.count = keep_dead(table, tids, count);
	if (kill.count < least)
		return;
	blt_walk_begin(&kill.walk, index);
	going = kill_pending(&kill);
	while (going && blt_walk_next_run(&kill.walk))
		going = kill_in_run(&kill, condition);
	blt_walk_end(&kill.walk);
}

static bool
is_dead(Relation table, uint64 tid)
{
	return keep_dead(table, &tid, 1) == 1;
}

/*
 * Dead rows that lie one to a page may stay unpruned until VACUUM, and each scan would read their
 * pages twice for nothing. If a sample has no dead line pointer, few entries could be removed.
 */
static bool
sample_has_dead(Relation table, const uint64 *tids, size_t count)
{
	for (size_t i = 0; i < SAMPLE_SIZE; i++)
		if (is_dead(table, tids[count * i / SAMPLE_SIZE]))
			return true;
	return false;
}

void
blt_kill_entries(IndexScanDesc descriptor, const BltCondition *condition, uint64 *tids,
				 size_t count)
{
	Relation table = descriptor->heapRelation;
	size_t least;

	if (count < DEAD_PER_LEAF || !may_kill(descriptor, table))
		return;
	least = worthwhile_count(descriptor->indexRelation, condition);
	if (count >= PRUNE_FACTOR * least)
		prune_pages(table, tids, count);
	if (count >= least && sample_has_dead(table, tids, count))
		kill_if_enough(table, descriptor->indexRelation, condition, tids, count, least);
}

/*
 * Testing every TID would read the table twice. So this tests two near the middle, and usually only
 * one. As dead rows pile up under a key, they come to fill the middle of its list.
 */
bool
blt_seems_mostly_dead(IndexScanDesc descriptor, const BltCondition *condition, uint64 total,
					  const uint64 *sample, size_t count)
{
	Relation index = descriptor->indexRelation;
	Relation table;
	bool dead;

	if (count == 0 || total < 2 * worthwhile_count(index, condition))
		return false;

	/* A bitmap scan's descriptor lacks the table, but the executor has locked it. */
	table = RelationIdGetRelation(index->rd_index->indrelid);
	dead = may_kill(descriptor, table) && is_dead(table, sample[count / 2]) &&
		   is_dead(table, sample[count * 3 / 8]);
	RelationClose(table);
	return dead;
}

void
blt_kill_if_mostly_dead(IndexScanDesc descriptor, const BltCondition *condition, uint64 *tids,
						size_t count)
{
	Relation index = descriptor->indexRelation;
	Relation table;

	if (!blt_seems_mostly_dead(descriptor, condition, count, tids, count))
		return;
	table = RelationIdGetRelation(index->rd_index->indrelid);
	kill_if_enough(table, index, condition, tids, count, worthwhile_count(index, condition));
	RelationClose(table);
}
