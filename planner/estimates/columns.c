/*
 * Follows a key's columns to the tables that they come from, and to and from their partitions.
 *
 * A filter is built in one query and probed in another, so their Vars cannot be compared. Their
 * origins can: that is how a prefilter is told from a probe that has nothing to do with a join.
 */
#include "postgres.h"

#include "planner/estimates/columns.h"

#include "access/htup_details.h"
#include "catalog/pg_statistic.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "optimizer/appendinfo.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "parser/parsetree.h"
#include "utils/lsyscache.h"
#include "utils/selfuncs.h"
#include "utils/typcache.h"

#include "planner/probe_call.h"

typedef struct Origin
{
	Oid table;
	AttrNumber column;
} Origin;

/* The key, if it is a table's whole row. A partition's comes converted to its parent's type. */
static Var *
whole_row(Expr *key)
{
	while (IsA(key, ConvertRowtypeExpr))
		key = ((ConvertRowtypeExpr *) key)->arg;
	if (!IsA(key, Var) || ((Var *) key)->varattno != InvalidAttrNumber ||
		((Var *) key)->varlevelsup > 0 || get_typtype(((Var *) key)->vartype) != TYPTYPE_COMPOSITE)
		return NULL;
	return (Var *) key;
}

static List *
columns_of(const Var *row)
{
	TupleDesc layout = lookup_rowtype_tupdesc(row->vartype, -1);
	List *columns = NIL;

	for (int i = 0; i < layout->natts; i++)
	{
		Form_pg_attribute column = TupleDescAttr(layout, i);

		if (!column->attisdropped)
			columns = lappend(columns, makeVar(row->varno, column->attnum, column->atttypid,
											   column->atttypmod, column->attcollation, 0));
	}
	ReleaseTupleDesc(layout);
	return columns;
}

bool
blt_key_has_fields(Expr *key)
{
	return IsA(key, RowExpr) || whole_row(key) != NULL;
}

List *
blt_key_fields(Expr *key)
{
	List *fields = NIL;
	ListCell *cell;

	if (whole_row(key) != NULL)
		return columns_of(whole_row(key));
	if (!IsA(key, RowExpr))
		return list_make1(blt_without_widening(key));
	foreach (cell, ((RowExpr *) key)->args)
		fields = lappend(fields, blt_without_widening(lfirst(cell)));
	return fields;
}

List *
blt_equal_expressions(Expr *expression, const EquivalenceClass *class, Relids relations)
{
	List *equal = list_make1(expression);
	ListCell *cell;

	if (class == NULL)
		return equal;
	while (class->ec_merged != NULL)
		class = class->ec_merged;
	foreach (cell, class->ec_members)
	{
		EquivalenceMember *member = lfirst(cell);

		if (!member->em_is_const && !member->em_is_child &&
			bms_is_subset(member->em_relids, relations))
			equal = lappend(equal, member->em_expr);
	}
	return equal;
}

EquivalenceClass *
blt_class_of(PlannerInfo *root, Expr *expression)
{
	ListCell *class, *member;

	foreach (class, root->eq_classes)
		foreach (member, ((EquivalenceClass *) lfirst(class))->ec_members)
			if (blt_is_same_column(((EquivalenceMember *) lfirst(member))->em_expr, expression))
				return lfirst(class);
	return NULL;
}

/* A column of a partition or an inheritance child, as the table that the query names has it. */
static Var *
in_top_parent(PlannerInfo *root, Var *column)
{
	AppendRelInfo *link;

	while (root->append_rel_array != NULL &&
		   (link = root->append_rel_array[column->varno]) != NULL &&
		   OidIsValid(link->parent_reloid) && column->varattno <= link->num_child_cols &&
		   link->parent_colnos[column->varattno - 1] != 0)
	{
		column = makeVar(link->parent_relid, link->parent_colnos[column->varattno - 1],
						 column->vartype, column->vartypmod, column->varcollid, 0);
	}
	return column;
}

