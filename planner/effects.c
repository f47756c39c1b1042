/* Looks for volatile functions, row locks and writes in expressions, plans and their subplans. */
#include "postgres.h"

#include "planner/effects.h"

#include "access/htup_details.h"
#include "catalog/pg_aggregate.h"
#include "catalog/pg_proc.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "planner/plan_tree.h"

typedef struct Search
{
	List *subplans;
	const Bitmapset *params;
	Bitmapset *entered; /* subplans, since a CTE may have many readers */
} Search;

static bool search_plan(Plan *plan, Search *search);

static bool
search_subplan(int id, Search *search)
{
	if (bms_is_member(id, search->entered))
		return false;
	search->entered = bms_add_member(search->entered, id);
	return search_plan(list_nth(search->subplans, id - 1), search);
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
search_references(Node *node, void *context)
{
	Search *search = context;

	if (node == NULL)
		return false;
	if (IsA(node, SubPlan) && search_subplan(((SubPlan *) node)->plan_id, search))
		return true;
	if ((IsA(node, Aggref) && is_volatile_aggregate(((Aggref *) node)->aggfnoid)) ||
		(IsA(node, WindowFunc) && is_volatile_aggregate(((WindowFunc *) node)->winfnoid)))
		return true;
	if (IsA(node, Param) && ((Param *) node)->paramkind == PARAM_EXEC)
		return bms_is_member(((Param *) node)->paramid, search->params);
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
		(IsA(plan, CteScan) && search_subplan(((CteScan *) plan)->ctePlanId, search)) ||
		search_expression((Node *) lappend(blt_plan_expressions(plan), plan->initPlan), search))
		return true;
	foreach (cell, blt_plan_children(plan))
		if (search_plan(*(Plan **) lfirst(cell), search))
			return true;
	return false;
}

bool
blt_expression_has_effects(Node *expression, List *subplans)
{
	return search_expression(expression, &(Search){subplans, NULL, NULL});
}

bool
blt_plan_has_effects(Plan *plan, List *subplans, const Bitmapset *params)
{
	return search_plan(plan, &(Search){subplans, params, NULL});
}
