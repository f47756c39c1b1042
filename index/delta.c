/*
 * Writing a generic WAL record without GenericXLog, for an append to the pending list. GenericXLog
 * copies the page twice and compares it byte by byte, while lookups and other writers wait for the
 * metapage. An append knows which bytes it has changed.
 *
 * The record's data is what generic_redo applies: fragments, each an offset, a length and so many
 * bytes. That layout is private to the server, so compat/index_am.h refuses a version that has not
 * been checked, and test/t/031_index_recovery.pl replays the records under
 * wal_consistency_checking.
 */
#include "postgres.h"

#include "index/delta.h"

#include "access/rmgr.h"
#include "access/xloginsert.h"
#include "miscadmin.h"
#include "storage/bufmgr.h"

#include "compat/index_am.h"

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
