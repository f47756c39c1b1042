/* A filter under construction, from keys in any order: the state of T_agg, and T_build's. */
#ifndef BLT_FILTER_BUILDER_H
#define BLT_FILTER_BUILDER_H

#include "filter/distinct_hashes.h"
#include "filter/spill.h"
#include "storage/result.h"

/* Hashes wait to be passed on together. A small group's few wait in the builder itself. */
#define BLT_FEW_WAITING 24

typedef struct BltBuilder
{
	uint64 *waiting;
	uint32 count;
	uint32 room;

	const BltFilterType *type;
	BltShape shape;
	BltFamily family; /* set it before the first hash is added */

	/* Hashes go on to the filter where its shape is known and order is of no account. */
	BltResult *filter;
	BltDistinctHashes set;

	/* Only in a hash aggregation. Once a builder has used the file, all its input goes there. */
	BltSpillFile *spill;
	BltSpillLink spilled_hashes;
	BltSpillLink spilled_builders;

	uint64 few[BLT_FEW_WAITING];
} BltBuilder;

/* Raises 54000 at once for a shape past the size limit. */
extern BltBuilder *blt_builder(const BltFilterType *type, const BltShape *shape,
							   MemoryContext context);

extern void blt_builder_flush(BltBuilder *builder);

static inline void
blt_builder_add(BltBuilder *builder, uint64 hash)
{
	Assert(builder->count <= builder->room);
	if (unlikely(builder->count == builder->room))
		blt_builder_flush(builder);
	builder->waiting[builder->count++] = hash;
}

/* The filter so far, in the current memory context. The builder can go on. */
extern Datum blt_builder_result(BltBuilder *builder, bool *warned);

/* For another process of the same build of the server. */
extern bytea *blt_builder_serialize(BltBuilder *builder);

/* The shape and family of a serialized builder. */
extern void blt_serialized_builder_peek(const bytea *serialized, BltShape *shape,
										BltFamily *family);

/* Adds the keys of a serialized builder of the same shape and family. */
extern void blt_builder_absorb(BltBuilder *builder, const bytea *serialized);

/* A filter with no keys, in the current memory context. */
extern void blt_start_empty(BltResult *result, const BltFilterType *type, const BltShape *shape,
							const BltFamily *family);

/* What T_empty() gives, and a union of no filters. */
extern Datum blt_default_empty(const BltFilterType *type);

#endif
