/* The btree and hash operator classes of all types: by size, then by bytes. */
#include "postgres.h"

#include "common/hashfn.h"

#include "compat/server.h"
#include "storage/bitset_datum.h"

static int
compare(FunctionCallInfo fcinfo)
{
	return blt_compare_values(PG_GETARG_DATUM(0), PG_GETARG_DATUM(1));
}

#define DEFINE_COMPARISON(name, result)                                                            \
	PG_FUNCTION_INFO_V1(name);                                                                     \
	Datum name(PG_FUNCTION_ARGS)                                                                   \
	{                                                                                              \
		return result;                                                                             \
	}                                                                                              \
	extern int blt_no_such_variable

DEFINE_COMPARISON(blt_cmp, Int32GetDatum(compare(fcinfo)));
DEFINE_COMPARISON(blt_eq, BoolGetDatum(compare(fcinfo) == 0));
DEFINE_COMPARISON(blt_ne, BoolGetDatum(compare(fcinfo) != 0));
DEFINE_COMPARISON(blt_lt, BoolGetDatum(compare(fcinfo) < 0));
DEFINE_COMPARISON(blt_le, BoolGetDatum(compare(fcinfo) <= 0));
DEFINE_COMPARISON(blt_gt, BoolGetDatum(compare(fcinfo) > 0));
DEFINE_COMPARISON(blt_ge, BoolGetDatum(compare(fcinfo) >= 0));

static uint64
hash_value(FunctionCallInfo fcinfo, uint64 seed)
{
	bytea *value = blt_in_format1(PG_GETARG_DATUM(0));
	uint64 hash = hash_bytes_extended((const unsigned char *) VARDATA_ANY(value),
									  VARSIZE_ANY_EXHDR(value), seed);

	PG_FREE_IF_COPY(value, 0);
	return hash;
}

PG_FUNCTION_INFO_V1(blt_hash_value);
Datum
blt_hash_value(PG_FUNCTION_ARGS)
{
	PG_RETURN_UINT32((uint32) hash_value(fcinfo, 0));
}

PG_FUNCTION_INFO_V1(blt_hash_value_extended);
Datum
blt_hash_value_extended(PG_FUNCTION_ARGS)
{
	PG_RETURN_UINT64(hash_value(fcinfo, PG_GETARG_INT64(1)));
}
