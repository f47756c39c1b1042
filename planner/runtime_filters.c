/* The planner's hook, which shares out memory among a statement's filters and adds their nodes. */
#include "postgres.h"

#include "planner/runtime_filters.h"

#include "access/table.h"
#include "catalog/pg_class.h"
#include "optimizer/planner.h"
#include "utils/guc.h"
#include "utils/plancache.h"
#include "utils/rel.h"

#include "executor/runtime_link.h"
#include "executor/runtime_source.h"
#include "planner/effects.h"
#include "planner/join_filters.h"
#include "planner/lookup.h"
#include "planner/runtime_nodes.h"

/* In kB. A statement has no more filters than can be given this much each. */
#define LEAST_FILTER_MEMORY 16

static bool enable_runtime_filters = false;
static bool force_runtime_filters = false;
static bool enable_plan_changes = true;
static planner_hook_type next_hook;

static bool
relation_has_security(Oid id)
{
	Relation relation = table_open(id, NoLock);
	const bool has_security =
		relation->rd_rel->relrowsecurity ||
		(relation->rd_rel->relkind == RELKIND_VIEW && RelationIsSecurityView(relation));

	table_close(relation, NoLock);
	return has_security;
}

/* A finished plan does not say which conditions are for security, so any such relation counts. */
static bool
has_security(const PlannedStmt *statement)
{
	ListCell *cell;

	foreach (cell, statement->rtable)
	{
		const RangeTblEntry *entry = lfirst(cell);

		if (entry->security_barrier ||
			((entry->rtekind == RTE_RELATION || entry->rtekind == RTE_SUBQUERY) &&
			 OidIsValid(entry->relid) && relation_has_security(entry->relid)))
			return true;
	}
	return false;
}

static Bitmapset *
find_params_with_effects(const PlannedStmt *statement, List *initplans)
{
	Bitmapset *params = NULL;
	int known;

	/* One initplan may read the result of another. */
	do
	{
		ListCell *cell;
		ListCell *param;

		known = bms_num_members(params);
		foreach (cell, initplans)
		{
			const SubPlan *initplan = lfirst(cell);

			if (blt_plan_has_effects(list_nth(statement->subplans, initplan->plan_id - 1),
									 statement->subplans, params))
				foreach (param, initplan->setParam)
					params = bms_add_member(params, lfirst_int(param));
		}
	} while (bms_num_members(params) > known);
	return params;
}

/* Half is shared evenly, since estimates may be far out, and half by the estimated keys. */
static void
number_and_share_memory(List *filters)
{
	double all_keys = 0;
	ListCell *cell;

	foreach (cell, filters)
		all_keys += (*((BltJoinFilter *) lfirst(cell))->build_input)->plan_rows + 1;
	foreach (cell, filters)
	{
		BltJoinFilter *filter = lfirst(cell);
		const double keys = (*filter->build_input)->plan_rows + 1;

		filter->build.id = foreach_current_index(cell) + 1;
		filter->build.memory_share =
			(int) (BLT_ALL_MEMORY * (0.5 / list_length(filters) + 0.5 * keys / all_keys));
	}
}

static void
add_probes(List *filters, bool of_pages, int *last_plan_node_id)
{
	ListCell *filter;
	ListCell *cell;

	foreach (filter, filters)
		foreach (cell, ((BltJoinFilter *) lfirst(filter))->placements)
		{
			BltPlacement *placement = lfirst(cell);

			if (placement->probes_pages != of_pages)
				continue;
			placement->probe.id = ((BltJoinFilter *) lfirst(filter))->build.id;
			blt_add_filter_plan(
				of_pages ? blt_replace_seq_scan(placement->node, placement->is_below_gather)
						 : blt_insert_probe(placement->node, placement->is_below_gather,
											last_plan_node_id),
				&placement->probe);
		}
}

