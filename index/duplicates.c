/*
 * This file finds duplicate keys for a build and for bloomtype_index_check. It sorts the keys by
 * all 48 bits of their hashes, whatever the index keeps, so it reads hardly a row that is no
 * duplicate.
 *
 * It reads rows as they are now. Each was live when the table was scanned, so two that are still
 * live were so together, and a row that has been deleted since troubles nobody.
 */
#include "postgres.h"

#include "index/duplicates.h"

#include "access/genam.h"
#include "commands/progress.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "compat/index_am.h"
#include "index/row_key.h"

typedef struct Search
{
	BltRowKey *later;
	BltRowKey *earlier;
	bool progress;
	int64 done;
	char *detail; /* set once a duplicate is found */

	/* The rows so far that have the hash at hand. */
	uint64 hash;
	uint64 *tids;
	size_t count;
	size_t room;
} Search;

bool
blt_key_must_be_unique(Relation index, const bool *isnull)
{
	return index->rd_index->indisunique &&
		   (blt_nulls_are_equal(index) ||
			memchr(isnull, true, IndexRelationGetNumberOfKeyAttributes(index)) == NULL);
}

/* Compares a row with the earlier ones that have its hash. */
static void
compare_with_earlier(Search *search, uint64 tid)
{
	BltRowKey *later = search->later;

	if (!blt_row_key_read(later, tid, SnapshotSelf, NULL))
		return;
	for (size_t i = 0; i < search->count && search->detail == NULL; i++)
	{
		CHECK_FOR_INTERRUPTS();
		if (blt_row_key_read(search->earlier, search->tids[i], SnapshotSelf, NULL) &&
			blt_row_key_equals(search->earlier, later->values, later->isnull))
		{
			char *key = BuildIndexValueDescription(later->index, later->values, later->isnull);

			search->detail = key != NULL ? psprintf("Key %s is duplicated.", key)
										 : pstrdup("Duplicate keys exist.");
		}
	}
}

/* The sorter calls this. */
static void
search_sorted(const BltEntry *entries, size_t count, void *state)
{
	Search *search = state;

	for (size_t i = 0; i < count && search->detail == NULL; i++)
	{
		if (entries[i].prefix != search->hash)
			search->count = 0;
		if (search->count > 0)
			compare_with_earlier(search, entries[i].tid);
		if (search->count == search->room)
		{
			search->room *= 2;
			search->tids = repalloc_huge(search->tids, search->room * sizeof(uint64));
		}
		search->hash = entries[i].prefix;
		search->tids[search->count++] = entries[i].tid;
	}
	search->done += (int64) count;
	if (search->progress)
		pgstat_progress_update_param(PROGRESS_CREATEIDX_TUPLES_DONE, search->done);
}

char *
blt_find_duplicate(Relation table, Relation index, BltSorter *keys, bool progress)
{
	Search search = {.later = blt_row_key_create(table, index, CurrentMemoryContext),
					 .earlier = blt_row_key_create(table, index, CurrentMemoryContext),
					 .progress = progress,
					 .tids = palloc(sizeof(uint64)),
					 .room = 1};

	blt_sorter_finish(keys, BLT_ENTRY_BITS, search_sorted, &search);
	blt_row_key_free(search.later);
	blt_row_key_free(search.earlier);
	pfree(search.tids);
	return search.detail;
}
