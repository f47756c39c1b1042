/*
 * The cost model. Costs are in the planner's units, as multiples of cpu_tuple_cost (what a
 * sequential scan spends on a row) or cpu_operator_cost, so that they follow those settings.
 *
 * Each constant says where it comes from. One that is measured was timed in shared buffers, on
 * tables of 1.5 million rows, where a scanned row took 35 ns. A judgement has no measurement of its
 * own, and is only checked as part of the whole, by bench/run, bench/tpc and bench/app.
 */
#include "postgres.h"

#include "planner/cost.h"

#include <float.h>
#include <math.h>

#include "access/table.h"
#include "access/transam.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/plancat.h"
#include "parser/parsetree.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "planner/runtime/refusals.h"

/* A judgement: a join's key is tested in a tight loop, for less than any operator's call. */
#define JOIN_PROBE_COST (0.4 * cpu_operator_cost)

/* A judgement: a probe from SQL may have a text key, and a filter that is stored or in layers. */
#define SQL_PROBE_COST cpu_operator_cost

/* A judgement: a smaller table gains too little to be worth the risk of a change of plan. */
#define LEAST_ROWS_FOR_CHANGE 100000

/* A judgement: estimates are rough, so for a change of plan the filter must remove most rows. */
#define MOST_PASSING_SHARE 0.25

/* A judgement: work that a change of plan may do in vain is at most this share of the rest. */
#define MOST_WASTED_SHARE 0.25

/* A judgement: to keep so many rows takes under 0.1 ms, however few the other side is to have. */
#define LEAST_ROWS_AHEAD 1000

/* A judgement: lookups of this many rows for each page read much of the table too. */
#define MANY_LOOKUPS_PER_PAGE 0.25

/* A judgement: a side of under about 5,000 rows cannot repay the setting up of a filter's nodes. */
#define LEAST_FILTERED_COST (10000 * cpu_tuple_cost)

/* A judgement: adding a key takes less than scanning a row, and should be repaid twice over. */
#define LEAST_COST_PER_KEY (2 * cpu_tuple_cost)

/* A judgement: a loop is given a scan of its own if it costs this much, and this share of that. */
#define LEAST_LOOP_COST (100000 * cpu_tuple_cost)
#define LEAST_LOOP_SHARE 0.05

/*
 * Judgements, as multiples of a scanned row: a page of a loop's scan, a lookup, and each buffer
 * that a lookup finds or must read in. The executor counts real buffers, most of which are in
 * memory, so random_page_cost would overprice them.
 */
#define ROWS_PER_PAGE 10
#define ROWS_PER_LOOKUP 3
#define ROWS_PER_BUFFER 7
#define ROWS_PER_READ 60

/*
 * Measured, as multiples of a scanned row: a page that the scan node tests, and each of its rows; a
 * page of a bitmap, and each of its TIDs.
 */
#define ROWS_PER_TESTED_PAGE 28
#define ROWS_PER_TEST 0.3
#define ROWS_PER_BITMAP_PAGE 40
#define ROWS_PER_TID 1.9F

/* From the above: a lookup costs about 25 rows, and all may cost a tenth of a plain scan. */
#define SCAN_COST_PER_VALUE (250 * cpu_tuple_cost)

/* A judgement: a key that a scan seeks to is only sorted, unless that pays. */
#define SCAN_COST_PER_SOUGHT_VALUE (50 * cpu_tuple_cost)

/* A judgement: a smaller table is scanned in about the time that it takes to open an index. */
#define LEAST_PAGES_FOR_INDEX 16

/*
 * A judgement: a hash table that outgrows a CPU's nearer caches is slower to search than a key is
 * to hash again. Each of its rows has a HashJoinTuple, a MinimalTuple header and a bucket besides
 * its data.
 */
#define CACHED_HASH_TABLE_BYTES (4 << 20)
#define HASH_TABLE_BYTES_PER_ROW 48

/* A judgement: the join computes the key of a row that passes once more, so it must be cheap. */
#define MOST_KEY_COST (10 * cpu_operator_cost)

/* A judgement: a scan whose conditions leave less than this share applies them before it hashes. */
#define SELECTIVE_SCAN 0.1

