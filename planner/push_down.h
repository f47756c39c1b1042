/*
 * Pushes a runtime filter down one side of its join, as far as that is safe, and says where it is
 * to be probed.
 *
 * The rule is that only rows whose key the filter lacks may be removed, added or changed on the way
 * up to the join, which then discards them all. It must hold whether or not any probe removes a
 * given row, since a filter may be pending, abandoned or falsely positive.
 */
#ifndef BLT_PUSH_DOWN_H
#define BLT_PUSH_DOWN_H

#include "executor/runtime_plan.h"

/* What is known of the filter, and of the nodes between its join and some node below. */
typedef struct BltPushDown
{
	List *range_table;

	/* Every build gives the same keys, so a node may keep filtered rows over a rescan. */
	bool is_same_in_each_build;

	/* And so does each process's own build, so a node may hand filtered rows to another process. */
	bool is_same_in_each_process;

	/*
	 * It is built after the first row has reached the join, when every blocking node has been run.
	 */
	bool is_built_late;

	/* The key may be computed only for the rows that reach the join. */
	bool stays_at_join;

	/* There is row security or a security barrier, which only a leakproof key may pass. */
	bool needs_leakproof;

	/* The nodes above read every row, unless the query itself is cut short. */
	bool is_read_to_end;

	/*
	 * A node above may stop at a row that a probe would remove, and the scan would then run on. So
	 * probes must go below a node that reads all of its input first, and below nothing that may
	 * fail.
	 */
	bool needs_blocking;

	/* A node above has an expression that could fail on a row that the filter has changed. */
	bool may_fail;

	/* Removing a row saves more than it costs to compute and hash a key. */
	bool is_worth_hashing;

	bool is_below_gather;
} BltPushDown;

typedef struct BltPlacement
{
	Plan **node;
	bool probes_pages; /* in place of that node, and not above it */
	bool is_below_gather;
	BltFilterPlan probe;
} BltPlacement;

/*
 * Returns a list of BltPlacement, and changes nothing. The keys are in terms of the node's output.
 */
extern List *blt_push_down(Plan **node, BltFilterPlan probe, BltPushDown path);

#endif
