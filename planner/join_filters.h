/* Decides which runtime filters one join builds, and where each of them is probed. */
#ifndef BLT_JOIN_FILTERS_H
#define BLT_JOIN_FILTERS_H

#include "planner/plan_joins.h"
#include "planner/push_down.h"

typedef struct BltStatementFacts
{
	PlannedStmt *statement;
	Bitmapset *params_with_effects; /* see effects.h */
	bool has_security;				/* row security, or a view that is a security barrier */
	bool is_forced;					/* a filter goes wherever one is legal */
} BltStatementFacts;

typedef struct BltJoinFilter
{
	Plan **build_input; /* the node whose rows have the keys */
	bool is_below_gather;
	BltFilterPlan build; /* with no id or memory yet */
	List *placements;	 /* at least one */

	/* For a nested loop that looks rows up, the input is a scan that is not in the plan yet. */
	Join *loop;
	BltLoopPlan loop_plan;
} BltJoinFilter;

extern bool blt_filter_may_pay(Cost probe_side_cost, double keys);

/* A quick test of the join's type and costs, which reads no catalog. */
extern bool blt_join_may_filter(const BltPlanJoin *join, bool is_forced);

/* For a join that may filter, it returns a list of BltJoinFilter, and changes nothing. */
extern List *blt_choose_join_filters(const BltPlanJoin *join, const BltStatementFacts *facts);

#endif
