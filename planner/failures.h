/*
 * Says whether something might raise an error for some values. A filter must not have it computed
 * for a row that it would not be computed for otherwise.
 */
#ifndef BLT_FAILURES_H
#define BLT_FAILURES_H

#include "nodes/pathnodes.h"
#include "nodes/plannodes.h"

extern bool blt_may_fail(Node *expression);

/* Looks at the node, and at every node below it. */
extern bool blt_plan_may_fail(Plan *plan);

/* Looks at all that goes into the joins of a query that is being planned, and maybe at its outputs.
 */
extern bool blt_query_may_fail(PlannerInfo *root, bool with_outputs);

#endif
