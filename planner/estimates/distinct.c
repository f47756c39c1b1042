/*
 * Counts the distinct values of a key, in a table and across its partitions.
 *
 * The planner's own counts serve for one column of a plain table. This file adds row keys, and
 * tables that have members: partitions or inheritance children. A filter holds keys of the whole
 * table but is probed in each member, so the estimates must convert between the two. They cannot
 * rely on the parent's statistics for that, because autovacuum does not gather them.
 */
#include "postgres.h"

#include "planner/estimates/distinct.h"

#include "access/htup_details.h"
#include "catalog/pg_statistic.h"
#include "catalog/pg_type.h"
#include "optimizer/appendinfo.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "utils/lsyscache.h"

#include "planner/estimates/columns.h"
#include "planner/probe_call.h"

/* ANALYZE expects a column to gain values with its rows if more than this share are distinct. */
#define GROWING_SHARE 0.1

/* A row's fields count as independent, as they do when the planner estimates a join on them. */
double
blt_distinct_in_table(PlannerInfo *root, Expr *key)
{
	double distinct = 1, tuples = 0;
	ListCell *cell;

	foreach (cell, blt_key_fields(key))
	{
		VariableStatData variable;
		bool is_default;
		double values;

		examine_variable(root, lfirst(cell), 0, &variable);
		values = get_variable_numdistinct(&variable, &is_default);
		distinct *= is_default ? 0 : values;
		tuples = Max(tuples, Max(values, variable.rel != NULL ? variable.rel->tuples : 0));
		ReleaseVariableStats(variable);
	}
	return Min(distinct, tuples);
}

/*
 * Counts the values of one field. For a parent without statistics the planner would guess 200, so
 * we count in the largest member and scale that up.
 */
static double
distinct_in_field(PlannerInfo *root, Expr *field, double rows)
{
	EstimationInfo info;
	double distinct = estimate_num_groups(root, list_make1(field), rows, NULL, &info);
	Expr *in_member = blt_key_in_largest_member(root, field);
	Var *column = blt_key_column(in_member);
	double member_rows;

	if (!(info.flags & SELFLAG_USED_DEFAULT) || in_member == field || column == NULL)
		return distinct;
	member_rows = find_base_rel(root, column->varno)->rows;
	distinct = estimate_num_groups(root, list_make1(in_member), member_rows, NULL, NULL);
	if (distinct > GROWING_SHARE * member_rows)
		return distinct * Max(rows / member_rows, 1);
	return distinct / blt_share_in_member(root, in_member, distinct);
}

/* We count field by field, because for several estimate_num_groups stops at a tenth of the rows. */
double
blt_distinct_among(PlannerInfo *root, List *fields, double rows)
{
	double distinct = 1;
	ListCell *cell;

	foreach (cell, fields)
		distinct *= distinct_in_field(root, lfirst(cell), rows);
	return Min(distinct, clamp_row_est(rows));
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

bool
blt_integer_range(PlannerInfo *root, Expr *key, double ends[2])
{
	VariableStatData variable;
	AttStatsSlot bounds;
	Oid type;
	bool found;

	examine_variable(root, (Node *) key, 0, &variable);
	type = getBaseType(variable.atttype);
	found = (type == INT4OID || type == INT8OID) && HeapTupleIsValid(variable.statsTuple) &&
			variable.acl_ok &&
			get_attstatsslot(&bounds, variable.statsTuple, STATISTIC_KIND_HISTOGRAM, InvalidOid,
							 ATTSTATSSLOT_VALUES);
	ReleaseVariableStats(variable);
	if (!found)
		return false;
	for (int i = 0; i < 2; i++)
	{
		Datum end = bounds.values[i * (bounds.nvalues - 1)];

		ends[i] = type == INT4OID ? DatumGetInt32(end) : (double) DatumGetInt64(end);
	}
	free_attstatsslot(&bounds);
	return true;
}

static bool
is_member_of(const PlannerInfo *root, int relation, Index table)
{
	return relation < root->simple_rel_array_size && root->append_rel_array[relation] != NULL &&
		   root->append_rel_array[relation]->parent_relid == table;
}

/* Counts the partitions of a table that are left after pruning, or its inheritance children. */
static double
count_members(PlannerInfo *root, const RelOptInfo *table)
{
	int members = bms_num_members(table->all_partrels);

	/* The planner keeps no such set for inheritance children. */
	if (members == 0)
		for (int i = 1; i < root->simple_rel_array_size; i++)
			members += is_member_of(root, i, table->relid);
	return Max(members, 1);
}

/*
 * Returns true if a member's values all lie below or above those of its neighbor, as the ids do in
 * a table that is partitioned by time. We judge only the table's direct members, since a range of
 * values may recur among the subpartitions of each.
 */
static bool
has_own_range(PlannerInfo *root, Var *column, const Var *in_table)
{
	int next_to = column->varno + (is_member_of(root, column->varno + 1, in_table->varno) ? 1 : -1);
	double own[2], other[2];
	Expr *neighbor;

	if (!is_member_of(root, column->varno, in_table->varno) ||
		!is_member_of(root, next_to, in_table->varno))
		return false;
	neighbor = list_nth(root->append_rel_array[next_to]->translated_vars, in_table->varattno - 1);
	return blt_integer_range(root, (Expr *) column, own) &&
		   blt_integer_range(root, neighbor, other) && (own[1] < other[0] || other[1] < own[0]);
}

/* The members are taken to be of one size, since adding up their sizes for each is quadratic. */
double
blt_share_in_member(PlannerInfo *root, Expr *key, double distinct)
{
	Var *column = blt_key_column(key), *in_table;
	const RelOptInfo *table;
	VariableStatData variable;
	double members, overall = distinct;

	if (column == NULL || (in_table = blt_in_top_parent(root, column)) == column)
		return 1;
	table = find_base_rel(root, in_table->varno);
	members = count_members(root, table);

	/* Each value of a partition key is in just one partition. */
	if (table->part_scheme != NULL && table->part_scheme->partnatts == 1 &&
		list_member(table->partexprs[0], in_table))
		return 1 / members;

	/*
	 * With no evidence to the contrary, every member has every value: that errs on the high side.
	 */
	examine_variable(root, (Node *) in_table, 0, &variable);
	if (HeapTupleIsValid(variable.statsTuple))
		overall = ((Form_pg_statistic) GETSTRUCT(variable.statsTuple))->stadistinct;
	else if (has_own_range(root, column, in_table))
		overall = distinct * members;
	ReleaseVariableStats(variable);

	/* A negative stadistinct is a share of the rows. */
	if (overall < 0)
		overall *= -members * find_base_rel(root, column->varno)->tuples;
	return Max(distinct / Max(overall, distinct), 1 / members);
}
