/* Makes Datums of bitsets, and hides from output, order and hash that a set has two formats. */
#include "postgres.h"

#include "storage/bitset_datum.h"

#include "compat/server.h"
#include "storage/stored.h"

/* Sizes of format 1: up to the first, input always keeps that format; past the second, never. */
#define TINY_INPUT_BYTES 256
#define SMALL_INPUT_BYTES 16384

/* No B-tree entry is larger. */
#define INDEX_ENTRY_BYTES (BLCKSZ / 3)

void
blt_begin_set(BltResult *result)
{
	static const BltFamily numbers = {.kind = BLT_KIND_NUMBER};

	blt_result_init(result, &blt_bitset_reader, &numbers);
}

Datum
blt_end_set(BltResult *result, BltStatus status)
{
	blt_result_check(result, status,
					 "Keep one set for each range of ids, or use a bloom for scattered ids.");
	blt_write_version((uint8 *) result->varlena + VARHDRSZ, &blt_bitset_reader, result->body.bytes);
	return blt_result_datum(result);
}

Datum
blt_range_datum(int64 low, int64 high)
{
	BltResult result;

	blt_begin_set(&result);
	return blt_end_set(&result, blt_bitset_from_range(low, high, &result.body));
}

Datum
blt_combined_datum(BltBitsetOp op, BltValue *a, BltValue *b)
{
	BltResult result;
	BltStatus status;

	blt_begin_set(&result);
	status = blt_bitset_combine(op, a, b, &result.body);
	blt_check_set(a);
	blt_check_set(b);
	return blt_end_set(&result, status);
}

Datum
blt_copied_datum(const BltValue *set)
{
	BltResult result;

	blt_result_copy(&result, &blt_bitset_reader, &set->family, set);
	return blt_end_set(&result, BLT_OK);
}

Datum
blt_count_datum(BltBitsetCount count, const char *what)
{
	if (count.is_all || count.members > PG_INT64_MAX)
		ereport(ERROR, errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
				errmsg("%s of bitset is out of range for type bigint", what));
	return Int64GetDatum((int64) count.members);
}

BltValue
blt_whole_set(Datum datum)
{
	BltValue set;

	blt_open_whole(&blt_bitset_reader, datum, &set);
	return set;
}

BltValue
blt_set_metadata(Datum datum)
{
	BltValue set;

	blt_open_meta(&blt_bitset_reader, datum, &set);
	return set;
}

void
blt_check_set(BltValue *set)
{
	const char *phrase = set->fault;

	set->fault = NULL;
	blt_check_stored(&blt_bitset_reader, phrase);
}

static void
free_if_copy(struct varlena *value, Datum datum)
{
	if ((Pointer) value != DatumGetPointer(datum))
		pfree(value);
}

static bool
is_bitset(const struct varlena *value)
{
	return VARSIZE_ANY_EXHDR(value) >= BLT_HEADER_BYTES && *VARDATA_ANY(value) == BLT_TYPE_BITSET;
}

static bool
is_format2(const struct varlena *value)
{
	return is_bitset(value) && blt_is_stored_format((const uint8 *) VARDATA_ANY(value));
}

/*
 * Small input is stored as 0.1.0 stored it, because the server matches a query's constants with an
 * index's by their bytes. But a set that an index held in format 2 must fit it after a restore.
 */
static bool
prefers_format2(size_t format1_size, size_t format2_size)
{
	return format1_size > SMALL_INPUT_BYTES || format2_size < Min(format1_size, INDEX_ENTRY_BYTES);
}

/*
 * Format 2 of a dense set is a little the longer, which must not keep a dump from being restored.
 * So a set also stays as it came where that would pass the limit.
 */
Datum
blt_in_stored_format(struct varlena *value)
{
	BltValue set;
	BltResult result;

	if (!is_bitset(value) || VARSIZE_ANY_EXHDR(value) <= TINY_INPUT_BYTES)
		return PointerGetDatum(value);
	set = blt_whole_set(PointerGetDatum(value));
	blt_begin_set(&result);
	if (blt_bitset_to_format2(&set, &result.body) != BLT_OK ||
		!prefers_format2(VARSIZE_ANY_EXHDR(value), BLT_HEADER_BYTES + result.body.size))
	{
		pfree(result.varlena);
		return PointerGetDatum(value);
	}
	pfree(value);
	return blt_end_set(&result, BLT_OK);
}

