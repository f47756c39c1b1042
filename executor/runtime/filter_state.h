/*
 * A runtime filter while its plan runs: when its keys may be used, and how workers come by them.
 * The builder node owns this state.
 *
 * A filter is ready only while it has every key of the rows that its join will match against. Until
 * then it is pending.
 */
#ifndef BLT_RUNTIME_FILTER_STATE_H
#define BLT_RUNTIME_FILTER_STATE_H

#include "executor/foreign/sent_keys.h"
#include "executor/runtime/conditions.h"
#include "executor/runtime/greatest_key.h"
#include "executor/runtime/key_values.h"
#include "filter/key_filter_build.h"

/* The setting, in kB. */
extern int blt_runtime_filter_memory;

/* What EXPLAIN shows. Of several builds, it describes the one with the most keys. */
typedef struct BltFilterSummary
{
	bool is_built;
	bool is_exact;
	uint64 keys;
	size_t bytes;
} BltFilterSummary;

/* The part that lies in the shared memory of a Gather above the builder. */
typedef struct BltSharedFilter
{
	BltBuildState build;
	size_t limit;  /* of the build's memory */
	slock_t mutex; /* for the rest */
	BltFilterSummary summary;

	/* Nothing makes the processes wait for a loop's filter, so they keep track of it here. */
	int processes;
	int scanners; /* are reading its table now */
	bool is_complete;
} BltSharedFilter;

/* A placement's request for a copy of the keys in the shared memory of a Gather below the join. */
typedef struct BltCopyRequest
{
	dsa_area *area;
	dsa_pointer_atomic *copy;
	BltConditions conditions; /* those above the Gather, which only the leader can see */
} BltCopyRequest;

/* What one process knows of a filter's keys. All of its placements there share this. */
typedef struct BltKnownKeys
{
	const BltKeyFilter *keys; /* NULL until they are all known */
	List *pruned_tables;	  /* what partitions.c has worked out from them */
} BltKnownKeys;

typedef struct BltRuntimeFilterState
{
	BltRuntimeFilter plan;
	BltRowKey key;
	BltKnownKeys known;
	PlanState *builder;
	PlanState *holder; /* the node that keeps the builder's rows; the builder if none does */

	BltSharedFilter *shared; /* NULL unless a Gather above has shared memory */
	List *waiting_requests;
	List *served_requests;
	BltFilterSummary summary;
	BltKeyValues values;
	BltGreatestKey *greatest; /* NULL unless the plan has an order for it */
	BltSentKeys *sent;		  /* NULL unless it has placements in foreign scans */
	BltKeyFilterBuild build;
} BltRuntimeFilterState;

/* Returns the bytes that the filter may take, with all that is kept for its sake. */
static inline double
blt_filter_memory(const BltRuntimeFilter *plan)
{
	return 1024.0 * blt_runtime_filter_memory * plan->memory_share;
}

/* The caller has filled in the plan and the key, and zeroed the rest. */
extern void blt_filter_begin(BltRuntimeFilterState *filter, PlanState *builder);

/* The builder calls these when it has added its last key, and when it is to start again. */
extern void blt_filter_end_input(BltRuntimeFilterState *filter);
extern void blt_filter_reset(BltRuntimeFilterState *filter);

static inline void
blt_filter_add_row(BltRuntimeFilterState *filter, ExprContext *context, TupleTableSlot *row)
{
	int64 key;

	if (!blt_row_key(&filter->key, context, row, &key))
		return;
	blt_key_build_add(&filter->build, key);
	if (unlikely(filter->greatest != NULL))
		blt_greatest_key_add(filter->greatest, &filter->key, context, row);
	if (unlikely(filter->sent != NULL))
		blt_sent_keys_add(filter->sent, context, row);
	if (filter->values.bytes.data != NULL)
		blt_key_values_add(&filter->values, &filter->key, context, row, key,
						   blt_key_build_value_limit(&filter->build));
}

/*
 * A process calls this before it runs the builder of a loop's filter, which it need not do if this
 * returns false. Processes that share the filter also share the scan of its table.
 */
extern bool blt_filter_begin_scan(BltRuntimeFilterState *filter);

/* Has some process begun that scan? This takes no lock, and so may be late to say so. */
static inline bool
blt_filter_scan_has_begun(const BltRuntimeFilterState *filter)
{
	const volatile BltSharedFilter *shared = filter->shared;

	return filter->build.area != NULL && (shared->scanners > 0 || shared->is_complete);
}

extern const BltKeyFilter *blt_filter_finish(BltRuntimeFilterState *filter);

/*
 * Returns the keys, or NULL while the filter is pending. Only the filter's placements may ask.
 *
 * A parallel hash join reads no outer row before every process has come to the end of the inner
 * rows. So when a placement asks for a shared filter, all keys are in and nobody need wait.
 *
 * A node whose parameters have changed is not rescanned until it is next read, and a hash join may
 * read its outer side first. So a filter is stale as soon as such a rescan is due.
 */
static inline const BltKeyFilter *
blt_filter_keys(BltRuntimeFilterState *filter)
{
	if (filter->build.area != NULL && filter->known.keys == NULL &&
		(!filter->plan.has_own_input || ((volatile BltSharedFilter *) filter->shared)->is_complete))
		return blt_filter_finish(filter);
	if (filter->build.area != NULL)
		return filter->known.keys;
	return filter->holder->chgParam == NULL && filter->builder->chgParam == NULL
			   ? filter->known.keys
			   : NULL;
}

/* These follow the life of a Gather's shared memory, which the leader initializes. */
extern void blt_shared_filter_init(BltSharedFilter *shared, const BltRuntimeFilterState *filter);
extern void blt_filter_attach(BltRuntimeFilterState *filter, BltSharedFilter *shared,
							  dsa_area *area);
extern void blt_filter_detach(BltRuntimeFilterState *filter);

/*
 * A request waits until blt_filter_serve_requests finds the filter ready and the request's
 * conditions met. It must be withdrawn before its area goes.
 */
extern void blt_filter_request_copy(BltRuntimeFilterState *filter, BltCopyRequest *request);
extern void blt_filter_serve_requests(BltRuntimeFilterState *filter);
extern void blt_filter_withdraw_request(BltRuntimeFilterState *filter, BltCopyRequest *request);

#endif
