/* The rules of legality that concern a whole statement or query, and not one node of its plan. */
#include "postgres.h"

#include "planner/runtime/statement.h"

#include "access/table.h"
#include "access/xact.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "utils/rel.h"
#include "utils/rls.h"

#include "compat/planner.h"
#include "planner/effects.h"
#include "planner/failures.h"
#include "planner/runtime/refusals.h"
#include "planner/runtime/settings.h"

/* A cached plan on a table with row security is made again for another role. */
static bool
has_security(const PlannedStmt *plan, const RangeTblEntry *entry)
{
	Relation relation;
	bool is_protected;

	if (entry->security_barrier || !OidIsValid(entry->relid) ||
		entry->rtekind == RTE_NAMEDTUPLESTORE)
		return entry->security_barrier;
	relation = table_open(entry->relid, NoLock);
	is_protected =
		(relation->rd_rel->relrowsecurity &&
		 check_enable_rls(entry->relid, blt_role_for_table(plan, entry), true) == RLS_ENABLED) ||
		(relation->rd_rel->relkind == RELKIND_VIEW && RelationIsSecurityView(relation));
	table_close(relation, NoLock);
	return is_protected;
}

static bool
has_foreign_table(const PlannedStmt *plan)
{
	ListCell *cell;

	foreach (cell, plan->rtable)
		if (lfirst_node(RangeTblEntry, cell)->relkind == RELKIND_FOREIGN_TABLE)
			return true;
	return false;
}

/*
 * A finished plan does not say which conditions are for security, so any such relation counts. A
 * table that is read through its parent has no policies of its own applied.
 */
BltStatement
blt_describe_statement(PlannedStmt *plan, List *initplans)
{
	const bool is_foreign = has_foreign_table(plan);
	BltStatement statement = {
		.plan = plan,
		.strict_params = blt_initplan_params(initplans, plan->subplans, is_foreign),
		.may_write_foreign_tables = is_foreign && blt_statement_may_write(plan)};
	Bitmapset *children = NULL;
	ListCell *cell;

	statement.params = is_foreign && !statement.may_write_foreign_tables
						   ? blt_initplan_params(initplans, plan->subplans, false)
						   : statement.strict_params;
	foreach (cell, plan->appendRelations)
		if (OidIsValid(lfirst_node(AppendRelInfo, cell)->parent_reloid))
			children =
				bms_add_member(children, (int) lfirst_node(AppendRelInfo, cell)->child_relid);
	foreach (cell, plan->rtable)
		if (!bms_is_member(foreach_current_index(cell) + 1, children))
			statement.has_security |= has_security(plan, lfirst(cell));
	return statement;
}

bool
blt_statement_has_effects(BltStatement *statement)
{
	if (!statement->knows_effects)
		statement->has_effects = blt_plan_has_effects(
			statement->plan->planTree, false, statement->plan->subplans, &statement->params);
	statement->knows_effects = true;
	return statement->has_effects;
}

bool
blt_may_change_within_run(Node *expression, BltStatement *statement)
{
	return contain_mutable_functions(expression) && blt_statement_has_effects(statement);
}

bool
blt_has_effects_in_join(Plan *part, const BltPlanJoin *how, const BltStatement *statement)
{
	return blt_plan_has_effects(part, !how->reading.runs_once, statement->plan->subplans,
								&statement->params);
}

bool
blt_may_delay_foreign_scan(const BltPlanJoin *how, const BltStatement *statement)
{
	return statement->strict_params.counts_foreign_scans &&
		   blt_plan_has_effects(&how->join->plan, !how->reading.runs_once,
								statement->plan->subplans, &statement->strict_params);
}

/* Could the joins give their rows in this order, with no sort above them? */
static bool
joins_may_give_order(PlannerInfo *root, PathKey *key)
{
	ListCell *cell;

	for (int i = 1; i < root->simple_rel_array_size; i++)
		foreach (cell,
				 root->simple_rel_array[i] != NULL ? root->simple_rel_array[i]->pathlist : NIL)
			if (list_member_ptr(((Path *) lfirst(cell))->pathkeys, key))
				return true;

	/* A merge join gives the order of the columns that it makes equal. */
	return list_length(key->pk_eclass->ec_members) > 1;
}

/* Might some plan meet the query's LIMIT without doing work that another plan does, or fails in? */
static bool
depends_on_stopping_early(PlannerInfo *root)
{
	const Query *query = root->parse;
	PathKey *first_key = root->sort_pathkeys != NIL ? linitial(root->sort_pathkeys) : NULL;

	if (root->tuple_fraction <= 0 || (query->hasAggs && query->groupClause == NIL))
		return false;
	if (first_key == NULL || joins_may_give_order(root, first_key))
		return true;

	/*
	 * Groups that are sorted are computed only up to the LIMIT, and those that are hashed are not.
	 */
	return (query->groupClause != NIL || query->distinctClause != NIL || query->hasWindowFuncs) &&
		   !contain_agg_clause(
			   (Node *) linitial_node(EquivalenceMember, first_key->pk_eclass->ec_members)
				   ->em_expr) &&
		   blt_may_fail((Node *) list_make2(query->targetList, query->havingQual));
}

/*
 * Another join order brings other rows to every condition, and may start a subquery that never ran.
 * Lookups stop early where a hash join reads all of its inner side. Under SERIALIZABLE they lock a
 * few rows where a scan would lock a whole table.
 */
bool
blt_may_change_joins(PlannerInfo *root)
{
	if (IsolationIsSerializable())
		return blt_refuse_offer(root, NULL, BLT_IS_SERIALIZABLE);
	if (depends_on_stopping_early(root))
		return blt_refuse_offer(root, NULL, BLT_QUERY_STOPS_EARLY);
	if (contain_volatile_functions((Node *) root->parse))
		return blt_refuse_offer(root, NULL, BLT_QUERY_IS_VOLATILE);
	return !blt_query_may_fail(root, false) || blt_refuse_offer(root, NULL, BLT_QUERY_MAY_FAIL);
}

/* A hash join builds first if its outer side is no quicker to start than its Hash is to finish. */
void
blt_build_first(BltStatement *statement, Join *join)
{
	Plan *outer = outerPlan(join);

	outer->startup_cost = Max(outer->startup_cost, innerPlan(join)->total_cost);
	outer->total_cost = Max(outer->total_cost, outer->startup_cost);
	blt_depend_on_isolation(statement->plan);
}
