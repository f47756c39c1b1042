/*
 * Estimates the share of rows that a probe lets through, and gives the planner the selectivity
 * functions of the probe operators.
 *
 * A row passes if its key is in the filter, or else at the filter's false positive rate. The first
 * share is the filter's keys (contents.c) over the column's distinct values, as it would be for
 * "key IN (...)". A constant filter allows better: we probe it with the column's most common values
 * and histogram bounds, much as selfuncs.c tries an operator on them.
 */
#include "postgres.h"

#include "planner/estimates/estimate.h"

#include <math.h>

#include "access/htup_details.h"
#include "catalog/pg_statistic.h"
#include "nodes/nodeFuncs.h"
#include "nodes/supportnodes.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/planmain.h"
#include "utils/lsyscache.h"

#include "core/filter.h"
#include "planner/estimates/distinct.h"
#include "sliced/conditions.h"

/* An unknown filter is taken to pass this share. One that passed far more would not be used. */
#define UNKNOWN_SELECTIVITY 0.05

/* share_present stops here, as too low an estimate does more harm than too high a one. */
#define LEAST_SHARE_PRESENT (1.0 / 3)

/* ANALYZE reads this many rows for each bucket of a histogram. */
#define SAMPLE_ROWS_PER_BUCKET 300

/*
 * The rows of a key's column fall into three parts: NULLs, the most common values, which a constant
 * filter can be probed with, and the rest. If they were not probed, the rest includes them.
 */
typedef struct Column
{
	const RelOptInfo *scan; /* the column's relation, or NULL */
	double distinct;		/* the number of values in the whole column */
	bool is_unique;			/* a unique index or DISTINCT says that no value repeats */
	double matched;			/* the share of rows with a common value that passes */
	int common_passing;		/* the number of such values */
	double rest;			/* the share of rows in the rest */
	double rest_distinct;	/* the number of values in the rest */
	double most_passing;	/* the greatest share of the rest that passes, by its histogram */
	bool is_sampled;		/* the histogram's bounds are a fair sample of the rest */
} Column;

/* Returns true if the filter lets one value from the statistics through. */
static bool
passes(BltProber *prober, BltValue *value, Datum key)
{
	return prober->reader->probe(value, prober->hasher.hash(&prober->hasher, key));
}

/* Takes the most common values out of the rest, and adds up the rows of those that pass. */
static void
probe_common_values(VariableStatData *variable, BltProber *prober, BltValue *value, Column *column)
{
	AttStatsSlot common;

	if (!get_attstatsslot(&common, variable->statsTuple, STATISTIC_KIND_MCV, InvalidOid,
						  ATTSTATSSLOT_VALUES | ATTSTATSSLOT_NUMBERS))
		return;
	for (int i = 0; i < common.nvalues; i++)
	{
		if (passes(prober, value, common.values[i]))
		{
			column->matched += common.numbers[i];
			column->common_passing++;
		}
		column->rest -= common.numbers[i];
	}
	column->rest_distinct -= common.nvalues;
	free_attstatsslot(&common);
}

/*
 * Bounds the share of the rest that passes, by the share of the histogram's bounds that do, plus
 * one standard error.
 *
 * A histogram's bounds are a random sample of the other values, unless ANALYZE read all the table:
 * then they are evenly spaced, and unless they are all its values, they can keep step with a
 * pattern in the keys.
 */
static void
probe_histogram(VariableStatData *variable, BltProber *prober, BltValue *value, Column *column)
{
	AttStatsSlot bounds;
	double hits = 0;

	if (!get_attstatsslot(&bounds, variable->statsTuple, STATISTIC_KIND_HISTOGRAM, InvalidOid,
						  ATTSTATSSLOT_VALUES))
		return;
	for (int i = 0; i < bounds.nvalues; i++)
		hits += passes(prober, value, bounds.values[i]);
	column->most_passing = Min((hits + sqrt(hits) + 1) / bounds.nvalues, 1);
	column->is_sampled = variable->rel != NULL &&
						 (variable->rel->tuples > 2.0 * SAMPLE_ROWS_PER_BUCKET * bounds.nvalues ||
						  column->rest_distinct <= bounds.nvalues);
	free_attstatsslot(&bounds);
}

/*
 * Probes a constant filter with the column's statistics. It does nothing if the user may not see
 * them, or if a probe could fail: planning must not raise an error that the query might not.
 */
