/*
 * Splits a key into its columns, and follows those to the tables that they come from.
 *
 * A filter is built in one query and probed in another, so the Vars of the two cannot be compared.
 * Their origins can. An origin is a column of a table, held as a list of the table's OID and the
 * column's number. Origins are how join_rows.c tells a prefilter from a probe that has nothing to
 * do with a join.
 */
#include "postgres.h"

#include "planner/estimates/columns.h"

#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "parser/parsetree.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "planner/probe_call.h"

/* Makes a Var for each column of a whole row. */
static List *
columns_of(const Var *row)
{
	TupleDesc layout = lookup_rowtype_tupdesc_copy(row->vartype, -1);
	List *columns = NIL;

	for (int i = 0; i < layout->natts; i++)
	{
		Form_pg_attribute column = TupleDescAttr(layout, i);

		if (!column->attisdropped)
			columns = lappend(columns, makeVar(row->varno, column->attnum, column->atttypid,
											   column->atttypmod, column->attcollation, 0));
	}
	return columns;
}

List *
blt_key_fields(Expr *key)
{
	List *fields = NIL;
	ListCell *cell;

	/* A partition's whole row comes wrapped in a conversion to its parent's type. */
	while (IsA(key, ConvertRowtypeExpr))
		key = ((ConvertRowtypeExpr *) key)->arg;
	if (IsA(key, Var) && ((Var *) key)->varattno == InvalidAttrNumber &&
		((Var *) key)->varlevelsup == 0 && get_typtype(((Var *) key)->vartype) == TYPTYPE_COMPOSITE)
		return columns_of((Var *) key);
	if (!IsA(key, RowExpr))
		return list_make1(blt_without_widening(key));
	foreach (cell, ((RowExpr *) key)->args)
		fields = lappend(fields, blt_without_widening(lfirst(cell)));
	return fields;
}

Var *
blt_in_top_parent(PlannerInfo *root, Var *column)
{
	AppendRelInfo *link;

	while (root->append_rel_array != NULL &&
		   (link = root->append_rel_array[column->varno]) != NULL &&
		   OidIsValid(link->parent_reloid) && column->varattno <= link->num_child_cols &&
		   link->parent_colnos[column->varattno - 1] != 0)
		column = makeVar(link->parent_relid, link->parent_colnos[column->varattno - 1],
						 column->vartype, column->vartypmod, column->varcollid, 0);
	return column;
}

EquivalenceClass *
blt_class_of(PlannerInfo *root, Expr *expression)
{
	Var *column = blt_key_column(expression);
	ListCell *class, *cell;

	if (column == NULL)
		return NULL;
	column = blt_in_top_parent(root, column);
	foreach (class, root->eq_classes)
		foreach (cell, ((EquivalenceClass *) lfirst(class))->ec_members)
		{
			const EquivalenceMember *member = lfirst(cell);

			if (!member->em_is_child && equal(blt_key_column(member->em_expr), column))
				return lfirst(class);
		}
	return NULL;
}

List *
blt_class_members(const EquivalenceClass *class, Relids relations)
{
	List *members = NIL;
	ListCell *cell;

	foreach (cell, class != NULL ? class->ec_members : NIL)
	{
		const EquivalenceMember *member = lfirst(cell);

		if (!member->em_is_const && !member->em_is_child &&
			bms_is_subset(member->em_relids, relations))
			members = lappend(members, member->em_expr);
	}
	return members;
}

Expr *
blt_subquery_output(const PlannerInfo *subquery, AttrNumber column)
{
	const TargetEntry *output;

	if (subquery == NULL || subquery->parse->setOperations != NULL)
		return NULL;
	output = get_tle_by_resno(subquery->parse->targetList, column);
	return output != NULL ? output->expr : NULL;
}

/* Follows a column down through subqueries to its table. Returns NIL if one of them computes it. */
static List *
origin_of(PlannerInfo *root, Expr *expression)
{
	Var *column = blt_key_column(blt_without_widening(expression));
	const RangeTblEntry *entry;
	const RelOptInfo *from;
	Expr *output;

	if (column == NULL)
		return NIL;
	column = blt_in_top_parent(root, column);
	entry = root->simple_rte_array[column->varno];
	if (entry->rtekind == RTE_RELATION)
		return list_make2_oid(entry->relid, column->varattno);
	from = root->simple_rel_array[column->varno];
	output = from != NULL ? blt_subquery_output(from->subroot, column->varattno) : NULL;
	return output != NULL ? origin_of(from->subroot, output) : NIL;
}

List *
blt_origins(PlannerInfo *root, List *expressions)
{
	List *origins = NIL;
	ListCell *cell;

	foreach (cell, expressions)
		origins = lappend(origins, origin_of(root, lfirst(cell)));
	return list_member_ptr(origins, NIL) ? NIL : origins;
}

bool
blt_origins_may_meet(List *some, List *others)
{
	return some == NIL || others == NIL || list_intersection(some, others) != NIL;
}
