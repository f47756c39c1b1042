/*
 * A generic WAL record, made without GenericXLog. That copies the page twice and compares it byte
 * by byte, which takes longer than all the rest of an insert, while lookups wait for the page.
 *
 * The record's data is what generic_redo applies: fragments, each an offset, a length and so many
 * bytes. test/t/031_index_recovery.pl replays these records under wal_consistency_checking.
 */
#include "postgres.h"

#include "index/delta.h"

#include "access/rmgr.h"
#include "access/xloginsert.h"
#include "miscadmin.h"
#include "storage/bufmgr.h"

#if PG_VERSION_NUM >= 190000
#error "check this file against applyPageRedo in generic_xlog.c, and raise the version here"
#endif

StaticAssertDecl(sizeof(BltPageRange) == 2 * sizeof(OffsetNumber), "it is a fragment's header");

void
blt_log_delta(Buffer buffer, const BltPageRange *ranges, int count)
{
	Page page = BufferGetPage(buffer);
	XLogRecPtr lsn;

	Assert(CritSectionCount > 0);
	XLogBeginInsert();
	XLogRegisterBuffer(0, buffer, REGBUF_STANDARD);
	for (int i = 0; i < count; i++)
	{
		XLogRegisterBufData(0, (char *) &ranges[i], sizeof(BltPageRange));
		XLogRegisterBufData(0, page + ranges[i].start, ranges[i].length);
	}
	lsn = XLogInsert(RM_GENERIC_ID, 0);
	PageSetLSN(page, lsn);
}
