/*
 * Index scans and bitmap scans. A scan goes through the table in the order of TIDs, a window at a
 * time. The rarest condition fills each window, and the others strike TIDs from it. No page of the
 * index stays pinned or locked between calls.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/relscan.h"
#include "access/tableam.h"
#include "access/xact.h"
#include "miscadmin.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "compat/index_api.h"
#include "index/am.h"
#include "index/bitmap.h"
#include "index/conditions.h"
#include "index/deferred.h"
#include "index/kill.h"
#include "index/own_row.h"
#include "index/predicate.h"
#include "index/reader.h"
#include "index/row_key.h"

/*
 * Windows start small, and grow. An index scan may be stopped early, and a scan of several
 * conditions may have misjudged which is the rarest.
 */
#define FIRST_TIDS_PER_HASH 256
#define WINDOW_GROWTH 8

typedef struct ScanOpaque
{
	BltIndexReader reader;
	MemoryContext key_context; /* reset for each new set of keys */
	bool started;
	BltConditions conditions; /* the first one has filled the window */
	bool in_order;			  /* the conditions stand with the rarest first */
	BltTidWindow window;	  /* the TIDs to return */
	size_t returned;
	size_t killed; /* so many returned TIDs had dead rows; they are moved to the window's front */
	BltTidWindow other; /* those of another condition */
	bool is_exact;		/* the scan returns only rows that it has compared with its keys */
	BltRowKey *row;		/* for that comparison; made when it is first needed */
} ScanOpaque;

IndexScanDesc
blt_index_begin_scan(Relation index, int key_count, int order_count)
{
	IndexScanDesc descriptor = RelationGetIndexScan(index, key_count, order_count);
	ScanOpaque *scan = palloc(sizeof(ScanOpaque));

	blt_index_reader_init(&scan->reader, index);
	scan->key_context =
		AllocSetContextCreate(CurrentMemoryContext, "bloomtype index keys", ALLOCSET_SMALL_SIZES);
	scan->started = false;
	scan->killed = 0;
	scan->row = NULL;
	blt_window_init(&scan->window);
	blt_window_init(&scan->other);
	descriptor->opaque = scan;
	return descriptor;
}

/* The condition whose entries have filled the window, or NULL if all entries have. */
static const BltCondition *
leading_condition(const ScanOpaque *scan)
{
	return scan->conditions.count > 0 ? &scan->conditions.items[0] : NULL;
}

/* Remembers that the row of the last TID returned is dead to every transaction. */
static void
kill_last_returned(ScanOpaque *scan)
{
	Assert(scan->killed < scan->returned);
	scan->window.tids[scan->killed++] = scan->window.tids[scan->returned - 1];
}

/* Acts on the window's dead rows. This must come before the window or the conditions change. */
static void
finish_window(IndexScanDesc descriptor)
{
	ScanOpaque *scan = descriptor->opaque;
	size_t killed = scan->killed;

	scan->killed = 0;
	if (scan->row != NULL)
		blt_row_key_release(scan->row);
	if (killed > 0)
		blt_kill_entries(descriptor, leading_condition(scan), scan->window.tids, killed);
}

void
blt_index_rescan(IndexScanDesc descriptor, ScanKey keys, int key_count, ScanKey orders,
				 int order_count)
{
	finish_window(descriptor);
	if (keys != NULL && descriptor->numberOfKeys > 0)
		memmove(descriptor->keyData, keys, descriptor->numberOfKeys * sizeof(ScanKeyData));
	((ScanOpaque *) descriptor->opaque)->started = false;
}

void
blt_index_end_scan(IndexScanDesc descriptor)
{
	ScanOpaque *scan = descriptor->opaque;

	finish_window(descriptor);
	if (scan->row != NULL)
		blt_row_key_free(scan->row);
	MemoryContextDelete(scan->key_context);
	blt_index_reader_end(&scan->reader);
	pfree(scan->window.tids);
	pfree(scan->other.tids);
	pfree(scan);
}

