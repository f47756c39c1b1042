/*
 * Offers the planner a hash join whose cost allows for its runtime filter. PostgreSQL charges a
 * sequential scan for every row, and so prefers index lookups where a filtered scan is much faster.
 *
 * The join's outer path is a CustomPath, which becomes a scan node. That node has a claim on the
 * filter: choose.c gives it one without asking again whether it pays.
 */
#ifndef BLT_RUNTIME_HASH_PATH_H
#define BLT_RUNTIME_HASH_PATH_H

#include "nodes/pathnodes.h"
#include "nodes/plannodes.h"

/* What is known of the statement that is being planned. It starts out zeroed. */
typedef struct BltOffers
{
	PlannerInfo *root; /* the last query that was found able or unable to change its joins */
	bool may_change_joins;
} BltOffers;

extern void blt_offer_hash_paths(BltOffers *offers, PlannerInfo *root, RelOptInfo *join,
								 RelOptInfo *outer, RelOptInfo *inner, JoinType type,
								 JoinPathExtraData *extra);

/* Is the node the outer side of such a join? */
extern bool blt_counts_on_filter(const Plan *node);

#endif
