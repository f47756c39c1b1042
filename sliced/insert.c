/* Adds a row's filter to the pending list, or as a run of its own if it is large. */
#include "postgres.h"

#include "storage/predicate.h"

#include "sliced/am.h"
#include "sliced/merge.h"
#include "sliced/records.h"

/* A pending list has room for at least this many filters of the size that last found it full. */
#define FEWEST_PENDING_FILTERS 4

/* The records count only once the metapage says so, which makes a long append atomic. */
static bool
try_to_append(Relation index, const StringInfoData *bytes)
{
	BltSlicedMeta meta;
	Buffer buffer = blt_sliced_meta_lock(index, &meta);
	BltStreamTotals *totals = &meta.pending_totals;
	BltRecords records = blt_records_in(bytes->data, bytes->len);

	if (meta.is_sealed ||
		blt_pages_for(totals->size + bytes->len) > blt_stream_pages(&meta.pending))
	{
		UnlockReleaseBuffer(buffer);
		return false;
	}
	blt_stream_append(index, &meta.pending, totals->size, records.next, bytes->len);
	totals->size += bytes->len;
	while (blt_next_record(&records))
	{
		totals->columns++;
		totals->kinds |= blt_kind_bit(records.group.kind);
		totals->false_rows += (float4) records.group.rate;
	}
	blt_sliced_meta_write_pending_totals(index, buffer, &meta);
	return true;
}

/* The writer lock is given up before the merge, so that those who waited for a flush can go on. */
static void
insert_as_writer(Relation index, const StringInfoData *records)
{
	const size_t room = (size_t) records->len * FEWEST_PENDING_FILTERS;
	bool has_new_run = blt_pages_for(room) > BLT_MOST_PENDING_PAGES;

	blt_sliced_lock_writer(index);
	if (has_new_run)
		blt_sliced_add_run(index, records->data, records->len);
	else
		for (; !try_to_append(index, records); has_new_run = true)
			blt_sliced_flush(index, room);
	blt_sliced_unlock_writer(index);

	if (has_new_run)
	{
		blt_sliced_lock_writer(index);
		blt_sliced_merge_once(index);
		blt_sliced_unlock_writer(index);
	}
}

/* A NULL filter passes no probe, so it has no entry. */
bool
blt_sliced_insert(Relation index, Datum *values, bool *isnull, ItemPointer tid, Relation table,
				  IndexUniqueCheck unique, bool unchanged, IndexInfo *info)
{
	StringInfoData records;

	if (isnull[0])
		return false;
	initStringInfo(&records);
	blt_append_records(&records, values[0], tid);
	if (!try_to_append(index, &records))
		insert_as_writer(index, &records);
	pfree(records.data);

	/* The server checked before this call, and so missed a scan that has begun since. */
	CheckForSerializableConflictIn(index, NULL, InvalidBlockNumber);
	return false;
}