/* Adds the TIDs of a condition to the window, and leaves the window sorted. */
static void
look_up(ScanOpaque *scan, const BltCondition *condition, BltTidWindow *window)
{
	for (size_t i = 0; i < condition->count; i++)
		blt_index_lookup(&scan->reader, condition->hashes[i], window);
	window->count = blt_sort_distinct(window->tids, window->count);
}

/* Each window repeats every lookup, so a long list of keys gets room in proportion. */
static size_t
greatest_limit(size_t hashes)
{
	return Max((size_t) work_mem * 1024 / sizeof(uint64), 4 * hashes);
}

static int
compare_density(const void *a, const void *b)
{
	double difference = ((const BltCondition *) a)->density - ((const BltCondition *) b)->density;

	return (difference > 0) - (difference < 0);
}

/* Orders the conditions by how far their next few TIDs reach from "start". */
static void
put_rarest_first(ScanOpaque *scan, uint64 start)
{
	for (int i = 0; i < scan->conditions.count; i++)
	{
		BltCondition *condition = &scan->conditions.items[i];

		blt_window_reset(&scan->other, start, BLT_ENTRY_END, 2 * BLT_TIDS_PER_LOOKUP);
		look_up(scan, condition, &scan->other);
		condition->density = (double) scan->other.count / (double) (scan->other.end - start);
	}
	qsort(scan->conditions.items, scan->conditions.count, sizeof(BltCondition), compare_density);
}

/*
 * Whether the leading condition, which has just filled the window, has become far denser than the
 * next one. An order holds only for a part of the table: a key that came late is rare among the old
 * rows, and may be in all of the new. A wrong order thus costs one window.
 */
static bool
has_lost_lead(const ScanOpaque *scan)
{
	const BltTidWindow *window = &scan->window;
	size_t sample = BLT_TIDS_PER_LOOKUP;

	return window->count >= sample &&
		   (double) sample / (double) (window->end - window->tids[window->count - sample]) >
			   2 * scan->conditions.items[1].density;
}

/*
 * The check of an exclusion constraint rechecks a row, but does not test the predicate, and fails
 * if the row loses its TOAST data meanwhile.
 */
static bool
may_mislead_exclusion(IndexScanDesc descriptor)
{
	Relation index = descriptor->indexRelation;

	return index->rd_index->indisexclusion &&
		   (OidIsValid(descriptor->heapRelation->rd_rel->reltoastrelid) ||
			!heap_attisnull(index->rd_indextuple, Anum_pg_index_indpred, NULL));
}

/*
 * Two more callers trust a unique index too far. ON CONFLICT rechecks a row, but takes a NULL for
 * no match, and a subscriber takes the first row with no recheck. None of the three has an MVCC
 * snapshot, and only the executor, which does, passes a list of values.
 */
static bool
must_be_exact(IndexScanDesc descriptor)
{
	if (IsMVCCSnapshot(descriptor->xs_snapshot) || descriptor->heapRelation == NULL ||
		!(descriptor->indexRelation->rd_index->indisunique || may_mislead_exclusion(descriptor)))
		return false;
	for (int i = 0; i < descriptor->numberOfKeys; i++)
		if (descriptor->keyData[i].sk_flags & SK_SEARCHARRAY)
			return false;
	return true;
}

/* Prepares the scan for its keys. It leaves an empty window that ends where the first is to start.
 */
static void
start(IndexScanDesc descriptor)
{
	ScanOpaque *scan = descriptor->opaque;
	MemoryContext caller_context;
	bool possible;

	blt_count_index_search(descriptor);
	MemoryContextReset(scan->key_context);
	caller_context = MemoryContextSwitchTo(scan->key_context);
	blt_deferred_flush(descriptor->indexRelation);
	possible = blt_conditions_of_keys(descriptor->indexRelation, descriptor->keyData,
									  descriptor->numberOfKeys, &scan->conditions);
	MemoryContextSwitchTo(caller_context);

	/* A serializable scan must also meet the rows that it cannot see. */
	scan->reader.wants_new_entries =
		!IsMVCCSnapshot(descriptor->xs_snapshot) || IsolationIsSerializable();
	scan->is_exact = must_be_exact(descriptor);
	scan->in_order = scan->conditions.count <= 1;
	if (possible && IsolationIsSerializable())
	{
		if (!scan->in_order)
			put_rarest_first(scan, 0);
		scan->in_order = true;
		blt_predicate_lock(descriptor->indexRelation, &scan->conditions, descriptor->xs_snapshot);
	}
	blt_window_reset(&scan->window, 0, possible ? 0 : BLT_ENTRY_END, 2);
	scan->returned = 0;
	scan->started = true;
}

