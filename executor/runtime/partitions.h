/* Tells from a runtime filter's keys that a partition has no row that could join. */
#ifndef BLT_RUNTIME_PARTITIONS_H
#define BLT_RUNTIME_PARTITIONS_H

#include "executor/runtime/filter_state.h"

/* "levels" are a placement's partitions, and "part" is its key. */
extern bool blt_keys_rule_out_partition(BltKnownKeys *known, const BltKeyPart *part,
										const List *levels, const EState *executor);

#endif
