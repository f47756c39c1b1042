/*
 * The planner puts a partial index's predicate after its conditions in a bitmap's recheck. But the
 * index's expressions may fail for a row that the predicate leaves out, and under an OR another
 * index can supply such a row. B-trees alone would not have it rechecked, but any row on a page
 * that one of ours has touched is rechecked against all arms.
 *
 * So in each AND, this file moves the conditions on such expressions to the end. No order changes
 * the result, so it need not know which index a clause came from.
 */
#include "postgres.h"

#include "index/recheck_order.h"

#include "executor/executor.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "rewrite/rewriteManip.h"
#include "utils/rel.h"

/* What the partial indexes under a scan have, if they have expressions. */
typedef struct PartialIndexes
{
	List *expressions;
	List *predicates; /* their clauses */
} PartialIndexes;

static bool
find_partial_indexes(PlanState *node, void *state)
{
	PartialIndexes *found = state;
	Relation index;
	List *expressions;
	List *predicate;

	if (!IsA(node, BitmapIndexScanState))
		return planstate_tree_walker(node, find_partial_indexes, found);
	index = ((BitmapIndexScanState *) node)->biss_RelationDesc;
	expressions = RelationGetIndexExpressions(index);
	predicate = expressions != NIL ? RelationGetIndexPredicate(index) : NIL;
	if (predicate != NIL)
	{
		found->expressions = list_concat(found->expressions, expressions);
		found->predicates = list_concat(found->predicates, predicate);
	}
	return false;
}

static bool
contains_any(Node *node, void *expressions)
{
	return node != NULL && (list_member(expressions, node) ||
							expression_tree_walker(node, contains_any, expressions));
}

static List *ordered_clauses(List *clauses, const PartialIndexes *indexes);

static Expr *
ordered_clause(Expr *clause, const PartialIndexes *indexes)
{
	List *arms = NIL;
	ListCell *cell;

	if (is_andclause(clause))
		return make_andclause(ordered_clauses(((BoolExpr *) clause)->args, indexes));
	if (!is_orclause(clause))
		return clause;
	foreach (cell, ((BoolExpr *) clause)->args)
		arms = lappend(arms, ordered_clause(lfirst(cell), indexes));
	return make_orclause(arms);
}

/* Orders the clauses of an AND. The plan may be cached, so they are left as they are. */
static List *
ordered_clauses(List *clauses, const PartialIndexes *indexes)
{
	List *first = NIL;
	List *last = NIL;
	ListCell *cell;

	foreach (cell, clauses)
		if (contains_any(lfirst(cell), indexes->expressions) &&
			!list_member(indexes->predicates, lfirst(cell)))
			last = lappend(last, ordered_clause(lfirst(cell), indexes));
		else
			first = lappend(first, lfirst(cell));
	return list_concat(first, last);
}

List *
blt_order_recheck(BitmapHeapScanState *scan)
{
	const BitmapHeapScan *plan = (BitmapHeapScan *) scan->ss.ps.plan;
	PartialIndexes indexes = {0};
	List *clauses;

	find_partial_indexes(outerPlanState(scan), &indexes);
	if (indexes.expressions == NIL)
		return plan->bitmapqualorig;
	ChangeVarNodes((Node *) indexes.expressions, 1, (int) plan->scan.scanrelid, 0);
	ChangeVarNodes((Node *) indexes.predicates, 1, (int) plan->scan.scanrelid, 0);
	clauses = ordered_clauses(plan->bitmapqualorig, &indexes);
	if (!equal(clauses, plan->bitmapqualorig))
		scan->bitmapqualorig = ExecInitQual(clauses, &scan->ss.ps);
	return clauses;
}
