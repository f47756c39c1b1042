/*
 * The metapage. The pending list shares it with the list of runs, so that a reader gets both under
 * one lock, and one WAL record moves entries from the one to the other.
 *
 * The low byte of each pending hash stands in an array that grows up from pd_lower, which memchr
 * searches. The other 11 bytes of each entry grow down from pd_upper. The list has a checksum
 * of its own, a sum over its entries, which an append can keep right without reading the others.
 */
#include "postgres.h"

#include "index/meta.h"

#include <math.h>

#include "miscadmin.h"

#include "core/hash.h"
#include "index/delta.h"
#include "index/tid_window.h"

#define MAGIC 0xB100F1D8
#define SUM_START (BLT_BODY_START + sizeof(BltMeta))
#define TAGS_START (SUM_START + sizeof(uint32))
#define REST_SIZE (BLT_PENDING_ENTRY_SIZE - 1)

StaticAssertDecl(sizeof(BltRun) == 24 && offsetof(BltMeta, runs) == 16, "the format has no gaps");

/* A library that knows of no whole keys would lose their rows, and so must refuse this version. */
#define WHOLE_KEY_VERSION 2

/* The metapage belongs to no run, and has the layout where other pages have their run's bits. */
static BltLayout
layout_of(Page page)
{
	return (BltLayout) blt_page_header(page)->role.bits;
}

static int
version_for(BltLayout layout)
{
	return layout == BLT_LAYOUT_COLUMNS ? BLT_INDEX_VERSION : WHOLE_KEY_VERSION;
}

/* Unused places in the list of runs are left out of the checksum. */
static size_t
used_size(const BltMeta *meta)
{
	return offsetof(BltMeta, runs) + meta->run_count * sizeof(BltRun);
}

static uint32 *
pending_sum(Page page)
{
	return (uint32 *) (page + SUM_START);
}

/* The sum starts at 1 and its terms are even, so like any checksum it is never zero. */
static uint32
sum_term(BltEntry entry)
{
	return (uint32) (((entry.prefix * BLT_GOLDEN) ^ entry.tid) * BLT_GOLDEN >> 33) * 2;
}

/* Formats a metapage with these runs and an empty pending list. */
static void
fill_metapage(Page page, const BltMeta *meta, BltLayout layout, uint64 generation)
{
	BltPageRole role = {.kind = BLT_PAGE_META, .bits = layout};

	blt_page_fill(page, BLT_META_BLOCK, role, generation, meta, used_size(meta));
	blt_page_header(page)->version = version_for(layout);
	blt_page_header(page)->checksum = blt_page_checksum(page, BLT_META_BLOCK, used_size(meta));
	((PageHeader) page)->pd_lower = TAGS_START;
	*pending_sum(page) = 1;
}

void
blt_meta_init(Page page, int bits, bool bits_are_fixed, BltLayout layout)
{
	BltMeta meta = {.magic = MAGIC,
					.pages = 1,
					.free_list = InvalidBlockNumber,
					.bits = bits,
					.bits_are_fixed = bits_are_fixed};

	fill_metapage(page, &meta, layout, 1);
}

static int
pending_count(Page page)
{
	return ((PageHeader) page)->pd_lower - (int) TAGS_START;
}

static BltEntry
get_pending(Page page, int i)
{
	const uint8 *rest = (uint8 *) page + BLCKSZ - (size_t) (i + 1) * REST_SIZE;

	return (BltEntry){(blt_load64(rest) << 8 | (uint8) page[TAGS_START + i]) % BLT_ENTRY_END,
					  blt_load64(rest + 3) >> 16};
}

static void
append_pending(Page page, BltEntry entry)
{
	PageHeader header = (PageHeader) page;
	uint8 *rest;

	page[header->pd_lower++] = (char) entry.prefix;
	header->pd_upper -= REST_SIZE;
	rest = (uint8 *) page + header->pd_upper;
	blt_store32(rest, (uint32) (entry.prefix >> 8));
	blt_store64(rest + 3, entry.tid << 16 | entry.prefix >> 32);
	*pending_sum(page) += sum_term(entry);
}

