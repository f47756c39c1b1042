/*
 * Says whether something might raise an error for some values. A filter must not have it computed
 * for a row that it would not be computed for otherwise.
 */
#ifndef BLT_FAILURES_H
#define BLT_FAILURES_H

#include "nodes/pathnodes.h"
#include "nodes/plannodes.h"

extern bool blt_may_fail(Node *expression);

/*
 * date_trunc fails on the earliest timestamps, whose start it cannot represent. If the expression
 * is a call that has no other way to fail, this returns it with its argument raised to a constant
 * that is safe, and sets "least" to the call on that constant. Otherwise it returns NULL.
 */
extern Expr *blt_clamp_date_trunc(Expr *expression, Expr **least);

/* Makes GREATEST of two timestamps. */
extern Expr *blt_make_greatest(Expr *one, Expr *other);

/* Looks at the operator alone, and not at its arguments. */
extern bool blt_comparison_may_fail(const OpExpr *comparison);

/* Looks at the node, and at every node below it. */
extern bool blt_plan_may_fail(Plan *plan);

/* Does the same, but leaves out what this one CTE computes. */
extern bool blt_may_fail_around_cte(Plan *plan, int cte_id);

/*
 * Looks at all that goes into the joins of a query that is being planned. For a subquery, that
 * includes its outputs, and any row locks that it takes, which may wait or deadlock.
 */
extern bool blt_query_may_fail(PlannerInfo *root, bool is_subquery);

#endif
