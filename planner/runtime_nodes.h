/* Puts the nodes that build and probe runtime filters into a finished plan. */
#ifndef BLT_RUNTIME_NODES_H
#define BLT_RUNTIME_NODES_H

#include "executor/runtime_plan.h"

/*
 * Each returns the node of that kind which stands in "place", having put it there if none does yet.
 * Replace sequential scans first, then insert probes, and builders last. An inserted node takes the
 * id that follows the last one.
 */
extern CustomScan *blt_replace_seq_scan(Plan **place, bool is_below_gather);
extern CustomScan *blt_insert_probe(Plan **place, bool is_below_gather, int *last_plan_node_id);
extern CustomScan *blt_insert_builder(Plan **place, bool is_below_gather, int *last_plan_node_id);

/* Puts a node on the loop's outer side, after its probes, that runs this builder when that pays. */
extern void blt_insert_loop_node(Join *loop, Plan *builder, const BltLoopPlan *plan,
								 int *last_plan_node_id);

#endif
