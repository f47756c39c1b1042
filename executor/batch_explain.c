/* What EXPLAIN shows of the batch scan. */
#include "postgres.h"

#include "nodes/makefuncs.h"
#include "utils/ruleutils.h"

#include "executor/batch_scan.h"
#include "executor/explain_compat.h"

static void
show_conditions(CustomScanState *scan, List *ancestors, ExplainState *explain, bool batched)
{
	CustomScan *plan = (CustomScan *) scan->ss.ps.plan;
	const Instrumentation *counts = scan->ss.ps.instrument;
	const char *label = batched ? "Probe" : "Filter";
	List *conditions = NIL;
	List *context;
	double removed;

	for (int i = 0; i < list_length(plan->custom_exprs); i++)
		if ((list_nth(plan->custom_private, i) != NIL) == batched)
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
	removed = batched ? counts->nfiltered2 : counts->nfiltered1;
	if (counts->nloops > 0 || explain->format != EXPLAIN_FORMAT_TEXT)
		ExplainPropertyFloat(psprintf("Rows Removed by %s", label), NULL,
							 removed / Max(counts->nloops, 1), 0, explain);
}

void
blt_explain_batch_scan(CustomScanState *scan, List *ancestors, ExplainState *explain)
{
	show_conditions(scan, ancestors, explain, true);
	show_conditions(scan, ancestors, explain, false);
}
