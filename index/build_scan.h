/* Reading a table for a new index, with parallel workers where a B-tree's build would have them. */
#ifndef BLT_INDEX_BUILD_SCAN_H
#define BLT_INDEX_BUILD_SCAN_H

#include "nodes/execnodes.h"

#include "index/meta.h"
#include "index/sorter.h"

typedef struct BltBuildCounts
{
	double table_rows;
	double indexed_rows; /* fewer, if the index is partial */
	uint64 entries;
	uint64 keys; /* that must be unique */
} BltBuildCounts;

/*
 * Adds the entries of all rows to the sorter, and returns how many there were. If info->ii_Unique,
 * "keys" also gets an entry for each live row whose key must be unique.
 */
extern BltBuildCounts blt_build_scan(Relation table, Relation index, IndexInfo *info,
									 BltLayout layout, BltSorter *sorter, BltSorter *keys);

#endif
