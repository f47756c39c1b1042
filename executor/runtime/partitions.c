/*
 * Compares a runtime filter's keys with the bounds of list and range partitions.
 *
 * The bounds come from the partitioned table that the query names, as they do for PostgreSQL's own
 * pruning. That table is locked already, and no other is touched.
 */
#include "postgres.h"

#include "executor/runtime/partitions.h"

#include "access/htup_details.h"
#include "access/parallel.h"
#include "access/table.h"
#include "access/xact.h"
#include "partitioning/partbounds.h"
#include "partitioning/partdesc.h"
#include "utils/partcache.h"
#include "utils/snapmgr.h"
#include "utils/syscache.h"

/* Might a key lie in the range that ends at the bound of this index? */
static bool
may_be_in_range(const BltKeyFilter *keys, const BltJoinKey *key, PartitionBoundInfo bounds,
				int upper, bool has_more_columns)
{
	int64 ends[2] = {PG_INT64_MIN, PG_INT64_MAX};

	for (int i = 0; i < 2; i++)
		if (bounds->kind[upper - 1 + i][0] == PARTITION_RANGE_DATUM_VALUE)
			ends[i] = blt_join_key(key, bounds->datums[upper - 1 + i][0]);

	/* An upper bound is exclusive, but a later column may be what excludes it. */
	if (!has_more_columns && bounds->kind[upper][0] == PARTITION_RANGE_DATUM_VALUE &&
		ends[1] > PG_INT64_MIN)
		ends[1]--;
	return blt_key_filter_overlaps(keys, ends[0], ends[1]);
}

/* A default partition, and one that has been detached since the query began, may have any key. */
static bool
may_have_key(const BltKeyFilter *keys, const BltJoinKey *key, Relation parent, Oid partition)
{
	PartitionDesc members = RelationGetPartitionDesc(parent, true);
	PartitionBoundInfo bounds = members->boundinfo;
	int member = 0;

	while (member < members->nparts && members->oids[member] != partition)
		member++;
	if (member == members->nparts || member == bounds->default_index)
		return true;
	for (int i = 0; i < bounds->nindexes; i++)
		if (bounds->indexes[i] == member &&
			(bounds->strategy == PARTITION_STRATEGY_LIST
				 ? blt_key_filter_has(keys, blt_join_key(key, bounds->datums[i][0]))
				 : may_be_in_range(keys, key, bounds, i,
								   RelationGetPartitionKey(parent)->partnatts > 1)))
			return true;
	return false;
}

/*
 * ATTACH PARTITION checks only the rows that are live, so an older snapshot may see deleted rows
 * that lie outside the bounds. Attaching writes the partition's row of pg_class, so the bounds hold
 * for any snapshot that can see that row.
 */
static bool
bounds_hold_for(Oid partition, Snapshot snapshot)
{
	HeapTuple row = SearchSysCache1(RELOID, ObjectIdGetDatum(partition));
	bool is_visible;

	if (!HeapTupleIsValid(row))
		elog(ERROR, "cache lookup failed for relation %u", partition);
	is_visible = TransactionIdIsCurrentTransactionId(HeapTupleHeaderGetXmin(row->t_data))
					 ? !IsolationUsesXactSnapshot()
					 : !XidInMVCCSnapshot(HeapTupleHeaderGetXmin(row->t_data), snapshot);
	ReleaseSysCache(row);
	return is_visible;
}

bool
blt_keys_rule_out_partition(const BltKeyFilter *keys, const BltJoinKey *key, const List *levels,
							const EState *executor)
{
	/* A worker takes for itself the locks that its leader holds. */
	const LOCKMODE lock = IsParallelWorker() ? AccessShareLock : NoLock;
	bool is_ruled_out = false;

	for (int i = 0; i < list_length(levels) && !is_ruled_out; i += 2)
	{
		const Oid partition = list_nth_oid(levels, i);
		Relation parent = table_open(list_nth_oid(levels, i + 1), lock);

		is_ruled_out = !may_have_key(keys, key, parent, partition) &&
					   bounds_hold_for(partition, executor->es_snapshot);
		table_close(parent, NoLock);
	}
	return is_ruled_out;
}
