/*
 * Gives a runtime filter's keys to PostgreSQL's own partition pruning: each value if the filter has
 * them, and else the range of its integers.
 *
 * The bounds come from the partitioned table that the query names. That table is locked already,
 * and no other is touched.
 */
#include "postgres.h"

#include "executor/runtime/partitions.h"

#include "access/hash.h"
#include "access/htup_details.h"
#include "access/parallel.h"
#include "access/table.h"
#include "access/xact.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "partitioning/partbounds.h"
#include "partitioning/partdesc.h"
#include "partitioning/partprune.h"
#include "utils/builtins.h"
#include "utils/partcache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"
#include "utils/syscache.h"

/* The partitions of one table that the keys rule out, in order of OID. */
typedef struct PrunedTable
{
	Oid table;
	int count;
	Oid partitions[FLEXIBLE_ARRAY_MEMBER];
} PrunedTable;

/* One comparison of the first partition key with a constant, and all that pruning needs for it. */
typedef struct Pruning
{
	PartitionPruneContext context;
	PartitionPruneStepOp step;
	List *steps;
	Const constant;
} Pruning;

static void
begin_pruning(Pruning *pruning, PartitionKey key, PartitionDesc members)
{
	*pruning = (Pruning){.context = {.strategy = key->strategy,
									 .partnatts = key->partnatts,
									 .nparts = members->nparts,
									 .boundinfo = members->boundinfo,
									 .partcollation = key->partcollation,
									 .partsupfunc = key->partsupfunc,
									 .stepcmpfuncs = palloc0(key->partnatts * sizeof(FmgrInfo)),
									 .ppccontext = CurrentMemoryContext},
						 .step = {.step.type = T_PartitionPruneStepOp,
								  .exprs = list_make1(&pruning->constant),
								  .cmpfns = list_make1_oid(key->partsupfunc->fn_oid)},
						 .steps = list_make1(&pruning->step),
						 .constant.xpr.type = T_Const};
}

static Bitmapset *
matching_partitions(Pruning *pruning, StrategyNumber strategy, Datum value)
{
	pruning->step.opstrategy = strategy;
	pruning->constant.constvalue = value;
	return get_matching_partitions(&pruning->context, pruning->steps);
}

/* Returns the indexes of the partitions that may have a key. */
static Bitmapset *
find_needed(const BltKeyFilter *keys, BltKeyPart part, PartitionKey key, PartitionDesc members)
{
	Bitmapset *needed = NULL;
	Pruning pruning;
	Datum *values;
	Datum end;
	int count;

	begin_pruning(&pruning, key, members);
	part.key.length = key->parttyplen[0];
	if (!keys->has_values)
	{
		needed = bms_add_range(NULL, 0, members->nparts - 1);
		if (part.key.hash != NULL || key->strategy == PARTITION_STRATEGY_HASH ||
			!blt_is_ordered_as_integer(key->partopcintype[0], key->partopfamily[0]))
			return needed;
		if (blt_integer_datum(keys->least, part.key.length, &end))
			needed = bms_int_members(
				needed, matching_partitions(&pruning, BTGreaterEqualStrategyNumber, end));
		if (blt_integer_datum(keys->greatest, part.key.length, &end))
			needed = bms_int_members(needed,
									 matching_partitions(&pruning, BTLessEqualStrategyNumber, end));
		return needed;
	}
	values = blt_read_key_values(keys, &part, 1, &count);
	for (int i = 0; i < count && bms_num_members(needed) < members->nparts; i++)
	{
		needed = bms_join(needed, matching_partitions(&pruning,
													  key->strategy == PARTITION_STRATEGY_HASH
														  ? HTEqualStrategyNumber
														  : BTEqualStrategyNumber,
													  values[i]));
		CHECK_FOR_INTERRUPTS();
	}
	return needed;
}

/*
 * ATTACH PARTITION checks only the rows that are live, so an older snapshot may see deleted rows
 * that lie outside the bounds. Attaching writes the partition's row of pg_class, so the bounds hold
 * for any snapshot that can see that row. A cursor's may be older than its own transaction's write.
 */
