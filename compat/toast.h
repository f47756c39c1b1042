/* What differs between PostgreSQL's versions in reading a TOAST table. */
#ifndef BLT_COMPAT_TOAST_H
#define BLT_COMPAT_TOAST_H

#include "access/toast_internals.h"

/* Fills in the snapshot under which chunks are read. */
static inline void
blt_init_toast_snapshot(Snapshot snapshot)
{
#if PG_VERSION_NUM >= 180000
	*snapshot = *get_toast_snapshot();
#else
	init_toast_snapshot(snapshot);
#endif
}

#endif
