/*
 * Opens the sets that a call is given, reading no more of a stored one than the call needs. The
 * functions that take a call keep their state in its fn_extra, and free what they read.
 */
#ifndef BLT_FUNCTIONS_BITSET_OPERANDS_H
#define BLT_FUNCTIONS_BITSET_OPERANDS_H

#include "compat/server.h"
#include "core/bitset/bitset.h"

typedef struct BltOperand
{
	Datum datum;
	BltValue *set; /* the cache's, or "own" */
	BltValue own;
	void *copy; /* to be freed, or NULL */
} BltOperand;

/* For a few ranks, positions and short stretches. The set is good until another is opened. */
extern void blt_open_for_positions(BltOperand *operand, Datum datum);

/* Raises XX001 if the set proved damaged. */
extern void blt_close_operand(BltOperand *operand);

/* A result equal to the left side is that very Datum, which an UPDATE does not store again. */
extern Datum blt_pair_combine(FunctionCallInfo fcinfo, BltBitsetOp op, Datum left, Datum right);

/* Would the combination have a member? */
extern bool blt_pair_any(FunctionCallInfo fcinfo, BltBitsetOp op, Datum left, Datum right);

extern BltBitsetCounts blt_pair_counts(FunctionCallInfo fcinfo, Datum left, Datum right);

#endif