static void
probe_statistics(const BltProbeCall *call, VariableStatData *variable, Const *filter,
				 Column *column)
{
	const BltKeyType *key_type = blt_key_type(getBaseType(exprType((Node *) call->key)));
	BltValue *value;
	BltProber prober;

	if (key_type == NULL || !HeapTupleIsValid(variable->statsTuple) ||
		!statistic_proc_security_check(variable, call->function))
		return;
	blt_prober_init(&prober, call->reader, key_type->type, InvalidOid, CurrentMemoryContext);
	value = blt_prober_open(&prober, filter->constvalue, 1);
	if (!blt_can_read_as(key_type->kind, value->family.kind))
		return;
	blt_hasher_set_family(&prober.hasher, &value->family);
	if (!prober.hasher.infallible)
		return;
	probe_common_values(variable, &prober, value, column);
	probe_histogram(variable, &prober, value, column);
	blt_prober_check(&prober, value);
}

/*
 * Gathers what the statistics say of a key's column, and of the filter if that is not NULL. A
 * column without statistics counts as unique, since that is the usual kind of key in a filter.
 */
static Column
examine_column(PlannerInfo *root, const BltProbeCall *call, int relation, Const *filter)
{
	Column column = {
		.distinct = blt_distinct_in_table(root, call->key), .rest = 1, .most_passing = 1};
	VariableStatData variable;

	examine_variable(root, (Node *) call->key, relation, &variable);
	if (column.distinct == 0)
		column.distinct =
			Max(DEFAULT_NUM_DISTINCT, variable.rel != NULL ? variable.rel->tuples : 0);
	column.rest_distinct = column.distinct;
	column.is_unique = variable.isunique;
	column.scan = variable.rel;
	if (HeapTupleIsValid(variable.statsTuple))
		column.rest -= ((Form_pg_statistic) GETSTRUCT(variable.statsTuple))->stanullfrac;
	if (filter != NULL)
		probe_statistics(call, &variable, filter, &column);
	ReleaseVariableStats(variable);
	column.rest = Max(column.rest, 0);
	return column;
}

/*
 * Returns the share of a filter's keys that occur in the column. It is all of them if either side
 * could be a foreign key to the other. Otherwise the two only draw on the same values, and the
 * share lies between one and the column's density, which is the share of the integers in its range
 * that it has. The geometric mean of the two is off by the least factor.
 */
static double
share_present(PlannerInfo *root, Expr *key, const Column *column, const BltContents *contents)
{
	double ends[2], density = 0;

	if (type_is_rowtype(exprType((Node *) key)) || column->is_unique ||
		contents->source_distinct == 0 || column->distinct <= 2 * contents->source_distinct)
		return 1;
	if (blt_integer_range(root, key, ends))
		density = Min(column->distinct / (ends[1] - ends[0] + 1), 1);
	return Max(sqrt(density), LEAST_SHARE_PRESENT);
}

/* Returns the share of rows that hold one of a filter's keys, if so many occur in the column. */
static Selectivity
share_of_members(const Column *column, double keys)
{
	double of_rest = Min(Max(keys - column->common_passing, 0) / Max(column->rest_distinct, 1),
						 column->is_sampled ? column->most_passing : 1);

	return column->matched + column->rest * of_rest;
}

Selectivity
blt_most_in_constant(PlannerInfo *root, const BltProbeCall *call, Const *filter)
{
	Column column = examine_column(root, call, 0, filter);
	double scanned = column.scan != NULL ? column.scan->rows / Max(column.scan->tuples, 1) : 0;

	/* If the scan keeps every row, a prefilter passes every bound, even of an unfair sample. */
	if (scanned <= 0 || (scanned < 1 && !column.is_sampled))
		return 1;
	return Min((column.matched + column.rest * column.most_passing) / scanned, 1);
}

/*
 * Guesses the selectivity of a filter whose contents are not known. In a column of filters, we
 * expect one to hold the key, and the others to pass it by chance.
 */
static Selectivity
of_unknown_filter(PlannerInfo *root, const BltProbeCall *call)
{
	int only;

	if (!bms_get_singleton_member(pull_varnos(root, (Node *) call->filter), &only))
		return UNKNOWN_SELECTIVITY;
	return Min(BLT_DEFAULT_FPR + 1 / Max(find_base_rel(root, only)->tuples, 1),
			   UNKNOWN_SELECTIVITY);
}