/* Judgements: the share of its rows that a placement must remove, by how dear its key is. */
#define LEAST_SHARE_OF_INTEGERS_IN_PAGE 0.1F
#define LEAST_SHARE_OF_INTEGERS 0.25F
#define LEAST_SHARE_OF_HASHES 0.5F

/* Judgements, as multiples of testing an integer in a bitmap. They only order a node's tests. */
#define HASHED_COLUMN_TESTS 4.0F
#define BLOOM_FILTER_TESTS 0.7F

/*
 * Judgements: so many keys go to another server as a list, in the hope of an index there. Where no
 * Bloom filter can go, longer lists do. A listed key costs about as much as two fetched rows.
 */
#define FEW_SENT_KEYS 2000
#define MOST_SENT_KEYS 100000
#define LEAST_ROWS_PER_FEW_KEYS 4
#define LEAST_ROWS_PER_SENT_KEY 20

/* A judgement: so short a list costs less than the round trip that takes it. */
#define FREE_SENT_KEYS 100

/* A judgement: to spare a foreign scan one batch, a join may risk this share of that scan's cost.
 */
#define RISKED_SHARE 0.1

/* Paths */

/*
 * The scan node reads the same pages as a sequential scan. It spends "probing" on every row in
 * place of "replaced", and only the rows that pass cost what they did. Returns the cost of the
 * pages.
 */
static Cost
cost_page_scan(Path *path, PlannerInfo *root, Cost probing, Cost replaced, Selectivity passing)
{
	RelOptInfo without_rows = *path->parent;
	Path pages = *path;
	QualCost conditions = path->parent->baserestrictcost;
	Cost plain;

	if (path->param_info != NULL)
		cost_qual_eval(
			&conditions,
			list_concat_copy(path->parent->baserestrictinfo, path->param_info->ppi_clauses), root);
	plain = cpu_tuple_cost + conditions.per_tuple;
	without_rows.tuples = 0;
	cost_seqscan(&pages, root, &without_rows, path->param_info);
	if (plain > 0)
		path->total_cost = pages.total_cost + (path->total_cost - pages.total_cost) *
												  (probing + passing * (plain - replaced)) / plain;
	return pages.total_cost - pages.startup_cost;
}

void
blt_cost_batch_scan(Path *path, PlannerInfo *root, List *probes)
{
	QualCost replaced;

	cost_qual_eval(&replaced, probes, root);
	cost_page_scan(
		path, root, SQL_PROBE_COST * list_length(probes), replaced.per_tuple,
		clauselist_selectivity(root, probes, (int) path->parent->relid, JOIN_INNER, NULL));
}

bool
blt_may_pay(Cost filtered_side, double keys)
{
	return filtered_side >= LEAST_FILTERED_COST && filtered_side >= keys * LEAST_COST_PER_KEY;
}

/*
 * PostgreSQL shares the page reads of lookups among workers, but not those of a scan. Where lookups
 * would read many of the pages too, that would favour them unduly, so the scan's are shared as
 * well.
 */
void
blt_cost_filtered_scan(Path *path, PlannerInfo *root, Selectivity passing_share, int hashed_columns)
{
	const RelOptInfo *table = path->parent;
	const Cost of_pages = cost_page_scan(
		path, root, JOIN_PROBE_COST * (1 + HASHED_COLUMN_TESTS * (float) hashed_columns), 0,
		passing_share);

	if (passing_share * table->tuples >= MANY_LOOKUPS_PER_PAGE * table->pages)
		path->total_cost -= of_pages * (1 - Min(path->rows / table->rows, 1));
	path->rows = clamp_row_est(path->rows * passing_share);
}

/*
 * PostgreSQL applies the join's selectivity to the outer rows, of which the filter has left only
 * those that match. So it has charged the join's other clauses for too few rows.
 */
void
blt_cost_filtered_join(HashPath *path, PlannerInfo *root, Selectivity passing_share)
{
	QualCost others;

	cost_qual_eval(&others,
				   list_difference_ptr(path->jpath.joinrestrictinfo, path->path_hashclauses), root);
	path->jpath.path.total_cost +=
		(1 - passing_share) * path->jpath.outerjoinpath->rows * (cpu_tuple_cost + others.per_tuple);
}

