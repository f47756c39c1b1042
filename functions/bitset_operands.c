/*
 * Of two sets the smaller is read whole. The larger, if it is on disk, is read by slices where few
 * will do, and comes from the cache where a call site meets it again and again.
 */
#include "postgres.h"

#include "functions/bitset_operands.h"

#include "access/detoast.h"

#include "core/bitset/members.h"
#include "storage/bitset_datum.h"
#include "storage/cache.h"
#include "storage/stored.h"

/* A set with up to this many members is looked up in a stored one id by id. */
#define FEW_MEMBERS 256

/* What finding a chunk takes, and what a slice brings at least in reading on from there. */
#define SLICES_PER_CHUNK 3
#define SLICE_BYTES 2000

typedef struct PairExtra
{
	BltCacheHint hint;
	char last_pointer[TOAST_POINTER_SIZE]; /* only a sign that caching will pay */
} PairExtra;

typedef struct Pair
{
	BltOperand left;
	BltOperand right;
	BltOperand *smaller;
	BltOperand *larger;
} Pair;

static bool
is_on_disk(const BltOperand *operand)
{
	return VARATT_IS_EXTERNAL_ONDISK(DatumGetPointer(operand->datum));
}

static void
open_whole(BltOperand *operand)
{
	operand->copy = blt_open_whole(&blt_bitset_reader, operand->datum, &operand->own);
	operand->set = &operand->own;
}

static void
open_cached(BltOperand *operand, size_t slices, BltCacheHint *hint)
{
	operand->copy = NULL;
	operand->set = blt_cache_open(
		&blt_bitset_reader, (struct varlena *) DatumGetPointer(operand->datum), slices, hint, NULL);
}

/* Leaves the set in memory: in the cache if that has room for it. */
static void
open_cached_whole(BltOperand *operand, BltCacheHint *hint)
{
	open_cached(operand, blt_stored_size(operand->datum), hint);
	if (operand->set->bytes == NULL)
		open_whole(operand);
}

void
blt_open_for_positions(BltOperand *operand, Datum datum)
{
	BltCacheHint hint = {0};

	operand->datum = datum;
	if (!is_on_disk(operand))
	{
		open_whole(operand);
		return;
	}
	open_cached(operand, SLICES_PER_CHUNK, &hint);

	/* Format 1 has no marks, so a position is found by counting from the start. */
	if (!blt_bitset_meta(operand->set).is_format2)
		open_cached_whole(operand, &hint);
}

void
blt_close_operand(BltOperand *operand)
{
	blt_check_set(operand->set);
	if (operand->copy != NULL)
		pfree(operand->copy);
}

static PairExtra *
pair_extra(FunctionCallInfo fcinfo)
{
	if (fcinfo->flinfo->fn_extra == NULL)
		fcinfo->flinfo->fn_extra =
			MemoryContextAllocZero(fcinfo->flinfo->fn_mcxt, sizeof(PairExtra));
	return fcinfo->flinfo->fn_extra;
}

static void
open_smaller(Pair *pair, Datum left, Datum right)
{
	bool left_is_smaller = blt_stored_size(left) < blt_stored_size(right);

	pair->left.datum = left;
	pair->right.datum = right;
	pair->smaller = left_is_smaller ? &pair->left : &pair->right;
	pair->larger = left_is_smaller ? &pair->right : &pair->left;
	open_whole(pair->smaller);
}

/* Does the larger set matter only where the smaller has members? */
static bool
smaller_leads(const Pair *pair, BltBitsetOp op)
{
	return op == BLT_BITSET_INTERSECTION ||
		   (op == BLT_BITSET_DIFFERENCE && pair->smaller == &pair->left);
}

/*
 * Opens the larger set by slices, if that promises to cost less than reading it all: the smaller
 * has few members, or spans little of the larger, whose bytes are taken to be spread evenly.
 */
