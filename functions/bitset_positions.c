/* A bitset's members by their position: rank, the nth member, a page, and all of them as rows. */
#include "postgres.h"

#include "funcapi.h"
#include "nodes/supportnodes.h"
#include "optimizer/optimizer.h"
#include "utils/float.h"

#include "core/bitset/members.h"
#include "functions/bitset_operands.h"
#include "storage/bitset_datum.h"

#define BATCH_ROWS 512

/* The arguments of bitset_page. */
enum
{
	PAGE_SET,
	PAGE_COUNT,
	PAGE_SKIP,
	PAGE_AFTER,
	PAGE_DESCENDING
};

/* Gives the members of a set in memory, a batch at a time. */
typedef struct Rows
{
	BltValue set;
	BltMembers members;
	bool descending;
	BltBitsetCount left; /* if descending: the members that were in no batch yet */
	size_t given;
	size_t count;
	int64_t batch[BATCH_ROWS];
} Rows;

/* How many members are at most the id. */
static BltBitsetCount
rank_of(BltValue *set, int64 id)
{
	if (id >= blt_bitset_meta(set).max)
		return blt_bitset_count(set);
	return (BltBitsetCount){.members = blt_bitset_count_below(set, id + 1)};
}

PG_FUNCTION_INFO_V1(blt_bitset_rank);
Datum
blt_bitset_rank(PG_FUNCTION_ARGS)
{
	BltOperand operand;
	BltBitsetCount rank;

	blt_open_for_positions(&operand, PG_GETARG_DATUM(0));
	rank = rank_of(operand.set, PG_GETARG_INT64(1));
	blt_close_operand(&operand);
	return blt_count_datum(rank, "rank");
}

PG_FUNCTION_INFO_V1(blt_bitset_nth);
Datum
blt_bitset_nth(PG_FUNCTION_ARGS)
{
	int64 n = PG_GETARG_INT64(1);
	uint64 passed = n > 0 ? n - 1 : -(n + 1); /* from the start, or from the end */
	BltOperand operand;
	int64 id = 0;

	blt_open_for_positions(&operand, PG_GETARG_DATUM(0));
	fcinfo->isnull = n == 0 || blt_bitset_at_most(operand.set, passed);
	if (!fcinfo->isnull)
		id = blt_bitset_select(operand.set,
							   n > 0 ? passed : blt_bitset_count(operand.set).members - 1 - passed);
	blt_close_operand(&operand);
	PG_RETURN_INT64(id);
}

/* As in LIMIT and OFFSET, NULL is as good as leaving it out. */
static uint64
row_count_argument(FunctionCallInfo fcinfo, int argument, const char *name, uint64 if_null)
{
	if (PG_ARGISNULL(argument))
		return if_null;
	if (PG_GETARG_INT64(argument) < 0)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("%s must not be negative", name));
	return PG_GETARG_INT64(argument);
}

/* Narrows the positions, both included, to those beyond an id. Returns false if none is left. */
static bool
keep_beyond(BltValue *set, int64 id, bool descending, uint64 *first, uint64 *last)
{
	if (descending ? id <= blt_bitset_meta(set).min : id >= blt_bitset_meta(set).max)
		return false;
	if (descending)
		*last = rank_of(set, id - 1).members - 1;
	else
		*first = rank_of(set, id).members;
	return true;
}

/* The range of ids that a page covers, as a set. */
static Datum
page_range(FunctionCallInfo fcinfo, BltValue *set, bool descending)
{
	uint64 count = row_count_argument(fcinfo, PAGE_COUNT, "count", PG_UINT64_MAX);
	uint64 skip = row_count_argument(fcinfo, PAGE_SKIP, "skip", 0);
	uint64 first = 0;
	uint64 last = blt_bitset_count(set).members - 1;
	uint64 further;

	if (count == 0 || blt_bitset_at_most(set, 0) ||
		(!PG_ARGISNULL(PAGE_AFTER) &&
		 !keep_beyond(set, PG_GETARG_INT64(PAGE_AFTER), descending, &first, &last)) ||
		skip > last - first)
		return blt_range_datum(1, 0);
	further = Min(last - first - skip, count - 1);
	first = descending ? last - skip - further : first + skip;
	return blt_range_datum(blt_bitset_select(set, first), blt_bitset_select(set, first + further));
}

