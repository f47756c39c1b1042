/*
 * Ids wait in a list, which is sorted into a set when it is full, or go into a plain bitmap where
 * they are dense. Finished sets lie on a stack, and those of like size are merged.
 */
#include "postgres.h"

#include "filter/bitset_builder.h"

#include "miscadmin.h"

#include "compat/server.h"
#include "core/bitset/members.h"
#include "storage/bitset_datum.h"

/*
 * The list of waiting ids may take as much memory as the finished sets, so that sorting and merging
 * it costs a constant time for each id. Its least limit keeps small sets from merging often, and
 * its greatest keeps one pass of the sort, and the clearing of a window, well under a second.
 */
#define FIRST_ROOM 4
#define LEAST_ROOM_LIMIT 1024
#define GREATEST_ROOM_LIMIT (4 * 1024 * 1024)

/* Ids go into the window in batches, whose cache misses overlap. */
#define SWEEP_IDS 256

/* A window may take about three times the room that its first ids take as scattered members. */
#define WINDOW_WORDS_PER_ID 8

/* Up to here, adding a range id by id is quicker than merging it. */
#define SHORT_RANGE 16

typedef struct BltSetLevel
{
	struct BltSetLevel *below;
	Datum set;
} BltSetLevel;

static Size
set_size(Datum set)
{
	return VARSIZE(DatumGetPointer(set));
}

/* The functions from here to settle() run in the builder's memory context. */

/* Takes the top level off, and gives its combination with the set. */
static Datum
merge_with_top(BltSetBuilder *builder, BltValue *set)
{
	BltSetLevel *top = builder->top;
	BltValue top_set = blt_whole_set(top->set);
	Datum merged = blt_combined_datum(builder->op, &top_set, set);

	builder->top = top->below;
	pfree(DatumGetPointer(top->set));
	pfree(top);
	return merged;
}

/* Is the level small enough to be merged with a set of this size? */
static bool
is_within(const BltSetLevel *level, Size size)
{
	return set_size(level->set) / 2 <= size;
}

static bool
must_spill(const BltSetBuilder *builder)
{
	return builder->spill != NULL && blt_out_of_hash_memory(builder->context);
}

/* The set becomes the builder's. With "all", it is merged with every level, and stays in memory. */
static void
push(BltSetBuilder *builder, Datum set, bool all)
{
	BltSetLevel *level;

	while (builder->top != NULL && (all || is_within(builder->top, set_size(set))))
	{
		BltValue view = blt_whole_set(set);
		Datum merged = merge_with_top(builder, &view);

		pfree(DatumGetPointer(set));
		set = merged;
	}
	if (!all && set_size(set) > BLT_SPILL_BYTES && must_spill(builder))
	{
		blt_spill_write(builder->spill, &builder->spilled, DatumGetPointer(set), set_size(set));
		pfree(DatumGetPointer(set));
		return;
	}
	level = palloc(sizeof(*level));
	*level = (BltSetLevel){.below = builder->top, .set = set};
	builder->top = level;
}

static void
sweep_into_window(BltSetBuilder *builder)
{
	int64_t *ids = builder->ids;
	uint8 *window = builder->window;
	uint64 first_id = (uint64) builder->window_first * 64;
	uint64 bits = builder->window_words * 64;
	uint32 kept = builder->swept;

	for (uint32 i = kept, count = builder->count; i < count; i++)
	{
		uint64 distance = (uint64) ids[i] - first_id;

		if (distance < bits)
			window[distance / 8] |= 1 << (distance % 8);
		else
			ids[kept++] = ids[i];
	}
	builder->count = builder->swept = kept;
}

static Datum
window_datum(const BltSetBuilder *builder)
{
	BltResult result;

	blt_begin_set(&result);
	return blt_end_set(&result, blt_bitset_from_bitmap(builder->window_first, builder->window,
													   builder->window_words, &result.body));
}

static void
close_window(BltSetBuilder *builder)
{
	Datum set;

	if (builder->window == NULL)
		return;
	set = window_datum(builder);
	pfree(builder->window);
	builder->window = NULL;
	push(builder, set, false);
}

/*
 * Moves the window over the sorted ids if they are dense enough. It leaves out the few at each
 * end, which may be far off, and takes in a margin instead.
 */
static void
consider_window(BltSetBuilder *builder, uint64 distinct_ids)
{
	uint32 outliers = builder->count / 64;
	int64 first = blt_word_of(builder->ids[outliers]);
	int64 end = blt_word_of(builder->ids[builder->count - 1 - outliers]) + 1;
	int64 margin = (end - first) / 24 + 1;

	if ((uint64) (end - first) > distinct_ids * WINDOW_WORDS_PER_ID)
		return;
	close_window(builder);
	builder->window_first = Max(first - margin, BLT_FIRST_WORD);
	builder->window_words = Min(end + margin, BLT_END_WORD) - builder->window_first;
	builder->window = palloc0(builder->window_words * 8);
}

/* Returns false if the waiting ids were in order already. */
static bool
sort_ids(BltSetBuilder *builder)
{
	int64_t *spare;

	if (blt_bitset_is_sorted(builder->ids, builder->count))
		return false;
	spare = palloc(builder->count * sizeof(*spare));
	blt_bitset_sort(builder->ids, builder->count, spare);
	pfree(spare);
	return true;
}

static Datum
sorted_ids_datum(const BltSetBuilder *builder)
{
	BltResult result;

	blt_begin_set(&result);
	return blt_end_set(&result, blt_bitset_from_sorted(builder->ids, builder->count, &result.body));
}

