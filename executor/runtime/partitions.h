/* Tells from a runtime filter's keys that a partition has no row that could join. */
#ifndef BLT_RUNTIME_PARTITIONS_H
#define BLT_RUNTIME_PARTITIONS_H

#include "nodes/execnodes.h"

#include "filter/key_filter.h"
#include "keys/join_key.h"

/*
 * "levels" are a placement's partitions, and "key" says how a partition key's value becomes a key
 * of the filter.
 */
extern bool blt_keys_rule_out_partition(const BltKeyFilter *keys, const BltJoinKey *key,
										const List *levels, const EState *executor);

#endif
