/*
 * Finding, pinning and locking a shared buffer takes longer than the search of a page, and a lookup
 * reads two or three pages of each run. But a page does not change within a generation. So a scan
 * with many lookups, such as the inner side of a nested loop, keeps copies of the directories and
 * of the leaves of small runs. All scans of a process share work_mem for them.
 */
#include "postgres.h"

#include "index/page_copies.h"

#include "common/hashfn.h"
#include "miscadmin.h"
#include "utils/memutils.h"

/* A copy costs about as much as so many reads of the buffer. */
#define READS_TO_PAY 8

typedef struct Copy
{
	BlockNumber block;
	char status;
	Page page;
} Copy;

#define SH_PREFIX copy_table
#define SH_ELEMENT_TYPE Copy
#define SH_KEY_TYPE BlockNumber
#define SH_KEY block
#define SH_HASH_KEY(table, key) murmurhash32(key)
#define SH_EQUAL(table, a, b) ((a) == (b))
#define SH_SCOPE static inline
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

struct BltPageCopies
{
	MemoryContext context; /* of the table and the pages */
	MemoryContextCallback on_reset;
	copy_table_hash *table; /* NULL while there is no copy */
	uint64 generation;
	uint64 lookups; /* in that generation */
};

static uint64 pages_in_process; /* copied by all of its scans together */

/* This runs when the context is reset or deleted, so the count stays right after an error too. */
static void
forget_copies(void *argument)
{
	BltPageCopies *copies = argument;

	pages_in_process -= copies->table->members;
	copies->table = NULL;
}

BltPageCopies *
blt_copies_create(MemoryContext parent)
{
	BltPageCopies *copies = MemoryContextAllocZero(parent, sizeof(BltPageCopies));

	copies->context =
		AllocSetContextCreate(parent, "bloomtype index pages", ALLOCSET_DEFAULT_SIZES);
	copies->on_reset = (MemoryContextCallback){.func = forget_copies, .arg = copies};
	return copies;
}

void
blt_copies_free(BltPageCopies *copies)
{
	MemoryContextDelete(copies->context);
	pfree(copies);
}

void
blt_copies_count_lookup(BltPageCopies *copies, uint64 generation)
{
	if (copies->generation != generation)
	{
		MemoryContextReset(copies->context);
		copies->generation = generation;
		copies->lookups = 0;
	}
	copies->lookups++;
}

Page
blt_copies_find(const BltPageCopies *copies, uint64 generation, BlockNumber block)
{
	const Copy *copy = copies->table != NULL && copies->generation == generation
						   ? copy_table_lookup(copies->table, block)
						   : NULL;

	return copy != NULL ? copy->page : NULL;
}

void
blt_copies_offer(BltPageCopies *copies, uint64 generation, BlockNumber block, Page page,
				 uint64 peers)
{
	uint64 limit = (uint64) work_mem * 1024 / BLCKSZ;
	size_t size = ((PageHeader) page)->pd_lower;
	Page copied;
	bool found;

	if (copies->generation != generation || copies->lookups < READS_TO_PAY * peers ||
		peers > limit || pages_in_process >= limit)
		return;
	if (copies->table == NULL)
	{
		copies->table = copy_table_create(copies->context, 16, NULL);
		MemoryContextRegisterResetCallback(copies->context, &copies->on_reset);
	}
	copied = memcpy(MemoryContextAlloc(copies->context, size), page, size);
	copy_table_insert(copies->table, block, &found)->page = copied;
	pages_in_process += !found;
}
