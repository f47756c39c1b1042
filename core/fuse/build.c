/*
 * Building a binary fuse filter, by peeling. A slot that only one key has can be given whatever
 * that key needs, so the key is set aside, which may leave another slot with one key. If all keys
 * come off, their slots are filled in the opposite order. If not, the build takes another seed.
 */
#include "core/fuse/fuse.h"

/* Slots that are searched at a time. Peeling stays behind the search, and so within the cache. */
#define SEARCH_SLOTS 32768

/* Keys between the prefetch of a peeled hash and its use. */
#define LOOKAHEAD 48

/* Keys whose slots are all asked for before any is changed. */
#define GROUP_KEYS 64

#define YIELD_KEYS 16384

/* The keys that are still to be peeled, by slot, and the order of those that have been. */
typedef struct Graph
{
	uint64_t *hashes; /* the XOR of a slot's seeded hashes; or that of the key peeled from it */
	uint32_t *order;  /* the slots of the peeled keys, then a queue of slots to look at */
	uint8_t *degrees; /* how many keys a slot has */
} Graph;

static uint64_t
graph_size(uint64_t slots)
{
	return slots * sizeof(uint64_t) + (slots + 1) * sizeof(uint32_t) + slots;
}

static void
clear(void *bytes, size_t size)
{
	for (size_t done = 0; done < size; done += BLT_YIELD_BYTES)
		memset((uint8_t *) bytes + done, 0, blt_next_piece(done, size));
}

static Graph
empty_graph(void *scratch, size_t slots)
{
	Graph graph = {.hashes = scratch};

	graph.order = (uint32_t *) (graph.hashes + slots);
	graph.degrees = (uint8_t *) (graph.order + slots + 1);
	clear(graph.hashes, slots * sizeof(uint64_t));
	clear(graph.degrees, slots);
	return graph;
}

BLT_INLINE void
prefetch_slots(Graph graph, BltFuseSlots slots)
{
#pragma GCC unroll 3
	for (int j = 0; j < BLT_FUSE_ARITY; j++)
	{
		__builtin_prefetch(&graph.hashes[slots.at[j]]);
		__builtin_prefetch(&graph.degrees[slots.at[j]]);
	}
}

/* Returns false if a slot has more keys than it can count. Adds the seeded hashes to *sum. */
static bool
add_run(Graph graph, BltFuse fuse, BltHashRun run, uint64_t *sum)
{
	uint64_t total = *sum;
	bool wrapped = false;

	for (size_t done = 0; done < run.count; done += GROUP_KEYS)
	{
		size_t count = run.count - done < GROUP_KEYS ? run.count - done : GROUP_KEYS;
		uint64_t seeded[GROUP_KEYS];
		BltFuseSlots slots[GROUP_KEYS];

		if (done % YIELD_KEYS == 0)
			blt_yield();
		for (size_t i = 0; i < count; i++)
		{
			seeded[i] = blt_fuse_seeded(&fuse, run.hashes[done + i]);
			total += seeded[i];
			slots[i] = blt_fuse_slots(&fuse, seeded[i]);
			prefetch_slots(graph, slots[i]);
		}
		for (size_t i = 0; i < count; i++)
#pragma GCC unroll 3
			for (int j = 0; j < BLT_FUSE_ARITY; j++)
			{
				graph.hashes[slots[i].at[j]] ^= seeded[i];
				wrapped |= ++graph.degrees[slots[i].at[j]] == 0;
			}
	}
	*sum = total;
	return !wrapped;
}

/*
 * Peels the keys of the queue, which ends at "tail", and those that this frees in the first
 * "searched" slots. Returns the new number of peeled keys.
 *
 * A slot may lose its key to an earlier one of its group. No branch could predict that, so such a
 * slot is peeled like any other, of a key that has the hash zero and counts for nothing.
 */
static size_t
drain_queue(Graph graph, BltFuse fuse, size_t peeled, size_t tail, uint32_t searched)
{
	for (size_t head = peeled, groups = 1; head < tail; groups++)
	{
		BltFuseSlots slots[GROUP_KEYS];
		uint32_t owns[GROUP_KEYS];
		size_t count = 0;

		if (groups % (YIELD_KEYS / GROUP_KEYS) == 0)
			blt_yield();
		for (; count < GROUP_KEYS && head < tail; head++)
		{
			owns[count] = graph.order[head];
			count += graph.degrees[graph.order[head]];
		}
		for (size_t i = 0; i < count; i++)
		{
			slots[i] = blt_fuse_slots(&fuse, graph.hashes[owns[i]]);
			prefetch_slots(graph, slots[i]);
		}
		for (size_t i = 0; i < count; i++)
		{
			uint32_t own = owns[i];
			uint64_t seeded = graph.hashes[own];
			uint8_t has_key = graph.degrees[own];

			BLT_ASSERT(has_key == 1 || (has_key == 0 && seeded == 0));
			graph.order[peeled] = own;
			peeled += has_key;
#pragma GCC unroll 3
			for (int j = 0; j < BLT_FUSE_ARITY; j++)
			{
				uint32_t slot = slots[i].at[j];
				uint8_t degree = graph.degrees[slot] -= has_key;

				graph.hashes[slot] ^= seeded;
				graph.order[tail] = slot;
				tail += has_key & (degree == 1) & (slot < searched);
			}
			graph.hashes[own] = seeded;
		}
	}
	return peeled;
}

