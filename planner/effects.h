/*
 * What an expression or a plan may do besides giving a result. One that has effects must be run on
 * just the rows that it would be run on without a filter.
 *
 * Effects are those of volatile functions, row locks and writes, also inside subplans, which
 * contain_volatile_functions does not enter. A rescanned hash join that depends on its last scan
 * counts too: to leave out one scan could make the next one start a side that it otherwise would
 * not.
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
} BltInitplanParams;

extern BltInitplanParams blt_initplan_params(List *initplans, List *subplans);

extern bool blt_plan_has_effects(Plan *plan, bool is_rescanned, List *subplans,
								 const BltInitplanParams *params);

/* Does the plan give the same rows whenever it is run with the same parameters, in any process? */
extern bool blt_plan_is_repeatable(Plan *plan);

#endif
