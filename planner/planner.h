/* What the planner is told of probes in SQL and of runtime filters. */
#ifndef BLT_PLANNER_H
#define BLT_PLANNER_H

#include "planner/probe_call.h"

/* Installs the hooks, for a list of types that ends with NULL. */
extern void blt_planner_init(const BltProbeFunctions *const *types);

#endif
