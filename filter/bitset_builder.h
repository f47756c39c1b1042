/*
 * Gathers ids, ranges and sets, in any order, into one bitset. Its memory follows the size of that
 * set, not the amount of input.
 */
#ifndef BLT_FILTER_BITSET_BUILDER_H
#define BLT_FILTER_BITSET_BUILDER_H

#include "core/bitset/bitset.h"
#include "filter/spill.h"

typedef struct BltSetBuilder
{
	/* Ids wait here to be sorted. Those before "swept" are known to lie outside the window. */
	int64_t *ids;
	uint32 count;
	uint32 swept;
	uint32 stop; /* the count at which to look at them again */
	uint32 room;

	/* A plain bitmap over where the ids have been dense, if anywhere. It spares the sort. */
	uint8 *window;
	int64 window_first; /* in words */
	uint64 window_words;

	/* Finished sets. Each is under half the size of the one below, so merging is balanced. */
	struct BltSetLevel *top;
	BltBitsetOp op;
	MemoryContext context;

	/* In a hash aggregation: where finished sets go once it is out of memory. Otherwise NULL. */
	BltSpillFile *spill;
	BltSpillLink spilled;
} BltSetBuilder;

/* A union takes ids and ranges too. An intersection or a symmetric difference takes only sets. */
extern BltSetBuilder *blt_set_builder(BltBitsetOp op, MemoryContext context);

extern void blt_set_builder_make_room(BltSetBuilder *builder);

static inline void
blt_set_builder_add(BltSetBuilder *builder, int64 id)
{
	if (unlikely(builder->count == builder->stop))
		blt_set_builder_make_room(builder);
	builder->ids[builder->count++] = id;
}

extern void blt_set_builder_add_range(BltSetBuilder *builder, int64 low, int64 high);
extern void blt_set_builder_add_set(BltSetBuilder *builder, BltValue *set);

/* For a set that others of its size will follow seldom, if at all: it is never taken apart. */
extern void blt_set_builder_merge(BltSetBuilder *builder, BltValue *set);

/* The set so far, good until the builder is next used. The builder must have no spill file. */
extern BltValue blt_set_builder_view(BltSetBuilder *builder);

/* The same as a Datum in the current memory context. The builder can go on. */
extern Datum blt_set_builder_result(BltSetBuilder *builder);

#endif
