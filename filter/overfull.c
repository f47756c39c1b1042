/* Decides whether a filter's rate calls for a warning, and says what would have avoided it. */
#include "postgres.h"

#include "filter/overfull.h"

#include <math.h>

#include "access/xact.h"

#include "core/bloom/bloom.h"

/* A rate that people type has at most this many significant digits. A quotient has more. */
#define TYPED_DIGITS 3

/* Shares that add up to more were more likely planned for a month, and are united into a year. */
#define HIGHEST_LIKELY_PLAN 0.1

/* The layers that were built, and not opened by growth. Each stands for a part of a union. */
typedef struct Parts
{
	int count;
	double summed_targets;
} Parts;

static Parts
parts_of(const BltReader *reader, const BltValue *value, const BltStats *stats)
{
	Parts parts = {0};

	if (reader != &blt_bloom_reader)
		return (Parts){1, stats->target_fpr};
	for (size_t i = 0; i < stats->layers; i++)
	{
		BltLayer layer = blt_layer(value, i);

		if (layer.generation == 0)
		{
			parts.count++;
			parts.summed_targets += layer.fpr;
		}
	}
	return parts;
}

/* Tells whether a rate has at most so many significant digits, but for the error of a "real". */
static bool
is_round(double rate, int digits)
{
	double scaled = rate / pow(10, floor(log10(rate)) - digits + 1);

	return fabs(scaled - rint(scaled)) < 1e-7 * scaled;
}

/*
 * A planned roll-up gives each part a share of its rate, such as 0.01 / 31. No field records the
 * plan, so the parts' target must tell. A quotient is a share, though the import of a Parquet
 * filter can have such a target above the default. A round target is the rate that was wanted,
 * unless it can be a share of the default rate.
 */
static bool
is_planned_rollup(const BltStats *stats, Parts parts)
{
	double target = stats->target_fpr;
	double sum = parts.summed_targets;

	if (stats->fpr > 2 * sum)
		return false;
	if (is_round(target, TYPED_DIGITS))
		return target < BLT_DEFAULT_FPR && target * BLT_MAX_LAYERS >= BLT_DEFAULT_FPR &&
			   sum <= 2 * BLT_DEFAULT_FPR;
	return (target < BLT_DEFAULT_FPR && sum <= HIGHEST_LIKELY_PLAN) ||
		   (is_round(sum, 1) && sum < 1.01 * BLT_MAX_FPR);
}

/* Once nearly all bits are set, they no longer tell how many keys set them. */
static bool
is_saturated(const BltStats *stats)
{
	return stats->layers == 1 && stats->fpr > 0.99;
}

/* The count of keys is an estimate, so this leaves a margin. */
static double
enough_capacity(const BltStats *stats)
{
	return ceil(stats->cardinality * 1.1);
}

static int
errhint_capacity(const BltStats *stats)
{
	if (is_saturated(stats))
		return errhint("Give it a capacity for all its keys, or none, so that it sizes itself.");
	return errhint("A capacity of %.0f would have done.", enough_capacity(stats));
}

/* Offers a share only where the parts' rates add up, and only one that is known for a share. */
static int
errhint_rollup(const BltStats *stats, Parts parts)
{
	const char *one_shape =
		is_saturated(stats)
			? "a capacity for the keys of all"
			: psprintf("a capacity of %.0f, for the keys of all", enough_capacity(stats));
	bool is_wanted =
		is_round(stats->target_fpr, TYPED_DIGITS) && stats->target_fpr < BLT_DEFAULT_FPR;
	double wanted = is_wanted ? stats->target_fpr : BLT_DEFAULT_FPR;
	int divisor = parts.count;

	while (is_round(wanted / divisor, TYPED_DIGITS))
		divisor++;
	if (parts.count == 1 || wanted / divisor < BLT_MIN_FPR)
		return errhint("To plan a roll-up, build every part with one fpr and %s.", one_shape);
	return errhint("To plan a roll-up, build every part with one fpr and %s. Or build each with no "
				   "capacity and a share of the rate, such as %g / %d.",
				   one_shape, wanted, divisor);
}

static void
warn_if_overfull(const BltReader *reader, const BltValue *value, bool is_union, bool *warned)
{
	BltStats stats;
	Parts parts;

	reader->stats(value, &stats);
	if (!blt_is_overfull(&stats))
		return;
	parts = parts_of(reader, value, &stats);
	if (is_planned_rollup(&stats, parts))
		return;
	*warned = true;
	ereport(WARNING,
			errmsg("%s has a false-positive rate of %.2g, over twice its target of %g",
				   reader->name, stats.fpr, stats.target_fpr),
			errdetail("It holds %s %.0f keys in %u layer%s, with a capacity of " UINT64_FORMAT ".",
					  is_saturated(&stats) ? "at least" : "about", stats.cardinality, stats.layers,
					  stats.layers == 1 ? "" : "s", stats.capacity),
			is_union || parts.count > 1 ? errhint_rollup(&stats, parts) : errhint_capacity(&stats));
}

void
blt_warn_if_overfull(const BltReader *reader, const BltValue *value, bool *warned)
{
	if (!*warned)
		warn_if_overfull(reader, value, false, warned);
}

/*
 * A chain of operators has many call sites, and a loop of UPDATEs has a new one each time around.
 * The start of the client's statement is what they have in common.
 */
void
blt_warn_if_union_overfull(const BltReader *reader, const BltValue *value, bool *warned)
{
	static TimestampTz warned_statement = PG_INT64_MIN;

	if (*warned || warned_statement == GetCurrentStatementStartTimestamp())
		return;
	warn_if_overfull(reader, value, true, warned);
	if (*warned)
		warned_statement = GetCurrentStatementStartTimestamp();
}
