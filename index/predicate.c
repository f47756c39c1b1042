/*
 * Predicate locks are taken on hashes, as if those were page numbers. A reader locks first and
 * reads second, and a writer writes first and checks second, so one of the two notices the other.
 *
 * A matching row meets every condition, so a scan need not lock them all, and each lock that it
 * leaves out spares it conflicts with rows that it would never return. But a row's entries may be
 * written and checked in several parts, and a reader meets the row only when it has all that it
 * looks up. Entries are written in the order of the columns, so the scan locks its last column.
 */
#include "postgres.h"

#include "index/predicate.h"

#include "storage/predicate.h"

#include "index/deferred.h"

void
blt_predicate_lock(Relation index, const BltConditions *conditions, Snapshot snapshot)
{
	int last_column = 0;

	if (conditions->count == 0)
		PredicateLockRelation(index, snapshot);
	for (int i = 0; i < conditions->count; i++)
		last_column = Max(last_column, conditions->items[i].column);
	for (int i = 0; i < conditions->count; i++)
	{
		const BltCondition *condition = &conditions->items[i];

		for (size_t j = 0; j < condition->count && condition->column == last_column; j++)
			PredicateLockPage(index, blt_predicate_block(condition->hashes[j]), snapshot);
	}
}