/* Whether the run stands before that of these bits and level, in the order in which readers go. */
static bool
precedes(const BltRun *run, int bits, int level)
{
	return run->bits < bits || (run->bits == bits && run->level > level);
}

/* Checks all that the rest of the code takes for granted about the list of runs. */
static bool
runs_are_sound(const BltMeta *meta)
{
	for (int i = 0; i < meta->run_count; i++)
	{
		const BltRun *run = &meta->runs[i];

		if (run->entries == 0 || run->root >= meta->pages || run->bits < BLT_MIN_BITS ||
			run->bits > meta->bits || run->level >= BLT_MAX_LEVELS ||
			run->height > BLT_MAX_HEIGHT || (i > 0 && !precedes(run - 1, run->bits, run->level)))
			return false;
	}
	return meta->bits >= BLT_MIN_BITS && meta->bits <= BLT_MAX_BITS && meta->pages > 0;
}

/* Locks the metapage, and checks what the pending list relies on. */
static Buffer
lock_metapage(Relation index, int mode)
{
	Buffer buffer = ReadBuffer(index, BLT_META_BLOCK);
	Page page = BufferGetPage(buffer);
	const BltPageHeader *header = blt_page_header(page);
	int count;

	LockBuffer(buffer, mode);
	count = pending_count(page);
	if (((BltMeta *) blt_page_body(page))->magic != MAGIC || header->role.kind != BLT_PAGE_META)
		blt_index_damaged(index, BLT_META_BLOCK);
	if (header->version > WHOLE_KEY_VERSION)
		ereport(
			ERROR, errcode(ERRCODE_INDEX_CORRUPTED),
			errmsg("index \"%s\" has format version %d, but this library reads up to version %d",
				   RelationGetRelationName(index), header->version, WHOLE_KEY_VERSION),
			errhint("Install a newer bloomtype, or REINDEX it."));
	if (layout_of(page) > BLT_LAYOUT_KEY || header->version != version_for(layout_of(page)) ||
		count < 0 || count > BLT_MAX_PENDING || header->generation == 0 ||
		((PageHeader) page)->pd_upper != BLCKSZ - count * REST_SIZE)
		blt_index_damaged(index, BLT_META_BLOCK);
	return buffer;
}

/* Share-locks the metapage, and verifies and copies its runs if they are newer than the view's. */
static Buffer
lock_and_refresh(BltIndexView *view)
{
	Buffer buffer = lock_metapage(view->index, BUFFER_LOCK_SHARE);
	Page page = BufferGetPage(buffer);
	const BltPageHeader *header = blt_page_header(page);
	const BltMeta *meta = blt_page_body(page);

	view->pending = pending_count(page);
	if (header->generation != view->generation)
	{
		if (meta->run_count > BLT_MAX_RUNS ||
			header->checksum != blt_page_checksum(page, BLT_META_BLOCK, used_size(meta)) ||
			!runs_are_sound(meta))
			blt_index_damaged(view->index, BLT_META_BLOCK);
		memcpy(&view->meta, meta, used_size(meta));
		view->generation = header->generation;
	}
	return buffer;
}

void
blt_view_refresh(BltIndexView *view)
{
	UnlockReleaseBuffer(lock_and_refresh(view));
}

BltLayout
blt_meta_layout(Relation index)
{
	BltIndexView view;
	Buffer buffer;
	BltLayout layout;

	blt_view_init(&view, index);
	buffer = lock_and_refresh(&view);
	layout = layout_of(BufferGetPage(buffer));
	UnlockReleaseBuffer(buffer);
	return layout;
}

