/* Collects a join's keys, and chooses the kind and size of their filter. */
#include "postgres.h"

#include "filter/key_filter_build.h"

#include "port/pg_bitutils.h"
#include "utils/memutils.h"

/* A Bloom filter of this size passes about one in 750 of the keys that it does not have. */
#define BLOOM_BYTES_PER_KEY 2

#define SMALL_BLOCK_BYTES ((size_t) 8192)

static dsa_pointer
allocate(BltKeyFilterBuild *build, MemoryContext memory, size_t size)
{
	if (build->area != NULL)
		return dsa_allocate_extended(build->area, size, DSA_ALLOC_HUGE);
	return (dsa_pointer) (uintptr_t) MemoryContextAllocHuge(memory, size);
}

static void *
address(const BltKeyFilterBuild *build, dsa_pointer pointer)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	return build->area != NULL ? dsa_get_address(build->area, pointer)
							   : (void *) (uintptr_t) pointer;
}

static void
release(BltKeyFilterBuild *build, dsa_pointer *pointer)
{
	if (DsaPointerIsValid(*pointer) && build->area != NULL)
		dsa_free(build->area, *pointer);
	else if (DsaPointerIsValid(*pointer))
		pfree(address(build, *pointer));
	*pointer = InvalidDsaPointer;
}

static void
lock(BltKeyFilterBuild *build)
{
	if (build->area != NULL)
		LWLockAcquire(&build->state->lock, LW_EXCLUSIVE);
}

static void
unlock(BltKeyFilterBuild *build)
{
	if (build->area != NULL)
		LWLockRelease(&build->state->lock);
}

void
blt_build_state_init(BltBuildState *state)
{
	*state = (BltBuildState){.least = PG_INT64_MAX, .greatest = PG_INT64_MIN};
	LWLockInitialize(&state->lock, LWTRANCHE_PARALLEL_HASH_JOIN);
}

void
blt_key_build_init(BltKeyFilterBuild *build, size_t limit, bool has_integers)
{
	blt_build_state_init(&build->private_state);
	blt_key_build_detach(build);
	build->memory = CurrentMemoryContext;
	build->chunk_memory = NULL;
	build->limit = limit;
	build->has_integers = has_integers;
}

void
blt_key_build_attach(BltKeyFilterBuild *build, BltBuildState *state, dsa_area *area)
{
	build->state = state;
	build->area = area;
	build->buffer.count = 0;
}

void
blt_key_build_detach(BltKeyFilterBuild *build)
{
	blt_key_build_attach(build, &build->private_state, NULL);
}

/* What each of the keys and the filter may take, with room for the buffer and for bookkeeping. */
static size_t
half_of_limit(const BltKeyFilterBuild *build)
{
	const size_t half = build->limit / 2;
	const size_t reserved = half / 64 + sizeof(BltKeyChunk);

	return half > reserved + BLT_BLOCK_BYTES ? half - reserved : BLT_BLOCK_BYTES;
}

static BltKeyFilter
bloom_shape(size_t bytes)
{
	return (BltKeyFilter){.bytes = Min(bytes / BLT_BLOCK_BYTES, PG_UINT32_MAX) * BLT_BLOCK_BYTES};
}

/*
 * A bitmap is exact and needs no hashing, so it is worth some more memory than a Bloom filter: much
 * more while it still fits the CPU's caches.
 */
static bool
suits_bitmap(const BltKeyFilterBuild *build, uint64 bytes)
{
	const uint64 keys = build->state->keys;
	const uint64 cache_bytes = (uint64) 2 << 20;

	return build->has_integers && bytes <= half_of_limit(build) &&
		   bytes <= SMALL_BLOCK_BYTES + Min(64 * keys, cache_bytes) + 4 * keys;
}

static uint64
bytes_of_span(const BltBuildState *state)
{
	return ((uint64) state->greatest - (uint64) state->least) / 8 + 1;
}

static BltKeyFilter
shape_for_all_keys(const BltKeyFilterBuild *build)
{
	const BltBuildState *state = build->state;

	if (state->keys == 0)
		return (BltKeyFilter){.is_bitmap = true, .bytes = 1};
	if (suits_bitmap(build, bytes_of_span(state)))
		return (BltKeyFilter){.is_bitmap = true,
							  .origin = state->least,
							  .mask = PG_UINT64_MAX,
							  .bytes = bytes_of_span(state)};
	return bloom_shape(
		Min(BLT_BLOCK_BYTES + state->keys * BLOOM_BYTES_PER_KEY, half_of_limit(build)));
}

static BltKeyFilter
shape_for_more_keys(const BltKeyFilterBuild *build)
{
	const size_t bytes = pg_prevpower2_64(half_of_limit(build));

	if (build->has_integers && bytes_of_span(build->state) <= bytes / 4)
		return (BltKeyFilter){.is_bitmap = true, .mask = (uint64) bytes * 8 - 1, .bytes = bytes};
	return bloom_shape(half_of_limit(build));
}

