/*
 * The metapage. The pending list shares it with the list of runs, so that a reader gets both under
 * one lock, and one WAL record moves entries from the one to the other.
 *
 * The low byte of each pending hash stands in an array that grows up from pd_lower, which memchr
 * searches. The other 11 bytes of each entry grow down from pd_upper.
 */
#include "postgres.h"

#include "index/meta.h"

#include <math.h>

#include "access/generic_xlog.h"

#define MAGIC 0xB100F1D8
#define TAGS_START (BLT_BODY_START + sizeof(BltMeta))
#define REST_SIZE (BLT_PENDING_ENTRY_SIZE - 1)

StaticAssertDecl(sizeof(BltRun) == 24 && offsetof(BltMeta, runs) == 16, "the format has no gaps");

static const BltPageRole meta_role = {.kind = BLT_PAGE_META};

/* Unused places in the list of runs are left out of the checksum. */
static size_t
used_size(const BltMeta *meta)
{
	return offsetof(BltMeta, runs) + meta->run_count * sizeof(BltRun);
}

static void
fill_metapage(Page page, const BltMeta *meta, uint64 generation)
{
	blt_page_fill(page, BLT_META_BLOCK, meta_role, generation, meta, used_size(meta));
	((PageHeader) page)->pd_lower = TAGS_START;
}

void
blt_meta_init(Page page, int bits, bool bits_are_fixed)
{
	BltMeta meta = {.magic = MAGIC,
					.pages = 1,
					.free_list = InvalidBlockNumber,
					.bits = bits,
					.bits_are_fixed = bits_are_fixed};

	fill_metapage(page, &meta, 1);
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
}

static bool
precedes(const BltRun *run, int bits, int level)
{
	return run->bits < bits || (run->bits == bits && run->level > level);
}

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
	if (header->version != BLT_INDEX_VERSION)
		ereport(ERROR, errcode(ERRCODE_INDEX_CORRUPTED),
				errmsg("index \"%s\" has format version %d, but this library reads version %d",
					   RelationGetRelationName(index), header->version, BLT_INDEX_VERSION),
				errhint("Install a newer bloomtype, or REINDEX it."));
	if (count < 0 || count > BLT_MAX_PENDING || header->generation == 0 ||
		((PageHeader) page)->pd_upper != BLCKSZ - count * REST_SIZE)
		blt_index_damaged(index, BLT_META_BLOCK);
	return buffer;
}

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

static BltEntry
get_checked_pending(Relation index, Page page, int i)
{
	BltEntry entry = get_pending(page, i);

	if (blt_tid_offset(entry.tid) == 0 || blt_tid_block(entry.tid) == InvalidBlockNumber)
		blt_index_damaged(index, BLT_META_BLOCK);
	return entry;
}

int
blt_pending_read(BltIndexView *view, BltEntry *entries)
{
	Buffer buffer = lock_and_refresh(view);

	for (int i = 0; i < view->pending; i++)
		entries[i] = get_checked_pending(view->index, BufferGetPage(buffer), i);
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

	for (const char *tag = tags; tag < end && (tag = memchr(tag, (uint8) hash, end - tag)) != NULL;
		 tag++)
	{
		BltEntry entry = get_checked_pending(view->index, page, tag - tags);

		if (entry.prefix == hash)
			tids[found++] = entry.tid;
	}
	UnlockReleaseBuffer(buffer);
	return found;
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
	{
		GenericXLogState *record = GenericXLogStart(index);
		Page page = GenericXLogRegisterBuffer(record, buffer, 0);

		for (size_t i = 0; i < count; i++)
			append_pending(page, entries[i]);
		GenericXLogFinish(record);
	}
	UnlockReleaseBuffer(buffer);
	return fits;
}

void
blt_meta_commit(const BltIndexView *view, int merged_pending)
{
	Buffer buffer = lock_metapage(view->index, BUFFER_LOCK_EXCLUSIVE);
	Page old = BufferGetPage(buffer);
	GenericXLogState *record = GenericXLogStart(view->index);
	Page page = GenericXLogRegisterBuffer(record, buffer, 0);

	Assert(view->generation == blt_page_header(old)->generation + 1);
	Assert(merged_pending <= pending_count(old));
	Assert(runs_are_sound(&view->meta));

	/* PostgreSQL's own header stays: the LSN in it decides whether to log a full image. */
	fill_metapage(page, &view->meta, view->generation);
	memcpy(page, old, offsetof(PageHeaderData, pd_lower));
	for (int i = merged_pending; i < pending_count(old); i++)
		append_pending(page, get_pending(old, i));
	GenericXLogFinish(record);
	UnlockReleaseBuffer(buffer);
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
