/* Which keys a partition can hold, so that its scan can be skipped if a filter has none of them. */
#ifndef BLT_PARTITION_BOUNDS_H
#define BLT_PARTITION_BOUNDS_H

#include "executor/runtime_plan.h"

/* Sets the range and values of a probe whose key is this one column, if the table bounds it. */
extern void blt_find_partition_bounds(Oid table, const Var *var, BltFilterPlan *probe);

#endif
