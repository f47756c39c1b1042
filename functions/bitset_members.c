/* A bitset's members all at once: as an array, as a list in text, and their count and bounds. */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "lib/stringinfo.h"
#include "miscadmin.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/memutils.h"

#include "compat/server.h"
#include "core/bitset/members.h"
#include "storage/bitset_datum.h"

#define BATCH_IDS 1024

/* Of an item of a list: two numbers, the dots between and the mark after. */
#define MAX_ITEM_BYTES (2 * MAXINT8LEN + 3)
#define MAX_LIST_BYTES 1000000000

PG_FUNCTION_INFO_V1(blt_bitset_cardinality);
Datum
blt_bitset_cardinality(PG_FUNCTION_ARGS)
{
	BltValue set = blt_set_metadata(PG_GETARG_DATUM(0));

	return blt_count_datum(blt_bitset_count(&set), "cardinality");
}

PG_FUNCTION_INFO_V1(blt_bitset_min);
Datum
blt_bitset_min(PG_FUNCTION_ARGS)
{
	BltValue set = blt_set_metadata(PG_GETARG_DATUM(0));

	fcinfo->isnull = blt_bitset_at_most(&set, 0);
	PG_RETURN_INT64(blt_bitset_meta(&set).min);
}

PG_FUNCTION_INFO_V1(blt_bitset_max);
Datum
blt_bitset_max(PG_FUNCTION_ARGS)
{
	BltValue set = blt_set_metadata(PG_GETARG_DATUM(0));

	fcinfo->isnull = blt_bitset_at_most(&set, 0);
	PG_RETURN_INT64(blt_bitset_meta(&set).max);
}

/* Its elements are left for the caller to fill. */
static ArrayType *
new_array(Oid type, size_t width, size_t count)
{
	Size size = ARR_OVERHEAD_NONULLS(1) + count * width;
	ArrayType *array = palloc(size);

	memset(array, 0, ARR_OVERHEAD_NONULLS(1));
	SET_VARSIZE(array, size);
	array->ndim = 1;
	array->elemtype = type;
	ARR_DIMS(array)[0] = (int) count;
	ARR_LBOUND(array)[0] = 1;
	return array;
}

static void
fill_array(ArrayType *array, BltValue *set)
{
	size_t count = ARR_DIMS(array)[0];
	size_t done = 0;
	size_t found;
	BltMembers members;
	int64_t ids[BATCH_IDS];

	blt_members_open(&members, set, PG_INT64_MIN);
	for (; (found = blt_next_members(&members, ids, BATCH_IDS)) > 0; done += found)
	{
		blt_yield();
		if (found > count - done)
			break;
		if (ARR_ELEMTYPE(array) == INT8OID)
			memcpy((int64 *) ARR_DATA_PTR(array) + done, ids, found * sizeof(int64));
		else
			for (size_t i = 0; i < found; i++)
				((int32 *) ARR_DATA_PTR(array))[done + i] = (int32) ids[i];
	}
	if (set->fault == NULL && (found > 0 || done < count))
		set->fault = BLT_BAD_COUNT;
	blt_check_set(set);
}

static Datum
to_array(Datum datum, Oid type)
{
	size_t width = type == INT8OID ? sizeof(int64) : sizeof(int32);
	size_t most = Min((MaxAllocSize - ARR_OVERHEAD_NONULLS(1)) / width, MaxArraySize);
	BltValue set = blt_set_metadata(datum);
	BltBitsetMeta meta = blt_bitset_meta(&set);
	ArrayType *array;

	if (type == INT4OID && (meta.min < PG_INT32_MIN || meta.max > PG_INT32_MAX))
		ereport(ERROR, errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
				errmsg("member " INT64_FORMAT " of bitset is out of range for type integer",
					   (int64) (meta.min < PG_INT32_MIN ? meta.min : meta.max)),
				errhint("Cast the set to bigint[]."));
	if (!blt_bitset_at_most(&set, most))
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("bitset has too many members for an array"),
				errdetail("An array of %s holds at most %zu.", format_type_be(type), most),
				errhint("Use bitset_members() to read them as rows."));
	if (meta.cardinality == 0)
		PG_RETURN_ARRAYTYPE_P(construct_empty_array(type));

	set = blt_whole_set(datum);
	array = new_array(type, width, meta.cardinality);
	fill_array(array, &set);
	PG_RETURN_ARRAYTYPE_P(array);
}

PG_FUNCTION_INFO_V1(blt_bitset_to_array);
Datum
blt_bitset_to_array(PG_FUNCTION_ARGS)
{
	return to_array(PG_GETARG_DATUM(0), INT8OID);
}

PG_FUNCTION_INFO_V1(blt_bitset_to_int4_array);
Datum
blt_bitset_to_int4_array(PG_FUNCTION_ARGS)
{
	return to_array(PG_GETARG_DATUM(0), INT4OID);
}

static void
check_list_size(uint64 size)
{
	if (size > MAX_LIST_BYTES)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("bitset has too many members for a list"),
				errdetail("A list takes at most %d bytes.", MAX_LIST_BYTES),
				errhint("Use bitset_members() to read them as rows."));
}

/* Counts a number and a comma for each range, at the pace of words instead of that of text. */
static uint64
least_list_size(BltValue *set)
{
	char digits[MAXINT8LEN + 1];
	uint64 size = 0;
	BltCursor cursor;
	const BltChunk *chunk = &cursor.chunk;

	for (blt_cursor_open(&cursor, set, BLT_FIRST_KEY); !blt_cursor_at_end(&cursor);
		 blt_cursor_next(&cursor))
	{
		int64 nearest_zero = chunk->key * BLT_CHUNK_IDS + (chunk->key < 0 ? UINT16_MAX : 0);
		uint64 ranges =
			chunk->form == BLT_CHUNK_FULL ? 0 : blt_chunk_count_ranges(chunk, UINT32_MAX);

		/* The first range may continue the last chunk's. */
		if (ranges > 1)
			size += (ranges - 1) * (pg_lltoa(nearest_zero, digits) + 1);
	}
	return size;
}

static void
append_item(StringInfo list, int64 low, int64 high)
{
	enlargeStringInfo(list, MAX_ITEM_BYTES);
	list->len += pg_lltoa(low, list->data + list->len);
	if (high > low)
	{
		list->data[list->len++] = '.';
		list->data[list->len++] = '.';
		list->len += pg_lltoa(high, list->data + list->len);
	}
}

PG_FUNCTION_INFO_V1(blt_bitset_to_list);
Datum
blt_bitset_to_list(PG_FUNCTION_ARGS)
{
	BltValue set = blt_whole_set(PG_GETARG_DATUM(0));
	BltMembers members;
	StringInfoData list;
	int64_t low;
	int64_t high;

	if (!blt_bitset_at_most(&set, MAX_LIST_BYTES / MAX_ITEM_BYTES))
		check_list_size(least_list_size(&set));
	initStringInfo(&list);
	appendStringInfoSpaces(&list, VARHDRSZ);
	appendStringInfoChar(&list, '{');
	blt_members_open(&members, &set, PG_INT64_MIN);
	for (bool first = true; blt_next_range(&members, &low, &high); first = false)
	{
		CHECK_FOR_INTERRUPTS();
		if (!first)
			appendStringInfoCharMacro(&list, ',');
		append_item(&list, low, high);
		check_list_size(list.len);
	}
	blt_check_set(&set);
	appendStringInfoChar(&list, '}');
	SET_VARSIZE(list.data, list.len);
	PG_RETURN_TEXT_P(list.data);
}
