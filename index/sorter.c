/*
 * The sort of a new index's entries, an external radix sort. Whenever memory is full, its entries
 * go to a temporary file as one batch, grouped by their leading byte. Each group is then gathered
 * from all batches and sorted by itself. A group that is still too large is divided again, by the
 * first byte in which its entries differ.
 *
 * Unlike tuplesort, this compares nothing, and need not know how many bits of each hash will count
 * until it has seen them all.
 */
#include "postgres.h"

#include "index/sorter.h"

#include "miscadmin.h"
#include "nodes/pg_list.h"
#include "storage/buffile.h"
#include "utils/memutils.h"

#include "core/postings/sorted.h"

#define DIGIT_BITS 8
#define GROUPS (1 << DIGIT_BITS)
#define FIRST_ROOM 1024

/* One memoryful of entries in a temporary file, ordered by group. */
typedef struct Batch
{
	uint64 first;			   /* its position in the file, in entries */
	uint32 starts[GROUPS + 1]; /* of each group, from there */
} Batch;

/* A temporary file of batches, whose entries are all grouped by the same digit. */
typedef struct Spill
{
	BltDigit digit;
	BufFile *file;
	List *batches;
	uint64 entries;
} Spill;

struct BltSorter
{
	MemoryContext context;
	BltEntry *entries;
	BltEntry *scratch;
	uint32 count;
	uint32 room;  /* of each array */
	uint32 limit; /* to which the room may grow */
	Spill spill;

	/* blt_sorter_finish sets these. */
	int bits;
	BltSortedCallback callback;
	void *state;
};

BltSorter *
blt_sorter_begin(size_t bytes)
{
	BltSorter *sorter = palloc0(sizeof(BltSorter));

	sorter->context = CurrentMemoryContext;
	sorter->limit = Max(Min(bytes / 2, MaxAllocSize) / sizeof(BltEntry), FIRST_ROOM);
	sorter->room = FIRST_ROOM;
	sorter->entries = palloc(FIRST_ROOM * sizeof(BltEntry));
	sorter->scratch = palloc(FIRST_ROOM * sizeof(BltEntry));
	sorter->spill.digit = blt_leading_digit((BltEntry){BLT_ENTRY_END - 1, 0}, DIGIT_BITS);
	return sorter;
}

/* Empties the sorter's memory into the file. */
static void
write_batch(BltSorter *sorter, Spill *spill)
{
	MemoryContext caller_context = MemoryContextSwitchTo(sorter->context);
	Batch *batch = palloc0(sizeof(Batch));
	uint32 next[GROUPS];

	for (uint32 i = 0; i < sorter->count; i++)
		batch->starts[blt_digit_of(spill->digit, sorter->entries[i]) + 1]++;
	for (int group = 0; group < GROUPS; group++)
	{
		next[group] = batch->starts[group];
		batch->starts[group + 1] += batch->starts[group];
	}
	for (uint32 i = 0; i < sorter->count; i++)
		sorter->scratch[next[blt_digit_of(spill->digit, sorter->entries[i])]++] =
			sorter->entries[i];

	if (spill->file == NULL)
		spill->file = BufFileCreateTemp(false);
	BufFileWrite(spill->file, sorter->scratch, sorter->count * sizeof(BltEntry));
	batch->first = spill->entries;
	spill->entries += sorter->count;
	spill->batches = lappend(spill->batches, batch);
	sorter->count = 0;
	MemoryContextSwitchTo(caller_context);
}

/* Makes room for at least one entry, by growing the arrays or else by writing a batch. */
static void
make_room(BltSorter *sorter)
{
	if (sorter->count == sorter->limit)
		write_batch(sorter, &sorter->spill);
	else if (sorter->count == sorter->room)
	{
		sorter->room = Min(2 * sorter->room, sorter->limit);
		pfree(sorter->scratch);
		sorter->entries = repalloc(sorter->entries, sorter->room * sizeof(BltEntry));
		sorter->scratch = MemoryContextAlloc(sorter->context, sorter->room * sizeof(BltEntry));
	}
}

void
blt_sorter_add(BltSorter *sorter, const BltEntry *entries, size_t count)
{
	for (size_t done = 0; done < count;)
	{
		size_t step;

		make_room(sorter);
		step = Min(count - done, sorter->room - sorter->count);
		memcpy(sorter->entries + sorter->count, entries + done, step * sizeof(BltEntry));
		sorter->count += step;
		done += step;
	}
}

