/* The SQL functions that describe a filter: T_cardinality, T_fpr and T_info. */
#include "postgres.h"

#include "functions/info.h"

#include <math.h>

#include "access/htup_details.h"
#include "funcapi.h"
#include "utils/builtins.h"

#include "core/bloom/layers.h"
#include "filter/shape.h"
#include "keys/family.h"
#include "storage/stored.h"

#define SHARED_COLUMNS 7

static BltStats
read_stats(FunctionCallInfo fcinfo, const BltReader *reader, BltValue *value)
{
	BltStats stats;

	blt_open_meta(reader, PG_GETARG_DATUM(0), value);
	reader->stats(value, &stats);
	return stats;
}

Datum
blt_cardinality(FunctionCallInfo fcinfo, const BltReader *reader)
{
	BltValue value;

	PG_RETURN_INT64(llround(read_stats(fcinfo, reader, &value).cardinality));
}

Datum
blt_fpr(FunctionCallInfo fcinfo, const BltReader *reader)
{
	BltValue value;

	PG_RETURN_FLOAT8(read_stats(fcinfo, reader, &value).fpr);
}

Datum
blt_info(FunctionCallInfo fcinfo, const BltReader *reader, BltOwnColumns own_columns)
{
	BltValue value;
	BltStats stats = read_stats(fcinfo, reader, &value);
	Datum values[SHARED_COLUMNS + BLT_OWN_COLUMNS] = {
		CStringGetTextDatum(blt_family_name(&value.family)),
		Float8GetDatum(stats.target_fpr),
		Int64GetDatum(stats.capacity),
		Int64GetDatum(llround(stats.cardinality)),
		Float8GetDatum(stats.fpr),
		Int64GetDatum(blt_outside_size(&value.family, value.size)),
		Int32GetDatum(stats.layers)};
	bool nulls[lengthof(values)] = {value.family.kind == BLT_KIND_NONE};
	TupleDesc columns;

	own_columns(&value, values + SHARED_COLUMNS);
	get_call_result_type(fcinfo, NULL, &columns);
	return HeapTupleGetDatum(heap_form_tuple(BlessTupleDesc(columns), values, nulls));
}

void
blt_layer_columns(const BltValue *value, Datum *columns)
{
	BltLayer first = blt_layer(value, 0);
	uint64 cells = 0;
	uint64 in_use = 0;

	for (size_t i = 0; i < blt_layer_count(value); i++)
	{
		BltLayer layer = blt_layer(value, i);

		cells += (uint64) layer.blocks * BLT_BLOCK_BITS;
		in_use += layer.tally.set_bits;
	}
	columns[0] = CStringGetTextDatum(blt_layout_name(first.layout));
	columns[1] = Int32GetDatum(first.probes);
	columns[2] = Int64GetDatum(cells);
	columns[3] = Float8GetDatum((double) in_use / cells);
}
