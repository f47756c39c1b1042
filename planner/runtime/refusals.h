/*
 * Notes why a join gets no filter, for the trace. Each reason is noted by the code that decides, so
 * that the trace cannot tell of a rule that did not apply. Nothing is noted while the trace is off.
 */
#ifndef BLT_RUNTIME_REFUSALS_H
#define BLT_RUNTIME_REFUSALS_H

#include "nodes/pathnodes.h"
#include "nodes/plannodes.h"

#include "planner/runtime/reasons.h"

/* The setting. */
extern bool blt_trace_runtime_filters;

/* The notes on the statement that is being planned, or NULL if it is not traced. */
typedef struct BltRefusals BltRefusals;
extern BltRefusals *blt_refusals;

/* Starts a statement's notes. It returns those of any outer one, which the caller must put back. */
extern BltRefusals *blt_begin_refusals(void);

/* Each function that notes a reason returns false, so that it can end a chain of conditions. */

/* The first reason for a join stands. It is shown only if the join is left with no filter. */
extern bool blt_refuse_join(const Join *join, BltReason reason);

/* This one overrides those before it, for a join that had been given a filter. */
extern bool blt_refuse_after_all(const Join *join, BltReason reason);

/* This is for a position at that node, where the join's filter is not placed. */
extern bool blt_refuse_position(const Join *join, const Plan *node, BltReason reason);

/*
 * The filters of the join that was last named to blt_note_join do not go below that node, or below
 * any if it is NULL. A node with no note is said to stop filters, in general words.
 */
extern void blt_note_join(const Join *join);
extern bool blt_refuse_descent(const Plan *node, BltReason reason);

/* This is for a filtered join that is offered for a table, or for all of the query's if NULL. */
extern bool blt_refuse_offer(PlannerInfo *root, const RelOptInfo *table, BltReason reason);

/* The trace reads the notes with these. The node is set to NULL unless a position was refused. */
extern BltReason blt_reason_of_join(const Join *join, const Plan **node);
extern BltReason blt_reason_of_descent(const Join *join, const Plan *node);
extern BltReason blt_reason_of_offer(const RangeTblEntry *table);

#endif
