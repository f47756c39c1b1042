/* What each type of join does with the rows of its two sides. */
#ifndef BLT_JOIN_TYPES_H
#define BLT_JOIN_TYPES_H

#include "planner/equalities.h"

/* Does it give the rows of that side that have no match? An unknown type is taken to. */
static inline bool
blt_join_keeps_unmatched(JoinType type, BltSide side)
{
	switch (type)
	{
		case JOIN_INNER:
		case JOIN_SEMI:
#if PG_VERSION_NUM >= 180000
		case JOIN_RIGHT_SEMI:
#endif
			return false;
		case JOIN_LEFT:
		case JOIN_ANTI:
			return side == BLT_OUTER;
		case JOIN_RIGHT:
#if PG_VERSION_NUM >= 160000
		case JOIN_RIGHT_ANTI:
#endif
			return side == BLT_INNER;
		default:
			return true;
	}
}

/* May it give NULLs in place of a row of that side? */
static inline bool
blt_join_nulls_side(JoinType type, BltSide side)
{
	return blt_join_keeps_unmatched(type, blt_other_side(side));
}

#endif
