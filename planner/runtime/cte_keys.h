/*
 * Finds the keys by which a CTE can be filtered. All of its readers share its rows, so a row can be
 * removed only if none of them would join it. The CTE's filter therefore has the union of their
 * joins' keys. Most of those joins have not yet run when the CTE does, so the filter is built from
 * copies of their build sides.
 */
#ifndef BLT_RUNTIME_CTE_KEYS_H
#define BLT_RUNTIME_CTE_KEYS_H

#include "executor/runtime/filter.h"

/* A scan of a CTE whose rows a filter of one column may remove. */
typedef struct BltCteReader
{
	const CteScan *scan;
	BltRuntimeFilter filter; /* without its placements */
	BltKey key;				 /* over the output of the CTE's plan */
} BltCteReader;

/*
 * Returns, for each of the CTE's scans, a reader that has the same key as this one, or NIL if some
 * scan has none. "scans" has every CteScan of the statement.
 */
extern List *blt_readers_with_key(const BltCteReader *first, List *readers, List *scans);

/* Could a copy of this plan run beside it? */
extern bool blt_may_copy_plan(Plan *plan);

/* Gives the filter its key, and an input that has the keys of all of these readers' filters. */
extern void blt_unite_keys(BltRuntimeFilter *filter, List *readers);

#endif
