/*
 * A scan's filter that a SQL expression gives, as in "filter @> column".
 *
 * While it is pending, the condition is evaluated row by row in its place among the scan's others.
 * It is ready only once that has succeeded. By then the filter has been computed and found to suit
 * the column, so that a page can raise no error that a plain scan would not. It is abandoned if
 * some key could raise one.
 */
#ifndef BLT_EXPRESSION_FILTER_H
#define BLT_EXPRESSION_FILTER_H

#include "nodes/execnodes.h"

#include "executor/scan_filter.h"
#include "filter/prober.h"

typedef struct BltExpressionFilter
{
	BltScanFilter base;
	BltFilterState state;
	const BltReader *reader;
	Oid key_type;
	BltKeyColumn column;

	ExprState *expression;
	bool is_computed;
	Datum filter;
	bool filter_is_null;
	BltProber prober;
} BltExpressionFilter;

extern void blt_expression_filter_init(BltExpressionFilter *filter, ScanState *scan,
									   const BltReader *reader, Expr *expression, AttrNumber column,
									   Oid key_type);

/* Call it after each evaluation of the condition while pending. Its results live in "memory". */
extern void blt_expression_filter_advance(BltExpressionFilter *filter, ExprContext *row,
										  bool gave_null, MemoryContext memory);

static inline void
blt_expression_filter_reset(BltExpressionFilter *filter)
{
	filter->state = BLT_FILTER_PENDING;
	filter->is_computed = false;
}

#endif
