/*
 * The builder node, which builds runtime filters from the rows that pass through it. Its
 * custom_private holds the packed filters.
 */
#ifndef BLT_RUNTIME_BUILDER_NODE_H
#define BLT_RUNTIME_BUILDER_NODE_H

#include "executor/runtime/filter_state.h"
#include "executor/runtime/rows_ahead.h"

typedef struct BltBuilderNode
{
	CustomScanState node;
	BltRuntimeFilterState *filters;
	int filter_count;
	bool is_building;			   /* until its child has given the last row */
	HashJoinState *restarted_join; /* see executor/foreign/restart.h; NULL if it may not be */

	/* These are for a builder that reads ahead. */
	BltRowsAhead *ahead;
	bool is_started;
	bool has_ended; /* its child has */

	/* It computes these keys for the Hash above it too, and sets these parameters to them. */
	List *computed_keys;
	List *params;
	ExprContext *param_context;
} BltBuilderNode;

extern const CustomScanMethods blt_builder_methods;

#endif
