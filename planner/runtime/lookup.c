/* Reads the conditions of a parameterized scan, and makes a scan of its whole table from them. */
#include "postgres.h"

#include "planner/runtime/lookup.h"

#include "nodes/makefuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/tlist.h"

#include "planner/runtime/equalities.h"
#include "planner/failures.h"
#include "planner/runtime/key_expr.h"

Scan *
blt_lookup_scan(const Join *join)
{
	Plan *scan = innerPlan(join);

	if (!blt_passes_parameters(join))
		return NULL;
	if (IsA(scan, Memoize))
		scan = outerPlan(scan);
	return IsA(scan, IndexScan) || IsA(scan, IndexOnlyScan) || IsA(scan, BitmapHeapScan)
			   ? (Scan *) scan
			   : NULL;
}

/* An index-only scan names the index's columns, and this names the table's in their place. */
static List *
in_table_terms(List *expressions, const Scan *scan)
{
	if (!IsA(scan, IndexOnlyScan))
		return expressions;
	return (List *) blt_replace_vars((Node *) expressions, INDEX_VAR,
									 ((const IndexOnlyScan *) scan)->indextlist);
}

static bool
reads_index_expression(Node *condition, const Scan *scan)
{
	ListCell *cell;

	foreach (cell,
			 IsA(scan, IndexOnlyScan) ? in_table_terms(pull_var_clause(condition, 0), scan) : NIL)
		if (!IsA(lfirst(cell), Var))
			return true;
	return false;
}

/*
 * Returns conditions that every row of the scan meets, whether or not the index tests them. None is
 * on an expression that an index-only scan reads, which the role may have no right to compute.
 */
static List *
conditions_of(const Scan *scan)
{
	List *of_index = IsA(scan, IndexScan)		? ((const IndexScan *) scan)->indexqualorig
					 : IsA(scan, IndexOnlyScan) ? ((const IndexOnlyScan *) scan)->recheckqual
												: ((const BitmapHeapScan *) scan)->bitmapqualorig;
	List *conditions = list_concat_copy(of_index, scan->plan.qual);
	ListCell *cell;

	foreach (cell, conditions)
		if (reads_index_expression(lfirst(cell), scan))
			conditions = foreach_delete_current(conditions, cell);
	return in_table_terms(conditions, scan);
}

/* If the argument is one of the loop's parameters, this returns the outer column that it is. */
static Expr *
outer_column_for(const Join *join, Expr *argument)
{
	const Param *parameter = (Param *) blt_key_without_casts(argument, false);
	ListCell *cell;

	if (!IsA(parameter, Param) || parameter->paramkind != PARAM_EXEC)
		return NULL;
	foreach (cell, ((const NestLoop *) join)->nestParams)
		if (lfirst_node(NestLoopParam, cell)->paramno == parameter->paramid)
			return blt_key_of_input((Expr *) lfirst_node(NestLoopParam, cell)->paramval, OUTER_VAR);
	return NULL;
}

/*
 * If the argument is a column, this returns its place among the outputs, to which it may be added.
 */
static Expr *
output_column_for(List **outputs, Expr *argument, bool may_add)
{
	Var *column = (Var *) blt_key_without_casts(argument, false);
	ListCell *cell;

	if (!IsA(column, Var) || column->varattno <= 0)
		return NULL;
	foreach (cell, *outputs)
	{
		TargetEntry *output = lfirst(cell);

		if (IsA(output->expr, Var) && ((Var *) output->expr)->varattno == column->varattno)
			return (Expr *) makeVarFromTargetEntry(OUTER_VAR, output);
	}
	if (!may_add)
		return NULL;
	*outputs = add_to_flat_tlist(*outputs, list_make1(column));
	return (Expr *) makeVarFromTargetEntry(OUTER_VAR, llast(*outputs));
}

/* Finds the conditions that equate a column with a parameter of the loop. */
static List *
find_equalities(const Join *join, List *conditions, List **outputs, bool may_add)
{
	List *equalities = NIL;
	ListCell *cell;

	foreach (cell, conditions)
	{
		const OpExpr *clause = lfirst(cell);

		for (int i = 0; i < 2 && IsA(clause, OpExpr) && list_length(clause->args) == 2; i++)
		{
			Expr *outer = outer_column_for(join, list_nth(clause->args, i));
			BltEquality *equality =
				outer == NULL
					? NULL
					: blt_make_equality(
						  clause, i, outer,
						  output_column_for(outputs, list_nth(clause->args, 1 - i), may_add));

			if (equality != NULL && !equality->may_fail[BLT_OUTER] &&
				!equality->may_fail[BLT_INNER])
				equalities = lappend(equalities, equality);
		}
	}
	return equalities;
}

List *
blt_lookup_equalities(const Join *join)
{
	const Scan *scan = blt_lookup_scan(join);
	List *outputs;

	if (scan == NULL)
		return NIL;
	outputs = in_table_terms(scan->plan.targetlist, scan);
	return find_equalities(join, conditions_of(scan), &outputs, false);
}

Plan *
blt_scan_for_lookups(const Join *join, List **equalities)
{
	const Scan *lookup = blt_lookup_scan(join);
	List *conditions = conditions_of(lookup);
	Scan *scan = (Scan *) makeNode(SeqScan);
	ListCell *cell;

	scan->scanrelid = lookup->scanrelid;
	scan->plan.parallel_safe = lookup->plan.parallel_safe;
	*equalities = find_equalities(join, conditions, &scan->plan.targetlist, true);
	foreach (cell, conditions)
		if (blt_key_of_input(lfirst(cell), (int) scan->scanrelid) != NULL &&
			!blt_may_fail(lfirst(cell)) && !contain_mutable_functions(lfirst(cell)))
			scan->plan.qual = lappend(scan->plan.qual, lfirst(cell));
	return &scan->plan;
}
