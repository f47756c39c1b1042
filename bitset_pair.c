#include "postgres.h"

#include "access/detoast.h"

#include "bitset_builder.h"
#include "bitset_pair.h"
#include "core/bitset/members.h"
#include "storage/cache.h"
#include "storage/stored.h"

/* A set with up to this many members is looked up in a stored one id by id. */
#define FEW_MEMBERS 256

typedef struct PairExtra
{
	BltCacheHint hint;
	char last_pointer[TOAST_POINTER_SIZE]; /* only a sign that caching will pay */
} PairExtra;

typedef struct Operand
{
	Datum datum;
	BltValue set;
	void *copy; /* to be freed, or NULL */
} Operand;

typedef struct Pair
{
	Operand left;
	Operand right;
	Operand *smaller;
	Operand *larger;
} Pair;

static PairExtra *
pair_extra(FunctionCallInfo fcinfo)
{
	if (fcinfo->flinfo->fn_extra == NULL)
		fcinfo->flinfo->fn_extra =
			MemoryContextAllocZero(fcinfo->flinfo->fn_mcxt, sizeof(PairExtra));
	return fcinfo->flinfo->fn_extra;
}

static bool
is_on_disk(const Operand *operand)
{
	return VARATT_IS_EXTERNAL_ONDISK(DatumGetPointer(operand->datum));
}

static BltValue *
open_cached(PairExtra *extra, const Operand *operand, size_t probes)
{
	return blt_cache_open(&blt_bitset_reader, (struct varlena *) DatumGetPointer(operand->datum),
						  probes, &extra->hint, NULL);
}

static void
open_whole(Operand *operand)
{
	operand->copy = blt_open_whole(&blt_bitset_reader, operand->datum, &operand->set);
}

static void
open_smaller(Pair *pair, Datum left, Datum right)
{
	bool left_is_smaller = blt_stored_size(left) < blt_stored_size(right);

	pair->left.datum = left;
	pair->right.datum = right;
	pair->smaller = left_is_smaller ? &pair->left : &pair->right;
	pair->larger = left_is_smaller ? &pair->right : &pair->left;
	pair->larger->copy = NULL;
	open_whole(pair->smaller);
}

/* A value that is met only once stays out of the cache, where it would push others out. */
static void
open_larger(FunctionCallInfo fcinfo, Operand *larger)
{
	if (is_on_disk(larger))
	{
		PairExtra *extra = pair_extra(fcinfo);
		Pointer pointer = DatumGetPointer(larger->datum);

		if (memcmp(extra->last_pointer, pointer, TOAST_POINTER_SIZE) == 0)
		{
			larger->set = *open_cached(extra, larger, blt_stored_size(larger->datum));
			if (larger->set.bytes != NULL)
				return;
		}
		memcpy(extra->last_pointer, pointer, TOAST_POINTER_SIZE);
	}
	open_whole(larger);
}

static void
close_operand(Operand *operand)
{
	blt_check_stored(&blt_bitset_reader, operand->set.fault);
	if (operand->copy != NULL)
		pfree(operand->copy);
}

/* Does the probe of some member of the smaller set give this answer from the larger? */
static bool
some_probe_gives(FunctionCallInfo fcinfo, Pair *pair, bool answer)
{
	BltMembers members = blt_bitset_members(&pair->smaller->set);
	int64_t ids[FEW_MEMBERS];
	size_t count = blt_next_members(&members, ids, lengthof(ids));
	BltValue *stored = open_cached(pair_extra(fcinfo), pair->larger, Max(count, 1));
	size_t done = 0;

	while (done < count && blt_bitset_reader.probe(stored, ids[done]) != answer)
		done++;

	/* The fault is this call's to report: the cached value serves other calls too. */
	pair->larger->set.fault = stored->fault;
	stored->fault = NULL;
	return done < count;
}

Datum
blt_pair_combine(FunctionCallInfo fcinfo, BltBitsetOp op, Datum left, Datum right)
{
	Pair pair;
	Datum combined;
	BltValue result;

	open_smaller(&pair, left, right);
	open_larger(fcinfo, pair.larger);
	combined = blt_combined_datum(op, &pair.left.set, &pair.right.set);
	result = blt_built_set(combined);
	if (result.size == pair.left.set.size &&
		memcmp(result.bytes, pair.left.set.bytes, result.size) == 0)
	{
		pfree(DatumGetPointer(combined));
		combined = left;
	}
	close_operand(&pair.left);
	close_operand(&pair.right);
	return combined;
}

bool
blt_pair_any(FunctionCallInfo fcinfo, BltBitsetOp op, Datum left, Datum right)
{
	Pair pair;
	bool any;

	open_smaller(&pair, left, right);
	if (is_on_disk(pair.larger) && blt_bitset_at_most(&pair.smaller->set, FEW_MEMBERS) &&
		(op == BLT_BITSET_INTERSECTION || pair.smaller == &pair.left))
		any = some_probe_gives(fcinfo, &pair, op == BLT_BITSET_INTERSECTION);
	else
	{
		open_larger(fcinfo, pair.larger);
		any = blt_bitset_any(op, &pair.left.set, &pair.right.set);
	}
	close_operand(&pair.left);
	close_operand(&pair.right);
	return any;
}
