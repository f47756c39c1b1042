/*
 * This file reads across the pending list and all runs. A reader holds nothing that a writer waits
 * for, which is what makes it safe on a standby.
 *
 * An entry only moves from the pending list to a run, and from a run to a later one in the
 * metapage's list. Readers go in that same order. So a reader may change to a newer view at any
 * time and go on from where it was: what has moved meanwhile is still ahead of it. It must do so
 * when it meets a page that has been reused, which it knows by the page's generation.
 */
#include "postgres.h"

#include "index/reader.h"

#include "miscadmin.h"

#include "core/postings/sorted.h"
#include "index/tree.h"

/* After so many lookups, a reader starts to keep copies of pages (page_copies.c). */
#define MANY_LOOKUPS 32

void
blt_view_recover(BltIndexView *view, BlockNumber failed)
{
	uint64 generation = view->generation;

	blt_view_refresh(view);
	if (view->generation == generation)
		blt_index_damaged(view->index, failed);
}

/* Where the TIDs of a lookup go. */
typedef struct Receiver
{
	BltTidWindow *window; /* which may narrow meanwhile; or NULL, and the callback gets all */
	BltTidCallback callback;
	void *state;
} Receiver;

static inline void
receive(const Receiver *receiver, const uint64 *tids, size_t count)
{
	if (count == 0)
		return;
	if (receiver->window != NULL)
		blt_window_add(receiver->window, tids, count);
	else
		receiver->callback(tids, count, receiver->state);
}

/* Searches one run, and leaves the view at the generation in which the search ended. */
static void
lookup_in_run(BltIndexView *view, BltRun run, uint64 hash, const Receiver *receiver)
{
	static const BltTidWindow all_tids = {.end = BLT_ENTRY_END, .limit = SIZE_MAX};
	const BltTidWindow *window = receiver->window != NULL ? receiver->window : &all_tids;
	uint64 prefix = blt_hash_prefix(hash, run.bits);
	BltEntry from = {prefix, window->start};
	uint64 tids[1024];

	while (from.prefix == prefix && from.tid < window->end && run.entries > 0)
	{
		int room = Min(lengthof(tids), window->limit);
		BlockNumber failed;
		int found = blt_tree_find(view, &run, &from, tids, room, &failed);

		CHECK_FOR_INTERRUPTS();
		if (found >= 0)
			receive(receiver, tids, found);
		else
		{
			blt_view_recover(view, failed);
			run = blt_run_get(&view->meta, run.bits, run.level);
		}
	}
}

void
blt_index_reader_init(BltIndexReader *reader, Relation index)
{
	blt_view_init(&reader->view, index);
	reader->wants_new_entries = false;
	reader->context = CurrentMemoryContext;
	reader->lookups = 0;
	reader->pending = NULL;
}

void
blt_index_reader_end(BltIndexReader *reader)
{
	if (reader->view.copies != NULL)
		blt_copies_free(reader->view.copies);
	if (reader->pending != NULL)
		pfree(reader->pending);
}

/* Takes a sorted copy of the pending list, which spares later lookups the metapage's lock. */
static void
copy_pending(BltIndexReader *reader)
{
	BltEntry scratch[BLT_MAX_PENDING];
	BltEntry *entries = MemoryContextAlloc(reader->context, sizeof(scratch));

	reader->pending_count =
		blt_entries_sort(entries, scratch, blt_pending_read(&reader->view, entries));
	reader->pending = entries;
}

/*
 * Searches the pending list, or the reader's copy of it. A list that was empty at the last look can
 * have only new entries, so most readers need not look again.
 */
static void
lookup_in_pending(BltIndexReader *reader, uint64 hash, const Receiver *receiver)
{
	BltIndexView *view = &reader->view;
	uint64 tids[BLT_MAX_PENDING];

	if (reader->pending != NULL)
	{
		Assert(!reader->wants_new_entries);
		for (size_t i =
				 blt_entries_below(reader->pending, reader->pending_count, (BltEntry){hash, 0});
			 i < reader->pending_count && reader->pending[i].prefix == hash; i++)
			receive(receiver, &reader->pending[i].tid, 1);
	}
	else if (view->generation == 0 || view->pending > 0 || reader->wants_new_entries)
		receive(receiver, tids, blt_pending_find(view, hash, tids));
}

static void
look_up(BltIndexReader *reader, uint64 hash, const Receiver *receiver)
{
	BltIndexView *view = &reader->view;

	reader->lookups++;
	if (reader->lookups == MANY_LOOKUPS)
		view->copies = blt_copies_create(reader->context);
	if (reader->lookups == 4 * MANY_LOOKUPS && view->pending > 0 && !reader->wants_new_entries)
		copy_pending(reader);

	lookup_in_pending(reader, hash, receiver);
	if (view->copies != NULL)
		blt_copies_count_lookup(view->copies, view->generation);

	/* The view may change during a search, so the next run is found by its bits and level. */
	for (int position = 0; position < view->meta.run_count;)
	{
		BltRun run = view->meta.runs[position];

		lookup_in_run(view, run, hash, receiver);
		position = blt_run_position(&view->meta, run.bits, run.level - 1);
	}
}

void
blt_index_lookup(BltIndexReader *reader, uint64 hash, BltTidWindow *window)
{
	look_up(reader, hash, &(Receiver){.window = window});
}

void
blt_index_lookup_all(BltIndexReader *reader, uint64 hash, BltTidCallback callback, void *state)
{
	look_up(reader, hash, &(Receiver){.callback = callback, .state = state});
}

void
blt_walk_begin(BltIndexWalk *walk, Relation index)
{
	StaticAssertStmt(BLT_MAX_PENDING <= BLT_LEAF_MAX_ENTRIES, "one array serves both");

	blt_view_init(&walk->view, index);
	walk->bits = walk->level = 0;
	walk->entries = palloc(BLT_LEAF_MAX_ENTRIES * sizeof(BltEntry));
	walk->count = blt_pending_read(&walk->view, walk->entries);
}

bool
blt_walk_next_run(BltIndexWalk *walk)
{
	const BltMeta *meta = &walk->view.meta;
	int position;

	/* VACUUM relies on this: what it failed to remove from the last run has moved on by now. */
	blt_view_refresh(&walk->view);
	position = blt_run_position(meta, walk->bits, walk->level - 1);
	if (position == meta->run_count)
		return false;
	walk->bits = meta->runs[position].bits;
	walk->level = meta->runs[position].level;
	walk->from = (BltEntry){0, 0};
	return true;
}

bool
blt_walk_next_leaf(BltIndexWalk *walk)
{
	for (;;)
	{
		BltRun run = blt_run_get(&walk->view.meta, walk->bits, walk->level);
		BlockNumber failed;

		CHECK_FOR_INTERRUPTS();
		if (run.entries == 0 || blt_entry_equal(walk->from, BLT_AFTER_ALL))
			return false;
		walk->count = blt_tree_read(&walk->view, &run, &walk->from, walk->entries, &failed);
		if (walk->count >= 0)
			return true;
		blt_view_recover(&walk->view, failed);
	}
}

bool
blt_walk_next(BltIndexWalk *walk)
{
	while (!blt_walk_next_leaf(walk))
		if (!blt_walk_next_run(walk))
			return false;
	return true;
}

void
blt_walk_end(BltIndexWalk *walk)
{
	pfree(walk->entries);
}
