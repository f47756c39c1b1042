/* Checks a filter's rate, capacity and layout, and words the errors about them. */
#include "postgres.h"

#include "filter/shape.h"

#include <math.h>

#include "utils/builtins.h"

#include "keys/family.h"
#include "storage/result.h"

static const char *const layout_names[] = {
	[BLT_LAYOUT_BLOCKED] = "blocked",
	[BLT_LAYOUT_CLASSIC] = "classic",
	[BLT_LAYOUT_PARQUET] = "parquet",
};

const char *
blt_layout_name(BltLayout layout)
{
	Assert(layout != BLT_LAYOUT_DEFAULT && layout < lengthof(layout_names));
	return layout_names[layout];
}

/* Gives BLT_LAYOUT_DEFAULT for an unknown name. */
static BltLayout
find_layout(const text *name)
{
	size_t length = VARSIZE_ANY_EXHDR(name);

	for (BltLayout layout = BLT_LAYOUT_BLOCKED; layout <= BLT_LAYOUT_PARQUET; layout++)
		if (length == strlen(layout_names[layout]) &&
			pg_strncasecmp(VARDATA_ANY(name), layout_names[layout], length) == 0)
			return layout;
	return BLT_LAYOUT_DEFAULT;
}

BltLayout
blt_parse_layout(const text *name)
{
	BltLayout layout = find_layout(name);

	if (layout != BLT_LAYOUT_DEFAULT)
		return layout;
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("unrecognized layout \"%s\"", text_to_cstring(name)),
			errhint("Use \"blocked\", \"classic\" or \"parquet\"."));
}

static bool
is_valid_fpr(double fpr)
{
	return fpr >= BLT_MIN_FPR && fpr <= BLT_MAX_FPR;
}

double
blt_checked_fpr(double fpr)
{
	if (is_valid_fpr(fpr))
		return fpr;
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("fpr must be from 1e-9 to 0.5, not %.15g", fpr),
			fpr > 1 && fpr <= BLT_MAX_CAPACITY && fpr == floor(fpr)
				? errhint("If that is the capacity, give the false-positive rate before it: "
						  "0.01, %.0f.",
						  fpr)
				: errhint("It is the false-positive rate, as a fraction: 0.01 is 1%%."));
}

uint64
blt_checked_capacity(int64 capacity)
{
	if (capacity < 1)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("capacity must be at least 1, not " INT64_FORMAT, capacity));
	return capacity;
}

BltShape
blt_shape_or_defaults(const BltFilterType *type, NullableDatum fpr, NullableDatum capacity,
					  NullableDatum layout)
{
	BltShape shape = BLT_DEFAULT_SHAPE;

	if (!fpr.isnull && is_valid_fpr(DatumGetFloat8(fpr.value)))
		shape.fpr = DatumGetFloat8(fpr.value);
	if (!layout.isnull)
		shape.layout = find_layout(DatumGetTextPP(layout.value));
	if (!capacity.isnull && DatumGetInt64(capacity.value) >= 1)
		shape.capacity = DatumGetInt64(capacity.value);
	if (!blt_shape_fits(type, &shape))
		shape.capacity = BLT_DEFAULT_CAPACITY;
	return shape;
}

static uint64
outside_size(const BltFilterType *type, const BltShape *shape)
{
	return blt_outside_size(&(BltFamily){0}, type->body_size(shape));
}

bool
blt_shape_fits(const BltFilterType *type, const BltShape *shape)
{
	return shape->capacity <= BLT_MAX_CAPACITY && outside_size(type, shape) <= BLT_MAX_VALUE_BYTES;
}

void
blt_check_shape_fits(const BltFilterType *type, const BltShape *shape)
{
	if (shape->capacity > BLT_MAX_CAPACITY)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("capacity " UINT64_FORMAT " is too large for a value of at most %d bytes",
					   shape->capacity, BLT_MAX_VALUE_BYTES),
				errhint(BLT_SHARD_HINT));
	if (!blt_shape_fits(type, shape))
		blt_refuse_size(type->reader, outside_size(type, shape), BLT_SHARD_HINT);
}

static const char *
describe(const BltFilterType *type, const BltValue *value)
{
	BltStats stats;

	type->reader->stats(value, &stats);
	return psprintf("%s keys, fpr %g, capacity " UINT64_FORMAT ", layout %s and %u layer%s",
					blt_family_name(&value->family), stats.target_fpr, stats.capacity,
					blt_layout_name(type->layout(value)), stats.layers,
					stats.layers == 1 ? "" : "s");
}

void
blt_refuse_pair(const BltFilterType *type, const char *verb, const BltValue *a, const BltValue *b)
{
	bool same_family = blt_same_family(&a->family, &b->family);

	ereport(
		ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
		errmsg("cannot %s filters of different %s", verb, same_family ? "shapes" : "key families"),
		errdetail("One has %s; the other has %s.", describe(type, a), describe(type, b)),
		same_family ? errhint("Build both with the same explicit fpr and capacity, with room "
							  "for all their keys.")
					: errhint("Cast the keys to one type where the filters are built."));
}
