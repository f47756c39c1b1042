/* Corrects the row estimate of a join that has prefilters. */
#ifndef BLT_ESTIMATES_JOIN_ROWS_H
#define BLT_ESTIMATES_JOIN_ROWS_H

#include "nodes/pathnodes.h"

/*
 * Corrects the rows of a join and of its paths for the prefilters on its outer side. The planner's
 * join hook calls this for each pair of inputs, after their paths have been added.
 */
extern void blt_correct_join_rows(PlannerInfo *root, RelOptInfo *join, RelOptInfo *outer,
								  RelOptInfo *inner, const JoinPathExtraData *extra);

#endif
