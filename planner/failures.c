/* Knows the functions, operators and aggregates that cannot fail. Anything else may. */
#include "postgres.h"

#include "planner/failures.h"

#include "access/transam.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "planner/plan_tree.h"

/* A leakproof function raises no error that depends on its arguments. Nor do these others. */
static bool
function_may_fail(Oid function)
{
	switch (function)
	{
		case F_LOWER_TEXT:
		case F_UPPER_TEXT:
		case F_BTRIM_TEXT:
		case F_LTRIM_TEXT:
		case F_RTRIM_TEXT:
		case F_TEXT_BPCHAR:
			return false;
		default:
			return !get_func_leakproof(function);
	}
}

static bool
is_container(Oid type)
{
	return type == RECORDOID || (IsPolymorphicType(type) && type != ANYENUMOID);
}

/* The only pattern that LIKE refuses is one that ends with its escape character. */
static bool
is_safe_pattern(const Const *pattern)
{
	return IsA(pattern, Const) && pattern->consttype == TEXTOID && !pattern->constisnull &&
		   strchr(TextDatumGetCString(pattern->constvalue), '\\') == NULL;
}

/* PostgreSQL's own comparisons of scalars, known by their estimators, cannot fail. */
static bool
is_safe_operator(Oid operator_id, List *arguments)
{
	Oid left;
	Oid right;

	if (operator_id >= FirstGenbkiObjectId)
		return false;
	switch (get_oprrest(operator_id))
	{
		case F_EQSEL:
		case F_NEQSEL:
		case F_SCALARLTSEL:
		case F_SCALARLESEL:
		case F_SCALARGTSEL:
		case F_SCALARGESEL:
			op_input_types(operator_id, &left, &right);
			return !is_container(left);
		case F_LIKESEL:
		case F_NLIKESEL:
		case F_ICLIKESEL:
		case F_ICNLIKESEL:
			return is_safe_pattern(llast(arguments));
		default:
			return false;
	}
}

static bool
operator_may_fail(Oid operator_id, List *arguments)
{
	return function_may_fail(get_opcode(operator_id)) && !is_safe_operator(operator_id, arguments);
}

/* These fail only by overflow, which fewer rows make no likelier. */
static bool
aggregate_may_fail(Oid aggregate)
{
	static const char *const names[] = {"count", "sum", "avg", "min", "max"};
	const char *name = aggregate < FirstGenbkiObjectId ? get_func_name(aggregate) : "";

	for (size_t i = 0; i < lengthof(names); i++)
		if (strcmp(name, names[i]) == 0)
			return false;
	return true;
}

static bool
find_failure(Node *node, void *context)
{
	if (node == NULL)
		return false;
	switch (nodeTag(node))
	{
		case T_Var:
		case T_Const:
		case T_Param:
		case T_CaseTestExpr:
		case T_GroupingFunc:
			return false;
		case T_Aggref:
			if (aggregate_may_fail(((Aggref *) node)->aggfnoid))
				return true;
			break;
		case T_FuncExpr:
			if (function_may_fail(((FuncExpr *) node)->funcid))
				return true;
			break;
		case T_OpExpr:
		case T_DistinctExpr:
		case T_NullIfExpr:
			if (operator_may_fail(((OpExpr *) node)->opno, ((OpExpr *) node)->args))
				return true;
			break;
		case T_ScalarArrayOpExpr:
			if (operator_may_fail(((ScalarArrayOpExpr *) node)->opno,
								  ((ScalarArrayOpExpr *) node)->args))
				return true;
			break;
		case T_List:
		case T_TargetEntry:
		case T_SortGroupClause:
		case T_RelabelType:
		case T_BoolExpr:
		case T_BooleanTest:
		case T_NullTest:
		case T_CaseExpr:
		case T_CoalesceExpr:
		case T_RowExpr:
			break;
		default:
			return true;
	}
	return expression_tree_walker(node, find_failure, context);
}

bool
blt_may_fail(Node *expression)
{
	return find_failure(expression, NULL);
}

bool
blt_plan_may_fail(Plan *plan)
{
	ListCell *cell;

	check_stack_depth();
	foreach (cell, blt_plan_children(plan))
		if (blt_plan_may_fail(*(Plan **) lfirst(cell)))
			return true;
	return blt_may_fail((Node *) blt_plan_expressions(plan));
}
