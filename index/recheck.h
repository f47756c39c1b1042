/* Finds a statement's index scans, and keeps their rechecks from going through long lists. */
#ifndef BLT_INDEX_RECHECK_H
#define BLT_INDEX_RECHECK_H

#include "access/amapi.h"

/* Installs the executor's hook. */
extern void blt_recheck_init(void);

/* Has that hook serve the library's other access method too, which is known by its ambuild. */
extern void blt_recheck_serve(ambuild_function build);

#endif
