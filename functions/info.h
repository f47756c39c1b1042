/* The SQL functions that describe a filter. They read only its metadata. */
#ifndef BLT_FUNCTIONS_INFO_H
#define BLT_FUNCTIONS_INFO_H

#include "compat/server.h"
#include "core/value.h"

/* Writes the columns of T_info that are the type's own, at most this many. */
#define BLT_OWN_COLUMNS 4
typedef void (*BltOwnColumns)(const BltValue *value, Datum *columns);

extern Datum blt_cardinality(FunctionCallInfo fcinfo, const BltReader *reader);
extern Datum blt_fpr(FunctionCallInfo fcinfo, const BltReader *reader);
extern Datum blt_info(FunctionCallInfo fcinfo, const BltReader *reader, BltOwnColumns own_columns);

/* Those of bloom and counting_bloom: the first layer's layout and hashes, then cells and fill. */
extern void blt_layer_columns(const BltValue *value, Datum *columns);

#endif
