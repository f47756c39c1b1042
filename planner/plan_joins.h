/* Finds the joins of a finished plan, and how each of them is run. */
#ifndef BLT_PLAN_JOINS_H
#define BLT_PLAN_JOINS_H

#include "nodes/plannodes.h"

typedef struct BltPlanJoin
{
	Join *join;
	bool runs_once;		 /* it is not rescanned with other parameters */
	bool is_read_to_end; /* unless the query itself is cut short */
	bool is_below_gather;
} BltPlanJoin;

typedef struct BltPlanJoins
{
	List *joins;	 /* each before those below it, from subplans too */
	List *initplans; /* every SubPlan that is run as one */
	int last_plan_node_id;
} BltPlanJoins;

extern BltPlanJoins blt_find_joins(PlannedStmt *statement, bool is_read_to_end);

#endif
