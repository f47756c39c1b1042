/*
 * Follows a scanned column up through the partitioned tables that the planner has expanded.
 *
 * Only those count, as in PostgreSQL's own pruning. A partition that the query names itself is a
 * table like any other: its parent is not locked, and its bounds may change at any moment.
 */
#include "postgres.h"

#include "planner/runtime/partitions.h"

#include "access/stratnum.h"
#include "access/table.h"
#include "catalog/pg_type.h"
#include "optimizer/cost.h"
#include "parser/parsetree.h"
#include "utils/lsyscache.h"
#include "utils/partcache.h"
#include "utils/rel.h"
#include "utils/typcache.h"

#include "planner/runtime/equalities.h"

/* Is the partition key ordered as the integers that a filter makes of its values are? */
static bool
is_ordered_as_integer(PartitionKey key)
{
	const Oid type = key->partopcintype[0];

	return (type == INT2OID || type == INT4OID || type == INT8OID || type == DATEOID ||
			type == TIMEOID || type == TIMESTAMPOID || type == TIMESTAMPTZOID) &&
		   key->partopfamily[0] == lookup_type_cache(type, TYPECACHE_BTREE_OPFAMILY)->btree_opf;
}

/* Values that the partition key finds equal must make the same key of the filter. */
static bool
is_hashed_alike(PartitionKey partition_key, const BltKey *key)
{
	const Oid type = partition_key->partopcintype[0];
	BltKeyHashing hashing;

	return blt_operator_hashing(get_opfamily_member(partition_key->partopfamily[0], type, type,
													BTEqualStrategyNumber),
								partition_key->parttypid[0], partition_key->partcollation[0],
								&hashing) &&
		   blt_hashes_alike(&hashing, BLT_OUTER, linitial_oid(key->hash_functions),
							linitial_oid(key->collations));
}

static bool
is_partitioned_by(Oid table, AttrNumber column, const BltKey *key)
{
	Relation relation = table_open(table, NoLock);
	PartitionKey by = RelationGetPartitionKey(relation);
	const bool is_usable =
		by != NULL && by->partattrs[0] == column &&
		(by->strategy == PARTITION_STRATEGY_LIST
			 ? is_hashed_alike(by, key)
			 : by->strategy == PARTITION_STRATEGY_RANGE && is_ordered_as_integer(by) &&
				   !OidIsValid(linitial_oid(key->hash_functions)));

	table_close(relation, NoLock);
	return is_usable;
}

static AppendRelInfo **
find_links(const PlannedStmt *statement)
{
	AppendRelInfo **links = palloc0((list_length(statement->rtable) + 1) * sizeof(AppendRelInfo *));
	ListCell *cell;

	foreach (cell, statement->appendRelations)
		if (OidIsValid(lfirst_node(AppendRelInfo, cell)->parent_reloid))
			links[lfirst_node(AppendRelInfo, cell)->child_relid] = lfirst(cell);
	return links;
}

List *
blt_partitions_by_key(BltPartitionParents *parents, const Scan *scan, const BltKey *key)
{
	const Var *var = linitial(key->expressions);
	List *levels = NIL;
	AttrNumber column;

	if (!enable_partition_pruning || list_length(key->expressions) != 1)
		return NIL;
	if (IsA(scan, IndexOnlyScan) && IsA(var, Var))
		var = (Var *) list_nth_node(TargetEntry, ((const IndexOnlyScan *) scan)->indextlist,
									var->varattno - 1)
				  ->expr;
	if (!IsA(var, Var) || (Index) var->varno != scan->scanrelid)
		return NIL;
	if (parents->links == NULL)
		parents->links = find_links(parents->statement);

	column = var->varattno;
	for (const AppendRelInfo *link = parents->links[scan->scanrelid]; link != NULL && column > 0;
		 link = parents->links[link->parent_relid])
	{
		column = link->parent_colnos[column - 1];
		if (column > 0 && is_partitioned_by(link->parent_reloid, column, key))
			levels = lappend_oid(
				lappend_oid(levels, rt_fetch(link->child_relid, parents->statement->rtable)->relid),
				link->parent_reloid);
	}
	return levels;
}
