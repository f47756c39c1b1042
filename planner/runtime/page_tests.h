/* Has the scans in joins and subplans test their simple conditions a page at a time. */
#ifndef BLT_RUNTIME_PAGE_TESTS_H
#define BLT_RUNTIME_PAGE_TESTS_H

#include "planner/runtime/reading.h"
#include "planner/runtime/statement.h"

/*
 * Could a scan node take the place of this Bitmap Heap Scan? It tests the bitmap's conditions on
 * every row, so they must be simple.
 */
extern bool blt_may_replace_bitmap_scan(const BitmapHeapScan *scan, BltStatement *statement);

/*
 * The plan has its filters' nodes already. A scan that holds no placement is replaced by a scan
 * node only if "may_replace" is set.
 */
extern void blt_add_page_tests(PlannedStmt *plan, const BltPlanJoins *found, bool may_replace);

#endif
