/* Matches the keys of a CTE's readers, and makes an Append of their joins' build sides. */
#include "postgres.h"

#include "planner/runtime/cte_keys.h"

#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"

#include "planner/plan_tree.h"

/* Are both keys the same column of the CTE, and do the two filters' own keys fit one column? */
static bool
has_same_key(const BltCteReader *one, const BltCteReader *other)
{
	const BltKey *own = &one->filter.key;
	const BltKey *others = &other->filter.key;

	return equal(one->key.expressions, other->key.expressions) &&
		   equal(one->key.hash_functions, other->key.hash_functions) &&
		   equal(one->key.collations, other->key.collations) &&
		   equal(one->key.operators, other->key.operators) &&
		   equal(own->hash_functions, others->hash_functions) &&
		   exprType(linitial(own->expressions)) == exprType(linitial(others->expressions));
}

static const BltCteReader *
reader_of_scan(const CteScan *scan, const BltCteReader *first, List *readers)
{
	ListCell *cell;

	foreach (cell, readers)
		if (((BltCteReader *) lfirst(cell))->scan == scan && has_same_key(first, lfirst(cell)))
			return lfirst(cell);
	return NULL;
}

List *
blt_readers_with_key(const BltCteReader *first, List *readers, List *scans)
{
	List *found = list_make1(unconstify(BltCteReader *, first));
	ListCell *cell;

	foreach (cell, scans)
	{
		const CteScan *scan = lfirst(cell);
		const BltCteReader *reader;

		if (scan->ctePlanId != first->scan->ctePlanId || scan == first->scan)
			continue;
		if ((reader = reader_of_scan(scan, first, readers)) == NULL)
			return NIL;
		found = lappend(found, unconstify(BltCteReader *, reader));
	}
	return found;
}

/* These have state that the statement keeps for them, for pruning or for workers. */
static bool
has_state_outside(Plan *node)
{
	return IsA(node, Append) || IsA(node, MergeAppend) || IsA(node, Gather) ||
		   IsA(node, GatherMerge) || node->parallel_aware;
}

bool
blt_may_copy_plan(Plan *plan)
{
	return !blt_plan_contains(plan, has_state_outside);
}

/* Returns a node that gives the filter's keys, and nothing else. */
static Plan *
copy_keys(const BltRuntimeFilter *filter)
{
	Plan *input = copyObjectImpl(*filter->input);
	Result *keys = makeNode(Result);

	keys->plan = (Plan){.type = T_Result,
						.startup_cost = input->startup_cost,
						.total_cost = input->total_cost,
						.plan_rows = input->plan_rows,
						.targetlist = list_make1(
							makeTargetEntry(linitial(filter->key.expressions), 1, NULL, false)),
						.lefttree = input};
	return &keys->plan;
}

void
blt_unite_keys(BltRuntimeFilter *filter, List *readers)
{
	Append *all = blt_make_append();
	List *copied = NIL;
	Var *key;
	ListCell *cell;

	foreach (cell, readers)
	{
		const BltRuntimeFilter *own = &((BltCteReader *) lfirst(cell))->filter;
		List *source = list_make2(makeInteger(own->join->plan.plan_node_id), own->key.expressions);
		Plan *keys;

		/* One filter may reach several readers. */
		if (list_member(copied, source))
			continue;
		copied = lappend(copied, source);
		keys = copy_keys(own);

		all->appendplans = lappend(all->appendplans, keys);
		all->plan.total_cost += keys->total_cost;
		all->plan.plan_rows += keys->plan_rows;
	}
	all->first_partial_plan = list_length(all->appendplans);
	key = makeVarFromTargetEntry(OUTER_VAR,
								 linitial(((Plan *) linitial(all->appendplans))->targetlist));
	all->plan.targetlist = list_make1(makeTargetEntry((Expr *) key, 1, NULL, false));

	filter->key = ((BltCteReader *) linitial(readers))->filter.key;
	filter->key.expressions = list_make1(key);
	filter->input = palloc(sizeof(Plan *));
	*filter->input = &all->plan;
}
