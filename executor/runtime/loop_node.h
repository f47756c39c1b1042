/*
 * The plan node that decides when a nested loop's runtime filter is built. It stands on the loop's
 * outer side, and passes on the rows of its first child. Its second child is a builder over a scan
 * of the whole table in which the loop looks those rows up.
 *
 * That scan is run only once the lookups that found nothing show that it will pay, so the decision
 * does not rest on the planner's estimate of the outer rows. In a parallel plan, the first process
 * to decide on it begins the scan, and the others join in at their next row.
 */
#ifndef BLT_RUNTIME_LOOP_NODE_H
#define BLT_RUNTIME_LOOP_NODE_H

#include "nodes/execnodes.h"
#include "nodes/extensible.h"

extern const CustomScanMethods blt_loop_methods;

/* Tells the node of the loop above it. Until then it builds nothing. */
extern void blt_loop_node_link(PlanState *node, NestLoopState *loop);

#endif
