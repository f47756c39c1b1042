/*
 * Whether an expression might raise an error for some values. A filter must not have such a one
 * computed for a row that it would not be computed for otherwise.
 */
#ifndef BLT_FAILURES_H
#define BLT_FAILURES_H

#include "nodes/plannodes.h"

extern bool blt_may_fail(Node *expression);

/* In the node, or in any below it. */
extern bool blt_plan_may_fail(Plan *plan);

#endif
