/* Chooses the runtime filters of a finished plan, and their placements. */
#ifndef BLT_RUNTIME_CHOOSE_H
#define BLT_RUNTIME_CHOOSE_H

#include "planner/foreign/scans.h"
#include "planner/runtime/indexes.h"
#include "planner/runtime/reading.h"

/* Returns a list of BltRuntimeFilter, each with a placement or more. It changes nothing. */
extern List *blt_choose_filters(PlannedStmt *plan, const BltPlanJoins *found, BltTables *tables,
								BltForeignScans *scans);

#endif
