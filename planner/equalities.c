/* Reads equalities from a join's conditions. */
#include "postgres.h"

#include "planner/equalities.h"

#include "access/htup_details.h"
#include "catalog/pg_language.h"
#include "catalog/pg_proc.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "keys/join_key.h"
#include "planner/failures.h"
#include "planner/key_expr.h"

static bool
hashes_container(Oid function)
{
	return function == F_HASH_ARRAY || function == F_HASH_RECORD || function == F_HASH_RANGE ||
		   function == F_HASH_MULTIRANGE;
}

bool
blt_operator_hashing(Oid equality, Oid type, Oid collation, BltKeyHashing *hashing)
{
	const Oid function = get_opcode(equality);

	*hashing = (BltKeyHashing){.is_leakproof = true};
	if (blt_compares_integers(function))
		return true;
	hashing->collation = collation;
	hashing->is_leakproof = get_func_leakproof(function);
	if (!func_strict(function) || !op_hashjoinable(equality, type) ||
		!get_op_hash_functions(equality, &hashing->functions[0], &hashing->functions[1]))
		return false;

	/* A name is hashed by its bytes, although it is compared by its collation. */
	return (hashing->functions[0] != F_HASHNAME && hashing->functions[1] != F_HASHNAME) ||
		   !OidIsValid(collation) || get_collation_isdeterministic(collation);
}

/*
 * Hash functions are not marked leakproof, but one in C raises no error that depends on its
 * argument. That of a container may call any other.
 */
static bool
hash_may_fail(Oid function)
{
	HeapTuple row;
	Oid language;

	if (!OidIsValid(function))
		return false;
	if (hashes_container(function))
		return true;
	row = SearchSysCache1(PROCOID, ObjectIdGetDatum(function));
	if (!HeapTupleIsValid(row))
		elog(ERROR, "cache lookup failed for function %u", function);
	language = ((Form_pg_proc) GETSTRUCT(row))->prolang;
	ReleaseSysCache(row);
	return language != INTERNALlanguageId && language != ClanguageId;
}

static bool
is_binary_operator(const Node *clause)
{
	return IsA(clause, OpExpr) && list_length(((const OpExpr *) clause)->args) == 2;
}

BltEquality *
blt_make_equality(const OpExpr *clause, int outer_index, Expr *outer, Expr *inner)
{
	BltKeyHashing hashing;
	BltEquality *equality;
	bool is_integer;

	if (outer == NULL || inner == NULL ||
		!blt_operator_hashing(clause->opno, exprType(linitial(clause->args)), clause->inputcollid,
							  &hashing))
		return NULL;
	is_integer = !OidIsValid(hashing.functions[0]);
	equality = palloc(sizeof(BltEquality));
	equality->keys[BLT_OUTER] = blt_key_without_casts(outer, is_integer);
	equality->keys[BLT_INNER] = blt_key_without_casts(inner, is_integer);
	equality->hashing = hashing;
	equality->hashing.functions[BLT_OUTER] = hashing.functions[outer_index];
	equality->hashing.functions[BLT_INNER] = hashing.functions[1 - outer_index];
	for (BltSide side = BLT_OUTER; side <= BLT_INNER; side++)
		equality->may_fail[side] = blt_may_fail((Node *) equality->keys[side]) ||
								   hash_may_fail(equality->hashing.functions[side]);
	return equality;
}

static BltEquality *
equality_of_clause(Node *clause)
{
	BltEquality *equality = NULL;

	if (!is_binary_operator(clause) || contain_volatile_functions(clause))
		return NULL;
	for (int i = 0; i < 2 && equality == NULL; i++)
	{
		List *arguments = ((OpExpr *) clause)->args;

		equality = blt_make_equality((OpExpr *) clause, i,
									 blt_key_of_input(list_nth(arguments, i), OUTER_VAR),
									 blt_key_of_input(list_nth(arguments, 1 - i), INNER_VAR));
	}
	return equality;
}

static List *
append_equalities(List *equalities, List *clauses, bool are_computed_in_order)
{
	ListCell *cell;

	foreach (cell, clauses)
	{
		BltEquality *equality = equality_of_clause(lfirst(cell));

		if (equality == NULL)
			are_computed_in_order = false;
		else if (are_computed_in_order ||
				 !(equality->may_fail[BLT_OUTER] || equality->may_fail[BLT_INNER]))
			equalities = lappend(equalities, equality);
	}
	return equalities;
}

List *
blt_join_equalities(const Join *join)
{
	List *equalities = NIL;

	if (IsA(join, HashJoin))
		equalities = append_equalities(NIL, ((const HashJoin *) join)->hashclauses, true);
	else if (IsA(join, MergeJoin))
		equalities = append_equalities(NIL, ((const MergeJoin *) join)->mergeclauses, false);
	return append_equalities(equalities, join->joinqual, false);
}
