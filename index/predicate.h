/* A scan's predicate locks under SERIALIZABLE. */
#ifndef BLT_INDEX_PREDICATE_H
#define BLT_INDEX_PREDICATE_H

#include "utils/snapshot.h"

#include "index/conditions.h"

/*
 * Takes locks with which every new row that meets the conditions conflicts. The conditions stand
 * with the rarest first. The scan reads the rows that it returns only after this.
 */
extern void blt_predicate_lock(Relation index, const BltConditions *conditions, Snapshot snapshot);

#endif
