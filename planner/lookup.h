/* A nested loop whose inner side looks each outer row up in one table, through an index. */
#ifndef BLT_LOOKUP_H
#define BLT_LOOKUP_H

#include "nodes/plannodes.h"

/* The scan that does so, or NULL if the join is no such loop. */
extern Scan *blt_lookup_scan(const Join *join);

/* The equalities that the join leaves to that scan, for the columns that it gives. */
extern List *blt_lookup_equalities(const Join *join);

typedef struct BltLookupTable
{
	/*
	 * It gives every row that any lookup could find, and has no parameter and nothing that may
	 * fail.
	 */
	Plan *scan;
	double scan_work; /* see BltLoopPlan */
	List *equalities; /* between the loop's outer side and that scan */
} BltLookupTable;

extern BltLookupTable blt_lookup_table(const Join *join, List *range_table);

#endif