struct varlena *
blt_in_format1(Datum datum)
{
	struct varlena *value = PG_DETOAST_DATUM_PACKED(datum);
	BltValue set;
	BltResult result;
	BltStatus status;

	if (!is_format2(value))
		return value;
	set = blt_whole_set(PointerGetDatum(value));
	blt_begin_set(&result);
	status = blt_bitset_to_format1(&set, &result.body);
	blt_check_set(&set);
	free_if_copy(value, datum);
	return (struct varlena *) DatumGetPointer(blt_end_set(&result, status));
}

Datum
blt_as_restored(Datum set)
{
	if (VARSIZE_ANY_EXHDR(DatumGetPointer(set)) >= INDEX_ENTRY_BYTES)
		return set;
	return blt_in_stored_format(blt_in_format1(set));
}

/* Enough of a value to hold a bitset's metadata. */
typedef struct Start
{
	struct varlena *bytes;
	size_t size; /* of the whole value */
} Start;

static Start
read_start(Datum datum)
{
	struct varlena *raw = (struct varlena *) DatumGetPointer(datum);

	if (VARATT_IS_EXTERNAL(raw) || VARATT_IS_COMPRESSED(raw))
		return (Start){PG_DETOAST_DATUM_SLICE(datum, 0, BLT_HEADER_BYTES + BLT_FORMAT2_META_BYTES),
					   blt_stored_size(datum)};
	return (Start){raw, VARSIZE_ANY_EXHDR(raw)};
}

/* A view of a bitset's metadata. A sort spares itself the checks, since it reads nothing more. */
static BltValue
metadata_in(Start start, Datum datum)
{
	if (start.size < BLT_HEADER_BYTES + BLT_FORMAT2_META_BYTES)
		return blt_whole_set(datum);
	return blt_view(&blt_bitset_reader, (const uint8 *) VARDATA_ANY(start.bytes) + BLT_HEADER_BYTES,
					start.size - BLT_HEADER_BYTES);
}

/* The order of two values if their starts decide it; else 0. */
static int
compare_starts(Datum a, Datum b)
{
	Start a_start = read_start(a);
	Start b_start = read_start(b);
	int order = (a_start.size > b_start.size) - (a_start.size < b_start.size);

	if (is_format2(a_start.bytes) || is_format2(b_start.bytes))
	{
		BltValue x = metadata_in(a_start, a);
		BltValue y = metadata_in(b_start, b);

		order = blt_bitset_compare_metas(&x, &y);
	}
	free_if_copy(a_start.bytes, a);
	free_if_copy(b_start.bytes, b);
	return order;
}

/* Equal sets mostly have equal bytes, which spares turning them into format 1. */
static int
compare_whole(struct varlena *a, struct varlena *b)
{
	struct varlena *x;
	struct varlena *y;
	int order;

	if (is_format2(a) && VARSIZE_ANY_EXHDR(a) == VARSIZE_ANY_EXHDR(b) &&
		memcmp(VARDATA_ANY(a), VARDATA_ANY(b), VARSIZE_ANY_EXHDR(a)) == 0)
		return 0;
	x = blt_in_format1(PointerGetDatum(a));
	y = blt_in_format1(PointerGetDatum(b));

	/* Only damage can make the sizes differ. */
	order = memcmp(VARDATA_ANY(x), VARDATA_ANY(y), Min(VARSIZE_ANY_EXHDR(x), VARSIZE_ANY_EXHDR(y)));
	free_if_copy(x, PointerGetDatum(a));
	free_if_copy(y, PointerGetDatum(b));
	return order;
}

int
blt_compare_values(Datum a, Datum b)
{
	int order = compare_starts(a, b);

	if (order == 0)
	{
		struct varlena *x = PG_DETOAST_DATUM_PACKED(a);
		struct varlena *y = PG_DETOAST_DATUM_PACKED(b);

		order = compare_whole(x, y);
		free_if_copy(x, a);
		free_if_copy(y, b);
	}
	return (order > 0) - (order < 0);
}
