/* What differs between PostgreSQL 14 and 18 for the index's scans, costs, VACUUM and file. */
#ifndef BLT_COMPAT_INDEX_API_H
#define BLT_COMPAT_INDEX_API_H

#include "access/genam.h"
#include "access/relscan.h"
#include "commands/vacuum.h"
#include "pgstat.h"
#include "storage/bufmgr.h"
#include "utils/rel.h"
#include "utils/selfuncs.h"
#include "utils/snapmgr.h"

/* A page that smgrextend can write. From PostgreSQL 16 on it must be aligned for direct I/O. */
#if PG_VERSION_NUM >= 160000
typedef PGIOAlignedBlock BltFileBlock;
#else
typedef PGAlignedBlock BltFileBlock;
#endif

/* Counts a scan in the statistics, and from PostgreSQL 18 on in EXPLAIN's "Index Searches". */
static inline void
blt_count_index_search(IndexScanDesc descriptor)
{
	pgstat_count_index_scan(descriptor->indexRelation);
#if PG_VERSION_NUM >= 180000
	if (descriptor->instrument != NULL)
		descriptor->instrument->nsearches++;
#endif
}

/*
 * Raises "snapshot too old" if old_snapshot_threshold has passed for the scan's snapshot, and this
 * block of the index has changed since. PostgreSQL 17 removed the setting.
 */
static inline void
blt_test_for_old_snapshot(IndexScanDesc descriptor, BlockNumber block)
{
#if PG_VERSION_NUM < 170000
	Buffer buffer;

	if (old_snapshot_threshold < 0)
		return;
	buffer = ReadBuffer(descriptor->indexRelation, block);
	LockBuffer(buffer, BUFFER_LOCK_SHARE);
	TestForOldSnapshot(descriptor->xs_snapshot, descriptor->indexRelation, BufferGetPage(buffer));
	UnlockReleaseBuffer(buffer);
#endif
}

/* Sleeps if VACUUM's cost limit asks for it, and lets the command be cancelled. */
static inline void
blt_vacuum_delay_point(void)
{
#if PG_VERSION_NUM >= 180000
	vacuum_delay_point(false);
#else
	vacuum_delay_point();
#endif
}

/* The planner's guess at an array's length. From PostgreSQL 17 on it consults statistics. */
static inline double
blt_estimate_array_length(PlannerInfo *root, Node *array)
{
#if PG_VERSION_NUM >= 170000
	return estimate_array_length(root, array);
#else
	return estimate_array_length(array);
#endif
}

#endif
