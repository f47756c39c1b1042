/* Tells what a whole statement or query allows runtime filters to do. legality.h has the rest. */
#ifndef BLT_RUNTIME_STATEMENT_H
#define BLT_RUNTIME_STATEMENT_H

#include "nodes/pathnodes.h"
#include "nodes/plannodes.h"

#include "planner/effects.h"
#include "planner/runtime/reading.h"

/* What the rules need to know of the whole statement. */
typedef struct BltStatement
{
	PlannedStmt *plan;
	BltInitplanParams params;
	BltInitplanParams strict_params; /* count foreign scans, even if the statement cannot write */
	bool may_write_foreign_tables;
	bool has_security; /* row security, or a view that is a security barrier */
	int last_guard_id;
	bool knows_effects;
	bool has_effects; /* as blt_statement_has_effects has found */
} BltStatement;

extern BltStatement blt_describe_statement(PlannedStmt *plan, List *initplans);

/* The first call walks the whole plan. */
extern bool blt_statement_has_effects(BltStatement *statement);

/* Could a volatile function elsewhere change what a stable one, such as current_setting, gives? */
extern bool blt_may_change_within_run(Node *expression, BltStatement *statement);

/* The same for this join, or for a part of the plan below it. */
extern bool blt_has_effects_in_join(Plan *part, const BltPlanJoin *how,
									const BltStatement *statement);

/*
 * Could a filter of this join put off a foreign scan's start? A caller that fetches the rows in
 * parts may write in between, so such a filter must await a run for all rows.
 */
extern bool blt_may_delay_foreign_scan(const BltPlanJoin *how, const BltStatement *statement);

/* May the planner be offered other ways to join this query's tables? */
extern bool blt_may_change_joins(PlannerInfo *root);

/* Has a hash join of the plan build its table before it reads an outer row. */
extern void blt_build_first(BltStatement *statement, Join *join);

#endif
