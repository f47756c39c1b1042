/* What bloomtype_index_info and bloomtype_index_check do for a sliced index. */
#ifndef BLT_SLICED_CHECK_H
#define BLT_SLICED_CHECK_H

#include "access/htup.h"
#include "utils/relcache.h"
#include "utils/snapshot.h"

extern bool blt_is_sliced_index(Relation index);

/* Makes the row that bloomtype_index_info returns. */
extern HeapTuple blt_sliced_describe(Relation index, TupleDesc columns);

/*
 * Raises XX002 unless every page in use is sound, and the index has each layer of each row that the
 * snapshot sees, bit for bit.
 */
extern void blt_sliced_check(Relation table, Relation index, Snapshot snapshot);

#endif
