/* A nested loop whose inner side looks each outer row up in one table, through an index. */
#ifndef BLT_RUNTIME_LOOKUP_H
#define BLT_RUNTIME_LOOKUP_H

#include "nodes/plannodes.h"

/* Returns the scan that does so, or NULL if the join is no such loop. */
extern Scan *blt_lookup_scan(const Join *join);

/* Returns the equalities that the join leaves to that scan, for the columns that it gives. */
extern List *blt_lookup_equalities(const Join *join);

/*
 * Makes a scan that gives every row that any of the loop's lookups could find. It has no parameter,
 * and nothing that may fail. The equalities are those between the loop's outer side and that scan.
 */
extern Plan *blt_scan_for_lookups(const Join *join, List **equalities);

#endif
