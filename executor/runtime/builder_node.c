/* The methods of the builder node. */
#include "postgres.h"

#include "executor/runtime/builder_node.h"

#include "executor/foreign/restart.h"
#include "executor/runtime/explain.h"
#include "executor/runtime/filter_node.h"
#include "executor/runtime/pass_through.h"

/* The values last until the next row, by when the Hash has used them. */
static void
set_params(BltBuilderNode *builder, TupleTableSlot *row)
{
	ExprContext *context = builder->param_context;
	ListCell *key;
	ListCell *id;

	ResetExprContext(context);
	context->ecxt_outertuple = row;
	forboth (key, builder->computed_keys, id, builder->params)
	{
		ParamExecData *param = &context->ecxt_param_exec_vals[lfirst_int(id)];

		param->value = ExecEvalExprSwitchContext(lfirst(key), context, &param->isnull);
	}
}

static TupleTableSlot *
execute(PlanState *node)
{
	BltBuilderNode *builder = (BltBuilderNode *) node;
	TupleTableSlot *row = ExecProcNode(outerPlanState(node));

	if (unlikely(builder->params != NIL) && !TupIsNull(row))
		set_params(builder, row);
	if (!builder->is_building)
		return row;
	builder->is_building = !TupIsNull(row);
	for (int i = 0; i < builder->filter_count; i++)
		if (likely(builder->is_building))
			blt_filter_add_row(&builder->filters[i], node->ps_ExprContext, row);
		else
			blt_filter_end_input(&builder->filters[i]);
	if (unlikely(!builder->is_building) && builder->restarted_join != NULL)
		blt_restart_outer_side(builder->restarted_join);
	return row;
}

/* A caller that wants only some of the plan's rows might never have asked for the rest of these. */
static pg_noinline void
read_ahead(BltBuilderNode *builder)
{
	bool has_room = blt_is_full_run;

	builder->is_started = true;
	while (has_room && !builder->has_ended)
	{
		TupleTableSlot *row = execute(&builder->node.ss.ps);

		builder->has_ended = TupIsNull(row);
		has_room = builder->has_ended || blt_keep_row_ahead(builder->ahead, row);
	}

	/* The filters would come too late, so they stay pending. */
	for (int i = 0; i < builder->filter_count && builder->is_building; i++)
		blt_filter_reset(&builder->filters[i]);
	builder->is_building = false;
}

static TupleTableSlot *
execute_ahead(PlanState *node)
{
	BltBuilderNode *builder = (BltBuilderNode *) node;
	TupleTableSlot *row;

	if (unlikely(!builder->is_started))
		read_ahead(builder);
	row = blt_next_row_ahead(builder->ahead);
	return row != NULL || builder->has_ended ? row : ExecProcNode(outerPlanState(node));
}

static void
begin_reading_ahead(BltBuilderNode *builder)
{
	double bytes = 0;

	for (int i = 0; i < builder->filter_count; i++)
		bytes += blt_filter_memory(&builder->filters[i].plan) / 2;
	builder->ahead = blt_rows_ahead_begin(&builder->node.ss.ps, builder->filters->plan.rows_ahead,
										  (size_t) bytes);
	builder->node.ss.ps.ExecProcNode = execute_ahead;
}

/* Sets up the filter's key so that it reads a parameter wherever the builder sets one. */
static void
begin_key(BltBuilderNode *builder, BltRuntimeFilterState *filter)
{
	PlanState *node = &builder->node.ss.ps;
	BltKey key = filter->plan.key;
	ListCell *expression;
	ListCell *id;

	key.expressions = list_copy(key.expressions);
	forboth (expression, key.expressions, id, filter->plan.params)
	{
		if (lfirst_int(id) < 0)
			continue;
		if (!list_member_int(builder->params, lfirst_int(id)))
		{
			builder->params = lappend_int(builder->params, lfirst_int(id));
			builder->computed_keys =
				lappend(builder->computed_keys, ExecInitExpr(lfirst(expression), node));
		}
		lfirst(expression) = blt_make_key_param(lfirst(expression), lfirst_int(id));
	}
	blt_row_key_init(&filter->key, &key, node);
}

