/* What differs between PostgreSQL 14 and 18 for the row estimates of SQL probes. */
#ifndef BLT_COMPAT_ESTIMATES_H
#define BLT_COMPAT_ESTIMATES_H

#include "nodes/pathnodes.h"

/* Returns the relids of a query's topmost join. From PostgreSQL 16, they include outer joins. */
static inline Relids
blt_all_query_rels(const PlannerInfo *root)
{
#if PG_VERSION_NUM >= 160000
	return root->all_query_rels;
#else
	return root->all_baserels;
#endif
}

#endif
