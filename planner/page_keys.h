/* Reads one column from the rows of a heap page, without forming them in a slot. */
#ifndef BLT_PAGE_KEYS_H
#define BLT_PAGE_KEYS_H

#include "access/htup_details.h"

typedef struct BltKeyColumn
{
	TupleDesc table;
	AttrNumber number;
	int16 length;
	bool by_value;
	char alignment;

	/* Where it starts in a row with no NULL before it; negative if that varies from row to row. */
	int offset;
} BltKeyColumn;

/* The rows of a page that are still in question. */
typedef struct BltPageRows
{
	HeapTupleHeader tuples[MaxHeapTuplesPerPage]; /* of all the visible rows */
	bool unsure[MaxHeapTuplesPerPage];			  /* likewise: a probe could not judge it */
	uint16 left[MaxHeapTuplesPerPage];			  /* indexes in those, ascending */
	size_t count;

	const char *likely_next; /* a guess at the next page's address, only to prefetch; or NULL */
} BltPageRows;

extern BltKeyColumn blt_key_column_of(TupleDesc table, AttrNumber number);

/*
 * Writes the keys of the rows that are left, and drops the rows whose key is NULL. A row whose key
 * is compressed or out of line is dropped too, but marked unsure: reading it may take any time.
 */
extern void blt_read_page_keys(const BltKeyColumn *column, BltPageRows *rows, Datum *keys);

#endif
