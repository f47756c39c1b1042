/* What differs between PostgreSQL 14 and 18 for paths and plans. */
#ifndef BLT_COMPAT_PLANNER_H
#define BLT_COMPAT_PLANNER_H

#include "access/stratnum.h"
#include "nodes/extensible.h"
#include "nodes/plannodes.h"
#include "optimizer/cost.h"
#include "parser/parse_relation.h"

/* PostgreSQL 14 takes every custom scan to be able to project. */
#if PG_VERSION_NUM < 150000
#define CUSTOMPATH_SUPPORT_PROJECTION 0
#endif

/*
 * Might the node stop reading its input once a window function has passed some value? With
 * partitions it reads on.
 */
static inline bool
blt_window_may_stop(const WindowAgg *window)
{
#if PG_VERSION_NUM >= 150000
	return window->runCondition != NIL && window->partNumCols == 0;
#else
	return false;
#endif
}

static inline bool
blt_merges_in_rising_order(const MergeJoin *join)
{
#if PG_VERSION_NUM >= 180000
	return !join->mergeReversals[0];
#else
	return join->mergeStrategies[0] == BTLessStrategyNumber;
#endif
}

static inline bool
blt_path_is_disabled(const Path *path)
{
#if PG_VERSION_NUM >= 180000
	return path->disabled_nodes > 0;
#else
	return path->startup_cost >= disable_cost;
#endif
}

/* Returns the role whose rights to a table count, or InvalidOid for the current one. */
static inline Oid
blt_role_for_table(const PlannedStmt *plan, const RangeTblEntry *entry)
{
#if PG_VERSION_NUM >= 160000
	return entry->perminfoindex == 0
			   ? InvalidOid
			   : getRTEPermissionInfo(plan->permInfos, unconstify(RangeTblEntry *, entry))
					 ->checkAsUser;
#else
	return entry->checkAsUser;
#endif
}

/* Makes an Append that prunes nothing. */
static inline Append *
blt_make_append(void)
{
	Append *append = makeNode(Append);

#if PG_VERSION_NUM >= 180000
	append->part_prune_index = -1;
#endif
	return append;
}

/* Each of these is a type of join that a hash join can also run with its sides swapped. */
static inline bool
blt_is_right_anti_join(JoinType type)
{
#if PG_VERSION_NUM >= 160000
	return type == JOIN_RIGHT_ANTI;
#else
	return false;
#endif
}

static inline bool
blt_is_right_semi_join(JoinType type)
{
#if PG_VERSION_NUM >= 180000
	return type == JOIN_RIGHT_SEMI;
#else
	return false;
#endif
}

#endif
