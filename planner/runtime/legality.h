/*
 * Says where a runtime filter is legal. Nothing here asks whether it pays. planner/README derives
 * these rules from the three promises.
 *
 * A caller starts with the position just below the join (join_legality.h), and asks for the
 * positions below each position in turn. It may place the filter at any of them that blt_may_place
 * allows. It must place it at each one that is a guard, if it places it at any position that
 * depends on that guard.
 */
#ifndef BLT_RUNTIME_LEGALITY_H
#define BLT_RUNTIME_LEGALITY_H

#include "executor/runtime/filter.h"
#include "planner/runtime/equalities.h"
#include "planner/runtime/reading.h"
#include "planner/runtime/statement.h"

/* The output of one node on the filtered side of a join. */
typedef struct BltPosition
{
	BltPlacement placement; /* as it would be here, with its key over that output */
	BltReading reading;
	BltStatement *statement;

	bool may_descend;			  /* the key may be computed for rows that never reach the join */
	bool has_constant_keys;		  /* every build of the filter has the same keys */
	bool is_same_in_each_process; /* and so has each process's own build */
	bool may_stop_at_any_row;	  /* the node's reader may stop at a row that would be removed */

	/* These three bear only on what a placement is worth. */
	bool covers_parent; /* with a placement here, one at the parent's position would add nothing */
	bool is_late;		/* the filter cannot be used until the parent has given its first row */
	bool is_needed_early; /* a placement here removes nothing if the filter is late */
} BltPosition;

/* Returns the legal positions at the node's children, any that depends on a guard first. */
extern List *blt_positions_below(const BltPosition *position);

/*
 * A merge join may mark and restore its position in a Material node, but not in one of ours. An
 * Append calls an asynchronous member by a way of its own, with no node in between.
 */
static inline bool
blt_may_place(const BltPosition *position)
{
	return !position->may_stop_at_any_row && !(*position->placement.node)->async_capable &&
		   !(position->placement.ends_past_keys && IsA(*position->placement.node, Material));
}

/*
 * May the foreign scan at this position have the other server remove rows? If so, this sets the
 * placement for that, whose key is one column of the table. It never serves as a guard.
 */
extern bool blt_may_send(const BltPosition *position, BltPlacement *placement);

/* May a key be computed for rows that the conditions above its position would have removed? */
extern bool blt_may_compute_early(Node *key, const BltStatement *statement);

/*
 * Returns the key over the inputs of the position's node, or NIL if it must not be computed there.
 */
extern List *blt_key_within_node(const BltPosition *position);

/* The rules for the join itself share these steps. */
extern BltPosition *blt_step_to(const BltPosition *parent, Plan **child);
extern void blt_await_join(BltPosition *position, const Join *join);
extern void blt_allow_for_reading_ahead(BltPosition *position, const BltReading *reading,
										const Plan *input);
extern bool blt_may_hash_early(const BltEquality *equality, BltSide side,
							   const BltStatement *statement);

#endif
