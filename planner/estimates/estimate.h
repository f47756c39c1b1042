/* The share of rows that a probe lets through. */
#ifndef BLT_ESTIMATE_H
#define BLT_ESTIMATE_H

#include "planner/estimates/contents.h"
#include "planner/probe_call.h"

typedef struct BltEstimate
{
	Selectivity passing;
	Selectivity members;  /* the most of that which may be no false positives */
	double keys_in_scan;  /* the filter's keys, less those that belong to other partitions */
	BltContents contents; /* zeroed if nothing is known of the filter */
} BltEstimate;

/* If "relation" is not zero, the columns of all others count as constants. */
extern BltEstimate blt_estimate_probe(PlannerInfo *root, const BltProbeCall *call, int relation);

/*
 * The greatest share of a scan's rows that can be in a constant filter, going by the statistics
 * of the key's column. The scan's own conditions may have picked just those rows.
 */
extern Selectivity blt_most_in_constant(PlannerInfo *root, const BltProbeCall *call, Const *filter);

#endif