/* Clears the bits that will not count. Doing so twice does no harm, as shifting them out would. */
static void
truncate_hashes(const BltSorter *sorter, BltEntry *entries, uint32 count)
{
	uint64 kept = ~UINT64_C(0) << (BLT_ENTRY_BITS - sorter->bits);

	for (uint32 i = 0; i < count; i++)
		entries[i].prefix &= kept;
}

/* Empties the sorter's memory into the callback. */
static void
emit(BltSorter *sorter)
{
	for (uint32 i = 0; i < sorter->count; i++)
		sorter->entries[i].prefix = blt_hash_prefix(sorter->entries[i].prefix, sorter->bits);
	sorter->callback(sorter->entries,
					 blt_entries_sort(sorter->entries, sorter->scratch, sorter->count),
					 sorter->state);
	sorter->count = 0;
}

static uint32
group_size(const Batch *batch, int group)
{
	return batch->starts[group + 1] - batch->starts[group];
}

/* Appends a batch's part of a group to the sorter's memory. */
static void
read_group(BltSorter *sorter, const Spill *spill, const Batch *batch, int group)
{
	BltEntry *entries = sorter->entries + sorter->count;
	uint32 count = group_size(batch, group);
	size_t size = count * sizeof(BltEntry);

	CHECK_FOR_INTERRUPTS();
	Assert(sorter->count + count <= sorter->room);
	if (count > 0 &&
		(BufFileSeek(spill->file, 0,
					 (off_t) ((batch->first + batch->starts[group]) * sizeof(BltEntry)),
					 SEEK_SET) != 0 ||
		 BufFileRead(spill->file, entries, size) != size))
		ereport(ERROR, errcode_for_file_access(),
				errmsg("could not read the temporary file of a bloomtype index build"));
	truncate_hashes(sorter, entries, count);
	sorter->count += count;
}

/* Returns the bits in which a group's entries differ. One entry stays in the sorter's memory. */
static BltEntry
differing_bits(BltSorter *sorter, const Spill *spill, int group)
{
	BltEntry in_any = {0, 0};
	BltEntry in_all = {~UINT64_C(0), ~UINT64_C(0)};
	ListCell *cell;

	foreach (cell, spill->batches)
	{
		read_group(sorter, spill, lfirst(cell), group);
		for (uint32 i = 0; i < sorter->count; i++)
		{
			in_any.prefix |= sorter->entries[i].prefix;
			in_any.tid |= sorter->entries[i].tid;
			in_all.prefix &= sorter->entries[i].prefix;
			in_all.tid &= sorter->entries[i].tid;
		}
		sorter->count = 0;
	}
	sorter->count = 1;
	return (BltEntry){in_any.prefix ^ in_all.prefix, in_any.tid ^ in_all.tid};
}

static void emit_spill(BltSorter *sorter, Spill *spill);

/*
 * Emits one group of a file in order. A group that fits in memory is sorted there. A larger one
 * goes to a file of its own, grouped by a later digit, unless all of its entries are the same.
 */
static void
emit_group(BltSorter *sorter, const Spill *spill, int group)
{
	Spill divided = {0};
	uint64 size = 0;
	ListCell *cell;

	foreach (cell, spill->batches)
		size += group_size(lfirst(cell), group);
	if (size > sorter->limit)
	{
		BltEntry differing = differing_bits(sorter, spill, group);

		if (differing.prefix == 0 && differing.tid == 0)
		{
			emit(sorter);
			return;
		}
		divided.digit = blt_leading_digit(differing, DIGIT_BITS);
		sorter->count = 0;
	}
	foreach (cell, spill->batches)
	{
		if (sorter->count + group_size(lfirst(cell), group) > sorter->limit)
			write_batch(sorter, &divided);
		read_group(sorter, spill, lfirst(cell), group);
	}
	emit_spill(sorter, &divided);
}

/* Emits what is in the file and in memory, and closes the file. */
static void
emit_spill(BltSorter *sorter, Spill *spill)
{
	if (spill->file == NULL)
	{
		emit(sorter);
		return;
	}
	write_batch(sorter, spill);
	for (int group = 0; group < GROUPS; group++)
		emit_group(sorter, spill, group);
	BufFileClose(spill->file);
	list_free_deep(spill->batches);
}

void
blt_sorter_finish(BltSorter *sorter, int bits, BltSortedCallback callback, void *state)
{
	Assert(bits >= DIGIT_BITS);
	sorter->bits = bits;
	sorter->callback = callback;
	sorter->state = state;
	emit_spill(sorter, &sorter->spill);
	pfree(sorter->entries);
	pfree(sorter->scratch);
	pfree(sorter);
}