static void
add_runtime_filters(PlannedStmt *statement, int cursor_options)
{
	BltPlanJoins found = blt_find_joins(statement, (cursor_options & CURSOR_OPT_FAST_PLAN) == 0);
	BltStatementFacts facts = {.statement = statement, .is_forced = force_runtime_filters};
	List *filters = NIL;
	ListCell *cell;

	foreach (cell, found.joins)
		if (!blt_join_may_filter(lfirst(cell), facts.is_forced) ||
			(!enable_plan_changes && blt_lookup_scan(((BltPlanJoin *) lfirst(cell))->join) != NULL))
			found.joins = foreach_delete_current(found.joins, cell);
	if (found.joins == NIL)
		return;
	facts.has_security = has_security(statement);
	facts.params_with_effects = find_params_with_effects(statement, found.initplans);
	foreach (cell, found.joins)
		filters = list_concat(filters, blt_choose_join_filters(lfirst(cell), &facts));
	filters = list_truncate(filters, blt_runtime_filter_memory / LEAST_FILTER_MEMORY);

	number_and_share_memory(filters);
	add_probes(filters, true, &found.last_plan_node_id);
	add_probes(filters, false, &found.last_plan_node_id);
	foreach (cell, filters)
	{
		const BltJoinFilter *filter = lfirst(cell);

		blt_add_filter_plan(blt_insert_builder(filter->build_input, filter->is_below_gather,
											   &found.last_plan_node_id),
							&filter->build);
		if (filter->loop != NULL)
			blt_insert_loop_node(filter->loop, *filter->build_input, &filter->loop_plan,
								 &found.last_plan_node_id);
	}
}

static PlannedStmt *
on_plan(Query *query, const char *text, int cursor_options, ParamListInfo parameters)
{
	PlannedStmt *statement =
		(next_hook != NULL ? next_hook : standard_planner)(query, text, cursor_options, parameters);

	if (enable_runtime_filters)
		add_runtime_filters(statement, cursor_options);
	return statement;
}

/* Forced filters are for tests, which compare a plan with the same plan unfiltered. */
bool
blt_runtime_filters_may_change_plans(void)
{
	return enable_runtime_filters && enable_plan_changes && !force_runtime_filters;
}

/* A prepared statement follows these settings from its next execution on. */
static void
assign_enable(bool value, void *extra)
{
	if (value != enable_runtime_filters)
		ResetPlanCache();
}

static void
assign_force(bool value, void *extra)
{
	if (value != force_runtime_filters)
		ResetPlanCache();
}

void
blt_runtime_filters_init(void)
{
	DefineCustomBoolVariable(
		"bloomtype.enable_runtime_filters", "Enables joins to filter the scans that feed them.",
		NULL, &enable_runtime_filters, false, PGC_USERSET, GUC_EXPLAIN, NULL, assign_enable, NULL);
	DefineCustomIntVariable(
		"bloomtype.runtime_filter_memory",
		"Sets the most memory that one query's runtime filters take in one process.", NULL,
		&blt_runtime_filter_memory, 64 * 1024, 4 * LEAST_FILTER_MEMORY, MAX_KILOBYTES, PGC_USERSET,
		GUC_UNIT_KB | GUC_EXPLAIN, NULL, NULL, NULL);
	DefineCustomBoolVariable("bloomtype.debug_force_runtime_filters",
							 "Puts a runtime filter wherever one is legal, and abandons none.",
							 "This is for tests, and needs bloomtype.enable_runtime_filters too.",
							 &force_runtime_filters, false, PGC_USERSET, GUC_EXPLAIN, NULL,
							 assign_force, NULL);
	DefineCustomBoolVariable("bloomtype.enable_plan_changes",
							 "Enables runtime filters to change a query's joins and scans.", NULL,
							 &enable_plan_changes, true, PGC_USERSET, GUC_EXPLAIN, NULL, NULL,
							 NULL);
	blt_runtime_executor_init();
	next_hook = planner_hook;
	planner_hook = on_plan;
}
