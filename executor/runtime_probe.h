/*
 * One use of a runtime filter: a scan's filter whose source is a join.
 *
 * It samples the share of rows that it removes. While that is too small to pay, it is abandoned,
 * and is tried again at longer and longer intervals, because a table's keys are often clustered.
 */
#ifndef BLT_RUNTIME_PROBE_H
#define BLT_RUNTIME_PROBE_H

#include "executor/runtime_source.h"
#include "executor/scan_filter.h"

typedef struct BltProbeCounts
{
	uint64 tested;
	uint64 removed;
	bool is_abandoned;
	bool skipped_partition;
} BltProbeCounts;

typedef struct BltSharedProbe
{
	dsa_pointer_atomic copy;
	slock_t mutex; /* for the counts */
	BltProbeCounts counts;
} BltSharedProbe;

typedef struct BltRuntimeProbe
{
	BltScanFilter base;
	BltRuntimeSource *source;		/* NULL if the builder is not in this process's plan */
	const BltRuntimeFilter *filter; /* as of the last time that it was found ready */
	int64 rows_to_pass;				/* before it is tried again */
	BltProbeCounts counts;

	/* The counts at which the present sample began, and what it must reach. */
	uint64 sample_tested;
	uint64 sample_removed;
	float least_share;
	int64 interval;

	BltFilterPlan plan;
	BltRowKey key;
	List *awaited_joins;   /* the HashJoinState of each of the plan's that is in this process */
	BltKeyColumn *columns; /* if it probes pages */
	bool has_checked_bounds;
	bool rules_out_partition;

	BltSharedProbe *shared; /* below a Gather, while that has shared memory */
	BltCopyRequest request;
} BltRuntimeProbe;

extern void blt_probe_init(BltRuntimeProbe *probe, const BltFilterPlan *plan, ScanState *node);

/* Does a filter that is ready show that no row of the partition can match? */
extern bool blt_probe_rules_out_partition(BltRuntimeProbe *probe);

/* False if the row cannot match. */
extern bool blt_probe_tests_row(BltRuntimeProbe *probe, ExprContext *context, TupleTableSlot *row);

static inline bool
blt_probe_passes_row(BltRuntimeProbe *probe, ExprContext *context, TupleTableSlot *row)
{
	if (probe->rows_to_pass <= 0)
		return blt_probe_tests_row(probe, context, row);
	probe->rows_to_pass--;
	return true;
}

static inline void
blt_probe_rescan(BltRuntimeProbe *probe)
{
	probe->has_checked_bounds = false;
	probe->rules_out_partition = false;
}

/* The life of a Gather's shared memory. The leader initializes it and then attaches. */
extern void blt_shared_probe_init(BltSharedProbe *shared);
extern void blt_probe_attach(BltRuntimeProbe *probe, BltSharedProbe *shared, dsa_area *area);
extern void blt_probe_detach(BltRuntimeProbe *probe);

#endif
