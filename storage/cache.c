/*
 * Caches the stored values that a transaction probes, by their TOAST pointers.
 *
 * A value that is probed once is best read by slices, and one that is probed often is best read
 * whole. Which it will be is not known, so each is read by slices until they have cost as much as
 * reading it whole would. That costs at most about twice the better choice.
 */
#include "postgres.h"

#include "storage/cache.h"

#include "access/detoast.h"
#include "access/heaptoast.h"
#include "access/xact.h"
#include "lib/ilist.h"
#include "miscadmin.h"
#include "utils/guc.h"
#include "utils/hsearch.h"
#include "utils/memutils.h"

#include "compat/server.h"
#include "core/hash.h"
#include "storage/chunk_scan.h"
#include "storage/stored.h"

/* A value this small is read as one slice. */
#define SMALL_VALUE_BYTES (4 * TOAST_MAX_CHUNK_SIZE)

/* The default and the least of bloomtype.cache_size. */
#define DEFAULT_CACHE_KB (128 * 1024)
#define LEAST_CACHE_KB 64

/* So that a scan of many values, each probed once, keeps only a few megabytes of metadata. */
#define MOST_ENTRIES 32768

/* Reading a small value into the cache takes about as long as this many probes that bypass it. */
#define VISITS_WORTH_CACHING 6

typedef struct BltCacheEntry
{
	/*
	 * The key: a copy of the TOAST pointer, whose value id is not used again while the transaction
	 * could see the value; or of the bytes of a value that is compressed in line.
	 */
	struct varlena *stored;

	const BltReader *reader;
	BltValue value;
	size_t size;		 /* of header and body */
	uint8 *meta_copy;	 /* while it is read by slices */
	MemoryContext whole; /* holds it after that */
	size_t charge;		 /* against the budget */

	dlist_node by_use;
	uint64 last_used;
	uint32 visits;	   /* counted by blt_cache_note_visit */
	size_t slice_cost; /* what its slices have cost, in bytes */
	uint64 cost_since; /* the clock when that sum began */
} BltCacheEntry;

/* Lives in its own context, under the transaction's. */
static struct Cache
{
	MemoryContext context;
	MemoryContextCallback on_reset;
	HTAB *entries;
	dlist_head by_use; /* the latest first */
	uint64 clock;
	size_t charged;
	BltCacheEntry *oversized; /* the one value that is kept outside the budget */

	/* The last slice, which often serves the next read too. */
	const struct varlena *window_of;
	struct varlena *window;
	size_t window_start;

	BltChunkScan *scan; /* of the value that is open, until the caller ends it; or NULL */
} * cache;

/* Moves on whenever an entry goes, which voids every hint. */
static uint64 epoch = 1;

/* The cache may hold this much, and one value besides. */
static int cache_size_kb = DEFAULT_CACHE_KB;

static uint32
hash_key(const void *key, Size size)
{
	const struct varlena *stored = *(struct varlena *const *) key;

	return (uint32) blt_hash(stored, VARSIZE_ANY(stored));
}

static inline bool
same_stored(const struct varlena *a, const struct varlena *b)
{
	/* A constant size, so that the usual case is compared in line. */
	if (VARATT_IS_EXTERNAL(a))
		return VARATT_IS_EXTERNAL(b) && memcmp(a, b, TOAST_POINTER_SIZE) == 0;
	return VARSIZE_ANY(a) == VARSIZE_ANY(b) && memcmp(a, b, VARSIZE_ANY(a)) == 0;
}

static int
compare_keys(const void *a, const void *b, Size size)
{
	return !same_stored(*(struct varlena *const *) a, *(struct varlena *const *) b);
}

static void
forget_cache(void *unused)
{
	cache = NULL;
	epoch++;
}

static void
create_cache(void)
{
	MemoryContext context =
		AllocSetContextCreate(TopTransactionContext, "bloomtype cache", ALLOCSET_DEFAULT_SIZES);
	struct Cache *created = MemoryContextAllocZero(context, sizeof(*created));
	HASHCTL options = {.keysize = sizeof(struct varlena *),
					   .entrysize = sizeof(BltCacheEntry),
					   .hash = hash_key,
					   .match = compare_keys,
					   .hcxt = context};

	created->context = context;
	created->entries = hash_create("bloomtype cache entries", 64, &options,
								   HASH_ELEM | HASH_FUNCTION | HASH_COMPARE | HASH_CONTEXT);
	dlist_init(&created->by_use);
	created->on_reset.func = forget_cache;
	MemoryContextRegisterResetCallback(context, &created->on_reset);
	cache = created;
}

static void
drop_window(void)
{
	if (cache->window != NULL)
		pfree(cache->window);
	cache->window = NULL;
}

