/* The binary_fuse type's SQL functions. */
#include "postgres.h"

#include "core/fuse/fuse.h"
#include "functions/exports.h"

/* The fingerprint width, then slots, load, and the slots of a segment. */
static void
array_columns(const BltValue *value, Datum *columns)
{
	BltFuse fuse = blt_fuse_of(value->meta);
	uint64 slots = blt_fuse_slot_count(&fuse);
	uint64 keys = blt_load32(value->meta + BLT_FUSE_AT_KEYS);

	columns[0] = Int32GetDatum(fuse.fingerprint_bits);
	columns[1] = Int64GetDatum(slots);
	columns[2] = Float8GetDatum(slots == 0 ? 0 : (double) keys / slots);
	columns[3] = Int32GetDatum(fuse.segment_length);
}

BLT_EXPORT_FILTER(binary_fuse, array_columns);
