/*
 * How a scan gets a filter. There are three sources: a SQL expression (expression_filter.h), a join
 * (runtime/placement_state.h), and one of the scan's own conditions (condition_filter.h).
 */
#ifndef BLT_SCAN_FILTER_H
#define BLT_SCAN_FILTER_H

#include "executor/page_keys.h"

/* Only a filter that is ready may remove a row. */
typedef enum BltFilterState
{
	BLT_FILTER_PENDING,
	BLT_FILTER_READY,
	BLT_FILTER_ABANDONED
} BltFilterState;

typedef struct BltScanFilter
{
	/* The scan asks this before each page, with the number of rows that it would be given. */
	BltFilterState (*state)(struct BltScanFilter *filter, size_t rows);

	/* This leaves only the rows that pass. It may allocate in the current memory context. */
	void (*probe_page)(struct BltScanFilter *filter, BltPageRows *rows);

	/* The share of its rows that it has passed lately, which the scan keeps. */
	float pass_rate;
	/* It has tested the current page, which the scan keeps too. */
	bool has_tested_page;
	/* What it takes to test a row, where a bit of a small bitmap takes 1. */
	float cost;
} BltScanFilter;

/* Does it remove more rows than the other for what it costs? */
static inline bool
blt_filter_goes_first(const BltScanFilter *filter, const BltScanFilter *other)
{
	return (1 - filter->pass_rate) * other->cost > (1 - other->pass_rate) * filter->cost;
}

#endif
