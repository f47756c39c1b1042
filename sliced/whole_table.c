/*
 * A bitmap is complete before its first row is read, so a scan that stops early, as under LIMIT or
 * EXISTS, pays for all of it. Whole pages go in far faster than their rows do.
 */
#include "postgres.h"

#include "sliced/whole_table.h"

#include "access/tableam.h"
#include "miscadmin.h"
#include "storage/bufmgr.h"
#include "utils/rel.h"

/* Listing a row takes about as long as probing one filter for one key, and reading it this many. */
#define PROBES_PER_ROW 8

/* The table may have rows that the index lacks, and pages that have no row. */
static bool
is_worth_reading(Relation table, const BltPassingCount *count)
{
	BlockNumber pages;
	double rows;
	double all_visible;

	table_relation_estimate_size(table, NULL, &pages, &rows, &all_visible);
	rows = Max(Max(rows, pages), count->columns);
	return (rows - count->passing) * PROBES_PER_ROW +
			   (count->columns - count->passing) * count->keys <=
		   count->passing;
}

bool
blt_add_whole_table(Relation index, const BltPassingCount *count, TIDBitmap *bitmap)
{
	/* A bitmap scan's descriptor lacks the table, but the executor has locked it. */
	Relation table = RelationIdGetRelation(index->rd_index->indrelid);
	const bool adds =
		table->rd_tableam == GetHeapamTableAmRoutine() && is_worth_reading(table, count);

	/* The scan's snapshot sees no row of a page that is added after this. */
	const BlockNumber pages = adds ? RelationGetNumberOfBlocks(table) : 0;

	RelationClose(table);
	for (BlockNumber page = 0; page < pages; page++)
	{
		CHECK_FOR_INTERRUPTS();
		tbm_add_page(bitmap, page);
	}
	return adds;
}
