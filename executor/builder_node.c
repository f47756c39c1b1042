/* The builder's methods as a CustomScan. */
#include "postgres.h"

#include "executor/builder_node.h"

#include "executor/pass_through.h"
#include "executor/runtime_explain.h"

uint64 blt_builders_begun;

static TupleTableSlot *
execute(PlanState *node)
{
	BltBuilderNode *builder = (BltBuilderNode *) node;
	TupleTableSlot *row;

	if (!builder->is_building)
		return ExecProcNode(outerPlanState(node));
	row = ExecProcNode(outerPlanState(node));
	builder->is_building = !TupIsNull(row);
	for (int i = 0; i < builder->source_count; i++)
	{
		BltRuntimeSource *source = &builder->sources[i];
		int64 key;

		if (unlikely(!builder->is_building))
			blt_source_end_input(source);
		else if (blt_row_key(&source->key, node->ps_ExprContext, row, &key))
			blt_runtime_build_add(&source->build, key);
	}
	return row;
}

static void
begin(CustomScanState *node, EState *state, int flags)
{
	BltBuilderNode *builder = (BltBuilderNode *) node;
	const CustomScan *plan = (CustomScan *) node->ss.ps.plan;

	blt_pass_through_begin(node, flags, execute);

	/* EvalPlanQual has a plan of its own for one row, in which nothing is filtered. */
	if (state->es_epq_active != NULL)
		return;
	blt_builders_begun++;
	builder->is_building = true;
	builder->source_count = blt_count_filter_plans(plan);
	builder->sources = palloc(builder->source_count * sizeof(BltRuntimeSource));
	for (int i = 0; i < builder->source_count; i++)
	{
		const BltFilterPlan filter = blt_get_filter_plan(plan, i);

		blt_source_init(&builder->sources[i], &filter, &node->ss.ps);
	}
}

static void
rescan(CustomScanState *node)
{
	BltBuilderNode *builder = (BltBuilderNode *) node;

	blt_pass_through_rescan(node);
	if (builder->source_count == 0 ||
		(!builder->is_building && node->ss.ps.chgParam == NULL &&
		 (builder->sources[0].plan.flags & BLT_KEPT_OVER_RESCANS) != 0))
		return;
	builder->is_building = true;
	for (int i = 0; i < builder->source_count; i++)
		blt_source_rescan(&builder->sources[i]);
}

static Size
estimate_dsm(CustomScanState *node, ParallelContext *context)
{
	return ((BltBuilderNode *) node)->source_count * sizeof(BltSharedSource);
}

static void
initialize_worker(CustomScanState *node, shm_toc *contents, void *shared)
{
	BltBuilderNode *builder = (BltBuilderNode *) node;

	for (int i = 0; i < builder->source_count; i++)
		blt_source_attach(&builder->sources[i], (BltSharedSource *) shared + i,
						  node->ss.ps.state->es_query_dsa);
}

static void
initialize_dsm(CustomScanState *node, ParallelContext *context, void *shared)
{
	for (int i = 0; i < ((BltBuilderNode *) node)->source_count; i++)
		blt_shared_source_init((BltSharedSource *) shared + i);
	initialize_worker(node, NULL, shared);
}

static void
reinitialize_dsm(CustomScanState *node, ParallelContext *context, void *shared)
{
	BltBuilderNode *builder = (BltBuilderNode *) node;

	for (int i = 0; i < builder->source_count; i++)
		blt_source_reinitialize(&builder->sources[i]);
}

static void
shut_down(CustomScanState *node)
{
	BltBuilderNode *builder = (BltBuilderNode *) node;

	for (int i = 0; i < builder->source_count; i++)
		blt_source_detach(&builder->sources[i]);
}

static void
explain(CustomScanState *node, List *ancestors, ExplainState *state)
{
	BltBuilderNode *builder = (BltBuilderNode *) node;

	blt_explain_sources(node, builder->sources, builder->source_count, ancestors, state);
}

static const CustomExecMethods exec_methods = {
	.CustomName = BLT_BUILDER_NAME,
	.BeginCustomScan = begin,
	.EndCustomScan = blt_pass_through_end,
	.ReScanCustomScan = rescan,
	.EstimateDSMCustomScan = estimate_dsm,
	.InitializeDSMCustomScan = initialize_dsm,
	.ReInitializeDSMCustomScan = reinitialize_dsm,
	.InitializeWorkerCustomScan = initialize_worker,
	.ShutdownCustomScan = shut_down,
	.ExplainCustomScan = explain,
};

static Node *
create_state(CustomScan *plan)
{
	BltBuilderNode *builder = (BltBuilderNode *) newNode(sizeof(BltBuilderNode), T_CustomScanState);

	builder->node.methods = &exec_methods;
	return (Node *) builder;
}

const CustomScanMethods blt_builder_methods = {BLT_BUILDER_NAME, create_state};
