/*
 * Predicate locks are taken on hashes, as if those were page numbers. A reader locks first and
 * reads second, and a writer writes first and checks second, so one of the two notices the other.
 *
 * A matching row meets every condition, so a lock on any one of them would do. But that conflicts
 * with each row that shares just this key, such as every new row of the same tenant. So a scan
 * locks a combination of its conditions' hashes, and a writer (conflicts.c) checks each combination
 * that a scan may choose:
 *
 * - the leading columns together, as far as the scan has conditions on them, which is as narrow as
 *   a B-tree on the same columns could be;
 * - the first column with the rarest other condition, if the scan has none on the second column;
 * - the rarest condition alone, if the scan has none on the first column.
 *
 * A column that has elements is never one of the leading columns, since it gives a row any number
 * of entries. A condition on the whole key is the scan's only one, and is locked as it is.
 */
#include "postgres.h"

#include "index/predicate.h"

#include "storage/predicate.h"
#include "utils/rel.h"

#include "index/columns.h"
#include "index/conflicts.h"

/* The conditions whose hashes a scan combines, and how many combinations those have. */
typedef struct LockedKey
{
	const BltCondition *parts[INDEX_MAX_KEYS];
	int count;
	size_t combinations;
} LockedKey;

/* Adds a condition to the key, unless there is none, or it would make too many combinations. */
static bool
add_part(LockedKey *key, const BltCondition *part)
{
	if (part == NULL || (key->count > 0 && part->count > 1 &&
						 key->combinations * part->count > BLT_MAX_LOCKED_HASHES))
		return false;
	key->parts[key->count++] = part;
	key->combinations *= part->count;
	return true;
}

/* The rarest condition on the columns from "first" to "last", or NULL. */
static const BltCondition *
rarest_among(const BltConditions *conditions, int first, int last)
{
	for (int i = 0; i < conditions->count; i++)
		if (conditions->items[i].column >= first && conditions->items[i].column <= last)
			return &conditions->items[i];
	return NULL;
}

static LockedKey
choose_key(Relation index, const BltConditions *conditions)
{
	int columns = IndexRelationGetNumberOfKeyAttributes(index);
	LockedKey key = {.combinations = 1};

	if (add_part(&key, rarest_among(conditions, BLT_WHOLE_KEY, BLT_WHOLE_KEY)))
		return key;
	for (int column = 0; column < columns; column++)
		if (blt_index_column(index, column).kind != BLT_COLUMN_SCALAR ||
			!add_part(&key, rarest_among(conditions, column, column)))
			break;
	if (key.count <= 1)
		add_part(&key, rarest_among(conditions, key.count, columns - 1));
	return key;
}

void
blt_predicate_lock(Relation index, const BltConditions *conditions, Snapshot snapshot)
{
	LockedKey key = choose_key(index, conditions);

	if (key.count == 0)
	{
		PredicateLockRelation(index, snapshot);
		return;
	}

	/* The digits of a combination's number choose a hash from each part. */
	for (size_t number = 0; number < key.combinations; number++)
	{
		size_t rest = number;
		uint64 combined = 0;

		for (int i = 0; i < key.count; i++)
		{
			uint64 hash = key.parts[i]->hashes[rest % key.parts[i]->count];

			combined = i == 0 ? hash : blt_combine_hashes(combined, hash);
			rest /= key.parts[i]->count;
		}
		PredicateLockPage(index, blt_predicate_block(combined), snapshot);
	}
}
