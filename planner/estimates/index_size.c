/*
 * Elias-Fano coding takes about two bits for each entry, and the logarithm of the mean gap between
 * entries. Rare keys share leaves, so their gaps span hash prefixes and rows. A key that fills
 * leaves of its own has gaps of rows alone. So all depends on how many rows each key has.
 */
#include "postgres.h"

#include "planner/estimates/index_size.h"

#include <math.h>

#include "access/htup_details.h"
#include "catalog/pg_statistic.h"
#include "optimizer/plancat.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "index/merge.h"

/* Measured: what an entry takes besides the logarithm of its gap, with its share of skip table. */
#define OVERHEAD_BITS 2.1

/* The metapage, the root, and the free pages that are kept for VACUUM. */
#define OVERHEAD_PAGES 9

#define LEAF_BITS (8.0 * BLT_LEAF_ROOM)

/*
 * The share of rows whose key has each frequency. In class i, a key has a share of 2^(-i / STEPS)
 * of the rows, and in the last class any less.
 */
#define STEPS 4
#define CLASSES (40 * STEPS)

typedef struct Frequencies
{
	double shares[CLASSES];
	double ordered[CLASSES]; /* the part of each share whose keys have their rows side by side */
} Frequencies;

/* RelationGetIndexPredicate would run the table owner's functions, to fold constants. */
static bool
is_partial(Relation index)
{
	return !heap_attisnull(index->rd_indextuple, Anum_pg_index_indpred, NULL);
}

static void
add_keys(Frequencies *frequencies, double share, double keys)
{
	if (share > 0)
		frequencies->shares[(int) Min(rint(STEPS * log2(Max(keys / share, 1))), CLASSES - 1)] +=
			share;
}

/* Adds the most common values, and shares out the other rows evenly among the other values. */
static void
add_statistics(Frequencies *frequencies, HeapTuple row, double table_rows, bool has_nulls)
{
	const FormData_pg_statistic *statistics = (Form_pg_statistic) GETSTRUCT(row);
	const double whole = has_nulls ? 1 : Max(1 - statistics->stanullfrac, 1 / table_rows);
	double share = 1 - statistics->stanullfrac;
	double keys = statistics->stadistinct > 0	? statistics->stadistinct
				  : statistics->stadistinct < 0 ? -statistics->stadistinct * table_rows
												: table_rows;
	AttStatsSlot common;

	if (has_nulls)
		add_keys(frequencies, statistics->stanullfrac, 1);
	if (get_attstatsslot(&common, row, STATISTIC_KIND_MCV, InvalidOid, ATTSTATSSLOT_NUMBERS))
	{
		for (int i = 0; i < common.nnumbers; i++)
		{
			add_keys(frequencies, common.numbers[i] / whole, 1);
			share -= common.numbers[i];
		}
		keys -= common.nnumbers;
		free_attstatsslot(&common);
	}
	add_keys(frequencies, share / whole, Max(keys, 1));
}

/*
 * A column with no statistics is taken to be unique, which gives the greatest size. A partial index
 * is taken to leave out its column's NULLs, as it most often does where there are many.
 */
static Frequencies
frequencies_of_column(Relation index, int column, double table_rows)
{
	const AttrNumber attribute = index->rd_index->indkey.values[column];
	const bool is_expression = attribute == InvalidAttrNumber;
	HeapTuple row = SearchSysCache3(
		STATRELATTINH,
		ObjectIdGetDatum(is_expression ? RelationGetRelid(index) : index->rd_index->indrelid),
		Int16GetDatum(is_expression ? column + 1 : attribute), BoolGetDatum(false));
	Frequencies frequencies = {{0}};
	AttStatsSlot correlation;

	if (!HeapTupleIsValid(row))
	{
		add_keys(&frequencies, 1, table_rows);
		return frequencies;
	}
	add_statistics(&frequencies, row, table_rows, is_expression || !is_partial(index));
	if (get_attstatsslot(&correlation, row, STATISTIC_KIND_CORRELATION, InvalidOid,
						 ATTSTATSSLOT_NUMBERS))
	{
		for (int i = 0; i < CLASSES; i++)
			frequencies.ordered[i] = frequencies.shares[i] * pow(correlation.numbers[0], 2);
		free_attstatsslot(&correlation);
	}
	ReleaseSysCache(row);
	return frequencies;
}

