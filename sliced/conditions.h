/* Gives a path's conditions the form in which the scan needs them. */
#ifndef BLT_SLICED_CONDITIONS_H
#define BLT_SLICED_CONDITIONS_H

#include "nodes/pathnodes.h"
#include "nodes/supportnodes.h"

/* Afterwards each index qual of the path is "filter @@> keys". Calling it again changes nothing. */
extern void blt_sliced_rewrite_conditions(PlannerInfo *root, IndexPath *path);

/* Answers the request for a probe that is written as a function, and whose filter is indexed. */
extern List *blt_sliced_quals_for_call(const SupportRequestIndexCondition *request, Expr *filter,
									   Expr *key);

#endif