/* The page is cut out at once, since slices of a stored set do not last from row to row. */
static Datum
page_datum(FunctionCallInfo fcinfo, bool descending)
{
	BltOperand operand;
	BltValue range;
	Datum page;

	if (PG_ARGISNULL(PAGE_SET))
		return blt_range_datum(1, 0);
	blt_open_for_positions(&operand, PG_GETARG_DATUM(PAGE_SET));
	range = blt_whole_set(page_range(fcinfo, operand.set, descending));
	page = blt_combined_datum(BLT_BITSET_INTERSECTION, operand.set, &range);
	blt_close_operand(&operand);
	return page;
}

static Rows *
open_rows(Datum set, bool descending)
{
	Rows *rows = palloc(sizeof(*rows));

	rows->set = blt_whole_set(set);
	rows->descending = descending;
	rows->left = blt_bitset_count(&rows->set);
	rows->given = rows->count = 0;
	blt_members_open(&rows->members, &rows->set, PG_INT64_MIN);
	return rows;
}

/* Members can be read only upwards, so a descending batch starts that far before the last. */
static void
read_batch(Rows *rows)
{
	size_t wanted = BATCH_ROWS;

	if (rows->descending)
	{
		wanted = rows->left.is_all ? wanted : Min(wanted, rows->left.members);
		rows->left = (BltBitsetCount){.members = rows->left.members - wanted};
		if (wanted > 0)
			blt_members_open(&rows->members, &rows->set,
							 blt_bitset_select(&rows->set, rows->left.members));
	}
	rows->given = 0;
	rows->count = blt_next_members(&rows->members, rows->batch, wanted);
	blt_check_set(&rows->set);
}

/* One row a call, so that a LIMIT above it stops the work. */
static Datum
next_row(FunctionCallInfo fcinfo, bool is_page)
{
	FuncCallContext *call;
	Rows *rows;

	if (SRF_IS_FIRSTCALL())
	{
		bool descending =
			is_page && !PG_ARGISNULL(PAGE_DESCENDING) && PG_GETARG_BOOL(PAGE_DESCENDING);
		MemoryContext caller;

		call = SRF_FIRSTCALL_INIT();
		caller = MemoryContextSwitchTo(call->multi_call_memory_ctx);
		call->user_fctx =
			open_rows(is_page ? page_datum(fcinfo, descending) : PG_GETARG_DATUM(0), descending);
		MemoryContextSwitchTo(caller);
	}
	call = SRF_PERCALL_SETUP();
	rows = call->user_fctx;
	if (rows->given == rows->count)
		read_batch(rows);
	if (rows->count == 0)
		SRF_RETURN_DONE(call);
	rows->given++;
	SRF_RETURN_NEXT(
		call,
		Int64GetDatum(rows->batch[rows->descending ? rows->count - rows->given : rows->given - 1]));
}

PG_FUNCTION_INFO_V1(blt_bitset_member_rows);
Datum
blt_bitset_member_rows(PG_FUNCTION_ARGS)
{
	return next_row(fcinfo, false);
}

PG_FUNCTION_INFO_V1(blt_bitset_page);
Datum
blt_bitset_page(PG_FUNCTION_ARGS)
{
	return next_row(fcinfo, true);
}

/* The value of a call's argument, if it has that argument and the planner knows it. */
static bool
known_argument(const SupportRequestRows *request, int argument, Datum *value)
{
	List *arguments = ((FuncExpr *) request->node)->args;
	Const *known;

	if (argument >= list_length(arguments))
		return false;
	known = (Const *) estimate_expression_value(request->root, list_nth(arguments, argument));
	if (!IsA(known, Const) || known->constisnull)
		return false;
	*value = known->constvalue;
	return true;
}

/*
 * Tells the planner the rows of bitset_members and bitset_page, if the set or the count is known.
 */
PG_FUNCTION_INFO_V1(blt_bitset_members_support);
Datum
blt_bitset_members_support(PG_FUNCTION_ARGS)
{
	SupportRequestRows *request = (SupportRequestRows *) PG_GETARG_POINTER(0);
	double rows = get_float8_infinity();
	Datum value;

	if (!IsA(request, SupportRequestRows) || request->root == NULL || !IsA(request->node, FuncExpr))
		PG_RETURN_POINTER(NULL);
	if (known_argument(request, PAGE_SET, &value))
	{
		BltValue set = blt_set_metadata(value);

		rows = blt_count_as_double(blt_bitset_count(&set));
	}
	if (known_argument(request, PAGE_COUNT, &value))
		rows = Min(rows, (double) Max(DatumGetInt64(value), 0));
	request->rows = rows;
	PG_RETURN_POINTER(isinf(rows) ? NULL : request);
}
