/* Counts the distinct values of a key, in a table and across its partitions. */
#ifndef BLT_ESTIMATES_DISTINCT_H
#define BLT_ESTIMATES_DISTINCT_H

#include "utils/selfuncs.h"

/* Returns the distinct values of a key in the whole of its table, or zero if that is not known. */
extern double blt_distinct_in_table(PlannerInfo *root, Expr *key);

/* Returns the distinct combinations of these fields in a scan or join that gives so many rows. */
extern double blt_distinct_among(PlannerInfo *root, List *fields, double rows);

/*
 * Returns a key over a partitioned table, an inheritance tree or a UNION ALL as the member with the
 * most rows has it. Any other key is returned as it is.
 */
extern Expr *blt_key_in_largest_member(PlannerInfo *root, Expr *key);

/*
 * Returns the share of a table's values that occur in one of its partitions or children, given that
 * member's column and its number of distinct values. The share is 1 for any other key.
 */
extern double blt_share_in_member(PlannerInfo *root, Expr *key, double distinct);

/* Finds the ends of an integer column's histogram. Returns false if it has none that we may see. */
extern bool blt_integer_range(PlannerInfo *root, Expr *key, double ends[2]);

#endif
