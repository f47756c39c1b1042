/*
 * Says whether a join may read its two sides in another order than PostgreSQL would, so that a
 * filter is ready in time. planner/README derives these rules from the third promise.
 */
#ifndef BLT_RUNTIME_SIDE_ORDER_H
#define BLT_RUNTIME_SIDE_ORDER_H

#include "executor/runtime/filter.h"
#include "planner/runtime/reading.h"
#include "planner/runtime/statement.h"

/*
 * May this hash join build its table before it reads an outer row? That is a change of plan, which
 * blt_build_first makes. It must come before the join's first position is asked for.
 */
extern bool blt_may_build_first(const BltPlanJoin *how, const BltStatement *statement);

/*
 * May this join drop the outer row that it reads before it builds, and start that side again? That
 * too is a change of plan, which executor/foreign/restart.h makes.
 */
extern bool blt_may_restart(const BltPlanJoin *how, const BltStatement *statement);

/*
 * Says whether the join can instead read its outer side ahead, and filter its inner side. That is a
 * change of plan. The first reads no catalog, and sets what blt_find_build_side does.
 */
extern bool blt_can_read_ahead(const BltPlanJoin *how, BltRuntimeFilter *filter);
extern bool blt_may_read_ahead(const BltPlanJoin *how, const BltStatement *statement);

#endif
