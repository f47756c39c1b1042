/*
 * Tests one of a scan's own conditions on all the rows of a page at once, as if it were a probe. So
 * no row that fails it is formed in a slot, and it takes its turn among the scan's filters.
 * The condition must be simple: a boolean column, a column's test for NULL, or a cheap and strict
 * operator between a column and a value, another column or a short list. The planner also sees that
 * it cannot fail.
 */
#ifndef BLT_CONDITION_FILTER_H
#define BLT_CONDITION_FILTER_H

#include "nodes/execnodes.h"

#include "executor/scan_filter.h"

/* The parts of a simple condition. The column is its left argument, unless it is commuted. */
typedef struct BltSimpleCondition
{
	Var *column;
	Expr *other; /* a column, or what may be the same in each row; for a boolean, a constant */
	Oid operator_id;
	Oid collation;
	bool is_commuted;
	bool is_any;			   /* "other" is an array */
	const NullTest *null_test; /* if the condition is one; it then has only this and the column */
} BltSimpleCondition;

/* Returns false unless the condition has one of those forms. It looks no deeper into "other". */
extern bool blt_match_simple_condition(Expr *condition, BltSimpleCondition *simple);

typedef struct BltConditionFilter BltConditionFilter;

/*
 * If the value may fail, it is not computed until the scan has set "is_reached" to say that some
 * row has come to the condition, so that computing it again adds no error. A filter that has gone
 * ahead of a condition that is tested row by row is abandoned while it removes too few rows. One
 * that awaits a full run tests no page while the executor is asked for only so many rows.
 */
extern BltScanFilter *blt_create_condition_filter(ScanState *node, Expr *condition,
												  bool value_may_fail, const bool *is_reached,
												  bool is_moved_ahead, bool awaits_full_run,
												  MemoryContext memory);

/* The filter keeps its value in that memory, which the scan may reset once it has called this. */
extern void blt_condition_filter_reset(BltScanFilter *filter);

#endif
