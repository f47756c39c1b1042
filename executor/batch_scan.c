/* The batch scan's node: a page scan whose filters come from the query's own conditions. */
#include "postgres.h"

#include "executor/batch_scan.h"

#include "executor/executor.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "executor/expression_filter.h"
#include "executor/page_scan.h"

/* A probe's description is a list of these integers. */
enum
{
	PROBE_TYPE,
	PROBE_FILTER_ARGUMENT,
	PROBE_COLUMN,
	PROBE_KEY_TYPE
};

typedef struct Condition
{
	ExprState *expression;
	BltExpressionFilter *filter; /* NULL unless it may be batched */
} Condition;

typedef struct BatchScan
{
	CustomScanState node;
	Condition *conditions;
	int condition_count;
	MemoryContext filter_memory;
	BltPageScan pages;
} BatchScan;

static List *readers;

void
blt_batch_scan_register_type(const BltReader *reader)
{
	MemoryContext caller = MemoryContextSwitchTo(TopMemoryContext);

	readers = lappend(readers, unconstify(BltReader *, reader));
	MemoryContextSwitchTo(caller);
}

static List *
arguments_of(Expr *call)
{
	return IsA(call, OpExpr) ? ((OpExpr *) call)->args : castNode(FuncExpr, call)->args;
}

List *
blt_describe_batched_probe(const BltReader *reader, Expr *condition, Expr *filter,
						   AttrNumber column, Oid key_type)
{
	int type = 0;

	Assert(list_member_ptr(readers, reader) && list_member_ptr(arguments_of(condition), filter));
	while (list_nth(readers, type) != reader)
		type++;
	return list_make4_int(type, linitial(arguments_of(condition)) == filter ? 0 : 1, column,
						  (int) key_type);
}

static void
begin_condition(BatchScan *scan, Condition *condition, Expr *clause, List *probe)
{
	condition->expression = ExecInitExpr(clause, &scan->node.ss.ps);
	if (probe == NIL)
		return;
	condition->filter = palloc(sizeof(BltExpressionFilter));
	blt_expression_filter_init(
		condition->filter, &scan->node.ss, list_nth(readers, list_nth_int(probe, PROBE_TYPE)),
		list_nth(arguments_of(clause), list_nth_int(probe, PROBE_FILTER_ARGUMENT)),
		(AttrNumber) list_nth_int(probe, PROBE_COLUMN), (Oid) list_nth_int(probe, PROBE_KEY_TYPE));
	blt_page_scan_add_filter(&scan->pages, &condition->filter->base);
}

static void
begin(CustomScanState *node, EState *state, int flags)
{
	BatchScan *scan = (BatchScan *) node;
	CustomScan *plan = (CustomScan *) node->ss.ps.plan;

	blt_page_scan_begin(&scan->pages, &node->ss, list_length(plan->custom_exprs));
	scan->filter_memory =
		AllocSetContextCreate(CurrentMemoryContext, "bloomtype batch scan", ALLOCSET_SMALL_SIZES);

	/*
	 * EvalPlanQual brings a newer version of one row, and may scan it many times. The conditions
	 * must then be an ordinary qual, because a recheck that fails clears that row for good.
	 */
	if (state->es_epq_active != NULL)
	{
		node->ss.ps.qual = ExecInitQual(plan->custom_exprs, &node->ss.ps);
		return;
	}
	scan->condition_count = list_length(plan->custom_exprs);
	scan->conditions = palloc0(scan->condition_count * sizeof(Condition));
	for (int i = 0; i < scan->condition_count; i++)
		begin_condition(scan, &scan->conditions[i], list_nth(plan->custom_exprs, i),
						list_nth(plan->custom_private, i));
}

/* Tests the conditions in order, less those that the page scan has tested. */
static inline bool
meets_conditions(BatchScan *scan, TupleTableSlot *slot)
{
	ExprContext *row = scan->node.ss.ps.ps_ExprContext;
	const bool is_tested = blt_page_scan_tested_row(&scan->pages);

	row->ecxt_scantuple = slot;
	for (int i = 0; i < scan->condition_count; i++)
	{
		BltExpressionFilter *filter = scan->conditions[i].filter;
		bool is_null;
		Datum result;

		if (is_tested && filter != NULL && filter->state == BLT_FILTER_READY)
			continue;
		result = ExecEvalExprSwitchContext(scan->conditions[i].expression, row, &is_null);
		if (filter != NULL && filter->state == BLT_FILTER_PENDING)
		{
			blt_expression_filter_advance(filter, row, is_null, scan->filter_memory);
			if (filter->state == BLT_FILTER_READY)
				blt_page_scan_forget_page(&scan->pages);
		}
		if (is_null || !DatumGetBool(result))
		{
			InstrCountFiltered2(scan, filter != NULL);
			InstrCountFiltered1(scan, filter == NULL);
			return false;
		}
	}
	return true;
}

static TupleTableSlot *
next_row(ScanState *node)
{
	BatchScan *scan = (BatchScan *) node;
	TupleTableSlot *slot;

	while ((slot = blt_page_scan_next(&scan->pages)) != NULL && !meets_conditions(scan, slot))
	{
		ResetExprContext(node->ps.ps_ExprContext);
		CHECK_FOR_INTERRUPTS();
	}
	return slot;
}

static TupleTableSlot *
execute(CustomScanState *node)
{
	return ExecScan(&node->ss, next_row, blt_page_scan_recheck);
}

/* The filters may have changed, so each is pending again. */
static void
rescan(CustomScanState *node)
{
	BatchScan *scan = (BatchScan *) node;

	for (int i = 0; i < scan->condition_count; i++)
		if (scan->conditions[i].filter != NULL)
			blt_expression_filter_reset(scan->conditions[i].filter);
	MemoryContextReset(scan->filter_memory);
	blt_page_scan_rescan(&scan->pages);
}

static const CustomExecMethods exec_methods = {
	.CustomName = BLT_BATCH_SCAN_NAME,
	.BeginCustomScan = begin,
	.ExecCustomScan = execute,
	.EndCustomScan = blt_page_scan_end,
	.ReScanCustomScan = rescan,
	.EstimateDSMCustomScan = blt_page_scan_estimate_dsm,
	.InitializeDSMCustomScan = blt_page_scan_initialize_dsm,
	.ReInitializeDSMCustomScan = blt_page_scan_reinitialize_dsm,
	.InitializeWorkerCustomScan = blt_page_scan_initialize_worker,
	.ExplainCustomScan = blt_explain_batch_scan,
};

static Node *
create_state(CustomScan *plan)
{
	BatchScan *scan = (BatchScan *) newNode(sizeof(BatchScan), T_CustomScanState);

	scan->node.methods = &exec_methods;
	return (Node *) scan;
}

const CustomScanMethods blt_batch_scan_methods = {BLT_BATCH_SCAN_NAME, create_state};