/* Returns the frequencies of pairs of keys, if the two are independent. */
static Frequencies
combine(const Frequencies *first, const Frequencies *second)
{
	Frequencies pairs = {{0}};

	for (int i = 0; i < CLASSES; i++)
		for (int j = 0; j < CLASSES && first->shares[i] > 0; j++)
		{
			pairs.shares[Min(i + j, CLASSES - 1)] += first->shares[i] * second->shares[j];
			pairs.ordered[Min(i + j, CLASSES - 1)] += first->ordered[i] * second->ordered[j];
		}
	return pairs;
}

static void
add_frequencies(Frequencies *sum, const Frequencies *more)
{
	for (int i = 0; i < CLASSES; i++)
	{
		sum->shares[i] += more->shares[i];
		sum->ordered[i] += more->ordered[i];
	}
}

/*
 * Returns the leaves of an index of so many rows. Each of its entries' keys is in "all", and
 * "row_numbers" is the range of the row numbers in a leaf that spans the table.
 */
static double
count_leaves(const Frequencies *all, double rows, double row_numbers)
{
	double entries = 0;
	double range;
	double shared_entries;
	double leaves = 0;

	for (int i = 0; i < CLASSES; i++)
		entries += all->shares[i] * rows;
	range = exp2(blt_default_bits((uint64) entries) + ceil(log2(row_numbers)));
	shared_entries = entries;
	for (int i = 0; i < CLASSES; i++)
	{
		const double of_key = rows * exp2(-(double) i / STEPS);
		const double shared = of_key * (log2(range / entries) + OVERHEAD_BITS) / LEAF_BITS;
		const double scattered = all->shares[i] > 0 ? 1 - all->ordered[i] / all->shares[i] : 0;
		const double own_bits = scattered * log2(row_numbers / of_key) + OVERHEAD_BITS;
		const double filled = of_key * Max(own_bits / LEAF_BITS, 1.0 / BLT_LEAF_MAX_ENTRIES);

		/* The last of a key's several leaves is half empty on average. */
		const double own = filled <= 1 ? 1 : filled + 0.5;

		if (own >= shared)
			break;
		leaves += all->shares[i] * rows / of_key * own;
		shared_entries -= all->shares[i] * rows;
	}
	if (shared_entries >= 1)
		leaves += shared_entries * (log2(range / shared_entries) + OVERHEAD_BITS) / LEAF_BITS;
	return ceil(leaves);
}

double
blt_estimate_index_size(Relation table, Relation model, bool each_column)
{
	Frequencies whole_key = {{1}, {1}};
	Frequencies all = {{0}};
	BlockNumber pages;
	double table_rows;
	double rows;
	double all_visible;

	estimate_rel_size(table, NULL, &pages, &table_rows, &all_visible);
	rows = table_rows = Max(table_rows, 1);
	if (is_partial(model) && table->rd_rel->reltuples > 0 && model->rd_rel->reltuples >= 0)
		rows = Max(rows * Min(model->rd_rel->reltuples / table->rd_rel->reltuples, 1), 1);
	for (int i = 0; i < IndexRelationGetNumberOfKeyAttributes(model); i++)
	{
		const Frequencies column = frequencies_of_column(model, i, table_rows);

		whole_key = combine(&whole_key, &column);
		if (each_column)
			add_frequencies(&all, &column);
	}
	add_frequencies(&all, &whole_key);
	return BLCKSZ * (OVERHEAD_PAGES + count_leaves(&all, rows, Max(table_rows, pages)));
}
