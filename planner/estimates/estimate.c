/* The share of rows that a probe lets through. */
#include "postgres.h"

#include "planner/estimates/estimate.h"

#include <math.h>

#include "access/htup_details.h"
#include "catalog/pg_statistic.h"
#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "nodes/supportnodes.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "utils/lsyscache.h"
#include "utils/selfuncs.h"

#include "core/filter.h"
#include "planner/estimates/columns.h"

/* For a filter of which nothing is known. One that let much more through would not be worth it. */
#define UNKNOWN_SELECTIVITY 0.05

/* An estimate that is too low does more harm than one that is too high. */
#define LEAST_SHARE_PRESENT (1.0 / 3)

/* ANALYZE reads this many rows for each bucket of a histogram. */
#define SAMPLE_ROWS_PER_BUCKET 300

/* A key column, as far as the estimate has got with it. */
typedef struct Column
{
	double matched;		  /* the share of rows that are known to pass */
	double rest;		  /* the share that is not NULL and not accounted for */
	double rest_distinct; /* the values of those */
	double most_passing;  /* of the rest, as its histogram suggests */
	bool is_sampled;	  /* the histogram's bounds are a fair sample of the rest */
	int common_passing;	  /* the common values that are in the filter */
} Column;

/* Can the column's statistics be probed with no chance of an error, and may this user see them? */
static bool
open_for_statistics(const BltProbeCall *call, VariableStatData *variable, Const *filter,
					BltProber *prober, BltValue **value)
{
	const BltKeyType *key_type = blt_key_type(getBaseType(exprType((Node *) call->key)));

	if (key_type == NULL || !HeapTupleIsValid(variable->statsTuple) ||
		!statistic_proc_security_check(variable, call->function))
		return false;
	blt_prober_init(prober, call->reader, key_type->type, InvalidOid, CurrentMemoryContext);
	*value = blt_prober_open(prober, filter->constvalue, 1);
	if (!blt_can_read_as(key_type->kind, (*value)->family.kind))
		return false;
	blt_hasher_set_family(&prober->hasher, &(*value)->family);
	return prober->hasher.infallible;
}

static bool
passes(BltProber *prober, BltValue *value, Datum key)
{
	return prober->reader->probe(value, prober->hasher.hash(&prober->hasher, key));
}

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

/* Probes a constant filter with the column's statistics, if that can be done. */
static void
probe_statistics(const BltProbeCall *call, VariableStatData *variable, Const *filter,
				 Column *column)
{
	BltValue *value;
	BltProber prober;

	if (!open_for_statistics(call, variable, filter, &prober, &value))
		return;
	probe_common_values(variable, &prober, value, column);
	probe_histogram(variable, &prober, value, column);
	blt_prober_check(&prober, value);
}

/* The share of the integers in its range that a column has; zero for other types. */
static double
density(VariableStatData *variable, double distinct)
{
	Oid type = getBaseType(variable->atttype);
	AttStatsSlot bounds;
	double ends[2];

	if ((type != INT4OID && type != INT8OID) || !HeapTupleIsValid(variable->statsTuple) ||
		!variable->acl_ok ||
		!get_attstatsslot(&bounds, variable->statsTuple, STATISTIC_KIND_HISTOGRAM, InvalidOid,
						  ATTSTATSSLOT_VALUES))
		return 0;
	for (int i = 0; i < 2; i++)
	{
		Datum end = bounds.values[i * (bounds.nvalues - 1)];

		ends[i] = type == INT4OID ? DatumGetInt32(end) : (double) DatumGetInt64(end);
	}
	free_attstatsslot(&bounds);
	return Min(distinct / (ends[1] - ends[0] + 1), 1);
}

/*
 * The share of a filter's keys that occur in the column. It is all of them if either side could be
 * a foreign key to the other. Otherwise the two only draw on the same values, and the share lies
 * between one and the column's density: the geometric mean is off by the least factor.
 */
static double
share_present(VariableStatData *variable, double distinct, const BltContents *contents)
{
	if (variable->isunique || distinct <= 2 * contents->source_distinct ||
		contents->source_distinct == 0)
		return 1;
	return Max(sqrt(density(variable, distinct)), LEAST_SHARE_PRESENT);
}

/* The caller releases the variable. */
static Column
examine_column(PlannerInfo *root, Expr *key, int relation, VariableStatData *variable)
{
	Column column = {.rest = 1, .most_passing = 1};
	double of_fields = blt_key_has_fields(key) ? blt_distinct_in_table(root, key) : 0;
	bool is_default;

	examine_variable(root, (Node *) key, relation, variable);
	column.rest_distinct = get_variable_numdistinct(variable, &is_default);
	if (of_fields > 0)
		column.rest_distinct = of_fields;
	else if (is_default && variable->rel != NULL)
		column.rest_distinct = Max(column.rest_distinct, variable->rel->tuples);
	if (HeapTupleIsValid(variable->statsTuple))
		column.rest -= ((Form_pg_statistic) GETSTRUCT(variable->statsTuple))->stanullfrac;
	return column;
}

