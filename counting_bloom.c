/* The counting_bloom type's SQL functions. */
#include "postgres.h"

#include "core/bloom/bloom.h"
#include "core/bloom/counters.h"
#include "filter/overfull.h"
#include "functions/call.h"
#include "functions/exports.h"
#include "storage/result.h"
#include "storage/stored.h"

BLT_EXPORT_FILTER(counting_bloom, blt_layer_columns);
BLT_EXPORT_CAPACITY(counting_bloom);
BLT_EXPORT_COPIES(counting_bloom);
BLT_EXPORT_UNION(counting_bloom);

PG_FUNCTION_INFO_V1(blt_counting_bloom_to_bloom);
Datum
blt_counting_bloom_to_bloom(PG_FUNCTION_ARGS)
{
	BltValue counters;
	BltValue bits;
	BltResult result;

	blt_open_whole(&blt_counting_bloom_reader, PG_GETARG_DATUM(0), &counters);
	blt_result_init(&result, &blt_bloom_reader, &counters.family);
	blt_result_check(&result, blt_counters_to_bloom(&result.body, &counters), NULL);
	bits = blt_result_view(&result);
	blt_warn_if_overfull(&blt_bloom_reader, &bits, blt_warned_flag(fcinfo));
	return blt_result_datum(&result);
}