bool
blt_is_worth_a_change_of_plan(const RelOptInfo *table)
{
	double rows = table->part_rels != NULL ? 0 : table->tuples;

	/* A partitioned table's own count has only the rows that meet its conditions. */
	for (int i = 0; i < table->nparts && table->part_rels != NULL; i++)
		rows += table->part_rels[i] != NULL ? table->part_rels[i]->tuples : 0;
	return rows >= LEAST_ROWS_FOR_CHANGE;
}

bool
blt_is_worth_an_index(const RelOptInfo *table)
{
	return table->pages >= LEAST_PAGES_FOR_INDEX;
}

bool
blt_prefers_serial_lookups(const RelOptInfo *table, const RelOptInfo *keys)
{
	Cost with_workers = DBL_MAX;
	ListCell *cell;

	if (table->partial_pathlist != NIL)
		with_workers =
			parallel_setup_cost + ((Path *) linitial(table->partial_pathlist))->total_cost;
	foreach (cell, table->pathlist)
	{
		const Path *lookup = lfirst(cell);
		const Cost lookups = keys->rows * lookup->total_cost;

		if (lookup->param_info != NULL && bms_is_subset(PATH_REQ_OUTER(lookup), keys->relids) &&
			lookups < with_workers &&
			(keys->partial_pathlist == NIL || lookups < parallel_setup_cost))
			return true;
	}
	return false;
}

/* The columns of one key are seldom independent, so the join's own estimate is a lower bound. */
bool
blt_estimate_passing_share(PlannerInfo *root, const RelOptInfo *join, const RelOptInfo *outer,
						   const RelOptInfo *inner, JoinType type, SpecialJoinInfo *details,
						   List *clauses, Selectivity *share)
{
	*share = clauselist_selectivity(root, clauses, 0, type, details) *
			 (type == JOIN_INNER ? inner->rows : 1);
	*share = Max(*share, join->rows / outer->rows);
	return *share <= MOST_PASSING_SHARE;
}

/* Finished plans */

/* A merge join that stops early may cost less than one of its sides. */
bool
blt_join_is_worth_weighing(const Join *join)
{
	return Max(join->plan.total_cost, innerPlan(join)->total_cost) >= LEAST_FILTERED_COST;
}

bool
blt_is_worth_page_tests(const Plan *scan)
{
	return scan->total_cost - scan->startup_cost >= LEAST_FILTERED_COST;
}

/* A nested loop compares each of its outer rows with every key. */
bool
blt_filter_may_pay(const BltRuntimeFilter *filter)
{
	const Join *join = filter->join;
	const double keys = (*filter->input)->plan_rows;
	Cost saved = (IsA(join, MergeJoin) ? innerPlan(join) : outerPlan(join))->total_cost;

	if (IsA(join, NestLoop))
		saved += outerPlan(join)->plan_rows * keys * cpu_operator_cost;
	return blt_may_pay(saved, keys);
}

/*
 * The outer side goes without the filters of joins above while it is read ahead, so it must not be
 * the dearer one. If the join might have left it unread, it must be cheap enough to waste.
 */
bool
blt_cost_reading_ahead(BltRuntimeFilter *filter, bool reads_all_outer_rows)
{
	const Join *join = filter->join;
	const Plan *outer = outerPlan(join);
	const Plan *inner = innerPlan(join);
	const Cost saved =
		IsA(join, NestLoop) ? join->plan.total_cost - outer->total_cost : inner->total_cost;

	filter->rows_ahead = Max(inner->plan_rows, LEAST_ROWS_AHEAD);
	return blt_may_pay(saved, outer->plan_rows) &&
		   outer->plan_rows <= MOST_PASSING_SHARE * filter->rows_ahead &&
		   outer->total_cost <= (reads_all_outer_rows ? 1 : MOST_WASTED_SHARE) * saved;
}

