/* Follows a key's columns to the tables that they come from, and to and from their partitions. */
#ifndef BLT_COLUMNS_H
#define BLT_COLUMNS_H

#include "nodes/pathnodes.h"

/* Is it ROW(...), or the whole row of a table? */
extern bool blt_key_has_fields(Expr *key);

/* The expressions of a row key's fields, or a list of the key alone. None has a widening cast. */
extern List *blt_key_fields(Expr *key);

/* The expression, and the members of its class (which may be NULL) that lie within "relations". */
extern List *blt_equal_expressions(Expr *expression, const EquivalenceClass *class,
								   Relids relations);

/* The class that a planned query has for an expression, or NULL. */
extern EquivalenceClass *blt_class_of(PlannerInfo *root, Expr *expression);

/* The columns of tables that these expressions are; NIL unless each can be traced to one. */
extern List *blt_origins(PlannerInfo *root, List *expressions);

/* False only if both lists of origins are known, and have no column in common. */
extern bool blt_origins_may_meet(List *some, List *others);

/* A key over a partitioned table or a UNION ALL, as its largest member has it. */
extern Expr *blt_key_in_largest_member(PlannerInfo *root, Expr *key);

/*
 * For a column of a partition, with this many distinct values: the share of the values that occur
 * here, out of those in all the partitions that are scanned. It is 1 for any other key.
 */
extern double blt_share_in_partition(PlannerInfo *root, Expr *key, double distinct);

#endif
