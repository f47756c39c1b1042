/*
 * How a plan describes runtime filters. Two kinds of CustomScan carry the descriptions.
 *
 * A builder passes on the rows of its child, and builds filters of their keys. A probe gives only
 * the rows that its filters may have. It either has a child, or stands in for a sequential scan.
 */
#ifndef BLT_RUNTIME_PLAN_H
#define BLT_RUNTIME_PLAN_H

#include "nodes/extensible.h"

#define BLT_BUILDER_NAME "BloomtypeRuntimeFilter"
#define BLT_PROBE_NAME "BloomtypeProbe"
#define BLT_LOOP_NAME "BloomtypeLoopFilter"

/* Shares of bloomtype.runtime_filter_memory are in parts of this. */
#define BLT_ALL_MEMORY (1 << 24)

typedef enum BltFilterFlags
{
	/* In a builder: each process sees only some of the keys, as under Parallel Hash. */
	BLT_SHARED_BUILD = 1 << 0,

	/* In a builder: its rows are the same in each scan, until a parameter changes. */
	BLT_KEPT_OVER_RESCANS = 1 << 1,

	/* In a probe: there is a Gather between it and the builder. */
	BLT_BELOW_GATHER = 1 << 2,

	/* In a probe: it must remove all the rows of a key or none, or a group would be cut short. */
	BLT_WHOLE_GROUPS = 1 << 3,

	/* In a probe: it is used however few rows it removes. */
	BLT_NEVER_ABANDONED = 1 << 4
} BltFilterFlags;

typedef struct BltFilterPlan
{
	int id; /* from 1, and the same in the builder and its probes */
	int flags;
	int memory_share;

	/* For each column of the key. Vars are the child's output, or else columns of the table. */
	List *keys;
	List *hash_functions; /* InvalidOid for an integer */
	List *collations;

	/* What a partition's bounds say of its keys, as keys/join_key.h gives them: bigint Consts. */
	List *range;  /* the least and the greatest, or NIL */
	List *values; /* every one, or NIL */

	/* The plan_node_id of each hash join that must have a hash table before the probe is used. */
	List *awaited_joins;
} BltFilterPlan;

extern void blt_add_filter_plan(CustomScan *node, const BltFilterPlan *filter);
extern BltFilterPlan blt_get_filter_plan(const CustomScan *node, int index);

static inline int
blt_count_filter_plans(const CustomScan *node)
{
	return list_length(node->custom_exprs);
}

/*
 * Every node of ours below a Gather is parallel-aware, because only such a node is given shared
 * memory. This tells whether a probe also shares out its table's pages.
 */
extern void blt_set_parallel_scan(CustomScan *probe, bool is_parallel);
extern bool blt_is_parallel_scan(const CustomScan *probe);

/* A third kind of node says when a nested loop's builder is run (see loop_node.h). */
typedef struct BltLoopPlan
{
	double scan_work;	 /* of the builder's scan, in rows; at 0 it is run after the first lookup */
	bool is_read_to_end; /* the loop is */
} BltLoopPlan;

extern void blt_set_loop_plan(CustomScan *node, const BltLoopPlan *loop);
extern BltLoopPlan blt_get_loop_plan(const CustomScan *node);

#endif