/* Raises an error if the pending list is damaged, and otherwise remembers its sum as verified. */
static void
verify_pending(Relation index, Page page)
{
	uint32 sum = 1;

	for (int i = 0; i < pending_count(page); i++)
	{
		BltEntry entry = get_pending(page, i);

		if (blt_tid_offset(entry.tid) == 0 || blt_tid_block(entry.tid) == InvalidBlockNumber)
			blt_index_damaged(index, BLT_META_BLOCK);
		sum += sum_term(entry);
	}
	if (sum != *pending_sum(page))
		blt_index_damaged(index, BLT_META_BLOCK);
	*blt_verified_checksum(index, BLT_META_BLOCK) = sum;
}

/* Whether this process has verified the pending list as it now stands. */
static bool
was_verified(Relation index, Page page)
{
	return *pending_sum(page) != 0 &&
		   *pending_sum(page) == *blt_verified_checksum(index, BLT_META_BLOCK);
}

int
blt_pending_read(BltIndexView *view, BltEntry *entries)
{
	Buffer buffer = lock_and_refresh(view);

	verify_pending(view->index, BufferGetPage(buffer));
	for (int i = 0; i < view->pending; i++)
		entries[i] = get_pending(BufferGetPage(buffer), i);
	UnlockReleaseBuffer(buffer);
	return view->pending;
}

int
blt_pending_find(BltIndexView *view, uint64 hash, uint64 *tids)
{
	Buffer buffer = lock_and_refresh(view);
	Page page = BufferGetPage(buffer);
	const char *tags = page + TAGS_START;
	const char *end = tags + view->pending;
	int found = 0;

	if (view->pending == 0 || !was_verified(view->index, page))
		verify_pending(view->index, page);
	for (const char *tag = tags; tag < end && (tag = memchr(tag, (uint8) hash, end - tag)) != NULL;
		 tag++)
	{
		BltEntry entry = get_pending(page, tag - tags);

		if (entry.prefix == hash)
			tids[found++] = entry.tid;
	}
	UnlockReleaseBuffer(buffer);
	return found;
}

/* Appends to the locked metapage. This is the path of most inserts, so it logs only what changes.
 */
static void
append_and_log(Relation index, Buffer buffer, const BltEntry *entries, size_t count)
{
	Page page = BufferGetPage(buffer);
	const PageHeaderData *header = (PageHeader) page;
	bool verified = was_verified(index, page);
	BltPageRange changed[] = {{offsetof(PageHeaderData, pd_lower), 2 * sizeof(LocationIndex)},
							  {SUM_START, sizeof(uint32)},
							  {header->pd_lower, count},
							  {header->pd_upper - count * REST_SIZE, count * REST_SIZE}};

	START_CRIT_SECTION();
	for (size_t i = 0; i < count; i++)
		append_pending(page, entries[i]);
	MarkBufferDirty(buffer);
	if (RelationNeedsWAL(index))
		blt_log_delta(buffer, changed, lengthof(changed));
	END_CRIT_SECTION();
	if (verified)
		*blt_verified_checksum(index, BLT_META_BLOCK) = *pending_sum(page);
}

bool
blt_pending_append(Relation index, const BltEntry *entries, size_t count)
{
	Buffer buffer;
	bool fits;

	if (count > BLT_PENDING_LIMIT)
		return false;
	buffer = lock_metapage(index, BUFFER_LOCK_EXCLUSIVE);
	fits = pending_count(BufferGetPage(buffer)) + count <= BLT_PENDING_LIMIT;
	if (fits)
		append_and_log(index, buffer, entries, count);
	UnlockReleaseBuffer(buffer);
	return fits;
}

/* Adds the locked metapage to a record, and returns its new image, whose pending list is empty. */
static Page
rewrite_metapage(GenericXLogState *record, const BltIndexView *view, uint64 generation,
				 Buffer buffer)
{
	Page page = GenericXLogRegisterBuffer(record, buffer, 0);

	Assert(runs_are_sound(&view->meta));
	verify_pending(view->index, BufferGetPage(buffer));

	/* PostgreSQL's own header stays: the LSN in it decides whether to log a full image. */
	fill_metapage(page, &view->meta, layout_of(BufferGetPage(buffer)), generation);
	memcpy(page, BufferGetPage(buffer), offsetof(PageHeaderData, pd_lower));
	return page;
}