/* Reads the whole chunks around the range, which cost no more than a byte of each. */
static const uint8 *
read_window(BltCacheEntry *entry, size_t offset, size_t length)
{
	if (cache->window == NULL || cache->window_of != entry->stored ||
		offset < cache->window_start ||
		offset + length > cache->window_start + VARSIZE(cache->window) - VARHDRSZ)
	{
		size_t unit = entry->size <= SMALL_VALUE_BYTES ? entry->size : TOAST_MAX_CHUNK_SIZE;
		size_t start = offset - offset % unit;
		MemoryContext caller;

		CHECK_FOR_INTERRUPTS();
		drop_window();
		caller = MemoryContextSwitchTo(cache->context);
		cache->window =
			detoast_attr_slice(entry->stored, start, blt_round_up(offset + length, unit) - start);
		MemoryContextSwitchTo(caller);
		cache->window_of = entry->stored;
		cache->window_start = start;
		entry->slice_cost += BLT_SLICE_COST_BYTES;
	}
	return (const uint8 *) VARDATA(cache->window) + (offset - cache->window_start);
}

static const uint8 *
read_slice(BltCacheEntry *entry, size_t offset, size_t length)
{
	const uint8 *bytes = NULL;
	bool sought = false;

	if (cache->scan != NULL)
		bytes = blt_chunk_scan_read(cache->scan, offset, length, &sought);
	if (sought)
		entry->slice_cost += BLT_SLICE_COST_BYTES;
	return bytes != NULL ? bytes : read_window(entry, offset, length);
}

static const uint8 *
read_start(void *entry, size_t length)
{
	return read_slice(entry, 0, length);
}

static const uint8_t *
fetch(BltValue *value, size_t offset, size_t length)
{
	BltCacheEntry *entry = (BltCacheEntry *) ((char *) value - offsetof(BltCacheEntry, value));

	return read_slice(entry, entry->size - value->size + offset, length);
}

static void
set_charge(BltCacheEntry *entry, size_t charge)
{
	Assert(cache->charged >= entry->charge);
	cache->charged += charge - entry->charge;
	entry->charge = charge;
}

static void
evict(BltCacheEntry *entry)
{
	struct varlena *stored = entry->stored;

	epoch++;
	drop_window();
	set_charge(entry, 0);
	if (cache->oversized == entry)
		cache->oversized = NULL;
	if (entry->meta_copy != NULL)
		pfree(entry->meta_copy);
	if (entry->whole != NULL)
		MemoryContextDelete(entry->whole);
	dlist_delete(&entry->by_use);
	hash_search(cache->entries, &stored, HASH_REMOVE, NULL);
	pfree(stored);
}

static size_t
budget(void)
{
	return (size_t) cache_size_kb * 1024;
}

static BltCacheEntry *
least_recent(void)
{
	return dlist_tail_element(BltCacheEntry, by_use, &cache->by_use);
}

/*
 * Keeps the value in memory, if room can be made by dropping values that were not used since
 * "idle_since". Sparing the others is what keeps a loop over more values than fit from reading each
 * anew on every turn: some stay, and the rest go on by slices.
 */
static void
try_to_keep_whole(BltCacheEntry *entry, uint64 idle_since)
{
	MemoryContext whole;
	MemoryContext caller;
	BltValue value;
	bool fits;

	Assert(entry->whole == NULL);
	while (entry->size <= budget() && cache->charged + entry->size > budget() &&
		   least_recent()->last_used < idle_since)
		evict(least_recent());
	fits = cache->charged + entry->size <= budget();
	if (!fits && cache->oversized != NULL)
	{
		if (cache->oversized->last_used >= idle_since)
			return;
		evict(cache->oversized);
	}

	/* Under the caller's context until it is read, so that an error leaves nothing behind. */
	whole = AllocSetContextCreate(CurrentMemoryContext, "bloomtype value", ALLOCSET_SMALL_SIZES);
	caller = MemoryContextSwitchTo(whole);
	blt_open_whole(entry->reader, PointerGetDatum(entry->stored), &value);
	MemoryContextSwitchTo(caller);
	MemoryContextSetParent(whole, cache->context);

	entry->value = value;
	entry->whole = whole;
	if (fits)
		set_charge(entry, entry->charge + MemoryContextMemAllocated(whole, false));
	else
		cache->oversized = entry;
}

/* Part of a compressed value can be had only by expanding all that comes before it. */
static bool
is_compressed(struct varlena *stored)
{
	struct varatt_external pointer;

	if (!VARATT_IS_EXTERNAL(stored))
		return true;
	VARATT_EXTERNAL_GET_POINTER(pointer, stored);
	return VARATT_EXTERNAL_IS_COMPRESSED(pointer);
}

