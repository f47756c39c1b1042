/*
 * The plan node that probes runtime filters. In place of a sequential scan of a heap, it tests a
 * page at a time, ahead of the scan's conditions. Above any other node, it tests row by row.
 */
#ifndef BLT_PROBE_NODE_H
#define BLT_PROBE_NODE_H

#include "executor/page_scan.h"
#include "executor/runtime_probe.h"

typedef struct BltProbeNode
{
	CustomScanState node;
	BltRuntimeProbe *probes;
	int probe_count;
	BltRuntimeProbe **order; /* if it has a child: the best comes first */
	uint32 rows_read;
	bool may_skip_partition; /* until each filter has been compared with the partition's bounds */
	BltPageScan *pages;		 /* NULL if it has a child */
} BltProbeNode;

extern const CustomScanMethods blt_probe_methods;

#endif
