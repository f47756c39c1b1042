/* Knows the functions, operators and aggregates that cannot fail. Anything else may. */
#include "postgres.h"

#include "planner/failures.h"

#include "access/transam.h"
#include "catalog/pg_class.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/timestamp.h"
#include "utils/typcache.h"

#include "planner/plan_tree.h"

/* About the year 1000, which is far from the earliest timestamp in any time zone. */
#define SAFE_TIMESTAMP (-365000 * USECS_PER_DAY)

/* Where the collations of the arguments conflict there is none, and whatever needs one fails. */
static bool
lacks_collation(Oid collation, const List *arguments)
{
	return !OidIsValid(collation) && arguments != NIL &&
		   type_is_collatable(exprType(linitial(arguments)));
}

static bool
is_geometric(Oid type)
{
	return type == CIRCLEOID || type == LSEGOID;
}

static bool
is_length(const Const *length)
{
	return IsA(length, Const) && !length->constisnull && DatumGetInt32(length->constvalue) >= 0;
}

static bool
is_unit_of_time(const Const *unit)
{
	static const char *const units[] = {"second", "minute", "hour",	   "day",
										"week",	  "month",	"quarter", "year"};

	for (size_t i = 0; i < lengthof(units) && IsA(unit, Const) && !unit->constisnull; i++)
		if (pg_strcasecmp(TextDatumGetCString(unit->constvalue), units[i]) == 0)
			return true;
	return false;
}

static bool
is_safe_timestamp(const Node *value)
{
	if (IsA(value, MinMaxExpr) && ((const MinMaxExpr *) value)->op == IS_GREATEST)
		value = llast(((const MinMaxExpr *) value)->args);
	return IsA(value, Const) && !((const Const *) value)->constisnull &&
		   DatumGetTimestamp(((const Const *) value)->constvalue) >= SAFE_TIMESTAMP;
}

Expr *
blt_make_greatest(Expr *one, Expr *other)
{
	MinMaxExpr *greatest = makeNode(MinMaxExpr);

	greatest->minmaxtype = exprType((Node *) one);
	greatest->op = IS_GREATEST;
	greatest->args = list_make2(one, other);
	greatest->location = -1;
	return (Expr *) greatest;
}

Expr *
blt_clamp_date_trunc(Expr *expression, Expr **least)
{
	FuncExpr *call = (FuncExpr *) expression;
	Expr *safe;

	if (!IsA(call, FuncExpr) || (call->funcid != F_DATE_TRUNC_TEXT_TIMESTAMP &&
								 call->funcid != F_DATE_TRUNC_TEXT_TIMESTAMPTZ))
		return NULL;
	safe = (Expr *) makeConst(call->funcresulttype, -1, InvalidOid, sizeof(Timestamp),
							  TimestampGetDatum(SAFE_TIMESTAMP), false, FLOAT8PASSBYVAL);
	call = copyObjectImpl(call);
	*least = copyObjectImpl(call);
	lsecond(((FuncExpr *) *least)->args) = safe;
	lsecond(call->args) = blt_make_greatest(lsecond(call->args), safe);
	return blt_may_fail((Node *) call) ? NULL : (Expr *) call;
}

/*
 * A leakproof function raises no error that depends on its arguments, and nor do the others that
 * are named here. The comparisons of circles and line segments are marked so, but they can
 * overflow, and starts_with refuses some collations. A user's function that is not immutable may
 * also read a setting that is missing, or lock a table.
 */
static bool
function_may_fail(Oid function, Oid collation, const List *arguments)
{
	switch (function)
	{
		case F_LOWER_TEXT:
		case F_UPPER_TEXT:
		case F_BTRIM_TEXT:
		case F_LTRIM_TEXT:
		case F_RTRIM_TEXT:
		case F_TEXT_BPCHAR:
		case F_DATE_TIMESTAMP:
		case F_DATE_TIMESTAMPTZ:
		case F_JSONB_OBJECT_FIELD:
		case F_JSONB_OBJECT_FIELD_TEXT:
		case F_JSONB_ARRAY_ELEMENT:
		case F_JSONB_ARRAY_ELEMENT_TEXT:
			return false;
		case F_DATE_TRUNC_TEXT_TIMESTAMP:
		case F_DATE_TRUNC_TEXT_TIMESTAMPTZ:
			return !is_unit_of_time(linitial(arguments)) || !is_safe_timestamp(lsecond(arguments));
		case F_STARTS_WITH:
			return !get_collation_isdeterministic(collation);
		case F_SUBSTR_TEXT_INT4_INT4:
		case F_SUBSTRING_TEXT_INT4_INT4:
			return !is_length(llast(arguments));
		default:
			return !get_func_leakproof(function) ||
				   (function >= FirstGenbkiObjectId &&
					func_volatile(function) != PROVOLATILE_IMMUTABLE) ||
				   (arguments != NIL && is_geometric(getBaseType(exprType(linitial(arguments)))));
	}
}

