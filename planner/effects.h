/*
 * What an expression or a plan may do besides giving a result. One that has effects must be run on
 * just the rows that it would be run on without a filter. Effects are those of volatile functions,
 * row locks and writes, also inside subplans, which contain_volatile_functions does not enter.
 */
#ifndef BLT_EFFECTS_H
#define BLT_EFFECTS_H

#include "nodes/plannodes.h"

/* "subplans" are the statement's. */
extern bool blt_expression_has_effects(Node *expression, List *subplans);

/* "params" are the results of initplans that have effects, which run when they are first read. */
extern bool blt_plan_has_effects(Plan *plan, List *subplans, const Bitmapset *params);

#endif
