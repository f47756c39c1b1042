/* The wording of each reason. It names no threshold, since those belong to cost.c. */
#include "postgres.h"

#include "planner/runtime/reasons.h"

#define IF_ESTIMATES_ARE_WRONG "If the planner's estimates are far out, ANALYZE the tables."
#define IF_NOT_VOLATILE "A function that changes nothing can be marked STABLE."

const BltWording blt_wordings[BLT_REASONS] = {
	[BLT_FILTERS_ARE_OFF] = {"runtime filters are off",
							 "SET bloomtype.enable_runtime_filters = on turns them on."},
	[BLT_JOIN_IS_CHEAP] = {"it is too cheap to repay one",
						   "It may get one when it reads more rows. " IF_ESTIMATES_ARE_WRONG},
	[BLT_KEEPS_UNMATCHED_ROWS] = {"it returns the rows of {rows} that have no match",
								  "A filter removes only rows that the join would discard, as an "
								  "inner join, IN or EXISTS does."},
	[BLT_MERGES_WITHOUT_SORT] = {"it reads {keys} in order as it goes, and so never has all keys "
								 "in advance",
								 "A hash join would have them. SET enable_mergejoin = off shows "
								 "whether that is faster."},
	[BLT_LOOP_IS_NO_LOOKUP] = {"it reads {keys} anew for each row of {rows}, and by more than an "
							   "index lookup in one table",
							   "A hash join would have all keys in advance. SET enable_nestloop = "
							   "off shows whether that is faster."},
	[BLT_SIDE_IS_CHEAP] =
		{"reading {rows} costs too little to repay a filter of the keys of {keys}",
		 "It may get one with more rows to filter, or fewer "
		 "keys. " IF_ESTIMATES_ARE_WRONG},
	[BLT_HAS_NO_EQUALITY] = {"it has no equality between its two sides that can be hashed with no "
							 "risk of an error",
							 "A filter needs a condition such as a.x = b.y, outside any OR."},
	[BLT_PLAN_CHANGES_ARE_OFF] = {"that would take a scan of {keys}, and plan changes are off",
								  "SET bloomtype.enable_plan_changes = on allows them."},
	[BLT_SEQSCAN_IS_OFF] = {"that would take a sequential scan of {keys}, which a setting or a "
							"hint forbids, or which costs more than an index",
							"SET enable_seqscan = on allows such scans."},
	[BLT_LOOKUPS_ARE_FEW] =
		{"its index lookups in {keys} are too few to repay a scan of that table",
		 "It may get one when it looks more rows up. " IF_ESTIMATES_ARE_WRONG},
	[BLT_LOOKUPS_FIND_ROWS] = {"most of its index lookups in {keys} are expected to find a row",
							   "A filter saves only the lookups that find nothing."},
	[BLT_JOIN_HAS_EFFECTS] = {"it calls a volatile function, locks rows, writes, or runs a join "
							  "that depends on its own last run, and so must see the same rows",
							  IF_NOT_VOLATILE},
	[BLT_KEYS_MAY_CHANGE] = {"it reads {keys} again for each row of {rows}, and might find other "
							 "keys each time",
							 "A MATERIALIZED CTE would fix them."},
	[BLT_SCAN_MAY_LEAK] = {"that would take a scan of {keys}, and the query is under row security "
						   "or a security barrier",
						   "A hash join needs no such scan. SET enable_nestloop = off shows "
						   "whether that is faster."},
	[BLT_JOIN_STOPS_EARLY] = {"it may stop early in {rows}, and with a filter it could read on "
							  "further",
							  "A hash join has no such limit. SET enable_mergejoin = off shows "
							  "whether that is faster."},
	[BLT_TEST_IS_DEAR] = {"testing the rows of {rows} would cost about as much as joining them",
						  "The test is cheapest on a plain column of a table, and above all on an "
						  "integer."},
	[BLT_MEMORY_IS_SHORT] = {"the query's other filters take all of their memory",
							 "Raise bloomtype.runtime_filter_memory."},

	[BLT_NODE_STOPS_FILTERS] = {"that could change what it returns or reads"},
	[BLT_SIDE_HAS_EFFECTS] = {"the part of the query that reads {rows} calls a volatile function, "
							  "locks rows, writes, or runs a join that depends on its own last run",
							  IF_NOT_VOLATILE},
	[BLT_KEY_MAY_FAIL] = {"computing the key for more rows could raise an error",
						  "A stored generated column that holds the key would avoid that."},
	[BLT_KEY_MAY_LEAK] = {"the query is under row security or a security barrier, and the key's "
						  "test is not leakproof",
						  "The equality of integers, uuids or text is leakproof."},
	[BLT_KEY_IS_NOT_GROUPED] = {"the key is not among the columns by which that groups its rows"},
	[BLT_ORDER_MATTERS] = {"that could change the order of rows, and their reader may stop early"},
	[BLT_ROWS_ARE_KEPT] = {"that keeps its rows from one run of the join to the next"},
	[BLT_FILTER_COMES_LATE] = {"that has read its input before the filter is ready"},
	[BLT_SERVER_TAKES_NO_FILTER] = {"filters are sent only to a postgres_fdw scan of one table, on "
									"a server that is named for that",
									"Name the server in bloomtype.runtime_filter_servers."},
	[BLT_FILTER_CANNOT_BE_SENT] =
		{"this join cannot safely send this key to the other server",
		 "A hash join on one plain column of integers can most often send its filter."},
	[BLT_CTE_NEEDS_PLAN_CHANGES] = {"plan changes are off",
									"SET bloomtype.enable_plan_changes = on allows them."},
	[BLT_CTE_HAS_OTHER_READERS] = {"another of its readers has no filter on the same column",
								   "NOT MATERIALIZED lets each reader be filtered by itself."},
	[BLT_CTE_IS_CHEAP] = {"that costs too little to repay reading the keys once more"},

	[BLT_KEY_HAS_OTHER_TYPE] = {"that is offered only for plain columns that are cheap to hash, "
								"and are not the table's partition key"},
	[BLT_PARTITIONS_ARE_MANY] = {"the table has too many partitions"},
	[BLT_LOOKUPS_ARE_INDEX_ONLY] = {"they read only the index"},
	[BLT_MANY_ROWS_MATCH] = {"too many of the table's rows are expected to match"},
	[BLT_IS_SERIALIZABLE] = {"the transaction is SERIALIZABLE, and a scan would lock the whole "
							 "table"},
	[BLT_QUERY_STOPS_EARLY] = {"a LIMIT, EXISTS or cursor may stop the lookups early"},
	[BLT_QUERY_MAY_FAIL] = {"a condition or subquery could raise an error, or lock other rows, in "
							"another join order"},
	[BLT_QUERY_IS_VOLATILE] = {"the query calls a volatile function", IF_NOT_VOLATILE},
	[BLT_OFFER_WAS_DEARER] = {"the planner expects it to cost more"},
};
