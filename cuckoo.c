/* The cuckoo type's SQL functions. */
#include "postgres.h"

#include "core/cuckoo/cuckoo.h"
#include "functions/exports.h"

/* The first layer's fingerprint width, then slots, load, and fingerprints with further copies. */
static void
table_columns(const BltValue *value, Datum *columns)
{
	uint64 slots = 0;
	uint64 occupied = 0;

	for (size_t i = 0; i < blt_table_count(value); i++)
	{
		BltTable table = blt_table(value, i);

		slots += (uint64) table.buckets * BLT_SLOTS;
		occupied += table.occupied;
	}
	columns[0] = Int32GetDatum(blt_table(value, 0).bits);
	columns[1] = Int64GetDatum(slots);
	columns[2] = Float8GetDatum((double) occupied / slots);
	columns[3] = Int64GetDatum(blt_repeat_count(value));
}

BLT_EXPORT_FILTER(cuckoo, table_columns);
BLT_EXPORT_CAPACITY(cuckoo);
BLT_EXPORT_COPIES(cuckoo);
