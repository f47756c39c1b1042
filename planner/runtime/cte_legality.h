/* Says whether a CTE may have a filter. From the top of its plan, that goes down by legality.h. */
#ifndef BLT_RUNTIME_CTE_LEGALITY_H
#define BLT_RUNTIME_CTE_LEGALITY_H

#include "planner/runtime/cte_keys.h"
#include "planner/runtime/legality.h"

/*
 * May the CTE that this position scans lose its rows that the filter would remove, as far as this
 * one reader goes? If so, this sets the reader. The CTE's filter is a change of plan.
 */
extern bool blt_may_filter_cte(const BltPosition *position, const BltRuntimeFilter *filter,
							   BltCteReader *reader);

/* Sets the position at the top of that CTE's plan. Returns false if none is legal. */
extern bool blt_first_position_in_cte(const BltCteReader *reader, BltStatement *statement,
									  BltPosition *position);

#endif
