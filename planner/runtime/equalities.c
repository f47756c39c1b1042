/* Turns a join's clauses into keys, and says how each is hashed and whether that may fail. */
#include "postgres.h"

#include "planner/runtime/equalities.h"

#include "access/htup_details.h"
#include "catalog/pg_language.h"
#include "catalog/pg_proc.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"
#include "utils/typcache.h"

#include "keys/join_key.h"
#include "planner/failures.h"
#include "planner/runtime/key_expr.h"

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

	/* Where collations conflict there is none, and the first key to be hashed raises an error. */
	if (!OidIsValid(collation) && type_is_collatable(type))
		return false;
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
	Oid types[2];

	if (outer == NULL || inner == NULL ||
		!blt_operator_hashing(clause->opno, exprType(linitial(clause->args)), clause->inputcollid,
							  &hashing))
		return NULL;
	is_integer = !OidIsValid(hashing.functions[0]);
	equality = palloc(sizeof(BltEquality));
	equality->keys[BLT_OUTER] = blt_key_without_casts(outer, is_integer);
	equality->keys[BLT_INNER] = blt_key_without_casts(inner, is_integer);
	equality->hashing = hashing;
	op_input_types(clause->opno, &types[0], &types[1]);
	equality->operator_id = types[0] == types[1] ? clause->opno : InvalidOid;
	equality->hashing.functions[BLT_OUTER] = hashing.functions[outer_index];
	equality->hashing.functions[BLT_INNER] = hashing.functions[1 - outer_index];
	for (BltSide side = BLT_OUTER; side <= BLT_INNER; side++)
		equality->may_fail[side] = blt_may_fail((Node *) equality->keys[side]) ||
								   hash_may_fail(equality->hashing.functions[side]);
	return equality;
}

/* Returns NULL unless the clause equates something of the outer row with something of the inner. */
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

/* Truncation keeps the order of times, so all that are too early become one key on both sides. */
static BltEquality *
weaken(BltEquality *equality, BltSide side)
{
	Expr *least;
	Expr *clamped = blt_clamp_date_trunc(equality->keys[side], &least);
	BltEquality *weaker;

	if (clamped == NULL || OidIsValid(equality->hashing.functions[side]))
		return equality;
	weaker = palloc(sizeof(BltEquality));
	*weaker = *equality;
	weaker->keys[side] = clamped;
	weaker->may_fail[side] = false;
	weaker->keys[blt_other_side(side)] =
		blt_make_greatest(equality->keys[blt_other_side(side)], least);
	return weaker;
}

List *
blt_join_equalities(const Join *join, const BltSide *filtered_side)
{
	List *clauses = IsA(join, HashJoin)	   ? ((const HashJoin *) join)->hashclauses
					: IsA(join, MergeJoin) ? ((const MergeJoin *) join)->mergeclauses
										   : NIL;
	List *equalities = NIL;
	ListCell *cell;

	foreach (cell, list_concat_copy(clauses, join->joinqual))
	{
		BltEquality *equality = equality_of_clause(lfirst(cell));

		if (equality != NULL && filtered_side != NULL && !IsA(join, MergeJoin))
			equality = weaken(equality, *filtered_side);

		if (equality != NULL && ((IsA(join, HashJoin) && foreach_current_index(cell) == 0) ||
								 !(equality->may_fail[BLT_OUTER] || equality->may_fail[BLT_INNER])))
			equalities = lappend(equalities, equality);
	}
	return equalities;
}

void
blt_append_key_column(BltKey *key, const BltEquality *equality, BltSide side)
{
	key->expressions = lappend(key->expressions, equality->keys[side]);
	key->hash_functions = lappend_oid(key->hash_functions, equality->hashing.functions[side]);
	key->collations = lappend_oid(key->collations, equality->hashing.collation);
	key->operators = lappend_oid(key->operators, equality->operator_id);
}

/*
 * An integer is given the column's own type, so that type's equality serves if it is the plain one.
 */
Oid
blt_operator_for_values(const BltKey *key, int column)
{
	Oid equality;

	if (OidIsValid(list_nth_oid(key->hash_functions, column)))
		return list_nth_oid(key->operators, column);
	equality =
		lookup_type_cache(exprType(list_nth(key->expressions, column)), TYPECACHE_EQ_OPR)->eq_opr;
	return OidIsValid(equality) && blt_compares_integers(get_opcode(equality)) ? equality
																			   : InvalidOid;
}
