/*
 * A list is exact and can use the other server's indexes, but each key costs about as much as two
 * fetched rows. A Bloom filter costs little for each key, and has the table scanned. A range costs
 * nothing, so it goes along with a Bloom filter, for the indexes and partitions over there.
 */
#include "postgres.h"

#include "executor/foreign/message.h"

#include "access/htup_details.h"
#include "catalog/pg_statistic.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/syscache.h"

/* A judgement: a condition that passes this share of the rows saves less than it may cost. */
#define USELESS_SHARE 0.9

/* A judgement: to send fewer keys costs less than to ask whether they are of use. */
#define KEYS_WORTH_ASKING 2000

static bool
passes(const BltPlacementState *placement, BltSentForm form, Datum value)
{
	const BltJoinKey *column = &placement->key.parts->key;

	return form == BLT_SENDS_RANGE
			   ? blt_sent_range_has(placement->filter->sent, placement->keys, column, value)
			   : blt_key_filter_has(placement->keys, blt_join_key(column, value));
}

/* Tries the values that ANALYZE has kept of the column, as a sample of its rows. */
static double
passing_share(const BltPlacementState *placement, BltSentForm form, HeapTuple statistics)
{
	double rest = 1 - ((Form_pg_statistic) GETSTRUCT(statistics))->stanullfrac;
	double share = 0;
	AttStatsSlot slot;

	get_attstatsslot(&slot, statistics, STATISTIC_KIND_MCV, InvalidOid,
					 ATTSTATSSLOT_VALUES | ATTSTATSSLOT_NUMBERS);
	for (int i = 0; i < slot.nvalues; i++)
	{
		rest -= slot.numbers[i];
		share += passes(placement, form, slot.values[i]) ? slot.numbers[i] : 0;
	}
	free_attstatsslot(&slot);
	get_attstatsslot(&slot, statistics, STATISTIC_KIND_HISTOGRAM, InvalidOid, ATTSTATSSLOT_VALUES);
	for (int i = 0; i < slot.nvalues; i++)
		share += passes(placement, form, slot.values[i]) ? rest / slot.nvalues : 0;
	free_attstatsslot(&slot);
	return share;
}

/* Without statistics here, those of the other server serve. */
static bool
is_of_use_there(const BltPlacementState *placement, BltSentForm form, BltRemoteColumn *column)
{
	double share = 0;
	ListCell *cell;

	if (placement->keys->keys < KEYS_WORTH_ASKING)
		return true;
	blt_read_remote_statistics(column);
	if (form != BLT_SENDS_RANGE && (double) placement->keys->keys < column->distinct / 2)
		return true;
	foreach (cell, column->sample)
	{
		const BltSampledValue *sampled = lfirst(cell);

		share += passes(placement, form, sampled->value) ? sampled->share : 0;
	}
	return share < USELESS_SHARE;
}

/*
 * A histogram's bounds are evenly spaced, and may by chance be the very keys. So keys that are far
 * fewer than the column's values are of use whatever the sample says.
 */
static bool
is_of_use(const BltPlacementState *placement, BltSentForm form, BltRemoteColumn *column)
{
	Relation table = column->scan->ss.ss_currentRelation;
	HeapTuple statistics;
	double distinct;
	bool is_useful;

	if (placement->plan.sending.is_forced)
		return true;
	statistics = SearchSysCache3(STATRELATTINH, ObjectIdGetDatum(RelationGetRelid(table)),
								 Int16GetDatum(placement->key.parts->column), BoolGetDatum(false));
	if (!HeapTupleIsValid(statistics))
		return is_of_use_there(placement, form, column);
	distinct = ((Form_pg_statistic) GETSTRUCT(statistics))->stadistinct;
	if (distinct < 0)
		distinct *= -table->rd_rel->reltuples;
	is_useful = (form != BLT_SENDS_RANGE && (double) placement->keys->keys < distinct / 2) ||
				passing_share(placement, form, statistics) < USELESS_SHARE;
	ReleaseSysCache(statistics);
	return is_useful;
}

/* Do so many integers fill half of their range? The range then does nearly as well as they do. */
static bool
is_dense(const BltPlacementState *placement, int count)
{
	const BltKeyFilter *keys = placement->keys;

	return blt_row_key_is_integer(&placement->key) &&
		   ((uint64) keys->greatest - (uint64) keys->least) / 2 < (uint64) count;
}

/* Sets the list or the Bloom filter, if the keys suit either. */
static BltSentForm
choose_test_of_keys(const BltPlacementState *placement, BltRemoteColumn *column, const char **texts)
{
	const BltSending *sending = &placement->plan.sending;
	BltSentKeys *sent = placement->filter->sent;
	int count;
	const char *list = blt_sent_list(sent, placement->keys, sending->type, &count);

	/* Tests have few keys, so under some seeds no list goes. */
	if (blt_runtime_filter_seed % 3 == 1)
		list = NULL;
	if (list == NULL || count > sending->few_keys)
	{
		const char *bloom =
			OidIsValid(sending->bloom_output) ? blt_sent_bloom(sent, sending->bloom_output) : NULL;

		if (bloom != NULL && blt_remote_user_may_probe(column))
		{
			texts[BLT_SENT_BLOOM] = bloom;
			return BLT_SENDS_BLOOM;
		}
		if (list == NULL || count > sending->most_keys || is_dense(placement, count))
			return BLT_SENDS_NOTHING;
	}
	texts[BLT_SENT_LIST] = list;
	return BLT_SENDS_KEYS;
}

BltMessage
blt_choose_message(const BltPlacementState *placement, BltRemoteColumn *column)
{
	const BltSending *sending = &placement->plan.sending;
	BltSentKeys *sent = placement->filter->sent;
	BltMessage message = {BLT_SENDS_NOTHING};

	Assert(placement->keys->keys > 0);

	/* A guard must remove each key that a dependent does, and ours may pass some by mistake. */
	if (!OidIsValid(sending->type) ||
		(placement->conditions.guards != NIL && !blt_key_filter_is_exact(placement->keys)) ||
		!is_of_use(placement, BLT_SENDS_KEYS, column))
		return message;

	message.form = choose_test_of_keys(placement, column, message.texts);
	if (message.form != BLT_SENDS_KEYS && sending->has_range &&
		is_of_use(placement, BLT_SENDS_RANGE, column))
		for (int end = 0; end < 2; end++)
		{
			const char *bound = blt_sent_bound(sent, placement->keys, sending->type, end);

			message.texts[end ? BLT_SENT_GREATEST : BLT_SENT_LEAST] = bound;
			if (bound != NULL && message.form == BLT_SENDS_NOTHING)
				message.form = BLT_SENDS_RANGE;
		}
	if (message.form != BLT_SENDS_NOTHING)
		message.version = blt_sent_keys_version(sent);
	return message;
}
