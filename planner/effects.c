/* Looks for volatile functions, row locks and writes in expressions, plans and their subplans. */
#include "postgres.h"

#include "planner/effects.h"

#include "access/htup_details.h"
#include "catalog/pg_aggregate.h"
#include "catalog/pg_proc.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "planner/plan_tree.h"

typedef struct Search
{
	List *subplans;
	BltInitplanParams params;
	Bitmapset *entered; /* subplans, since a CTE may have many readers */
	bool is_rescanned;
	bool is_in_subplan;
} Search;

static bool search_plan(Plan *plan, Search *search);

static bool
search_child(Plan *plan, bool is_rescanned, Search *search)
{
	const bool is_parent_rescanned = search->is_rescanned;
	bool has_effects;

	search->is_rescanned |= is_rescanned;
	has_effects = search_plan(plan, search);
	search->is_rescanned = is_parent_rescanned;
	return has_effects;
}

/* A subplan is run again only if it takes parameters from the row at hand. */
static bool
search_subplan(int id, bool has_parameters, Search *search)
{
	const bool is_parent_in_subplan = search->is_in_subplan;
	bool has_effects;

	if (bms_is_member(id, search->entered))
		return false;
	search->entered = bms_add_member(search->entered, id);
	search->is_in_subplan = true;
	has_effects = search_child(list_nth(search->subplans, id - 1), has_parameters, search);
	search->is_in_subplan = is_parent_in_subplan;
	return has_effects;
}

/* An aggregate is marked immutable whatever the functions that it is made of. */
static bool
is_volatile_aggregate(Oid id)
{
	HeapTuple row = SearchSysCache1(AGGFNOID, ObjectIdGetDatum(id));
	bool is_volatile = false;

	if (HeapTupleIsValid(row))
	{
		const FormData_pg_aggregate *aggregate = (Form_pg_aggregate) GETSTRUCT(row);
		const Oid functions[] = {aggregate->aggtransfn,		aggregate->aggfinalfn,
								 aggregate->aggcombinefn,	aggregate->aggmtransfn,
								 aggregate->aggminvtransfn, aggregate->aggmfinalfn};

		for (size_t i = 0; i < lengthof(functions); i++)
			is_volatile |=
				OidIsValid(functions[i]) && func_volatile(functions[i]) == PROVOLATILE_VOLATILE;
		ReleaseSysCache(row);
	}
	return is_volatile;
}

static bool
is_call_of_volatile_aggregate(const Node *node)
{
	return (IsA(node, Aggref) && is_volatile_aggregate(((const Aggref *) node)->aggfnoid)) ||
		   (IsA(node, WindowFunc) && is_volatile_aggregate(((const WindowFunc *) node)->winfnoid));
}

static bool
search_references(Node *node, void *context)
{
	Search *search = context;

	if (node == NULL)
		return false;
	if (IsA(node, SubPlan) &&
		search_subplan(((SubPlan *) node)->plan_id, ((SubPlan *) node)->parParam != NIL, search))
		return true;
	if (is_call_of_volatile_aggregate(node))
		return true;
	if (IsA(node, Param) && ((Param *) node)->paramkind == PARAM_EXEC)
		return bms_is_member(((Param *) node)->paramid, search->params.with_effects);
	return expression_tree_walker(node, search_references, search);
}

static bool
search_expression(Node *node, Search *search)
{
	return contain_volatile_functions(node) || search_references(node, search);
}

static bool
search_plan(Plan *plan, Search *search)
{
	ListCell *cell;

	check_stack_depth();
	if (plan == NULL)
		return false;
	if (IsA(plan, LockRows) || IsA(plan, ModifyTable) ||
		(IsA(plan, ForeignScan) && search->params.counts_foreign_scans &&
		 (search->is_rescanned || search->is_in_subplan)) ||
		(IsA(plan, CteScan) && search_subplan(((CteScan *) plan)->ctePlanId, false, search)) ||
		(search->is_rescanned && blt_depends_on_last_scan(plan) &&
		 !bms_is_subset(innerPlan(plan)->extParam, search->params.fixed)) ||
		search_expression((Node *) list_concat(blt_plan_expressions(plan), plan->initPlan), search))
		return true;
	foreach (cell, blt_plan_children(plan))
		if (search_child(*(Plan **) lfirst(cell),
						 IsA(plan, NestLoop) && lfirst(cell) == &innerPlan(plan), search))
			return true;
	return false;
}