/*
 * Keeps the window's TIDs that meet the condition. Where that has far more TIDs than the window, it
 * pays to skip from one to the next. So the stretch that is read at once follows how well it paid.
 */
static void
keep_matches(ScanOpaque *scan, const BltCondition *condition)
{
	BltTidWindow *window = &scan->window;
	BltTidWindow *other = &scan->other;
	size_t least = BLT_TIDS_PER_LOOKUP * condition->count;
	size_t limit = least;
	size_t kept = 0;

	for (size_t i = 0; i < window->count;)
	{
		size_t first = i;

		blt_window_reset(other, window->tids[i], window->tids[window->count - 1] + 1,
						 Min(limit, greatest_limit(condition->count)));
		look_up(scan, condition, other);
		for (size_t j = 0; i < window->count && window->tids[i] < other->end; i++)
		{
			while (j < other->count && other->tids[j] < window->tids[i])
				j++;
			if (j < other->count && other->tids[j] == window->tids[i])
				window->tids[kept++] = window->tids[i];
		}
		limit = (i - first) * BLT_TIDS_PER_LOOKUP > other->limit ? 2 * other->limit : least;
	}
	window->count = kept;
}

/* Adds the TID of every entry to the window, some more than once. */
static void
read_all(Relation index, BltTidWindow *window)
{
	BltIndexWalk walk;

	blt_walk_begin(&walk, index);
	do
	{
		for (int i = 0; i < walk.count; i++)
			blt_window_add(window, &walk.entries[i].tid, 1);
	} while (blt_walk_next(&walk));
	blt_walk_end(&walk);
}

/*
 * Under old_snapshot_threshold, entries may be removed whose rows the snapshot still sees. Every
 * removal changes the metapage, so one test after reading covers all pages.
 */
static void
test_for_old_snapshot(IndexScanDesc descriptor)
{
	blt_test_for_old_snapshot(descriptor, BLT_META_BLOCK);
}

/*
 * Moves on to the next window, which may be empty, or returns false at the end of the scan. A
 * caller that "wants_all" will not stop early.
 */
static bool
next_window(ScanOpaque *scan, bool wants_all)
{
	BltTidWindow *window = &scan->window;
	const BltConditions *conditions = &scan->conditions;
	size_t hashes;
	size_t limit;

	if (window->end == BLT_ENTRY_END)
		return false;
	if (!scan->in_order)
		put_rarest_first(scan, window->end);
	hashes = conditions->count > 0 ? conditions->items[0].count : 0;
	limit = greatest_limit(hashes);
	if (hashes > 0 && (!wants_all || conditions->count > 1))
	{
		size_t first = FIRST_TIDS_PER_HASH * hashes * (wants_all ? WINDOW_GROWTH : 1);

		limit = Min(limit, Max(first, WINDOW_GROWTH * window->limit));
	}
	blt_window_reset(window, window->end, BLT_ENTRY_END, limit);
	scan->returned = 0;

	if (conditions->count == 0)
	{
		read_all(scan->reader.view.index, window);
		window->count = blt_sort_distinct(window->tids, window->count);
		return true;
	}
	look_up(scan, &conditions->items[0], window);
	scan->in_order = conditions->count == 1 || !has_lost_lead(scan);
	for (int i = 1; i < conditions->count; i++)
		keep_matches(scan, &conditions->items[i]);
	return true;
}

/*
 * A query that needs no column, such as count(*), can get an index-only scan of any index. That
 * trusts the visibility map, which is wrong for a TID that VACUUM has removed since the scan read
 * it. So this function asks the table whether the row is visible, and supplies a tuple of NULLs.
 */