static Origin *
origin_of(PlannerInfo *root, Expr *expression)
{
	Var *column = blt_key_column(blt_without_widening(expression));
	const RangeTblEntry *entry;
	const RelOptInfo *from;
	const TargetEntry *output;

	if (column == NULL)
		return NULL;
	column = in_top_parent(root, column);
	entry = root->simple_rte_array[column->varno];
	if (entry->rtekind == RTE_RELATION)
	{
		Origin *origin = palloc(sizeof(Origin));

		*origin = (Origin){entry->relid, column->varattno};
		return origin;
	}
	from = root->simple_rel_array[column->varno];
	if (from == NULL || from->subroot == NULL || from->subroot->parse->setOperations != NULL)
		return NULL;
	output = get_tle_by_resno(from->subroot->parse->targetList, column->varattno);
	return output != NULL ? origin_of(from->subroot, output->expr) : NULL;
}

List *
blt_origins(PlannerInfo *root, List *expressions)
{
	List *origins = NIL;
	ListCell *cell;

	foreach (cell, expressions)
	{
		Origin *origin = origin_of(root, lfirst(cell));

		if (origin == NULL)
			return NIL;
		origins = lappend(origins, origin);
	}
	return origins;
}

bool
blt_origins_may_meet(List *some, List *others)
{
	ListCell *one, *other;

	foreach (one, some)
		foreach (other, others)
		{
			const Origin *a = lfirst(one), *b = lfirst(other);

			if (a->table == b->table && a->column == b->column)
				return true;
		}
	return some == NIL || others == NIL;
}

Expr *
blt_key_in_largest_member(PlannerInfo *root, Expr *key)
{
	AppendRelInfo *largest = NULL;
	double most_rows = 0;
	ListCell *cell;
	int parent;

	if (!bms_get_singleton_member(pull_varnos(root, (Node *) key), &parent) ||
		!root->simple_rte_array[parent]->inh)
		return key;
	foreach (cell, root->append_rel_list)
	{
		AppendRelInfo *link = lfirst_node(AppendRelInfo, cell);
		const RelOptInfo *member = root->simple_rel_array[link->child_relid];

		if (link->parent_relid == (Index) parent && member != NULL && member->rows > most_rows)
		{
			largest = link;
			most_rows = member->rows;
		}
	}
	if (largest == NULL)
		return key;
	return blt_key_in_largest_member(
		root, (Expr *) adjust_appendrel_attrs(root, (Node *) key, 1, &largest));
}

static bool
is_partition_key(const RelOptInfo *table, Var *column)
{
	return table->part_scheme != NULL && table->part_scheme->partnatts == 1 &&
		   table->partexprs[0] != NIL &&
		   blt_is_same_column(linitial(table->partexprs[0]), (Expr *) column);
}

/* The partitions are taken to be of one size: adding up their sizes for each would be quadratic. */
double
blt_share_in_partition(PlannerInfo *root, Expr *key, double distinct)
{
	Var *column = blt_key_column(key), *in_table;
	const RelOptInfo *table;
	VariableStatData variable;
	double partitions, overall = distinct;

	if (column == NULL || (in_table = in_top_parent(root, column)) == column)
		return 1;
	table = find_base_rel(root, in_table->varno);
	partitions = Max(bms_num_members(table->all_partrels), 1);
	if (is_partition_key(table, in_table))
		return 1 / partitions;

	/* Autovacuum does not analyze a partitioned table, so it often has no statistics. */
	examine_variable(root, (Node *) in_table, 0, &variable);
	if (HeapTupleIsValid(variable.statsTuple))
		overall = ((Form_pg_statistic) GETSTRUCT(variable.statsTuple))->stadistinct;
	ReleaseVariableStats(variable);
	if (overall < 0)
		overall *= -partitions * find_base_rel(root, column->varno)->tuples;
	return Max(distinct / Max(overall, distinct), 1 / partitions);
}