/* Returns how many keys came off. A slot is queued at most once, so the order has room. */
static size_t
peel(Graph graph, BltFuse fuse)
{
	uint32_t slots = (uint32_t) blt_fuse_slot_count(&fuse);
	size_t peeled = 0;

	for (uint32_t searched = 0; searched < slots;)
	{
		uint32_t end = slots - searched < SEARCH_SLOTS ? slots : searched + SEARCH_SLOTS;
		size_t tail = peeled;

		blt_yield();
		for (; searched < end; searched++)
		{
			graph.order[tail] = searched;
			tail += graph.degrees[searched] == 1;
		}
		peeled = drain_queue(graph, fuse, peeled, tail, searched);
	}
	return peeled;
}

/* A key's own slot is still zero at its turn, and no later turn writes to its other two. */
static void
assign_slots(uint8_t *array, Graph graph, BltFuse fuse, size_t keys)
{
	for (size_t i = keys; i-- > 0;)
	{
		uint32_t own = graph.order[i];
		uint64_t start = blt_fuse_slot_start(&fuse, own);
		uint64_t needed = blt_fuse_difference(&fuse, array, graph.hashes[own]);

		if (i % YIELD_KEYS == 0)
			blt_yield();
		if (i >= LOOKAHEAD)
			__builtin_prefetch(&graph.hashes[graph.order[i - LOOKAHEAD]]);
		blt_store64(array + start / 8, blt_load64(array + start / 8) | needed << start % 8);
	}
}

static void
write_meta(uint8_t *meta, const BltFuse *fuse, double fpr, uint64_t keys)
{
	blt_store32(meta + BLT_FUSE_AT_SEGMENTS, fuse->segments);
	blt_store32(meta + BLT_FUSE_AT_SEGMENT_LENGTH, fuse->segment_length);
	meta[BLT_FUSE_AT_FINGERPRINT_BITS] = (uint8_t) fuse->fingerprint_bits;
	blt_store64(meta + BLT_FUSE_AT_FPR, blt_double_bits(fpr));
	blt_store32(meta + BLT_FUSE_AT_KEYS, (uint32_t) keys);
	blt_store64(meta + BLT_FUSE_AT_SEED, fuse->seed);
}

/*
 * Tries seeds until one peels. The hashes are distinct and seeding keeps them so, which leaves each
 * attempt the same good chance, whatever the keys are.
 */
static void
fill_array(uint8_t *array, void *scratch, BltFuse *fuse, const BltHashRun *runs, size_t run_count,
		   size_t keys)
{
	for (uint64_t attempt = 1;; attempt++)
	{
		Graph graph = empty_graph(scratch, blt_fuse_slot_count(fuse));
		uint64_t sum = fuse->seed + attempt;
		bool counted = true;

		for (size_t i = 0; i < run_count; i++)
			counted &= add_run(graph, *fuse, runs[i], &sum);
		if (counted && peel(graph, *fuse) == keys)
		{
			assign_slots(array, graph, *fuse, keys);
			return;
		}

		/*
		 * It depends on all the keys, so that no fixed list of pairs spoils one seed after another.
		 */
		fuse->seed = blt_hash_integer((int64_t) sum);
	}
}

/* The shape's capacity, which sized the scratch memory, is the number of keys if there are any. */
static BltStatus
build(BltBuffer *body, const BltShape *shape, const BltHashRun *runs, size_t run_count)
{
	uint64_t keys = 0;
	BltFuse fuse;
	BltStatus status;

	for (size_t i = 0; i < run_count; i++)
		keys += runs[i].count;
	BLT_ASSERT(keys <= shape->capacity);
	fuse = blt_fuse_sized(shape->fpr, keys);
	status = blt_resize(body, blt_fuse_size(&fuse));
	if (status != BLT_OK)
		return status;
	if (keys > 0)
		fill_array(body->bytes + BLT_FUSE_META_BYTES, body->scratch, &fuse, runs, run_count, keys);
	write_meta(body->bytes, &fuse, shape->fpr, keys);
	return BLT_OK;
}

static uint64_t
body_size(const BltShape *shape)
{
	BltFuse fuse = blt_fuse_sized(shape->fpr, shape->capacity);

	return blt_fuse_size(&fuse);
}

static uint64_t
scratch_size(const BltShape *shape)
{
	BltFuse fuse = blt_fuse_sized(shape->fpr, shape->capacity);

	return graph_size(blt_fuse_slot_count(&fuse));
}

const BltFilterType blt_binary_fuse_type = {
	.reader = &blt_binary_fuse_reader,
	.body_size = body_size,
	.build = build,
	.scratch_size = scratch_size,
};
