/*
 * A runtime filter as its builder holds it: when it may be used, and how workers come by it.
 *
 * A filter is ready only while it has every key of the rows that its join will match against.
 */
#ifndef BLT_RUNTIME_SOURCE_H
#define BLT_RUNTIME_SOURCE_H

#include "executor/row_key.h"
#include "filter/runtime_build.h"

/* In kB. */
extern int blt_runtime_filter_memory;

/* For EXPLAIN. Of several builds, it describes the one with the most keys. */
typedef struct BltFilterSummary
{
	bool is_built;
	bool is_exact;
	uint64 keys;
	size_t bytes;
} BltFilterSummary;

typedef struct BltSharedSource
{
	BltBuildState build;
	slock_t mutex; /* for the summary */
	BltFilterSummary summary;
} BltSharedSource;

/* A probe's request for a copy of the filter in the shared memory of a Gather below the join. */
typedef struct BltCopyRequest
{
	dsa_area *area;
	dsa_pointer_atomic *copy;
} BltCopyRequest;

typedef struct BltRuntimeSource
{
	const BltRuntimeFilter *filter; /* NULL until it is built */
	PlanState *builder;
	PlanState *holder; /* the node that keeps the builder's rows; the builder if none does */

	BltFilterPlan plan;
	BltRowKey key;
	BltSharedSource *shared; /* below a Gather, while that has shared memory */
	List *requests;
	bool missed_a_group; /* a probe with BLT_WHOLE_GROUPS has had to pass a row untested */
	BltFilterSummary summary;
	BltRuntimeBuild build;
} BltRuntimeSource;

extern void blt_source_init(BltRuntimeSource *source, const BltFilterPlan *plan,
							PlanState *builder);

/* Call it when this process has added its last key. */
extern void blt_source_end_input(BltRuntimeSource *source);

/* Call it when the builder is scanned anew. */
extern void blt_source_rescan(BltRuntimeSource *source);

extern const BltRuntimeFilter *blt_source_shared_filter(BltRuntimeSource *source);

/*
 * The filter, or NULL while it is pending. Only the join's own probes may ask.
 *
 * A node whose parameters have changed is not rescanned until it is next read, and a hash join may
 * read a probe first. So a filter is stale as soon as such a rescan is due.
 */
static inline const BltRuntimeFilter *
blt_source_filter(BltRuntimeSource *source)
{
	if (source->build.area != NULL)
		return source->filter != NULL ? source->filter : blt_source_shared_filter(source);
	return source->holder->chgParam == NULL && source->builder->chgParam == NULL ? source->filter
																				 : NULL;
}

/* The life of a Gather's shared memory. Only the leader initializes and reinitializes. */
extern void blt_shared_source_init(BltSharedSource *shared);
extern void blt_source_attach(BltRuntimeSource *source, BltSharedSource *shared, dsa_area *area);
extern void blt_source_reinitialize(BltRuntimeSource *source);
extern void blt_source_detach(BltRuntimeSource *source);

/* The copy is made once the filter is ready, if memory allows. Withdraw before the area goes. */
extern void blt_source_request_copy(BltRuntimeSource *source, BltCopyRequest *request);
extern void blt_source_withdraw_request(BltRuntimeSource *source, BltCopyRequest *request);

#endif
