/* Finds the joins of a finished plan, and tells how the nodes above each node will read it. */
#ifndef BLT_RUNTIME_READING_H
#define BLT_RUNTIME_READING_H

#include "nodes/plannodes.h"

/* How a node is read. False is the safe answer for runs_once and is_read_to_end. */
typedef struct BltReading
{
	bool runs_once; /* it is never rescanned */

	/*
	 * Once started, it is read to its end, provided that these hash joins above it find inner rows
	 * and, if so marked, that the executor is asked for all of the query's rows.
	 */
	bool is_read_to_end;
	List *stopping_joins;
	bool needs_full_run;

	/* If its rows came in another order, a node above that stops early would meet other rows. */
	bool order_matters;

	/* The same holds, but only until the stopping joins have found inner rows. */
	bool first_row_matters;

	bool is_below_gather;
} BltReading;

typedef struct BltPlanJoin
{
	Join *join;
	BltReading reading;
} BltPlanJoin;

typedef struct BltPlanJoins
{
	List *joins;	 /* each before those below it, from subplans too */
	List *initplans; /* every SubPlan that is run as one */
	List *cte_scans;
	int last_plan_node_id;
} BltPlanJoins;

extern BltPlanJoins blt_find_joins(PlannedStmt *statement);

/* Is the join sure to read all of its outer side, if the executor is asked for all rows? */
extern bool blt_reads_all_outer_rows(const BltPlanJoin *how);

/* Says whether the order matters to the nodes above, or to the expressions of this one. */
extern bool blt_order_matters_within(Plan *node, const BltReading *reading);

/* "reading" says how the parent is read. */
extern BltReading blt_reading_of_child(Plan *parent, const Plan *child, BltReading reading);

#endif
