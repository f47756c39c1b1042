/*
 * The SQL functions that add keys to a filter and remove them. Where nothing changes they return
 * the very Datum that they were given, which an UPDATE does not store again.
 */
#ifndef BLT_FUNCTIONS_EDIT_H
#define BLT_FUNCTIONS_EDIT_H

#include "compat/server.h"
#include "core/filter.h"

extern Datum blt_add(FunctionCallInfo fcinfo, const BltFilterType *type);
extern Datum blt_add_all(FunctionCallInfo fcinfo, const BltFilterType *type);
extern Datum blt_add_each(FunctionCallInfo fcinfo, const BltFilterType *type);
extern Datum blt_remove(FunctionCallInfo fcinfo, const BltFilterType *type);
extern Datum blt_remove_all(FunctionCallInfo fcinfo, const BltFilterType *type);

#endif
