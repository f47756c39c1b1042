/* Names the parts of a finished plan for a message, by the tables and columns that a user wrote. */
#ifndef BLT_PLAN_NAMES_H
#define BLT_PLAN_NAMES_H

#include "nodes/plannodes.h"

typedef struct BltPlanNames
{
	List *range_table;
	Index *parents; /* by range table index, the table through which each is read, or 0 */
} BltPlanNames;

extern BltPlanNames blt_plan_names(const PlannedStmt *statement);

/* Names what is read at or below the node, as in "orders o" or "(orders o, items)". */
extern char *blt_name_tables(const BltPlanNames *names, Plan *node);

/*
 * Names the columns behind some expressions, as in "o.id" or "(o.id, an expression of o.day)". They
 * are over the node's output, or over the table that it scans.
 */
extern char *blt_name_columns(const BltPlanNames *names, const List *expressions, Plan *node);

/* Names what kind of node it is, as in "hash join" or "LIMIT". */
extern const char *blt_name_node(const Plan *node);

/* Joins a list of String nodes with commas. It counts those that a long list has too many. */
extern char *blt_join_names(const List *names);

#endif
