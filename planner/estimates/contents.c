/* What the planner can tell of a filter before the query runs: its keys, rate and origins. */
#include "postgres.h"

#include "planner/estimates/contents.h"

#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "parser/parsetree.h"
#include "utils/selfuncs.h"

#include "core/filter.h"
#include "planner/estimates/columns.h"
#include "planner/probe_call.h"
#include "storage/stored.h"

/* A NULL tells nothing: postgres_fdw writes one in place of a parameter, to ask for an estimate. */
static bool
of_constant(const BltReader *reader, Const *constant, BltContents *contents)
{
	BltStats stats;
	BltValue value;

	if (constant->constisnull)
		return false;
	blt_open_meta(reader, constant->constvalue, &value);
	reader->stats(&value, &stats);
	*contents = (BltContents){.keys = stats.cardinality, .fpr = stats.fpr, .constant = constant};
	return true;
}

/* What a planned query's FROM and WHERE give. */
static RelOptInfo *
input_of(PlannerInfo *root)
{
	int only;

	if (bms_get_singleton_member(root->all_baserels, &only))
		return find_base_rel(root, only);
#if PG_VERSION_NUM >= 160000
	return find_join_rel(root, root->all_query_rels);
#else
	return find_join_rel(root, root->all_baserels);
#endif
}

static Node *
argument_of(const Aggref *aggregate, int index)
{
	return (Node *) list_nth_node(TargetEntry, aggregate->args, index)->expr;
}

static double
rate_of(const BltReader *reader, const Aggref *aggregate)
{
	Const *fpr = list_length(aggregate->args) > 1 ? (Const *) argument_of(aggregate, 1) : NULL;

	if (reader->exact)
		return 0;
	if (fpr == NULL || !IsA(fpr, Const) || fpr->consttype != FLOAT8OID || fpr->constisnull)
		return BLT_DEFAULT_FPR;

	/* Written so that NaN, which the aggregate will refuse, comes out in range too. */
	return Max(Min(DatumGetFloat8(fpr->constvalue), BLT_MAX_FPR), BLT_MIN_FPR);
}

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

/* Field by field, since for several columns estimate_num_groups stops at a tenth of the rows. */
static double
distinct_among(PlannerInfo *root, Expr *key, double rows)
{
	double distinct = 1;
	ListCell *cell;

	foreach (cell, blt_key_fields(key))
		distinct *= estimate_num_groups(root, list_make1(lfirst(cell)), rows, NULL, NULL);
	return Min(distinct, clamp_row_est(rows));
}

static List *
origins_of_key(PlannerInfo *root, Expr *key, Relids input)
{
	List *columns = NIL;
	ListCell *cell;

	foreach (cell, blt_key_fields(key))
		columns = list_concat(
			columns, blt_equal_expressions(lfirst(cell), blt_class_of(root, lfirst(cell)), input));
	return blt_origins(root, columns);
}

static bool
of_aggregate(PlannerInfo *root, const BltReader *reader, const Aggref *aggregate,
			 BltContents *contents)
{
	RelOptInfo *input = input_of(root);
	Expr *key;
	double rows;

	/* Each group's filter has but a part of the keys, and a union's rows are not keys. */
	if (input == NULL || root->parse->groupClause != NIL || aggregate->args == NIL ||
		exprType(argument_of(aggregate, 0)) == aggregate->aggtype)
		return false;
	rows = input->rows;
	if (aggregate->aggfilter != NULL)
		rows *= clause_selectivity(root, (Node *) aggregate->aggfilter, 0, JOIN_INNER, NULL);
	key = (Expr *) argument_of(aggregate, 0);
	*contents = (BltContents){.keys = distinct_among(root, key, rows),
							  .fpr = rate_of(reader, aggregate),
							  .source_distinct = blt_distinct_in_table(root, key),
							  .origins = origins_of_key(root, key, input->relids)};
	return true;
}

static bool
of_output(PlannerInfo *subquery, const BltReader *reader, int column, BltContents *contents)
{
	TargetEntry *output;

	if (subquery == NULL || subquery->parse->setOperations != NULL)
		return false;
	output = get_tle_by_resno(subquery->parse->targetList, (AttrNumber) column);
	return output != NULL &&
		   blt_estimate_contents(subquery, reader, (Node *) output->expr, contents);
}

/* The planned subquery whose result a parameter is, or NULL. */
static PlannerInfo *
subquery_of(PlannerInfo *root, const Param *parameter)
{
	ListCell *cell;

	for (; root != NULL && parameter->paramkind == PARAM_EXEC; root = root->parent_root)
		foreach (cell, root->init_plans)
		{
			SubPlan *plan = lfirst_node(SubPlan, cell);

			if (plan->subLinkType == EXPR_SUBLINK &&
				list_member_int(plan->setParam, parameter->paramid))
				return list_nth(root->glob->subroots, plan->plan_id - 1);
		}
	return NULL;
}

bool
blt_estimate_contents(PlannerInfo *root, const BltReader *reader, Node *filter,
					  BltContents *contents)
{
	if (IsA(filter, Aggref))
		return of_aggregate(root, reader, (Aggref *) filter, contents);
	if (IsA(filter, Param) && subquery_of(root, (Param *) filter) != NULL)
		return of_output(subquery_of(root, (Param *) filter), reader, 1, contents);
	if (IsA(filter, Var))
	{
		Var *column = (Var *) filter;
		RelOptInfo *from = column->varno < root->simple_rel_array_size
							   ? root->simple_rel_array[column->varno]
							   : NULL;

		return from != NULL && of_output(from->subroot, reader, column->varattno, contents);
	}

	/* Only a parameter: folding a stable function here would build its filter one more time. */
	if (IsA(filter, Param))
		filter = estimate_expression_value(root, filter);
	return IsA(filter, Const) && of_constant(reader, (Const *) filter, contents);
}
