/*
 * What an expression or a plan may do besides giving a result. One that has effects must be run on
 * just the rows that it would be run on without a filter.
 *
 * Effects are those of volatile functions, row locks and writes, also inside subplans, which
 * contain_volatile_functions does not enter. A rescanned hash join that depends on its last scan
 * counts too: to leave out one scan could make the next one start a side that it otherwise would
 * not.
 *
 * A foreign scan's rows are those of the moment at which it opens its cursor. So to start one
 * counts as well, for a caller who asks, if it is rescanned or lies in a subplan: with fewer rows
 * it could start later, and see writes that it otherwise would not.
 */
#ifndef BLT_EFFECTS_H
#define BLT_EFFECTS_H

#include "nodes/plannodes.h"

/* In each of these, "subplans" are the statement's. */
extern bool blt_expression_has_effects(Node *expression, List *subplans);

/* The parameters that a statement's initplans set. An initplan runs when one is first read. */
typedef struct BltInitplanParams
{
	Bitmapset *with_effects;
	Bitmapset *fixed; /* their initplans depend on nothing, and so run once at most */
	bool counts_foreign_scans;
} BltInitplanParams;

extern BltInitplanParams blt_initplan_params(List *initplans, List *subplans,
											 bool counts_foreign_scans);

extern bool blt_plan_has_effects(Plan *plan, bool is_rescanned, List *subplans,
								 const BltInitplanParams *params);

/* Does the statement write, or call a volatile function, which might? */
extern bool blt_statement_may_write(const PlannedStmt *statement);

/* Does the plan give the same rows whenever it is run with the same parameters, in any process? */
extern bool blt_plan_is_repeatable(Plan *plan);

#endif
