/*
 * A writer checks each hash that a scan for its row may have locked (predicate.c): that of each
 * entry, that of each number of leading columns, and the first column's with each later entry.
 */
#include "postgres.h"

#include "index/conflicts.h"

#include "storage/predicate.h"
#include "utils/rel.h"

#include "core/hash.h"
#include "index/columns.h"

uint64
blt_combine_hashes(uint64 earlier, uint64 hash)
{
	return XXH64(&hash, sizeof(hash), earlier) >> (64 - BLT_ENTRY_BITS);
}

static void
check_hash(const BltConflictCheck *check, uint64 hash)
{
	CheckForSerializableConflictIn(check->index, NULL, blt_predicate_block(hash));
}

/*
 * Up to the first column that has elements, a row's entries are those of its columns, one each. The
 * whole key's entry is the last, so it disturbs no combination.
 */
void
blt_check_entry_conflicts(BltConflictCheck *check, BltEntry entry)
{
	check_hash(check, entry.prefix);
	if (check->entries == 0 || entry.tid != check->tid)
	{
		check->tid = entry.tid;
		check->entries = 1;
		check->first = check->prefix = entry.prefix;
		return;
	}
	check->entries++;
	if (check->entries <= IndexRelationGetNumberOfKeyAttributes(check->index))
	{
		check->prefix = blt_combine_hashes(check->prefix, entry.prefix);
		check_hash(check, check->prefix);
	}
	if (check->entries > 2 && IndexRelationGetNumberOfKeyAttributes(check->index) > 1)
		check_hash(check, blt_combine_hashes(check->first, entry.prefix));
}

static void
check_row_hash(uint64 hash, void *check)
{
	blt_check_entry_conflicts(check, (BltEntry){.prefix = hash});
}

void
blt_check_row_conflicts(Relation index, const Datum *values, const bool *isnull)
{
	BltConflictCheck check = {.index = index};

	blt_index_hash_row(index, blt_index_layout(index), values, isnull, check_row_hash, &check);
}