static void
begin(CustomScanState *node, EState *state, int flags)
{
	BltBuilderNode *builder = (BltBuilderNode *) node;
	const List *packed = ((CustomScan *) node->ss.ps.plan)->custom_private;

	blt_pass_through_begin(node, flags, execute);
	builder->filters = palloc0(list_length(packed) * sizeof(BltRuntimeFilterState));
	for (int i = 0; i < list_length(packed); i++)
	{
		blt_unpack(list_nth(packed, i), &builder->filters[i].plan);
		begin_key(builder, &builder->filters[i]);
		blt_filter_begin(&builder->filters[i], &node->ss.ps);
		blt_placements_begun += list_length(builder->filters[i].plan.sent_placements);
	}
	if (builder->params != NIL)
		builder->param_context = CreateExprContext(state);

	/* EvalPlanQual has a plan of its own for one row, in which nothing is filtered. */
	builder->is_building = state->es_epq_active == NULL;
	builder->filter_count = builder->is_building ? list_length(packed) : 0;
	if (builder->is_building && builder->filters->plan.rows_ahead > 0)
		begin_reading_ahead(builder);
}

static void
rescan(CustomScanState *node)
{
	BltBuilderNode *builder = (BltBuilderNode *) node;

	blt_pass_through_rescan(node);
	if (!builder->is_building && node->ss.ps.chgParam == NULL && builder->filters[0].plan.is_kept)
		return;
	builder->is_building = true;
	builder->is_started = builder->has_ended = false;
	if (builder->ahead != NULL)
		blt_forget_rows_ahead(builder->ahead);

	/* The leader has reset a shared build before, and workers may be adding to it by now. */
	for (int i = 0; i < builder->filter_count; i++)
		if (builder->filters[i].build.area == NULL)
			blt_filter_reset(&builder->filters[i]);
}

static Size
estimate_dsm(CustomScanState *node, ParallelContext *context)
{
	return ((BltBuilderNode *) node)->filter_count * sizeof(BltSharedFilter);
}

static void
initialize_worker(CustomScanState *node, shm_toc *contents, void *shared)
{
	BltBuilderNode *builder = (BltBuilderNode *) node;

	for (int i = 0; i < builder->filter_count; i++)
		blt_filter_attach(&builder->filters[i], (BltSharedFilter *) shared + i,
						  node->ss.ps.state->es_query_dsa);
}

static void
initialize_dsm(CustomScanState *node, ParallelContext *context, void *shared)
{
	for (int i = 0; i < ((BltBuilderNode *) node)->filter_count; i++)
		blt_shared_filter_init((BltSharedFilter *) shared + i,
							   &((BltBuilderNode *) node)->filters[i]);
	initialize_worker(node, NULL, shared);
}

static void
reinitialize_dsm(CustomScanState *node, ParallelContext *context, void *shared)
{
	BltBuilderNode *builder = (BltBuilderNode *) node;

	for (int i = 0; i < builder->filter_count; i++)
		if (builder->filters[i].build.area != NULL)
			blt_filter_reset(&builder->filters[i]);
}

static void
shut_down(CustomScanState *node)
{
	BltBuilderNode *builder = (BltBuilderNode *) node;

	for (int i = 0; i < builder->filter_count; i++)
		blt_filter_detach(&builder->filters[i]);
}

static void
explain(CustomScanState *node, List *ancestors, ExplainState *state)
{
	BltBuilderNode *builder = (BltBuilderNode *) node;

	blt_explain_filters(node, builder->filters, builder->filter_count, ancestors, state);
}

static Node *
create_state(CustomScan *plan)
{
	static const CustomExecMethods methods = {
		.CustomName = "BloomtypeRuntimeFilter",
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

	return (Node *) blt_create_custom_state(sizeof(BltBuilderNode), &methods);
}

const CustomScanMethods blt_builder_methods = {"BloomtypeRuntimeFilter", create_state};