static bool
prepare_index_only_row(IndexScanDesc descriptor)
{
	ItemPointerData tid = descriptor->xs_heaptid;
	bool all_dead = false;

	if (descriptor->xs_hitup == NULL)
	{
		MemoryContext caller_context = MemoryContextSwitchTo(GetMemoryChunkContext(descriptor));
		Datum values[INDEX_MAX_KEYS] = {0};
		bool isnull[INDEX_MAX_KEYS];

		memset(isnull, true, sizeof(isnull));
		descriptor->xs_hitupdesc = RelationGetDescr(descriptor->indexRelation);
		descriptor->xs_hitup = heap_form_tuple(descriptor->xs_hitupdesc, values, isnull);
		MemoryContextSwitchTo(caller_context);
	}
	if (table_index_fetch_tuple_check(descriptor->heapRelation, &tid, descriptor->xs_snapshot,
									  &all_dead))
		return true;
	if (all_dead)
		kill_last_returned(descriptor->opaque);
	return false;
}

/*
 * Tells whether the last TID returned leads to a row that meets the keys. Its page stays pinned
 * until the next call, so that no other row can take the slot before the caller has read it.
 */
static bool
is_true_match(IndexScanDesc descriptor)
{
	ScanOpaque *scan = descriptor->opaque;
	bool all_dead = false;

	if (scan->row == NULL)
		scan->row = blt_row_key_create(descriptor->heapRelation, descriptor->indexRelation,
									   GetMemoryChunkContext(scan));
	if (blt_row_key_read(scan->row, scan->window.tids[scan->returned - 1], descriptor->xs_snapshot,
						 &all_dead))
		return blt_row_key_meets(scan->row, descriptor->keyData, descriptor->numberOfKeys);
	if (all_dead)
		kill_last_returned(scan);
	return false;
}

/*
 * Tells whether the last TID returned may go to the caller, and sets whether that must recheck it.
 * Most checks of an exclusion constraint meet only the new row itself, which no other session can
 * change, and which the caller passes over.
 */
static bool
may_return(IndexScanDesc descriptor)
{
	const ScanOpaque *scan = descriptor->opaque;
	bool compares =
		scan->is_exact && !(descriptor->indexRelation->rd_index->indisexclusion &&
							blt_is_own_row(descriptor->heapRelation, &descriptor->xs_heaptid));

	descriptor->xs_recheck = descriptor->numberOfKeys > 0 && !compares;
	return (!compares || is_true_match(descriptor)) &&
		   (!descriptor->xs_want_itup || prepare_index_only_row(descriptor));
}

bool
blt_index_get_tuple(IndexScanDesc descriptor, ScanDirection direction)
{
	ScanOpaque *scan = descriptor->opaque;

	Assert(ScanDirectionIsForward(direction));
	if (!scan->started)
		start(descriptor);
	else if (descriptor->kill_prior_tuple)
		kill_last_returned(scan);
	do
	{
		CHECK_FOR_INTERRUPTS();
		while (scan->returned == scan->window.count)
		{
			finish_window(descriptor);
			if (!next_window(scan, false))
				return false;
			test_for_old_snapshot(descriptor);
		}
		blt_tid_to_pointer(scan->window.tids[scan->returned++], &descriptor->xs_heaptid);
	} while (!may_return(descriptor));
	return true;
}

int64
blt_index_get_bitmap(IndexScanDesc descriptor, TIDBitmap *bitmap)
{
	ScanOpaque *scan = descriptor->opaque;
	int64 total = 0;

	start(descriptor);
	if (scan->window.end == BLT_ENTRY_END || scan->conditions.count > 1)
		while (next_window(scan, true))
		{
			total += blt_bitmap_add_tids(bitmap, scan->window.tids, scan->window.count);
			blt_kill_if_mostly_dead(descriptor, leading_condition(scan), scan->window.tids,
									scan->window.count);
		}
	else if (scan->conditions.count == 1)
		total =
			blt_bitmap_add_condition(bitmap, descriptor, &scan->reader, leading_condition(scan));
	else
		total = blt_bitmap_add_all(bitmap, descriptor->indexRelation);
	test_for_old_snapshot(descriptor);
	return total;
}
