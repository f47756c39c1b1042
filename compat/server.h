/* What differs between PostgreSQL 14 and 18 for most files of the extension. */
#ifndef BLT_COMPAT_SERVER_H
#define BLT_COMPAT_SERVER_H

#include "fmgr.h"

#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#else
/* Earlier servers have no soft errors. */
#define ereturn(context, result, ...) ereport(ERROR, __VA_ARGS__)
#endif

#endif
