/*
 * The values of a runtime filter's keys. The filter itself has only 64 bits of each key, which is
 * enough to test a row but not to search an index or a table's partitions. So while the keys are
 * few, the builder also keeps their values, and they go wherever the filter goes.
 */
#ifndef BLT_RUNTIME_KEY_VALUES_H
#define BLT_RUNTIME_KEY_VALUES_H

#include "lib/stringinfo.h"

#include "executor/runtime/row_key.h"
#include "filter/key_filter.h"

typedef struct BltKeyValues
{
	StringInfoData bytes; /* its data is NULL once there are too many */
	int room;			  /* for more keys */
	int *recent;		  /* where the last value that fell in each slot starts */
} BltKeyValues;

/* Begins to collect at most so many keys, in the current memory context. */
extern void blt_key_values_begin(BltKeyValues *values, int most_keys);
extern void blt_key_values_end(BltKeyValues *values);

/* Adds the key of this row, which came to these 64 bits. Most repeated keys are left out. */
extern void blt_key_values_add(BltKeyValues *values, const BltRowKey *key, ExprContext *context,
							   TupleTableSlot *row, int64 bits, size_t most_bytes);

/*
 * Returns the values in a filter that has them, with a Datum for each part of each key in turn. An
 * integer takes the length that "parts" gives it, and a key that does not fit that is left out. If
 * the first part is an integer, the keys are in its order.
 */
extern Datum *blt_read_key_values(const BltKeyFilter *filter, const BltKeyPart *parts,
								  int part_count, int *count);

/* Returns false if the integer does not fit a type of this length. */
static inline bool
blt_integer_datum(int64 integer, int length, Datum *datum)
{
	*datum = length == sizeof(int64) ? Int64GetDatum(integer) : Int32GetDatum((int32) integer);
	return blt_integer_key(*datum, length) == integer;
}

#endif