/* The joins make their own build sides too, so the copies are all that could be wasted. */
bool
blt_cte_filter_may_pay(const BltRuntimeFilter *filter)
{
	const Plan *keys = *filter->input;
	const Plan *cte = *filter->cte;

	return blt_may_pay(cte->total_cost, keys->plan_rows) &&
		   keys->plan_rows <= MOST_PASSING_SHARE * cte->plan_rows &&
		   keys->total_cost <= MOST_WASTED_SHARE * (cte->total_cost + keys->total_cost);
}

bool
blt_loop_is_worth_weighing(const Join *loop)
{
	if (!enable_seqscan)
		return blt_refuse_join(loop, BLT_SEQSCAN_IS_OFF);
	return loop->plan.total_cost >= LEAST_LOOP_COST || blt_refuse_join(loop, BLT_LOOKUPS_ARE_FEW);
}

bool
blt_cost_loop_filter(BltRuntimeFilter *filter, List *equalities, List *range_table)
{
	const Plan *loop = &filter->join->plan;
	const double found_share = Min(loop->plan_rows / Max(outerPlan(loop)->plan_rows, 1), 1);
	Plan *scan = *filter->input;
	Relation table = table_open(rt_fetch(((Scan *) scan)->scanrelid, range_table)->relid, NoLock);
	BlockNumber pages;
	double rows;
	double all_visible;

	estimate_rel_size(table, NULL, &pages, &rows, &all_visible);
	table_close(table, NoLock);
	scan->plan_rows = clamp_row_est(rows * found_share);
	scan->total_cost = pages * seq_page_cost +
					   rows * (cpu_tuple_cost + list_length(scan->qual) * cpu_operator_cost);
	filter->lookup_cost = ROWS_PER_LOOKUP / (1 + rows + (double) ROWS_PER_PAGE * pages);
	filter->buffer_cost = filter->lookup_cost * ROWS_PER_BUFFER / ROWS_PER_LOOKUP;

	/*
	 * A lookup by one column alone most often follows a foreign key, and finds its row. If the
	 * join's other conditions then remove it, no filter could have.
	 */
	if (scan->qual == NIL && list_length(equalities) <= 1 &&
		(found_share >= 0.5 || filter->join->joinqual != NIL))
		return blt_refuse_join(filter->join, BLT_LOOKUPS_FIND_ROWS);
	return loop->total_cost >= LEAST_LOOP_SHARE * scan->total_cost ||
		   blt_refuse_join(filter->join, BLT_LOOKUPS_ARE_FEW);
}

bool
blt_does_much_for_each_row(const Plan *node)
{
	return !IsA(node, Append) && !IsA(node, MergeAppend) && !IsA(node, Material) &&
		   !IsA(node, ProjectSet) && !IsA(node, Result) && !IsA(node, SubqueryScan);
}

bool
blt_join_does_much_for_each_row(const BltRuntimeFilter *filter)
{
	const Plan *build = *filter->input;

	return !IsA(filter->join, HashJoin) || filter->rows_ahead > 0 ||
		   build->plan_rows * (build->plan_width + HASH_TABLE_BYTES_PER_ROW) >
			   CACHED_HASH_TABLE_BYTES;
}

/* Sets a placement's costs. Returns whether its key is made of plain integer columns. */
static bool
cost_test(BltPlacement *placement, const BltKey *key)
{
	bool is_plain = true;
	float tests = 0;
	ListCell *column;
	ListCell *function;

	forboth (column, key->expressions, function, key->hash_functions)
	{
		tests += OidIsValid(lfirst_oid(function)) ? HASHED_COLUMN_TESTS : 1;
		is_plain &= !OidIsValid(lfirst_oid(function)) && IsA(lfirst(column), Var);
	}
	placement->bloom_cost = tests + BLOOM_FILTER_TESTS;
	placement->bitmap_cost = tests;
	placement->least_share = is_plain ? LEAST_SHARE_OF_INTEGERS : LEAST_SHARE_OF_HASHES;
	return is_plain;
}

bool
blt_is_dear_to_hash(Oid function, Oid collation)
{
	return function >= FirstNormalObjectId || function == F_JSONB_HASH ||
		   (OidIsValid(collation) && !get_collation_isdeterministic(collation));
}

