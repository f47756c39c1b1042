/* Any bytes as a leaf of the index. Its checksum is not in the way here. */
#include <stdlib.h>

#include "core/postings/leaf.h"
#include "test/unit/support.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

#define ROOM 4

static BltEntry entries[BLT_LEAF_MAX_ENTRIES];
static BltEntry again[BLT_LEAF_MAX_ENTRIES];

static void
check_find(const BltLeaf *leaf, size_t first)
{
	uint64_t tids[ROOM];
	size_t found = blt_leaf_find(leaf, entries[first], tids, ROOM);
	size_t wanted = 0;

	for (size_t i = first;
		 i < leaf->shape.count && entries[i].prefix == entries[first].prefix && wanted < ROOM; i++)
		CHECK(wanted < found && tids[wanted++] == entries[i].tid);
	CHECK(found == wanted);
}

/* Whatever was accepted can be written again, as a merge will do. */
static void
check_rewrite(size_t count, size_t room)
{
	BltLeafShape shape = blt_leaf_plan(entries, count, room);
	uint8_t *bytes = malloc(blt_leaf_size(&shape));
	BltLeaf leaf;

	blt_leaf_encode(&shape, entries, bytes);
	CHECK(blt_leaf_open(bytes, blt_leaf_size(&shape), &leaf) && blt_leaf_decode(&leaf, again));
	CHECK(memcmp(entries, again, shape.count * sizeof(BltEntry)) == 0);
	free(bytes);
}

int
LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	BltLeaf leaf;
	uint64_t tids[ROOM];
	uint64_t state = size;

	if (!blt_leaf_open(bytes, size, &leaf))
		return 0;

	/* A lookup does not decode the leaf first. */
	for (unsigned width = 0; width < BLT_ENTRY_BITS; width += 2)
	{
		BltEntry from = {leaf.shape.first_prefix + next_random(&state) % (UINT64_C(1) << width), 0};

		CHECK(blt_leaf_find(&leaf, from, tids, ROOM) <= ROOM);
		from.tid = blt_tid(leaf.shape.first_block + width, width);
		CHECK(blt_leaf_find(&leaf, from, tids, ROOM) <= ROOM);
	}
	if (!blt_leaf_decode(&leaf, entries))
		return 0;
	for (size_t i = 0; i < leaf.shape.count; i++)
		check_find(&leaf, i);
	check_rewrite(leaf.shape.count, size + BLT_LEAF_MIN_ROOM);
	return 0;
}
