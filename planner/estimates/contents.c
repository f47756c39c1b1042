/*
 * Tells what a filter will hold, before the query that builds it has run.
 *
 * A constant filter states its own number of keys and its rate. For an aggregate in a subquery,
 * they follow from the aggregate's arguments and from the subquery's estimates, which exist by now
 * because PostgreSQL plans a subquery before the query that uses it. Nothing is known of any other
 * filter, such as one that is read from a table.
 */
#include "postgres.h"

#include "planner/estimates/contents.h"

#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"

#include "compat/estimates.h"
#include "core/filter.h"
#include "planner/estimates/columns.h"
#include "planner/estimates/distinct.h"
#include "storage/stored.h"

/*
 * Describes a constant filter from its header. A NULL counts as unknown rather than empty, because
 * postgres_fdw writes one in place of a parameter when it asks for an estimate.
 */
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

/* Returns the scan or join that a planned query's FROM and WHERE come to, or NULL. */
static RelOptInfo *
input_of(PlannerInfo *root)
{
	int only;

	if (bms_get_singleton_member(root->all_baserels, &only))
		return find_base_rel(root, only);
	return find_join_rel(root, blt_all_query_rels(root));
}

static Node *
argument_of(const Aggref *aggregate, int index)
{
	return (Node *) list_nth_node(TargetEntry, aggregate->args, index)->expr;
}

/* Returns the rate that an aggregate asks for, or the default if that is not a constant. */
static double
rate_of(const BltReader *reader, const Aggref *aggregate)
{
	Const *fpr = list_length(aggregate->args) > 1 ? (Const *) argument_of(aggregate, 1) : NULL;

	if (reader->exact)
		return 0;
	if (fpr == NULL || !IsA(fpr, Const) || fpr->consttype != FLOAT8OID || fpr->constisnull)
		return BLT_DEFAULT_FPR;

	/* This order brings even NaN into range. The aggregate will refuse it when it runs. */
	return Max(Min(DatumGetFloat8(fpr->constvalue), BLT_MAX_FPR), BLT_MIN_FPR);
}

/* Describes the filter that an aggregate of the query "root" will build. */
static bool
of_aggregate(PlannerInfo *root, const BltReader *reader, const Aggref *aggregate,
			 BltContents *contents)
{
	RelOptInfo *input = input_of(root);
	List *fields, *sources;
	Expr *key;
	double rows;
	ListCell *cell;

	/* Each group's filter has but a part of the keys, and a union's rows are not keys. */
	if (input == NULL || root->parse->groupClause != NIL || aggregate->args == NIL ||
		exprType(argument_of(aggregate, 0)) == aggregate->aggtype)
		return false;
	rows = input->rows;
	if (aggregate->aggfilter != NULL)
		rows *= clause_selectivity(root, (Node *) aggregate->aggfilter, 0, JOIN_INNER, NULL);
	key = (Expr *) argument_of(aggregate, 0);
	fields = blt_key_fields(key);

	/* If the subquery joins on the key, its keys are those of the other tables too. */
	sources = list_copy(fields);
	foreach (cell, fields)
		sources = list_concat(sources,
							  blt_class_members(blt_class_of(root, lfirst(cell)), input->relids));
	*contents = (BltContents){.keys = blt_distinct_among(root, fields, rows),
							  .fpr = rate_of(reader, aggregate),
							  .source_distinct = blt_distinct_in_table(root, key),
							  .origins = blt_origins(root, sources)};
	return true;
}

/* Returns the planned subquery whose result the parameter stands for, or NULL. */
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
	PlannerInfo *subquery = NULL;
	Expr *output;

	if (IsA(filter, Aggref))
		return of_aggregate(root, reader, (Aggref *) filter, contents);

	/* A column of a subquery in FROM, or the result of a scalar subquery, is followed into it. */
	if (IsA(filter, Var) && root->simple_rel_array[((Var *) filter)->varno] != NULL)
		subquery = root->simple_rel_array[((Var *) filter)->varno]->subroot;
	else if (IsA(filter, Param))
		subquery = subquery_of(root, (Param *) filter);
	output = blt_subquery_output(subquery, IsA(filter, Var) ? ((Var *) filter)->varattno : 1);
	if (subquery != NULL && output != NULL)
		return blt_estimate_contents(subquery, reader, (Node *) output, contents);

	/* We fold only a parameter. To fold a stable function would build its filter one more time. */
	if (IsA(filter, Param))
		filter = estimate_expression_value(root, filter);
	return IsA(filter, Const) && of_constant(reader, (Const *) filter, contents);
}
