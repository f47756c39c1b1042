/*
 * Turns "filter @> key" and "filter @> ANY (keys)" into the lossy index qual "filter @@> keys".
 *
 * A scan gets only a Datum, but an array carries the type of its elements. And since the new qual
 * does not imply the old, the planner keeps that among the table's other conditions, in the order
 * of their costs. So a filter that cannot take the key raises its error just where it would in a
 * sequential scan. A bitmap's recheck comes before them all, so it must not be the old qual, and it
 * has nothing to add to that.
 *
 * A support function could do this for one key, but the planner asks none about ANY, nor about an
 * operator that is in the class, as ANY needs. The cost estimate is the one callback that sees
 * every path of the index, so it is done from there.
 */
#include "postgres.h"

#include "sliced/conditions.h"

#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/restrictinfo.h"
#include "utils/lsyscache.h"

#include "sliced/am.h"

/* Returns ARRAY[key], or NULL for a type that has no arrays, which no filter takes either. */
static Expr *
array_of(Node *key)
{
	ArrayExpr *array = makeNode(ArrayExpr);

	array->element_typeid = exprType(key);
	array->array_typeid = get_array_type(array->element_typeid);
	array->array_collid = exprCollation(key);
	array->elements = list_make1(key);
	array->location = -1;
	return OidIsValid(array->array_typeid) ? (Expr *) array : NULL;
}

/* Returns "filter @@> keys", or NULL if there are no keys or the class lacks that operator. */
static Expr *
qual_for_scan(const IndexOptInfo *index, Expr *filter, Expr *keys, Oid collation)
{
	const Oid member = get_opfamily_member(index->opfamily[0], index->opcintype[0], ANYARRAYOID,
										   BLT_SLICED_STRATEGY_KEYS);
	Expr *qual;

	if (keys == NULL || !OidIsValid(member))
		return NULL;
	qual = make_opclause(member, BOOLOID, false, filter, keys, InvalidOid, collation);
	set_opfuncid((OpExpr *) qual);
	return qual;
}

/* Returns the qual for the scan, or NULL if it can make no use of this one. */
static Expr *
rewritten(const IndexOptInfo *index, Expr *qual)
{
	const bool is_any = IsA(qual, ScalarArrayOpExpr);
	List *arguments = is_any ? ((ScalarArrayOpExpr *) qual)->args : castNode(OpExpr, qual)->args;
	const Oid given = is_any ? ((ScalarArrayOpExpr *) qual)->opno : ((OpExpr *) qual)->opno;

	if (get_op_opfamily_strategy(given, index->opfamily[0]) == BLT_SLICED_STRATEGY_KEYS)
		return is_any ? NULL : qual;
	return qual_for_scan(index, linitial(arguments),
						 is_any ? lsecond(arguments) : array_of(lsecond(arguments)),
						 exprInputCollation((Node *) qual));
}

List *
blt_sliced_quals_for_call(const SupportRequestIndexCondition *request, Expr *filter, Expr *key)
{
	Expr *qual;

	if (GetIndexAmRoutineByAmId(request->index->relam, false)->ambuild != blt_sliced_build ||
		!is_pseudo_constant_for_index(request->root, (Node *) key, request->index))
		return NIL;
	qual = qual_for_scan(request->index, filter, array_of((Node *) key),
						 exprInputCollation(request->node));
	return qual != NULL ? list_make1(qual) : NIL;
}

/*
 * The query's own condition follows a lossy qual's recheck, which can therefore pass every row. It
 * still names the qual, since the planner tells the conditions of two bitmaps apart by that.
 *
 * Any other recheck meets rows that a partial index lacks, and for which its expression may fail.
 * So the predicate is then tested first. IS TRUE keeps the two together as one clause.
 */
static RestrictInfo *
recheck_for(PlannerInfo *root, const IndexOptInfo *index, const IndexClause *clause)
{
	RestrictInfo *qual = linitial_node(RestrictInfo, clause->indexquals);
	BooleanTest *test;

	if (clause->lossy)
		return make_simple_restrictinfo(
			root, make_orclause(list_make2(makeBoolConst(true, false), qual->clause)));
	if (index->indexprs == NIL || index->indpred == NIL)
		return qual;
	test = makeNode(BooleanTest);
	test->arg = make_andclause(lappend(list_copy(index->indpred), qual->clause));
	test->booltesttype = IS_TRUE;
	test->location = -1;
	return make_simple_restrictinfo(root, (Expr *) test);
}

/* Other paths may share the clauses and their list, so these are replaced and not changed. */
void
blt_sliced_rewrite_conditions(PlannerInfo *root, IndexPath *path)
{
	List *clauses = NIL;
	ListCell *cell;

	foreach (cell, path->indexclauses)
	{
		IndexClause *clause = makeNode(IndexClause);
		RestrictInfo *given;
		Expr *qual;

		*clause = *lfirst_node(IndexClause, cell);
		Assert(list_length(clause->indexquals) == 1);
		given = linitial_node(RestrictInfo, clause->indexquals);
		qual = rewritten(path->indexinfo, given->clause);
		if (qual == NULL)
			continue;
		if (qual != given->clause)
		{
			clause->indexquals = list_make1(make_simple_restrictinfo(root, qual));
			clause->lossy = true;
		}
		clause->rinfo = recheck_for(root, path->indexinfo, clause);
		clauses = lappend(clauses, clause);
	}
	path->indexclauses = clauses;
}