static bool
open_by_slices(PairExtra *extra, Pair *pair)
{
	double size = (double) blt_stored_size(pair->larger->datum);
	BltBitsetMeta small = blt_bitset_meta(pair->smaller->set);
	BltBitsetMeta large;
	double shared_ids;
	double slices;

	if (size < (double) (pair->smaller->set->size + BLT_SLICE_COST_BYTES) * SLICES_PER_CHUNK)
		return false;
	open_cached(pair->larger, 1, &extra->hint);
	large = blt_bitset_meta(pair->larger->set);
	shared_ids = (double) Min(small.max, large.max) - (double) Max(small.min, large.min);
	slices = size / SLICE_BYTES * shared_ids / ((double) large.max - (double) large.min + 1);
	if (blt_bitset_at_most(pair->smaller->set, FEW_MEMBERS))
		slices = Min(slices, (double) small.cardinality * SLICES_PER_CHUNK);
	return pair->larger->set->bytes != NULL || slices * BLT_SLICE_COST_BYTES < size;
}

static void
open_larger(FunctionCallInfo fcinfo, Pair *pair, BltBitsetOp op)
{
	Pointer pointer = DatumGetPointer(pair->larger->datum);
	PairExtra *extra;
	bool met_before;

	if (!is_on_disk(pair->larger))
	{
		open_whole(pair->larger);
		return;
	}
	extra = pair_extra(fcinfo);
	met_before = memcmp(extra->last_pointer, pointer, TOAST_POINTER_SIZE) == 0;
	memcpy(extra->last_pointer, pointer, TOAST_POINTER_SIZE);
	if (smaller_leads(pair, op) && open_by_slices(extra, pair))
		return;

	/* A value that is met only once stays out of the cache, where it would push others out. */
	if (met_before)
		open_cached_whole(pair->larger, &extra->hint);
	else
		open_whole(pair->larger);
}

static void
close_pair(Pair *pair)
{
	blt_close_operand(&pair->left);
	blt_close_operand(&pair->right);
}

/* Does the probe of some member of the smaller set give this answer from the larger? */
static bool
some_probe_gives(FunctionCallInfo fcinfo, Pair *pair, bool answer)
{
	BltMembers members;
	int64_t ids[FEW_MEMBERS];
	size_t count;
	size_t done = 0;

	blt_members_open(&members, pair->smaller->set, PG_INT64_MIN);
	count = blt_next_members(&members, ids, lengthof(ids));
	open_cached(pair->larger, Max(count, 1), &pair_extra(fcinfo)->hint);
	while (done < count && blt_bitset_reader.probe(pair->larger->set, ids[done]) != answer)
		done++;
	return done < count;
}

/* Every other operation only adds members or only removes them, so the count tells. */
static bool
changed_nothing(BltBitsetOp op, const Pair *pair, Datum combined)
{
	BltValue result = blt_whole_set(combined);
	BltBitsetCount before = blt_bitset_count(pair->left.set);
	BltBitsetCount after = blt_bitset_count(&result);

	if (op == BLT_BITSET_SYMMETRIC_DIFFERENCE)
		return blt_bitset_at_most(pair->right.set, 0);
	return before.members == after.members && before.is_all == after.is_all;
}

Datum
blt_pair_combine(FunctionCallInfo fcinfo, BltBitsetOp op, Datum left, Datum right)
{
	Pair pair;
	Datum combined;

	open_smaller(&pair, left, right);
	open_larger(fcinfo, &pair, op);
	combined = blt_combined_datum(op, pair.left.set, pair.right.set);
	if (changed_nothing(op, &pair, combined))
	{
		pfree(DatumGetPointer(combined));
		combined = left;
	}
	close_pair(&pair);
	return combined;
}

bool
blt_pair_any(FunctionCallInfo fcinfo, BltBitsetOp op, Datum left, Datum right)
{
	Pair pair;
	bool any;

	open_smaller(&pair, left, right);
	if (is_on_disk(pair.larger) && smaller_leads(&pair, op) &&
		blt_bitset_at_most(pair.smaller->set, FEW_MEMBERS))
		any = some_probe_gives(fcinfo, &pair, op == BLT_BITSET_INTERSECTION);
	else
	{
		open_larger(fcinfo, &pair, op);
		any = blt_bitset_any(op, pair.left.set, pair.right.set);
	}
	close_pair(&pair);
	return any;
}

BltBitsetCounts
blt_pair_counts(FunctionCallInfo fcinfo, Datum left, Datum right)
{
	Pair pair;
	BltBitsetCounts counts;

	open_smaller(&pair, left, right);
	open_larger(fcinfo, &pair, BLT_BITSET_INTERSECTION);
	counts = blt_bitset_counts(pair.left.set, pair.right.set);
	close_pair(&pair);
	return counts;
}
