/* Estimates the share of rows that a probe lets through. */
#ifndef BLT_ESTIMATES_ESTIMATE_H
#define BLT_ESTIMATES_ESTIMATE_H

#include "planner/estimates/contents.h"
#include "planner/probe_call.h"

typedef struct BltEstimate
{
	Selectivity passing;  /* the share of rows that pass, false positives included */
	Selectivity members;  /* the greatest share whose keys can truly be in the filter */
	double keys_in_scan;  /* the filter's keys, less those that belong to other partitions */
	BltContents contents; /* zeroed if nothing is known of the filter */
} BltEstimate;

/* Estimates a probe. If "relation" is not zero, the columns of all others count as constants. */
extern BltEstimate blt_estimate_probe(PlannerInfo *root, const BltProbeCall *call, int relation);

/*
 * Returns the greatest share of a scan's rows that can be in a constant filter, going by the
 * statistics of the key's column. The scan's own conditions may have picked just those rows.
 */
extern Selectivity blt_most_in_constant(PlannerInfo *root, const BltProbeCall *call, Const *filter);

/*
 * Returns false if the planner has not yet asked for the selectivity of any probe in this
 * statement. The test takes constant time, so that other statements do not pay for probes.
 *
 * The planner has no field for an extension's notes, and a static variable would be confused by
 * nested planning. So we look at the plan's dependencies on user-defined functions, to which the
 * first estimate adds its probe. The planner itself adds nearly all of them only at its very end.
 */
static inline bool
blt_may_have_probes(const PlannerInfo *root)
{
	return root->glob->invalItems != NIL;
}

#endif
