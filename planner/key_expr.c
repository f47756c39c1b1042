/* Carries a key's expression from a node to its children, and tells whether it can fail. */
#include "postgres.h"

#include "planner/key_expr.h"

#include "access/transam.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

static Node *
replace_outputs(Node *node, void *outputs)
{
	if (node == NULL)
		return NULL;
	if (!IsA(node, Var))
		return expression_tree_mutator(node, replace_outputs, outputs);
	Assert(((Var *) node)->varno == OUTER_VAR);
	return (Node *) list_nth_node(TargetEntry, outputs, ((Var *) node)->varattno - 1)->expr;
}

Expr *
blt_key_from_inputs(Expr *key, const Plan *node)
{
	return (Expr *) replace_outputs((Node *) key, node->targetlist);
}

typedef struct Input
{
	int varno;
	bool is_read;
} Input;

static bool
needs_more_than_input(Node *node, void *context)
{
	Input *input = context;

	if (node == NULL)
		return false;
	switch (nodeTag(node))
	{
		case T_Var:
			input->is_read = true;
			return (int) ((Var *) node)->varno != input->varno || ((Var *) node)->varattno <= 0;
		case T_Param:
			return ((Param *) node)->paramkind != PARAM_EXTERN;
		case T_Aggref:
		case T_GroupingFunc:
		case T_WindowFunc:
		case T_SubPlan:
			return true;
		default:
			return expression_tree_walker(node, needs_more_than_input, input);
	}
}

static Node *
make_vars_outer(Node *node, void *context)
{
	const Var *var = (Var *) node;

	if (node == NULL || !IsA(node, Var))
		return expression_tree_mutator(node, make_vars_outer, context);
	return (Node *) makeVar(OUTER_VAR, var->varattno, var->vartype, var->vartypmod, var->varcollid,
							0);
}

Expr *
blt_key_of_input(Expr *key, int varno)
{
	Input input = {varno, false};

	if (needs_more_than_input((Node *) key, &input) || !input.is_read ||
		expression_returns_set((Node *) key))
		return NULL;
	return (Expr *) make_vars_outer((Node *) key, NULL);
}

static bool
widens_integer(const Expr *key)
{
	const Oid function = IsA(key, FuncExpr) ? ((const FuncExpr *) key)->funcid : InvalidOid;

	return function == F_INT4_INT2 || function == F_INT8_INT2 || function == F_INT8_INT4;
}

Expr *
blt_key_without_casts(Expr *key, bool is_integer)
{
	for (;;)
	{
		if (IsA(key, RelabelType))
			key = ((RelabelType *) key)->arg;
		else if (is_integer && widens_integer(key))
			key = linitial(((FuncExpr *) key)->args);
		else
			return key;
	}
}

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