static bool
is_container(Oid type)
{
	return type == RECORDOID || (IsPolymorphicType(type) && type != ANYENUMOID);
}

/* LIKE refuses a pattern that ends with its escape character, and a nondeterministic collation. */
static bool
is_safe_pattern(const Const *pattern, Oid collation)
{
	return IsA(pattern, Const) && pattern->consttype == TEXTOID && !pattern->constisnull &&
		   strchr(TextDatumGetCString(pattern->constvalue), '\\') == NULL &&
		   get_collation_isdeterministic(collation);
}

/*
 * PostgreSQL's own comparisons of scalars cannot fail if they belong to a B-tree's order. Others
 * can: those of boxes compute areas. Each is known by its estimator and its type's equality.
 */
static bool
is_safe_operator(Oid operator_id, Oid collation, List *arguments)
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
			return !is_container(left) &&
				   OidIsValid(lookup_type_cache(left, TYPECACHE_BTREE_OPFAMILY)->btree_opf);
		case F_LIKESEL:
		case F_NLIKESEL:
		case F_ICLIKESEL:
		case F_ICNLIKESEL:
			return arguments != NIL && is_safe_pattern(llast(arguments), collation);
		default:
			return false;
	}
}

static bool
operator_may_fail(Oid operator_id, Oid collation, List *arguments)
{
	return lacks_collation(collation, arguments) ||
		   (function_may_fail(get_opcode(operator_id), collation, arguments) &&
			!is_safe_operator(operator_id, collation, arguments));
}

bool
blt_comparison_may_fail(const OpExpr *comparison)
{
	return operator_may_fail(comparison->opno, comparison->inputcollid, comparison->args);
}

