/* Installs the planner's hooks, which call each part in its turn. planner/README has the map. */
#include "postgres.h"

#include "planner/planner.h"

#include "optimizer/paths.h"
#include "optimizer/planner.h"
#include "utils/guc.h"

#include "executor/link.h"
#include "executor/scan_node.h"
#include "planner/cost.h"
#include "planner/estimates/join_rows.h"
#include "planner/runtime/choose.h"
#include "planner/runtime/hash_path.h"
#include "planner/runtime/nodes.h"
#include "planner/runtime/settings.h"
#include "planner/scan_path.h"

static bool enable_batch_scan = true;
static planner_hook_type next_planner;
static set_rel_pathlist_hook_type next_scan_hook;
static set_join_pathlist_hook_type next_join_hook;

/* This is NULL unless on_plan will see the plan, and so can give an offered join its filter. */
static BltOffers *offers;

static void
on_scan_paths(PlannerInfo *root, RelOptInfo *rel, Index index, RangeTblEntry *entry)
{
	if (enable_batch_scan)
		blt_add_batch_paths(root, rel, entry);
	if (next_scan_hook != NULL)
		next_scan_hook(root, rel, index, entry);
}

static void
on_join_paths(PlannerInfo *root, RelOptInfo *join, RelOptInfo *outer, RelOptInfo *inner,
			  JoinType type, JoinPathExtraData *extra)
{
	if (offers != NULL)
		blt_offer_hash_paths(offers, root, join, outer, inner, type, extra);
	if (next_join_hook != NULL)
		next_join_hook(root, join, outer, inner, type, extra);
	blt_correct_join_rows(root, join, outer, inner, extra);
}

static void
add_runtime_filters(PlannedStmt *statement)
{
	const BltPlanJoins found = blt_find_joins(statement);
	bool depends_on_settings = blt_force_runtime_filters;
	ListCell *cell;

	foreach (cell, found.joins)
	{
		const Join *join = ((BltPlanJoin *) lfirst(cell))->join;

		depends_on_settings |= blt_join_is_worth_weighing(join);
		if (blt_counts_on_filter(outerPlan(join)))
			blt_depend_on_isolation(statement);
	}
	if (!depends_on_settings)
		return;
	blt_depend_on_settings(statement);
	if (blt_enable_runtime_filters)
		blt_add_filter_nodes(statement, blt_choose_filters(statement, &found),
							 found.last_plan_node_id);
}

/* Forced filters are for tests, which compare a plan with the same plan unfiltered. */
static PlannedStmt *
on_plan(Query *query, const char *text, int cursor_options, ParamListInfo parameters)
{
	BltOffers *const outer_offers = offers;
	BltOffers own_offers = {NULL};
	PlannedStmt *statement;

	offers = blt_enable_runtime_filters && blt_enable_plan_changes && !blt_force_runtime_filters
				 ? &own_offers
				 : NULL;
	PG_TRY();
	{
		statement = next_planner(query, text, cursor_options, parameters);
	}
	PG_FINALLY();
	{
		offers = outer_offers;
	}
	PG_END_TRY();
	if (list_length(statement->rtable) > 1)
		add_runtime_filters(statement);
	return statement;
}

void
blt_planner_init(const BltProbeFunctions *const *types)
{
	DefineCustomBoolVariable("bloomtype.enable_batch_scan",
							 "Enables scans that probe a page of rows at a time.", NULL,
							 &enable_batch_scan, true, PGC_USERSET, GUC_EXPLAIN, NULL, NULL, NULL);
	blt_define_runtime_settings();
	blt_register_probes(types);
	for (const BltProbeFunctions *const *type = types; *type != NULL; type++)
		blt_register_batched_type((*type)->reader);
	blt_executor_init();
	next_scan_hook = set_rel_pathlist_hook;
	set_rel_pathlist_hook = on_scan_paths;
	next_join_hook = set_join_pathlist_hook;
	set_join_pathlist_hook = on_join_paths;
	next_planner = planner_hook != NULL ? planner_hook : standard_planner;
	planner_hook = on_plan;
}
