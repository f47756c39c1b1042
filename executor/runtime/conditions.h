/*
 * The conditions under which a placement may remove rows, as they stand while the plan runs. The
 * planner has chosen them (see BltPlacement), and planner/README says why each is enough.
 */
#ifndef BLT_RUNTIME_CONDITIONS_H
#define BLT_RUNTIME_CONDITIONS_H

#include "executor/hashjoin.h"
#include "nodes/execnodes.h"

/* A rescan of the guard clears the first flag, and nothing clears the second. */
typedef struct BltGuard
{
	bool has_passed_untested; /* so no placement that depends on it may remove a row */
	bool is_relied_on;		  /* such a placement has removed one, so it must test every row */
} BltGuard;

typedef struct BltConditions
{
	List *joins;  /* of HashJoinState */
	List *guards; /* of BltGuard */
	bool awaits_full_run;
} BltConditions;

/*
 * Whether the plan that is now running was asked for all of its rows, and cannot be rewound;
 * executor/link.c keeps it.
 */
extern bool blt_is_full_run;

/*
 * A hash join sets hj_OuterNotEmpty when it has taken an outer row. That may be the row that it
 * read before it built an empty table, while workers below are still running. A parallel one never
 * sets it, but reads no outer row unless its table has rows.
 */
static inline bool
blt_conditions_hold(const BltConditions *conditions)
{
	ListCell *cell;

	foreach (cell, conditions->joins)
	{
		const HashJoinState *join = lfirst(cell);

		if ((join->hj_HashTable == NULL || !join->hj_OuterNotEmpty ||
			 join->hj_HashTable->totalTuples == 0) &&
			((HashState *) innerPlanState(join))->parallel_state == NULL)
			return false;
	}
	foreach (cell, conditions->guards)
		if (((BltGuard *) lfirst(cell))->has_passed_untested)
			return false;
	return blt_is_full_run || !conditions->awaits_full_run;
}

/* Whoever removes a row under these conditions calls this. */
static inline void
blt_rely_on_guards(const BltConditions *conditions)
{
	ListCell *cell;

	foreach (cell, conditions->guards)
		((BltGuard *) lfirst(cell))->is_relied_on = true;
}

#endif
