/* Has the sequential scans in joins and subplans test their simple conditions a page at a time. */
#ifndef BLT_RUNTIME_PAGE_TESTS_H
#define BLT_RUNTIME_PAGE_TESTS_H

#include "planner/runtime/reading.h"

/*
 * The plan has its filters' nodes already. A scan that holds no placement is replaced by a scan
 * node only if "may_replace" is set.
 */
extern void blt_add_page_tests(PlannedStmt *plan, const BltPlanJoins *found, bool may_replace);

#endif
