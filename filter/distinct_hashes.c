/*
 * Keeps the distinct hashes of a build. New ones are appended, and from time to time are sorted and
 * merged with the rest, which spares the cache miss that a hash table would take for each.
 */
#include "postgres.h"

#include "filter/distinct_hashes.h"

#include "miscadmin.h"
#include "port/pg_bitutils.h"

#define LEAST_ROOM 16

/* From here on, each part is large enough that the allocator does not round its size up. */
#define SPLIT_AT ((uint64) 1024 * BLT_PARTS)

/* As many new hashes as can be sorted within the cache. */
#define BEST_TAIL (64 * 1024)

/* Insertion sort is for buckets no larger than this. Repeated or chosen keys make larger ones. */
#define SMALL_BUCKET 32

#define ST_SORT quicksort
#define ST_ELEMENT_TYPE uint64
#define ST_COMPARE(a, b) ((*(a) > *(b)) - (*(a) < *(b)))
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

static inline size_t
part_of(uint64 hash)
{
	return hash >> (64 - BLT_PART_BITS);
}

static inline uint32
add_sticking(uint32 a, uint32 b)
{
	return Min((uint64) a + b, PG_UINT32_MAX);
}

/*
 * Hashes are uniform, so one pass by their leading bits, after those that all of them share, leaves
 * each within a place or two of where it belongs.
 */
static void
sort_into(uint64 *restrict sorted, const uint64 *restrict hashes, size_t count, int shared_bits)
{
	int bits = pg_leftmost_one_pos64(count) + 1;
	size_t buckets = (size_t) 1 << bits;
	uint32 *ends = palloc0(buckets * sizeof(uint32));
	uint32 largest = 0;
	uint32 start = 0;

	for (size_t i = 0; i < count; i++)
		ends[hashes[i] << shared_bits >> (64 - bits)]++;
	for (size_t i = 0; i < buckets; i++)
	{
		uint32 size = ends[i];

		largest = Max(largest, size);
		ends[i] = start;
		start += size;
	}
	for (size_t i = 0; i < count; i++)
		sorted[ends[hashes[i] << shared_bits >> (64 - bits)]++] = hashes[i];

	start = 0;
	for (size_t i = 0; largest > SMALL_BUCKET && i < buckets; start = ends[i++])
		if (ends[i] - start > SMALL_BUCKET)
			quicksort(sorted + start, ends[i] - start);
	pfree(ends);

	/* The first step of each insertion is taken without a branch, and is mostly the last. */
	for (size_t i = 1; i < count; i++)
	{
		uint64 low = Min(sorted[i - 1], sorted[i]);
		size_t at = i - 1;

		sorted[i] = Max(sorted[i - 1], sorted[i]);
		for (; at > 0 && sorted[at - 1] > low; at--)
			sorted[at] = sorted[at - 1];
		sorted[at] = low;
	}
}

/* Keeps one of each of the sorted hashes, with its copies if wanted. Returns how many are left. */
static size_t
drop_repeats(uint64 *hashes, uint32 *copies, size_t count)
{
	uint64 previous = ~hashes[0];
	uint32 repeats = 0;
	size_t kept = 0;

	for (size_t i = 0; i < count; i++)
	{
		bool is_new = hashes[i] != previous;

		previous = hashes[i];
		kept += is_new;
		hashes[kept - 1] = previous;
		repeats = is_new ? 1 : repeats + 1;
		if (copies != NULL)
			copies[kept - 1] = repeats;
	}
	return kept;
}

static void *
resized(const BltDistinctHashes *set, void *memory, size_t size)
{
	return memory != NULL ? repalloc(memory, size) : MemoryContextAlloc(set->context, size);
}

static void
reserve(const BltDistinctHashes *set, BltHashPart *part, size_t room)
{
	if (room <= part->room)
		return;
	part->hashes = resized(set, part->hashes, room * sizeof(uint64));
	part->room = room;
}

/* From the top down, in place and with no branch on the data. Returns the first slot written. */
static pg_attribute_always_inline size_t
merge_downward(BltHashPart *part, const BltHashRun *run, size_t *untouched, bool with_copies)
{
	uint64 *hashes = part->hashes;
	uint32 *copies = part->copies;
	const BltHashRun from = *run;
	size_t ours = part->sorted;
	size_t theirs = from.count;
	size_t out = ours + theirs;

	while (ours > 0 && theirs > 0)
	{
		uint64 our = hashes[ours - 1];
		uint64 their = from.hashes[theirs - 1];

		hashes[--out] = Max(our, their);
		if (with_copies)
			copies[out] = add_sticking(copies[ours - 1] & -(uint32) (our >= their),
									   from.copies[theirs - 1] & -(uint32) (their >= our));
		ours -= our >= their;
		theirs -= their >= our;
	}
	memcpy(hashes, from.hashes, theirs * sizeof(uint64));
	if (with_copies)
		memcpy(copies, from.copies, theirs * sizeof(uint32));
	*untouched = ours + theirs;
	return out;
}