BltEstimate
blt_estimate_probe(PlannerInfo *root, const BltProbeCall *call, int relation)
{
	BltEstimate estimate = {0};
	BltContents *contents = &estimate.contents;

	if (blt_estimate_contents(root, call->reader, (Node *) call->filter, contents))
	{
		Column column = examine_column(root, call, relation, contents->constant);
		double keys = contents->keys * blt_share_in_member(root, call->key, column.distinct);
		double present = share_present(root, call->key, &column, contents);
		double found = share_of_members(&column, keys * present);

		estimate.keys_in_scan = keys;
		estimate.passing = found + (column.matched + column.rest - found) * contents->fpr;
		estimate.members = Min(share_of_members(&column, keys), estimate.passing);
	}
	else
		estimate.passing = estimate.members = of_unknown_filter(root, call);
	CLAMP_PROBABILITY(estimate.passing);
	CLAMP_PROBABILITY(estimate.members);
	return estimate;
}

/* Answers the planner's question about one call of a probe function. */
static Selectivity
selectivity(PlannerInfo *root, Oid function, List *arguments, int relation)
{
	BltProbeCall call;

	if (!blt_match_probe_function(function, arguments, &call))
		return UNKNOWN_SELECTIVITY;
	if (!blt_may_have_probes(root))
	{
		/* The genetic join search runs in a context that does not last. */
		MemoryContext caller = MemoryContextSwitchTo(root->planner_cxt);

		record_plan_function_dependency(root, function);
		MemoryContextSwitchTo(caller);
	}
	return blt_estimate_probe(root, &call, relation).passing;
}

/*
 * Returns the selectivity of a probe that is a join's condition. For a semi or anti join, the
 * planner wants the share of outer rows that pass with at least one inner row.
 */
static Selectivity
join_selectivity(PlannerInfo *root, Oid function, List *arguments, const SpecialJoinInfo *join)
{
	Selectivity share = selectivity(root, function, arguments, 0);
	RelOptInfo *inner;
	int only;

	if (join == NULL || (join->jointype != JOIN_SEMI && join->jointype != JOIN_ANTI))
		return share;
	inner = bms_get_singleton_member(join->min_righthand, &only)
				? find_base_rel(root, only)
				: find_join_rel(root, join->min_righthand);
	return inner != NULL ? 1 - pow(1 - share, inner->rows) : share;
}

/* This is the RESTRICT estimator of the operators @> and <@. */
PG_FUNCTION_INFO_V1(blt_probe_sel);
Datum
blt_probe_sel(PG_FUNCTION_ARGS)
{
	PG_RETURN_FLOAT8(selectivity((PlannerInfo *) PG_GETARG_POINTER(0), get_opcode(PG_GETARG_OID(1)),
								 (List *) PG_GETARG_POINTER(2), PG_GETARG_INT32(3)));
}

/* This is their JOIN estimator. */
PG_FUNCTION_INFO_V1(blt_probe_joinsel);
Datum
blt_probe_joinsel(PG_FUNCTION_ARGS)
{
	PG_RETURN_FLOAT8(join_selectivity((PlannerInfo *) PG_GETARG_POINTER(0),
									  get_opcode(PG_GETARG_OID(1)), (List *) PG_GETARG_POINTER(2),
									  (SpecialJoinInfo *) PG_GETARG_POINTER(4)));
}

/* Returns the index quals for a probe that is written as a function, or NIL. */
static List *
index_quals(const SupportRequestIndexCondition *request)
{
	const FuncExpr *function = (const FuncExpr *) request->node;
	BltProbeCall call;

	if (!IsA(function, FuncExpr) || !blt_match_probe((const Expr *) function, &call) ||
		list_nth(function->args, request->indexarg) != call.filter)
		return NIL;
	return blt_sliced_quals_for_call(request, call.filter, call.key);
}

/* This support function gives a probe that is written as a function the same estimates and index.
 */
PG_FUNCTION_INFO_V1(blt_probe_support);
Datum
blt_probe_support(PG_FUNCTION_ARGS)
{
	SupportRequestSelectivity *request = (SupportRequestSelectivity *) PG_GETARG_POINTER(0);

	if (IsA(request, SupportRequestIndexCondition))
		PG_RETURN_POINTER(index_quals((SupportRequestIndexCondition *) request));
	if (!IsA(request, SupportRequestSelectivity))
		PG_RETURN_POINTER(NULL);
	request->selectivity =
		request->is_join
			? join_selectivity(request->root, request->funcid, request->args, request->sjinfo)
			: selectivity(request->root, request->funcid, request->args, request->varRelid);
	PG_RETURN_POINTER(request);
}
