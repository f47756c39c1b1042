/* Makes the records of a stored filter, and reads records back. */
#include "postgres.h"

#include "sliced/records.h"

#include "core/bloom/bloom.h"
#include "index/page.h"
#include "storage/stored.h"

/*
 * A larger filter is not read, and is a candidate for every key. A table has few of that size, a
 * probe reads only slices of each, and copying one would hold up an insert for long. This admits
 * Parquet's filters of 4 MiB.
 */
#define MOST_KEPT_BYTES 5000000

static void
append_record(StringInfo records, const BltGroup *group, const uint8 *bits)
{
	uint8 entry[BLT_MAX_GROUP_ENTRY_BYTES];

	appendBinaryStringInfo(records, (const char *) entry, (int) blt_write_group(group, entry));
	if (group->matrix.blocks > 0)
		appendBinaryStringInfo(records, (const char *) bits, (int) blt_matrix_size(&group->matrix));
}

void
blt_append_records(StringInfo records, Datum filter, ItemPointer tid)
{
	BltValue value;
	void *copy;

	if (blt_stored_size(filter) > MOST_KEPT_BYTES)
	{
		const BltGroup unkept = {.matrix = {.width = 1, .layout = BLT_LAYOUT_UNKEPT},
								 .rate = 1,
								 .tid = blt_tid_from_pointer(tid)};

		append_record(records, &unkept, NULL);
		return;
	}
	copy = blt_open_whole(&blt_bloom_reader, filter, &value);
	for (size_t i = 0; i < blt_layer_count(&value); i++)
	{
		const BltLayer layer = blt_layer(&value, i);
		const BltGroup group = blt_group_of_layer(&value, &layer, blt_tid_from_pointer(tid));

		append_record(records, &group, value.bytes + layer.offset);
	}
	if (copy != NULL)
		pfree(copy);
}

bool
blt_next_record(BltRecords *records)
{
	const size_t left = records->end - records->next;
	const size_t entry_size = blt_read_group(records->next, left, &records->group);

	if (entry_size == 0 || records->group.matrix.width != 1 ||
		blt_matrix_size(&records->group.matrix) > left - entry_size)
		return false;
	records->start = records->next;
	records->bits = records->start + entry_size;
	records->next = records->bits + blt_matrix_size(&records->group.matrix);
	return true;
}