/* Ids that come in order need no window: they have no sort to be spared. */
static void
finish_ids(BltSetBuilder *builder, bool more_to_come)
{
	bool needed_sort = sort_ids(builder);
	Datum set = sorted_ids_datum(builder);

	if (needed_sort && more_to_come && builder->room >= SWEEP_IDS && !must_spill(builder))
	{
		BltValue view = blt_whole_set(set);

		consider_window(builder, blt_bitset_meta(&view).cardinality);
	}
	builder->count = builder->swept = builder->stop = 0;
	push(builder, set, false);
}

static void
grow_or_finish(BltSetBuilder *builder)
{
	Size held = 0;

	for (BltSetLevel *level = builder->top; level != NULL; level = level->below)
		held += set_size(level->set);

	if (builder->room == 0)
	{
		builder->room = FIRST_ROOM;
		builder->ids = palloc(builder->room * sizeof(int64_t));
	}
	else if (builder->room <
				 Min(Max(held / sizeof(int64_t), LEAST_ROOM_LIMIT), GREATEST_ROOM_LIMIT) &&
			 (builder->room < BLT_SPILL_KEYS || !must_spill(builder)))
	{
		builder->room *= 2;
		builder->ids = repalloc(builder->ids, builder->room * sizeof(int64_t));
	}
	else
		finish_ids(builder, true);
}

/* Leaves everything in one level. */
static void
settle(BltSetBuilder *builder)
{
	BltSetLevel top;

	Assert(builder->spill == NULL);
	if (builder->window != NULL)
		sweep_into_window(builder);
	if (builder->count > 0 || builder->top == NULL)
		finish_ids(builder, false);
	close_window(builder);

	top = *builder->top;
	pfree(builder->top);
	builder->top = top.below;
	push(builder, top.set, true);
}

BltSetBuilder *
blt_set_builder(BltBitsetOp op, MemoryContext context)
{
	BltSetBuilder *builder = MemoryContextAlloc(context, sizeof(*builder));

	*builder = (BltSetBuilder){.op = op, .context = context};
	return builder;
}

void
blt_set_builder_make_room(BltSetBuilder *builder)
{
	MemoryContext caller = MemoryContextSwitchTo(builder->context);

	CHECK_FOR_INTERRUPTS();
	if (builder->window != NULL)
		sweep_into_window(builder);
	if (builder->room - builder->count < (builder->window != NULL ? SWEEP_IDS : 1))
		grow_or_finish(builder);
	builder->stop = builder->window != NULL ? builder->count + SWEEP_IDS : builder->room;
	MemoryContextSwitchTo(caller);
}

void
blt_set_builder_add_range(BltSetBuilder *builder, int64 low, int64 high)
{
	uint64 further_ids = (uint64) high - (uint64) low;

	if (further_ids < SHORT_RANGE)
		for (int i = 0; i <= (int) further_ids; i++)
			blt_set_builder_add(builder, low + i);
	else
	{
		MemoryContext caller = MemoryContextSwitchTo(builder->context);

		push(builder, blt_range_datum(low, high), false);
		MemoryContextSwitchTo(caller);
	}
}

void
blt_set_builder_merge(BltSetBuilder *builder, BltValue *set)
{
	MemoryContext caller = MemoryContextSwitchTo(builder->context);

	if (builder->top != NULL && is_within(builder->top, set->size))
		push(builder, merge_with_top(builder, set), false);
	else
		push(builder, blt_copied_datum(set), false);
	MemoryContextSwitchTo(caller);
}

void
blt_set_builder_add_set(BltSetBuilder *builder, BltValue *set)
{
	BltMembers members;
	int64_t ids[SWEEP_IDS];
	size_t count;

	/* With about a member to a word, ids are quicker to gather than segments are to merge. */
	if (builder->op != BLT_BITSET_UNION || !blt_bitset_at_most(set, set->size / 8))
	{
		blt_set_builder_merge(builder, set);
		return;
	}
	blt_members_open(&members, set, PG_INT64_MIN);
	while ((count = blt_next_members(&members, ids, lengthof(ids))) > 0)
		for (size_t i = 0; i < count; i++)
			blt_set_builder_add(builder, ids[i]);
	blt_check_set(set);
}

BltValue
blt_set_builder_view(BltSetBuilder *builder)
{
	MemoryContext caller = MemoryContextSwitchTo(builder->context);

	settle(builder);
	MemoryContextSwitchTo(caller);
	return blt_whole_set(builder->top->set);
}

/*
 * A new builder in the current context, with all that a group of a hash aggregation has kept or
 * spilled. The group stays as it is, since finishing all groups in place would take memory for all.
 */
static BltSetBuilder *
gather_group(const BltSetBuilder *group)
{
	BltSetBuilder *whole = blt_set_builder(group->op, CurrentMemoryContext);

	for (BltSetLevel *level = group->top; level != NULL; level = level->below)
	{
		BltValue set = blt_whole_set(level->set);

		blt_set_builder_merge(whole, &set);
	}
	if (group->window != NULL)
		push(whole, window_datum(group), false);
	for (uint32 i = 0; i < group->count; i++)
		blt_set_builder_add(whole, group->ids[i]);
	for (BltSpillLink link = group->spilled; link.size > 0;)
	{
		void *record = blt_spill_read(group->spill, &link);
		BltValue set = blt_whole_set(PointerGetDatum(record));

		blt_set_builder_add_set(whole, &set);
		pfree(record);
	}
	return whole;
}

Datum
blt_set_builder_result(BltSetBuilder *builder)
{
	BltValue set;

	/* A small group leaves nothing more in the builder's context. */
	if (builder->top == NULL && builder->window == NULL && builder->spilled.size == 0)
	{
		sort_ids(builder);
		return sorted_ids_datum(builder);
	}
	set = blt_set_builder_view(builder->spill != NULL ? gather_group(builder) : builder);
	return blt_copied_datum(&set);
}