/* Entries may have been appended since the writer read the pending list, and those are kept. */
static void
commit(const BltIndexView *view, int merged_pending, GenericXLogState *record)
{
	Buffer buffer = lock_metapage(view->index, BUFFER_LOCK_EXCLUSIVE);
	Page old = BufferGetPage(buffer);
	Page page = rewrite_metapage(record, view, view->generation, buffer);

	Assert(view->generation == blt_page_header(old)->generation + 1);
	Assert(merged_pending <= pending_count(old));
	for (int i = merged_pending; i < pending_count(old); i++)
		append_pending(page, get_pending(old, i));
	GenericXLogFinish(record);
	UnlockReleaseBuffer(buffer);
}

void
blt_meta_commit(const BltIndexView *view, int merged_pending)
{
	commit(view, merged_pending, GenericXLogStart(view->index));
}

void
blt_meta_commit_in(const BltIndexView *view, GenericXLogState *record)
{
	commit(view, 0, record);
}

/* The runs do not change, so the generation stays, and with it the pages that scans have copied. */
int
blt_pending_remove(const BltIndexView *view, const uint64 *tids, size_t count)
{
	Buffer buffer = lock_metapage(view->index, BUFFER_LOCK_EXCLUSIVE);
	Page old = BufferGetPage(buffer);
	GenericXLogState *record = GenericXLogStart(view->index);
	Page page = rewrite_metapage(record, view, view->generation - 1, buffer);
	int removed;

	Assert(view->generation == blt_page_header(old)->generation + 1);
	for (int i = 0; i < pending_count(old); i++)
		if (!blt_sorted_contains(tids, count, get_pending(old, i).tid))
			append_pending(page, get_pending(old, i));
	removed = pending_count(old) - pending_count(page);
	GenericXLogFinish(record);
	UnlockReleaseBuffer(buffer);
	return removed;
}

int
blt_run_position(const BltMeta *meta, int bits, int level)
{
	int position = 0;

	while (position < meta->run_count && precedes(&meta->runs[position], bits, level))
		position++;
	return position;
}

BltRun
blt_run_get(const BltMeta *meta, int bits, int level)
{
	int position = blt_run_position(meta, bits, level);
	const BltRun *run = &meta->runs[position];

	if (position < meta->run_count && run->bits == bits && run->level == level)
		return *run;
	return (BltRun){.root = InvalidBlockNumber, .bits = bits, .level = level};
}

void
blt_run_put(BltMeta *meta, const BltRun *run)
{
	int position = blt_run_position(meta, run->bits, run->level);
	int removed = blt_run_get(meta, run->bits, run->level).entries > 0;
	int added = run->entries > 0;

	if (meta->run_count - removed + added > BLT_MAX_RUNS)
		elog(ERROR, "too many runs in a bloomtype index");
	memmove(&meta->runs[position + added], &meta->runs[position + removed],
			(meta->run_count - position - removed) * sizeof(BltRun));
	if (added)
		meta->runs[position] = *run;
	meta->run_count += added - removed;
}

uint64
blt_view_entries(const BltIndexView *view)
{
	uint64 entries = view->pending;

	for (int i = 0; i < view->meta.run_count; i++)
		entries += view->meta.runs[i].entries;
	return entries;
}

double
blt_view_false_rows(const BltIndexView *view)
{
	double rows = ldexp(view->pending, -BLT_MAX_BITS);

	for (int i = 0; i < view->meta.run_count; i++)
		rows += ldexp((double) view->meta.runs[i].entries, -view->meta.runs[i].bits);
	return rows;
}