static void
read_meta(BltCacheEntry *entry, BltChunkScan **scan)
{
	BltValue value;

	if (scan != NULL && entry->size > SMALL_VALUE_BYTES && !is_compressed(entry->stored))
		*scan = cache->scan = blt_chunk_scan_begin(entry->stored);
	blt_open_meta_from(entry->reader, read_start, entry, entry->size, &value);
	entry->meta_copy = MemoryContextAlloc(cache->context, value.meta_size);
	value.meta = memcpy(entry->meta_copy, value.meta, value.meta_size);
	value.fetch = fetch;
	entry->value = value;
	set_charge(entry, entry->charge + value.meta_size);
}

static pg_noinline void
read_enough(BltCacheEntry *entry, size_t probes, BltChunkScan **scan)
{
	size_t coming = (probes - 1) * BLT_SLICE_COST_BYTES;

	Assert(cache->scan == NULL);
	if (coming >= entry->size || is_compressed(entry->stored))
		try_to_keep_whole(entry, cache->clock);
	else if (entry->slice_cost + coming >= entry->size)
	{
		try_to_keep_whole(entry, entry->cost_since);
		entry->slice_cost = 0;
		entry->cost_since = cache->clock;
	}
	if (entry->value.meta == NULL)
		read_meta(entry, scan);
}

static pg_noinline BltCacheEntry *
find_or_add(const BltReader *reader, struct varlena *stored)
{
	BltCacheEntry *entry;

	if (cache == NULL)
		create_cache();
	entry = hash_search(cache->entries, &stored, HASH_FIND, NULL);
	if (entry != NULL && entry->reader == reader)
		return entry;
	if (entry != NULL)
		evict(entry);

	while (hash_get_num_entries(cache->entries) >= MOST_ENTRIES || cache->charged > budget())
		evict(least_recent());
	stored = memcpy(MemoryContextAlloc(cache->context, VARSIZE_ANY(stored)), stored,
					VARSIZE_ANY(stored));
	entry = hash_search(cache->entries, &stored, HASH_ENTER, NULL);
	*entry = (BltCacheEntry){.stored = stored,
							 .reader = reader,
							 .size = blt_stored_size(PointerGetDatum(stored)),
							 .cost_since = cache->clock + 1};
	dlist_push_head(&cache->by_use, &entry->by_use);
	set_charge(entry, sizeof(*entry) + VARSIZE_ANY(stored));
	return entry;
}

BltValue *
blt_cache_open(const BltReader *reader, struct varlena *stored, size_t probes, BltCacheHint *hint,
			   BltChunkScan **scan)
{
	BltCacheEntry *entry = hint->entry;

	Assert(VARATT_IS_EXTERNAL_ONDISK(stored) || VARATT_IS_COMPRESSED(stored));
	if (hint->epoch != epoch || !same_stored(stored, entry->stored))
	{
		entry = find_or_add(reader, stored);
		*hint = (BltCacheHint){entry, epoch};
	}
	entry->last_used = ++cache->clock;
	dlist_move_head(&cache->by_use, &entry->by_use);
	if (entry->whole == NULL)
		read_enough(entry, probes, scan);
	return &entry->value;
}

bool
blt_cache_note_visit(const BltReader *reader, struct varlena *stored)
{
	BltCacheEntry *entry = find_or_add(reader, stored);

	entry->last_used = ++cache->clock;
	dlist_move_head(&cache->by_use, &entry->by_use);
	if (entry->whole != NULL || entry->visits == VISITS_WORTH_CACHING)
		return true;
	entry->visits++;
	return false;
}

void
blt_cache_end_scan(BltChunkScan *scan)
{
	Assert(scan == cache->scan);
	cache->scan = NULL;
	blt_chunk_scan_end(scan);
}

/* An error releases the scan, but the cache outlives a subtransaction. */
static void
forget_scan(SubXactEvent event, SubTransactionId own, SubTransactionId parent, void *unused)
{
	if (event == SUBXACT_EVENT_ABORT_SUB && cache != NULL)
		cache->scan = NULL;
}

void
blt_cache_init(void)
{
	DefineCustomIntVariable("bloomtype.cache_size",
							"Sets the memory that a transaction keeps for stored values it probes.",
							"One value that does not fit is kept besides.", &cache_size_kb,
							DEFAULT_CACHE_KB, LEAST_CACHE_KB, MAX_KILOBYTES, PGC_USERSET,
							GUC_UNIT_KB, NULL, NULL, NULL);
	RegisterSubXactCallback(forget_scan, NULL);
}
