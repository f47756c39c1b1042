/* What the planner can tell of a filter before the query runs. */
#ifndef BLT_CONTENTS_H
#define BLT_CONTENTS_H

#include "nodes/pathnodes.h"

#include "core/value.h"

typedef struct BltContents
{
	double keys; /* distinct */
	double fpr;
	Const *constant; /* the filter itself, if it is known */

	/* The distinct values of the whole column that an aggregate takes its keys from, or zero. */
	double source_distinct;

	/* The columns of tables that an aggregate's keys are or equal (blt_origins), or NIL. */
	List *origins;
} BltContents;

/* Follows the expression into subqueries, to a constant or an aggregate. False if it finds none. */
extern bool blt_estimate_contents(PlannerInfo *root, const BltReader *reader, Node *filter,
								  BltContents *contents);

/*
 * The distinct values of a key in the whole of its table, or zero if that is not known. A row's
 * fields are taken to be independent, as the planner takes them when it estimates a join on them.
 */
extern double blt_distinct_in_table(PlannerInfo *root, Expr *key);

#endif