static bool
bounds_hold_for(Oid partition, Snapshot snapshot)
{
	HeapTuple row = SearchSysCache1(RELOID, ObjectIdGetDatum(partition));
	TransactionId writer;
	bool is_seen;

	if (!HeapTupleIsValid(row))
		return false;
	writer = HeapTupleHeaderGetXmin(row->t_data);
	if (TransactionIdIsCurrentTransactionId(writer))
		is_seen =
			!IsolationUsesXactSnapshot() && HeapTupleHeaderGetCmin(row->t_data) < snapshot->curcid;
	else
		is_seen = !XidInMVCCSnapshot(writer, snapshot);
	ReleaseSysCache(row);
	return is_seen;
}

/*
 * A default partition's bounds are those of all the others, and it may have had their keys before.
 */
static PrunedTable *
prune(Relation table, const BltKeyFilter *keys, const BltKeyPart *part, const EState *executor)
{
	PartitionDirectory directory = CreatePartitionDirectory(CurrentMemoryContext, true);
	PartitionDesc members = PartitionDirectoryLookup(directory, table);
	Bitmapset *needed = members->nparts > 0
							? find_needed(keys, *part, RelationGetPartitionKey(table), members)
							: NULL;
	PrunedTable *pruned = MemoryContextAllocZero(
		executor->es_query_cxt, sizeof(PrunedTable) + members->nparts * sizeof(Oid));
	int index = -1;

	pruned->table = RelationGetRelid(table);
	while (members->nparts > 0 && partition_bound_has_default(members->boundinfo) &&
		   (index = bms_next_member(needed, index)) >= 0)
		if (!bounds_hold_for(members->oids[index], executor->es_snapshot))
			needed = bms_add_member(needed, members->boundinfo->default_index);
	for (int i = 0; i < members->nparts; i++)
		if (!bms_is_member(i, needed))
			pruned->partitions[pruned->count++] = members->oids[i];
	DestroyPartitionDirectory(directory);
	qsort(pruned->partitions, pruned->count, sizeof(Oid), oid_cmp);
	return pruned;
}

static const PrunedTable *
find_pruned_table(Oid id, const BltKeyFilter *keys, const BltKeyPart *part, List **pruned_tables,
				  const EState *executor)
{
	MemoryContext caller;
	MemoryContext memory;
	PrunedTable *pruned;
	Relation table;

	/* The partitions of one table are scanned one after another, so the last is the likeliest. */
	for (int i = list_length(*pruned_tables) - 1; i >= 0; i--)
		if (((PrunedTable *) list_nth(*pruned_tables, i))->table == id)
			return list_nth(*pruned_tables, i);

	/* A worker takes for itself the locks that its leader holds. */
	table = table_open(id, IsParallelWorker() ? AccessShareLock : NoLock);
	memory =
		AllocSetContextCreate(CurrentMemoryContext, "bloomtype pruning", ALLOCSET_DEFAULT_SIZES);
	caller = MemoryContextSwitchTo(memory);
	pruned = prune(table, keys, part, executor);
	table_close(table, NoLock);
	MemoryContextSwitchTo(executor->es_query_cxt);
	*pruned_tables = lappend(*pruned_tables, pruned);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(memory);
	return pruned;
}

/* A table's bounds hold for the scanned rows only if each level below it was attached in time. */
bool
blt_keys_rule_out_partition(BltKnownKeys *known, const BltKeyPart *part, const List *levels,
							const EState *executor)
{
	for (int i = 0; i < list_length(levels); i += 2)
	{
		const Oid partition = list_nth_oid(levels, i);
		const PrunedTable *pruned;

		if (!bounds_hold_for(partition, executor->es_snapshot))
			break;
		if (!OidIsValid(list_nth_oid(levels, i + 1)))
			continue;
		pruned = find_pruned_table(list_nth_oid(levels, i + 1), known->keys, part,
								   &known->pruned_tables, executor);
		if (bsearch(&partition, pruned->partitions, pruned->count, sizeof(Oid), oid_cmp) != NULL)
			return true;
	}
	return false;
}
