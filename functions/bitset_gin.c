/*
 * The GIN operator class of bitset. A set's keys are its members. One with too many to list, such
 * as a long run, has the null key instead: every search takes in those rows, and rechecks them.
 */
#include "postgres.h"

#include "access/gin.h"
#include "access/stratnum.h"

#include "compat/server.h"
#include "core/bitset/members.h"
#include "storage/bitset_datum.h"

/* Searches do not depend on it, so an index stays right if it changes. */
#define MAX_INDEXED_MEMBERS 65536

/* GIN's time for each row grows with the keys of a search. Past these, it gets fewer. */
#define MAX_CONTAINED_KEYS 32
#define MAX_OVERLAP_KEYS 256

/* These numbers are in the catalog. */
enum
{
	OVERLAPS = RTOverlapStrategyNumber,
	CONTAINS = RTContainsStrategyNumber,
	CONTAINS_ID = RTContainsElemStrategyNumber
};

/* The keys of a search are the null key and then members of the query. */
enum
{
	NULL_KEY,
	FIRST_MEMBER_KEY
};

/* What a search keeps beside its keys. */
typedef struct Search
{
	BltValue query;
	bool is_sample; /* the keys are only some of the members that a row must have */
} Search;

/* For a set that has so many members. */
static void
list_members(BltValue *set, Datum *keys, size_t count)
{
	int64_t *ids = palloc((count + 1) * sizeof(*ids));
	BltMembers members;

	blt_members_open(&members, set, PG_INT64_MIN);
	if (blt_next_members(&members, ids, count + 1) != count && set->fault == NULL)
		set->fault = BLT_BAD_COUNT;
	blt_check_set(set);
	for (size_t i = 0; i < count; i++)
		keys[i] = Int64GetDatum(ids[i]);
	pfree(ids);
}

/* The null key, and room for so many more. */
static Datum *
keys_after_null(size_t members, int32 *count, bool **nulls)
{
	*count = (int32) (FIRST_MEMBER_KEY + members);
	*nulls = palloc0(*count * sizeof(bool));
	(*nulls)[NULL_KEY] = true;
	return palloc0(*count * sizeof(Datum));
}

PG_FUNCTION_INFO_V1(blt_bitset_gin_extract_value);
Datum
blt_bitset_gin_extract_value(PG_FUNCTION_ARGS)
{
	BltValue set = blt_set_metadata(PG_GETARG_DATUM(0));
	int32 *count = (int32 *) PG_GETARG_POINTER(1);
	Datum *keys;

	if (!blt_bitset_at_most(&set, MAX_INDEXED_MEMBERS))
		PG_RETURN_POINTER(keys_after_null(0, count, (bool **) PG_GETARG_POINTER(2)));
	set = blt_whole_set(PG_GETARG_DATUM(0));
	*count = (int32) blt_bitset_count(&set).members;
	keys = palloc(*count * sizeof(Datum));
	list_members(&set, keys, *count);
	PG_RETURN_POINTER(keys);
}

/* Members from all over the set, which say more than neighbours would. */
static void
sample_members(BltValue *set, Datum *keys)
{
	uint64 step = (blt_bitset_count(set).members - 1) / (MAX_CONTAINED_KEYS - 1);

	for (int i = 0; i < MAX_CONTAINED_KEYS; i++)
		keys[i] = Int64GetDatum(blt_bitset_select(set, i * step));
	blt_check_set(set);
}

