/*
 * The SQL functions that add keys to a filter and remove them. Where nothing changes they return
 * the very Datum that they were given, which an UPDATE does not store again.
 */
#ifndef BLT_EDIT_H
#define BLT_EDIT_H

#include "core/filter.h"
#include "pg/compat.h"

extern Datum blt_add(FunctionCallInfo fcinfo, const BltFilterType *type);
extern Datum blt_add_all(FunctionCallInfo fcinfo, const BltFilterType *type);
extern Datum blt_add_each(FunctionCallInfo fcinfo, const BltFilterType *type);
extern Datum blt_remove(FunctionCallInfo fcinfo, const BltFilterType *type);
extern Datum blt_remove_all(FunctionCallInfo fcinfo, const BltFilterType *type);

#endif
