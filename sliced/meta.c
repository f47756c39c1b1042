/* Reads and writes the metapage. A change to it is one WAL record, and so is atomic. */
#include "postgres.h"

#include "sliced/meta.h"

#include "access/xloginsert.h"
#include "miscadmin.h"

#include "sliced/page_write.h"

StaticAssertDecl(offsetof(BltSlicedMeta, runs) == BLT_SLICED_META_HEAD &&
					 sizeof(BltSlicedRun) == 80,
				 "the format has no gaps");

static const BltPageRole meta_role = {.kind = BLT_PAGE_SLICED_META};

static size_t
size_of(const BltSlicedMeta *meta)
{
	return BLT_SLICED_META_HEAD + meta->run_count * sizeof(BltSlicedRun);
}

/* The initial fork of an unlogged index is logged, although the index is not. */
void
blt_sliced_meta_create(Relation index, ForkNumber fork)
{
	const BltSlicedMeta meta = {.version = BLT_SLICED_VERSION};
	Buffer buffer = ReadBufferExtended(index, fork, P_NEW, RBM_ZERO_AND_LOCK, NULL);

	if (BufferGetBlockNumber(buffer) != BLT_META_BLOCK)
		elog(ERROR, "index \"%s\" already contains data", RelationGetRelationName(index));
	START_CRIT_SECTION();
	blt_page_fill(BufferGetPage(buffer), BLT_META_BLOCK, meta_role, 0, &meta, size_of(&meta));
	MarkBufferDirty(buffer);
	if (fork == INIT_FORKNUM || RelationNeedsWAL(index))
		log_newpage_buffer(buffer, true);
	END_CRIT_SECTION();
	UnlockReleaseBuffer(buffer);
}

static Buffer
read_page(Relation index)
{
	Buffer buffer = blt_page_read(index, BLT_META_BLOCK, meta_role, 0, true);

	if (!BufferIsValid(buffer))
		blt_index_damaged(index, BLT_META_BLOCK);
	return buffer;
}

static void
copy_page(Relation index, Buffer buffer, BltSlicedMeta *meta)
{
	const BltSlicedMeta *stored = blt_page_body(BufferGetPage(buffer));

	if (stored->version > BLT_SLICED_VERSION)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("index \"%s\" has a format that is newer than this build's",
					   RelationGetRelationName(index)),
				errhint("Upgrade to the release of bloomtype that wrote it, or REINDEX it."));
	if (size_of(stored) != blt_page_body_size(BufferGetPage(buffer)))
		blt_index_damaged(index, BLT_META_BLOCK);
	memcpy(meta, stored, size_of(stored));
}

void
blt_sliced_meta_read(Relation index, BltSlicedMeta *meta)
{
	Buffer buffer = read_page(index);

	copy_page(index, buffer, meta);
	UnlockReleaseBuffer(buffer);
}

Buffer
blt_sliced_meta_lock(Relation index, BltSlicedMeta *meta)
{
	Buffer buffer = read_page(index);

	blt_sliced_lock_for_change(buffer);
	copy_page(index, buffer, meta);
	return buffer;
}

void
blt_sliced_meta_write(Relation index, Buffer buffer, const BltSlicedMeta *meta)
{
	blt_sliced_write_page(index, buffer, BLT_PAGE_SLICED_META, 0, meta, size_of(meta));
	UnlockReleaseBuffer(buffer);
}

void
blt_sliced_meta_write_pending_totals(Relation index, Buffer buffer, const BltSlicedMeta *meta)
{
	blt_sliced_change_page(index, buffer, offsetof(BltSlicedMeta, pending_totals),
						   &meta->pending_totals, sizeof(meta->pending_totals), size_of(meta));
	UnlockReleaseBuffer(buffer);
}

int
blt_sliced_find_run(const BltSlicedMeta *meta, uint64 generation)
{
	for (int i = 0; i < meta->run_count; i++)
		if (meta->runs[i].stream.generation == generation)
			return i;
	return -1;
}

BltSlicedSummary
blt_sliced_summarize(const BltSlicedMeta *meta)
{
	const BltStreamTotals *pending = &meta->pending_totals;
	BltSlicedSummary sum = {.size = (double) pending->size,
							.columns = pending->columns,
							.false_rows = pending->false_rows,
							.lookup_pages = 1 + (double) blt_pages_for(pending->size),
							.kinds = pending->kinds};

	for (const BltSlicedRun *run = meta->runs; run < meta->runs + meta->run_count; run++)
	{
		const double live = run->totals.columns - run->dead;

		sum.size += (double) blt_run_size(run);
		sum.columns += live;
		sum.false_rows += run->totals.false_rows * live / run->totals.columns;
		sum.lookup_pages += run->totals.lookup_pages + (double) blt_pages_for(run->directory_size);
		sum.kinds |= run->totals.kinds;
	}
	return sum;
}
