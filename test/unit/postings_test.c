/* The index's sorted entries and leaves, against qsort and linear search. */
#include <stdlib.h>

#include "core/postings/leaf.h"
#include "core/postings/sorted.h"
#include "test/unit/support.h"

#define MOST 20000
#define PAGE_ROOM 8152

static BltEntry entries[MOST];
static BltEntry wanted[MOST];
static BltEntry scratch[2 * MOST];
static uint64_t state = 1;

static uint64_t
random_bits(unsigned bits)
{
	return next_random(&state) % (UINT64_C(1) << bits);
}

/* Each part has a random width, so that every extreme comes up: one key, one page, all 48 bits. */
static size_t
make_entries(void)
{
	size_t count = 1 + next_random(&state) % (MOST >> random_bits(3));
	unsigned prefix_bits = next_random(&state) % (BLT_ENTRY_BITS + 1);
	unsigned block_bits = next_random(&state) % 33;
	unsigned offset_bits = next_random(&state) % 12;
	uint64_t least_prefix = random_bits(BLT_ENTRY_BITS) >> prefix_bits << prefix_bits;
	uint64_t least_block = random_bits(32) >> block_bits << block_bits;

	for (size_t i = 0; i < count; i++)
		entries[i] = (BltEntry){
			least_prefix + random_bits(prefix_bits),
			blt_tid(least_block + random_bits(block_bits), 1 + random_bits(offset_bits))};
	return count;
}

static int
compare_entries(const void *a, const void *b)
{
	const BltEntry *x = a;
	const BltEntry *y = b;

	if (x->prefix != y->prefix)
		return x->prefix < y->prefix ? -1 : 1;
	return (x->tid > y->tid) - (x->tid < y->tid);
}

static void
test_sort(void)
{
	for (int round = 0; round < 150; round++)
	{
		size_t count = make_entries();
		size_t distinct = 1;

		memcpy(wanted, entries, count * sizeof(BltEntry));
		qsort(wanted, count, sizeof(BltEntry), compare_entries);
		for (size_t i = 1; i < count; i++)
			if (compare_entries(&wanted[i], &wanted[distinct - 1]) != 0)
				wanted[distinct++] = wanted[i];
		CHECK(blt_entries_sort(entries, scratch, count) == distinct);
		CHECK(memcmp(entries, wanted, distinct * sizeof(BltEntry)) == 0);
	}
}

/* Each entry is in the first set, the second or both. */
static void
test_unite_and_subtract(void)
{
	static BltEntry first[MOST];
	static BltEntry second[MOST];

	for (int round = 0; round < 50; round++)
	{
		size_t count = blt_entries_sort(entries, scratch, make_entries());
		size_t in_first = 0;
		size_t in_second = 0;
		size_t only_first = 0;

		for (size_t i = 0; i < count; i++)
		{
			uint64_t side = next_random(&state) % 3;

			if (side != 1)
				first[in_first++] = entries[i];
			if (side != 0)
				second[in_second++] = entries[i];
			else
				wanted[only_first++] = entries[i];
		}
		CHECK(blt_entries_unite(first, in_first, second, in_second, scratch) == count);
		CHECK(memcmp(scratch, entries, count * sizeof(BltEntry)) == 0);
		CHECK(blt_entries_subtract(first, in_first, second, in_second, scratch) == only_first);
		CHECK(memcmp(scratch, wanted, only_first * sizeof(BltEntry)) == 0);
	}
}

static void
check_find(const BltLeaf *leaf, BltEntry from)
{
	uint64_t tids[8];
	size_t found = blt_leaf_find(leaf, from, tids, 8);
	size_t matches = 0;

	for (size_t i = 0; i < leaf->shape.count && matches < 8; i++)
		if (entries[i].prefix == from.prefix && entries[i].tid >= from.tid)
			CHECK(matches < found && tids[matches++] == entries[i].tid);
	CHECK(found == matches);
}

static void
test_leaves(void)
{
	for (int round = 0; round < 300; round++)
	{
		size_t count = blt_entries_sort(entries, scratch, make_entries());
		size_t room = round % 3 == 0 ? BLT_LEAF_MIN_ROOM + random_bits(7) : PAGE_ROOM;
		BltLeafShape shape = blt_leaf_plan(entries, count, room);
		size_t size = blt_leaf_size(&shape);
		uint8_t *bytes = malloc(size);
		BltLeaf leaf;

		CHECK(shape.count >= 1 && shape.count <= count && size <= room);
		blt_leaf_encode(&shape, entries, bytes);
		CHECK(blt_leaf_open(bytes, size, &leaf) && blt_leaf_decode(&leaf, wanted));
		CHECK(memcmp(wanted, entries, shape.count * sizeof(BltEntry)) == 0);
		for (int i = 0; i < 20; i++)
		{
			BltEntry entry = entries[i == 0 ? shape.count - 1 : next_random(&state) % count];

			check_find(&leaf, entry);
			check_find(&leaf, (BltEntry){entry.prefix, 0});
			check_find(&leaf, (BltEntry){entry.prefix, entry.tid + 1});
			check_find(&leaf, (BltEntry){entry.prefix, entry.tid | UINT16_MAX});
			check_find(&leaf, (BltEntry){entry.prefix ^ 1, 0});
		}
		free(bytes);
	}
}

/* Whatever is left of a full leaf fits where that did. The ends matter most, so they go often. */
static void
test_subsets(void)
{
	for (int round = 0; round < 300; round++)
	{
		BltLeafShape whole =
			blt_leaf_plan(entries, blt_entries_sort(entries, scratch, make_entries()), PAGE_ROOM);
		uint64_t one_in = 1 + random_bits(next_random(&state) % 12);
		uint8_t bytes[PAGE_ROOM];
		size_t count = 0;
		BltLeafShape shape;
		BltLeaf leaf;

		for (size_t i = random_bits(1); i + random_bits(1) < whole.count; i++)
			if (next_random(&state) % one_in != 0)
				entries[count++] = entries[i];
		if (count == 0)
			continue;
		shape = blt_leaf_plan_subset(&whole, entries, count);
		CHECK(shape.count == count && blt_leaf_size(&shape) <= blt_leaf_size(&whole));
		blt_leaf_encode(&shape, entries, bytes);
		CHECK(blt_leaf_open(bytes, blt_leaf_size(&shape), &leaf) && blt_leaf_decode(&leaf, wanted));
		CHECK(memcmp(wanted, entries, count * sizeof(BltEntry)) == 0);
		check_find(&leaf, entries[next_random(&state) % count]);
	}
}

/* Ten million rows at 26 bits have a prefix in 6.7, and here 157 rows a page. */
static void
test_density(void)
{
	BltLeafShape shape;

	for (size_t i = 0; i < MOST; i++)
		entries[i] =
			(BltEntry){next_random(&state) % (MOST * 67 / 10),
					   blt_tid(next_random(&state) % 63695, 1 + next_random(&state) % 157)};
	shape = blt_leaf_plan(entries, blt_entries_sort(entries, scratch, MOST), PAGE_ROOM);
	CHECK(8192 * 8 < 30 * shape.count);
}

int
main(void)
{
	RUN(test_sort);
	RUN(test_unite_and_subtract);
	RUN(test_leaves);
	RUN(test_subsets);
	RUN(test_density);
	return finish_tests();
}
