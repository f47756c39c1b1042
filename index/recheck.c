/*
 * The executor rechecks "k = ANY (list)" with a hash table only if the planner saw the list as a
 * constant of the column's type. Otherwise it goes through the list for each row. But an index
 * condition's list stays the same for a whole pass of its scan. So once a pass has rechecked some
 * rows, this file compiles its recheck again, with the lists as constants.
 *
 * The index could compare the rows itself, but would read each twice, and also those that a LIMIT
 * or another index spares the scan.
 */
#include "postgres.h"

#include "index/recheck.h"

#include "access/stratnum.h"
#include "catalog/pg_type.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "parser/parse_coerce.h"
#include "utils/array.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/rel.h"
#include "utils/typcache.h"

#include "index/build.h"
#include "index/recheck_order.h"

/* Making a hash table of a list costs about as much as going through the list this many times. */
#define ROWS_BEFORE_HASHING 16
#define MOST_ROWS_BEFORE_HASHING 1024

/* A shorter list does not repay the compiling. */
#define LEAST_HASHED_KEYS 32

/* This takes the place of a scan's compiled recheck. */
typedef struct Recheck
{
	ExprState state; /* first, so that the node's pointer leads here */
	List *clauses;
	ExprState *plain;
	Oid user;		   /* for whom that was compiled */
	uint64 plain_rows; /* that come before hashing is tried; more while that keeps failing */

	/* These are reset at the end of a pass that has tried hashing. */
	uint64 rows;
	bool has_tried;
	ExprState *hashed;	  /* NULL until it is made, and if no list gains by it */
	MemoryContext memory; /* which holds that; made when it is first needed */
} Recheck;

static ExecutorStart_hook_type next_executor_start;
static ambuild_function other_build;

static bool
is_short(const ArrayType *keys)
{
	return ArrayGetNItems(ARR_NDIM(keys), ARR_DIMS(keys)) < LEAST_HASHED_KEYS;
}

/* Tells whether the test goes through a list that may be long. */
static bool
may_gain(const ScalarArrayOpExpr *test)
{
	const Const *list = lsecond(test->args);

	return test->useOr && !OidIsValid(test->hashfuncid) &&
		   !(IsA(list, Const) &&
			 (list->constisnull || is_short(DatumGetArrayTypeP(list->constvalue))));
}

/* Only constants, parameters and flat arrays of those are sure to be computed without an error. */
static bool
may_fail(Node *node, void *unused)
{
	if (node == NULL)
		return false;
	if (IsA(node, RelabelType) || (IsA(node, ArrayExpr) && !((ArrayExpr *) node)->multidims) ||
		IsA(node, List))
		return expression_tree_walker(node, may_fail, NULL);
	return !IsA(node, Const) && !IsA(node, Param);
}

/*
 * Returns the tests of lists among the clauses and the arms of their ORs. The scan has computed
 * those lists if it has any row, so that cannot fail now. But it may have skipped part of an arm's
 * AND, so a list there must be one that never fails.
 */
static List *
unhashed_lists(List *clauses, bool in_and)
{
	List *found = NIL;
	ListCell *cell;

	foreach (cell, clauses)
	{
		Node *clause = lfirst(cell);

		if (is_orclause(clause) || is_andclause(clause))
			found = list_concat(
				found, unhashed_lists(((BoolExpr *) clause)->args, in_and || is_andclause(clause)));
		else if (IsA(clause, ScalarArrayOpExpr) && may_gain((ScalarArrayOpExpr *) clause) &&
				 !(in_and && may_fail(lsecond(((ScalarArrayOpExpr *) clause)->args), NULL)))
			found = lappend(found, clause);
	}
	return found;
}

static Node *
cast_to(Node *value, Oid type)
{
	return coerce_to_target_type(NULL, value, exprType(value), type, -1, COERCION_IMPLICIT,
								 COERCE_IMPLICIT_CAST, -1);
}

/* Returns the type that holds every value of this one and of those that it is compared with. */
static Oid
widest_type(Oid type)
{
	if (type == INT2OID || type == INT4OID)
		return INT8OID;
	if (type == FLOAT4OID)
		return FLOAT8OID;
	return type == NAMEOID ? TEXTOID : type;
}

