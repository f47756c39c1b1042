/* Checking an index. Both functions raise XX002 at the first fault. */
#ifndef BLT_INDEX_CHECK_H
#define BLT_INDEX_CHECK_H

#include "utils/relcache.h"
#include "utils/snapshot.h"

/* Every page is sound, and is either free or in exactly one place; every run is in order. */
extern void blt_index_check_structure(Relation index);

/* A lookup finds each row that the snapshot sees, by each of its keys. No two share a unique one.
 */
extern void blt_index_check_rows(Relation table, Relation index, Snapshot snapshot);

#endif
