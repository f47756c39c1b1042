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
#include "planner/foreign/joins.h"
#include "planner/foreign/servers.h"
#include "planner/runtime/choose.h"
#include "planner/runtime/hash_path.h"
#include "planner/runtime/nodes.h"
#include "planner/runtime/page_tests.h"
#include "planner/runtime/refusals.h"
#include "planner/runtime/settings.h"
#include "planner/runtime/trace.h"
#include "planner/scan_path.h"

static bool enable_batch_scan = true;
static planner_hook_type next_planner;
static set_rel_pathlist_hook_type next_scan_hook;
static set_join_pathlist_hook_type next_join_hook;

/* What the hooks note for the statement that is being planned, if its plan may be changed. */
typedef struct Changes
{
	BltOffers offers;
	BltTables tables;
} Changes;

/*
 * This is NULL too if the library was loaded in the midst of planning, so on_plan will see no plan.
 */
static Changes *changes;

/* The same for its foreign scans, if filters are enabled at all. */
static BltForeignScans *foreign_scans;

static void
on_scan_paths(PlannerInfo *root, RelOptInfo *rel, Index index, RangeTblEntry *entry)
{
	if (enable_batch_scan)
		blt_add_batch_paths(root, rel, entry);
	if (changes != NULL && rel->indexlist != NIL && !entry->inh &&
		(blt_force_runtime_filters || blt_is_worth_an_index(rel)) &&
		(root->parent_root != NULL || root->simple_rel_array_size > 2))
		blt_note_table(&changes->tables, rel, entry);
	if (foreign_scans != NULL && rel->fdwroutine != NULL)
		blt_note_foreign_table(foreign_scans, rel);
	if (next_scan_hook != NULL)
		next_scan_hook(root, rel, index, entry);
}

static void
on_join_paths(PlannerInfo *root, RelOptInfo *join, RelOptInfo *outer, RelOptInfo *inner,
			  JoinType type, JoinPathExtraData *extra)
{
	/* Forced filters are for tests, which compare a plan with the same joins unfiltered. */
	if (changes != NULL && !blt_force_runtime_filters)
		blt_offer_hash_paths(&changes->offers, root, join, outer, inner, type, extra);
	if (next_join_hook != NULL)
		next_join_hook(root, join, outer, inner, type, extra);
	blt_correct_join_rows(root, join, outer, inner, extra);
}

static void
add_runtime_filters(PlannedStmt *statement, BltTables *tables, BltForeignScans *scans)
{
	BltPlanJoins found = blt_find_joins(statement);
	bool depends_on_settings = blt_force_runtime_filters;
	List *filters = NIL;
	ListCell *cell;

	foreach (cell, found.joins)
	{
		const Join *join = ((BltPlanJoin *) lfirst(cell))->join;

		depends_on_settings |= blt_force_runtime_filters || blt_join_is_worth_weighing(join) ||
							   blt_refuse_join(join, BLT_JOIN_IS_CHEAP);
		if (blt_counts_on_filter(outerPlan(join)))
			blt_depend_on_isolation(statement);
	}
	if (depends_on_settings)
		blt_depend_on_settings(statement);
	if (depends_on_settings && blt_enable_runtime_filters)
	{
		blt_build_before_foreign_scans(statement, &found, scans);
		filters = blt_choose_filters(statement, &found, tables, scans);
	}
	blt_trace_joins(statement, &found, filters);
	blt_add_sent_conditions(statement, scans, filters);
	blt_add_filter_nodes(statement, filters, found.last_plan_node_id);
	if (depends_on_settings && blt_enable_runtime_filters && enable_batch_scan)
		blt_add_page_tests(statement, &found, blt_enable_plan_changes);
}

static PlannedStmt *
on_plan(Query *query, const char *text, int cursor_options, ParamListInfo parameters)
{
	Changes *const outer_changes = changes;
	BltRefusals *const outer_refusals = blt_begin_refusals();
	BltForeignScans *const outer_scans = foreign_scans;
	Changes own_changes = {{NULL}};
	BltForeignScans own_scans = {NULL};
	PlannedStmt *statement;

	changes = blt_enable_runtime_filters && blt_enable_plan_changes ? &own_changes : NULL;
	foreign_scans = blt_enable_runtime_filters ? &own_scans : NULL;
	PG_TRY();
	{
		statement = next_planner(query, text, cursor_options, parameters);
		if (list_length(statement->rtable) > 1)
			add_runtime_filters(statement, &own_changes.tables, &own_scans);
	}
	PG_FINALLY();
	{
		changes = outer_changes;
		foreign_scans = outer_scans;
		blt_refusals = outer_refusals;
	}
	PG_END_TRY();
	return statement;
}

void
blt_planner_init(const BltProbeFunctions *const *types)
{
	DefineCustomBoolVariable("bloomtype.enable_batch_scan",
							 "Enables scans that probe a page of rows at a time.", NULL,
							 &enable_batch_scan, true, PGC_USERSET, GUC_EXPLAIN, NULL, NULL, NULL);
	blt_define_runtime_settings();
	blt_define_trace_setting();
	blt_define_server_setting();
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
