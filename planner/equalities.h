/* The equalities that hold between the two rows of every pair that a join matches. */
#ifndef BLT_EQUALITIES_H
#define BLT_EQUALITIES_H

#include "nodes/plannodes.h"

typedef enum BltSide
{
	BLT_OUTER,
	BLT_INNER
} BltSide;

static inline BltSide
blt_other_side(BltSide side)
{
	return side == BLT_OUTER ? BLT_INNER : BLT_OUTER;
}

/* How an operator's arguments are turned into keys (see keys/join_key.h). */
typedef struct BltKeyHashing
{
	Oid functions[2]; /* InvalidOid if it compares integers */
	Oid collation;
	bool is_leakproof;
} BltKeyHashing;

/* False unless it is a strict operator that a hash join could use on that type. */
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
	bool may_fail[2]; /* computing or hashing that key */
} BltEquality;

/*
 * Those in the join's own conditions. A key may fail only if the join computes it for every row in
 * which the keys before it in the list are not NULL.
 */
extern List *blt_join_equalities(const Join *join);

/*
 * The two keys stand for the clause's arguments, of which the one at that index is the outer. It
 * returns NULL if either is NULL, or the operator cannot hash.
 */
extern BltEquality *blt_make_equality(const OpExpr *clause, int outer_index, Expr *outer,
									  Expr *inner);

#endif
