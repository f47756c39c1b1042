/* The plan node that builds runtime filters of the rows that pass through it. */
#ifndef BLT_BUILDER_NODE_H
#define BLT_BUILDER_NODE_H

#include "executor/runtime_source.h"

typedef struct BltBuilderNode
{
	CustomScanState node;
	BltRuntimeSource *sources;
	int source_count;
	bool is_building; /* until its child has given the last row */
} BltBuilderNode;

extern const CustomScanMethods blt_builder_methods;

/* How many builders this process has started: if that stands still, a plan has none. */
extern uint64 blt_builders_begun;

#endif