PG_FUNCTION_INFO_V1(blt_bitset_gin_extract_query);
Datum
blt_bitset_gin_extract_query(PG_FUNCTION_ARGS)
{
	int32 *count = (int32 *) PG_GETARG_POINTER(1);
	StrategyNumber strategy = PG_GETARG_UINT16(2);
	bool **is_partial = (bool **) PG_GETARG_POINTER(3);
	Pointer **extra = (Pointer **) PG_GETARG_POINTER(4);
	bool **nulls = (bool **) PG_GETARG_POINTER(5);
	int32 *mode = (int32 *) PG_GETARG_POINTER(6);
	Search *search;
	BltValue *query;
	Datum *keys;

	if (strategy == CONTAINS_ID)
	{
		keys = keys_after_null(1, count, nulls);
		keys[FIRST_MEMBER_KEY] = Int64GetDatum(PG_GETARG_INT64(0));
		PG_RETURN_POINTER(keys);
	}

	search = palloc0(sizeof(*search));
	query = &search->query;
	*query = blt_whole_set(PG_GETARG_DATUM(0));
	if (blt_bitset_at_most(query, 0))
	{
		/* Every set contains the empty one, and none overlaps it. */
		*count = 0;
		*mode = strategy == CONTAINS ? GIN_SEARCH_MODE_ALL : GIN_SEARCH_MODE_DEFAULT;
		PG_RETURN_POINTER(NULL);
	}
	if (blt_bitset_at_most(query, strategy == CONTAINS ? MAX_CONTAINED_KEYS : MAX_OVERLAP_KEYS))
	{
		keys = keys_after_null(blt_bitset_count(query).members, count, nulls);
		list_members(query, keys + FIRST_MEMBER_KEY, blt_bitset_count(query).members);
	}
	else if (strategy == CONTAINS)
	{
		keys = keys_after_null(MAX_CONTAINED_KEYS, count, nulls);
		sample_members(query, keys + FIRST_MEMBER_KEY);
		search->is_sample = true;
	}
	else
	{
		/* One pass over the index's keys from the least member on, which probes the query. */
		keys = keys_after_null(1, count, nulls);
		keys[FIRST_MEMBER_KEY] = Int64GetDatum(blt_bitset_meta(query).min);
		*is_partial = palloc0(*count * sizeof(bool));
		(*is_partial)[FIRST_MEMBER_KEY] = true;
	}
	*extra = palloc(*count * sizeof(Pointer));
	for (int32 i = 0; i < *count; i++)
		(*extra)[i] = (Pointer) search;
	PG_RETURN_POINTER(keys);
}

/*
 * Zero takes the index's key, a negative number passes over it, and a positive one ends the pass.
 */
PG_FUNCTION_INFO_V1(blt_bitset_gin_compare_partial);
Datum
blt_bitset_gin_compare_partial(PG_FUNCTION_ARGS)
{
	int64 id = PG_GETARG_INT64(1);
	BltValue *query = &((Search *) PG_GETARG_POINTER(3))->query;
	bool found = blt_bitset_reader.probe(query, id);

	blt_check_set(query);
	PG_RETURN_INT32(found ? 0 : id < blt_bitset_meta(query).max ? -1 : 1);
}

/* Whether a row that has the keys of its members matches. */
static GinTernaryValue
match_members(const GinTernaryValue *has, int32 count, StrategyNumber strategy, Pointer *extra)
{
	GinTernaryValue deciding = strategy == CONTAINS ? GIN_FALSE : GIN_TRUE;
	bool unsure = strategy == CONTAINS && ((Search *) extra[NULL_KEY])->is_sample;

	for (int32 i = FIRST_MEMBER_KEY; i < count; i++)
	{
		if (has[i] == deciding)
			return deciding;
		unsure |= has[i] == GIN_MAYBE;
	}
	return unsure ? GIN_MAYBE : strategy == CONTAINS ? GIN_TRUE : GIN_FALSE;
}

/* GIN makes the two-valued function out of this one, and rechecks where it says "maybe". */
PG_FUNCTION_INFO_V1(blt_bitset_gin_triconsistent);
Datum
blt_bitset_gin_triconsistent(PG_FUNCTION_ARGS)
{
	const GinTernaryValue *has = (GinTernaryValue *) PG_GETARG_POINTER(0);
	int32 count = PG_GETARG_INT32(3);
	GinTernaryValue match;

	if (count == 0)
		PG_RETURN_GIN_TERNARY_VALUE(GIN_TRUE);
	match = match_members(has, count, PG_GETARG_UINT16(1), (Pointer *) PG_GETARG_POINTER(4));
	PG_RETURN_GIN_TERNARY_VALUE(match == GIN_FALSE && has[NULL_KEY] != GIN_FALSE ? GIN_MAYBE
																				 : match);
}
