/* The parts of a plan node, for which PostgreSQL has no walker. */
#ifndef BLT_PLAN_TREE_H
#define BLT_PLAN_TREE_H

#include "nodes/plannodes.h"

/* Where the node keeps each child, as a list of "Plan **". Subplans are not children. */
extern List *blt_plan_children(Plan *plan);

/* Every expression that the node itself evaluates. */
extern List *blt_plan_expressions(Plan *plan);

#endif
