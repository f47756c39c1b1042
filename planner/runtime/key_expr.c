/* Carries a key's expression from a node to its children. */
#include "postgres.h"

#include "planner/runtime/key_expr.h"

#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "utils/fmgroids.h"

typedef struct Replacement
{
	int varno;
	List *target_list;
} Replacement;

static Node *
replace_vars(Node *node, void *context)
{
	const Replacement *replacement = context;
	const Var *var = (Var *) node;

	if (node == NULL || !IsA(node, Var))
		return expression_tree_mutator(node, replace_vars, context);
	Assert((int) var->varno == replacement->varno);
	return (Node *) list_nth_node(TargetEntry, replacement->target_list, var->varattno - 1)->expr;
}

Node *
blt_replace_vars(Node *expression, int varno, List *target_list)
{
	return replace_vars(expression, &(Replacement){varno, target_list});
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