/* The part's unsorted hashes are overwritten. */
static void
merge_run(BltDistinctHashes *set, BltHashPart *part, const BltHashRun *run)
{
	bool with_copies = set->counts_copies;
	size_t end = part->sorted + run->count;
	size_t low_count;
	size_t high_start;

	CHECK_FOR_INTERRUPTS();
	reserve(set, part, end);
	if (with_copies)
	{
		part->copies = resized(set, part->copies, end * sizeof(uint32));
		high_start = merge_downward(part, run, &low_count, true);
	}
	else
		high_start = merge_downward(part, run, &low_count, false);

	/* Each hash that was on both sides has left a gap of one. */
	if (high_start > low_count)
	{
		memmove(part->hashes + low_count, part->hashes + high_start,
				(end - high_start) * sizeof(uint64));
		if (with_copies)
			memmove(part->copies + low_count, part->copies + high_start,
					(end - high_start) * sizeof(uint32));
	}
	end -= high_start - low_count;
	set->distinct += end - part->sorted;
	part->sorted = part->count = end;
}

static void
settle(BltDistinctHashes *set, BltHashPart *part)
{
	size_t count = part->count - part->sorted;
	uint64 *hashes;
	uint32 *copies;

	if (count == 0)
		return;
	hashes = palloc(count * (sizeof(uint64) + (set->counts_copies ? sizeof(uint32) : 0)));
	sort_into(hashes, part->hashes + part->sorted, count, part == &set->whole ? 0 : BLT_PART_BITS);
	copies = set->counts_copies ? (uint32 *) (hashes + count) : NULL;
	merge_run(set, part, &(BltHashRun){hashes, copies, drop_repeats(hashes, copies, count)});
	pfree(hashes);
}

/* A tail in proportion to the part keeps the cost of merging constant for each hash. */
static pg_noinline void
make_room(BltDistinctHashes *set, BltHashPart *part)
{
	size_t tail;

	settle(set, part);
	tail = Max(Min(part->sorted, BEST_TAIL), part->sorted / 2);
	if (part->room - part->sorted <= tail / 2)
		reserve(set, part, Max(part->sorted + tail, LEAST_ROOM));
}

static void
free_part(BltHashPart *part)
{
	if (part->hashes != NULL)
		pfree(part->hashes);
	if (part->copies != NULL)
		pfree(part->copies);
	*part = (BltHashPart){0};
}

static BltHashRun
run_of(const BltHashPart *part)
{
	return (BltHashRun){part->hashes, part->copies, part->sorted};
}

static void
add_run_to_parts(BltDistinctHashes *set, const BltHashRun *run)
{
	for (size_t start = 0, end = 0; start < run->count; start = end)
	{
		size_t index = part_of(run->hashes[start]);

		while (end < run->count && part_of(run->hashes[end]) == index)
			end++;
		settle(set, &set->parts[index]);
		merge_run(set, &set->parts[index],
				  &(BltHashRun){run->hashes + start,
								set->counts_copies ? run->copies + start : NULL, end - start});
	}
}

static void
split(BltDistinctHashes *set)
{
	BltHashRun run;

	settle(set, &set->whole);
	run = run_of(&set->whole);
	set->parts = MemoryContextAllocZero(set->context, BLT_PARTS * sizeof(BltHashPart));
	for (size_t i = 0; i < BLT_PARTS; i++)
		reserve(set, &set->parts[i], 2 * SPLIT_AT / BLT_PARTS);
	set->distinct = 0;
	add_run_to_parts(set, &run);
	free_part(&set->whole);
}

void
blt_distinct_hashes_init(BltDistinctHashes *set, bool counts_copies, MemoryContext context)
{
	*set = (BltDistinctHashes){.counts_copies = counts_copies, .context = context};
}

void
blt_distinct_hashes_add(BltDistinctHashes *set, const uint64 *hashes, size_t count)
{
	BltHashPart *parts;
	size_t part_mask;

	if (set->parts == NULL && set->distinct >= SPLIT_AT)
		split(set);
	parts = set->parts != NULL ? set->parts : &set->whole;
	part_mask = set->parts != NULL ? BLT_PARTS - 1 : 0;

	for (size_t i = 0; i < count; i++)
	{
		BltHashPart *part = &parts[part_of(hashes[i]) & part_mask];

		if (unlikely(part->count == part->room))
			make_room(set, part);
		part->hashes[part->count++] = hashes[i];
	}
}

void
blt_distinct_hashes_add_run(BltDistinctHashes *set, const BltHashRun *run)
{
	if (set->parts == NULL && set->distinct + run->count >= SPLIT_AT)
		split(set);
	if (set->parts != NULL)
		add_run_to_parts(set, run);
	else if (run->count > 0)
	{
		settle(set, &set->whole);
		merge_run(set, &set->whole, run);
	}
}

size_t
blt_distinct_hashes_runs(BltDistinctHashes *set, BltHashRun *runs)
{
	BltHashPart *parts = set->parts != NULL ? set->parts : &set->whole;
	size_t count = 0;

	for (size_t i = 0; i < (set->parts != NULL ? BLT_PARTS : 1); i++)
	{
		settle(set, &parts[i]);
		if (parts[i].sorted > 0)
			runs[count++] = run_of(&parts[i]);
	}
	return count;
}

void
blt_distinct_hashes_free(BltDistinctHashes *set)
{
	free_part(&set->whole);
	for (size_t i = 0; set->parts != NULL && i < BLT_PARTS; i++)
		free_part(&set->parts[i]);
}
