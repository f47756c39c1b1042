/* A scan's predicate locks under SERIALIZABLE. */
#ifndef BLT_INDEX_PREDICATE_H
#define BLT_INDEX_PREDICATE_H

#include "utils/snapshot.h"

#include "index/conditions.h"

/* Takes locks that every new row which meets the conditions conflicts with. Call it before reading.
 */
extern void blt_predicate_lock(Relation index, const BltConditions *conditions, Snapshot snapshot);

#endif
