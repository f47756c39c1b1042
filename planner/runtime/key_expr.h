/*
 * The expression of a join's key in a finished plan. It is kept in terms of one node's output, with
 * OUTER_VAR for each column, which is how a node placed above that one would compute it.
 */
#ifndef BLT_RUNTIME_KEY_EXPR_H
#define BLT_RUNTIME_KEY_EXPR_H

#include "nodes/plannodes.h"

/* Puts the target list's entries in place of the Vars, which must all have that varno. */
extern Node *blt_replace_vars(Node *expression, int varno, List *target_list);

/*
 * Returns a key in terms of the output of the input that "varno" stands for, or NULL unless it is
 * computed from that input's columns, and from nothing else that may change.
 */
extern Expr *blt_key_of_input(Expr *key, int varno);

/* Strips the casts that change neither the key's hash nor, if it is an integer, its value. */
extern Expr *blt_key_without_casts(Expr *key, bool is_integer);

#endif
