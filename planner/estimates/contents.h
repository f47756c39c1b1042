/* Tells what a filter will hold, before the query that builds it has run. */
#ifndef BLT_ESTIMATES_CONTENTS_H
#define BLT_ESTIMATES_CONTENTS_H

#include "nodes/pathnodes.h"

#include "core/value.h"

typedef struct BltContents
{
	double keys;	 /* the number of distinct keys */
	double fpr;		 /* the false positive rate */
	Const *constant; /* the filter itself, or NULL if it is yet to be built */

	/* The distinct values of the whole column that an aggregate takes its keys from, or zero. */
	double source_distinct;

	/* The columns of tables that an aggregate's keys are or equal (blt_origins), or NIL. */
	List *origins;
} BltContents;

/*
 * Follows a filter's expression into subqueries, to a constant or an aggregate, and describes that.
 * Returns false, and leaves "contents" alone, if it finds neither.
 */
extern bool blt_estimate_contents(PlannerInfo *root, const BltReader *reader, Node *filter,
								  BltContents *contents);

#endif
