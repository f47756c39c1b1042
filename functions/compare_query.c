/* bloomtype_compare, which times a query with runtime filters off and on, and compares its rows. */
#include "postgres.h"

#include <math.h>

#include "access/htup_details.h"
#include "funcapi.h"
#include "utils/builtins.h"
#include "utils/float.h"

#include "functions/filters_off.h"
#include "functions/trial.h"

#define MOST_ROUNDS 1000

/* The runs with filters off, or those with them on. */
typedef struct Series
{
	BltTrial warm_up;
	double milliseconds[MOST_ROUNDS];
	bool is_steady; /* every run gave the rows of the warm-up */
} Series;

static bool
have_same_rows(const BltTrial *a, const BltTrial *b)
{
	return a->digest.rows == b->digest.rows && a->digest.sum == b->digest.sum;
}

/* Only the first run with filters is traced, so that the trace tells of each join once. */
static void
run_in_turn(const char *query, int rounds, Series *off, Series *on)
{
	off->warm_up = blt_try_query(query, false, false);
	on->warm_up = blt_try_query(query, true, true);
	off->is_steady = on->is_steady = true;
	for (int i = 0; i < 2 * rounds; i++)
	{
		Series *series = i % 2 == 0 ? off : on;
		const BltTrial trial = blt_try_query(query, series == on, false);

		series->milliseconds[i / 2] = trial.milliseconds;
		series->is_steady &= have_same_rows(&trial, &series->warm_up);
	}
}

static int
compare_times(const void *a, const void *b)
{
	return float8_cmp_internal(*(const double *) a, *(const double *) b);
}

static double
median_time(Series *series, int rounds)
{
	qsort(series->milliseconds, rounds, sizeof(double), compare_times);
	return (series->milliseconds[(rounds - 1) / 2] + series->milliseconds[rounds / 2]) / 2;
}

/* Returns same_rows, and explains it unless it is true. */
static NullableDatum
judge_rows(const Series *off, const Series *on)
{
	const bool are_same = on->is_steady && have_same_rows(&off->warm_up, &on->warm_up);

	if (off->warm_up.is_volatile || !off->is_steady)
	{
		ereport(NOTICE, off->warm_up.is_volatile
							? errmsg("the rows are not compared, because the query is volatile")
							: errmsg("the rows are not compared, because the runs without filters "
									 "disagree with each other"));
		return (NullableDatum){.isnull = true};
	}
	if (!are_same)
		ereport(NOTICE, errmsg("the query gave other rows with runtime filters than without"),
				errdetail("Any change of plan can do that harmlessly. A float sum depends on the "
						  "order of its rows, and so does an array_agg or string_agg that has no "
						  "ORDER BY. LIMIT, DISTINCT ON and row_number choose freely among ties."),
				errhint("Round such sums, order such aggregates, break the ties, and compare "
						"again. If the rows still differ, keep filters off and report a bug."));
	return (NullableDatum){BoolGetDatum(are_same)};
}

static Datum
rounded(double value)
{
	return Float8GetDatum(rint(value * 1000) / 1000);
}

static Datum
make_row(Series *off, Series *on, int rounds, TupleDesc columns)
{
	const double off_time = median_time(off, rounds);
	const double on_time = median_time(on, rounds);
	const NullableDatum same_rows = judge_rows(off, on);
	Datum values[] = {rounded(off_time),
					  rounded(on_time),
					  rounded(off_time / on_time),
					  same_rows.value,
					  Int32GetDatum(on->warm_up.filters),
					  BoolGetDatum(on->warm_up.shape != off->warm_up.shape)};
	bool nulls[lengthof(values)] = {[2] = on_time == 0, [3] = same_rows.isnull};

	Assert(columns->natts == lengthof(values));
	return HeapTupleGetDatum(heap_form_tuple(BlessTupleDesc(columns), values, nulls));
}

PG_FUNCTION_INFO_V1(blt_compare_query);
Datum
blt_compare_query(PG_FUNCTION_ARGS)
{
	const int32 rounds = PG_GETARG_INT32(1);
	Series *off = palloc(sizeof(Series));
	Series *on = palloc(sizeof(Series));
	TupleDesc columns;

	if (rounds < 1 || rounds > MOST_ROUNDS)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("rounds must be from 1 to %d, not %d", MOST_ROUNDS, rounds));
	get_call_result_type(fcinfo, NULL, &columns);
	run_in_turn(text_to_cstring(PG_GETARG_TEXT_PP(0)), rounds, off, on);
	blt_say_if_filters_are_off("They were turned on only for this comparison.");
	return make_row(off, on, rounds, columns);
}