/* The executor hashes both sides with one function, so two types of a family become the widest. */
static void
widen(ScalarArrayOpExpr *test)
{
	const TypeCacheEntry *wide;
	Oid left;
	Oid right;

	op_input_types(test->opno, &left, &right);
	if (left == right || widest_type(left) != widest_type(right))
		return;
	wide = lookup_type_cache(widest_type(left), TYPECACHE_EQ_OPR | TYPECACHE_BTREE_OPFAMILY);
	if (get_op_opfamily_strategy(test->opno, wide->btree_opf) != BTEqualStrategyNumber)
		return;
	test->args = list_make2(cast_to(linitial(test->args), wide->type_id),
							cast_to(lsecond(test->args), get_array_type(wide->type_id)));
	test->opno = wide->eq_opr;
	test->opfuncid = get_opcode(test->opno);
}

/*
 * Compiling checks the right to call each function, and a cursor may be read by another user than
 * the one who opened it. After an error, the rollback restores the user.
 */
static ExprState *
compile_as(Oid user, Node *source)
{
	Oid caller;
	int security;
	ExprState *compiled;

	GetUserIdAndSecContext(&caller, &security);
	SetUserIdAndSecContext(user, security | SECURITY_LOCAL_USERID_CHANGE);
	compiled = IsA(source, List) ? ExecInitQual((List *) source, NULL)
								 : ExecInitExpr((Expr *) source, NULL);
	SetUserIdAndSecContext(caller, security);
	return compiled;
}

/* Computes a list into the current memory context, or returns NULL if it is null. */
static ArrayType *
compute_list(Node *list, Oid user, ExprContext *context)
{
	bool is_null;
	const Datum value = ExecEvalExprSwitchContext(compile_as(user, list), context, &is_null);

	return is_null ? NULL : DatumGetArrayTypePCopy(value);
}

/*
 * The server takes the equality of ranges for hashable even if their bounds are not. And under a
 * nondeterministic collation, only its hash of text is sure to agree with equality (classes.c).
 */
static bool
can_hash(const ScalarArrayOpExpr *test)
{
	const Oid type = getBaseType(exprType(linitial(test->args)));

	if (OidIsValid(test->inputcollid) && type != TEXTOID &&
		!get_collation_isdeterministic(test->inputcollid))
		return false;
	if ((type_is_range(type) || type_is_multirange(type)) &&
		!OidIsValid(lookup_type_cache(type, TYPECACHE_HASH_PROC)->hash_proc))
		return false;
	return op_hashjoinable(test->opno, type);
}

/* Makes the test's list a constant that the executor will hash, or returns false. */
static bool
hash_list(ScalarArrayOpExpr *test, Oid user, ExprContext *context)
{
	Node *list = lsecond(test->args);
	ScalarArrayOpExpr hashed = *test;
	ArrayType *keys;

	if (contain_var_clause(list) || contain_volatile_functions(list) || !can_hash(test))
		return false;
	keys = compute_list(list, user, context);
	if (keys == NULL || is_short(keys))
		return false;
	hashed.args = list_make2(linitial(test->args),
							 makeConst(getBaseType(exprType(list)), -1, exprCollation(list), -1,
									   PointerGetDatum(keys), false, false));
	widen(&hashed);
	lsecond(hashed.args) = eval_const_expressions(NULL, lsecond(hashed.args));
	convert_saop_to_hashed_saop((Node *) &hashed);
	if (OidIsValid(hashed.hashfuncid))
		*test = hashed;
	return OidIsValid(hashed.hashfuncid);
}

/* The server calls this when the scan is started again, perhaps with other parameters, or ended. */
static void
end_pass(Datum argument)
{
	Recheck *recheck = (Recheck *) DatumGetPointer(argument);

	recheck->rows = 0;
	recheck->has_tried = false;
	recheck->hashed = NULL;
	MemoryContextReset(recheck->memory);
}

/* A subquery needs a parent node, and its result must outlast the pass. */
static bool
may_run_subquery(Node *node, void *context)
{
	if (node == NULL)
		return false;
	if (IsA(node, Param) && ((Param *) node)->paramkind == PARAM_EXEC)
		return ((ExprContext *) context)
				   ->ecxt_param_exec_vals[((Param *) node)->paramid]
				   .execPlan != NULL;
	return IsA(node, SubPlan) || expression_tree_walker(node, may_run_subquery, context);
}

