/*
 * A shared hash table of bounded size. Its lock is taken exclusively to add or remove entries, and
 * in share mode to find one, whose counts then have a spinlock of their own.
 */
#include "postgres.h"

#include "executor/stat_table.h"

#include "storage/ipc.h"
#include "storage/lwlock.h"
#include "storage/shmem.h"
#include "storage/spin.h"
#include "utils/guc.h"
#include "utils/timestamp.h"

#include "compat/statements.h"

#define NAME "bloomtype statistics"

/* A full table loses this share of its entries at once, so that few calls have to sort them. */
#define EVICTED_SHARE 0.05

/* Each eviction leaves an entry this share of its usage, so that old calls are forgotten. */
#define USAGE_DECAY 0.99

typedef struct Entry
{
	BltStat stat;
	double usage;
	slock_t mutex;
} Entry;

static int most_entries = 5000;
static HTAB *entries;
static LWLock *lock;
static BltRequestHook next_request_hook;
static shmem_startup_hook_type next_startup_hook;

static void
on_request(void)
{
	if (next_request_hook != NULL)
		next_request_hook();
	RequestAddinShmemSpace(hash_estimate_size(most_entries, sizeof(Entry)));
	RequestNamedLWLockTranche(NAME, 1);
}

static void
on_startup(void)
{
	HASHCTL shape = {.keysize = sizeof(BltStatKey), .entrysize = sizeof(Entry)};

	if (next_startup_hook != NULL)
		next_startup_hook();
	LWLockAcquire(AddinShmemInitLock, LW_EXCLUSIVE);
	lock = &GetNamedLWLockTranche(NAME)->lock;
	entries = ShmemInitHash(NAME, most_entries, most_entries, &shape, HASH_ELEM | HASH_BLOBS);
	LWLockRelease(AddinShmemInitLock);
}

void
blt_stat_table_init(void)
{
	Assert(process_shared_preload_libraries_in_progress);
	DefineCustomIntVariable("bloomtype.stat_max",
							"Sets the most rows that bloomtype_stat_runtime_filters keeps.", NULL,
							&most_entries, 5000, 100, 1000000, PGC_POSTMASTER, 0, NULL, NULL, NULL);
	next_request_hook = blt_install_request_hook(on_request);
	next_startup_hook = shmem_startup_hook;
	shmem_startup_hook = on_startup;
}

bool
blt_stat_table_exists(void)
{
	return entries != NULL;
}

static List *
list_entries(void)
{
	List *all = NIL;
	HASH_SEQ_STATUS scan;
	Entry *entry;

	Assert(LWLockHeldByMe(lock));
	hash_seq_init(&scan, entries);
	while ((entry = hash_seq_search(&scan)) != NULL)
		all = lappend(all, entry);
	return all;
}

/* Of two entries that are used as much, the older goes first. */
static int
compare_usage(const ListCell *left, const ListCell *right)
{
	const Entry *a = lfirst(left);
	const Entry *b = lfirst(right);

	return a->usage != b->usage ? (a->usage > b->usage) - (a->usage < b->usage)
								: timestamp_cmp_internal(a->stat.since, b->stat.since);
}

static void
evict(double share)
{
	List *all = list_entries();
	ListCell *cell;

	Assert(LWLockHeldByMeInMode(lock, LW_EXCLUSIVE));
	list_sort(all, compare_usage);
	foreach (cell, all)
	{
		Entry *entry = lfirst(cell);

		entry->usage *= USAGE_DECAY;
		if (foreach_current_index(cell) < share * list_length(all))
			hash_search(entries, &entry->stat.key, HASH_REMOVE, NULL);
	}
	list_free(all);
}

/* Another process may have made the entry while this one waited for the exclusive lock. */
static Entry *
find_or_make(const BltStatKey *key)
{
	Entry *entry = hash_search(entries, key, HASH_FIND, NULL);

	if (entry != NULL)
		return entry;
	if (hash_get_num_entries(entries) >= most_entries)
		evict(EVICTED_SHARE);
	entry = hash_search(entries, key, HASH_ENTER, NULL);
	*entry = (Entry){{*key, .since = GetCurrentTimestamp()}};
	SpinLockInit(&entry->mutex);
	return entry;
}

void
blt_stat_add(const BltStatKey *key, const BltFilterTally *tally)
{
	Entry *entry;
	BltFilterTally *sums;

	LWLockAcquire(lock, LW_SHARED);
	entry = hash_search(entries, key, HASH_FIND, NULL);
	if (entry == NULL)
	{
		LWLockRelease(lock);
		LWLockAcquire(lock, LW_EXCLUSIVE);
		entry = find_or_make(key);
	}
	sums = &entry->stat.sums;
	SpinLockAcquire(&entry->mutex);
	entry->usage++;
	entry->stat.calls++;
	sums->filters += tally->filters;
	sums->filters_built += tally->filters_built;
	sums->filters_abandoned += tally->filters_abandoned;
	sums->rows_tested += tally->rows_tested;
	sums->rows_removed += tally->rows_removed;
	sums->partitions_skipped += tally->partitions_skipped;
	sums->bytes = Max(sums->bytes, tally->bytes);
	SpinLockRelease(&entry->mutex);
	LWLockRelease(lock);
}

List *
blt_stat_copy_all(void)
{
	List *all;
	ListCell *cell;

	LWLockAcquire(lock, LW_SHARED);
	all = list_entries();
	foreach (cell, all)
	{
		Entry *entry = lfirst(cell);
		BltStat *copy = palloc(sizeof(BltStat));

		SpinLockAcquire(&entry->mutex);
		*copy = entry->stat;
		SpinLockRelease(&entry->mutex);
		lfirst(cell) = copy;
	}
	LWLockRelease(lock);
	return all;
}

void
blt_stat_remove_all(void)
{
	LWLockAcquire(lock, LW_EXCLUSIVE);
	evict(1);
	LWLockRelease(lock);
}
