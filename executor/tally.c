/* Walks a plan's state, and reads the counts of its builders and placements. */
#include "postgres.h"

#include "executor/tally.h"

#include "nodes/nodeFuncs.h"

#include "executor/foreign/scan.h"
#include "executor/runtime/builder_node.h"
#include "executor/runtime/filter_node.h"
#include "executor/scan_node.h"

typedef struct Walk
{
	BltFilterTally tally;
	Bitmapset *counted;	  /* by plan_node_id, since several nodes may share a subplan */
	Bitmapset *abandoned; /* by the filter's id */
} Walk;

static void
count_filters(const BltBuilderNode *builder, BltFilterTally *tally)
{
	for (int i = 0; i < builder->filter_count; i++)
	{
		tally->filters++;
		tally->filters_built += builder->filters[i].summary.is_built;
		tally->bytes += (int64) builder->filters[i].summary.bytes;
	}
}

static void
count_placements(const BltFilterNode *node, Walk *walk)
{
	bool skipped_partition = false;

	for (int i = 0; i < node->placement_count; i++)
	{
		const BltPlacementState *placement = &node->placements[i];

		walk->tally.rows_tested += (int64) placement->counts.tested;
		walk->tally.rows_removed += (int64) placement->counts.removed;
		skipped_partition |= placement->counts.skipped_partition;
		if (placement->counts.is_abandoned)
			walk->abandoned = bms_add_member(walk->abandoned, placement->plan.filter_id);
	}
	walk->tally.partitions_skipped += skipped_partition;
}

static bool
count_nodes(PlanState *node, void *context)
{
	Walk *walk = context;

	if (IsA(node, CustomScanState) || IsA(node, ForeignScanState))
	{
		const CustomScanMethods *methods =
			IsA(node, CustomScanState) ? ((CustomScan *) node->plan)->methods : NULL;

		if (bms_is_member(node->plan->plan_node_id, walk->counted))
			return false;
		walk->counted = bms_add_member(walk->counted, node->plan->plan_node_id);
		if (methods == &blt_builder_methods)
			count_filters((BltBuilderNode *) node, &walk->tally);
		else if (methods == &blt_probe_methods || methods == &blt_batch_scan_methods)
			count_placements((BltFilterNode *) node, walk);
		else
			walk->tally.partitions_skipped += blt_foreign_scan_skipped_partition(node);
	}
	return planstate_tree_walker(node, count_nodes, walk);
}

BltFilterTally
blt_tally_filters(PlanState *top)
{
	Walk walk = {{0}};

	count_nodes(top, &walk);
	walk.tally.filters_abandoned = bms_num_members(walk.abandoned);
	bms_free(walk.counted);
	bms_free(walk.abandoned);
	return walk.tally;
}
