/* Keeps the recheck of a row from taking time in proportion to a list of keys. */
#ifndef BLT_INDEX_RECHECK_H
#define BLT_INDEX_RECHECK_H

#include "access/amapi.h"

/* Installs the executor's hook. */
extern void blt_recheck_init(void);

/* Does the same for the library's other access method, which is known by its ambuild. */
extern void blt_recheck_serve(ambuild_function build);

#endif
