/* Says whether a join may build a runtime filter, and gives the first position of that filter. */
#ifndef BLT_RUNTIME_JOIN_LEGALITY_H
#define BLT_RUNTIME_JOIN_LEGALITY_H

#include "planner/runtime/legality.h"

/*
 * Says whether a join of this method and type can build a filter from one side for the other. It
 * sets the side, and the filter's join, input and way of building. It reads no catalog.
 */
extern bool blt_find_build_side(const BltPlanJoin *how, BltRuntimeFilter *filter, BltSide *side);

/* Sets the position just below the join, as yet without a key. Returns false if none is legal. */
extern bool blt_first_position(const BltPlanJoin *how, BltRuntimeFilter *filter, BltSide build_side,
							   BltStatement *statement, BltPosition *position);

/* Adds the column that is on this side of an equality to the first position's key. */
extern void blt_add_key_column(BltPosition *position, const BltEquality *equality, BltSide side);

/* Will the join find the keys on its build side to be those that the filter was given? */
extern bool blt_may_build_key(const BltRuntimeFilter *filter, const BltEquality *equality,
							  BltSide build_side, BltStatement *statement);

#endif
