/*
 * The reasons that the planner can have for giving a join no filter, and their wording. To add one,
 * give it a line here and in reasons.c, and note it where it is decided (refusals.h).
 */
#ifndef BLT_RUNTIME_REASONS_H
#define BLT_RUNTIME_REASONS_H

typedef enum BltReason
{
	BLT_NO_REASON,

	/* Why a join builds no filter. */
	BLT_FILTERS_ARE_OFF,
	BLT_JOIN_IS_CHEAP,
	BLT_KEEPS_UNMATCHED_ROWS,
	BLT_MERGES_WITHOUT_SORT,
	BLT_LOOP_IS_NO_LOOKUP,
	BLT_SIDE_IS_CHEAP,
	BLT_HAS_NO_EQUALITY,
	BLT_PLAN_CHANGES_ARE_OFF,
	BLT_SEQSCAN_IS_OFF,
	BLT_LOOKUPS_ARE_FEW,
	BLT_LOOKUPS_FIND_ROWS,
	BLT_JOIN_HAS_EFFECTS,
	BLT_KEYS_MAY_CHANGE,
	BLT_SCAN_MAY_LEAK,
	BLT_JOIN_STOPS_EARLY,
	BLT_TEST_IS_DEAR,
	BLT_MEMORY_IS_SHORT,

	/* Why a filter goes no further down the plan. */
	BLT_NODE_STOPS_FILTERS,
	BLT_SIDE_HAS_EFFECTS,
	BLT_KEY_MAY_FAIL,
	BLT_KEY_MAY_LEAK,
	BLT_KEY_IS_NOT_GROUPED,
	BLT_ORDER_MATTERS,
	BLT_ROWS_ARE_KEPT,
	BLT_FILTER_COMES_LATE,
	BLT_SERVER_TAKES_NO_FILTER,
	BLT_FILTER_CANNOT_BE_SENT,
	BLT_CTE_NEEDS_PLAN_CHANGES,
	BLT_CTE_HAS_OTHER_READERS,
	BLT_CTE_IS_CHEAP,

	/*
	 * Why no filtered join has displaced the lookups in a table. The planner tries many joins with
	 * one table, and the trace tells of the one that came furthest in this list.
	 */
	BLT_KEY_HAS_OTHER_TYPE,
	BLT_PARTITIONS_ARE_MANY,
	BLT_LOOKUPS_ARE_INDEX_ONLY,
	BLT_MANY_ROWS_MATCH,
	BLT_IS_SERIALIZABLE,
	BLT_QUERY_STOPS_EARLY,
	BLT_QUERY_MAY_FAIL,
	BLT_QUERY_IS_VOLATILE,
	BLT_OFFER_WAS_DEARER,

	BLT_REASONS
} BltReason;

/*
 * In these texts {keys} stands for the tables from which a filter would be built, and {rows} for
 * those that it would filter.
 */
typedef struct BltWording
{
	const char *cause;	/* follows "because" */
	const char *remedy; /* whole sentences that say what would change that, or NULL */
} BltWording;

extern const BltWording blt_wordings[BLT_REASONS];

#endif
