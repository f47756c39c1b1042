/*
 * Every cost of the scan node and of runtime filters, and every judgement of what pays.
 *
 * Estimates of rows are often far out, so the planner refuses only the filters that cannot pay
 * whatever they remove. It tells the executor what each must achieve, and the executor measures it.
 */
#ifndef BLT_COST_H
#define BLT_COST_H

#include "nodes/pathnodes.h"
#include "utils/relcache.h"

#include "executor/runtime/filter.h"

/* Paths. Each of the first two is given a path that has the costs of a sequential scan. */

/* Lowers the cost for these probes among the scan's conditions. */
extern void blt_cost_batch_scan(Path *path, PlannerInfo *root, List *probes);

/* Lowers the cost and rows for a join's filter, so many of whose columns must be hashed. */
extern void blt_cost_filtered_scan(Path *path, PlannerInfo *root, Selectivity passing_share,
								   int hashed_columns);

/* Could a filter of so many keys pay, on a side that costs so much? */
extern bool blt_may_pay(Cost filtered_side, double keys);

/* Is the key hashed by an extension's function, or by a collation's rules? */
extern bool blt_is_dear_to_hash(Oid function, Oid collation);

/* Corrects the cost of a hash join whose outer path is such a scan. */
extern void blt_cost_filtered_join(HashPath *path, PlannerInfo *root, Selectivity passing_share);

extern bool blt_is_worth_a_change_of_plan(const RelOptInfo *table);
extern bool blt_is_worth_an_index(const RelOptInfo *table);

/* Would PostgreSQL, for the sake of this join alone, rather look rows up than start workers? */
extern bool blt_prefers_serial_lookups(const RelOptInfo *table, const RelOptInfo *keys);

/* Estimates the share of outer rows that a filter passes. Returns whether that is few enough. */
extern bool blt_estimate_passing_share(PlannerInfo *root, const RelOptInfo *join,
									   const RelOptInfo *outer, const RelOptInfo *inner,
									   JoinType type, SpecialJoinInfo *details, List *clauses,
									   Selectivity *share);

/* Finished plans */

/*
 * Returns false if no setting but the forcing one would give a plan with only this join a filter.
 */
extern bool blt_join_is_worth_weighing(const Join *join);

extern bool blt_is_worth_page_tests(const Plan *scan);
extern bool blt_filter_may_pay(const BltRuntimeFilter *filter);

/* Says whether a filter of a join's outer keys may pay, and sets how many rows to read ahead. */
extern bool blt_cost_reading_ahead(BltRuntimeFilter *filter, bool reads_all_outer_rows);

/* The filter has its input. */
extern bool blt_cte_filter_may_pay(const BltRuntimeFilter *filter);

/* The first is a quick test. The second sets the costs of the filter and of its scan. */
extern bool blt_loop_is_worth_weighing(const Join *loop);
extern bool blt_cost_loop_filter(BltRuntimeFilter *filter, List *equalities, List *range_table);

/* Is it worth computing and hashing a key to spare this node, or the filter's own join, a row? */
extern bool blt_does_much_for_each_row(const Plan *node);
extern bool blt_join_does_much_for_each_row(const BltRuntimeFilter *filter);

/* Each says whether it may pay to test a placement's rows in that way, and sets its costs. */
extern bool blt_cost_page_test(BltPlacement *placement, Relation table, bool saves_work);
extern bool blt_cost_row_test(BltPlacement *placement, bool saves_work);

/*
 * Is a hash join's table worth building even if its outer side may turn out to have no row?
 * "may_restart" says that the join can have its filters sent without that risk.
 */
extern bool blt_building_first_may_pay(const Join *join, bool may_restart);

/* Sets how many keys a placement in a foreign scan may send as a list. */
extern void blt_cost_sending(BltPlacement *placement, bool is_forced);

/* Returns the most keys whose values could serve any of the filter's placements. */
extern int blt_most_values(const BltRuntimeFilter *filter, bool is_forced);

#endif
