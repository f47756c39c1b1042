/*
 * The equalities that hold between the two rows of every pair that a join matches. The planner has
 * derived the join's clauses from its equivalence classes, and these are those clauses as keys.
 */
#ifndef BLT_RUNTIME_EQUALITIES_H
#define BLT_RUNTIME_EQUALITIES_H

#include "executor/runtime/filter.h"
#include "planner/plan_tree.h"

/* How an operator's arguments are turned into keys (see keys/join_key.h). */
typedef struct BltKeyHashing
{
	Oid functions[2]; /* InvalidOid if it compares integers */
	Oid collation;
	bool is_leakproof;
} BltKeyHashing;

/* Returns false unless it is a strict operator that a hash join could use on that type. */
extern bool blt_operator_hashing(Oid equality, Oid type, Oid collation, BltKeyHashing *hashing);

/* Does it turn the argument on that side into the same key as this function and collation do? */
static inline bool
blt_hashes_alike(const BltKeyHashing *hashing, BltSide side, Oid function, Oid collation)
{
	return hashing->functions[side] == function && hashing->collation == collation;
}

typedef struct BltEquality
{
	Expr *keys[2]; /* by side, in terms of that child's output (see key_expr.h) */
	BltKeyHashing hashing;
	Oid operator_id;  /* InvalidOid if its two sides have different types */
	bool may_fail[2]; /* computing or hashing that key */
} BltEquality;

/*
 * Returns those in the join's own conditions. A key may fail only if it is the first of a hash
 * join, which computes that one for every row. If the side to be filtered is given, an equality may
 * give way to a weaker one that it implies, whose key on that side cannot fail.
 */
extern List *blt_join_equalities(const Join *join, const BltSide *filtered_side);

/*
 * The two keys stand for the clause's arguments, of which the one at that index is the outer. It
 * returns NULL if either is NULL, or the operator cannot hash.
 */
extern BltEquality *blt_make_equality(const OpExpr *clause, int outer_index, Expr *outer,
									  Expr *inner);

/*
 * Returns the operator with which a filter's values can be compared with this column of a key,
 * which is over a table, or InvalidOid.
 */
extern Oid blt_operator_for_values(const BltKey *key, int column);

/* Adds the column on that side of the equality to a key. */
extern void blt_append_key_column(BltKey *key, const BltEquality *equality, BltSide side);

#endif
