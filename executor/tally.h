/* Adds up what the runtime filters of one execution have done, from the counts that EXPLAIN shows.
 */
#ifndef BLT_TALLY_H
#define BLT_TALLY_H

#include "nodes/execnodes.h"

typedef struct BltFilterTally
{
	int64 filters;			 /* that the plan has */
	int64 filters_built;	 /* each counts once, however often and in however many processes */
	int64 filters_abandoned; /* at one placement or more, when that was last sampled */
	int64 rows_tested;
	int64 rows_removed;
	int64 partitions_skipped;
	int64 bytes; /* of all filters, each at its largest */
} BltFilterTally;

/* The plan has run and has not been ended, so that its nodes have their workers' counts. */
extern BltFilterTally blt_tally_filters(PlanState *top);

#endif
