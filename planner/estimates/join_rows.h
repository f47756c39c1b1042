/*
 * A prefilter drops the rows that its join would drop, but the planner takes the two as
 * independent. Left alone, a few prefilters bring a join's estimate down to one row, and the plan
 * above it to nested loops.
 */
#ifndef BLT_JOIN_ROWS_H
#define BLT_JOIN_ROWS_H

#include "nodes/pathnodes.h"

/* Takes the prefilters' selectivity back out of the join's rows. Repeating it changes nothing. */
extern void blt_correct_join_rows(PlannerInfo *root, RelOptInfo *join, RelOptInfo *outer,
								  RelOptInfo *inner, const JoinPathExtraData *extra);

#endif
