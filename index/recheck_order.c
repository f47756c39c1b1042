/*
 * The planner puts a partial index's predicate after its conditions in a bitmap's recheck, and
 * leaves out the parts that those imply. But the index's expressions, and the predicate's later
 * parts, may fail for a row that is not in the index, and under an OR another index can supply such
 * a row. B-trees alone would not have it rechecked, but any row on a page that one of ours has
 * touched is rechecked against all arms.
 *
 * So this file starts each AND with the predicates that it implies, tested as an insert tests them:
 * in order, and up to the first part that is not true. That changes no result, so it need not know
 * which index a clause came from.
 */
#include "postgres.h"

#include "index/recheck_order.h"

#include "executor/executor.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "rewrite/rewriteManip.h"
#include "utils/rel.h"

/* Gathers the predicates that guard something, each as a list of its parts. */
static bool
find_predicates(PlanState *node, void *state)
{
	List **predicates = state;
	Relation index;
	List *predicate;

	if (!IsA(node, BitmapIndexScanState))
		return planstate_tree_walker(node, find_predicates, predicates);
	index = ((BitmapIndexScanState *) node)->biss_RelationDesc;
	predicate = RelationGetIndexPredicate(index);
	if (list_length(predicate) > 1 ||
		(predicate != NIL && RelationGetIndexExpressions(index) != NIL))
		*predicates = list_append_unique(*predicates, predicate);
	return false;
}

/* The other arms of an OR may call functions that are slow, or that the user may not call. */
static Expr *
implied_arm(Expr *part, List *clauses)
{
	ListCell *cell;

	if (is_orclause(part) && !list_member(clauses, part))
		foreach (cell, ((BoolExpr *) part)->args)
			if (predicate_implied_by(list_make1(lfirst(cell)), clauses, false))
				return lfirst(cell);
	return part;
}

/* Returns the parts of the predicates that the clauses imply. A lone clause needs no guard. */
static List *
guards_of(List *clauses, List *predicates)
{
	List *guards = NIL;
	ListCell *predicate;
	ListCell *part;

	foreach (predicate, predicates)
		if (list_length(clauses) > 1 && predicate_implied_by(lfirst(predicate), clauses, false))
			foreach (part, (List *) lfirst(predicate))
				guards = list_append_unique(guards, implied_arm(lfirst(part), clauses));
	return guards;
}

static Expr *
is_true(Expr *clause)
{
	BooleanTest *test = makeNode(BooleanTest);

	test->arg = clause;
	test->booltesttype = IS_TRUE;
	test->location = -1;
	return (Expr *) test;
}

/*
 * Orders the clauses of an AND. The plan may be cached, so they are left as they are. An AND that
 * is an OR's arm would go on after a NULL, which the recheck's own list does not.
 */
static List *
ordered_clauses(List *clauses, List *predicates, bool is_arm)
{
	List *guards = guards_of(clauses, predicates);
	List *others = list_difference(clauses, guards);
	List *ordered = NIL;
	ListCell *cell;

	foreach (cell, guards)
		ordered = lappend(ordered, is_arm ? is_true(lfirst(cell)) : lfirst(cell));
	foreach (cell, others)
	{
		Expr *clause = lfirst(cell);
		List *arms = NIL;
		ListCell *arm;

		if (is_orclause(clause))
			foreach (arm, ((BoolExpr *) clause)->args)
				arms = lappend(arms, make_ands_explicit(ordered_clauses(
										 make_ands_implicit(lfirst(arm)), predicates, true)));
		ordered = lappend(ordered, arms != NIL ? make_orclause(arms) : clause);
	}
	return ordered;
}

List *
blt_order_recheck(BitmapHeapScanState *scan)
{
	const BitmapHeapScan *plan = (BitmapHeapScan *) scan->ss.ps.plan;
	List *predicates = NIL;
	List *clauses;

	find_predicates(outerPlanState(scan), &predicates);
	if (predicates == NIL)
		return plan->bitmapqualorig;
	ChangeVarNodes((Node *) predicates, 1, (int) plan->scan.scanrelid, 0);
	clauses = ordered_clauses(plan->bitmapqualorig, predicates, false);
	if (!equal(clauses, plan->bitmapqualorig))
		scan->bitmapqualorig = ExecInitQual(clauses, &scan->ss.ps);
	return clauses;
}