/* A sum of money, intervals or floats can overflow. These sums are kept in a wider type. */
static bool
aggregate_may_fail(Aggref *aggregate)
{
	const Oid id = aggregate->aggfnoid;
	const char *name = id < FirstGenbkiObjectId ? get_func_name(id) : "";

	if (strcmp(name, "min") == 0 || strcmp(name, "max") == 0)
		return is_container(get_func_rettype(id)) ||
			   lacks_collation(aggregate->inputcollid, list_make1(aggregate));
	return id != F_COUNT_ && id != F_COUNT_ANY && id != F_SUM_INT2 && id != F_SUM_INT4 &&
		   id != F_SUM_INT8 && id != F_SUM_NUMERIC && id != F_AVG_INT2 && id != F_AVG_INT4 &&
		   id != F_AVG_INT8 && id != F_AVG_NUMERIC;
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
		case T_CaseTestExpr:
		case T_GroupingFunc:
		case T_RangeTblRef:
			return false;
		case T_Param:
			/* To read an initplan's result is to run it, if nothing has yet. */
			return ((Param *) node)->paramkind != PARAM_EXTERN;
		case T_Aggref:
			if (aggregate_may_fail((Aggref *) node))
				return true;
			break;
		case T_FuncExpr:
			if (lacks_collation(((FuncExpr *) node)->inputcollid, ((FuncExpr *) node)->args) ||
				function_may_fail(((FuncExpr *) node)->funcid, ((FuncExpr *) node)->inputcollid,
								  ((FuncExpr *) node)->args))
				return true;
			break;
		case T_OpExpr:
		case T_DistinctExpr:
		case T_NullIfExpr:
			if (blt_comparison_may_fail((OpExpr *) node))
				return true;
			break;
		case T_ScalarArrayOpExpr:
			if (operator_may_fail(((ScalarArrayOpExpr *) node)->opno,
								  ((ScalarArrayOpExpr *) node)->inputcollid,
								  ((ScalarArrayOpExpr *) node)->args))
				return true;
			break;
		case T_MinMaxExpr:
			if (exprType(node) != TIMESTAMPOID && exprType(node) != TIMESTAMPTZOID)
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
		case T_FromExpr:
		case T_JoinExpr:
		case T_PlaceHolderVar:
		case T_PlaceHolderInfo:
		case T_AppendRelInfo:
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

/* Sorting and grouping compare rows by operators that are among no node's expressions. */
static bool
comparisons_may_fail(int count, const Oid *operators, const Oid *collations)
{
	for (int i = 0; i < count; i++)
	{
		Oid left;
		Oid right;

		op_input_types(operators[i], &left, &right);
		if (!is_safe_operator(operators[i], collations[i], NIL) ||
			(!OidIsValid(collations[i]) && type_is_collatable(left)))
			return true;
	}
	return false;
}

static bool
may_be_negative(const Node *count)
{
	const Const *constant = (const Const *) count;

	return count != NULL && (!IsA(count, Const) ||
							 (!constant->constisnull && DatumGetInt64(constant->constvalue) < 0));
}

/* What a CTE or another server computes is not among the node's expressions. Recursion may not end.
 */
static bool
node_may_fail(Plan *node)
{
	const Sort *sort = (Sort *) node;
	const Agg *groups = (Agg *) node;

	if (((IsA(node, Sort) || IsA(node, IncrementalSort)) &&
		 comparisons_may_fail(sort->numCols, sort->sortOperators, sort->collations)) ||
		(IsA(node, Agg) &&
		 comparisons_may_fail(groups->numCols, groups->grpOperators, groups->grpCollations)) ||
		(IsA(node, Limit) && (may_be_negative(((Limit *) node)->limitOffset) ||
							  may_be_negative(((Limit *) node)->limitCount))))
		return true;

	return IsA(node, CteScan) || IsA(node, ForeignScan) || IsA(node, RecursiveUnion) ||
		   blt_may_fail((Node *) blt_plan_expressions(node));
}

bool
blt_plan_may_fail(Plan *plan)
{
	return blt_plan_contains(plan, node_may_fail);
}

bool
blt_may_fail_around_cte(Plan *plan, int cte_id)
{
	ListCell *cell;

	check_stack_depth();
	if (IsA(plan, CteScan) && ((CteScan *) plan)->ctePlanId == cte_id)
		return blt_may_fail((Node *) blt_plan_expressions(plan));
	foreach (cell, blt_plan_children(plan))
		if (blt_may_fail_around_cte(*(Plan **) lfirst(cell), cte_id))
			return true;
	return node_may_fail(plan);
}

static PlannerInfo *
root_of_cte(PlannerInfo *root, const RangeTblEntry *entry)
{
	int index = 0;

	for (Index level = 0; level < entry->ctelevelsup; level++)
		root = root->parent_root;
	while (strcmp(list_nth_node(CommonTableExpr, root->parse->cteList, index)->ctename,
				  entry->ctename) != 0)
		index++;
	return list_nth(root->glob->subroots, list_nth_int(root->cte_plan_ids, index) - 1);
}

static bool
relation_may_fail(PlannerInfo *root, const RelOptInfo *rel, const RangeTblEntry *entry)
{
	switch (entry->rtekind)
	{
		case RTE_RELATION:
			return entry->relkind == RELKIND_FOREIGN_TABLE ||
				   blt_may_fail((Node *) list_make2(entry->securityQuals, entry->tablesample));
		case RTE_SUBQUERY:
			return rel->subroot != NULL && blt_query_may_fail(rel->subroot, true);
		case RTE_CTE:
			return entry->self_reference || blt_query_may_fail(root_of_cte(root, entry), true);
		default:
			return blt_may_fail(
				(Node *) list_make3(entry->functions, entry->values_lists, entry->tablefunc));
	}
}

bool
blt_query_may_fail(PlannerInfo *root, bool is_subquery)
{
	const Query *query = root->parse;

	check_stack_depth();
	for (int i = 1; i < root->simple_rel_array_size; i++)
		if (root->simple_rel_array[i] != NULL &&
			relation_may_fail(root, root->simple_rel_array[i], root->simple_rte_array[i]))
			return true;
	return blt_may_fail((Node *) list_make3(query->jointree, root->placeholder_list,
											root->append_rel_list)) ||
		   (is_subquery && (query->rowMarks != NIL || blt_may_fail((Node *) list_make4(
														  query->targetList, query->havingQual,
														  query->limitOffset, query->limitCount))));
}
