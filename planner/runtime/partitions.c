/*
 * Follows a scanned column up through the partitioned tables that the planner has expanded.
 *
 * Only those count, as in PostgreSQL's own pruning. A partition that the query names itself is a
 * table like any other: its parent is not locked, and its bounds may change at any moment.
 */
#include "postgres.h"

#include "planner/runtime/partitions.h"

#include "access/hash.h"
#include "access/table.h"
#include "optimizer/cost.h"
#include "parser/parsetree.h"
#include "utils/lsyscache.h"
#include "utils/partcache.h"
#include "utils/rel.h"

#include "planner/runtime/equalities.h"

/* The join and the partition key must have the same idea of which values are equal. */
static bool
is_partitioned_by(Oid table, AttrNumber column, Oid equality, Oid collation)
{
	Relation relation = table_open(table, NoLock);
	PartitionKey by = RelationGetPartitionKey(relation);
	const bool is_usable =
		by != NULL && by->partattrs[0] == column && by->partcollation[0] == collation &&
		(by->strategy != PARTITION_STRATEGY_HASH || by->partnatts == 1) &&
		equality ==
			get_opfamily_member(by->partopfamily[0], by->partopcintype[0], by->partopcintype[0],
								by->strategy == PARTITION_STRATEGY_HASH ? HTEqualStrategyNumber
																		: BTEqualStrategyNumber);

	table_close(relation, NoLock);
	return is_usable;
}

static bool
is_partitioned_by_key(BltPartitionParents *parents, Oid table, AttrNumber column, const BltKey *key)
{
	const Oid asked[] = {table, (Oid) column, linitial_oid(key->operators),
						 linitial_oid(key->hash_functions), linitial_oid(key->collations)};

	if (memcmp(asked, parents->asked, sizeof(asked)) != 0)
		parents->answer = is_partitioned_by(table, column, blt_operator_for_values(key, 0),
											linitial_oid(key->collations));
	memcpy(parents->asked, asked, sizeof(asked));
	return parents->answer;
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
	int usable = 0;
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
		levels =
			lappend_oid(levels, rt_fetch(link->child_relid, parents->statement->rtable)->relid);
		levels = lappend_oid(levels, InvalidOid);
		if (column > 0 && is_partitioned_by_key(parents, link->parent_reloid, column, key))
		{
			llast_oid(levels) = link->parent_reloid;
			usable = list_length(levels);
		}
	}
	return list_truncate(levels, usable);
}
