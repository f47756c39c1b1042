/* Compares two plans of one query, one of which may have runtime filters. */
#ifndef BLT_PLAN_SHAPE_H
#define BLT_PLAN_SHAPE_H

#include "nodes/plannodes.h"

/*
 * Describes a plan's nodes, tables and indexes. Two plans have the same text if they differ only by
 * filters that have been added to one, and that need no change of plan.
 */
extern char *blt_plan_shape(const PlannedStmt *statement);

#endif
