/*
 * Builds a runtime filter within a limit of memory, in one process or in several at once.
 *
 * Estimates of a join's rows are often far out, so the keys are kept until all are known, and the
 * filter is then chosen and sized for them. They may take half of the limit. If there are more,
 * they go into a filter that takes the other half.
 */
#ifndef BLT_KEY_FILTER_BUILD_H
#define BLT_KEY_FILTER_BUILD_H

#include "storage/lwlock.h"
#include "utils/dsa.h"
#include "utils/memutils.h"

#include "filter/key_filter.h"

/* With the rest of a chunk, 2 kB. */
#define BLT_CHUNK_KEYS 254

typedef struct BltKeyChunk
{
	dsa_pointer next;
	size_t count;
	int64 keys[BLT_CHUNK_KEYS];
} BltKeyChunk;

/* What the processes of one build have in common. Without an area, its pointers are addresses. */
typedef struct BltBuildState
{
	LWLock lock;
	uint64 keys;
	int64 least;
	int64 greatest;
	dsa_pointer chunks;
	size_t chunk_count;
	dsa_pointer filter;

	/* The values that processes have handed in, unless one of them had too many. */
	dsa_pointer values;
	size_t value_bytes;
	bool lacks_values;
} BltBuildState;

typedef struct BltKeyFilterBuild
{
	BltBuildState *state;
	dsa_area *area; /* NULL unless the state is shared */
	BltBuildState private_state;
	MemoryContext memory;
	MemoryContext chunk_memory;

	size_t limit;
	bool has_integers; /* and not hashes */
	BltKeyChunk buffer;
} BltKeyFilterBuild;

/* Begins a build in this process alone, in the current memory context. */
extern void blt_key_build_init(BltKeyFilterBuild *build, size_t limit, bool has_integers);

/* One process calls the first on the shared state, and then all call the second. */
extern void blt_build_state_init(BltBuildState *state);
extern void blt_key_build_attach(BltKeyFilterBuild *build, BltBuildState *state, dsa_area *area);
extern void blt_key_build_detach(BltKeyFilterBuild *build);

/* Passes on the keys in this process's buffer. */
extern void blt_key_build_flush(BltKeyFilterBuild *build);

/* Returns the most bytes that the values of the keys may take. */
static inline size_t
blt_key_build_value_limit(const BltKeyFilterBuild *build)
{
	return Min(build->limit / 16, MaxAllocSize / 4);
}

/*
 * Each process calls this after its last key, with the values of its keys, or NULL if it has none.
 */
extern void blt_key_build_end_input(BltKeyFilterBuild *build, const char *values, size_t bytes);

static inline void
blt_key_build_add(BltKeyFilterBuild *build, int64 key)
{
	BltKeyChunk *buffer = &build->buffer;

	if (buffer->count > 0 && buffer->keys[buffer->count - 1] == key)
		return;
	if (unlikely(buffer->count == BLT_CHUNK_KEYS))
		blt_key_build_flush(build);
	buffer->keys[buffer->count++] = key;
}

/*
 * Any process may call it, once all have ended their input. The filter lasts until the build is
 * reset.
 */
extern const BltKeyFilter *blt_key_build_finish(BltKeyFilterBuild *build);

/* Forgets every key. No other process may be using the state. */
extern void blt_key_build_reset(BltKeyFilterBuild *build);

#endif