static bool
has_dear_column(const BltKey *key)
{
	ListCell *function;
	ListCell *collation;

	forboth (function, key->hash_functions, collation, key->collations)
		if (blt_is_dear_to_hash(lfirst_oid(function), lfirst_oid(collation)))
			return true;
	return false;
}

/*
 * A page is tested ahead of the scan's conditions, so a key may be hashed for a row that they
 * remove.
 */
bool
blt_cost_page_test(BltPlacement *placement, Relation table, bool saves_work)
{
	const Plan *scan = *placement->node;
	const BltKey *key = &placement->key;
	const double rows = Max(table->rd_rel->reltuples, 0);
	const float page =
		(float) (ROWS_PER_TESTED_PAGE + ROWS_PER_TEST * rows / Max(table->rd_rel->relpages, 1));
	bool is_at_fixed_offset = list_length(key->expressions) == 1;

	placement->access_costs = (BltAccessCosts){
		ROWS_PER_LOOKUP / page, ROWS_PER_BUFFER / page,		 ROWS_PER_READ / page,
		ROWS_PER_TID / page,	ROWS_PER_BITMAP_PAGE / page, (float) ROWS_PER_TEST / page};
	if (!cost_test(placement, key))
		return has_dear_column(key)
				   ? scan->qual == NIL && (saves_work || OidIsValid(placement->index))
				   : OidIsValid(placement->index) || placement->displaces_lookups ||
						 scan->plan_rows >= SELECTIVE_SCAN * rows;
	for (int i = 0; i < linitial_node(Var, key->expressions)->varattno; i++)
		is_at_fixed_offset &= TupleDescAttr(RelationGetDescr(table), i)->attlen > 0;
	if (is_at_fixed_offset)
		placement->least_share = LEAST_SHARE_OF_INTEGERS_IN_PAGE;
	return true;
}

bool
blt_cost_row_test(BltPlacement *placement, bool saves_work)
{
	QualCost key;

	cost_qual_eval(&key, placement->key.expressions, NULL);
	return cost_test(placement, &placement->key) || placement->partitions != NIL ||
		   OidIsValid(placement->index) || (saves_work && key.per_tuple <= MOST_KEY_COST);
}

bool
blt_building_first_may_pay(const Join *join, bool may_restart)
{
	return innerPlan(join)->total_cost <=
		   outerPlan(join)->total_cost * (may_restart ? RISKED_SHARE : 1);
}

void
blt_cost_sending(BltPlacement *placement, bool is_forced)
{
	BltSending *sending = &placement->sending;
	const double rows = (*placement->node)->plan_rows;

	sending->is_forced = is_forced;
	sending->few_keys =
		(int) Max(Min(rows / LEAST_ROWS_PER_FEW_KEYS, FEW_SENT_KEYS), FREE_SENT_KEYS);
	sending->most_keys = sending->few_keys;
	if (!OidIsValid(sending->bloom_output))
		sending->most_keys =
			(int) Max(Min(rows / LEAST_ROWS_PER_SENT_KEY, MOST_SENT_KEYS), sending->few_keys);
}

/*
 * A key costs a lookup or a search of the bounds, and the keys are of no use if the scans cost
 * less.
 */
int
blt_most_values(const BltRuntimeFilter *filter, bool is_forced)
{
	Cost of_index_scan = 0;
	Cost of_partitions = 0;
	int sent = 0;
	ListCell *cell;

	foreach (cell, filter->placements)
	{
		const BltPlacement *placement = lfirst(cell);
		const Cost scan = is_forced ? INT_MAX : (*placement->node)->total_cost;

		if (OidIsValid(placement->index))
			of_index_scan = Max(of_index_scan, placement->tests_pages
												   ? scan
												   : scan * SCAN_COST_PER_VALUE /
														 Max(SCAN_COST_PER_SOUGHT_VALUE, DBL_MIN));
		if (placement->partitions != NIL)
			of_partitions += scan;

		/* Some of the values will be repeats. */
		sent = Max(sent, 4 * placement->sending.most_keys);
	}
	return (int) Min(ceil(Max(of_index_scan, of_partitions) / Max(SCAN_COST_PER_VALUE, DBL_MIN)) +
						 sent,
					 INT_MAX);
}
