/* The methods of the scan node, which join the page scan with the filters and other conditions. */
#include "postgres.h"

#include "executor/scan_node.h"

#include "access/parallel.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"

#include "utils/memutils.h"
#include "utils/ruleutils.h"

#include "compat/executor.h"
#include "executor/column_probe.h"
#include "executor/condition_filter.h"
#include "executor/expression_filter.h"
#include "executor/runtime/index_access.h"
#include "executor/runtime/pass_through.h"

/* A probe's description is a list of these integers. */
enum
{
	PROBE_TYPE,
	PROBE_FIXED_ARGUMENT,
	PROBE_COLUMN,
	PROBE_KEY_TYPE /* of the column; InvalidOid if that holds the filters */
};

typedef struct Condition
{
	ExprState *expression;
	BltExpressionFilter *filter;  /* NULL unless it is a probe that may be batched */
	BltScanFilter *page_test;	  /* NULL unless it is tested a page at a time, and is no probe */
	BltColumnProbe *column_probe; /* NULL unless it probes a column of filters */
	bool is_reached;			  /* by some row, in this scan */
} Condition;

typedef struct ScanNode
{
	BltFilterNode base;
	List *probes;
	List *page_tests;
	bool is_partial;
	int bitmap_conditions;

	/* If any is batched, the conditions are tested one by one. Otherwise they are a qual. */
	Condition *conditions;
	int condition_count;
	MemoryContext filter_memory;

	BltIndexAccess access;
	BltPageScan pages;
} ScanNode;

static List *readers;

void
blt_register_batched_type(const BltReader *reader)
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
blt_describe_batched_probe(const BltReader *reader, Expr *condition, Expr *fixed, AttrNumber column,
						   Oid key_type)
{
	int type = 0;

	Assert(list_member_ptr(readers, reader) && list_member_ptr(arguments_of(condition), fixed));
	while (list_nth(readers, type) != reader)
		type++;
	return list_make4_int(type, linitial(arguments_of(condition)) == fixed ? 0 : 1, column,
						  (int) key_type);
}