/* With no parent node the result is never compiled by JIT, which would take too long each pass. */
static void
compile_hashed(Recheck *recheck, ExprContext *context)
{
	MemoryContext caller_context;
	List *clauses;
	bool gains = false;
	ListCell *cell;

	if (recheck->memory == NULL)
		recheck->memory = AllocSetContextCreate(context->ecxt_per_query_memory, "bloomtype recheck",
												ALLOCSET_DEFAULT_SIZES);
	recheck->has_tried = true;
	RegisterExprContextCallback(context, end_pass, PointerGetDatum(recheck));
	caller_context = MemoryContextSwitchTo(recheck->memory);
	clauses =
		may_run_subquery((Node *) recheck->clauses, context) ? NIL : copyObject(recheck->clauses);
	foreach (cell, unhashed_lists(clauses, false))
		gains |= hash_list(lfirst(cell), recheck->user, context);
	if (gains)
		recheck->hashed = compile_as(recheck->user, (Node *) clauses);
	recheck->plain_rows =
		gains ? ROWS_BEFORE_HASHING : Min(2 * recheck->plain_rows, MOST_ROWS_BEFORE_HASHING);
	MemoryContextSwitchTo(caller_context);
}

static Datum
evaluate(ExprState *state, ExprContext *context, bool *is_null)
{
	Recheck *recheck = (Recheck *) state;
	MemoryContext query_memory = context->ecxt_per_query_memory;
	Datum result;

	if (!recheck->has_tried && recheck->rows++ == recheck->plain_rows)
		compile_hashed(recheck, context);
	if (recheck->hashed == NULL)
		return ExecEvalExpr(recheck->plain, context, is_null);

	/* The executor puts its hash tables in the query's memory, but these must go with the pass. */
	context->ecxt_per_query_memory = recheck->memory;
	result = ExecEvalExpr(recheck->hashed, context, is_null);
	context->ecxt_per_query_memory = query_memory;
	return result;
}

static bool
is_ours(Relation index)
{
	return index != NULL &&
		   (index->rd_indam->ambuild == blt_index_build || index->rd_indam->ambuild == other_build);
}

static bool
reads_our_bitmap(PlanState *node, void *unused)
{
	if (IsA(node, BitmapIndexScanState))
		return is_ours(((BitmapIndexScanState *) node)->biss_RelationDesc);
	return planstate_tree_walker(node, reads_our_bitmap, NULL);
}

static void
take_over(ExprState **compiled, List *clauses)
{
	Recheck *recheck;

	if (unhashed_lists(clauses, false) == NIL)
		return;
	recheck = palloc(sizeof(Recheck));
	*recheck = (Recheck){.state = {.flags = EEO_FLAG_IS_QUAL, .evalfunc = evaluate},
						 .clauses = clauses,
						 .plain = *compiled,
						 .user = GetUserId(),
						 .plain_rows = ROWS_BEFORE_HASHING};
	NodeSetTag(recheck, T_ExprState);
	*compiled = &recheck->state;
}

static bool
find_scans(PlanState *node, void *unused)
{
	if (IsA(node, IndexScanState) && is_ours(((IndexScanState *) node)->iss_RelationDesc))
		take_over(&((IndexScanState *) node)->indexqualorig,
				  ((IndexScan *) node->plan)->indexqualorig);
	else if (IsA(node, BitmapHeapScanState) && reads_our_bitmap(outerPlanState(node), NULL))
		take_over(&((BitmapHeapScanState *) node)->bitmapqualorig,
				  blt_order_recheck((BitmapHeapScanState *) node));
	return planstate_tree_walker(node, find_scans, NULL);
}

static void
on_executor_start(QueryDesc *query, int flags)
{
	MemoryContext caller_context;

	next_executor_start(query, flags);
	if (query->planstate == NULL)
		return;
	caller_context = MemoryContextSwitchTo(query->estate->es_query_cxt);
	find_scans(query->planstate, NULL);
	MemoryContextSwitchTo(caller_context);
}

void
blt_recheck_serve(ambuild_function build)
{
	other_build = build;
}

void
blt_recheck_init(void)
{
	next_executor_start = ExecutorStart_hook != NULL ? ExecutorStart_hook : standard_ExecutorStart;
	ExecutorStart_hook = on_executor_start;
}