/* The share of rows that hold one of this many keys. */
static Selectivity
share_of_members(const Column *column, double keys)
{
	double of_rest = Min(Max(keys - column->common_passing, 0) / Max(column->rest_distinct, 1),
						 column->is_sampled ? column->most_passing : 1);

	return column->matched + Max(column->rest, 0) * of_rest;
}

static void
of_known_filter(PlannerInfo *root, const BltProbeCall *call, int relation, BltEstimate *estimate)
{
	const BltContents *contents = &estimate->contents;
	VariableStatData variable;
	Column column = examine_column(root, call->key, relation, &variable);
	double present = blt_key_has_fields(call->key)
						 ? 1
						 : share_present(&variable, column.rest_distinct, contents);
	double members;

	estimate->keys_in_scan =
		contents->keys * blt_share_in_partition(root, call->key, column.rest_distinct);
	if (contents->constant != NULL)
		probe_statistics(call, &variable, contents->constant, &column);
	ReleaseVariableStats(variable);

	members = share_of_members(&column, estimate->keys_in_scan * present);
	estimate->passing = members + (column.matched + Max(column.rest, 0) - members) * contents->fpr;
	estimate->members = Min(share_of_members(&column, estimate->keys_in_scan), estimate->passing);
}

Selectivity
blt_most_in_constant(PlannerInfo *root, const BltProbeCall *call, Const *filter)
{
	VariableStatData variable;
	Column column = examine_column(root, call->key, 0, &variable);
	double scanned = variable.rel != NULL ? variable.rel->rows / Max(variable.rel->tuples, 1) : 0;

	probe_statistics(call, &variable, filter, &column);
	ReleaseVariableStats(variable);

	/* Where no row is left out, a prefilter would pass every bound, whatever their pattern. */
	if (scanned <= 0 || (scanned < 1 && !column.is_sampled))
		return 1;
	return Min((column.matched + Max(column.rest, 0) * column.most_passing) / scanned, 1);
}

/* Of a column of filters, one may hold the key, and the others pass it by chance. */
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

	if (blt_estimate_contents(root, call->reader, (Node *) call->filter, &estimate.contents))
		of_known_filter(root, call, relation, &estimate);
	else
		estimate.passing = estimate.members = of_unknown_filter(root, call);
	CLAMP_PROBABILITY(estimate.passing);
	CLAMP_PROBABILITY(estimate.members);
	return estimate;
}

static Selectivity
selectivity(PlannerInfo *root, Oid function, List *arguments, int relation)
{
	BltProbeCall call;

	if (!blt_match_probe_function(function, arguments, &call))
		return UNKNOWN_SELECTIVITY;
	return blt_estimate_probe(root, &call, relation).passing;
}

/* For a semi or anti join, it is the share of outer rows that any inner row passes. */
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

PG_FUNCTION_INFO_V1(blt_probe_sel);
Datum
blt_probe_sel(PG_FUNCTION_ARGS)
{
	PG_RETURN_FLOAT8(selectivity((PlannerInfo *) PG_GETARG_POINTER(0), get_opcode(PG_GETARG_OID(1)),
								 (List *) PG_GETARG_POINTER(2), PG_GETARG_INT32(3)));
}

PG_FUNCTION_INFO_V1(blt_probe_joinsel);
Datum
blt_probe_joinsel(PG_FUNCTION_ARGS)
{
	PG_RETURN_FLOAT8(join_selectivity((PlannerInfo *) PG_GETARG_POINTER(0),
									  get_opcode(PG_GETARG_OID(1)), (List *) PG_GETARG_POINTER(2),
									  (SpecialJoinInfo *) PG_GETARG_POINTER(4)));
}

PG_FUNCTION_INFO_V1(blt_probe_support);
Datum
blt_probe_support(PG_FUNCTION_ARGS)
{
	SupportRequestSelectivity *request = (SupportRequestSelectivity *) PG_GETARG_POINTER(0);

	if (!IsA(request, SupportRequestSelectivity))
		PG_RETURN_POINTER(NULL);
	request->selectivity =
		request->is_join
			? join_selectivity(request->root, request->funcid, request->args, request->sjinfo)
			: selectivity(request->root, request->funcid, request->args, request->varRelid);
	PG_RETURN_POINTER(request);
}