/* Tests the conditions in order, less those that the page scan has tested already. */
static inline bool
meets_conditions(ScanNode *scan, TupleTableSlot *slot)
{
	ExprContext *row = scan->base.node.ss.ps.ps_ExprContext;
	const bool is_tested = blt_page_scan_tested_row(&scan->pages);

	row->ecxt_scantuple = slot;
	for (int i = 0; i < scan->condition_count; i++)
	{
		BltExpressionFilter *filter = scan->conditions[i].filter;
		const BltScanFilter *page_test = scan->conditions[i].page_test;
		bool is_null;
		Datum result;

		if (scan->conditions[i].column_probe != NULL)
		{
			if (blt_column_probe_test(scan->conditions[i].column_probe, row))
				continue;
			InstrCountFiltered2(scan, 1);
			return false;
		}
		if (is_tested && (page_test != NULL ? page_test->has_tested_page
											: filter != NULL && filter->state == BLT_FILTER_READY))
			continue;
		result = ExecEvalExprSwitchContext(scan->conditions[i].expression, row, &is_null);
		scan->conditions[i].is_reached = true;
		if (filter != NULL && filter->state == BLT_FILTER_PENDING)
		{
			blt_expression_filter_advance(filter, row, is_null, scan->filter_memory);
			scan->pages.is_to_be_filtered |= filter->state == BLT_FILTER_READY;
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
	ScanNode *scan = (ScanNode *) node;
	TupleTableSlot *slot = blt_page_scan_next(&scan->pages);

	if (scan->condition_count == 0)
		return slot;
	while (!TupIsNull(slot) && !meets_conditions(scan, slot))
	{
		ResetExprContext(node->ps.ps_ExprContext);
		CHECK_FOR_INTERRUPTS();
		slot = blt_page_scan_next(&scan->pages);
	}
	for (int i = 0; i < scan->condition_count; i++)
		if (scan->conditions[i].column_probe != NULL)
			blt_column_probe_pause(scan->conditions[i].column_probe);
	return slot;
}

static bool
before_page(ScanState *node)
{
	ScanNode *scan = (ScanNode *) node;

	return blt_choose_access(&scan->access, &scan->base, &scan->pages);
}

static void
after_bitmap(ScanState *node)
{
	ScanNode *scan = (ScanNode *) node;

	blt_index_access_finish(&scan->access, &scan->base);
}

/* As in a sequential scan, EvalPlanQual has nothing to recheck but the qual. */
static bool
recheck(ScanState *node, TupleTableSlot *slot)
{
	return true;
}

static TupleTableSlot *
execute(PlanState *node)
{
	return ExecScan((ScanState *) node, next_row, recheck);
}

/* ExecScan would only slow down a scan that has no condition and no projection. */
static TupleTableSlot *
execute_bare(PlanState *node)
{
	CHECK_FOR_INTERRUPTS();
	return next_row((ScanState *) node);
}

/* Few rows come to the expression of such a condition, so JIT would not repay its compiling. */
static void
begin_page_test(ScanNode *scan, Condition *condition, Expr *clause, BltPageTest test)
{
	ScanState *node = &scan->base.node.ss;
	const int jit_flags = node->ps.state->es_jit_flags;
	bool is_moved_ahead = false;

	/* The scan's own bitmap has the rows of the first value, and so that value must be kept. */
	const bool awaits_full_run = condition - scan->conditions >= scan->bitmap_conditions &&
								 contain_mutable_functions((Node *) clause);

	for (const Condition *earlier = scan->conditions; earlier < condition; earlier++)
		is_moved_ahead |= earlier->page_test == NULL;

	node->ps.state->es_jit_flags = 0;
	condition->expression = ExecInitExpr(clause, &node->ps);
	condition->page_test = blt_create_condition_filter(
		node, clause, test == BLT_TEST_PAGES_ONCE_REACHED, &condition->is_reached, is_moved_ahead,
		awaits_full_run, scan->filter_memory);
	node->ps.state->es_jit_flags = jit_flags;
	blt_page_scan_add_filter(&scan->pages, condition->page_test);
}

static void
begin_conditions(ScanNode *scan, List *clauses)
{
	ScanState *node = &scan->base.node.ss;

	scan->filter_memory =
		AllocSetContextCreate(CurrentMemoryContext, "bloomtype batch scan", ALLOCSET_SMALL_SIZES);
	scan->condition_count = list_length(clauses);
	scan->conditions = palloc0(scan->condition_count * sizeof(Condition));
	for (int i = 0; i < scan->condition_count; i++)
	{
		Condition *condition = &scan->conditions[i];
		Expr *clause = list_nth(clauses, i);
		List *probe = scan->probes != NIL ? list_nth(scan->probes, i) : NIL;
		const BltReader *reader;
		Expr *fixed;
		AttrNumber column;

		if (scan->page_tests != NIL && list_nth_int(scan->page_tests, i) != BLT_TEST_EACH_ROW)
			begin_page_test(scan, condition, clause, list_nth_int(scan->page_tests, i));
		else
			condition->expression = ExecInitExpr(clause, &node->ps);
		if (probe == NIL)
			continue;
		reader = list_nth(readers, list_nth_int(probe, PROBE_TYPE));
		fixed = list_nth(arguments_of(clause), list_nth_int(probe, PROBE_FIXED_ARGUMENT));
		column = (AttrNumber) list_nth_int(probe, PROBE_COLUMN);
		if (list_nth_int(probe, PROBE_KEY_TYPE) == InvalidOid)
		{
			condition->column_probe =
				blt_column_probe_begin(node, reader, fixed, exprInputCollation((Node *) clause),
									   column, scan->filter_memory);
			blt_page_scan_add_filter(&scan->pages, &condition->column_probe->base);
			continue;
		}
		condition->filter = palloc(sizeof(BltExpressionFilter));
		blt_expression_filter_init(condition->filter, node, reader, fixed, column,
								   (Oid) list_nth_int(probe, PROBE_KEY_TYPE));
		blt_page_scan_add_filter(&scan->pages, &condition->filter->base);
	}
}

static void
begin(CustomScanState *node, EState *state, int flags)
{
	ScanNode *scan = (ScanNode *) node;
	PlanState *self = &node->ss.ps;
	CustomScan *plan = (CustomScan *) self->plan;

	blt_page_scan_begin(&scan->pages, &node->ss, plan->custom_scan_tlist);
	scan->pages.may_go_back = (flags & EXEC_FLAG_BACKWARD) != 0;
	blt_placements_begin(&scan->base);
	blt_index_access_begin(&scan->access, &scan->base);
	if (plan->custom_plans != NIL)
		node->custom_ps = list_make1(ExecInitNode(linitial(plan->custom_plans), state, flags));
	if (scan->base.placement_count > 0 || node->custom_ps != NIL)
		scan->pages.before_page = before_page;
	for (int i = 0; i < scan->base.placement_count; i++)
		blt_page_scan_add_filter(&scan->pages, &scan->base.placements[i].base);

	/*
	 * EvalPlanQual brings a newer version of one row, and may scan it many times. The conditions
	 * must then be an ordinary qual, because a recheck that fails clears that row for good.
	 */
	if ((scan->probes == NIL && scan->page_tests == NIL) || state->es_epq_active != NULL)
		self->qual = ExecInitQual(plan->custom_exprs, self);
	else
		begin_conditions(scan, plan->custom_exprs);
	self->ExecProcNode =
		plan->custom_exprs == NIL && self->ps_ProjInfo == NULL && state->es_epq_active == NULL
			? execute_bare
			: execute;
}

static void
end(CustomScanState *node)
{
	ScanNode *scan = (ScanNode *) node;

	for (int i = 0; i < scan->condition_count; i++)
		if (scan->conditions[i].column_probe != NULL)
			blt_column_probe_end(scan->conditions[i].column_probe);
	blt_index_access_close(&scan->access, &scan->base);
	blt_page_scan_end(&scan->pages);
	if (node->custom_ps != NIL)
		ExecEndNode(linitial(node->custom_ps));
}

/* The filters that come from SQL and the values in conditions may have changed. */
static void
rescan(CustomScanState *node)
{
	ScanNode *scan = (ScanNode *) node;
	PlanState *own_bitmap = node->custom_ps != NIL ? linitial(node->custom_ps) : NULL;

	for (int i = 0; i < scan->condition_count; i++)
		if (scan->conditions[i].filter != NULL)
			blt_expression_filter_reset(scan->conditions[i].filter);
		else if (scan->conditions[i].column_probe != NULL)
			blt_column_probe_reset(scan->conditions[i].column_probe);
		else if (scan->conditions[i].page_test != NULL)
		{
			blt_condition_filter_reset(scan->conditions[i].page_test);
			scan->conditions[i].is_reached = false;
		}

	if (scan->filter_memory != NULL)
		MemoryContextReset(scan->filter_memory);
	blt_placements_rescan(&scan->base);
	blt_index_access_rescan(&scan->access, &scan->base);
	blt_page_scan_rescan(&scan->pages);

	/* A child whose parameters have changed is rescanned when it is next run. */
	if (own_bitmap != NULL && node->ss.ps.chgParam != NULL)
		UpdateChangedParamSet(own_bitmap, node->ss.ps.chgParam);
	if (own_bitmap != NULL && own_bitmap->chgParam == NULL)
		ExecReScan(own_bitmap);
}

/* The node's shared memory has the placements, their lookups, the rest of a partial scan, and that
 * scan. */
static BltSharedLookups *
shared_lookups(CustomScanState *node, void *shared)
{
	return (BltSharedLookups *) ((char *) shared + blt_placements_estimate_dsm(node, NULL));
}

static BltSharedRest *
shared_rest(CustomScanState *node, void *shared)
{
	return (BltSharedRest *) ((char *) shared_lookups(node, shared) +
							  blt_index_access_estimate_dsm((BltFilterNode *) node));
}

static ParallelTableScanDesc
shared_scan(CustomScanState *node, void *shared)
{
	return (ParallelTableScanDesc) ((char *) shared_rest(node, shared) +
									MAXALIGN(sizeof(BltSharedRest)));
}

static Size
estimate_dsm(CustomScanState *node, ParallelContext *context)
{
	return blt_placements_estimate_dsm(node, context) +
		   blt_index_access_estimate_dsm((BltFilterNode *) node) + MAXALIGN(sizeof(BltSharedRest)) +
		   table_parallelscan_estimate(node->ss.ss_currentRelation, node->ss.ps.state->es_snapshot);
}

static void
join_shared_scan(CustomScanState *node, void *shared)
{
	ScanNode *scan = (ScanNode *) node;

	if (!scan->is_partial)
		return;
	if (node->custom_ps == NIL)
		node->ss.ss_currentScanDesc =
			table_beginscan_parallel(node->ss.ss_currentRelation, shared_scan(node, shared));
	scan->pages.bitmap.shared = shared_rest(node, shared);
	scan->pages.after_bitmap = after_bitmap;
	blt_index_access_attach(&scan->access, &scan->base, shared_lookups(node, shared),
							shared_rest(node, shared)->processes);
}

static void
reinitialize_dsm(CustomScanState *node, ParallelContext *context, void *shared)
{
	*shared_rest(node, shared) = (BltSharedRest){.processes = context->nworkers + 1};
	SpinLockInit(&shared_rest(node, shared)->mutex);
	blt_index_access_reinitialize_dsm((BltFilterNode *) node, shared_lookups(node, shared));

	table_parallelscan_reinitialize(node->ss.ss_currentRelation, shared_scan(node, shared));
}

static void
initialize_dsm(CustomScanState *node, ParallelContext *context, void *shared)
{
	blt_placements_initialize_dsm(node, context, shared);
	blt_index_access_initialize_dsm((BltFilterNode *) node, shared_lookups(node, shared));
	table_parallelscan_initialize(node->ss.ss_currentRelation, shared_scan(node, shared),
								  node->ss.ps.state->es_snapshot);
	reinitialize_dsm(node, context, shared);
	join_shared_scan(node, shared);
}

static void
initialize_worker(CustomScanState *node, shm_toc *contents, void *shared)
{
	blt_placements_initialize_worker(node, contents, shared);
	join_shared_scan(node, shared);
}

static void
shut_down(CustomScanState *node)
{
	blt_index_access_close(&((ScanNode *) node)->access, (BltFilterNode *) node);
	blt_placements_shut_down(node);
}

/* Shows either the batched probes or the other conditions, and the rows that they removed. */
static void
explain_conditions(ScanNode *scan, bool batched, List *ancestors, ExplainState *explain)
{
	CustomScan *plan = (CustomScan *) scan->base.node.ss.ps.plan;
	const Instrumentation *counts = scan->base.node.ss.ps.instrument;
	const char *label = batched ? "Probe" : "Filter";
	List *conditions = NIL;
	List *context;
	double removed;

	for (int i = 0; i < list_length(plan->custom_exprs); i++)
		if ((scan->probes != NIL && list_nth(scan->probes, i) != NIL) == batched)
			conditions = lappend(conditions, list_nth(plan->custom_exprs, i));
	if (conditions == NIL)
		return;
	context = set_deparse_context_plan(explain->deparse_cxt, &plan->scan.plan, ancestors);
	ExplainPropertyText(label,
						deparse_expression((Node *) make_ands_explicit(conditions), context,
										   explain->verbose, false),
						explain);

	if (!explain->analyze || counts == NULL)
		return;

	/* The page scan counts together what all of its filters remove. */
	removed = batched ? counts->nfiltered2 : counts->nfiltered1;
	for (int i = 0; i < scan->base.placement_count && batched; i++)
		removed -= (double) scan->base.placements[i].counts.removed;
	if (counts->nloops > 0 || explain->format != EXPLAIN_FORMAT_TEXT)
		ExplainPropertyFloat(psprintf("Rows Removed by %s", label), NULL,
							 Max(removed, 0) / Max(counts->nloops, 1), 0, explain);
}

static void
explain(CustomScanState *node, List *ancestors, ExplainState *output)
{
	explain_conditions((ScanNode *) node, true, ancestors, output);
	explain_conditions((ScanNode *) node, false, ancestors, output);
	blt_placements_explain(node, ancestors, output);
}

static Node *
create_state(CustomScan *plan)
{
	static const CustomExecMethods methods = {
		.CustomName = "BloomtypeBatchScan",
		.BeginCustomScan = begin,
		.EndCustomScan = end,
		.ReScanCustomScan = rescan,
		.EstimateDSMCustomScan = estimate_dsm,
		.InitializeDSMCustomScan = initialize_dsm,
		.ReInitializeDSMCustomScan = reinitialize_dsm,
		.InitializeWorkerCustomScan = initialize_worker,
		.ShutdownCustomScan = shut_down,
		.ExplainCustomScan = explain,
	};
	const List *description = linitial(plan->custom_private);
	ScanNode *scan;

	if (outerPlan(plan) != NULL)
		return blt_create_filter_node();
	scan = (ScanNode *) blt_create_custom_state(sizeof(ScanNode), &methods);
	scan->probes = linitial(description);
	scan->is_partial = intVal(lsecond(description));
	scan->page_tests = lthird(description);
	scan->bitmap_conditions = intVal(lfourth(description));
	blt_ask_for_heap_slot(&scan->base.node);
	return (Node *) scan;
}

const CustomScanMethods blt_batch_scan_methods = {"BloomtypeBatchScan", create_state};
const CustomScanMethods blt_probe_methods = {"BloomtypeProbe", create_state};
