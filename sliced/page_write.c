/*
 * Writes pages, and logs them with records that replay without this library: an image of a new
 * page, and a generic record for a change.
 */
#include "postgres.h"

#include "sliced/page_write.h"

#include "access/xloginsert.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "storage/smgr.h"

#include "compat/index_api.h"
#include "index/delta.h"

/* So many pages are added under one hold of the extension lock, which others may be waiting for. */
#define PAGES_PER_EXTENSION 64

/* Is smgrextend running? If it fails, this stays set for blt_sliced_try_extend to see. */
static bool is_extending;

/* A page that this process has written need not be verified when it reads it. */
static void
note_written(Relation index, Buffer buffer)
{
	*blt_verified_checksum(index, BufferGetBlockNumber(buffer)) =
		blt_page_header(BufferGetPage(buffer))->checksum;
}

void
blt_sliced_write_page(Relation index, Buffer buffer, uint8 kind, uint64 generation,
					  const void *body, size_t size)
{
	START_CRIT_SECTION();
	blt_page_fill(BufferGetPage(buffer), BufferGetBlockNumber(buffer), (BltPageRole){.kind = kind},
				  generation, body, size);
	MarkBufferDirty(buffer);
	if (RelationNeedsWAL(index))
		log_newpage_buffer(buffer, true);
	END_CRIT_SECTION();
	note_written(index, buffer);
}

void
blt_sliced_change_page(Relation index, Buffer buffer, size_t offset, const void *bytes,
					   size_t length, size_t body_size)
{
	Page page = BufferGetPage(buffer);
	uint8 *body = blt_page_body(page);
	const size_t old_size = blt_page_body_size(page);
	const BltPageRange changed[] = {{offsetof(PageHeaderData, pd_lower), sizeof(LocationIndex)},
									{SizeOfPageHeaderData, sizeof(uint32)},
									{BLT_BODY_START + offset, length}};

	Assert(offset <= old_size && offset + length <= body_size && body_size <= BLT_BODY_ROOM);
	START_CRIT_SECTION();
	memcpy(body + offset, bytes, length);
	if (old_size > body_size)
		memset(body + body_size, 0, old_size - body_size);
	((PageHeader) page)->pd_lower = BLT_BODY_START + body_size;
	blt_page_header(page)->checksum =
		blt_page_checksum(page, BufferGetBlockNumber(buffer), body_size);
	MarkBufferDirty(buffer);
	if (RelationNeedsWAL(index))
		blt_log_delta(buffer, changed, lengthof(changed));
	END_CRIT_SECTION();
	note_written(index, buffer);
}

/*
 * Pages of zeros go past the buffer manager, so that a failure leaves no buffer half set up. They
 * are not logged, so after a crash the file may be shorter than its extents.
 */
void
blt_sliced_extend(Relation index, BlockNumber pages)
{
	static BltFileBlock zeros;
	BlockNumber size = RelationGetNumberOfBlocks(index);

	while (size < pages)
	{
		CHECK_FOR_INTERRUPTS();
		LockRelationForExtension(index, ExclusiveLock);
		size = RelationGetNumberOfBlocks(index);
		is_extending = true;
		for (int i = 0; i < PAGES_PER_EXTENSION && size < pages; i++)
			smgrextend(RelationGetSmgr(index), MAIN_FORKNUM, size++, zeros.data, false);
		is_extending = false;
		UnlockRelationForExtension(index, ExclusiveLock);
	}
}

/*
 * This needs no subtransaction, which a parallel VACUUM could not start: smgrextend holds nothing
 * but the lock that was taken for it. A full disk, a quota and a limit on a file's size each give
 * another SQLSTATE, so any error of that call counts.
 */
bool
blt_sliced_try_extend(Relation index, BlockNumber pages)
{
	MemoryContext caller = CurrentMemoryContext;
	volatile bool had_room = true;

	is_extending = false;
	PG_TRY();
	{
		blt_sliced_extend(index, pages);
	}
	PG_CATCH();
	{
		if (!is_extending)
			PG_RE_THROW();
		MemoryContextSwitchTo(caller);
		FlushErrorState();
		UnlockRelationForExtension(index, ExclusiveLock);
		had_room = false;
	}
	PG_END_TRY();
	return had_room;
}
