/*
 * Offers the planner a hash join whose cost allows for its runtime filter. PostgreSQL charges a
 * sequential scan for every row, and so prefers index lookups where a filtered scan is much faster.
 */
#ifndef BLT_HASH_PATH_H
#define BLT_HASH_PATH_H

#include "nodes/pathnodes.h"

extern void blt_add_filtered_hash_paths(PlannerInfo *root, RelOptInfo *join, RelOptInfo *outer,
										RelOptInfo *inner, JoinType type, JoinPathExtraData *extra);

#endif
