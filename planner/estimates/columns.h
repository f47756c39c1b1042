/* Splits a key into its columns, and follows those to the tables that they come from. */
#ifndef BLT_ESTIMATES_COLUMNS_H
#define BLT_ESTIMATES_COLUMNS_H

#include "nodes/pathnodes.h"

/* Returns the fields of a row key, or a list of any other key alone, without widening casts. */
extern List *blt_key_fields(Expr *key);

/*
 * Returns a column of a partition or an inheritance child as the table that the query names has it.
 * Any other column is returned as it is.
 */
extern Var *blt_in_top_parent(PlannerInfo *root, Var *column);

/*
 * Returns the equivalence class of a column, or of its parent's column, or NULL if there is none.
 */
extern EquivalenceClass *blt_class_of(PlannerInfo *root, Expr *expression);

/* Returns the members of a class that lie within these relations. The class may be NULL. */
extern List *blt_class_members(const EquivalenceClass *class, Relids relations);

/*
 * Returns the expression behind an output column of a planned subquery, or NULL if there is none.
 */
extern Expr *blt_subquery_output(const PlannerInfo *subquery, AttrNumber column);

/* Returns the origin of each expression, or NIL unless all can be traced to columns of tables. */
extern List *blt_origins(PlannerInfo *root, List *expressions);

/* Returns false only if both lists of origins are known, and they have no column in common. */
extern bool blt_origins_may_meet(List *some, List *others);

#endif
