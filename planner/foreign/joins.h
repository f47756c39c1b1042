/*
 * A foreign scan sends its filters when it starts, and a hash join starts its outer side before it
 * builds, if that seems quicker. This has such a join build first, where it may.
 */
#ifndef BLT_FOREIGN_JOINS_H
#define BLT_FOREIGN_JOINS_H

#include "planner/foreign/scans.h"
#include "planner/runtime/reading.h"

/* If it changes a join, it finds the joins anew, since their sides are then read otherwise. */
extern void blt_build_before_foreign_scans(PlannedStmt *plan, BltPlanJoins *found,
										   const BltForeignScans *scans);

#endif