/* Frees the chunks, having added their keys to the filter unless that is NULL. */
static void
drain_chunks(BltKeyFilterBuild *build, BltKeyFilter *filter)
{
	BltBuildState *state = build->state;

	while (DsaPointerIsValid(state->chunks))
	{
		const dsa_pointer pointer = state->chunks;
		const BltKeyChunk *chunk = address(build, pointer);

		if (filter != NULL)
			blt_key_filter_add(filter, chunk->keys, chunk->count);
		state->chunks = chunk->next;
		if (build->area != NULL)
			dsa_free(build->area, pointer);
	}
	state->chunk_count = 0;
	if (build->chunk_memory != NULL)
		MemoryContextDelete(build->chunk_memory);
	build->chunk_memory = NULL;
}

static void
make_filter(BltKeyFilterBuild *build, BltKeyFilter shape)
{
	const dsa_pointer filter = allocate(build, build->memory, blt_key_filter_size(&shape));

	blt_key_filter_place(address(build, filter), &shape, NULL);
	drain_chunks(build, address(build, filter));
	build->state->filter = filter;
}

static void
keep_buffer(BltKeyFilterBuild *build)
{
	BltBuildState *state = build->state;

	/* A context of the small sizes gives each chunk a block of its own, so none is half empty. */
	if (build->area == NULL && build->chunk_memory == NULL)
		build->chunk_memory =
			AllocSetContextCreate(build->memory, "bloomtype join keys", ALLOCSET_SMALL_SIZES);
	build->buffer.next = state->chunks;
	state->chunks = allocate(build, build->chunk_memory, sizeof(BltKeyChunk));
	*(BltKeyChunk *) address(build, state->chunks) = build->buffer;
	state->chunk_count++;
}

void
blt_key_build_flush(BltKeyFilterBuild *build)
{
	BltBuildState *state = build->state;
	BltKeyChunk *buffer = &build->buffer;
	int64 least = PG_INT64_MAX;
	int64 greatest = PG_INT64_MIN;

	if (buffer->count == 0)
		return;
	for (size_t i = 0; i < buffer->count; i++)
	{
		least = Min(least, buffer->keys[i]);
		greatest = Max(greatest, buffer->keys[i]);
	}

	lock(build);
	state->keys += buffer->count;
	state->least = Min(state->least, least);
	state->greatest = Max(state->greatest, greatest);
	if (!DsaPointerIsValid(state->filter) &&
		(state->chunk_count + 1) * sizeof(BltKeyChunk) > half_of_limit(build) / 8 * 7)
		make_filter(build, shape_for_more_keys(build));
	if (DsaPointerIsValid(state->filter))
		blt_key_filter_add(address(build, state->filter), buffer->keys, buffer->count);
	else
		keep_buffer(build);
	unlock(build);
	buffer->count = 0;
}

void
blt_key_build_end_input(BltKeyFilterBuild *build, const char *values, size_t bytes)
{
	BltBuildState *state = build->state;

	blt_key_build_flush(build);
	lock(build);
	state->lacks_values |=
		values == NULL || state->value_bytes + bytes > blt_key_build_value_limit(build);
	if (!state->lacks_values && bytes > 0)
	{
		const dsa_pointer all = allocate(build, build->memory, bytes + state->value_bytes);

		memcpy(address(build, all), values, bytes);
		if (state->value_bytes > 0)
			memcpy((char *) address(build, all) + bytes, address(build, state->values),
				   state->value_bytes);
		release(build, &state->values);
		state->values = all;
		state->value_bytes += bytes;
	}
	unlock(build);
}

/* Makes the filter for keys that are all known, with their values if it has them. */
static void
make_whole_filter(BltKeyFilterBuild *build)
{
	BltBuildState *state = build->state;
	BltKeyFilter shape = shape_for_all_keys(build);

	shape.has_values = !state->lacks_values;
	shape.value_bytes = shape.has_values ? state->value_bytes : 0;
	make_filter(build, shape);
	if (shape.value_bytes > 0)
		memcpy(blt_key_filter_bits(address(build, state->filter)) + shape.bytes,
			   address(build, state->values), shape.value_bytes);
	release(build, &state->values);
}

const BltKeyFilter *
blt_key_build_finish(BltKeyFilterBuild *build)
{
	BltBuildState *state = build->state;
	BltKeyFilter *filter;

	Assert(build->buffer.count == 0);
	lock(build);
	if (!DsaPointerIsValid(state->filter))
		make_whole_filter(build);
	filter = address(build, state->filter);

	/* Only the first process to come writes, since the others may be probing by now. */
	if (filter->keys != state->keys)
	{
		filter->keys = state->keys;
		filter->least = state->least;
		filter->greatest = state->greatest;
	}
	unlock(build);
	return filter;
}

void
blt_key_build_reset(BltKeyFilterBuild *build)
{
	BltBuildState *state = build->state;

	drain_chunks(build, NULL);
	release(build, &state->filter);
	release(build, &state->values);
	blt_build_state_init(state);
	build->buffer.count = 0;
}
