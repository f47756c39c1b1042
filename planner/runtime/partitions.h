/* Finds the partitioned tables by whose bounds a runtime filter's keys can rule a scan out. */
#ifndef BLT_RUNTIME_PARTITIONS_PLANNING_H
#define BLT_RUNTIME_PARTITIONS_PLANNING_H

#include "nodes/pathnodes.h"

#include "executor/runtime/filter.h"

/* A statement's inheritance, by the child's index in the range table. It is filled in on demand. */
typedef struct BltPartitionParents
{
	PlannedStmt *statement;
	AppendRelInfo **links;

	/* The last question that was asked of a parent, which its next partition will ask again. */
	Oid asked[5];
	bool answer;
} BltPartitionParents;

/* Returns what BltPlacement.partitions should be, for a key that is over the scan's inputs. */
extern List *blt_partitions_by_key(BltPartitionParents *parents, const Scan *scan,
								   const BltKey *key);

#endif