bool
blt_expression_has_effects(Node *expression, List *subplans)
{
	return search_expression(expression, &(Search){subplans});
}

bool
blt_plan_has_effects(Plan *plan, bool is_rescanned, List *subplans, const BltInitplanParams *params)
{
	return search_plan(plan, &(Search){subplans, *params, NULL, is_rescanned});
}

static Bitmapset *
add_results(Bitmapset *params, const SubPlan *initplan)
{
	ListCell *cell;

	foreach (cell, initplan->setParam)
		params = bms_add_member(params, lfirst_int(cell));
	return params;
}

BltInitplanParams
blt_initplan_params(List *initplans, List *subplans, bool counts_foreign_scans)
{
	BltInitplanParams params = {.counts_foreign_scans = counts_foreign_scans};
	ListCell *cell;
	int known;

	foreach (cell, initplans)
		if (bms_is_empty(
				((Plan *) list_nth(subplans, lfirst_node(SubPlan, cell)->plan_id - 1))->extParam))
			params.fixed = add_results(params.fixed, lfirst(cell));

	/* One initplan may read the result of another. */
	do
	{
		known = bms_num_members(params.with_effects);
		foreach (cell, initplans)
		{
			const SubPlan *initplan = lfirst(cell);

			if (search_subplan(initplan->plan_id, false, &(Search){subplans, params}))
				params.with_effects = add_results(params.with_effects, initplan);
		}
	} while (bms_num_members(params.with_effects) > known);
	return params;
}

static bool
has_volatile_aggregate(Node *node, void *context)
{
	return node != NULL && (is_call_of_volatile_aggregate(node) ||
							expression_tree_walker(node, has_volatile_aggregate, context));
}

static bool
may_write(Plan *node)
{
	Node *expressions = (Node *) blt_plan_expressions(node);

	return IsA(node, ModifyTable) || contain_volatile_functions(expressions) ||
		   has_volatile_aggregate(expressions, NULL);
}

bool
blt_statement_may_write(const PlannedStmt *statement)
{
	ListCell *cell;

	foreach (cell, statement->subplans)
		if (lfirst(cell) != NULL && blt_plan_contains(lfirst(cell), may_write))
			return true;
	return blt_plan_contains(statement->planTree, may_write);
}

/*
 * Nodes of other kinds may pick among rows that tie, or give what depends on their input's order. A
 * stable function such as current_setting can be changed by a volatile one elsewhere in the query.
 */
static bool
may_vary(Plan *node)
{
	const bool is_plain =
		(blt_scanned_table(node) != 0 && !IsA(node, ForeignScan) && !IsA(node, CustomScan)) ||
		IsA(node, BitmapIndexScan) || IsA(node, BitmapAnd) || IsA(node, BitmapOr) ||
		IsA(node, ValuesScan) || IsA(node, CteScan) || IsA(node, SubqueryScan) ||
		IsA(node, Result) || IsA(node, Append) || IsA(node, MergeAppend) || blt_is_join(node) ||
		IsA(node, Hash) || IsA(node, Material) || IsA(node, Memoize) || IsA(node, Sort) ||
		IsA(node, Gather) || IsA(node, GatherMerge);

	return !is_plain || node->initPlan != NIL ||
		   contain_subplans((Node *) blt_plan_expressions(node)) ||
		   contain_mutable_functions((Node *) blt_plan_expressions(node));
}

bool
blt_plan_is_repeatable(Plan *plan)
{
	return !blt_plan_contains(plan, may_vary);
}
