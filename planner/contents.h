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
} BltContents;

/* Follows the expression into subqueries, to a constant or an aggregate. False if it finds none. */
extern bool blt_estimate_contents(PlannerInfo *root, const BltReader *reader, Node *filter,
								  BltContents *contents);

#endif
