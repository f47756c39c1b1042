/*
 * Gives runtime filters to postgres_fdw's scans. Filters are chosen on the finished plan, by when a
 * scan's SQL has been written. So this notes what the wrapper was asked, and for a scan that gets a
 * filter it asks again, with more conditions.
 */
#ifndef BLT_FOREIGN_SCANS_H
#define BLT_FOREIGN_SCANS_H

#include "nodes/pathnodes.h"

#include "planner/foreign/conditions.h"

/* What is noted for the statement that is being planned. It starts out zeroed. */
typedef struct BltForeignScans
{
	HTAB *notes; /* by ForeignScan; NULL if there is none */
	bool has_sought_bloom;
	BltBloomObjects bloom;
} BltForeignScans;

/* If the table may be sent filters, this sees that any plan that is made for it will be noted. */
extern void blt_note_foreign_table(BltForeignScans *scans, RelOptInfo *table);

/* Is the node a scan of one foreign table that may be sent filters? */
extern bool blt_is_noted_scan(const BltForeignScans *scans, const Plan *node);

/*
 * Says in which forms the placement's key can go to the scan at its node. The scan has been noted,
 * and the key is one of its columns.
 */
extern void blt_find_sending(BltForeignScans *scans, BltPlacement *placement);

/* Packs each sent placement into its filter, and gives its scan the conditions for it. */
extern void blt_add_sent_conditions(PlannedStmt *statement, BltForeignScans *scans, List *filters);

#endif
