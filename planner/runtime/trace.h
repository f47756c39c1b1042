/* Tells the user, for each join of a plan, what filters it builds or why it builds none. */
#ifndef BLT_RUNTIME_TRACE_H
#define BLT_RUNTIME_TRACE_H

#include "planner/runtime/reading.h"

extern void blt_define_trace_setting(void);

/* This does nothing unless the statement is traced. The filters' nodes are not in its plan yet. */
extern void blt_trace_joins(const PlannedStmt *statement, const BltPlanJoins *found,
							const List *filters);

#endif
