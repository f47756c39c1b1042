/* The module's entry, and the bloom type's SQL functions. */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/guc.h"

#include "compat/settings.h"
#include "core/bloom/bloom.h"
#include "core/simd.h"
#include "executor/stat_hooks.h"
#include "filter/overfull.h"
#include "filter/shape.h"
#include "filter/union.h"
#include "functions/call.h"
#include "functions/exports.h"
#include "functions/filters_off.h"
#include "index/am.h"
#include "keys/family.h"
#include "planner/planner.h"
#include "storage/cache.h"
#include "storage/result.h"
#include "storage/stored.h"

PG_MODULE_MAGIC;

BLT_EXPORT_FILTER(bloom, blt_layer_columns);
BLT_EXPORT_CAPACITY(bloom);
BLT_EXPORT_UNION(bloom);
BLT_EXPORT(bloom, add_each, &blt_bloom_type);

extern const BltProbeFunctions blt_cuckoo_probes;
extern const BltProbeFunctions blt_counting_bloom_probes;
extern const BltProbeFunctions blt_binary_fuse_probes;
extern const BltProbeFunctions blt_bitset_probes;
extern PGDLLEXPORT void _PG_init(void);

static bool enable_simd = true;

static void
assign_enable_simd(bool wanted, void *extra)
{
	blt_simd_enable(wanted);
}

static void
check_for_interrupts(void)
{
	CHECK_FOR_INTERRUPTS();
}

void
_PG_init(void)
{
	static const BltProbeFunctions *const probes[] = {
		&blt_bloom_probes,		 &blt_cuckoo_probes, &blt_counting_bloom_probes,
		&blt_binary_fuse_probes, &blt_bitset_probes, NULL};

	blt_yield_hook = check_for_interrupts;
	DefineCustomBoolVariable("bloomtype.enable_simd",
							 "Enables vector instructions where the CPU has them.", NULL,
							 &enable_simd, true, PGC_USERSET, 0, NULL, assign_enable_simd, NULL);
	blt_cache_init();
	blt_index_init();
	blt_planner_init(probes);
	blt_stat_init();
	blt_note_how_loaded();
	MarkGUCPrefixReserved("bloomtype");
}

PG_FUNCTION_INFO_V1(blt_bloom_size);
Datum
blt_bloom_size(PG_FUNCTION_ARGS)
{
	BltShape shape;

	if (PG_ARGISNULL(0) || PG_ARGISNULL(1))
		PG_RETURN_NULL();
	shape = blt_shape_arguments(fcinfo, 0, 2);
	if (shape.capacity > BLT_MAX_CAPACITY)
		ereport(
			ERROR, errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
			errmsg("cannot work out a size for a capacity over " UINT64_FORMAT, BLT_MAX_CAPACITY));
	PG_RETURN_INT64(blt_outside_size(&(BltFamily){0}, blt_bloom_type.body_size(&shape)));
}

PG_FUNCTION_INFO_V1(blt_bloom_intersection);
Datum
blt_bloom_intersection(PG_FUNCTION_ARGS)
{
	BltValue a;
	BltValue b;
	BltValue both;
	BltResult result;

	blt_open_whole(&blt_bloom_reader, PG_GETARG_DATUM(0), &a);
	blt_open_whole(&blt_bloom_reader, PG_GETARG_DATUM(1), &b);
	if (blt_families_clash(&a, &b))
		blt_refuse_pair(&blt_bloom_type, "intersect", &a, &b);

	/* An aggregate over no rows cannot know the shape that it was asked for. */
	if (!blt_same_geometry(&a, &b) || a.family.kind != b.family.kind)
	{
		bool a_is_empty = blt_is_empty(&blt_bloom_reader, &a);
		bool b_is_empty = blt_is_empty(&blt_bloom_reader, &b);

		if (a_is_empty && b_is_empty)
			return blt_union(fcinfo, &blt_bloom_type);
		if (a_is_empty || b_is_empty)
			return PG_GETARG_DATUM(a_is_empty ? 0 : 1);
		blt_refuse_pair(&blt_bloom_type, "intersect", &a, &b);
	}
	blt_result_init(&result, &blt_bloom_reader, &a.family);
	blt_result_check(&result, blt_bloom_intersect(&result.body, &a, &b), NULL);
	both = blt_result_view(&result);
	blt_warn_if_overfull(&blt_bloom_reader, &both, blt_warned_flag(fcinfo));
	return blt_result_datum(&result);
}

typedef struct ShardExtra
{
	BltHasher hasher;
	Oid key_type; /* whose family the hasher is set to */
} ShardExtra;

PG_FUNCTION_INFO_V1(blt_bloom_shard);
Datum
blt_bloom_shard(PG_FUNCTION_ARGS)
{
	FmgrInfo *function = fcinfo->flinfo;
	ShardExtra *extra = function->fn_extra;
	int32 shards = PG_GETARG_INT32(1);

	if (shards < 1)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("shards must be at least 1, not %d", shards));
	if (extra == NULL)
	{
		extra = MemoryContextAllocZero(function->fn_mcxt, sizeof(ShardExtra));
		blt_hasher_init(&extra->hasher, get_fn_expr_argtype(function, 0), PG_GET_COLLATION(), false,
						function->fn_mcxt);
		function->fn_extra = extra;
	}
	if (extra->key_type != PG_GETARG_OID(2) || !OidIsValid(extra->key_type))
	{
		BltFamily family;

		blt_family_of_type(PG_GETARG_OID(2), &family);
		blt_hasher_set_family(&extra->hasher, &family);
		extra->key_type = PG_GETARG_OID(2);
	}
	PG_RETURN_INT32(blt_shard(extra->hasher.hash(&extra->hasher, PG_GETARG_DATUM(0)), shards));
}
